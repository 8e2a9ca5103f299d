"""Find the table in a file: its separator, its header, its rows and its decimal mark."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import filterfalse, islice, zip_longest

import numpy as np
import pandas as pd

from mpptgen.errors import InputError
from mpptgen.tables import headers
from mpptgen.tables.cells import label, proven_mark
from mpptgen.tables.options import DECIMAL_MARKS, TableOptions
from mpptgen.tables.stamps import TO_THE_SECOND
from mpptgen.tables.units import is_unit
from mpptgen.tables.values import highest

MAX_COLUMNS = 4096
MAX_TITLE_LINES = 1000
_VALUE = re.compile(r"(?!\d{4}-\d{4}$)\[? ?[-+−<>]?[.,]?\d[-+\d.,;:/ 'eETZ]*\]?$")
_COMMENT = r"#(?![A-Z/0]+[!?]|N/A).*"
_TOTALS = re.compile(r"\W*(grand |sub)?(totals?|sum|summe|mean|average|avg|min|max):*", re.I)


@dataclass(frozen=True)
class Sheet:
    titles: list[str]
    rows: pd.DataFrame
    """By line and column number. What pandas could not parse is text, or bytes if stamps."""
    preamble: Sequence[list[str]] = ()
    """The rows above the header."""
    notes: Sequence[str] = ()
    mark: str | None = None
    """For decimals, if it is known."""

    def column(self, at: int) -> pd.Series:
        return self.rows[at].rename(self.titles[at])

    @cached_property
    def sample(self) -> np.ndarray:
        """Some rows from all over the table, as text."""
        rows = self.rows.take(_spread(len(self.rows))).to_numpy(object)
        return np.array([list(map(label, row)) for row in rows.tolist()], object)

    def cells(self, at: int) -> list[str]:
        return list(filter(None, self.sample[:, at]))


def find_table(text: str, options: TableOptions, expected_titles: Sequence[str] = ()) -> Sheet:
    """Lay out a file's text. `expected_titles` mark the header, beside the usual names."""
    lines = [line[0] for line in islice(re.finditer("(?m)^.*", text), 2 * MAX_TITLE_LINES)]
    separator = _separator(lines)
    expected = {*map(headers.squashed, [*expected_titles, *options.titles])}
    header, first = _header_row(lines[:MAX_TITLE_LINES], separator, expected)
    head = [_split(line, separator) for line in lines[:first]]
    titles = [title.lstrip("# ") for title in head[header]]
    units = next((row for row in head[header + 1 :] if any(map(is_unit, row))), [])
    for at, unit in enumerate(units[: len(titles)]):
        titles[at] += f" [{unit.strip('[]()')}]" if unit.strip("[]()-") else ""
    if len(titles) > MAX_COLUMNS:
        raise InputError(f"has more than the limit of {MAX_COLUMNS} columns")

    skipped = "|".join([_COMMENT, *map(re.escape, lines[header:first])])  # joined logs repeat them
    content = re.sub(rf"\n(?:{skipped})(?![^\n])", "\n", text).encode()
    breaks = np.flatnonzero(np.frombuffer(content, np.uint8) == ord("\n"))
    breaks = np.append(breaks[first - 1 :], len(content))

    def line(at: int) -> str:
        return content[breaks[at] + 1 : breaks[at + 1]].decode() if at >= 0 else ""

    count, notes = _above_footer(line, len(breaks) - 1, separator)
    sample = list(filter(_has_value, (_split(line(at), separator) for at in _spread(count))))
    if separator == " " and any(len(row) != len(titles) for row in sample):
        raise InputError("has only spaces between its cells, and not as many cells as titles")
    columns = list(zip(titles, zip_longest(*sample, fillvalue=""), strict=False))
    marks = {proven_mark(cells, highest(title, options.units)) for title, cells in columns} - {None}
    mark = DECIMAL_MARKS.get(options.decimal, marks.pop() if len(marks) == 1 else None)
    usual = mark or ("." if separator == "," and not marks else None)
    timed = [at for at, (_, cells) in enumerate(columns) if all(map(TO_THE_SECOND.match, cells))]
    dense = [at for at in timed if len({row[at].partition(":")[0] for row in sample[:20]}) < 9]
    numbering = separator.join(map(str, range(len(titles) + 1)))  # one more catches long rows
    content = b"".join([numbering.encode(), memoryview(content)[breaks[0] : breaks[count]], b"\n"])
    rows = _parsed(content, len(titles) + 1, separator, usual, dense).rename(columns=int)
    rows.index += first + 1
    if too_long := min(rows[len(titles)].dropna().index, default=0):
        commas = "; if its numbers have decimal commas, save the file with semicolons"
        advice = headers.listing(titles, 3) + commas * (separator == "," and len(titles) > 1)
        raise InputError(f"line {too_long} has more cells than the header, {advice}")
    rows = rows.iloc[:, :-1][(rows.notna() & (rows != b"")).any(axis="columns")]
    return Sheet(titles, rows, head[:header], notes, mark)


