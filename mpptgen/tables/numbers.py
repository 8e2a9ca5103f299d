"""Turn cells into numbers, whichever mark the file uses for decimals."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mpptgen.errors import InputError
from mpptgen.tables.headers import column_titled, listing
from mpptgen.tables.options import TableOptions
from mpptgen.tables.sheet import Cells, Sheet
from mpptgen.tables.stamps import match_stamp, refuse
from mpptgen.tables.units import is_unit

_MISSING = re.compile(r"|[-–—?.*]+|n[./]?[ad]\.?|-?nan|null|none|missing|#.*|[-+]?inf(inity)?")
_NUMBER = {
    ".": re.compile(r"[-+]?(?=\.?\d)([1-9]\d{0,2}(,\d{3})+|\d*)(\.\d*)?(e[-+]?\d+)?"),
    ",": re.compile(r"[-+]?(?=,?\d)([1-9]\d{0,2}(\.\d{3})+|\d*)(,\d*)?(e[-+]?\d+)?"),
}
_MARKS = {"point": ".", "comma": ","}
_ELEMENT = re.compile(r"[^][,;\s]+")
_PLAIN = {mark: re.compile(rf"-?[0-9]+([{mark}][0-9]+)?") for mark in ".,"}


def parse_number(cell: str, mark: str) -> float | None:
    """The cell's value, NaN if it says that there is none, and None if it is no number."""
    if _PLAIN[mark].fullmatch(cell):
        return float(cell.replace(",", "."))
    text = unicodedata.normalize("NFKC", cell).strip().lower().replace("−", "-")
    text = re.sub(r"(?<=\d)[ '’](?=\d{3}(?!\d))", "", text.removeprefix("'"))
    if not _NUMBER[mark].fullmatch(text):
        return math.nan if _MISSING.fullmatch(text) else None
    return float(text.replace("," if mark == "." else ".", "").replace(",", "."))


def lone_number(cell: str) -> float:
    """A cell with no column to judge it by, where a comma is decimal; NaN if it is no number."""
    value = parse_number(cell, "," if "," in cell else ".")
    return math.nan if value is None else value


def proven_mark(cells: Iterable[str], highest: float = math.inf) -> str | None:
    """The decimal mark of the first cell that gives a possible value in one way only."""
    for cell in cells:
        if "." in cell or "," in cell:
            values = {m: v for m in ".," if (v := parse_number(cell, m)) is not None}
            marks = [m for m, v in values.items() if len(values) == 1 or abs(v) <= highest]
            if len(marks) == 1:
                return marks[0]
    return None


def holds_text(cells: list[str]) -> bool:
    """Whether a column has words or stamps, and nothing like a number."""
    for cell in cells:
        if re.match(r"\W*\d", cell) and (cell.isdigit() or not match_stamp(cell.encode())):
            return False
    return any(parse_number(cell, ".") is None for cell in cells)


def label(cell: object) -> str:
    text = cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)
    return text.strip().removesuffix(".0")


def load_cells(
    sheet: Sheet, columns: Mapping[int, float], stamps: Collection[int], options: TableOptions
) -> tuple[Cells, NDArray[np.intp], str | None]:
    """Load `columns` as floats, or else as text, and `stamps` as bytes, from the rows that count.

    `columns` gives the highest value that each could hold: 21,500 °C must have a decimal comma.
    Also gives each row's line, and the decimal mark. Lists in cells give a row for each element.
    """
    filters = {column_titled(sheet.titles, title): value for title, value in options.where.items()}
    others = dict.fromkeys(filters.keys() - columns.keys(), "object")
    for at in stamps:
        others[at] = f"S{(max(len(cell.encode()) for cell in sheet.cells(at)) + 14) // 8 * 8}"
    sampled = (*columns, *range(len(sheet.titles)))
    proofs = (proven_mark(sheet.cells(at), columns.get(at, math.inf)) for at in sampled)
    mark = _MARKS.get(options.decimal or "") or next(filter(None, proofs), None)
    usual, cells = mark or ("." if sheet.separator == "," else None), None
    if usual and usual != sheet.separator:
        with suppress(ValueError):  # some cell needs a closer look
            cells = sheet.load(dict.fromkeys(columns, "float64") | others, usual)
    cells = cells or sheet.load(dict.fromkeys(columns, "object") | others)
    rows = np.arange(max(map(len, cells.values()), default=0))
    texts = [at for at in columns if cells[at].dtype == object]
    if listed := [at for at in texts if any(cell[0] == "[" for cell in sheet.cells(at))]:
        lists = {at: [_ELEMENT.findall(str(cell)) or [""] for cell in cells[at]] for at in listed}
        lengths = np.array([list(map(len, column)) for column in lists.values()])
        if (uneven := np.ptp(lengths, axis=0) > 0).any():
            raise InputError(f"line {sheet.first_line + uneven.argmax()} has lists of two lengths")
        rows, mark = rows.repeat(lengths[0]), "."
        cells = {at: np.concatenate(lists[at]) if at in lists else cells[at][rows] for at in cells}
    kept = np.full(len(rows), sheet.times is not None)
    for column in (cells[at] for at in (*columns, *stamps) if not kept.all()):
        kept[~kept] = _hold_digits(column[~kept])
    if not kept.any():
        raise InputError("has no rows of numbers below its header")
    for at, value in filters.items():
        kept[kept] = _rows_where(sheet.titles[at], cells[at][kept], value)
    if not kept.all():
        cells, rows = {at: column[kept] for at, column in cells.items()}, rows[kept]
    return cells, rows + sheet.first_line, mark


def _hold_digits(cells: NDArray[Any]) -> NDArray[np.bool_]:
    if cells.dtype == float:
        return np.asarray(~np.isnan(cells))
    codes, texts = pd.factorize(cells)
    return np.isin(codes, [at for at, text in enumerate(texts) if re.search(r"\d", label(text))])


def _rows_where(title: str, cells: NDArray[Any], wanted: str) -> NDArray[np.bool_]:
    codes, values = pd.factorize(cells)
    labels = list(map(label, values))
    same = [at for at, text in enumerate(labels) if text.casefold() == label(wanted).casefold()]
    if not same:
        raise InputError(f"no row has {wanted!r} under {title!r}, only {listing(labels)}")
    return np.isin(codes, same)


def as_numbers(
    cells: NDArray[Any], mark: str | None, options: TableOptions
) -> tuple[NDArray[np.float64], str]:
    """A column's values, and any unit beside each. It may prove another `mark`."""
    if cells.dtype == float:
        return cells, ""
    codes, texts = pd.factorize(cells)
    numbers = [text.strip() for text in texts if re.search(r"\d", text)]
    unit = "".join(numbers[:1]).lstrip("-+−0123456789., ")
    unit = unit if is_unit(unit) and all(text.endswith(unit) for text in numbers) else ""
    known = [text.strip().removesuffix(unit) for text in texts]
    mark = mark if options.decimal else proven_mark(known) or mark
    if not mark:
        doubtful = [bool(re.fullmatch(r"\W?\d+[.,]\d{3} ?", text)) for text in [*known, ""]]
        advice = "could have decimals or thousands: give --decimal point or --decimal comma"
        refuse(np.array(doubtful)[codes], advice)
    values = np.array([parse_number(text, mark or ".") for text in [*known, ""]])
    cause = f"is not a number with a decimal {'comma' if mark == ',' else 'point'}"
    refuse(np.array([value is None for value in values])[codes], cause)
    return values.astype(float)[codes], unit
