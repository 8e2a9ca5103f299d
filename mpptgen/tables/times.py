"""Find a table's time, in one column or several, and turn it into instants."""

import re
from collections.abc import Collection, Mapping
from datetime import UTC, timedelta, timezone, tzinfo
from functools import reduce
from itertools import product
from operator import itemgetter

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mpptgen.errors import InputError
from mpptgen.tables import headers, stamps
from mpptgen.tables.options import TableOptions
from mpptgen.tables.quantities import PLAIN_CLOCKS, TIME_PARTS
from mpptgen.tables.sheet import Cells, Sheet
from mpptgen.tables.stamps import Times, refuse
from mpptgen.tables.units import find_unit

TYPICAL_YEAR = 1990
STAMPS = ("stamp", "date", "clock", "unreadable")
"""The roles of columns of text. Those of numbers are the keys of `TIME_PARTS`, and `count`."""
_COMPACT_DATE = r"(19|20)\d\d[01]\d[0-3]\d(\d\d){0,3}"
_HIGHEST = {"month": 12, "day": 31, "day_of_year": 366.99, "minute": 60, "second": 60}
_SECONDS = {"hour": 3600, "minute": 60, "second": 1}


def _role(title: str, cells: list[str], named: bool) -> str | None:
    """What a column could be in a time, by its first cells."""
    part = headers.time_part(title)
    if not (named or part or any(stamps.match_stamp(cell.encode()) for cell in cells[:2])):
        return None
    cells = [cell for cell in cells[:5] if re.search(r"\d", cell)]
    compact = named and all(re.fullmatch(_COMPACT_DATE, cell) for cell in cells)
    if not compact and all(re.fullmatch(r"-?[\d,]*\.?\d*([eE].\d+)?", cell) for cell in cells):
        return part or ("count" if named else None)
    matches = [match for cell in cells if (match := stamps.match_stamp(cell.encode()))]
    if not matches or (not named and 2 * len(matches) <= len(cells)):
        return "unreadable" if named and cells else None
    midnights = all(re.search(r"[ T]00:00:00$", cell) for cell in cells)
    timed = any(match["clock"] for match in matches) and not midnights
    return "clock" if not matches[0]["date"] else "stamp" if timed else "date"


def find_time(sheet: Sheet, chosen: str | None) -> dict[int, str]:
    """The columns of the time, with their roles. `chosen` is a title, or several joined by a plus.

    Of all pairs of a date and a clock, the best tells the rows apart, and is called a time.
    """
    titles = sheet.titles
    columns = [] if chosen == "" or sheet.times is not None else list(range(len(titles)))
    if chosen:
        typed = [chosen] if headers.columns_titled(titles, chosen) else chosen.split("+")
        columns = [headers.column_titled(titles, title) for title in typed]
    named = {at for at in columns if chosen or headers.names_time(titles[at])}
    roles = {at: r for at in columns if (r := _role(titles[at], sheet.cells(at), at in named))}
    if chosen and len(roles) == 1 and {*roles.values()} <= {*_SECONDS}:
        return dict.fromkeys(roles, "count")
    named.update(at for at, role in roles.items() if role in TIME_PARTS)

    def having(*needed: str, besides: Collection[str] = ()) -> list[tuple[int, ...]]:
        groups = product(*([at for at in roles if roles[at] == role] for role in needed))
        return [(*group, *(at for at in roles if roles[at] in besides)) for group in groups]

    def distinct(group: tuple[int, ...]) -> int:
        return len(set(map(itemgetter(*group), sheet.sample)))

    days = having("month", "day", besides=["year"]) or having("year", "day_of_year")
    serials = [count for count in having("count") if "date" in titles[count[0]].lower()]
    dates = [serials, days, having("date")]
    clocks = [having("count"), having("hour", besides=["minute", "second"]), having("clock")]
    ranks: dict[tuple[int, ...], tuple[int, int, int]] = dict.fromkeys(having("stamp"), (4, 0, 0))
    ranks |= dict.fromkeys(having("count"), (-1, 0, 0)) | dict.fromkeys(having("clock"), (0, 0, 0))
    for (date_rank, days), (clock_rank, hours) in product(enumerate(dates, 1), enumerate(clocks)):
        ranks |= dict.fromkeys(days, (date_rank, 0, 0))
        for day, hour in product(days, hours):
            plain = chosen or re.fullmatch(PLAIN_CLOCKS, headers.parse_header(titles[hour[0]]).name)
            if day != hour and (plain or distinct(day + hour) > distinct(day)):
                ranks[day + hour] = (date_rank, 1, clock_rank)
    ranks = ranks or dict.fromkeys(having("unreadable")[:1], (0, 0, 0))  # to name its first cell
    most = max(map(distinct, ranks), default=0)
    scores = {g: (2 * distinct(g) > most, r[:2], named >= {*g}, r[2]) for g, r in ranks.items()}
    best = [group for group, score in scores.items() if score == max(scores.values())]
    if len(best) > 1:
        raise headers.choice("time", ["+".join(titles[at] for at in group) for group in best])
    return {at: roles[at] for group in best for at in group}


