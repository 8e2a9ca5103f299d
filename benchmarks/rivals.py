"""Tune the rivals of the tracking benchmark: `python -m benchmarks.rivals [PLANT ...]`.

One setting at a time is scaled up or down for as long as the loss falls, as the hybrid's defaults
were found. The search is greedy, so it begins at the best of the defaults, what suited even light
and the stored settings. `tune` needs far longer trials to do as well, since the losses in shade
are rare events.
"""

import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from mpptgen import sim
from mpptgen._support.files import write_json
from mpptgen.control import controller_settings
from mpptgen.project import Project
from tests.support.designs import design
from tests.support.tracking import PLANTS, TUNED, declaring, family_suite, losses_pct, tuned_rivals

SEED, EVEN_S, SHADED_S = 0, 60, 960
LEAST_GAIN = 0.03  # of the loss: less is the luck of one sky
CLIMBING = {"half_period_ticks": 1.6, "step_mv": 1.6, "steep_step_mv": 2.5, "settle_ticks": 3}
SWEEPING = {
    "sweep_mv_per_tick": 2,
    "sweep_period_ticks": 1.6,
    "sweep_change_q12": 1.6,
    "half_period_ticks": 1.6,
}
FOLLOWING = {"sun_sigma_q12": 2, "learning_q16": 2.5, "process_noise": 2.5, "dither_gain_q12": 1.4}
WATCHING = {"shade_lift_mv": 1.5}


def descend(
    project: Project,
    plant: sim.Plant,
    suite: sim.Suite,
    tracker: str,
    starts: list[dict[str, int]],
    factors: Mapping[str, float],
) -> dict[str, int]:
    losses = [losses_pct(project, suite, plant, tracker, start)["mean"] for start in starts]
    least = min(losses)
    best = starts[losses.index(least)]
    derived = controller_settings(project, tracker, best)
    for name, factor in factors.items():
        low, high = derived[name].span
        value = derived[name].value
        for scale in (1 / factor, factor):
            while (tried := min(max(round(value * scale), low), high)) != value:
                loss = losses_pct(project, suite, plant, tracker, best | {name: tried})["mean"]
                if loss > (1 - LEAST_GAIN) * least:
                    break
                best, least, value = best | {name: tried}, loss, tried
            if value != derived[name].value:
                break
    return best


def tuned_for(
    project: Project, plant: sim.Plant, stored: Mapping[str, dict[str, int]]
) -> dict[str, dict[str, int]]:
    even, whole = (family_suite(project, SEED, EVEN_S, shaded_s) for shaded_s in (0, SHADED_S))

    def tuned(suite, tracker, start, factors):
        starts = [{}, start, stored.get(tracker, {})]
        return descend(project, plant, suite, tracker, starts, factors)

    climber = tuned(even, "dpo", {}, CLIMBING)
    no_net = tuned(even, "hybrid-constant", {}, FOLLOWING)
    return {
        "dpo": climber,
        "dpo-sweep": tuned(whole, "dpo-sweep", climber, SWEEPING),
        "hybrid-constant": tuned(whole, "hybrid-constant", no_net, WATCHING),
    }


def main() -> None:
    with TemporaryDirectory() as folder:
        for name in sys.argv[1:] or PLANTS:
            plant, stored = sim.PLANTS[name], tuned_rivals()
            project = declaring(design("reference", Path(folder)), plant)
            tuned = tuned_for(project, plant, stored.get(name, {}))
            print(name, tuned, flush=True)
            write_json(TUNED, stored | {name: stored.get(name, {}) | tuned})


if __name__ == "__main__":
    main()
