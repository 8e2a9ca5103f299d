"""Published formats. pvlib reads them, but for two of NOAA's that it does not know."""

import io
import re
import tempfile
from collections.abc import Callable
from datetime import timezone
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mpptgen.errors import InputError
from mpptgen.tables import TableOptions, quantity_named
from mpptgen.tables.quantities import QUANTITIES
from mpptgen.tables.sheet import ParsedSheet
from mpptgen.tables.units import UNITS
from mpptgen.weather.logs import CAMS_UNITS, WANTED, Facts

_Reading = tuple[pd.DataFrame, Facts]
_Formats = dict[str, tuple[bytes, Callable[[bytes], _Reading], float]]
"""How a file starts, its reader, and the steps from a stamp to the middle of its interval."""

_USCRN_HOURLY = {  # by position, in NOAA's "hourly02" product
    8: "temp_air_last", 9: "temp_air", 12: "precipitation", 13: "ghi", 14: "ghi_flag",
    15: "ghi_max", 16: "ghi_max_flag", 17: "ghi_min", 18: "ghi_min_flag", 20: "temp_surface",
    21: "temp_surface_flag", 26: "relative_humidity", 27: "relative_humidity_flag",
}  # fmt: skip
_EXTRAS = ("temp_air_last", "temp_surface", "ghi_max", "ghi_min")
_ISD_LITE = {  # position, and the factor to pvlib's unit
    "temp_air": (4, 0.1), "temp_dew": (5, 0.1), "pressure": (6, 10), "wind_direction": (7, 1),
    "wind_speed": (8, 0.1), "cloud_cover": (9, 12.5), "precipitation": (10, 0.1),
}  # fmt: skip
_TMY2 = {
    "ghi": ("GHI", 1), "dni": ("DNI", 1), "dhi": ("DHI", 1), "temp_air": ("DryBulb", 0.1),
    "temp_dew": ("DewPoint", 0.1), "relative_humidity": ("RHum", 1), "pressure": ("Pressure", 100),
    "wind_direction": ("Wdir", 1), "wind_speed": ("Wspd", 0.1), "cloud_cover": ("TotCld", 10),
    "precipitable_water": ("Pwat", 0.1),
}  # fmt: skip
_RENAMED = {
    "atmospheric_pressure": "pressure", "total_sky_cover": "cloud_cover", "P": "power",
    "liquid_precipitation_depth": "precipitation", "PRECIPITATION": "precipitation",
    "SURFACE_TEMPERATURE": "temp_surface", "ST_FLAG": "temp_surface_flag",
}  # fmt: skip
_SOLARANYWHERE = rb"\d+,.*LatLon Resolution.*End of Period.*\nObservationTime\(LST\),\w"
_EMPTY_ROW = re.compile(rb"\n[ \t,;]*(?=\n)")
_ASCII = bytes(range(128)) + b"?" * 128


def _pvlib(name: str, text: bytes, **options: Any) -> Any:
    from pvlib import iotools  # takes a second

    read = partial(getattr(iotools, f"read_{name}"), **options)
    if name not in ("tmy2", "solaranywhere", "surfrad", "solrad"):  # which want a path
        return read(io.BytesIO(text) if name == "pvgis_tmy" else io.TextIOWrapper(io.BytesIO(text)))
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "record")).write_bytes(text)
        return read(path)


def _tmy3(text: bytes) -> _Reading:
    data, header = _pvlib("tmy3", text, map_variables=False)
    # pvlib moves 29 February, and the midnight before it, into March.
    march = (data.index.day_of_year == 61) & data.index.is_leap_year
    stamps = data.iloc[march, 0] + " " + data.iloc[march, 1]
    march[march] = stamps.str.match("0?2/(?!29/.* 24)")
    return data.set_axis(data.index - march.astype("m8[D]")), header


def _nsrdb(text: bytes) -> _Reading:
    data, header = _pvlib("nsrdb_psm4", text, map_variables=False)
    return data, {name.lower(): value for name, value in header.items()}


def _midc(text: bytes) -> _Reading:
    return _pvlib("midc", text, raw_data=not text.startswith(b"DATE")), {}


