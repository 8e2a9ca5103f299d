"""Recognise a published format, and make a table of what its reader gives."""

import csv
import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import pandas as pd

from mpptgen.errors import InputError
from mpptgen.tables import TableOptions
from mpptgen.tables.quantities import QUANTITIES
from mpptgen.tables.sheet import Sheet
from mpptgen.tables.units import UNITS
from mpptgen.weather import stations
from mpptgen.weather.logs import WANTED, Facts

_FAILURES = (ValueError, LookupError, TypeError, OverflowError, NameError, AttributeError)
"""How pvlib's readers meet a file that is not as they expect."""
_OWN_TITLES = {"map_variables": False}
_PVGIS = r"Latitude .*\nLongitude .*\nElev(.*\n)*?time"
_CAMS = r"(#.*\n)+# Observation period;"
_TABLES: list[tuple[str, str, dict[str, Any]]] = [  # up to the header; pvlib's reader; its options
    (r"\d+,.*\nDate \(MM/DD/YYYY\),Time \(HH:MM\),", "tmy3", _OWN_TITLES),
    (r"\d+,.*\nObservationTime\(LST\),", "solaranywhere", _OWN_TITLES),
    (r"Source,Location ID,.*\n.*\nYear,Month,", "nsrdb_psm4", _OWN_TITLES),
    (r"DATE \(MM/DD/YYYY\),[A-Z]ST,", "midc", {}),
    (r"[^,\n]*,Year,DOY,[A-Z]ST,", "midc", {"raw_data": True}),
    (_PVGIS + r"\(UTC\),", "pvgis_tmy", _OWN_TITLES | {"pvgis_format": "csv"}),
    (_PVGIS + ",", "pvgis_hourly", _OWN_TITLES | {"pvgis_format": "csv"}),
    (_CAMS, "cams", _OWN_TITLES | {"integrated": True, "label": "right"}),
]
_STATIONS: dict[str, tuple[str, Callable[[str], stations.Reading], float]] = {
    "EPW": (r"(?i:LOCATION),.*\n\s*(?i:DESIGN CONDITIONS)", stations.epw, 0.5),
    "TMY2": (r"\d{5} .* [NS] [ \d]{5} [EW] .*\n \d{20}", stations.tmy2, 0.5),
    "PVGIS JSON": (r"\{", stations.pvgis_json, 0),
    "BSRN": (r"\*[UC]0001", partial(stations.by_pvlib, "bsrn"), 0.5),
    "SRML": (r"\d{5}\t\d{4}(\t\d{4}\t0)+\s*\n", stations.srml, 0.5),
    "SURFRAD": (r".*\n.* m version \d", partial(stations.noaa_radiation, "surfrad"), -0.5),
    "SOLRAD": (r".*\n[-\d. ]+ version \d", partial(stations.noaa_radiation, "solrad"), -0.5),
    "USCRN": (r"\d{5}([ \t]+\d{8}[ \t]+\d{4}){2}\s", stations.uscrn, 0),
    "ISD-Lite": (r"\d{4}([ \t]+\d\d){3}([ \t]+-?\d+){8}\s*(\n|$)", stations.isd_lite, 0),
}
"""How a file starts, its reader, and the steps from a stamp to the middle of its interval."""
_EXTRAS = ("temp_air_last", "temp_surface", "ghi_max", "ghi_min")
_RENAMED = {
    "atmospheric_pressure": "pressure", "total_sky_cover": "cloud_cover", "P": "power",
    "liquid_precipitation_depth": "precipitation", "PRECIPITATION": "precipitation",
    "SURFACE_TEMPERATURE": "temp_surface", "ST_FLAG": "temp_surface_flag",
}  # fmt: skip
_PVLIB_UNITS = {name: UNITS[q.kind][0].symbol for name, q in QUANTITIES.items()} | {"pressure": ""}


def read_published(text: str, options: TableOptions) -> Sheet | None:
    """A table that pvlib reads whole. One that was edited is a log like any other."""
    for signature, reader, settings in _TABLES:
        start = re.match(signature + r"[ -~\ufffd]*\n", text[: 2**14])
        if not start or options.date_order or options.decimal or "time" in options.columns:
            continue
        with suppress(*_FAILURES):
            result, rows = stations.by_pvlib(reader, text, **settings), text[start.end() - 1 :]
            data = result if reader == "midc" else result[0]
            if reader == "tmy3":  # which moves 29 February, and the midnight before it, into March
                moved = data.index.is_leap_year & (data.index.month == 3)
                stamps = map(" ".join, data.iloc[moved, :2].to_numpy())
                moved[moved] = [bool(re.match("0?2/(?!29/.* 24)", stamp)) for stamp in stamps]
                data.index -= moved.astype("m8[D]")
            # pvlib lets pass a row that is too long or cut short, and may stop before the last.
            widths = [row.count(",") for row in re.findall(r"\n\d.*", rows.replace(";", ","))]
            if widths == [widths[0]] * len(data) and rows.isascii() and not data.index.hasnans:
                above = csv.reader(start[0].splitlines()[:-1], skipinitialspace=True)
                return _sheet(data, list(above), [], time_first="pvgis" in reader)
    return None


def read_station(text: str) -> tuple[Sheet, Facts] | None:
    """None if the file is of none of these formats."""
    for kind, (signature, read, offset_steps) in _STATIONS.items():
        if not re.match(signature, text[: 2**13].lstrip(), re.ASCII):
            continue
        try:
            data, facts = read(re.sub(r"\n[ \t,;]*(?=\n)", "", text.lstrip("\n")))
            if data.empty or data.index.hasnans:
                raise ValueError("it has no rows of weather, or a row without a time")
            data = data.rename(columns=_RENAMED)
            names = data.columns.intersection([*WANTED, *_EXTRAS])
            flagged = data.reindex(columns=names + "_flag", fill_value=0).to_numpy() != 0
            data = data[names].astype(float).mask(flagged).dropna(axis="columns", how="all")
        except _FAILURES as error:
            cause = str(error).strip().partition("\n")[0][:200]
            raise InputError(f"cannot be read as {kind}: {cause}") from None
        notes = [facts["note"]] if "note" in facts else []
        if missing := data.isna().any(axis="columns").sum():
            notes.append(f"{missing:,} rows have a missing or flagged value")
        units = _PVLIB_UNITS | facts.get("units", {})
        facts |= {"units": units, "extras": _EXTRAS, "offset_steps": offset_steps}
        return _sheet(data, [], notes), facts
    return None


def _sheet(
    data: pd.DataFrame, above: list[list[str]], notes: list[str], time_first: bool = False
) -> Sheet:
    """The times become a column, which leaves the others their numbers in the file."""
    data = data.reset_index(names="time") if time_first else data.assign(time=data.index)
    rows = data.set_axis(pd.RangeIndex(len(data)) + len(above) + 2)
    return Sheet([*data], rows.set_axis(range(data.shape[1]), axis="columns"), above, notes, ".")
