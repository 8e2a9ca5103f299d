"""Measurements on an even grid of time, with NaN in the gaps.

Nothing here interpolates: a row holds only what had been measured when its step ended.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from datetime import timedelta, timezone
from functools import reduce
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mpptgen.errors import InputError
from mpptgen.forecast.sky import Place, clear_sky_ghi
from mpptgen.forecast.spans import DAY, HOUR, rounded, spell
from mpptgen.nets import Array
from mpptgen.tables.times import usual_step
from mpptgen.weather import Weather

MAX_ROWS = 4_000_000
UNITS = {  # of all that can be forecast, or serve as an input
    **dict.fromkeys(("ghi", "poa_global", "dni", "dhi", "ghi_max", "ghi_min"), "W/m²"),
    **dict.fromkeys(("temp_air", "temp_air_last", "temp_surface", "temp_dew", "temp_cell"), "°C"),
    **dict.fromkeys(("wind_speed", "wind_east", "wind_north"), "m/s"),
    **dict.fromkeys(("relative_humidity", "cloud_cover"), "%"),
    "pressure": "Pa",
    "precipitation": "mm",
    "precipitable_water": "cm",
    "power": "W",
    "energy": "kWh",
}
IRRADIANCES = ("poa_global", "ghi")
SOLAR = (*IRRADIANCES, "dni", "dhi", "ghi_max", "ghi_min", "power")  # zero at night
NEVER_NEGATIVE = (
    *SOLAR,
    "energy",
    "precipitation",
    "precipitable_water",
    "wind_speed",
    "relative_humidity",
    "cloud_cover",
)
_LATE = 0.25  # of a step: a logger's stamp may be this late and still be on time
_MOST_UNEVEN = 0.1  # share of the readings that may be off the beat of the others
MIN_MEASURED = 0.75  # share of a longer step that must have been measured
MIN_MEASURED_SUN = 0.98  # the same for a day's sun or energy, weighted by the usual daily curve


@dataclass(frozen=True)
class Timeline:
    """A stamp plus `centre` is the middle of its row's step. A day is stamped with its date."""

    frame: pd.DataFrame
    step: timedelta
    centre: timedelta = timedelta(0)
    place: Place | None = None
    _skies: dict[int, pd.Series[float]] = field(default_factory=dict, init=False, repr=False)

    @property
    def times(self) -> pd.DatetimeIndex:
        return pd.DatetimeIndex(self.frame.index)

    @property
    def utc_offset(self) -> timedelta | None:
        return self.times[0].utcoffset()

    def steps(self, span: timedelta) -> int:
        return round(span / self.step)

    def clock(self, ahead: int = 0) -> pd.DatetimeIndex:
        """The middle of the step that lies `ahead` rows after each row."""
        return self.times + (ahead * self.step + self.centre)

    @property
    def first_slot(self) -> int:
        """How many steps of its day come before the first row."""
        middle = self.times[0] + self.centre
        return (middle - middle.normalize()).to_pytimedelta() // self.step

    def by_day(self, values: pd.Series[float]) -> Array:
        """A column as a table with a row for each day, padded with NaN at both ends."""
        per_day = self.steps(DAY)
        padding = self.first_slot, -(self.first_slot + len(values)) % per_day
        return np.pad(np.asarray(values), padding, constant_values=np.nan).reshape(-1, per_day)

    def clear_sky(self, ahead: int) -> pd.Series[float]:
        """The GHI of a cloudless sky in W/m², `ahead` rows after each row: known in advance."""
        assert self.place is not None
        if ahead not in self._skies:
            ghi = clear_sky_ghi(self.place, self.clock(ahead), self.step)
            self._skies[ahead] = pd.Series(ghi, self.times)
        return self._skies[ahead]


def on_grid(
    weather: Weather,
    lead: str,
    place: Place | None,
    utc_offset: timedelta | None = None,
    wanted_step: timedelta | None = None,
) -> Timeline:
    """The record at the pace of the quantity `lead`, on a clock with no daylight saving.

    Readings whose pace does not fit `wanted_step` are averaged into steps that do.
    """
    times = weather.times
    if utc_offset is None and times.tz is not None:
        utc_offset = (times[0].utcoffset() or timedelta(0)) - (times[0].dst() or timedelta(0))
    if utc_offset is not None:
        zone = timezone(utc_offset)
        times = times.tz_convert(zone) if times.tz else times.tz_localize(zone)
    columns = {str(name): weather.frame[name].set_axis(times).dropna() for name in weather.frame}
    stamps = pd.DatetimeIndex(columns[lead].index)
    if len(stamps) < 2:
        raise InputError(f"the record has fewer than two readings of {lead}")
    step = rounded(usual_step(stamps).to_pytimedelta())
    start, centre, late = stamps[0], weather.centre.to_pytimedelta(), _LATE
    if wanted_step and (longer := _step_to_average_into(stamps, step, wanted_step)):
        start, step, centre, late = start.ceil(pd.Timedelta(longer)), longer, -longer / 2, 0
    count = math.ceil((stamps[-1] - start) / pd.Timedelta(step) - late) + 1
    if count > MAX_ROWS:
        raise InputError(
            f"{stamps[0]:%Y-%m-%d} to {stamps[-1]:%Y-%m-%d} is {count:,} steps of {spell(step)}, "
            f"past the limit of {MAX_ROWS:,}: choose a part with --from and --until"
        )
    grid = pd.DataFrame(index=pd.date_range(start, periods=count, freq=step))
    for name, readings in columns.items():
        if len(readings) > 1:
            grid[name] = _at_steps(readings, name, start, step, count, late)
    if {"wind_speed", "wind_direction"} <= set(grid):
        bearing = np.radians(grid["wind_direction"])
        grid["wind_east"] = grid["wind_speed"] * np.sin(bearing)
        grid["wind_north"] = grid["wind_speed"] * np.cos(bearing)
    return Timeline(grid, step, centre, place if utc_offset is not None else None)