def _pvgis_csv(text: bytes) -> _Reading:
    name = "pvgis_tmy" if b"\ntime(UTC)," in text else "pvgis_hourly"
    rows = text[: text.index(b"\n", text.rindex(b"\n20") + 1)]  # less the legend
    if name == "pvgis_tmy" and rows.count(b"\n20") != 8760:
        raise ValueError("pvlib would take 8,760 lines, however many there are")
    data, header = _pvlib(name, rows, pvgis_format="csv", map_variables=False)
    facts, flat = header["inputs"], re.search(rb"\nSlope: 0 ", text[:999])
    facts |= {"offset_h": facts.get("irradiance time offset", 0), "slope": 0 if flat else None}
    return data.reset_index().set_axis(data.index), facts  # with the file's column numbers


def _pvgis_json(text: bytes) -> _Reading:
    name = "pvgis_tmy" if b'"tmy_hourly"' in text else "pvgis_hourly"
    data, header = _pvlib(name, text, pvgis_format="json")
    place = {name: float(value) for name, value in header["inputs"]["location"].items()}
    slope = (
        header["inputs"].get("mounting_system", {}).get("fixed", {}).get("slope", {}).get("value")
    )
    return data, place | {"slope": slope, "offset_h": place.get("irradiance_time_offset", 0)}


def _tmy2(text: bytes) -> _Reading:
    city = text[7:29].replace(b" ", b"_")  # pvlib takes it for one word
    data, header = _pvlib("tmy2", text[:7] + city + text[29:])
    return pd.DataFrame({name: data[title] * k for name, (title, k) in _TMY2.items()}), header


