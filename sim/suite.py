"""Trackers through suites of scenarios, on every core."""

import os
import threading
import zlib
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import TypedDict, Unpack

from mpptgen._support.progress import progress
from mpptgen.project import Project
from mpptgen.sim.controller import Controller
from mpptgen.sim.loop import run_loop
from mpptgen.sim.plant.catalog import CAREFUL, find_plant
from mpptgen.sim.plant.parameters import Plant
from mpptgen.sim.scenarios.scenario import Scenario, Suite
from mpptgen.sim.scores.result import Result
from mpptgen.sim.scores.run import Run


class Options(TypedDict, total=False):
    seed: int
    trace_points: int
    workers: int | None


def run_suite(
    project: Project,
    new_controller: Callable[[], Controller],
    suite: Suite | Scenario,
    plant: Plant | str = CAREFUL,
    **options: Unpack[Options],
) -> Result:
    """Run one kind of controller; each scenario gets a new one."""
    return run_suites(project, {"": new_controller}, suite, plant, **options)[""]


def run_suites(
    project: Project,
    makers: Mapping[str, Callable[[], Controller]],
    suite: Suite | Scenario,
    plant: Plant | str = CAREFUL,
    *,
    seed: int = 0,
    trace_points: int = 0,
    workers: int | None = None,
) -> dict[str, Result]:
    """Run several kinds of controller, in `workers` threads: by default one for each core.

    The noise depends on the seed and the scenario's name alone, so every controller meets the
    same. Each run keeps a trace of up to `trace_points` rows.
    """
    if isinstance(suite, Scenario):
        suite = Suite.mean_of(suite.name, [suite])
    plant, cancelled = find_plant(plant, seed), threading.Event()

    def run(scenario: Scenario, controller: Controller) -> Run:
        ticks = round(scenario.duration_s * project.config.converter.tick_hz)
        return run_loop(
            project,
            controller,
            scenario,
            plant,
            seed=[seed, zlib.crc32(scenario.name.encode())],
            trace_every=-(-ticks // trace_points) if trace_points else 0,
            on_progress=on_progress,
        )

    def on_progress(simulated_s: float) -> None:
        if cancelled.is_set():
            raise CancelledError
        advance(simulated_s)

    pool = ThreadPoolExecutor(workers or os.cpu_count())
    with progress(f"Simulating {suite.name}", suite.duration_s * len(makers)) as advance:
        try:
            jobs = {
                (kind, scenario.name): pool.submit(run, scenario, make())
                for scenario in sorted(suite.scenarios, key=lambda scenario: -scenario.duration_s)
                for kind, make in makers.items()
            }
            return {
                kind: Result(suite, {s.name: jobs[kind, s.name].result() for s in suite.scenarios})
                for kind in makers
            }
        finally:
            cancelled.set()
            pool.shutdown(cancel_futures=True)
