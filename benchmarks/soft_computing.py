"""Energy lost by the swarms and by fuzzy logic: on the reference design and the careful plant, with
the scenarios and the seed of `tracking`, and in its order of families.

`python -m benchmarks.soft_computing` tunes them as `benchmarks.rivals` does the other rivals, by
the same search on the same weather, which is not the weather of these figures. Fuzzy logic makes no
global search, so it is tuned for even light alone.
"""

import json
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import rivals
from benchmarks.harness import DATA_DIR, Row
from benchmarks.tracking import SEED, text
from mpptgen import sim
from mpptgen._support.files import write_json
from mpptgen.weather import read_weather
from tests.support.designs import design
from tests.support.tracking import declaring, family_suite, losses_pct

TUNED = Path(__file__).with_suffix(".json")
HOLDING = {"local_change_q12": 2, "local_reach_mv": 1.6, "measure_ticks": 2, "tolerance_mv": 2}
SEARCHING = {
    "global_period_ticks": 2,
    "global_change_q12": 2,
    "generations": 1.6,
    "agents": 1.3,
    "travel_ticks": 2.5,
}
MOVES = {"pso": {"swarm_pull_q12": 1.5}, "gwo": {"first_a_q12": 1.5}, "cs": {"flight_q12": 1.5}}
FUZZY = {
    "measure_ticks": 1.6,
    "step_mv": 1.6,
    "big_step_mv": 2,
    "big_slope_q8": 2,
    "big_change_q8": 2,
}


def measure() -> Iterable[Row]:
    with TemporaryDirectory() as folder:
        project = declaring(design("reference", Path(folder)), sim.CAREFUL)
        weather = read_weather([DATA_DIR / "irradiance/melpitz_1s_sensor2.csv"])
        suite = family_suite(project, SEED, 120, 1200, sim.record(project, weather)[0].until(600))
        ours = losses_pct(project, suite, sim.CAREFUL, seed=SEED)["mean"]
        for name in (*MOVES, "fuzzy"):
            tuned, default = (
                losses_pct(project, suite, sim.CAREFUL, name, settings, SEED)
                for settings in (json.loads(TUNED.read_text(encoding="utf-8"))[name], {})
            )
            theirs = f"{text(tuned)}; untuned, {default['mean']:.4f} %"
            yield Row(f"Beside `{name}`", f"{ours:.4f} %", theirs)


def main() -> None:
    with TemporaryDirectory() as folder:
        plant = sim.CAREFUL
        project = declaring(design("reference", Path(folder)), plant)
        even, whole = (
            family_suite(project, rivals.SEED, rivals.EVEN_S, s) for s in (0, rivals.SHADED_S)
        )
        tuned = {"fuzzy": rivals.descend(project, plant, even, "fuzzy", [{}], FUZZY)}
        for swarm, move in MOVES.items():
            start = rivals.descend(project, plant, even, swarm, [{}], HOLDING)
            tuned[swarm] = rivals.descend(project, plant, whole, swarm, [start], SEARCHING | move)
        write_json(TUNED, tuned)


if __name__ == "__main__":
    main()
