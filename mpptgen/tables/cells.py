"""Turn cells into numbers, whichever mark the file uses for decimals."""

import math
import re
import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from mpptgen.errors import InputError
from mpptgen.tables.units import is_unit

_MISSING = re.compile(r"|[-–—?.*]+|n[./]?[ad]\.?|-?nan|null|none|missing|#.*|[-+]?inf(inity)?")
_NUMBER = {
    ".": re.compile(r"[-+]?(?=\.?\d)([1-9]\d{0,2}(,\d{3})+|\d*)(\.\d*)?(e[-+]?\d+)?"),
    ",": re.compile(r"[-+]?(?=,?\d)([1-9]\d{0,2}(\.\d{3})+|\d*)(,\d*)?(e[-+]?\d+)?"),
}


def parse_number(cell: str, mark: str) -> float | None:
    """The cell's value, NaN if it says that there is none, and None if it is no number."""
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
    for cell in (cell for cell in cells if "." in cell or "," in cell):
        values = {m: v for m in ".," if (v := parse_number(cell, m)) is not None}
        marks = [m for m, v in values.items() if len(values) == 1 or abs(v) <= highest]
        if len(marks) == 1:
            return marks[0]
    return None


def label(cell: object) -> str:
    """A cell as text, though pandas may have made a number of it."""
    cell = cell.decode() if isinstance(cell, bytes) else cell
    return "" if cell != cell else str(cell).strip().removesuffix(".0")


def refuse(cells: pd.Series, wrong: ArrayLike, cause: str = "is not a date and time") -> None:
    """Name the first wrong cell of a column, which has its title and its lines."""
    for line, cell in cells.iloc[np.flatnonzero(wrong)[:1]].items():
        raise InputError(f"line {line}, {cells.name!r}: {label(cell)[:40]!r} {cause}")


def as_numbers(cells: pd.Series, mark: str | None) -> tuple[pd.Series, str]:
    """A column's values, and any unit beside each."""
    if cells.dtype.kind in "iuf":
        return cells.astype(float), ""
    codes, distinct = pd.factorize(cells, use_na_sentinel=False)
    texts = [str(cell).strip() for cell in distinct.tolist()]
    numbers = [text for text in texts if re.search(r"\d", text)]
    unit = "".join(numbers[:1]).lstrip("-+−0123456789., ")
    unit = unit if is_unit(unit) and all(text.endswith(unit) for text in numbers) else ""
    texts = [text.removesuffix(unit) for text in texts]
    if not (mark := mark or proven_mark(texts)):
        doubtful = np.array([bool(re.fullmatch(r"\W?\d+[.,]\d{3} ?", text)) for text in texts])
        advice = "could have decimals or thousands: give --decimal point or --decimal comma"
        refuse(cells, doubtful[codes], advice)
    values = np.array([parse_number(text, mark or ".") for text in texts], object)
    cause = f"is not a number with a decimal {'comma' if mark == ',' else 'point'}"
    refuse(cells, np.array([value is None for value in values])[codes], cause)
    return pd.Series(values.astype(float)[codes], cells.index, name=cells.name), unit
