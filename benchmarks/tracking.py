"""Energy lost against the true global maximum, in closed loop on the reference design, for each of
the simulator's plants. The config declares the plant's sensor filters.

The hybrid runs on its defaults, the same for every plant. Each rival has the same voltage loop,
protections, plant and noise, and is tuned for each plant by `python -m benchmarks.rivals`, which
scales its main settings one at a time while the loss falls. Plain dP-P&O is tuned for even light
alone. "No net" is `hybrid-constant`, and in even light it may drop what was tuned for shade.
The hybrid's defaults were set on seeds below 100, and every figure here is on seed 100 and up.
Shade's losses are rare events, so a tuning may suit only its own sky. Where a rival's defaults lose
less here than its tuning, they are shown instead. The luck of a run moves a mean by about a tenth.
Some starts of the rivals' search were picked on these seeds, which favours them. So that command
may not give the stored settings again.

Losses are given as mean: static / ramps / steps / shade / clouds / spots / still. Shade, spots and
still last 20 minutes each, and the others 2, but for clouds: the first 10 minutes of the measured
HOPE-Melpitz hour at 1 s (TROPOS; sensor 2). Even light is static / ramps / steps / clouds. A factor
in brackets is the rival's loss over ours.
"""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import DATA_DIR, Row
from benchmarks.rivals import WATCHING
from mpptgen import sim
from mpptgen.weather import read_weather
from tests.support.designs import design
from tests.support.tracking import (
    EVEN_LIGHT,
    PLANTS,
    declaring,
    family_suite,
    losses_pct,
    tuned_rivals,
)

SEED = 100


def measure() -> Iterable[Row]:
    with TemporaryDirectory() as folder:
        project = design("reference", Path(folder))
        weather = read_weather([DATA_DIR / "irradiance/melpitz_1s_sensor2.csv"])
        clouds = sim.record(project, weather)[0].until(600)
        suite, even = (family_suite(project, SEED, 120, s, clouds) for s in (1200, 0))
        for name in PLANTS:
            yield from _plant(project, suite, even, name)
        undeclared = losses_pct(project, suite, sim.HOBBY, seed=SEED)
        yield Row("`hobby`, its filters not declared", text(undeclared))


def text(losses: Mapping[str, float]) -> str:
    mean, *families = losses.values()
    return f"{mean:.4f} %" + (": " + " / ".join(f"{x:.3f}" for x in families) if families else "")


def _even(losses: Mapping[str, float]) -> dict[str, float]:
    even = {name: losses[name] for name in EVEN_LIGHT}
    return {"mean": np.mean(list(even.values())), **even}


def _plant(project, suite, even, name) -> Iterator[Row]:
    plant, rivals = sim.PLANTS[name], tuned_rivals()[name]
    project = declaring(project, plant)
    ours = losses_pct(project, suite, plant, seed=SEED)
    for tracker, what, part in (
        ("dpo-sweep", "dP-P&O with sweeps", dict),
        ("dpo", "slow dP-P&O, in even light", _even),
        ("hybrid-constant", "no net", dict),
    ):
        runs = even if tracker == "dpo" else suite
        tried = (losses_pct(project, runs, plant, tracker, s, SEED) for s in (rivals[tracker], {}))
        theirs = min(tried, key=lambda losses: losses["mean"])
        yield _beside(f"`{name}`, beside {what}", part(ours), part(theirs))
    following = {
        key: value for key, value in rivals["hybrid-constant"].items() if key not in WATCHING
    }
    unwatched = losses_pct(project, even, plant, "hybrid-constant", following, SEED)
    better = min(_even(theirs), _even(unwatched), key=lambda losses: losses["mean"])
    yield _beside(f"`{name}`, beside no net, in even light", _even(ours), better)


def _beside(what, ours, theirs) -> Row:
    return Row(what, text(ours), f"{text(theirs)} ({theirs['mean'] / ours['mean']:.1f}x)")