def _step_to_average_into(
    stamps: pd.DatetimeIndex, pace: timedelta, wanted: timedelta
) -> timedelta | None:
    """None if the readings are evenly spaced, and a whole number of them makes `wanted`."""
    distances = np.asarray((stamps[1:] - stamps[:-1]) / pace)
    uneven = np.mean(np.abs(distances - distances.round().clip(min=1)) > _LATE) > _MOST_UNEVEN
    if wanted <= pace or DAY % wanted or not (uneven or wanted % pace):
        return None
    if wanted < DAY:
        return wanted
    # A day is judged by the hours that it lacks.
    return next(hours * HOUR for hours in (1, 2, 3, 6, 12, 24) if hours * HOUR >= pace)


def _at_steps(
    readings: pd.Series[float],
    name: str,
    start: pd.Timestamp,
    step: timedelta,
    count: int,
    late: float,
) -> Array:
    """Each reading counts at the next step. Faster ones are averaged, and slower ones held."""
    stamps = pd.DatetimeIndex(readings.index)
    pace = usual_step(stamps) / pd.Timedelta(step)
    rows = np.ceil(np.asarray((stamps - start) / step) - late * min(pace, 1)).astype(int)
    totalled = name == "precipitation" and not late and round(pace) <= 1  # as they come unevenly
    values = readings.groupby(rows).agg("sum" if totalled else "mean").reindex(range(count))
    if round(pace) > 1:
        values = values.ffill(limit=round(pace) - 1)
    if name == "precipitation" and not totalled:
        values /= pace
    return np.asarray(values.clip(lower=0) if name in NEVER_NEGATIVE else values)


def coarsened(fine: Timeline, step: timedelta) -> Timeline:
    """Means over a longer step, and totals of rain; NaN where too little was measured."""
    if step == fine.step == DAY and fine.centre < timedelta(0):  # stamped as each day ends
        fine = Timeline(fine.frame.set_axis(fine.clock().normalize()), DAY, DAY / 2, fine.place)
    if step == fine.step:
        return _with_energy(fine) if step == DAY else fine
    if step < fine.step or step % fine.step or DAY % step:
        raise InputError(
            f"a step of {spell(step)} must divide a day and be no shorter than the "
            f"{spell(fine.step)} between the measurements"
        )
    starts = fine.clock().floor(pd.Timedelta(step))
    groups, parts = fine.frame.groupby(starts), fine.steps(step)
    needed = MIN_MEASURED * parts
    frame = groups.mean().where(groups.count() >= needed)
    if "precipitation" in frame:
        frame["precipitation"] *= parts
    if step < DAY:
        return Timeline(frame.set_axis(frame.index + step), step, -step / 2, fine.place)
    for name in frame.columns.difference(["precipitation"]):
        frame[name] = _daily_means(fine, name)
    return _with_energy(Timeline(frame, step, step / 2, fine.place))


def _daily_means(fine: Timeline, name: str) -> Array:
    """A day counts if its gaps lie at times that usually hold little, such as a log's nights."""
    table = fine.by_day(fine.frame[name])
    measured, solar = np.isfinite(table), name in SOLAR
    usual = over_days(np.nan_to_num(table) if solar else measured, 14, "mean")
    usual[:7] = usual[:7][-1]  # or a record that starts at noon would think that usual
    allowed = 1 - (MIN_MEASURED_SUN if solar else MIN_MEASURED)
    complete = (usual * ~measured).sum(axis=1) <= allowed * usual.sum(axis=1)
    counts = table.shape[1] if solar else measured.sum(axis=1).clip(min=1)
    return np.where(complete & measured.any(axis=1), np.nansum(table, axis=1) / counts, np.nan)


def over_days(table: NDArray[Any], days: int, statistic: Literal["mean", "max"]) -> Array:
    """For each cell of a table by day, a statistic of the last `days` cells of its column."""
    padded = np.pad(table.astype(float), ((days - 1, 0), (0, 0)), constant_values=np.nan)
    earlier = [padded[first : first + len(table)] for first in range(days)]
    if statistic == "max":
        return np.asarray(reduce(np.fmax, earlier))
    with np.errstate(invalid="ignore"):
        return np.asarray(
            np.divide(sum(map(np.nan_to_num, earlier)), sum(map(np.isfinite, earlier)))
        )


def _with_energy(days: Timeline) -> Timeline:
    if "power" not in days.frame:
        return days
    energy_kwh = days.frame["power"] * 24 / 1000
    return replace(days, frame=days.frame.drop(columns="power").assign(energy=energy_kwh))
