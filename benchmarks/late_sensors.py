"""Sensor filters that the config does not mention, in simulation (tests/support/late_sensors.py).

Each run is on a random plant, with a filter of 20 µs to 2 ms on the voltages and another on the
currents. It lasts 6 s, in which sun and deep shade change seven times, each within 20 ms; half of
the runs start in shade. The drawn designs are those of [drawn_designs](#drawn_designs), seeds 460
to 519. Nothing was tuned on these runs. The peak is the inductor's, with its ripple, over its trip
level.
"""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from joblib import Parallel, delayed

from benchmarks.harness import Row
from mpptgen.codegen.refusals import refusals
from tests.support.designs import design
from tests.support.drawn import drawn_project
from tests.support.late_sensors import runs_with_late_sensors
from tests.support.stages import over_trips

FIRST_SEED = 40_000


def measure() -> Iterable[Row]:
    with TemporaryDirectory() as folder:
        reference = design("reference", Path(folder))
        seeds = range(FIRST_SEED, FIRST_SEED + 400)
        yield _row("The reference design", _outcomes(reference, seeds))
        drawn = Parallel(n_jobs=-1)(delayed(_drawn)(seed, folder) for seed in range(460, 520))
        yield _row("The drawn designs that are accepted", np.vstack(drawn))


def _drawn(seed, folder):
    project, first = drawn_project(seed, folder), FIRST_SEED + 20 * seed
    if refusals(project.config, project.panel):
        return np.empty((0, 2))
    return _outcomes(project, range(first, first + 20))


def _outcomes(project, seeds):
    runs = runs_with_late_sensors(project, seeds)
    return np.array([(over_trips(project, run)[1], bool(run.trips)) for run in runs])


def _row(what, outcomes) -> Row:
    peaks, tripped = outcomes.T
    over = f"{np.sum(peaks > 1)} pass the trip level, {np.sum(peaks > 1.15)} by over 15 %"
    return Row(
        f"{what}, {len(peaks):,} runs", f"{over}; worst {peaks.max():.2f}; {tripped.sum():.0f} trip"
    )
