"""What the design lets a commissioning expect of a board, and what it may draw."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mpptgen.config import Config
from mpptgen.hardware.channels import SensorChannel, fitted_channels
from mpptgen.hardware.stages import Stage, stage_of
from mpptgen.hil.monitor.capture import Floats
from mpptgen.project import Project

POWER_SHARE = 1 / 3  # of the current that the limits, or else the panel, allow
LIGHT_SHARE = (
    0.75  # of that, as the panel's short-circuit current: then its whole curve is in reach
)
_OVER_I_SC = 1.2


@dataclass(frozen=True)
class BenchLevels:
    project: Project

    @property
    def config(self) -> Config:
        return self.project.config

    @cached_property
    def stage(self) -> Stage:
        return stage_of(self.config, self.project.panel)

    @property
    def is_buck(self) -> bool:
        return self.config.converter.topology == "buck"

    @cached_property
    def sensors(self) -> dict[str, SensorChannel]:
        """Of the voltages and the currents."""
        return {c.quantity: c for c in fitted_channels(self.config) if c.unit in ("V", "A")}

    @property
    def currents(self) -> list[str]:
        """The loop's own is the first."""
        return [name for name in ("i_inductor", "i_pv", "i_out") if name in self.sensors]

    def full_scale(self, sensor: str) -> float:
        return self.sensors[sensor].full_scale(self.config) or 0.0

    def lsb(self, sensor: str) -> float:
        span = self.full_scale(sensor) * (1 + self.sensors[sensor].signed)
        return span / (1 << self.config.sensors.adc_bits)

    @cached_property
    def most_a(self) -> float:
        """The most steady current that is taken from the panel."""
        limits, stc = self.config.limits, self.project.panel.key_points()
        through_output_a = limits.i_out_limit_a * self.config.battery.nominal_v / float(stc.v_mp)
        return POWER_SHARE * min(
            limits.i_pv_limit_a, through_output_a, _OVER_I_SC * float(stc.i_sc)
        )

    @property
    def i_sc_a(self) -> float:
        """Of a panel that is shaded as it should be."""
        return LIGHT_SHARE * self.most_a

    @property
    def light_w_m2(self) -> float:
        return 1000 * self.i_sc_a / float(self.project.panel.key_points().i_sc)

    @cached_property
    def stiffest_siemens(self) -> float:
        """The slope of the panel's curve at open circuit, in full sun."""
        diode = self.project.panel.diode(1000, 25)
        return float(1 / (diode.nNsVth / diode.photocurrent + diode.resistance_series))

    def lowest_v(self, v_oc: float, v_out: float) -> float:
        """On the flat part of the panel's curve, if the stage can hold it there."""
        duty = 0.96 * self.config.converter.duty_max
        return max(0.7 * v_oc, self.balanced_v(duty, v_out))

    def balanced_v(self, duty: float, v_out: float) -> float:
        """The panel's voltage in continuous conduction, with a diode and no resistance."""
        off_v = v_out + self.config.converter.diode_drop_v
        if self.is_buck:
            return off_v / max(duty, 0.01) - self.config.converter.diode_drop_v
        return (1 - duty) * off_v

    def half_ripple_a(self, duty: Floats | float, v_pv: float, v_out: float) -> Floats:
        converter = self.config.converter
        on_v = self.stage.swings(np.asarray(v_pv), np.asarray(v_out))[0]
        return (
            np.maximum(on_v, 0) * duty / (2e-6 * converter.inductance_uh * converter.switching_hz)
        )

    def input_share(self, sensor: str, v_pv: float, v_out: float) -> float:
        """The panel's current over this sensor's, with no losses."""
        at_output = sensor == "i_out" or (sensor == "i_inductor" and self.is_buck)
        return v_out / max(v_pv, 0.1) if at_output else 1.0
