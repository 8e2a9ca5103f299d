"""The logs are generated: a stamp, `ghi` and `temp_air` each second. mpptgen finds the layout,
checks and cleans the values, and indexes the rows by time. pandas is told the separator, the
decimal mark and the date format, and only parses.
Each such time is the best CPU time of two runs, with the imports done.

mpptgen reads a published format with pvlib's reader, so it takes longer than that call alone. For
"the same series", the call is followed by what a user would add in pandas: keep the quantities that
both give, scale them to mpptgen's units, blank impossible values, clip negative light, and date a
typical year 1990. The two results are checked to be equal. These are the best CPU times of ten
runs, taken in turn. Memory is the peak that `tracemalloc` sees.
"""

import subprocess
import sys
import tempfile
import tracemalloc
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from time import process_time
from timeit import timeit

import numpy as np
import pandas as pd
from pvlib import iotools

from benchmarks.harness import DATA_DIR, Row, best_time_s
from mpptgen._support.pvlib_data import pvlib_file
from mpptgen.config.hardware import Site
from mpptgen.errors import InputError
from mpptgen.tables.quantities import QUANTITIES
from mpptgen.tables.source import MAX_BYTES
from mpptgen.weather import on_panel, read_weather
from mpptgen.weather.reader import BUILT_IN_YEAR
from mpptgen.weather.record import IRRADIANCES

_MIDC_NAMES = {"Global PSP [W/m^2]": "ghi", "Temperature @ 2m [deg C]": "temp_air"}
_TMY2_NAMES = {
    "GHI": "ghi",
    "DNI": "dni",
    "DHI": "dhi",
    "DryBulb": "temp_air",
    "Wspd": "wind_speed",
}
_PUBLISHED = (  # each with pvlib's names for its columns, and factors to mpptgen's units
    ("tmy3", pvlib_file(BUILT_IN_YEAR), {}, {"pressure": 100}),
    ("tmy2", pvlib_file("12839.tm2"), _TMY2_NAMES, {"temp_air": 0.1, "wind_speed": 0.1}),
    ("pvgis_tmy", DATA_DIR / "weather/tmy_45.000_8.000_2005_2023.csv", {}, {}),
    ("midc", DATA_DIR / "irradiance/midc_20181014.txt", _MIDC_NAMES, {}),
    ("surfrad", DATA_DIR / "irradiance/surfrad-slv16001.dat", {}, {"pressure": 100}),
)


def measure() -> Iterable[Row]:
    with tempfile.TemporaryDirectory() as name:
        yield from _logs(Path(name))
        yield _refusal(Path(name) / "huge.csv")
    yield from (_against_pvlib(*case) for case in _PUBLISHED if case[1].exists())
    programs = (
        "from mpptgen.weather import read_weather as read",
        "from pvlib.iotools import read_tmy3 as read",
    )
    start, year = [sys.executable, "-c"], str(pvlib_file(BUILT_IN_YEAR))
    ours_s, peer_s = (
        best_time_s(partial(subprocess.check_call, [*start, f"{program}; read({year!r})"]), 2)
        for program in programs
    )
    yield Row("TMY3 in a new process", f"{ours_s:.2f} s", f"pvlib's read_tmy3 {peer_s:.2f} s")


def _against_pvlib(kind: str, path: Path, names: dict[str, str], factors: dict[str, float]) -> Row:
    read, ours = getattr(iotools, f"read_{kind}"), read_weather(path).frame

    def same_series() -> pd.DataFrame:
        data = read(path, coerce_year=1990) if kind == "tmy3" else read(path)
        data = (data if kind == "midc" else data[0]).rename(columns=names)
        columns = {}
        for name in ours.columns.intersection(data.columns):
            values = data[name] * float(factors.get(name, 1))
            values = values.where(values.between(QUANTITIES[name].low, QUANTITIES[name].high))
            columns[name] = values.clip(lower=0) if name in IRRADIANCES else values
        frame = pd.DataFrame(columns)
        if frame.index[0].year != ours.index[0].year:
            frame.index = frame.index.map(lambda time: time.replace(year=1990))
        return frame

    theirs = same_series()
    assert (theirs.index == ours.index).all()
    np.testing.assert_allclose(theirs, ours[theirs.columns])
    jobs = (partial(read_weather, path), same_series, partial(read, path))
    runs = [[timeit(job, timer=process_time, number=1) for job in jobs] for _ in range(10)]
    ours_ms, same_ms, alone_ms = 1e3 * np.min(runs, axis=0)
    return Row(
        f"reading {kind.upper().replace('_', ' ')}",
        f"{ours_ms:.1f} ms",
        f"the same series {same_ms:.1f} ms ({same_ms / ours_ms:.2f}×); "
        f"read_{kind} alone {alone_ms:.1f} ms ({alone_ms / ours_ms:.2f}×)",
    )


