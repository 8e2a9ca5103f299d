"""The formats without a header row: pvlib's, and two of NOAA's that it does not know."""

import io
import re
import tempfile
from datetime import timezone
from pathlib import Path
from typing import Any

import pandas as pd

from mpptgen.weather.logs import Facts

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


def by_pvlib(name: str, text: str, **options: Any) -> Any:
    from pvlib import iotools  # takes a second

    with tempfile.TemporaryDirectory() as folder:  # as several readers take only a path
        (path := Path(folder, "record")).write_bytes(text.encode("ascii", "replace"))
        return getattr(iotools, f"read_{name}")(path, **options)


def pvgis_json(text: str) -> Reading:
    name = "pvgis_tmy" if '"tmy_hourly"' in text else "pvgis_hourly"
    data, header = by_pvlib(name, text, pvgis_format="json")
    place = {name: float(value) for name, value in header["inputs"]["location"].items()}
    fixed = header["inputs"].get("mounting_system", {}).get("fixed", {})
    slope = fixed.get("slope", {}).get("value")
    return data, place | {"slope": slope, "offset_h": place.get("irradiance_time_offset", 0)}


def tmy2(text: str) -> Reading:
    city = text[7:29].replace(" ", "_")  # pvlib takes it for one word
    data, header = by_pvlib("tmy2", text[:7] + city + text[29:])
    return pd.DataFrame({name: data[title] * k for name, (title, k) in _TMY2.items()}), header


def epw(text: str) -> Reading:
    data, header = by_pvlib("epw", text)
    if data.index.has_duplicates:  # pvlib stamps each row with the start of its hour
        hours = data.groupby(level=0)
        data.index += pd.to_timedelta(hours.cumcount() * 60 // hours.size().median(), "min").array
    if offset := re.search("Irradiance Time Offset.*:(.*)", text[:4096]):
        data = data.tz_localize(None).tz_localize("UTC")
        header |= {"offset_h": 1 + float(offset[1]), "note": "times are UTC, as PVGIS writes them"}
    return data, header | {"units": {"cloud_cover": "tenths", "precipitable_water": "mm"}}


def srml(text: str) -> Reading:
    """Of several sensors for a quantity, the first."""
    data = by_pvlib("srml", text).rename(columns=lambda title: re.sub(r"_\d$", "", title))
    return data.loc[:, ~data.columns.duplicated()], {}


def noaa_radiation(network: str, text: str) -> Reading:
    data, header = by_pvlib(network, text)
    # Every station is in the United States, and some headers leave out the longitude's sign.
    return data, header | {"longitude": -abs(header["longitude"])}


def _between_spaces(text: str) -> pd.DataFrame:
    """Less a last line that a download cut short."""
    data = pd.read_csv(io.StringIO(text), sep=r"\s+", header=None)
    if (short := data.iloc[:, -1].isna().to_numpy())[:-1].any():
        raise ValueError(f"row {short.argmax() + 1} lacks some of its {data.shape[1]} values")
    return data[~short]


def _stamps(date: "pd.Series[int]", hhmm: "pd.Series[int]") -> pd.DatetimeIndex:
    digits = (date * 10_000 + hhmm).astype(int).astype(str)
    return pd.DatetimeIndex(pd.to_datetime(digits, format="%Y%m%d%H%M", utc=True))


def uscrn(text: str) -> Reading:
    table = _between_spaces(text)
    if table.shape[1] == 38:
        data = table[list(_USCRN_HOURLY)].rename(columns=_USCRN_HOURLY)
        data, step_h = data.where(data > -9999).set_axis(_stamps(table[1], table[2])), 1.0
    else:
        from pvlib.iotools.crn import WIDTHS  # which an editor may not have kept

        rows = map(str.split, text.splitlines()[: len(table)])
        aligned = "\n".join("".join(map(str.rjust, row, WIDTHS)) for row in rows)
        data, step_h = by_pvlib("crn", aligned), 5 / 60
    facts = {"latitude": table[7][0], "longitude": table[6][0], "offset_h": -step_h / 2}
    zone = timezone(_stamps(table[3][:1], table[4][:1])[0] - data.index[0])
    return data.tz_convert(zone), facts


def isd_lite(text: str) -> Reading:
    data = _between_spaces(text)
    data.index = _stamps(data[0] * 10_000 + data[1] * 100 + data[2], data[3] * 100)
    data = data.replace({10: {-1: 0}}).where(data != -9999)
    data[9] = data[9].where(data[9] <= 8)  # higher codes are not oktas
    note = "times are UTC, pressure is at sea level, and a trace of rain counts as none"
    return pd.DataFrame({n: data[at] * k for n, (at, k) in _ISD_LITE.items()}), {"note": note}
