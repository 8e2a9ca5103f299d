"""How the scenarios of a HIL run add up."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mpptgen._support.tabular import Tabular
from mpptgen.hil.device.protocol import BAUD
from mpptgen.hil.lockstep.loop import LockStepRun, Mismatch

if TYPE_CHECKING:
    import pandas as pd

_BITS_PER_BYTE = 10  # with the start and the stop bit


@dataclass(frozen=True, repr=False)
class HilResult(Tabular):
    """On the emulated board, a cycle is an instruction."""

    board: str
    emulated: bool
    runs: Sequence[LockStepRun]
    core_hz: int
    wire_bytes: int
    retries: int

    @property
    def ticks(self) -> int:
        return sum(run.ticks for run in self.runs)

    @property
    def mismatches(self) -> int:
        return sum(run.mismatches for run in self.runs)

    @property
    def first_mismatch(self) -> Mismatch | None:
        return next((run.first_mismatch for run in self.runs if run.mismatches), None)

    @property
    def worst_step_cycles(self) -> int:
        return max(run.worst_step_cycles for run in self.runs)

    @property
    def mean_step_cycles(self) -> float:
        return sum(run.total_step_cycles for run in self.runs) / self.ticks

    @property
    def ticks_per_s(self) -> float:
        return self.ticks / sum(run.wall_s for run in self.runs)

    @property
    def bytes_per_tick(self) -> float:
        return self.wire_bytes / self.ticks

    @property
    def wire_ticks_per_s(self) -> float:
        """The most that a real line allows for these frames."""
        return BAUD / _BITS_PER_BYTE / self.bytes_per_tick

    def to_frame(self) -> "pd.DataFrame":
        """A row for each scenario."""
        import pandas as pd

        rows = (vars(run) | {"first_mismatch": str(run.first_mismatch or "")} for run in self.runs)
        return pd.DataFrame(rows).rename(columns={"name": "scenario"})

    def _headline(self) -> str:
        board = f"the emulated {self.board}" if self.emulated else f"the {self.board}"
        return f"{self.mismatches:,} of {self.ticks:,} ticks differ on {board}"
