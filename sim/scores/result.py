"""How the runs of a suite add up."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from mpptgen._support.tabular import Tabular
from mpptgen.config import Config
from mpptgen.control import Fault, State
from mpptgen.hardware.stages import STAGES
from mpptgen.sim.physics.curves import Floats
from mpptgen.sim.scenarios.scenario import Suite
from mpptgen.sim.scores.run import Run, Trip

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False)
class Result(Tabular):
    """One tracker's runs through a suite, by the scenarios' names."""

    suite: Suite
    runs: Mapping[str, Run]

    @property
    def scores(self) -> dict[str, float]:
        return {
            score: sum(weight * self.runs[name].efficiency for name, weight in weights.items())
            for score, weights in self.suite.scores.items()
        }

    @property
    def efficiency(self) -> float:
        return next(iter(self.scores.values()))

    @property
    def global_efficiency(self) -> float:
        """The efficiency against the global maximum, which the stage may not reach."""
        return float(self._weighted(lambda run: run.global_efficiency).sum())

    @property
    def settling_s(self) -> float | None:
        """The longest of any run; None if none settled."""
        return max(
            (r.settling_s for r in self.runs.values() if r.settling_s is not None), default=None
        )

    @property
    def ripple_w(self) -> float:
        """The mean of the runs', with the efficiency's weights."""
        return float(self._weighted(lambda run: run.ripple_w).sum())

    @property
    def simulated_s(self) -> float:
        return self.suite.duration_s

    @property
    def available_wh(self) -> float:
        return self._energy_wh(lambda run: run.available_j)

    @property
    def harvested_wh(self) -> float:
        return self._energy_wh(lambda run: run.harvested_j)

    @property
    def delivered_wh(self) -> float:
        return self._energy_wh(lambda run: run.delivered_j)

    @property
    def standard_error(self) -> float | None:
        """Of the efficiency, if the runs are a sample: from the differences between neighbours."""
        if self.suite.stands_for_j is None:
            return None
        losses = self._weighted(lambda run: 1 - run.efficiency)
        if len(losses) == 1:
            return float(abs(losses[0]))
        return float(np.sqrt(np.mean(np.diff(losses) ** 2) * len(losses) / 2))

    @property
    def margin(self) -> float | None:
        """If the runs are a sample, the whole record's efficiency is this close, 9 times in 10.

        A loss that came once in the sample could as well have been missed, so the largest is added.
        """
        if (error := self.standard_error) is None:
            return None
        return 2 * error + float(self._weighted(lambda run: 1 - run.efficiency).max())

    @property
    def peak_v_out(self) -> float:
        return max(run.peak_v_out for run in self.runs.values())

    @property
    def peak_i_inductor(self) -> float:
        return max(run.peak_i_inductor for run in self.runs.values())

    @property
    def peak_v_pv(self) -> float:
        return max(run.peak_v_pv for run in self.runs.values())

    @property
    def peak_i_reverse(self) -> float:
        return max(run.peak_i_reverse for run in self.runs.values())

    @property
    def trips(self) -> list[tuple[str, Trip]]:
        """Each with the name of its run."""
        return [(name, trip) for name, run in self.runs.items() for trip in run.trips]

    @property
    def state(self) -> State | None:
        """At the end of the run that ended worst."""
        return self._ended_worst().state

    @property
    def fault(self) -> Fault | None:
        """The cause of the last trip of that run."""
        return self._ended_worst().fault

    def over_trip_level(self, config: Config) -> list[str]:
        """Each true peak above the level at which the controller should trip, in words."""
        levels = [("the output", "peak_v_out", "V", "v_out_trip_v")]
        side = STAGES[config.converter.topology].inductor_side
        levels.append(("the inductor", "peak_i_inductor", "A", f"i_{side}_trip_a"))
        found = []
        for what, peak, unit, key in levels:
            name, run = max(self.runs.items(), key=lambda item: getattr(item[1], peak))
            if (value := getattr(run, peak)) > (level := getattr(config.limits, key)):
                found.append(
                    f"{what} reached {value:.1f} {unit} in {name}; limits.{key} = {level:g}"
                )
        return found

    def _ended_worst(self) -> Run:
        def badness(run: Run) -> tuple[bool, ...]:
            stopped = (State.LOCKED, State.TRIPPED)
            return *(run.state == s for s in stopped), run.state != State.RUNNING, bool(run.fault)

        return max(self.runs.values(), key=badness)

    def _weighted(self, figure: Callable[[Run], float]) -> Floats:
        weights = next(iter(self.suite.scores.values()))
        return np.array([weight * figure(self.runs[name]) for name, weight in weights.items()])

    def _energy_wh(self, energy_j: Callable[[Run], float]) -> float:
        stands_for_j = self.suite.stands_for_j
        if stands_for_j is None:
            return sum(map(energy_j, self.runs.values())) / 3600
        lit = ((name, run) for name, run in self.runs.items() if run.global_j > 0)
        return sum(stands_for_j[name] * energy_j(run) / run.global_j for name, run in lit) / 3600

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame([run.figures() for run in self.runs.values()])

    def _headline(self) -> str:
        return f"Tracking efficiency on {self.suite.name}: {100 * self.efficiency:.4f} %"
