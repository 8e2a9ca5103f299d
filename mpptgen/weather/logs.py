"""A table's weather, with what its file says of the site, the clock and the light."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mpptgen.errors import InputError
from mpptgen.tables import TableOptions
from mpptgen.tables.cells import lone_number
from mpptgen.tables.headers import squashed
from mpptgen.tables.preamble import statements
from mpptgen.tables.reader import no_column, read_sheet
from mpptgen.tables.sheet import Sheet
from mpptgen.tables.stamps import zone_named
from mpptgen.tables.times import usual_step
from mpptgen.weather.record import COLUMNS, IRRADIANCES, Location, Weather

Facts = dict[str, Any]
"""Any of: the site, under pvlib's names; a plane's `slope`; the `zone`; `extras` to read; default
`units`, `columns` and `date_order`; and from a stamp to the middle of its light, `offset_h` or
else `offset_steps`."""
_PLANE_PARTS = ("poa_direct", "poa_sky_diffuse", "poa_ground_diffuse")
_RAIN_HOURS = "Lprecip quantity (hr)"
WANTED = (*COLUMNS, *_PLANE_PARTS, _RAIN_HOURS)
_NOMINAL_START = pd.Timestamp("1990-01-01")
_NUMBER = r"[-+]?\d+(?:[.,]\d+)?(?:[eE][-+]\d+)?"
_FACTS = {
    "latitude": "lat(?:itude)?", "longitude": "lon(?:g|gitude)?", "slope": "slope",
    "elevation": "elev(?:ation)?|altitude", "offset_h": "irradiance time offset",
}  # fmt: skip


def read_log(sheet: Sheet, facts: Facts, options: TableOptions, needs: Sequence[str]) -> Weather:
    options = replace(
        options,
        columns={**facts.get("columns", {}), **options.columns},
        units={**facts.get("units", {}), **options.units},
        date_order=options.date_order or facts.get("date_order"),
        timezone=facts.get("zone", options.timezone),
    )
    wanted = [*WANTED, *facts.get("extras", ())]
    table = read_sheet(sheet, ["time"], options, [*needs, *options.columns], wanted)
    frame, notes = table.frame.set_index("time"), table.notes
    if isinstance(frame.index, pd.TimedeltaIndex):
        notes.append(f"the file has no dates: its times count from {_NOMINAL_START:%Y-%m-%d}")
        frame.index += _NOMINAL_START
    if frame.columns.empty and "" not in options.columns.values():
        raise InputError(f"{no_column(sheet, 'ghi')}" + "".join(f" ({note})" for note in notes))
    _mend(frame, facts.get("slope") == 0, notes)
    if not abs(offset_h := facts.get("offset_h", 0)) <= 14:
        raise InputError(f"an offset of {offset_h:g} h, above the header, is impossible")
    centre = pd.Timedelta(hours=offset_h)
    steps = facts.get("offset_steps", -0.5 * table.ends_intervals)
    if steps and "offset_h" not in facts:
        centre = steps * usual_step(pd.DatetimeIndex(frame.index[:10_000]))
    kept = {*frame} - {_RAIN_HOURS, *_PLANE_PARTS}
    ordered = dict.fromkeys(name for name in (*COLUMNS, *frame) if name in kept)
    return Weather(frame[[*ordered]], _site(facts), notes, centre)


def _mend(frame: pd.DataFrame, lies_flat: bool, notes: list[str]) -> None:
    if _RAIN_HOURS in frame and "precipitation" in frame:
        frame["precipitation"] = rain = frame["precipitation"].where(frame[_RAIN_HOURS] == 1)
        if rain.sum() > 0.5 * len(rain):
            notes.append("rain is over 4 m a year; if in tenths, give --unit precipitation=0.1mm")
    if "poa_global" not in frame and all(name in frame for name in _PLANE_PARTS):  # from PVGIS
        frame["poa_global"] = sum(frame[name] for name in _PLANE_PARTS)
    if lies_flat and "poa_global" in frame and "ghi" not in frame:
        frame["ghi"] = frame.pop("poa_global")
    for name in [name for name in frame if name in (*IRRADIANCES, "power")]:
        if negatives := np.count_nonzero((values := frame[name].to_numpy()) < 0):
            notes.append(f"{name}: set {negatives:,} negative values to 0")
            frame[name] = values.clip(0)


def _site(facts: Facts) -> Location | None:
    if "latitude" not in facts or "longitude" not in facts:
        return None
    altitude = facts["altitude"] if "altitude" in facts else facts.get("elevation", 0)
    site = Location(*map(float, (facts["latitude"], facts["longitude"], altitude)))
    if not (abs(site.latitude) <= 90 and abs(site.longitude) <= 180):
        raise InputError(f"names a site that is not on Earth: {site[0]:g}° N, {site[1]:g}° E")
    return site


def stated_facts(sheet: Sheet, given_zone: str | None) -> Facts:
    """Those above the header of a log or a published table, whichever reader parsed it."""
    text, titles = statements(sheet), list(map(squashed, sheet.titles))
    facts: Facts = {}
    for fact, name in _FACTS.items():
        # Not degrees and minutes, nor the second name of "Lat, Lon: 39.7, -105.2".
        value = rf"({_NUMBER})(?![\d.,]*[° ]+\d|[.,]?\d|, ?-?\d) ?°? ?([SW]\b)?"
        if found := re.search(rf"(?i)\b(?:{name}) ?([(\[].{{,40}}?[)\]])?[:= \t]+{value}", text):
            reverses = found[3] or re.search(r"\b(S|W|South|West)\b(?!.*neg)", found[1] or "")
            facts[fact] = -abs(lone_number(found[2])) if reverses else lone_number(found[2])
    zones = re.findall(
        r"(?im)^\W*(?:time ?zone|tz|utc.offset\w*) ?(?:\(.{,40}?\))?[:=\t]+(.+)", text
    )
    station = re.search(rf"\t({_NUMBER})" * 4 + r"(?![^\t\n])", text)  # of TMY3 or SolarAnywhere
    if not station and "LatLon Resolution" in text:
        raise InputError("its zone and site, above the header, are not four plain numbers")
    if local := "observationtimelst" in titles:
        at = titles.index("observationtimelst")
        facts["columns"] = {} if "time" in titles else {"time": str(at + 1)}
        facts["date_order"] = "mdy" if re.match(r"\d\d?/", sheet.sample[0, at]) else None
    if local or squashed(_RAIN_HOURS) in titles or (station and "timehhmm" in titles):
        stamped = "".join(re.findall("(middle|beginning) of period", text.lower()))
        facts["offset_steps"] = {"middle": 0, "beginning": 0.5}.get(stamped, -0.5)
        if station:
            zones, (_, *site) = [station[1]], map(lone_number, station.groups())
            facts |= zip(("latitude", "longitude", "elevation"), site, strict=True)
    if "latitude" in facts and any(re.match(r"\d{8}:\d{4}$", c) for c in sheet.sample[0]):  # PVGIS
        return facts | {"zone": "UTC"}
    if "observationperiod" in titles and "wh/m2" in text.lower():  # CAMS
        if re.search(r"(?i)\(TST\)|1 month", text):
            raise InputError("download it in universal time, and in steps of up to a day")
        energies = dict.fromkeys((*IRRADIANCES, "ghi_clear"), "Wh/m2")
        return facts | {"zone": "UTC", "units": energies}
    stated = (_clock_zone(zone.strip(), given_zone) for zone in zones)
    return facts | {"zone": next(filter(None, stated), given_zone)}


def _clock_zone(stated: str, given: str | None) -> str | None:
    """An offset is certain. A name, such as CET, yields to the zone that the user has `given`."""
    number = lone_number(stated)
    if abs(hours := number / 3600 if number % 900 == 0 else number) <= 14:
        return f"{int(hours):+}:{abs(hours) * 60 % 60:02.0f}"
    name = re.match(r"\(?((?:UTC|GMT) ?[-+][\d:]+|\S*)", stated)
    with suppress(InputError):
        if name and np.isnan(number) and zone_named(name[1]):
            return given or name[1]
    return None
