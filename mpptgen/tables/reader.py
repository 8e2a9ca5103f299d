"""Read the quantities that a job needs from a table."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from mpptgen.errors import InputError, suggestion
from mpptgen.tables import headers
from mpptgen.tables.cells import as_numbers, label, lone_number, parse_number, refuse
from mpptgen.tables.options import TableOptions
from mpptgen.tables.quantities import QUANTITIES
from mpptgen.tables.sheet import Sheet, find_table
from mpptgen.tables.source import read_source
from mpptgen.tables.stamps import INTERVAL, STAMP
from mpptgen.tables.times import find_time, read_times, usual_step
from mpptgen.tables.units import find_unit
from mpptgen.tables.values import counted, measured


@dataclass(frozen=True)
class Table:
    frame: pd.DataFrame
    """A column for each quantity found, in pvlib's units, indexed by line; NaN where missing."""
    notes: list[str]
    """What was converted, assumed or left out."""
    ends_intervals: bool = False
    """Whether the table shows that each row stands for the time up to its stamp."""


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name before the message of an `InputError`."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_table(
    path: Path | str,
    quantities: Sequence[str],
    options: TableOptions | None = None,
    *,
    optional: Sequence[str] = (),
) -> Table:
    """Read `quantities`, and those of `optional` that the file has, from CSV or xlsx.

    A quantity is `time`, a name of the glossary, or else a column's literal title.
    """
    options = options or TableOptions()
    with naming(Path(path)):
        text = read_source(Path(path), options.sheet)
        sheet = find_table(text, options, [*quantities, *optional])
        return read_sheet(sheet, quantities, options, optional)


def read_sheet(
    sheet: Sheet,
    quantities: Sequence[str],
    options: TableOptions,
    optional: Sequence[str] = (),
    dispensable: Sequence[str] = (),
) -> Table:
    """As `read_table`. A `dispensable` quantity that is in doubt is left out with a note."""
    wanted, notes = [*quantities, *optional, *dispensable], list(sheet.notes)
    known = dict.fromkeys(["time", *QUANTITIES, *wanted])
    for name in (*options.columns, *options.units):
        if name not in known:
            raise InputError(f"there is no quantity {name!r}: {suggestion(name, known)}")
    time = find_time(sheet, options.columns.get("time")) if "time" in wanted else {}
    names, unfit = [name for name in wanted if name != "time"], [*time, *_text_columns(sheet)]
    found = headers.candidates(sheet.titles, names, options.columns, unfit)
    for name in quantities:
        if name not in found and not (name == "time" and time):
            raise no_column(sheet, name)

    ends_intervals = spans = any(map(INTERVAL.match, sheet.sample[0]))
    sheet = _rows_that_count(sheet, [*chain(*found.values(), time)], options.where)
    frame, step_s = pd.DataFrame(index=sheet.rows.index.rename("line")), 0.0
    if time:
        frame["time"] = times = read_times(sheet, time, options, notes)
        step_s = usual_step(times[:10_000]).total_seconds()
    for name, columns in found.items():
        try:
            at = headers.only_column(sheet.titles, name, columns, notes)
            title, (values, beside) = sheet.titles[at], as_numbers(sheet.column(at), sheet.mark)
            unit = options.units.get(name) or beside or headers.parse_header(title).unit
            known_unit = name in QUANTITIES and find_unit(unit, QUANTITIES[name].kind)
            may_count = time and not spans and known_unit and known_unit.per_row
            if may_count and (rates := counted(values, frame["time"])) is not None:
                notes.append(f"{title!r} is a running total: took its gain since the row before")
                values, ends_intervals = rates * step_s, True
            if (values := measured(name, values, unit, step_s, notes)).count():
                frame[name] = values
            elif name in quantities:
                raise InputError(f"column {title!r} holds no values")
            else:
                notes.append(f"column {title!r} holds no values")
        except InputError as error:
            if name in (*quantities, *optional):
                raise
            notes.append(f"left out {name}, as {error}")
    return Table(frame, notes, ends_intervals)


def _text_columns(sheet: Sheet) -> Iterator[int]:
    """Those with words or stamps, and nothing like a number."""
    for at in (at for at, dtype in enumerate(sheet.rows.dtypes) if dtype.kind not in "iuf"):
        cells = set(sheet.cells(at))
        numeric = (re.match(r"\W*\d", cell) and not STAMP.match(cell) for cell in cells)
        if any(parse_number(cell, ".") is None for cell in cells) and not any(numeric):
            yield at


def _rows_that_count(sheet: Sheet, used: list[int], where: Mapping[str, str]) -> Sheet:
    """Those with a digit in a used column that `where` picks. A list gives a row an element."""
    numeric = [sheet.rows[at].notna() for at in used if sheet.rows[at].dtype.kind in "iufM"]
    kept = np.any(numeric, axis=0) | np.zeros(len(sheet.rows), bool)
    for at in (at for at in used if not kept.all()):
        kept[~kept] = [bool(re.search(r"\d", label(cell))) for cell in sheet.rows[at][~kept]]
    if not kept.any():
        raise InputError("has no rows of numbers below its header")
    rows = sheet.rows[kept]
    for title, value in where.items():
        cells = rows[headers.column_titled(sheet.titles, title)]
        labels = {cell: label(cell) for cell in cells.unique()}
        spellings = (label(value).casefold(), label(lone_number(value)) or None)
        if not (same := [cell for cell, text in labels.items() if text.casefold() in spellings]):
            others = headers.listing([*labels.values()])
            raise InputError(f"no row has {value!r} under {title!r}, only {others}")
        rows = rows[cells.isin(same)]
    if listed := [at for at in set(used) if any(cell[0] == "[" for cell in sheet.cells(at))]:
        rows[listed] = rows[listed].map(lambda cell: re.findall(r"[^][,;\s]+", str(cell)) or [""])
        uneven = rows[listed].map(len).nunique(axis="columns") > 1
        refuse(sheet.column(listed[0])[rows.index], uneven, "has lists of two lengths beside it")
        return replace(sheet, rows=rows.explode(listed), mark=".")
    return sheet if len(rows) == len(sheet.rows) else replace(sheet, rows=rows)


def no_column(sheet: Sheet, name: str) -> InputError:
    """Name the columns that could help: those of numbers, and in the right unit if any is."""
    kind = QUANTITIES[name].kind if name in QUANTITIES else "duration"
    texts = set(_text_columns(sheet))
    titles = [title for at, title in enumerate(sheet.titles) if at not in texts]
    likely = [title for title in titles if find_unit(headers.parse_header(title).unit, kind)]
    advice = f": name it with --column {name}=TITLE, from {headers.listing(likely or titles)}"
    return InputError(f"found no column of {name}{advice if titles else ', nor any of numbers'}")
