"""The host build of the emitted C, in the loop."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from mpptgen._support.own_code import load_callable
from mpptgen._support.progress import progress
from mpptgen._support.tabular import Tabular
from mpptgen.control import chosen_tracker, tracker_names
from mpptgen.errors import InputError
from mpptgen.project import Project
from mpptgen.sim.compiling import compile_ahead
from mpptgen.sim.controller import Controller
from mpptgen.sim.plant.catalog import CAREFUL
from mpptgen.sim.plant.parameters import Plant
from mpptgen.sim.python_tracker import python_controllers, python_tracker_name
from mpptgen.sim.scenarios.catalog import find_scenario
from mpptgen.sim.scenarios.scenario import Scenario, Suite
from mpptgen.sim.scores.repeats import Repeats
from mpptgen.sim.scores.result import Result
from mpptgen.sim.suite import run_suite, run_suites
from mpptgen.toolchain.host import HostController

if TYPE_CHECKING:
    import pandas as pd

AnyTracker: TypeAlias = object
"""A name, "FILE.py:CLASS", or a tracker in Python: its class, an object of it, or a function."""


def controllers_of(
    project: Project, tracker: AnyTracker = None, settings: Mapping[str, Any] | None = None
) -> tuple[str, Callable[[], Controller]]:
    """The tracker's name, and a maker of its controllers."""
    compile_ahead()
    if isinstance(tracker, str) and (":" in tracker or tracker.lower().endswith(".py")):
        source, _, name = (tracker + ":" * tracker.lower().endswith(".py")).rpartition(":")
        tracker = load_callable(source, name or "Tracker", Path(), "tracker")
    if tracker is None or isinstance(tracker, str):
        return chosen_tracker(project, tracker), HostController(project, tracker, settings).twin
    return python_tracker_name(tracker), python_controllers(project, tracker, settings)


def simulate(
    project: Project,
    scenario: Suite | Scenario | str = "families",
    tracker: AnyTracker = None,
    plant: Plant | str = CAREFUL,
    *,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    trace_points: int = 0,
    workers: int | None = None,
) -> Result:
    """Run a tracker, by default the config's, through a scenario, or its name or file."""
    return run_suite(
        project,
        controllers_of(project, tracker, settings)[1],
        find_scenario(project, scenario, seed) if isinstance(scenario, str) else scenario,
        plant,
        seed=seed,
        trace_points=trace_points,
        workers=workers,
    )


class Ranking(Tabular, dict[str, Result]):
    """Each tracker's result, the best first."""

    def to_frame(self) -> "pd.DataFrame":
        """A row for each tracker and run."""
        import pandas as pd

        frames = {name: result.to_frame() for name, result in self.items()}
        return pd.concat(frames, names=["tracker"]).reset_index(0).reset_index(drop=True)

    def _headline(self) -> str:
        shares = (f"{name} {100 * result.efficiency:.4f} %" for name, result in self.items())
        return f"Tracking efficiency: {', '.join(shares)}"


def rank_trackers(
    project: Project,
    scenario: Suite | Scenario | str = "families",
    trackers: Iterable[AnyTracker] | None = None,
    plant: Plant | str = CAREFUL,
    *,
    seed: int = 0,
    trace_points: int = 0,
    workers: int | None = None,
) -> Ranking:
    """Run several trackers, by default all, on the same plant and noise. The best comes first."""
    suite = find_scenario(project, scenario, seed) if isinstance(scenario, str) else scenario
    makers: dict[str, Callable[[], Controller]] = {}
    for tracker in trackers or tracker_names(project):
        name, make = controllers_of(project, tracker)
        if makers.setdefault(name, make) is not make and name != tracker:
            raise InputError(f"two trackers are named {name}: give each its own `name`")
    results = run_suites(
        project, makers, suite, plant, seed=seed, trace_points=trace_points, workers=workers
    )
    return Ranking(sorted(results.items(), key=lambda item: -item[1].efficiency))


def repeat(
    project: Project,
    scenario: Suite | Scenario | str | Callable[[int], Suite | Scenario] = "families",
    trackers: Iterable[AnyTracker] | None = None,
    plant: Plant | str = CAREFUL,
    *,
    seeds: Iterable[int] = range(10),
    workers: int | None = None,
) -> Repeats:
    """Rank trackers once for each seed.

    A seed sets the noise, a scenario given by its name or as a function, and the plant `"random"`.
    """
    names, chosen = list(trackers or ()), dict.fromkeys(seeds)
    if len(chosen) < 2:
        raise InputError("a confidence interval needs at least two seeds")
    by_seed = {}
    with progress(f"Simulating {len(chosen)} seeds", len(chosen)) as advance:
        for seed in chosen:
            suite = scenario(seed) if callable(scenario) else scenario
            by_seed[seed] = rank_trackers(project, suite, names, plant, seed=seed, workers=workers)
            advance(1)
    return Repeats(by_seed)
