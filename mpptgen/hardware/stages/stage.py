"""What the rules and the gains need to know of a power stage, and what follows from that."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mpptgen.config import Config
from mpptgen.hardware.boards import board_of
from mpptgen.hardware.channels import I_INDUCTOR, I_OUT, I_PV, V_OUT, SensorChannel
from mpptgen.panel import Panel

Volts = NDArray[np.float64]
HOTTEST_DEGC = 85.0


@dataclass(frozen=True)
class Stage(ABC):
    config: Config
    panel: Panel

    inductor_side: ClassVar[Literal["pv", "out"]]  # whose limit and trip are the inductor's
    usual_duty_max: ClassVar[float]

    @abstractmethod
    def swings(self, v_pv: Volts, v_out: Volts) -> tuple[Volts, Volts]:
        """What drives the inductor's current up with the main switch on, and down with it off."""

    @abstractmethod
    def shares(self, duty: float) -> tuple[float, float]:
        """The input's and the output's current, over the inductor's."""

    @property
    @abstractmethod
    def highest_panel_v(self) -> float:
        """A reading from here up is a trip."""

    @abstractmethod
    def panel_faults(self) -> Iterator[str]:
        """Why this panel and battery do not suit the stage."""

    @abstractmethod
    def load_faults(self, load_ohm: float) -> Iterator[str]:
        """Why the stage cannot hold the panel at its peak on a resistor."""

    def way_to(self, topology: str) -> str:
        """How to get the other topology, in words. A board's own stage cannot be changed."""
        if "topology" in (board := board_of(self.config)).design.get("converter", {}):
            return f"a {topology} converter, which the {board.name} is not"
        return f'converter.topology = "{topology}"'

    @property
    def firmware_folders(self) -> tuple[str, str]:
        converter = self.config.converter
        return converter.topology, "synchronous" if converter.synchronous else "diode"

    @property
    def inductor_limit_a(self) -> float:
        return float(getattr(self.config.limits, f"i_{self.inductor_side}_limit_a"))

    @property
    def trip_keys(self) -> dict[SensorChannel, str]:
        """The key of `[limits]` at which each reading trips."""
        inductor = f"i_{self.inductor_side}_trip_a"
        return {
            V_OUT: "v_out_trip_v",
            I_PV: "i_pv_trip_a",
            I_INDUCTOR: inductor,
            I_OUT: "i_out_trip_a",
        }

    @property
    def inductor_trip_a(self) -> float:
        return float(getattr(self.config.limits, self.trip_keys[I_INDUCTOR]))

    @cached_property
    def peak(self) -> tuple[float, float]:
        """The panel's voltage and current at its rated power."""
        stc = self.panel.key_points()
        return float(stc.v_mp), float(stc.i_mp)

    @cached_property
    def cold_v_oc(self) -> float:
        return self.panel.highest_v_oc(self.config.site.coldest_degc)

    @property
    def cold_v_oc_text(self) -> str:
        shown_v = math.ceil(10 * self.cold_v_oc) / 10  # up, as people copy it into the config
        coldest_degc = self.config.site.coldest_degc
        return f"the panel's Voc at site.coldest_degc = {coldest_degc:g} is {shown_v:.1f} V"

    def duty(self, v_pv: ArrayLike, v_out: ArrayLike) -> Volts:
        """In continuous conduction."""
        on, off = self.swings(np.asarray(v_pv, float), np.asarray(v_out, float))
        off = off + self.config.converter.diode_drop_v
        return np.clip(off / (on + off), 0, 1)

    @cached_property
    def ripple_a(self) -> float:
        """The inductor's largest, from trough to crest."""
        battery, converter = self.config.battery, self.config.converter
        v_pv = np.linspace(0.25, 1.1, 35)[:, None] * self.peak[0]
        v_out = np.linspace(battery.min_v, battery.max_v, 9)
        volt_seconds = self.swings(v_pv, v_out)[0] * self.duty(v_pv, v_out) / converter.switching_hz
        return max(float(volt_seconds.max()), 0) / (1e-6 * converter.inductance_uh)

    @cached_property
    def rectify_from_a(self) -> float:
        """The trough of the ripple must stay above 0, with a small inductor and an offset."""
        sensor = next(c for c in (I_INDUCTOR, I_PV, I_OUT) if c.is_fitted(self.config))
        sensed_a = sensor.full_scale(self.config) or 0
        return 0.75 * self.ripple_a + 0.03 * max(sensed_a, self.inductor_limit_a)

    def unplugged_peak_v(self, delay_s: float, c_out_uf: float) -> float:
        """The output, if a full battery opens at full power and the duty stays for `delay_s`."""
        limits, (v_mp, i_mp) = self.config.limits, self.peak
        v_out, inductance_h = limits.v_out_limit_v, 1e-6 * self.config.converter.inductance_uh
        i_in = min(limits.i_pv_limit_a, 1.15 * i_mp)
        share = max(self.shares(float(self.duty(v_mp, v_out)))[1], 0.01)
        i_inductor = min(i_in * v_mp / v_out, limits.i_out_limit_a) / share
        c_out_f = 1e-6 * c_out_uf
        angle = min(share * delay_s / math.sqrt(inductance_h * c_out_f), math.pi / 2)
        swing_v = i_inductor * math.sqrt(inductance_h / c_out_f)
        v_out += swing_v * math.sin(angle)
        # What is left in the inductor empties into Cout, against what drives it down.
        off_v = float(self.swings(np.array(v_mp), np.array(v_out))[1])
        return v_out + math.hypot(off_v, swing_v * math.cos(angle)) - off_v
