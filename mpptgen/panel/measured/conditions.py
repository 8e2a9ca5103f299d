"""The irradiance and temperature of sweeps whose own rows do not hold them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mpptgen.errors import InputError
from mpptgen.panel.model import Array
from mpptgen.tables import TableOptions
from mpptgen.tables.headers import candidates, parse_header
from mpptgen.tables.preamble import stated_values
from mpptgen.tables.reader import naming, no_column, read_sheet
from mpptgen.tables.sheet import Sheet, find_table
from mpptgen.tables.source import read_source
from mpptgen.tables.times import usual_step
from mpptgen.tables.values import measured

CONDITIONS = ("poa_global", "temp_cell")


def stated_conditions(sheet: Sheet, notes: list[str]) -> dict[str, Any]:
    """Those that a tracer writes above the table."""
    stated = stated_values(sheet)
    titles = list(stated)
    conditions = {}
    for name, found in candidates(titles, CONDITIONS, {}).items():
        if len(found) == 1:
            title = titles[found[0]]
            raw, unit = pd.Series([stated[title]], [1], name=title), parse_header(title).unit
            conditions[name] = measured(name, raw, unit, 0, notes).item()
            notes.append(f"{name} is {conditions[name]:g}, from {title!r} above the table")
    return conditions


def logged_conditions(
    times: "pd.Index[Any]",
    logs: Sequence[Path | str],
    options: TableOptions,
    own_titles: Sequence[str],
    notes: list[str],
) -> dict[str, Array]:
    """Those of the log rows that are nearest in time."""
    conditions: dict[str, Array] = {}
    titles = list(own_titles)
    for path in map(Path, logs):
        with naming(path):
            sheet = find_table(read_source(path, options.sheet), options)
            share = options.for_file(sheet.titles)
            titles += sheet.titles
            table = read_sheet(sheet, ["time"], share, CONDITIONS)
            log = table.frame.groupby("time").mean()
            if log.columns.empty and not options.titles - share.titles:
                raise no_column(sheet, "temp_cell")
            nearest = _at_times(log, times, notes)
        notes += [f"{path.name}: {note}" for note in table.notes]
        for name in nearest.columns:
            values = nearest[name].to_numpy()
            if np.isfinite(values + conditions.get(name, np.nan)).mean() > 0.5:
                raise InputError(f"several logs hold {name}: choose with --column {name}=TITLE")
            conditions[name] = np.fmax(values, conditions.get(name, np.nan))
    options.require_used(titles)
    return conditions


def _at_times(log: pd.DataFrame, times: "pd.Index[Any]", notes: list[str]) -> pd.DataFrame:
    if not (isinstance(times, pd.DatetimeIndex) and isinstance(log.index, pd.DatetimeIndex)):
        raise InputError("both the sweeps and their log need dates and times")
    step = usual_step(log.index)
    if (times.tz is None) != (log.index.tz is None):
        note = "only the sweeps or their log name a time zone: took both clocks to be the same"
        notes += [note] * (note not in notes)
        times, log = times.tz_localize(None), log.tz_localize(None)
    nearest = log.reindex(times, method="nearest", tolerance=max(step, pd.Timedelta(minutes=1)))
    if not log.columns.empty and nearest.isna().all(axis=None):
        raise InputError(
            f"runs from {log.index[0]} to {log.index[-1]}, and the sweeps from {times.min()} "
            f"to {times.max()}"
        )
    return nearest
