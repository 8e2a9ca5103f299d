"""Find a table's time, in one column or several, and turn it into instants."""

import re
from collections.abc import Collection
from datetime import UTC, timedelta, timezone, tzinfo
from functools import reduce
from itertools import chain, product
from operator import add

import numpy as np
import pandas as pd

from mpptgen.errors import InputError
from mpptgen.tables import headers
from mpptgen.tables.cells import as_numbers, refuse
from mpptgen.tables.options import TableOptions
from mpptgen.tables.quantities import PLAIN_CLOCKS, TIME_PARTS
from mpptgen.tables.sheet import Sheet
from mpptgen.tables.stamps import STAMP, ZONE, Pieces, parse_stamps, zone_named
from mpptgen.tables.units import find_unit

TYPICAL_YEAR = 1990
_COMPACT_DATE = r"(19|20)\d\d[01]\d[0-3]\d(\d\d){0,3}"
_HIGHEST = {"month": 12, "day": 31, "day_of_year": 366.99, "minute": 60, "second": 60}
_SECONDS = {"hour": 3600, "minute": 60, "second": 1}


def _role(cells: list[str], titled: str | None) -> str | None:
    """What a column could be in a time, by its first cells and by what its title says."""
    cells = [cell for cell in cells[:5] if re.search(r"\d", cell)]
    compact = titled and all(re.fullmatch(_COMPACT_DATE, cell) for cell in cells)
    if not compact and all(re.fullmatch(r"-?[\d,]*\.?\d*([eE].\d+)?", cell) for cell in cells):
        return titled
    matches = list(filter(None, map(STAMP.match, cells)))
    if not matches or (not titled and 2 * len(matches) <= len(cells)):
        return "unreadable" if titled and cells else None
    midnights = all(re.search(r"[ T]00:00:00$", cell) for cell in cells)
    timed = any(match["clock"] for match in matches) and not midnights
    return "clock" if not matches[0]["date"] else "stamp" if timed else "date"


def find_time(sheet: Sheet, chosen: str | None) -> dict[int, str]:
    """The columns of the time, with their roles. `chosen` is a title, or several joined by a plus.

    Of those that tell the rows apart, the plainest kind wins, and then the one called a time.
    """
    titles = sheet.titles
    titled = {at: headers.time_part(title) for at, title in enumerate(titles) if chosen is None}
    if chosen:
        typed = [chosen] if headers.columns_titled(titles, chosen) else chosen.split("+")
        columns = [headers.column_titled(titles, title) for title in typed]
        titled = {at: (typed[1:] and headers.time_part(titles[at])) or "count" for at in columns}
    roles = {at: role for at in titled if (role := _role(sheet.cells(at), titled[at]))}

    def having(*needed: str, besides: Collection[str] = ()) -> list[tuple[int, ...]]:
        groups = product(*([at for at in roles if roles[at] == role] for role in needed))
        return [(*group, *(at for at in roles if roles[at] in besides)) for group in groups]

    def distinct(group: tuple[int, ...]) -> int:
        return len(set(map(tuple, sheet.sample[:, group])))

    def joins(day: tuple[int, ...], clock: tuple[int, ...]) -> bool:
        plain = chosen or re.fullmatch(PLAIN_CLOCKS, headers.parse_header(titles[clock[0]]).name)
        return day != clock and bool(plain or distinct(day + clock) > distinct(day))

    days = having("month", "day", besides=["year"]) or having("year", "day_of_year")
    serials = [count for count in having("count") if "date" in titles[count[0]].lower()]
    hours = having("hour", besides=["minute", "second"])
    kinds = [having("stamp")]
    for dates in (having("date"), days, serials):
        for clocks in (having("clock"), hours, having("count")):
            kinds.append(
                [day + clock for day, clock in product(dates, clocks) if joins(day, clock)]
            )
        kinds.append(dates)
    kinds += [having("clock"), having("count")]
    most = max(map(distinct, chain(*kinds)), default=0)
    for kind in kinds:
        if apart := [group for group in kind if 2 * distinct(group) > most]:
            best = [group for group in apart if all(map(titled.get, group))] or apart
            if len(best) > 1:
                raise headers.choice("time", ["+".join(titles[at] for at in g) for g in best])
            return {at: roles[at] for at in best[0]}
    return {at: "stamp" for (at,) in having("unreadable")[:1]}  # to name its first cell