def _epw(text: bytes) -> _Reading:
    data, header = _pvlib("epw", text)
    if data.index.has_duplicates:  # pvlib stamps each row with the start of its hour
        hours = data.groupby(level=0)
        data.index += pd.to_timedelta(hours.cumcount() * 60 // hours.size().median(), "min").array
    if offset := re.search(b"Irradiance Time Offset.*:(.*)", text[:4096]):
        data = data.tz_localize(None).tz_localize("UTC")
        header |= {"offset_h": 1 + float(offset[1]), "note": "times are UTC, as PVGIS writes them"}
    return data, header | {"units": {"cloud_cover": "tenths", "precipitable_water": "mm"}}


def _cams(text: bytes) -> _Reading:
    if b"(TST)" in text or b"1 month" in text:
        raise InputError("download it in universal time, and in steps of up to a day")
    # pvlib wants this line, though the stamps tell the period.
    period = b"# Summarization (integration) period: 0 year 0 month 0 day 1 h 0 min 0 s\n"
    data, header = _pvlib("cams", period + text, integrated=True)
    return data, header | {"units": CAMS_UNITS}


def _srml(text: bytes) -> _Reading:
    """Of several sensors for a quantity, the first."""
    data = _pvlib("srml", text).rename(columns=lambda title: re.sub(r"_\d$", "", title))
    return data.loc[:, ~data.columns.duplicated()], {}


def _noaa_radiation(network: str, text: bytes) -> _Reading:
    data, header = _pvlib(network, text)
    # Every station is in the United States, and some headers leave out the longitude's sign.
    return data, header | {"longitude": -abs(header["longitude"])}


def _between_spaces(text: bytes) -> pd.DataFrame:
    """Less a last line that a download cut short."""
    data = pd.read_csv(io.BytesIO(text), sep=r"\s+", header=None)
    if (short := data.iloc[:, -1].isna().to_numpy())[:-1].any():
        raise InputError(f"row {short.argmax() + 1} lacks some of its {data.shape[1]} values")
    return data[~short]


def _stamps(date: "pd.Series[int]", hhmm: "pd.Series[int]") -> pd.DatetimeIndex:
    digits = (date * 10_000 + hhmm).astype(int).astype(str)
    return pd.DatetimeIndex(pd.to_datetime(digits, format="%Y%m%d%H%M", utc=True))


def _uscrn(text: bytes) -> _Reading:
    table = _between_spaces(text)
    if table.shape[1] == 38:
        data = table[list(_USCRN_HOURLY)].rename(columns=_USCRN_HOURLY)
        data, step_h = data.where(data > -9999).set_axis(_stamps(table[1], table[2])), 1.0
    else:
        from pvlib.iotools.crn import WIDTHS  # which an editor may not have kept

        rows = map(bytes.split, text.splitlines()[: len(table)])
        aligned = b"\n".join(b"".join(map(bytes.rjust, row, WIDTHS)) for row in rows)
        data, step_h = _pvlib("crn", aligned), 5 / 60
    facts = {"latitude": table[7][0], "longitude": table[6][0], "offset_h": -step_h / 2}
    zone = timezone(_stamps(table[3][:1], table[4][:1])[0] - data.index[0])
    return data.tz_convert(zone), facts


def _isd_lite(text: bytes) -> _Reading:
    data = _between_spaces(text)
    data.index = _stamps(data[0] * 10_000 + data[1] * 100 + data[2], data[3] * 100)
    data = data.replace({10: {-1: 0}}).where(data != -9999)
    data[9] = data[9].where(data[9] <= 8)  # higher codes are not oktas
    note = "times are UTC, pressure is at sea level, and a trace of rain counts as none"
    return pd.DataFrame({n: data[at] * k for n, (at, k) in _ISD_LITE.items()}), {"note": note}


_TABLES: _Formats = {
    "TMY3": (rb"\d+,.*\nDate \(MM/DD/YYYY\),Time \(HH:MM\),[ -~]*\n", _tmy3, -0.5),
    "NSRDB": (rb"Source,Location ID,.*\n.*\nYear,Month,[ -~]*\n", _nsrdb, 0),
    "MIDC": (rb"(DATE \(MM/DD/YYYY\)|[^,\n]*,Year,DOY),[A-Z]ST,[ -~]*\n", _midc, 0),
    "PVGIS": (rb"Latitude \(decimal.*\nLongitude.*\nElevation(.*\n)*?time[ -~]*\n", _pvgis_csv, 0),
}
"""These keep their titles. Once edited so that pvlib refuses them, they are logs like any other."""
_FORMATS: _Formats = _TABLES | {
    "EPW": (rb"(?i:LOCATION),.*\n\s*(?i:DESIGN CONDITIONS)", _epw, 0.5),
    "TMY2": (rb"\d{5} .* [NS] [ \d]{5} [EW] .*\n \d{20}", _tmy2, 0.5),
    "PVGIS JSON": (rb"\{", _pvgis_json, 0),
    "CAMS": (rb"(?s)(?=.*Wh/m2).*\n# Observation period;\w", _cams, 0.5),
    "SolarAnywhere": (_SOLARANYWHERE, partial(_pvlib, "solaranywhere"), -0.5),
    "BSRN": (rb"\*[UC]0001", partial(_pvlib, "bsrn"), 0.5),
    "SRML": (rb"\d{5}\t\d{4}(\t\d{4}\t0)+\s*\n", _srml, 0.5),
    "SURFRAD": (rb".*\n.* m version \d", partial(_noaa_radiation, "surfrad"), -0.5),
    "SOLRAD": (rb".*\n[-\d. ]+ version \d", partial(_noaa_radiation, "solrad"), -0.5),
    "USCRN": (rb"\d{5}([ \t]+\d{8}[ \t]+\d{4}){2}\s", _uscrn, 0),
    "ISD-Lite": (rb"\d{4}([ \t]+\d\d){3}([ \t]+-?\d+){8}\s*(\n|$)", _isd_lite, 0),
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
        sheet = ParsedSheet([*data.columns], start[0].count(b"\n") + 1, notes=notes, data=data)
        return sheet, facts | {"offset_steps": offset_steps}
    return None


def _is_edited(data: pd.DataFrame, content: bytes) -> bool:
    """Whether there is text among the numbers or a last line cut short, which pvlib lets pass."""
    texts = (str(title) for title, dtype in data.dtypes.items() if dtype.kind == "O")
    cut_short = not content.endswith(b"\n") and data.iloc[-1:, -1].hasnans
    return cut_short or any(map(quantity_named, texts))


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
