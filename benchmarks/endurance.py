"""Long simulated runs (tests/support/endurance.py).

The soak is 30 days of 12 hours, each with a night of one minute, on the `careful` plant with a
tick of 2 kHz. Every day has its own cloud and current offset (to 2.5 % of full scale), and up to
20 openings of the BMS, 10 changes of load, 3 resets and 2 pulls of the break input. A day's share
is of the energy on offer while the battery was connected.

The random boards are 50 draws of `sim.random_plant`, each from dawn to dusk in two hours, through
cloud and shade. Half declare their filters; three in five are the reference design, and the others
the other stages, with the inductor's current sensed. No seed here was used in development.
"""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import Row
from tests.support.designs import design
from tests.support.endurance import SLOW_TICK, on_random_board, soak
from tests.support.stages import over_trips


def measure() -> Iterable[Row]:
    with TemporaryDirectory() as folder, ThreadPoolExecutor(2) as pool:
        project = design("reference", Path(folder))
        on_random_board(project, 0, 100)  # trains the net, once
        days = pool.submit(soak, project.changed(converter=SLOW_TICK), 30, 43_200, seed=101)
        boards = list(pool.map(partial(on_random_board, project, duration_s=7200), range(300, 350)))
        shares = days.result()
    found = f"{100 * shares.min():.2f} %, {100 * shares.mean():.2f} %"
    yield Row("Soak: the worst day's share, and the mean", found)
    trips = sum(len(run.trips) for _, run in boards)
    yield Row("Trips in 100 hours on random boards", f"{trips}")
    volts, amps = np.max([over_trips(*board) for board in boards], axis=0)
    found = f"{volts:.2f}, {amps:.2f}"
    yield Row("Their highest output and current, over the trip", found)
    losses = [100 * (1 - run.efficiency) for _, run in boards]
    yield Row("Their loss, median and worst", f"{np.median(losses):.2f} %, {max(losses):.1f} %")
