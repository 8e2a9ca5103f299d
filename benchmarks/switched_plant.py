"""The emitted portable C on a second plant, beside the simulator.

`tests/support/switched/` was written apart from `sim/`, and shares no code with it. It switches
period by period, with discontinuous conduction and dead time. Its cells come from pvlib's
single-diode parameters, and each group of them stores charge. It reaches the controller as a user's
firmware would, through ADC counts and timer counts. Its boards, and its seven families of weather,
are its own. The simulator is given the same board and weather, and its figure is in brackets.

`tidy`, `capacitive` and `noisy` are boards of the kinds of `careful`, `modern` and `hobby`, with
other values. dP-P&O with sweeps has the settings that were tuned for those, on the simulator.
A drawn board has every error at once, anywhere in its ordinary range, and a weather of its own.

Losses are the mean: static / ramps / steps / shade / clouds / spots / still, on seed 100 and up. On
the first design a shaded family lasts 10 minutes and the others 1; elsewhere, 2 minutes and 20 s.
The peak is the inductor's, with its ripple, as a share of the trip level.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import Row
from benchmarks.tracking import SEED, text
from tests.support.switched import run
from tests.support.switched.boards import CAPACITIVE, NOISELESS, NOISY, TIDY, drawn_board
from tests.support.switched.firmware import UserFirmware
from tests.support.switched.skies import families
from tests.support.switched.systems import SYSTEMS, system
from tests.support.switched.twin import scenario_like, simulated
from tests.support.tracking import tuned_rivals

KINDS = {"tidy": (TIDY, "careful"), "capacitive": (CAPACITIVE, "modern"), "noisy": (NOISY, "hobby")}
DRAWS = 3


def measure() -> Iterable[Row]:
    with TemporaryDirectory() as folder:
        projects = {name: system(name, Path(folder)) for name in SYSTEMS}
        yield from _beside_the_rival(next(iter(projects.values())))
        for k, (name, project) in enumerate(projects.items()):
            seeds = range(SEED + DRAWS * k, SEED + DRAWS * (k + 1))
            for what, boards, declared in (
                ("`tidy`", {SEED: TIDY}, True),
                ("no noise", {SEED: NOISELESS}, True),
                (f"{DRAWS} drawn boards", {seed: drawn_board(seed) for seed in seeds}, True),
                ("those, filters not declared", {seed: drawn_board(seed) for seed in seeds}, False),
            ):
                yield Row(f"{name}: {what}", _both(project, boards, declared, 20, 120)[1])


def _beside_the_rival(project) -> Iterator[Row]:
    for name, (board, plant) in KINDS.items():
        mean, ours = _both(project, {SEED: board}, True, 60, 600)
        rival = project.changed(sensors=board.filters, tracker={"name": "dpo-sweep"})
        firmware = UserFirmware(rival, tuned_rivals()[plant]["dpo-sweep"])
        theirs = _with_mean({
            family: np.mean([run(firmware, board, sky, SEED).lost_pct for sky in skies])
            for family, skies in families(project.panel.substrings, SEED, 60, 600).items()
        })  # fmt: skip
        peer = f"{text(theirs)} ({theirs['mean'] / mean:.1f}x)"
        yield Row(f"`{name}`, beside dP-P&O with sweeps", ours, peer)


def _with_mean(losses):
    return {"mean": np.mean([*losses.values()]), **losses}


def _both(project, boards, declared, even_s, shaded_s) -> tuple[float, str]:
    """The mean loss on the second plant, and the figures of both as text."""
    pairs = {}
    for seed, board in boards.items():
        firmware = UserFirmware(project.changed(sensors=board.filters) if declared else project)
        for family, skies in families(project.panel.substrings, seed, even_s, shaded_s).items():
            for sky in skies:
                twin = simulated(firmware.project, board, scenario_like(sky), seed)
                pairs.setdefault(family, []).append((run(firmware, board, sky, seed), twin))
    losses = _with_mean({k: np.mean([own.lost_pct for own, _ in v]) for k, v in pairs.items()})
    twin_pct = np.mean([np.mean([100 - 100 * t.efficiency for _, t in v]) for v in pairs.values()])
    config = project.config
    buck = config.converter.topology == "buck"
    trip_a = config.limits.i_out_trip_a if buck else config.limits.i_pv_trip_a
    plants = list(zip(*(pair for family in pairs.values() for pair in family), strict=True))
    trips = [sum(len(r.trips) for r in runs) for runs in plants]
    peaks = [max(r.peak_i_inductor for r in runs) / trip_a for runs in plants]
    return losses["mean"], (
        f"{text(losses)} ({twin_pct:.4f} %); {trips[0]} trips ({trips[1]}); "
        f"peak {peaks[0]:.2f} ({peaks[1]:.2f})"
    )
