"""Find the table in a file: its separator, its header and its rows."""

import csv
import io
import re
from collections.abc import Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate, filterfalse, islice, pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mpptgen.errors import InputError
from mpptgen.tables import headers
from mpptgen.tables.units import is_unit

Cells = dict[int, NDArray[Any]]
"""By column number."""
MAX_COLUMNS = 4096
MAX_TITLE_LINES = 1000
_SAMPLE_LINES = 20
_FOOTER_BYTES = 2**17
_VALUE = re.compile(r"(?!\d{4}-\d{4}$)\[? ?[-+−<>]?[.,]?\d[-+\d.,;:/ 'eETZ]*\]?$")
_BLOCK_BYTES = 2**22
_COMMENT = re.compile(rb"\n#(?![A-Z/0]+[!?]|N/A).*")
_SUMMARY = re.compile(r"\W*(grand |sub)?(totals?|sum|summe|mean|average|avg|min|max)\b", re.I)


@dataclass(frozen=True)
class Sheet:
    """A table whose cells are still text."""

    titles: list[str]
    first_line: int
    preamble: Sequence[list[str]] = ()
    """The rows above the header."""
    sample: Sequence[list[str]] = ()
    """The first rows and some from all over the table, as wide as the header."""
    separator: str = ","
    text: bytes = b""
    rows: range = range(0)
    """The part of `text` that holds the rows, each after its line break."""
    notes: Sequence[str] = ()
    times: pd.DatetimeIndex | None = None
    """If another reader has parsed them."""

    def cells(self, column: int) -> list[str]:
        return [row[column] for row in self.sample if row[column]]

    def load(self, dtypes: Mapping[int, str], decimal: str = ".") -> Cells:
        """These columns, a cell for each line. Raises ValueError if one is not of its type."""
        spare = len(self.titles)  # a column past the last, to catch rows that are too long
        types = {str(column): dtype for column, dtype in {**dtypes, spare: "S1"}.items()}
        numbering = self.separator.join(map(str, range(spare + 1))).encode()

        def parse(rows: memoryview) -> pd.DataFrame:
            return pd.read_csv(
                io.BytesIO(b"".join([numbering, rows, b"\n"])),
                sep=r"\s+" if self.separator == " " else self.separator,
                usecols=list(types),
                dtype=types,
                decimal=decimal,
                index_col=False,
                low_memory=False,
                skipinitialspace=True,
                skip_blank_lines=False,
                encoding_errors="replace",
            )

        try:
            with ThreadPoolExecutor(4) as pool:  # pandas frees the GIL
                frames = list(pool.map(parse, self._blocks()))
        except pd.errors.ParserError as error:
            cause = "a quote is never closed" if "EOF inside" in str(error) else str(error).strip()
            raise InputError(f"cannot be split into cells: {cause}") from None
        cells = {
            int(at): np.concatenate([frame[at].to_numpy() for frame in frames]) for at in types
        }
        if (overflowing := cells.pop(spare) != b"").any():
            commas = "; if its numbers have decimal commas, save the file with semicolons"
            raise InputError(
                f"line {self.first_line + overflowing.argmax()} has more cells than the header, "
                f"{headers.listing(self.titles, 3)}{commas * (self.separator == ',' and spare > 1)}"
            )
        return cells

    def _blocks(self) -> list[memoryview]:
        """Cut the rows at line ends, but not inside a quoted cell."""
        cuts = [self.rows.start]
        while (cut := self.text.find(b"\n", cuts[-1] + _BLOCK_BYTES, self.rows.stop)) > 0:
            if self.text.find(b'"', cuts[-1], cut) > 0 and self.text.count(b'"', cuts[-1], cut) % 2:
                break
            cuts.append(cut)
        return [memoryview(self.text)[a:b] for a, b in pairwise([*cuts, self.rows.stop])]


@dataclass(frozen=True, kw_only=True)
class ParsedSheet(Sheet):
    """One that pvlib has read."""

    data: pd.DataFrame

    def load(self, dtypes: Mapping[int, str], decimal: str = ".") -> Cells:
        data = self.data.astype(str) if "object" in dtypes.values() else self.data
        return {at: data[self.titles[at]].to_numpy(dtype) for at, dtype in dtypes.items()}


def find_table(content: bytes, expected_titles: Collection[str] = ()) -> Sheet:
    """Lay out a file's text. `expected_titles` mark the header, beside the usual names."""
    lines = list(islice(io.BytesIO(content), MAX_TITLE_LINES))
    separator = _separator(_sampled(content, 0, len(content)))
    header, first = _header_row(lines, separator, {*map(headers.squashed, expected_titles)})
    rows = [_split(line, separator) for line in lines[:first]]
    titles = [title.lstrip("# ") for title in rows[header]]
    units = next((row for row in rows[header + 1 :] if any(map(is_unit, row))), [])
    for at, unit in enumerate(units[: len(titles)]):
        titles[at] += f" [{unit.strip('[]()')}]" if unit.strip("[]()-") else ""
    if len(titles) > MAX_COLUMNS:
        raise InputError(f"has more than the limit of {MAX_COLUMNS} columns")

    start = sum(map(len, lines[:first]))
    for repeated in filter(bytes.strip, lines[header:first]):  # logs that were joined
        if content.find(repeated, start) > 0:
            content = content[:start] + content[start:].replace(b"\n" + repeated, b"\n\n")
    if content.find(b"#", start) > 0:
        content = content[:start] + _COMMENT.sub(b"\n", content[start:])
    end, notes = _end_of_rows(content, start, separator)
    sample = list(filter(_has_value, (_split(s, separator) for s in _sampled(content, start, end))))
    if separator == " " and any(len(row) != len(titles) for row in sample):
        raise InputError("has only spaces between its cells, and not as many cells as titles")
    sample = [(row + [""] * len(titles))[: len(titles)] for row in sample]
    above = list(filter(any, rows[:header]))
    return Sheet(titles, first + 1, above, sample, separator, content, range(start - 1, end), notes)


