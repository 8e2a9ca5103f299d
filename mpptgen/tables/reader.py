"""Read the quantities that a job needs from a table."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mpptgen.errors import InputError, suggestion
from mpptgen.tables import headers
from mpptgen.tables.numbers import as_numbers, holds_text, load_cells
from mpptgen.tables.options import TableOptions
from mpptgen.tables.quantities import QUANTITIES
from mpptgen.tables.sheet import Cells, ParsedSheet, Sheet, find_table
from mpptgen.tables.source import read_source
from mpptgen.tables.stamps import BadRow
from mpptgen.tables.times import STAMPS, find_time, in_zone, read_times
from mpptgen.tables.units import find_unit
from mpptgen.tables.values import counted, highest, measured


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
        content = read_source(Path(path), options.sheet)
        sheet = find_table(content, [*quantities, *optional, *options.titles])
        return read_sheet(sheet, quantities, options, optional)


def read_sheet(
    sheet: Sheet,
    quantities: Sequence[str],
    options: TableOptions,
    optional: Sequence[str] = (),
    dispensable: Sequence[str] = (),
) -> Table:
    """As `read_table`. A `dispensable` quantity that is in doubt is left out with a note."""
    wanted = list(dict.fromkeys([*quantities, *optional, *dispensable]))
    known = ["time", *QUANTITIES, *wanted]
    for name in (*options.columns, *options.units):
        if name not in known:
            raise InputError(f"there is no quantity {name!r}: {suggestion(name, known)}")
    notes = list(sheet.notes)

    @contextmanager
    def reading(name: str, *columns: int) -> Iterator[None]:
        """Name the line of a bad cell, and excuse what is dispensable."""
        try:
            yield
        except (InputError, BadRow) as error:
            cause = str(error)
            if isinstance(error, BadRow):
                row, cause = error.args
                shown = " ".join(_label(cells[at][row])[:40] for at in columns)
                title = f", {sheet.titles[columns[0]]!r}" * (name != "time")
                cause = f"line {lines[row]}{title}: {shown!r} {cause}"
            if name in ("time", *quantities, *optional):
                raise InputError(cause) from None
            notes.append(f"left out {name}, as {cause}")

    parsed = isinstance(sheet, ParsedSheet)
    time = find_time(sheet, options.columns.get("time")) if "time" in wanted and not parsed else {}
    titled = [at for at, title in enumerate(sheet.titles) if headers.quantity_named(title)]
    unfit = [*time, *(at for at in titled if at not in time and holds_text(sheet.cells(at)))]
    names = [name for name in wanted if name != "time"]
    columns = {}
    for name, found in headers.candidates(sheet.titles, names, options.columns, unfit).items():
        with reading(name):
            if found:
                columns[name] = headers.only_column(sheet.titles, name, found, notes)
    for name in quantities:
        if name not in columns and not (name == "time" and (time or parsed)):
            raise no_column(sheet, name)

    filters = {headers.column_titled(sheet.titles, t): value for t, value in options.where.items()}
    units = {name: headers.parse_header(sheet.titles[at]).unit for name, at in columns.items()}
    units |= options.units
    numeric = {at: math.inf for at, role in time.items() if role not in STAMPS}
    numeric |= {at: highest(name, units[name]) for name, at in columns.items()}
    text = dict.fromkeys(filters.keys() - numeric.keys(), "object")
    for at in time.keys() - numeric.keys():
        text[at] = f"S{(max(len(cell.encode()) for cell in sheet.cells(at)) + 14) // 8 * 8}"
    cells, lines, mark = load_cells(sheet, numeric, text, options.decimal)
    for at, value in filters.items():
        kept = _rows_where(sheet.titles[at], cells[at], value)
        cells, lines = {at: column[kept] for at, column in cells.items()}, lines[kept]
    numbers = {}
    for name, at in [*(("time", at) for at in time if at in numeric), *columns.items()]:
        with reading(name, at):
            numbers[at], beside = as_numbers(cells[at], mark, bool(options.decimal))
            units[name] = options.units.get(name) or beside or units.get(name, "")
    cells |= numbers
    if (
        not parsed
        and not (kept := _filled({at: cells[at] for at in (*numbers, *time)}, len(lines))).all()
    ):
        cells, lines = {at: column[kept] for at, column in cells.items()}, lines[kept]

    index = pd.Index(lines, name="line")
    result: dict[str, object] = {}
    step_s, ends_intervals = 0.0, any(re.search("T.*/", sheet.cells(at)[0]) for at in time)
    times: pd.DatetimeIndex | pd.TimedeltaIndex
    if isinstance(sheet, ParsedSheet):
        times = pd.DatetimeIndex(sheet.data.index).as_unit("us")[lines - sheet.first_line]
        times = in_zone(times, times.tz or UTC, notes)
    elif time:
        with reading("time", *time):
            times = read_times(sheet, cells, time, options, notes)
    if time or parsed:
        result["time"] = times
        step_s = usual_step(times, 10_000).total_seconds()
    for name, at in [(name, at) for name, at in columns.items() if at in numbers]:
        title, values = sheet.titles[at], cells[at]
        with reading(name):
            unit = name in QUANTITIES and find_unit(units[name], QUANTITIES[name].kind)
            is_energy = time and unit and unit.per_row
            if is_energy and (rates := counted(title, values, microseconds(times))) is not None:
                notes.append(f"{title!r} is a running total: took its gain since the row before")
                values, ends_intervals = rates * step_s, True
            if name in QUANTITIES:
                values = measured(name, title, pd.Series(values, index), units[name], step_s, notes)
            else:
                values = np.where(np.isinf(values), np.nan, values)
            if not np.isnan(values).all():
                result[name] = values
            elif name in quantities:
                raise InputError(f"column {title!r} holds no values")
            else:
                notes.append(f"column {title!r} holds no values")
    return Table(pd.DataFrame(result, index, copy=False), notes, ends_intervals)


def usual_step(
    times: pd.DatetimeIndex | pd.TimedeltaIndex, rows: int | None = None
) -> pd.Timedelta:
    """The median distance between the distinct times of the first `rows`; 0 if there is none."""
    steps = np.diff(np.sort(microseconds(times)[:rows], kind="stable"))
    steps = steps[steps > 0]
    middle = len(steps) // 2
    return pd.Timedelta(int(np.partition(steps, middle)[middle]) if len(steps) else 0, "us")


def microseconds(times: pd.DatetimeIndex | pd.TimedeltaIndex) -> NDArray[np.int64]:
    """Since 1970 in UTC, or since the start."""
    return np.asarray((times if times.unit == "us" else times.as_unit("us")).view(np.int64))


def no_column(sheet: Sheet, name: str) -> InputError:
    """Name the columns that could help: those of numbers, and in the right unit if any is."""
    kind = QUANTITIES[name].kind if name in QUANTITIES else "duration"
    titles = [title for at, title in enumerate(sheet.titles) if not holds_text(sheet.cells(at))]
    likely = [title for title in titles if find_unit(headers.parse_header(title).unit, kind)]
    advice = f": name it with --column {name}=TITLE, from {headers.listing(likely or titles)}"
    return InputError(f"found no column of {name}{advice if titles else ', nor any of numbers'}")


def _rows_where(title: str, cells: NDArray[Any], wanted: str) -> NDArray[np.bool_]:
    codes, values = pd.factorize(cells)
    labels = list(map(_label, values))
    same = [at for at, label in enumerate(labels) if label.casefold() == _label(wanted).casefold()]
    if not same:
        raise InputError(f"no row has {wanted!r} under {title!r}, only {headers.listing(labels)}")
    return np.isin(codes, same)


def _label(cell: object) -> str:
    text = cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell)
    return text.strip().removesuffix(".0")


def _filled(cells: Cells, rows: int) -> NDArray[np.bool_]:
    """The rows that hold a number or a stamp."""
    filled = np.zeros(rows, bool)
    for column in cells.values():
        if filled.all():
            break
        if column.dtype == float:
            filled |= ~np.isnan(column)
        else:
            filled[~filled] = [bool(re.search(rb"\d", cell[:12])) for cell in column[~filled]]
    if not filled.any():
        raise InputError("has no rows of numbers below its header")
    return filled
