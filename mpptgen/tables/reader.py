"""Read the quantities that a job needs from a table."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mpptgen.errors import InputError, suggestion
from mpptgen.tables import headers
from mpptgen.tables.numbers import as_numbers, holds_text, label, load_cells
from mpptgen.tables.options import TableOptions
from mpptgen.tables.quantities import QUANTITIES
from mpptgen.tables.sheet import Sheet, find_table
from mpptgen.tables.source import read_source
from mpptgen.tables.stamps import BadRow
from mpptgen.tables.times import STAMPS, find_time, read_times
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
        titles = [*quantities, *optional, *options.titles]
        sheet = find_table(read_source(Path(path), options.sheet), titles)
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
                shown = " ".join(label(cells[at][row])[:40] for at in columns)
                title = f", {sheet.titles[columns[0]]!r}" * (name != "time")
                cause = f"line {lines[row]}{title}: {shown!r} {cause}"
            if name in ("time", *quantities, *optional):
                raise InputError(cause) from None
            notes.append(f"left out {name}, as {cause}")

    time = find_time(sheet, options.columns.get("time")) if "time" in wanted else {}
    titled = [at for at, title in enumerate(sheet.titles) if headers.quantity_named(title)]
    unfit = [*time, *(at for at in titled if holds_text(sheet.cells(at)))]
    names = [name for name in wanted if name != "time"]
    columns = {}
    for name, found in headers.candidates(sheet.titles, names, options.columns, unfit).items():
        with reading(name):
            columns[name] = headers.only_column(sheet.titles, name, found, notes)
    for name in quantities:
        if name not in columns and not (name == "time" and (time or sheet.times is not None)):
            raise no_column(sheet, name)

    units = {name: headers.parse_header(sheet.titles[at]).unit for name, at in columns.items()}
    numeric = {at: math.inf for at, role in time.items() if role not in STAMPS}
    numeric |= {at: highest(n, options.units.get(n, units[n])) for n, at in columns.items()}
    cells, lines, mark = load_cells(sheet, numeric, time.keys() - numeric.keys(), options)
    times: Any = None if sheet.times is None else sheet.times[lines - sheet.first_line]
    if time:
        with reading("time", *time):
            parts = {at: as_numbers(cells[at], mark, options)[0] for at in time if at in numeric}
            times = read_times(sheet, cells | parts, time, options, notes)
    result: dict[str, object] = {} if times is None else {"time": times}
    step_s = 0.0 if times is None else usual_step(times, 10_000).total_seconds()
    ends_intervals = any(re.search("T.*/", sheet.cells(at)[0]) for at in time)
    for name, at in columns.items():
        with reading(name, at):
            title, (values, beside) = sheet.titles[at], as_numbers(cells[at], mark, options)
            unit = options.units.get(name) or beside or units[name]
            known_unit = name in QUANTITIES and find_unit(unit, QUANTITIES[name].kind)
            is_energy = time and known_unit and known_unit.per_row
            if is_energy and (rates := counted(title, values, microseconds(times))) is not None:
                notes.append(f"{title!r} is a running total: took its gain since the row before")
                values, ends_intervals = rates * step_s, True
            values = measured(name, title, values, lines, unit, step_s, notes)
            if not np.isnan(values).all():
                result[name] = values
            elif name in quantities:
                raise InputError(f"column {title!r} holds no values")
            else:
                notes.append(f"column {title!r} holds no values")
    frame = pd.DataFrame(result, pd.Index(lines, name="line"), copy=False)
    return Table(frame, notes, ends_intervals)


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
