"""Find the table in a file: its separator, its header, its rows and its decimal mark."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import filterfalse, zip_longest

import pandas as pd

from mpptgen.errors import InputError
from mpptgen.tables import headers
from mpptgen.tables.cells import label, proven_mark
from mpptgen.tables.options import DECIMAL_MARKS, TableOptions
from mpptgen.tables.units import is_unit
from mpptgen.tables.values import highest

MAX_COLUMNS = 4096
MAX_TITLE_LINES = 1000
_VALUE = re.compile(r"(?!\d{4}-\d{4}$)\[? ?[-+−<>]?[.,]?\d[-+\d.,;:/ 'eETZ]*\]?$")
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]|N/A)")
_TOTALS = re.compile(r"\W*(grand |sub)?(totals?|sum|summe|mean|average|avg|min|max):*", re.I)


@dataclass(frozen=True)
class Sheet:
    titles: list[str]
    rows: pd.DataFrame
    """By line and column number. A column that pandas could not parse is still text."""
    preamble: Sequence[list[str]] = ()
    """The rows above the header."""
    notes: Sequence[str] = ()
    mark: str | None = None
    """For decimals, if it is known."""

    def column(self, at: int) -> pd.Series:
        return self.rows[at].rename(self.titles[at])

    @cached_property
    def sample(self) -> pd.DataFrame:
        """Some rows from all over the table, as text."""
        rows = self.rows.iloc[_spread(len(self.rows))].to_numpy(object)
        return pd.DataFrame([list(map(label, row)) for row in rows], dtype=object)

    def cells(self, at: int) -> list[str]:
        return list(filter(None, self.sample[at]))


def find_table(text: str, options: TableOptions, expected_titles: Sequence[str] = ()) -> Sheet:
    """Lay out a file's text. `expected_titles` mark the header, beside the usual names."""
    lines = text.split("\n")
    separator = _separator(lines[: 2 * MAX_TITLE_LINES])
    expected = {*map(headers.squashed, [*expected_titles, *options.titles])}
    header, first = _header_row(lines[:MAX_TITLE_LINES], separator, expected)
    head = [_split(line, separator) for line in lines[:first]]
    titles = [title.lstrip("# ") for title in head[header]]
    units = next((row for row in head[header + 1 :] if any(map(is_unit, row))), [])
    for at, unit in enumerate(units[: len(titles)]):
        titles[at] += f" [{unit.strip('[]()')}]" if unit.strip("[]()-") else ""
    if len(titles) > MAX_COLUMNS:
        raise InputError(f"has more than the limit of {MAX_COLUMNS} columns")

    repeated = set(lines[header:first])  # by logs that were joined
    lines = ["" if s in repeated or ("#" in s and _COMMENT.match(s)) else s for s in lines[first:]]
    notes = _drop_footer(lines, separator)
    sample = list(filter(_has_value, (_split(lines[at], separator) for at in _spread(len(lines)))))
    if separator == " " and any(len(row) != len(titles) for row in sample):
        raise InputError("has only spaces between its cells, and not as many cells as titles")
    columns = zip(titles, zip_longest(*sample, fillvalue=""), strict=False)
    marks = {proven_mark(cells, highest(title, options.units)) for title, cells in columns} - {None}
    mark = DECIMAL_MARKS.get(options.decimal, marks.pop() if len(marks) == 1 else None)
    usual = mark or ("." if separator == "," and not marks else None)
    rows = _parsed(lines, titles, first + 1, separator, usual)
    return Sheet(titles, rows, head[:header], notes, mark)


def _parsed(
    lines: list[str], titles: list[str], first_line: int, separator: str, mark: str | None
) -> pd.DataFrame:
    """Without a decimal `mark` every column stays text, to be judged by all its cells."""
    width = len(titles)  # a column past the last catches rows that are too long
    content = "\n".join([separator.join(map(str, range(width + 1))), *lines, ""]).encode()
    lines.clear()  # as they take thrice the memory
    try:
        rows = pd.read_csv(
            io.BytesIO(content),
            sep=r"\s+" if separator == " " else separator,
            usecols=range(width + 1),
            dtype=None if mark else object,
            decimal=mark or ".",
            index_col=False,
            low_memory=False,
            skipinitialspace=True,
            skip_blank_lines=False,
        ).rename(columns=int)
    except pd.errors.ParserError as error:
        cause = "a quote is never closed" if "EOF inside" in str(error) else str(error).strip()
        raise InputError(f"cannot be split into cells: {cause}") from None
    rows.index += first_line
    if line := min(rows[width].dropna().index, default=0):
        commas = "; if its numbers have decimal commas, save the file with semicolons"
        raise InputError(
            f"line {line} has more cells than the header, "
            f"{headers.listing(titles, 3)}{commas * (separator == ',' and width > 1)}"
        )
    return rows.drop(columns=width).dropna(how="all")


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


def _drop_footer(lines: list[str], separator: str) -> list[str]:
    """Take away the legends, totals and empty rows below the table, and give notes."""
    notes = []
    before, last = (_split(line, separator) for line in ["", "", *lines[-2:]][-2:])
    if _has_value(last) and len(last) < len(before):
        lines.pop()
        notes.append("left out the last line, which is cut short")
    while lines:
        if _has_value(cells := _split(lines[-1], separator)):
            if all(cell in lines[0] for cell in filter(_TOTALS.fullmatch, cells)):
                return notes
            notes.append("left out a row of totals below the table")
        lines.pop()
    raise InputError("has no rows of numbers below its header")
