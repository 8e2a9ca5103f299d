"""What a board reports of itself at one tick, in SI units."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple, Self

from mpptgen.control import ChargeStage, Fault, Holds, Limit, State, Warnings
from mpptgen.hardware.channels import CHANNELS, I_PV, SensorChannel

ONE_Q16 = 65_536
SENSORS = {channel.quantity: channel for channel in CHANNELS}  # by the names that users give
_NO_READING = -(2**31)


class StatusColumn(NamedTuple):
    name: str
    label: str  # for a heading, before the unit
    unit: str
    value: float


@dataclass(frozen=True)
class BoardStatus:
    """Each sensor is an attribute too, as in `status.v_pv`. One that is absent or failed is NaN."""

    readings: dict[str, float]
    duty: float
    state: State
    fault: Fault
    limit: Limit
    warnings: Warnings
    v_ref: float
    ticks: int
    worst_tick_cycles: int
    overruns: int
    synchronous: bool
    rectifier_duty: float
    stage: ChargeStage | None  # None with no chemistry
    holds: Holds

    @classmethod
    def of(cls, channels: Sequence[SensorChannel], values: Sequence[int]) -> Self:
        """From the values of a reply to STATUS."""
        readings = {
            channel.quantity: math.nan if value == _NO_READING else value / channel.per_unit
            for channel, value in zip(channels, values, strict=False)
        }
        duty, state, fault, limit, warnings, v_ref_mv, ticks, worst_cycles, overruns, *rectifier = (
            values[len(channels) :]
        )
        limit, stage, holds = limit.to_bytes(3, "little")
        return cls(
            readings, duty / ONE_Q16, State(state), Fault(fault), Limit(limit), Warnings(warnings),
            v_ref_mv / 1000, ticks % 2**32, worst_cycles, overruns,
            bool(rectifier), sum(rectifier[:1]) / ONE_Q16,
            ChargeStage(stage - 1) if stage else None, Holds(holds),
        )  # fmt: skip

    def __getattr__(self, sensor: str) -> float:
        if sensor not in SENSORS:
            raise AttributeError(sensor)
        return self.readings.get(sensor, math.nan)

    @property
    def i_panel(self) -> float:
        """`i_pv`; with no sensor for it, what the inductor's or the output's current implies.

        In continuous conduction the duty gives the ratio of the currents, losses included. In
        discontinuous conduction it understates it, and the voltages give it.
        """
        if not math.isnan(self.i_pv):
            return self.i_pv
        ratio = self.v_out / self.v_pv if self.v_pv > 0 else 0.0
        if ratio < 1:  # a buck, whose inductor carries the output's current
            i_out = self.i_out if math.isnan(self.i_inductor) else self.i_inductor
            return i_out * max(self.duty, ratio)
        if math.isnan(self.i_inductor):
            return self.i_out * max(1 / (1 - self.duty), ratio) if self.duty else self.i_out
        return self.i_inductor

    @property
    def p_pv(self) -> float:
        return self.v_pv * self.i_panel

    @property
    def condition(self) -> str:
        """The state in words, with any stage, hold, limit, fault and warning."""
        parts = [words(self.state)]
        if self.stage is not None and self.state in (State.RUNNING, State.HELD):
            parts.append(words(self.stage))
        parts += [f"hold: {words(hold)}" for hold in self.holds]
        if self.limit:
            parts.append(f"limit: {words(self.limit)}")
        if self.fault:
            parts.append(f"fault: {words(self.fault)}")
        parts += [f"warning: {words(warning)}" for warning in self.warnings]
        if self.overruns:
            parts.append(f"{self.overruns} overruns")
        return "; ".join(parts)

    def columns(self) -> list[StatusColumn]:
        """The sensors, the power and the duty, in the order of the monitor and its log."""
        columns = []
        for name, value in self.readings.items():
            channel = SENSORS[name]
            columns.append(StatusColumn(name, channel.about.split()[0], channel.unit, value))
            if channel is I_PV:
                columns.append(StatusColumn("p_pv", "", "W", round(self.p_pv, 3)))
        columns.append(StatusColumn("duty", "duty", "", round(self.duty, 5)))
        if self.synchronous:
            share = round(self.rectifier_duty, 5)
            columns.append(StatusColumn("rectifier_duty", "rectifier", "", share))
        return columns


def words(member: Enum) -> str:
    return member.name.lower().replace("_", " ")