def _parsed(
    content: bytes, width: int, separator: str, mark: str | None, stamps: list[int]
) -> pd.DataFrame:
    """Without a decimal `mark` every column stays text, to be judged by all its cells."""
    read = partial(
        pd.read_csv, sep=separator.replace(" ", r"\s+"), usecols=range(width), decimal=mark or ".",
        index_col=False, low_memory=False, skipinitialspace=True, skip_blank_lines=False,
    )  # fmt: skip
    types = dict.fromkeys(() if mark else range(width), "str")
    quick = types | dict.fromkeys(stamps, "S32")  # many to the hour, so not worth an object each
    try:
        rows = pd.concat(read(io.BytesIO(content), dtype=quick, chunksize=2**16))
        cut = any(np.strings.str_len(rows.iloc[:, at].to_numpy()).max() == 32 for at in stamps)
        if not cut and "object" not in map(str, rows.dtypes):  # else chunks differ in their types
            return rows
        return read(io.BytesIO(content), dtype=types if cut else quick, iterator=True).read()
    except pd.errors.ParserError as error:
        cause = "a quote is never closed" if "EOF inside" in str(error) else str(error).strip()
        raise InputError(f"cannot be split into cells: {cause}") from None


def _spread(count: int) -> list[int]:
    """The first of so many rows, then others at even distances, and the last."""
    return sorted({*range(min(count, 20)), *range(count - 1, 0, -max(1, count // 20))})


def _split(line: str, separator: str) -> list[str]:
    text = line[: 2**16].strip(" ")
    if separator == " ":
        text = re.sub(r"\s+(?=[(\[])", "", text).replace("\t", " ")  # a unit stays with its name
    cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
    return list(map(str.strip, cells))


def _has_value(row: list[str]) -> bool:
    with_unit = (cell[0].isdigit() and is_unit(cell.lstrip("0123456789.,")) for cell in row if cell)
    return any(map(_VALUE.match, row)) or any(with_unit)


def _separator(lines: list[str]) -> str:
    """Commas come last, as they may be decimal. `csv.Sniffer` is misled by them, and by titles."""
    text = re.sub(r'"[^"\n]*"', "0", "\n".join(lines))
    rows = re.findall(r"(?m)^[^\d\n]*\d.*", text) or text.split("\n")
    numeric = re.findall(r"(?m)^[- \t]*\d.*", text)  # unlike most title lines
    for separator in "\t;|,":
        if any(2 * sum(separator in row for row in some) > len(some) for some in (numeric, rows)):
            return separator
    return " " if all(" " in row.strip() for row in rows[-2:]) else ","


def _header_row(lines: list[str], separator: str, expected: set[str]) -> tuple[int, int]:
    """The row with the most names of quantities, or else words; and the first row of values.

    One that has few rows before the next header is that of a summary, and is passed over.
    """
    spellings = [line.translate(dict.fromkeys(b"0123456789.-")) for line in lines]
    scores, table_starts = {}, [len(lines)]
    for at in map(spellings.index, dict.fromkeys(spellings)):
        row = list(filter(None, _split(lines[at], separator)))
        if words := set(filterfalse(_VALUE.match, row)):
            known = sum(headers.is_title(w) or headers.squashed(w) in expected for w in words)
            scores[at] = (known * bool(names := set(filterfalse(is_unit, words))), len(names))
            if known > 1 and len(words) == len(row) and not row[0].startswith("#"):
                table_starts.append(at)
    if not scores:
        empty = not any(map(str.strip, lines))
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


def _above_footer(line: Callable[[int], str], count: int, separator: str) -> tuple[int, list[str]]:
    """How many lines stand above the legends, totals and empty rows at the end; and notes."""
    notes = []
    before, last = (_split(line(count - back), separator) for back in (2, 1))
    if _has_value(last) and len(last) < len(before):
        count -= 1
        notes.append("left out the last line, which is cut short")
    for at in reversed(range(count)):
        if _has_value(cells := _split(line(at), separator)):
            if all(cell in line(0) for cell in filter(_TOTALS.fullmatch, cells)):
                return at + 1, notes
            notes.append("left out a row of totals below the table")
    raise InputError("has no rows of numbers below its header")
