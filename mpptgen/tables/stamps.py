"""Give pandas the dates and clocks of a column, in the formats that they could have."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta, timezone, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from mpptgen.errors import InputError
from mpptgen.tables.cells import label, refuse

DATE_ORDERS = {
    "dmy": ("%d %m %Y", "%d %m %y"), "mdy": ("%m %d %Y", "%m %d %y"), "ymd": ("%y %m %d",),
}  # fmt: skip
_PLAIN_DATES = ("%Y %m %d", "%Y%m%d", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y")
_CLOCKS = (
    "%H %M %S", "%H %M", "%H %M %S %f", "%H", "%I %M %S %p", "%I %M %p", "%I %M %S %f %p", "%I %p",
)  # fmt: skip
_ZONE_HOURS = {
    "z": 0, "utc": 0, "gmt": 0, "est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6,
    "pst": -8, "pdt": -7, "hst": -10, "cet": 1, "cest": 2, "mez": 1, "mesz": 2, "eet": 2, "eest": 3,
    "jst": 9, "aest": 10, "aedt": 11,
}  # fmt: skip
ZONE = rf"(?:utc|gmt)? ?[-+]\d\d?(?::?\d\d)?|{'|'.join(_ZONE_HOURS)}"
_GAP = r"[-/.,\x80-\uffff ]"
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_FIELD = rf"(?:(?:\d{{4}}|\d\d?)(?!\d)(?:st|nd|rd|th)?|(?:{_MONTH})[a-z]*+)"
_DATE = (
    rf" *(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*{_GAP}+)?"
    rf"(?:\d{{8}}|(?:{_FIELD}{_GAP}*){{2}}{_FIELD})"
)
_CLOCK = (
    r"(?: at |[t_:,.\x80-\uffff ]*)"
    r"(?:(?P<clock>\d\d?(?:(?P<mark>[:.h-]?)\d\d(?:(?P=mark)\d\d(?:[.,:]\d+)?)?)?(?:\s?[ap]\.?m)?)"
    rf"\.?\s?(?P<zone>{ZONE})?)? *$"
)
INTERVAL = re.compile(r"^[-\d]{10}T[^/]*/")
STAMP = re.compile(rf"(?:{INTERVAL.pattern})?(?:(?P<date>{_DATE})|(?=\d\d?:)){_CLOCK}", re.I)
TO_THE_SECOND = re.compile(rf"(?i)({_DATE},?[ T]+)?\d\d?:\d\d:\d\d(?![:\d]|.*/|[.,]\d*[1-9])")
_WORD = re.compile(rf"\d+|{_MONTH}|[ap]m")

Pieces = dict[str, pd.Series]
"""Any `date`, and spans of time to add to it; or a `zone`, which is the offset from UTC."""


def zone_named(name: str) -> tzinfo:
    """A zone from `Europe/Berlin`, `MST`, `UTC+2` or `-07:00`."""
    try:
        if offset := re.fullmatch(r"(?:utc|gmt)? ?([-+])(\d\d?)(?::?(\d\d))?", name.lower()):
            size = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
            return timezone(-size if offset[1] == "-" else size)
        hours = _ZONE_HOURS.get(name.lower())
        return ZoneInfo(name) if hours is None else timezone(timedelta(hours=hours))
    except (KeyError, ValueError, OSError):
        advice = "write it like Europe/Berlin, UTC or -07:00"
        raise InputError(f"unknown time zone {name!r}: {advice}") from None


def parse_stamps(cells: pd.Series, order: str | None) -> Pieces:
    """ISO stamps are parsed whole. Of others, each distinct date and clock is parsed once."""
    if cells.dtype.kind == "S":
        return _by_the_hour(cells, order)
    if INTERVAL.match(label(cells.iloc[0])):
        cells = cells.str.replace(INTERVAL, "", regex=True)
    if re.match(r"\d{4}-\d\d-\d\d[T ]\d\d:", label(cells.iloc[0])):
        with suppress(ValueError):  # as for 24:00, or offsets that change
            return {"date": pd.to_datetime(cells, format="ISO8601", cache=False)}
    texts = (cells.fillna("") if cells.dtype.kind == "O" else cells.map(label)).tolist()
    date_in = lru_cache(lambda start: "".join(re.findall(f"(?i)^{_DATE}", start)))
    dates = [date_in(text.partition(":")[0]) for text in texts]  # which many rows share
    codes, rests = pd.factorize(pd.Series(map(str.removeprefix, texts, dates)))
    found = _clocks(pd.Series(rests)).take(codes).set_axis(cells.index)
    refuse(cells, found["bad"] | cells.isna())
    pieces = {"clock": found["clock"].fillna(pd.Timedelta(0))} if found["clock"].count() else {}
    if any(dates):
        pieces["date"] = _dates(pd.Series(dates, cells.index, "category", cells.name), order)
    if found["zone"].count():
        refuse(cells, found["zone"].isna(), "lacks the UTC offset that other rows have")
        pieces["zone"] = found["zone"]
    return pieces


def _by_the_hour(cells: pd.Series, order: str | None) -> Pieces:
    """Of neighbours that differ only in minutes and seconds, parse the first and count on."""
    hours, width = cells.to_numpy(copy=True), cells.to_numpy().itemsize
    windows = np.ndarray(hours.nbytes - 5, "V6", hours, strides=1)  # six bytes from every place
    at = np.strings.find(hours, b":", 0, width - 5) + np.arange(0, hours.nbytes, width)
    digits = windows[at].view(np.uint8).reshape(-1, 6) - np.frombuffer(b":00:00", np.uint8)
    windows[at] = b":00:00"
    starts = np.flatnonzero(np.r_[True, hours[1:] != hours[:-1]])
    firsts, sizes = cells.iloc[starts].map(bytes.decode), np.diff(starts, append=len(cells))
    if (digits > [0, 5, 9, 0, 5, 9]).any() or not all(map(TO_THE_SECOND.match, firsts)):
        return parse_stamps(cells.map(lambda cell: cell.decode() or None), order)
    pieces = parse_stamps(firsts, order)
    pieces = {name: pd.Series(p.array.repeat(sizes), cells.index) for name, p in pieces.items()}
    past = np.einsum("ij,j", digits, [0, 600, 60, 0, 10, 1]) * np.timedelta64(10**6, "us")
    pieces["clock" if "clock" in pieces else "date"] += past - past[starts].repeat(sizes)
    return pieces


def _clocks(texts: pd.Series) -> pd.DataFrame:
    """Any `clock` and `zone` of what follows a date, as spans of time; or that it is `bad`."""
    found = texts.str.extract(f"(?i)^({_CLOCK})")
    apart = found["clock"].str.replace(r"^(\d\d??)(\d\d)(\d\d)?(?!\d)", r"\1 \2 \3", regex=True)
    late = apart.str.startswith("24", na=False).astype(int)  # pandas knows no 24:00
    times = _parsed(apart.str.replace("^24", "00", regex=True), _CLOCKS)
    clock = times - times.dt.normalize() + late * pd.Timedelta(days=1)
    zone = found["zone"].map(lambda name: zone_named(name).utcoffset(None), na_action="ignore")
    bad = found[0].isna() | (found["clock"].notna() & times.isna())
    return pd.DataFrame({"clock": clock, "zone": zone, "bad": bad})


def _parsed(texts: pd.Series, formats: Sequence[str]) -> pd.Series:
    """Each text, with spaces for its punctuation, in the first format that fits it; or NaT."""
    codes, distinct = pd.factorize(texts, use_na_sentinel=False)
    words = (_WORD.findall(re.sub(r"\.m$", "m", str(text).lower())) for text in distinct.tolist())
    spaced, times = pd.Index(map(" ".join, words)), np.full(len(distinct), None, "M8[us]")
    for spelling in formats:
        if (rest := np.isnat(times)).any():
            times[rest] = pd.to_datetime(spaced[rest], format=spelling, errors="coerce")
    return pd.Series(times[codes], texts.index)


def _dates(texts: pd.Series, order: str | None) -> pd.Series:
    """The dates must leave one order of day and month."""
    order = order or ("dmy" if re.match(r"\d\d?\. ?\d\d?\. ?\d{4}", texts.iloc[0]) else None)
    orders = [order] if order else DATE_ORDERS
    readings = {name: _parsed(texts, [*DATE_ORDERS[name], *_PLAIN_DATES]) for name in orders}
    best = max(readings.values(), key=pd.Series.count)
    rivals = {name: dates for name, dates in readings.items() if not dates.hasnans}
    years = {name: dates.drop_duplicates().dt.year.nunique() for name, dates in rivals.items()}
    if years.get("ymd", 0) > min(years.values(), default=0):  # it took the days for years
        del rivals["ymd"]
    advice = f"could have the day or the month first: give --date-order {' or '.join(rivals)}"
    for dates in rivals.values():
        refuse(texts, dates != best, advice)
    return best
