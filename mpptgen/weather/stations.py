"""A reader for each published format: pvlib's, but for two of NOAA's that it does not know."""

import io
import re
import tempfile
from datetime import timezone
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from mpptgen.errors import InputError
from mpptgen.weather.logs import CAMS_UNITS, Facts

Reading = tuple[pd.DataFrame, Facts]

_USCRN_HOURLY = {  # by position, in NOAA's "hourly02" product
    8: "temp_air_last", 9: "temp_air", 12: "precipitation", 13: "ghi", 14: "ghi_flag",
    15: "ghi_max", 16: "ghi_max_flag", 17: "ghi_min", 18: "ghi_min_flag", 20: "temp_surface",
    21: "temp_surface_flag", 26: "relative_humidity", 27: "relative_humidity_flag",
}  # fmt: skip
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


def by_pvlib(name: str, text: bytes, **options: Any) -> Any:
    from pvlib import iotools  # takes a second

    read = partial(getattr(iotools, f"read_{name}"), **options)
    if name not in ("tmy2", "solaranywhere", "surfrad", "solrad"):  # which want a path
        return read(io.BytesIO(text) if name == "pvgis_tmy" else io.TextIOWrapper(io.BytesIO(text)))
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "record")).write_bytes(text)
        return read(path)


def tmy3(text: bytes) -> Reading:
    data, header = by_pvlib("tmy3", text, map_variables=False)
    # pvlib moves 29 February, and the midnight before it, into March.
    march = (data.index.day_of_year == 61) & data.index.is_leap_year
    stamps = data.iloc[march, 0] + " " + data.iloc[march, 1]
    march[march] = stamps.str.match("0?2/(?!29/.* 24)")
    return data.set_axis(data.index - march.astype("m8[D]")), header


def nsrdb(text: bytes) -> Reading:
    data, header = by_pvlib("nsrdb_psm4", text, map_variables=False)
    if text.split(b"\n", 3)[-1].count(b",") % max(len(data), 1):
        raise ValueError("pvlib would drop a row's extra cell")
    return data, {name.lower(): value for name, value in header.items()}


def midc(text: bytes) -> Reading:
    return by_pvlib("midc", text, raw_data=not text.startswith(b"DATE")), {}


def pvgis_csv(text: bytes) -> Reading:
    name = "pvgis_tmy" if b"\ntime(UTC)," in text else "pvgis_hourly"
    rows = text[: text.index(b"\n", text.rindex(b"\n20") + 1)]  # less the legend
    if name == "pvgis_tmy" and rows.count(b"\n20") != 8760:
        raise ValueError("pvlib would take 8,760 lines, however many there are")
    data, header = by_pvlib(name, rows, pvgis_format="csv", map_variables=False)
    facts, flat = header["inputs"], re.search(rb"\nSlope: 0 ", text[:999])
    facts |= {"offset_h": facts.get("irradiance time offset", 0), "slope": 0 if flat else None}
    return data.reset_index().set_axis(data.index), facts  # with the file's column numbers


def pvgis_json(text: bytes) -> Reading:
    name = "pvgis_tmy" if b'"tmy_hourly"' in text else "pvgis_hourly"
    data, header = by_pvlib(name, text, pvgis_format="json")
    place = {name: float(value) for name, value in header["inputs"]["location"].items()}
    slope = (
        header["inputs"].get("mounting_system", {}).get("fixed", {}).get("slope", {}).get("value")
    )
    return data, place | {"slope": slope, "offset_h": place.get("irradiance_time_offset", 0)}


def tmy2(text: bytes) -> Reading:
    city = text[7:29].replace(b" ", b"_")  # pvlib takes it for one word
    data, header = by_pvlib("tmy2", text[:7] + city + text[29:])
    return pd.DataFrame({name: data[title] * k for name, (title, k) in _TMY2.items()}), header


def epw(text: bytes) -> Reading:
    data, header = by_pvlib("epw", text)
    if data.index.has_duplicates:  # pvlib stamps each row with the start of its hour
        hours = data.groupby(level=0)
        data.index += pd.to_timedelta(hours.cumcount() * 60 // hours.size().median(), "min").array
    if offset := re.search(b"Irradiance Time Offset.*:(.*)", text[:4096]):
        data = data.tz_localize(None).tz_localize("UTC")
        header |= {"offset_h": 1 + float(offset[1]), "note": "times are UTC, as PVGIS writes them"}
    return data, header | {"units": {"cloud_cover": "tenths", "precipitable_water": "mm"}}


def cams(text: bytes) -> Reading:
    if b"(TST)" in text or b"1 month" in text:
        raise InputError("download it in universal time, and in steps of up to a day")
    # pvlib wants this line, though the stamps tell the period.
    period = b"# Summarization (integration) period: 0 year 0 month 0 day 1 h 0 min 0 s\n"
    data, header = by_pvlib("cams", period + text, integrated=True)
    return data, header | {"units": CAMS_UNITS}


def srml(text: bytes) -> Reading:
    """Of several sensors for a quantity, the first."""
    data = by_pvlib("srml", text).rename(columns=lambda title: re.sub(r"_\d$", "", title))
    return data.loc[:, ~data.columns.duplicated()], {}


def noaa_radiation(network: str, text: bytes) -> Reading:
    data, header = by_pvlib(network, text)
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


def uscrn(text: bytes) -> Reading:
    table = _between_spaces(text)
    if table.shape[1] == 38:
        data = table[list(_USCRN_HOURLY)].rename(columns=_USCRN_HOURLY)
        data, step_h = data.where(data > -9999).set_axis(_stamps(table[1], table[2])), 1.0
    else:
        from pvlib.iotools.crn import WIDTHS  # which an editor may not have kept

        rows = map(bytes.split, text.splitlines()[: len(table)])
        aligned = b"\n".join(b"".join(map(bytes.rjust, row, WIDTHS)) for row in rows)
        data, step_h = by_pvlib("crn", aligned), 5 / 60
    facts = {"latitude": table[7][0], "longitude": table[6][0], "offset_h": -step_h / 2}
    zone = timezone(_stamps(table[3][:1], table[4][:1])[0] - data.index[0])
    return data.tz_convert(zone), facts


def isd_lite(text: bytes) -> Reading:
    data = _between_spaces(text)
    data.index = _stamps(data[0] * 10_000 + data[1] * 100 + data[2], data[3] * 100)
    data = data.replace({10: {-1: 0}}).where(data != -9999)
    data[9] = data[9].where(data[9] <= 8)  # higher codes are not oktas
    note = "times are UTC, pressure is at sea level, and a trace of rain counts as none"
    return pd.DataFrame({n: data[at] * k for n, (at, k) in _ISD_LITE.items()}), {"note": note}
