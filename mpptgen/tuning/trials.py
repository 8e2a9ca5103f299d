"""The closed-loop trial that scores one set of a tracker's settings."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from mpptgen import sim
from mpptgen.project import Project
from mpptgen.sim.scenarios.en50530 import EU_WEIGHTS, level, ramp_row
from mpptgen.sim.scenarios.families import RAMPS
from mpptgen.toolchain.host import HostController

# Each scenario meets L and Cin off by one of these, so that they add nothing to a trial's cost.
TOLERANCES = (1.0, 0.8, 1.2)
SETTLE_S = 4.0
SHARES = {sim.shade: 1, sim.spots: 1 / 2, sim.still: 1 / 4, sim.steps: 1 / 6, sim.clouds: 1 / 6}


@dataclass(frozen=True)
class Trial:
    """The seven families with equal weight; `scored_s` is the length of the shade run.

    Most of the time goes to moving shade, whose loss comes from rare events. The seed also says
    which half of the steady levels and which ramp are run, and which run meets which tolerance.
    """

    project: Project
    tracker: str
    seed: int
    scored_s: float
    plant: sim.Plant = sim.CAREFUL

    def loss(self, settings: Mapping[str, int]) -> float:
        """The share of the available energy that is not harvested."""
        controller = HostController(self.project, self.tracker, settings)
        lost = 0.0
        for turn, (weight, scenario) in enumerate(self._runs(), self.seed):
            scale = TOLERANCES[turn % len(TOLERANCES)]
            plant = self.plant.changed(
                inductance_scale=scale * self.plant.inductance_scale,
                c_in_scale=scale * self.plant.c_in_scale,
            )
            seed = self.seed, turn
            run = sim.run_loop(self.project, controller.twin(), scenario, plant, seed=seed)
            lost += weight * (1 - run.efficiency)
        return lost / len(sim.FAMILIES)

    def _runs(self) -> Iterator[tuple[float, sim.Scenario]]:
        panel, half = self.project.panel, self.seed % 2
        for family, share in SHARES.items():
            runs = family(panel, self.seed, share * self.scored_s, SETTLE_S).scenarios
            yield from ((1 / len(runs), run) for run in runs)
        for percent, weight in [*EU_WEIGHTS.items()][half::2]:
            yield 2 * weight, level(percent, self.scored_s / 20, SETTLE_S)
        yield 1, ramp_row(*RAMPS[2::3][half], 1, SETTLE_S, dwell_s=5)  # the steepest of a range
