"""Recognise a published format, and make a table of what its reader gives."""

import re
from collections.abc import Callable
from datetime import UTC
from functools import partial

import numpy as np
import pandas as pd

from mpptgen.errors import InputError
from mpptgen.tables import TableOptions, quantity_named
from mpptgen.tables.quantities import QUANTITIES
from mpptgen.tables.sheet import ParsedSheet
from mpptgen.tables.times import in_zone
from mpptgen.tables.units import UNITS
from mpptgen.weather import stations
from mpptgen.weather.logs import WANTED, Facts

_Formats = dict[str, tuple[bytes, Callable[[bytes], stations.Reading], float]]
"""How a file starts, its reader, and the steps from a stamp to the middle of its interval."""

_EXTRAS = ("temp_air_last", "temp_surface", "ghi_max", "ghi_min")
_RENAMED = {
    "atmospheric_pressure": "pressure", "total_sky_cover": "cloud_cover", "P": "power",
    "liquid_precipitation_depth": "precipitation", "PRECIPITATION": "precipitation",
    "SURFACE_TEMPERATURE": "temp_surface", "ST_FLAG": "temp_surface_flag",
}  # fmt: skip
_SOLARANYWHERE = rb"\d+,.*LatLon Resolution.*End of Period.*\nObservationTime\(LST\),\w"
_EMPTY_ROW = re.compile(rb"\n[ \t,;]*(?=\n)")
_ASCII = bytes(range(128)) + b"?" * 128
_TABLES: _Formats = {
    "TMY3": (rb"\d+,.*\nDate \(MM/DD/YYYY\),Time \(HH:MM\),[ -~]*\n", stations.tmy3, -0.5),
    "NSRDB": (rb"Source,Location ID,.*\n.*\nYear,Month,[ -~]*\n", stations.nsrdb, 0),
    "MIDC": (rb"(DATE \(MM/DD/YYYY\)|[^,\n]*,Year,DOY),[A-Z]ST,[ -~]*\n", stations.midc, 0),
    "PVGIS": (rb"Latitude .*\nLongitude .*\nElev(.*\n)*?time[ -~]*\n", stations.pvgis_csv, 0),
}
"""These keep their titles. Once edited so that pvlib refuses them, they are logs like any other."""
_FORMATS: _Formats = _TABLES | {
    "EPW": (rb"(?i:LOCATION),.*\n\s*(?i:DESIGN CONDITIONS)", stations.epw, 0.5),
    "TMY2": (rb"\d{5} .* [NS] [ \d]{5} [EW] .*\n \d{20}", stations.tmy2, 0.5),
    "PVGIS JSON": (rb"\{", stations.pvgis_json, 0),
    "CAMS": (rb"(?s)(?=.*Wh/m2).*\n# Observation period;\w", stations.cams, 0.5),
    "SolarAnywhere": (_SOLARANYWHERE, partial(stations.by_pvlib, "solaranywhere"), -0.5),
    "BSRN": (rb"\*[UC]0001", partial(stations.by_pvlib, "bsrn"), 0.5),
    "SRML": (rb"\d{5}\t\d{4}(\t\d{4}\t0)+\s*\n", stations.srml, 0.5),
    "SURFRAD": (rb".*\n.* m version \d", partial(stations.noaa_radiation, "surfrad"), -0.5),
    "SOLRAD": (rb".*\n[-\d. ]+ version \d", partial(stations.noaa_radiation, "solrad"), -0.5),
    "USCRN": (rb"\d{5}([ \t]+\d{8}[ \t]+\d{4}){2}\s", stations.uscrn, 0),
    "ISD-Lite": (rb"\d{4}([ \t]+\d\d){3}([ \t]+-?\d+){8}\s*(\n|$)", stations.isd_lite, 0),
}


def read_station(content: bytes, options: TableOptions) -> tuple[ParsedSheet, Facts] | None:
    """None if the file is of none of these formats."""
    for kind, (signature, read, offset_steps) in _FORMATS.items():
        if not (start := re.match(signature, content[: 2**13].lstrip())):
            continue
        if kind in _TABLES and (options.date_order or "time" in options.columns):
            return None  # pvlib cannot be told
        try:
            data, facts = read(_EMPTY_ROW.sub(b"", content.translate(_ASCII).lstrip(b"\n")))
            if data.empty or data.index.hasnans:
                raise ValueError("it has no rows of weather, or a row without a time")
            notes = [facts["note"]] if "note" in facts else []
            if kind not in _TABLES:
                data, facts["extras"] = _titled(data, facts.pop("units", {}), notes), _EXTRAS
            elif _is_edited(data, content):
                return None
        except (ValueError, LookupError, TypeError, OverflowError, NameError, AttributeError) as e:
            if kind in _TABLES:
                return None
            cause = str(e).strip().partition("\n")[0][:200]
            raise InputError(f"cannot be read as {kind}: {cause}") from None
        times = pd.DatetimeIndex(data.index).as_unit("us")
        times, first_line = in_zone(times, times.tz or UTC, notes), start[0].count(b"\n") + 1
        sheet = ParsedSheet([*data.columns], first_line, notes=notes, times=times, data=data)
        return sheet, facts | {"offset_steps": offset_steps}
    return None


def _is_edited(data: pd.DataFrame, content: bytes) -> bool:
    """Whether there is text among the numbers or a last line cut short, which pvlib lets pass."""
    texts = (str(title) for title, dtype in data.dtypes.items() if dtype.kind == "O")
    cut_short = not content.endswith(b"\n") and data.iloc[-1:, -1].hasnans
    return cut_short or any(title in WANTED or quantity_named(title) for title in texts)


def _titled(data: pd.DataFrame, units: dict[str, str], notes: list[str]) -> pd.DataFrame:
    """The known columns, with a unit in each title, and without flagged values."""
    data, columns = data.rename(columns=_RENAMED), {}
    for name in data.columns.intersection([*WANTED, *_EXTRAS]):
        unit = name in QUANTITIES and units.get(name, UNITS[QUANTITIES[name].kind][0].symbol)
        values = data[name].to_numpy(float, copy=True)
        values[np.asarray(data.get(f"{name}_flag", 0)) != 0] = np.nan
        if not np.isnan(values).all():
            columns[f"{name} [{unit}]" if unit and name != "pressure" else name] = values
    if missing := np.count_nonzero(np.isnan(sum(columns.values()))):
        notes.append(f"{missing:,} rows have a missing or flagged value")
    return pd.DataFrame(columns, data.index, copy=False)
