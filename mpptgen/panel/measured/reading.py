"""Read sweeps from a table: one point a row, or one sweep a row, as lists or under its volts."""

import json
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from mpptgen.errors import InputError
from mpptgen.panel.measured.conditions import CONDITIONS, logged_conditions, stated_conditions
from mpptgen.panel.measured.curve import Curve, Curves, tidy_points
from mpptgen.panel.measured.matrix import Matrix, read_matrix
from mpptgen.tables import TableOptions
from mpptgen.tables.cells import lone_number
from mpptgen.tables.headers import fits, parse_header
from mpptgen.tables.reader import naming, read_sheet
from mpptgen.tables.sheet import Sheet, find_table
from mpptgen.tables.source import read_source

MAX_SWEEPS = 200_000
_SWEEP_NUMBER = ("curve", "sweep", "trace", "scan", "curveid", "sweepid", "curveno")


def read_curves(
    path: Path | str, logs: Sequence[Path | str] = (), options: TableOptions | None = None
) -> Curves:
    """The sweeps of a file. `logs` give the irradiance and cell temperature at their times."""
    if isinstance(measured := read_measured(path, logs, options), Matrix):
        raise InputError(f"{path} is a matrix of key points, not I-V curves: use `read_measured`")
    return measured


def read_measured(
    path: Path | str, logs: Sequence[Path | str] = (), options: TableOptions | None = None
) -> Curves | Matrix:
    """As `read_curves`, for a file that may hold a matrix instead."""
    options = options or TableOptions()
    with naming(Path(path)):
        content = read_source(Path(path), options.sheet)
        if content.lstrip()[:1] == "{":
            content = _json_as_table(content)
        sheet = find_table(content, options)
        share = options.for_file(sheet.titles) if logs else options
        volts = {t: v for t in sheet.titles if math.isfinite(v := lone_number(t.rstrip("Vv ")))}
        if len(volts) > 5:
            rows, points, notes = _one_sweep_a_row(sheet, share, volts, bool(logs))
        elif _lists_peaks(sheet, share):
            return read_matrix(sheet, share)
        else:
            rows, points, notes = _one_point_a_row(sheet, share, bool(logs))
        if len(points) > MAX_SWEEPS:
            raise InputError(f"holds more than the limit of {MAX_SWEEPS:,} sweeps")
        conditions = stated_conditions(sheet, notes) | {n: rows[n] for n in CONDITIONS if n in rows}
    if logs:
        conditions |= logged_conditions(pd.Index(rows["time"]), logs, options, sheet.titles, notes)
    if sum(np.sum(current) for _, current in points) < 0:
        notes.append("the currents are negative, as a load counts them: turned their sign")
        points = [(voltage, -current) for voltage, current in points]
    labels = rows["time"].astype(str) if "time" in rows else "line " + rows.index.astype(str)
    light, heat = (np.broadcast_to(conditions.get(n, np.nan), len(rows)) for n in CONDITIONS)
    sweeps = [
        Curve(*tidy_points(voltage, current), float(poa_global), float(temp_cell), label)
        for (voltage, current), poa_global, temp_cell, label in zip(
            points, light, heat, labels, strict=True
        )
        if len(voltage)
    ]
    return Curves(sweeps, notes)


_Sweeps = tuple[pd.DataFrame, list[tuple[np.ndarray, np.ndarray]], list[str]]
"""A row of time and conditions for each sweep, the volts and amperes of each, and notes."""


def _lists_peaks(sheet: Sheet, options: TableOptions) -> bool:
    def has(name: str) -> bool:
        titles = [t for t in sheet.titles if name != "voltage" or not t[-1:].isdigit()]
        return name in options.columns or any(fits(title, name) for title in titles)

    if has("voltage") or not has("v_mp"):
        return False
    if not (has("v_oc") or has("i_sc")):
        raise InputError(
            "is a table of maximum power points, with no Voc or Isc: add those columns to fit a "
            "panel to it, or give 20 rows or more to `mpptgen train --data`"
        )
    return True


def _one_sweep_a_row(
    sheet: Sheet, options: TableOptions, volts: dict[str, float], timed: bool
) -> _Sweeps:
    options = replace(options, columns={title: title for title in volts} | dict(options.columns))
    table = read_sheet(sheet, ["time"] * timed, options, ["time", *CONDITIONS, *volts])
    currents = table.frame.reindex(columns=list(volts)).to_numpy()
    voltages = np.array(list(volts.values()))
    filled = np.isfinite(currents)
    points = [(voltages[known], row[known]) for row, known in zip(currents, filled, strict=True)]
    return table.frame, points, [note for note in table.notes if "holds no values" not in note]


def _one_point_a_row(sheet: Sheet, options: TableOptions, timed: bool) -> _Sweeps:
    numbering = [title for title in sheet.titles if parse_header(title).name in _SWEEP_NUMBER][:1]
    required = ["voltage", "current", *["time"] * timed]
    table = read_sheet(sheet, required, options, CONDITIONS, numbering)
    frame = table.frame.dropna(subset=["voltage", "current"])
    if frame.empty:
        raise InputError("has no row with both a voltage and a current")
    voltage, current = frame["voltage"].to_numpy(), frame["current"].to_numpy()
    steps = np.diff(voltage)
    if frame.index.has_duplicates:  # each line lists a whole sweep in its cells
        is_new = np.diff(frame.index.to_numpy()) != 0
    elif numbering and numbering[0] in frame:
        is_new = np.diff(frame[numbering[0]].ffill().to_numpy()) != 0
    else:
        is_new = steps * (np.sign(np.median(steps)) if len(steps) else 0) < -0.3 * np.ptp(voltage)
    starts = np.flatnonzero(np.r_[True, is_new])
    if len(starts) > len(frame) / 5:  # one sweep, whose points are in no order
        starts = starts[:1]
    sweep = np.repeat(starts, np.diff(starts, append=len(frame)))
    rows = frame.groupby(frame.index[sweep]).agg(
        {name: "first" if name == "time" else "mean" for name in frame.columns}
    )
    points = zip(np.split(voltage, starts[1:]), np.split(current, starts[1:]), strict=True)
    return rows, list(points), table.notes


def _json_as_table(content: str) -> str:
    """The "IV Curves" JSON in which pvlib keeps its reference curves."""
    try:
        lines = [
            f"{curve['Index']},{voltage},{current},{curve['Temperature']},{curve['Irradiance']}"
            for curve in json.loads(content)["IV Curves"]
            for voltage, current in zip(curve["Voltages"], curve["Currents"], strict=True)
        ]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f'is not pvlib\'s JSON of "IV Curves" ({error})') from None
    return "\n".join(["curve,voltage,current,temp_cell,poa_global", *lines])
