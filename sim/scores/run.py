"""What one run gives: energies, peaks, trips and a trace."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from mpptgen._support.tabular import Tabular
from mpptgen.control import Fault, State
from mpptgen.sim.physics.curves import Floats
from mpptgen.sim.scenarios.scenario import Scenario

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, repr=False, eq=False)
class Trace(Tabular, dict[str, Floats]):
    """True values, not the sensors'. `duty` is the one that acts from that moment on.

    It is also a dict of its columns, which is what `pandas.DataFrame` takes.
    """

    time_s: Floats
    v_pv: Floats
    i_pv: Floats
    i_inductor: Floats
    v_out: Floats
    duty: Floats
    p_mp: Floats  # the best that the stage can reach
    v_mp: Floats
    state_of_charge: Floats
    available_j: Floats  # since 0 s
    harvested_j: Floats
    i_out: Floats
    rectifier_duty: Floats

    def __post_init__(self) -> None:
        self.update(vars(self))

    @property
    def p_pv(self) -> Floats:
        return self.v_pv * self.i_pv

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame({**self, "p_pv": self.p_pv})

    def _headline(self) -> str:
        return f"A trace of {len(self.time_s):,} moments"


class Trip(NamedTuple):
    time_s: float
    fault: Fault


@dataclass(frozen=True, repr=False)
class Run(Tabular):
    """The energies count from the scenario's `settle_s`; the rest covers the whole run."""

    scenario: Scenario
    ticks: int
    available_j: float  # at the best power that the stage can reach
    harvested_j: float  # from the panel
    delivered_j: float  # to the battery and the load
    lost_j: float  # in the converter
    further_j: float  # the part of that which the circuit does not feel: see plant/switching.py
    global_j: float  # at the global maximum power point, which the stage may not reach
    peak_v_out: float
    peak_i_inductor: float  # the top of the switching ripple, in either direction
    peak_v_pv: float
    peak_i_reverse: float  # the inductor's mean over a tick, towards the panel
    settling_s: float | None  # the longest time to come within 2 % and stay; None if it never did
    ripple_w: float  # from peak to peak, in the scored time
    trips: tuple[Trip, ...]
    state: State | None  # at the end; None if the controller does not tell
    fault: Fault | None
    trace: Trace

    @property
    def efficiency(self) -> float:
        """Of tracking, 0 to 1. In the dark there is nothing to lose, and it is 1."""
        return max(self.harvested_j, 0.0) / self.available_j if self.available_j > 1e-9 else 1.0

    @property
    def global_efficiency(self) -> float:
        """The same against the global maximum, in reach or not."""
        return max(self.harvested_j, 0.0) / self.global_j if self.global_j > 1e-9 else 1.0

    def figures(self) -> dict[str, Any]:
        """One row of a table."""
        numbers = {key: v for key, v in vars(self).items() if key not in ("scenario", "trace")}
        codes = {"state": self.state, "fault": self.fault}
        return (
            {"run": self.scenario.name, "efficiency": self.efficiency}
            | numbers
            | {key: None if code is None else code.name.lower() for key, code in codes.items()}
            | {"trips": len(self.trips)}
        )

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame([self.figures()])

    def _headline(self) -> str:
        return f"Tracking efficiency on {self.scenario.name}: {100 * self.efficiency:.4f} %"
