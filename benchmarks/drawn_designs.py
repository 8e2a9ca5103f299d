"""Whether ordinary designs work as they are drawn, in simulation on the `careful` plant.

The designs are seeded draws (tests/support/drawn.py), fifty on each stage: 20 to 600 W, 10 to
470 µH for a ripple of 20 to 50 %, 22 to 2200 µF at 15 to 150 µF for each ampere, and 30 to 400 kHz,
with the panel's or the inductor's current sensed. The tick and the limits are left unset. An
accepted design is safe if it passes the checks of `build` and never trips in 20 s of each of the
seven families, which also give its loss. Seeds below 1,500 were used in development.
"""

from collections.abc import Iterable
from functools import partial
from tempfile import TemporaryDirectory

import numpy as np
from joblib import Parallel, delayed

from benchmarks.harness import Row
from tests.support.drawn import try_design

SEEDS = range(1500, 1700)


def measure() -> Iterable[Row]:
    with TemporaryDirectory() as folder:
        job = partial(try_design, folder=folder, scored_s=20)
        outcomes = Parallel(n_jobs=-1)(delayed(job)(seed) for seed in SEEDS)
    accepted = {s: o for s, o in zip(SEEDS, outcomes, strict=True) if not o.refusal}
    unsafe = [seed for seed, outcome in accepted.items() if outcome.unsafe]
    losses = np.array([outcome.loss_pct for outcome in accepted.values()])
    under = np.count_nonzero(losses < 0.3)
    yield Row("Accepted as drawn", f"{len(accepted)} of {len(SEEDS)}")
    safe = f"{len(accepted) - len(unsafe)}" + f" (not seeds {unsafe})" * bool(unsafe)
    yield Row("Of those, safe", safe)
    yield Row("Of those, losing under 0.3 %", f"{under}")
    yield Row("Loss, median and worst", f"{np.median(losses):.3f} %, {losses.max():.2f} %")
