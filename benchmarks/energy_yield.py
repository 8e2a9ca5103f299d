"""The sampled energy yield of `sim --weather`, against running every tick.

The records are measured at 1 min (NREL MIDC and NOAA SURFRAD) or hourly (the built-in TMY3): the
four hours after a dawn, or before a dusk. They are short enough to run whole, so each is sampled
with 8 stretches, a quarter of the default, and with a seed of its own. The plant is `careful`. The
year is the built-in TMY3, from reading the file to the result, on two cores. Each ± is the printed
margin.
"""

import tempfile
import time
from collections.abc import Iterator

from benchmarks.harness import DATA_DIR, Row
from mpptgen import sim
from mpptgen.config import Config
from mpptgen.project import Project
from mpptgen.sim.scenarios.records import daylight
from mpptgen.weather import read_weather

DAY_S, RECORD_S, STRETCHES = 86_400, 4 * 3600, 8
FILES = {"MIDC": "midc_20181014.txt", "SURFRAD": "surfrad-slv16001.dat"}
TMY_DAYS = (20, 110, 200)
TRACKERS = ("hybrid", "dpo-sweep")


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        project = Project.from_config(Config(), folder)
        covered = {name: [] for name in TRACKERS}
        for seed, (title, record) in enumerate(records(project)):
            full = sim.rank_trackers(project, record, TRACKERS, seed=seed)
            sample = sim.sampled(project, record, seed=seed, windows=STRETCHES)
            for name, result in sim.rank_trackers(project, sample, TRACKERS, seed=seed).items():
                gap = abs(result.efficiency - full[name].efficiency)
                covered[name].append(gap <= result.margin)
                if name == TRACKERS[0]:
                    yield Row(f"{title}: lost", _loss(result), f"full rate: {_loss(full[name])}")
        for name, hits in covered.items():
            yield Row(f"records that the interval covers, {name}", f"{sum(hits)} of {len(hits)}")
        start_s = time.perf_counter()
        year = sim.simulate(project, sim.weather_scenario(project), workers=2)
        time_s = time.perf_counter() - start_s
        yield Row("a year, one tracker", f"{time_s:.1f} s")
        yield Row("a year: harvested, lost", f"{year.harvested_wh / 1000:.2f} kWh, {_loss(year)}")


def records(project: Project) -> Iterator[tuple[str, sim.Scenario]]:
    year = sim.record(project, read_weather())[0]
    days = {f"TMY3 day {n}": year.between((n - 1) * DAY_S, n * DAY_S) for n in TMY_DAYS}
    for title, name in FILES.items():
        if (path := DATA_DIR / "irradiance" / name).exists():
            day = sim.record(project, read_weather([path]))[0]
            night_s = day.time_s[day.poa_global.argmax()] - 8 * 3600  # a UTC day can open at dusk
            days[title] = day.between(max(night_s, 0), day.duration_s)
    for title, day in days.items():
        lit = daylight(day)
        yield f"{title}, morning", lit.until(RECORD_S)
        yield f"{title}, evening", lit.between(lit.duration_s - RECORD_S, lit.duration_s)


def _loss(result: sim.Result) -> str:
    margin = "" if result.margin is None else f" ± {100 * result.margin:.4f}"
    return f"{100 * (1 - result.efficiency):.4f}{margin} %"