def _sampled(text: bytes, start: int, end: int) -> list[bytes]:
    """The first lines, then others at even distances, and the last."""
    firsts = islice(io.BytesIO(text[start : min(end, start + 2**20)]), _SAMPLE_LINES - 1)
    places = range(end - 1, start, -max(1, (end - start) // _SAMPLE_LINES))
    starts = {*accumulate(map(len, firsts), initial=start)}
    starts |= {text.rfind(b"\n", 0, place) + 1 for place in places}
    return [text[at : at + 2**16].partition(b"\n")[0] for at in sorted(starts) if at < end]


def _split(line: bytes, separator: str) -> list[str]:
    text = line[: 2**16].decode(errors="replace").strip(" \n")
    if separator == " ":
        text = re.sub(r"\s+(?=[(\[])", "", text).replace("\t", " ")  # a unit stays with its name
    cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
    return list(map(str.strip, cells))


def _has_value(row: list[str]) -> bool:
    with_unit = (cell[0].isdigit() and is_unit(cell.lstrip("0123456789.,")) for cell in row if cell)
    return any(map(_VALUE.match, row)) or any(with_unit)


def _separator(lines: list[bytes]) -> str:
    """Commas come last, as they may be decimal."""
    text = re.sub(r'"[^"\n]*"', "0", b"\n".join(lines).decode(errors="replace"))
    rows = re.findall(r"(?m)^[^\d\n]*\d.*", text) or text.split("\n")
    numeric = re.findall(r"(?m)^[- \t]*\d.*", text)  # unlike most title lines
    for separator in "\t;|,":
        if any(2 * sum(separator in row for row in some) > len(some) for some in (numeric, rows)):
            return separator
    return " " if all(" " in row.strip() for row in rows[-2:]) else ","


@lru_cache(maxsize=4096)
def _is_title(cell: str) -> bool:
    named = headers.time_part(cell) or headers.names_time(cell) or headers.quantity_named(cell)
    return bool(named or any(map(is_unit, re.findall(r".[(\[](.*)[)\]]", cell))))


def _header_row(lines: list[bytes], separator: str, expected: set[str]) -> tuple[int, int]:
    """The row with the most names of quantities, or else words; and the first row of values.

    One that has few rows before the next header is that of a summary, and is passed over.
    """
    spellings = b"".join(lines).translate(None, b"0123456789.-").split(b"\n")[: len(lines)]
    scores, table_starts = {}, [len(lines)]
    for at in map(spellings.index, dict.fromkeys(spellings)):
        row = list(filter(None, _split(lines[at], separator)))
        if words := set(filterfalse(_VALUE.match, row)):
            known = sum(_is_title(word) or headers.squashed(word) in expected for word in words)
            scores[at] = (known * bool(names := set(filterfalse(is_unit, words))), len(names))
            if known > 1 and len(words) == len(row) and not row[0].startswith("#"):
                table_starts.append(at)
    if not scores:
        empty = not any(map(bytes.strip, lines))
        raise InputError("is empty" if empty else "has no header: add a first row of column names")
    best = max(scores, key=lambda at: (scores[at], at))
    tabular = scores[best][0] or (scores[best][1] > 1 and _has_value(_split(lines[-1], separator)))
    if len(lines) == MAX_TITLE_LINES and not tabular:
        raise InputError(f"has no table within the limit of {MAX_TITLE_LINES:,} title lines")
    firsts, sizes = {}, {}
    for at in {best, *(at for at in scores if scores[at][0])}:
        below = (n for n in range(at + 1, len(lines)) if _has_value(_split(lines[n], separator)))
        firsts[at] = first = next(below, at + 1)
        sizes[at] = min(start for start in table_starts if start >= first) - first
    header = max(sizes, key=lambda at: (3 * sizes[at] >= max(sizes.values()), scores[at], at))
    return header, firsts[header]


def _end_of_rows(text: bytes, start: int, separator: str) -> tuple[int, list[str]]:
    """Leave out the legends, totals and empty rows below the table."""
    tail, end, notes = text[max(start, len(text) - _FOOTER_BYTES) :].split(b"\n"), len(text), []
    before, last = (_split(line, separator) for line in [b"", *tail][-2:])
    if _has_value(last) and len(last) < len(before):
        end, notes = end - len(tail.pop()) - 1, ["left out the last line, which is cut short"]
    for line in reversed(tail[len(text) - start > _FOOTER_BYTES :]):
        if _has_value(cells := _split(line, separator)):
            labels = [cell for cell in cells if _SUMMARY.fullmatch(cell.rstrip(":"))]
            if not labels or labels[0].encode() in text[start : text.find(b"\n", start)]:
                break
            notes.append("left out a row of totals below the table")
        end -= len(line) + 1
    if end <= start:
        raise InputError("has no rows of numbers below its header")
    return end, notes
