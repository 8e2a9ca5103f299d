"""Energy lost beside the trackers of three open chargers, each on a model of its own board.

**The rivals were written from descriptions of how they behave. They are not their makers' code**,
and no figure here is one of the real products. `tests/support/open_trackers/` has them, and says
what was filled in. Each has its own start-up rules, and the board model, limits, careful plant and
noise of mpptgen, which runs on its defaults.

A rival's best setting is the end of two rounds through a small grid, one setting at a time, on seed
3 with 120 s a family (`python -m benchmarks.open_trackers`). The figures are on seed 100, with 300
s a family, each run after 45 s that are not scored. So no rival pays for its start, nor Fugu for
its scan, which comes every 30 minutes. Losses are the mean: static / ramps / steps / shade / clouds
/ spots / still. Libre Solar never scans, so the four families without shade are also given alone,
at the same settings; a rival that was tuned for those four would lose less there. A buck is scored
against the best power that it can reach.

The 2420 HC charges 12 V and the Open-SEC 48 V, from 60 cells. The Fugu2 charges 24 V from 72 cells.
Its model gives both sides a 12-bit output current at each tick, which the rival averages to 450
readings a second. The real board's sensor gives no more than those, too few for mpptgen.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import Row
from mpptgen import sim
from mpptgen._support.files import write_json
from mpptgen.project import Project
from mpptgen.toolchain.host import HostController
from tests.support.open_trackers import OPEN_TRACKERS, OpenController, OpenTracker

BEST = Path(__file__).with_suffix(".json")
TUNING = {"seed": 3, "scored_s": 120, "settle_s": 15}
REPORTING = {"seed": 100, "scored_s": 300, "settle_s": 45}
UNSHADED = ("static", "ramps", "steps", "clouds")


def measure() -> Iterable[Row]:
    best = json.loads(BEST.read_text(encoding="utf-8"))
    for name, tracker in OPEN_TRACKERS.items():
        with TemporaryDirectory() as folder:
            yield from _compare(name, tracker.project(Path(folder)), best[name])


def _compare(name: str, project: Project, best: dict[str, float]) -> Iterator[Row]:
    tracker = OPEN_TRACKERS[name]
    ours = _losses(project, HostController(project).twin, **REPORTING)
    stock, tuned = (
        _losses(project, partial(OpenController, project, tracker, settings), **REPORTING)
        for settings in (tracker.stock, best)
    )
    changes = ", ".join(f"`{key}` {v:g}" for key, v in best.items() if v != tracker.stock[key])
    yield Row(f"After {name}, as described", _text(ours), _text(stock))
    yield Row(f"After {name}, tuned: {changes}", "", _text(tuned))
    for what, families in (("seven families", sim.FAMILIES), ("without shade", UNSHADED)):
        own, *both = (np.mean([side[f] for f in families]) for side in (ours, stock, tuned))
        theirs = min(both)
        found = f"{own:.4f} %, 1/{theirs / own:.1f}"
        yield Row(f"... {what}, against the better of those", found, f"{theirs:.4f} %")


def _losses(
    project: Project, new: Callable[[], sim.Controller], seed: int, scored_s: int, settle_s: int
) -> dict[str, float]:
    suite = sim.families(project.panel, seed, scored_s, settle_s)
    scores = sim.run_suite(project, new, suite, sim.CAREFUL, seed=seed).scores
    return {family: 100 * (1 - scores[family]) for family in sim.FAMILIES}


def _text(losses: dict[str, float]) -> str:
    families = " / ".join(f"{loss:.3f}" for loss in losses.values())
    return f"{np.mean([*losses.values()]):.4f} %: {families}"


def _best_setting(project: Project, tracker: OpenTracker) -> dict[str, float]:
    @cache
    def mean_loss(**settings: float) -> float:
        losses = _losses(project, partial(OpenController, project, tracker, settings), **TUNING)
        print(settings, _text(losses), flush=True)
        return float(np.mean([*losses.values()]))

    best = tracker.stock
    for name, values in 2 * [*tracker.grid.items()]:
        best = min((best | {name: value} for value in values), key=lambda s: mean_loss(**s))
    return best


def main() -> None:
    best = {}
    for name, tracker in OPEN_TRACKERS.items():
        with TemporaryDirectory() as folder:
            best[name] = _best_setting(tracker.project(Path(folder)), tracker)
    write_json(BEST, best)


if __name__ == "__main__":
    main()
