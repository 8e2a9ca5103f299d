"""Put a record's rows in order, one for each instant. No value is ever made up here."""

import numpy as np
import pandas as pd

from mpptgen.errors import InputError
from mpptgen.tables.times import TYPICAL_YEAR

_HOUR, _DAY = np.timedelta64(1, "h"), np.timedelta64(1, "D")
_MOST_OF_A_YEAR = 330 * _DAY
_MOST_CLASHES = 0.1
"""Beyond this share of rows, stamps with different values are two records in one file."""


def cleaned(frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    times = pd.DatetimeIndex(frame.index)
    wall = _as_one_year(times.tz_localize(None).to_numpy(), notes)
    wall = _without_summer_time(wall, notes) if times.tz is None else wall
    frame = frame.set_axis(pd.DatetimeIndex(wall, name="time").tz_localize(times.tz))
    if not frame.index.is_monotonic_increasing:
        notes.append("sorted the rows by time")
    remedy = (
        "if it holds several plants, pick one with --where TITLE=VALUE; if its stamps have lost "
        "their seconds, save it again with them"
    )
    return _without_strays(one_row_each(frame, notes, remedy), notes)


def one_row_each(frame: pd.DataFrame, notes: list[str], remedy: str) -> pd.DataFrame:
    """Sort by time, and average the few rows that share a stamp."""
    frame = frame.sort_index(kind="stable")
    if frame.index.is_unique:
        return frame
    doubled = frame.index.duplicated(keep=False)
    groups = frame[doubled].groupby(level=0)
    differing = (groups.max() > groups.min()).any(axis="columns")
    if differing.sum() > max(1, _MOST_CLASHES * (len(frame) - doubled.sum() + len(differing))):
        raise InputError(
            f"{differing.sum():,} times have several rows with different values, such as "
            f"{differing.idxmax()}: {remedy}"
        )
    averaged = f", averaging the {differing.sum():,} whose values differ" if differing.any() else ""
    notes.append(f"merged the rows of {len(differing):,} doubled stamps{averaged}")
    return pd.concat([frame[~doubled], groups.mean()]).sort_index()


def _as_one_year(wall: np.ndarray, notes: list[str]) -> np.ndarray:
    """A typical year takes each month from another calendar year, and has no gap as one year."""
    if (np.abs(np.diff(wall)) < _MOST_OF_A_YEAR).all():
        return wall
    ends_its_hour = wall[0] > wall[0].astype("M8[D]")  # then 24:00 belongs to the day before
    months = (wall - np.timedelta64(int(ends_its_hour), "s")).astype("M8[M]")
    of_year = months - months.astype("M8[Y]")
    moved = np.datetime64(f"{TYPICAL_YEAR}-01") + of_year + (wall - months)
    leap_days = (wall - months > 28 * _DAY) & (of_year == np.timedelta64(1, "M"))
    steps = np.diff(np.sort(moved[~leap_days]))
    if not len(steps) or steps.max() > 2 * _DAY or np.mean(steps == np.timedelta64(0)) > 0.01:
        return wall
    years = np.unique(months.astype("M8[Y]"))
    notes.append(f"a typical year, from {years[0]} to {years[-1]}: dated it {TYPICAL_YEAR}")
    return np.asarray(moved)


def _without_summer_time(wall: np.ndarray, notes: list[str]) -> np.ndarray:
    """Undo the jumps of a clock that follows daylight saving, known by their size, day and hour.

    An hour that is merely absent may be a gap, so one must be repeated for any to be undone.
    """
    steps = np.diff(wall)
    if len(steps) < 3 or steps.min() > np.timedelta64(0):
        return wall
    usual = np.median(steps)
    jumps = np.round((steps - usual) / _HOUR)
    after = pd.DatetimeIndex(wall[1:])
    due = (after.day_of_week == 6) & (after.hour <= 4) & after.month.isin([3, 4, 9, 10, 11])
    jumps *= due & (np.abs(jumps) == 1) & (np.abs(steps - usual - jumps * _HOUR) < usual / 2)
    ahead = np.cumsum(np.r_[0, jumps])
    if not (jumps < 0).any() or np.ptp(ahead) > 1:
        return wall
    notes.append("the clock follows daylight saving: put all the times in standard time")
    return np.asarray(wall - (ahead - ahead.min()).astype("m8[h]"))


def _without_strays(frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """A logger whose clock was reset writes a few rows in 1970 or 2000."""
    runs = np.r_[False, np.diff(frame.index.to_numpy("M8[us]")) > 730 * _DAY].cumsum()
    stray = (np.bincount(runs) < 0.05 * len(frame))[runs]
    if not stray.any() or stray.all():
        return frame
    example = frame.index[stray][0]
    notes.append(f"left out {stray.sum():,} rows years from the rest, such as {example}")
    return frame.drop(frame.index[stray])