def _log_text(days: int) -> str:
    seconds = np.arange(86_400)
    ghi = np.maximum(0, -900 * np.cos(seconds * 2 * np.pi / 86_400)) * (
        0.7 + 0.3 * np.sin(seconds / 97)
    )
    day = "".join(
        f"@ {s // 3600:02}:{s // 60 % 60:02}:{s % 60:02}+00:00,{g:.1f},{15 + g / 100:.2f}\n"
        for s, g in enumerate(ghi.tolist())
    )
    return "time,ghi,temp_air\n" + "".join(
        day.replace("@", f"2024-06-{n + 1:02}") for n in range(days)
    )


def _cpu_s(job: Callable[[], object], runs: int = 2) -> float:
    return min(timeit(job, timer=process_time, number=1) for _ in range(runs))


def _race(what: str, path: Path, name: str, peer: Callable[[Path], object]) -> Row:
    ours_s, peer_s = (_cpu_s(partial(read, path)) for read in (read_weather, peer))
    theirs = f"{name} {1e3 * peer_s:,.0f} ms ({peer_s / ours_s:.1f}×)"
    return Row(f"reading {what}", f"{1e3 * ours_s:,.0f} ms", theirs)


def _pandas(date_format: str, **dialect: str) -> Callable[[Path], object]:
    return lambda path: pd.to_datetime(pd.read_csv(path, **dialect)["time"], format=date_format)


def _peak_bytes(path: Path) -> int:
    tracemalloc.start()
    read_weather(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _logs(folder: Path) -> Iterable[Row]:
    short, month, german = folder / "short.csv", folder / "month.csv", folder / "german.csv"
    month.write_text(_log_text(30))
    short.write_text(text := _log_text(3))
    text = text.replace(",", ";").replace(".", ",").replace("+00:00", "")
    for day in (1, 2, 3):
        text = text.replace(f"2024-06-0{day}", f"0{day}.06.2024")
    german.write_text(text)
    yield _race("a month at 1 s, with ISO stamps", month, "pandas", _pandas("ISO8601"))
    peer = _pandas("%d.%m.%Y %H:%M:%S", sep=";", decimal=",")
    yield _race("3 days at 1 s, as German Excel saves them", german, "pandas", peer)

    times_s = [_cpu_s(partial(read_weather, path)) for path in (short, month)]
    peaks = [_peak_bytes(path) for path in (short, month)]
    for what, (few, many), unit, size in (("time", times_s, "s", 1), ("memory", peaks, "MB", 1e6)):
        yield Row(
            f"{what}, from 3 days to 30",
            f"{few / size:.3g} to {many / size:.3g} {unit} ({many / few:.1f}×)")  # fmt: skip
    weather, site = read_weather(month), Site(latitude_deg=45, longitude_deg=0, tilt_deg=30)
    yield Row("transposing that month", f"{_cpu_s(lambda: on_panel(weather, site), 1):.2f} s")


def _refusal(path: Path) -> Row:
    with path.open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    messages = []

    def attempt() -> None:
        try:
            read_weather(path)
        except InputError as error:
            messages.append(str(error))

    spent_s = best_time_s(attempt, 1)
    assert "more than the limit" in "".join(messages), "the file was not refused for its size"
    return Row("refusing a file past 1 GiB", f"{1e3 * spent_s:.1f} ms")