def read_times(
    sheet: Sheet, cells: Cells, roles: dict[int, str], options: TableOptions, notes: list[str]
) -> pd.DatetimeIndex | pd.TimedeltaIndex:
    """The instants of the rows; without dates, the time since some start."""
    title = " ".join(sheet.titles[at] for at in roles)
    order = options.date_order
    if spelt := re.search(r"(d|m|y)\1+\W(d|m)\2\W(d|y)\3", title.lower()):
        order = order or "".join(spelt.groups())
    numbers = {role: cells[at] for at, role in roles.items() if role in TIME_PARTS}
    found = _from_parts(numbers, notes)
    for at, role in reversed(roles.items()):  # a clock overrides the midnight of its date
        if role in STAMPS:
            dotted = re.match(r"\d\d?\. ?\d\d?\. ?\d{4}", sheet.cells(at)[0])
            found = stamps.parse_stamps(cells[at], order or ("dmy" if dotted else None)) | found
        elif role == "count":
            unit = options.units.get("time") or headers.parse_header(sheet.titles[at]).unit
            is_clock = at != next(iter(roles))
            found |= _from_count(cells[at], sheet.titles[at], unit, is_clock, notes)
    offsets = found.pop("zone", None)
    wall = np.asarray(reduce(np.add, found.values()))
    if "date" not in found:
        midnights = np.cumsum(np.diff(wall, prepend=wall[0]) < -np.timedelta64(12, "h"))
        return pd.TimedeltaIndex(wall + midnights.astype("m8[D]") * ("clock" in roles.values()))
    refuse(~((wall > np.datetime64("1800")) & (wall < np.datetime64("2200"))))
    times = pd.DatetimeIndex(wall, copy=False)
    if offsets is not None:
        refuse(np.isnat(offsets), "lacks the UTC offset that other rows have")
        standard = pd.DatetimeTZDtype("us", timezone(offsets.min().item()))
        times = pd.DatetimeIndex((wall - offsets).view(np.int64), dtype=standard, copy=False)
    elif in_title := re.search(rf"(?<![a-z])(?=[a-z]{{3}})({stamps.ZONE})(?![a-z])", title.lower()):
        times = times.tz_localize(stamps.zone_named(in_title[1]))
    return in_zone(times, stamps.zone_named(options.timezone), notes) if options.timezone else times


def in_zone(times: pd.DatetimeIndex, zone: tzinfo, notes: list[str]) -> pd.DatetimeIndex:
    """Give the times in the zone's standard time, which has no jumps."""
    if times.tz is None:
        forward = times[0] <= times[-1]
        ticks = times.to_numpy()[:: 1 if forward else -1]
        repeated = np.r_[False, ticks[1:] <= np.maximum.accumulate(ticks)[:-1]]
        summer = ~repeated[:: 1 if forward else -1]
        local = times.tz_localize(zone, ambiguous=summer, nonexistent="NaT")
        if local.hasnans:
            raise InputError(
                f"{times[local.isna()][0]} never was in {zone}, so the logger ignores daylight "
                "saving: give --timezone as its fixed offset, such as +01:00"
            )
        if len((times - local.tz_convert(UTC).tz_localize(None)).unique()) > 1:
            notes.append(f"took the daylight-saving changes of {zone} out of the times")
        times = local
    first = times[0].tz_convert(zone)
    return times.tz_convert(
        timezone((first.utcoffset() or timedelta()) - (first.dst() or timedelta()))
    )


def _span(seconds: NDArray[np.float64]) -> Times:
    refuse(~(np.abs(seconds) < 7e9))
    return np.round(seconds * 1e6).astype("m8[us]")


def _from_parts(parts: Mapping[str, NDArray[np.float64]], notes: list[str]) -> dict[str, Times]:
    """A date and a clock from columns of numbers."""
    found = {}
    for part, values in parts.items():
        refuse(~((values >= 0) & (values <= _HIGHEST.get(part, 2400))))
    if "hour" in parts:
        clock = np.sum([parts[part] * _SECONDS[part] for part in parts if part in _SECONDS], axis=0)
        found["clock"] = _span(clock if "minute" in parts else _clock_seconds(parts["hour"]))
    if days := [parts[part] for part in ("day_of_year", "day") if part in parts]:
        month = 0 if "day_of_year" in parts else parts["month"]
        year = parts.get("year", TYPICAL_YEAR + 2 * np.any((month == 2) & (days[0] == 29)))
        if "year" not in parts:
            notes.append("the dates have no year: read them as a typical one")
        codes, keys = pd.factorize((year * 10**5 + month * 1000 + days[0]).astype(int))
        lines = "\n".join(
            f"{key // 10**5:02} {key // 1000 % 100} {key % 1000}" for key in keys.tolist()
        )
        found["date"] = stamps.parsed(lines, ("%Y %m %d", "%Y 0 %j", "%y %m %d", "%y 0 %j"))[codes]
    return found


def _clock_seconds(clock: NDArray[np.float64]) -> NDArray[np.float64]:
    """From 1205 for five past noon, a spreadsheet's share of a day, or hours."""
    if clock.max() > 24:
        return clock // 100 * 3600 + clock % 100 * 60
    return np.round(clock * (86_400 if clock.max() <= 1 and (clock % 1).any() else 3600))


def _from_count(
    count: NDArray[np.float64], title: str, unit_name: str, is_clock: bool, notes: list[str]
) -> dict[str, Times]:
    """Unix time, a spreadsheet's day numbers, a clock, or the time since the log began."""
    refuse(~np.isfinite(count))
    unit, low, high = find_unit(unit_name or title, "duration"), count.min(), count.max()
    for per_second in (1, 1e3, 1e6, 1e9):
        if low > 3e8 * per_second and high < 5e9 * per_second:
            notes.append(f"read {title!r} as Unix time")
            utc = np.datetime64("1970-01-01") + _span(count / per_second)
            return {"date": utc, "zone": np.zeros(1, "m8[us]")}
    if unit or is_clock:
        return {"count": _span(count * unit.factor if unit else _clock_seconds(count))}
    if ("date" in title.lower() or (count % 1).any()) and low > 25_000 and high < 75_000:
        notes.append(f"read {title!r} as a spreadsheet's day numbers")
        return {"date": np.datetime64("1899-12-30") + _span(np.round(count * 86_400))}
    raise InputError(f"{title!r} counts time in no stated unit: give --unit time=s, ms, min or h")