def read_times(
    sheet: Sheet, roles: dict[int, str], options: TableOptions, notes: list[str]
) -> pd.DatetimeIndex | pd.TimedeltaIndex:
    """The instants of the rows; without dates, the time since some start."""
    title, first = " ".join(sheet.titles[at] for at in roles).lower(), next(iter(roles))
    order = options.date_order
    if spelt := re.search(r"(d|m|y)\1+\W(d|m)\2\W(d|y)\3", title):
        order = order or "".join(spelt.groups())
    numeric = [at for at, role in roles.items() if role in (*TIME_PARTS, "count")]
    numbers = {at: as_numbers(sheet.column(at), sheet.mark)[0] for at in numeric}
    pieces = _from_parts({roles[at]: numbers[at] for at in numeric if roles[at] != "count"}, notes)
    for at, role in reversed(roles.items()):  # a clock overrides the midnight of its date
        if at not in numeric:
            pieces = parse_stamps(sheet.column(at), order) | pieces
        elif role == "count":
            pieces |= _from_count(numbers[at], options.units.get("time"), at != first, notes)
    offsets = pieces.pop("zone", None)
    wall = reduce(add, pieces.values())
    if "date" not in pieces:
        midnights = (wall.diff() < pd.Timedelta(hours=-12)).cumsum() * ("clock" in roles.values())
        return pd.TimedeltaIndex(wall + pd.to_timedelta(midnights, "D")).as_unit("us")
    refuse(sheet.column(first), ~wall.dt.year.between(1800, 2200))
    times = pd.DatetimeIndex(wall if offsets is None else wall - offsets).as_unit("us")
    if offsets is not None:
        times = times.tz_localize(UTC).tz_convert(timezone(offsets.min()))
    elif not times.tz and (zone := re.search(rf"(?<![a-z])(?=[a-z]{{3}})({ZONE})(?![a-z])", title)):
        times = times.tz_localize(zone_named(zone[1]))
    wanted = zone_named(options.timezone) if options.timezone else times.tz
    return in_zone(times, wanted, notes) if wanted else times


def in_zone(times: pd.DatetimeIndex, zone: tzinfo, notes: list[str]) -> pd.DatetimeIndex:
    """Give the times in the zone's standard time, which has no jumps."""
    if times.tz is None:
        forward = 1 if times[0] <= times[-1] else -1
        ticks = times.to_numpy()[::forward]
        repeated = np.r_[False, ticks[1:] <= np.maximum.accumulate(ticks)[:-1]]
        local = times.tz_localize(zone, ambiguous=~repeated[::forward], nonexistent="NaT")
        if local.hasnans:
            raise InputError(
                f"{times[local.isna()][0]} never was in {zone}, so the logger ignores daylight "
                "saving: give --timezone as its fixed offset, such as +01:00"
            )
        if (times - local.tz_convert(None)).nunique() > 1:
            notes.append(f"took the daylight-saving changes of {zone} out of the times")
        times = local
    first = times[0].tz_convert(zone)
    standard = (first.utcoffset() or timedelta()) - (first.dst() or timedelta())
    return times.tz_convert(timezone(standard))


def usual_step(times: pd.DatetimeIndex | pd.TimedeltaIndex) -> pd.Timedelta:
    """The median distance between distinct times; 0 if there is none."""
    steps = times.unique().sort_values().diff()[1:].sort_values()
    return steps[len(steps) // 2] if len(steps) else pd.Timedelta(0)


def _span(seconds: pd.Series) -> pd.Series:
    refuse(seconds, ~(seconds.abs() < 7e9))
    return (seconds * 1e6).round().astype(np.int64).astype("m8[us]")


def _from_parts(parts: Pieces, notes: list[str]) -> Pieces:
    """A date and a clock from columns of numbers."""
    for part, values in parts.items():
        refuse(values, ~values.between(int("day" in part), _HIGHEST.get(part, 2400)))
    pieces = {part: _span(parts[part] * _SECONDS[part]) for part in parts if part in _SECONDS}
    if "hour" in parts and "minute" not in parts:
        pieces["hour"] = _clock(parts["hour"])
    if "day" in parts or "day_of_year" in parts:
        days = pd.DataFrame({name: parts.get(name, 1) for name in ("day_of_year", "month", "day")})
        leaps = ((days["month"] == 2) & (days["day"] == 29)).any()
        year = parts.get("year", TYPICAL_YEAR + 2 * leaps)
        days["year"] = np.where(year < 100, (year + 31) % 100 + 1969, year)  # as %y counts them
        if "year" not in parts:
            notes.append("the dates have no year: read them as a typical one")
        pieces["days"] = _span((days.pop("day_of_year") // 1 - 1) * 86_400)
        pieces["date"] = pd.to_datetime(days, errors="coerce")
    return pieces


def _clock(clock: pd.Series) -> pd.Series:
    """From 1205 for five past noon, a spreadsheet's share of a day, or hours."""
    if clock.max() > 24:
        return _span(clock // 100 * 3600 + clock % 100 * 60)
    return _span((clock * (86_400 if clock.max() <= 1 and (clock % 1).any() else 3600)).round())


def _from_count(count: pd.Series, given: str | None, is_clock: bool, notes: list[str]) -> Pieces:
    """Unix time, a spreadsheet's day numbers, a clock, or the time since the log began."""
    title, low, high = str(count.name), count.min(), count.max()
    for per_second in (1, 1e3, 1e6, 1e9):
        if low > 3e8 * per_second and high < 5e9 * per_second:
            notes.append(f"read {title!r} as Unix time")
            return {"date": _span(count / per_second) + pd.Timestamp("1970-01-01", tz=UTC)}
    unit = find_unit(given or headers.parse_header(title).unit or title, "duration")
    if unit or is_clock:
        return {"count": _span(count * unit.factor) if unit else _clock(count)}
    if ("date" in title.lower() or (count % 1).any()) and low > 25_000 and high < 75_000:
        notes.append(f"read {title!r} as a spreadsheet's day numbers")
        return {"date": _span((count * 86_400).round()) + pd.Timestamp("1899-12-30")}
    raise InputError(f"{title!r} counts time in no stated unit: give --unit time=s, ms, min or h")
