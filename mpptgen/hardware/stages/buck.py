"""A buck: the battery is below the panel."""

import math
from collections.abc import Iterator

from mpptgen.hardware.stages.stage import Stage, Volts

WARM_DEGC = 45.0
OVER_COLD_V_OC = 1.15  # no sun gives more: the panel is another, or the stage runs backwards


class Buck(Stage):
    inductor_side = "out"
    usual_duty_max = 0.97

    def swings(self, v_pv: Volts, v_out: Volts) -> tuple[Volts, Volts]:
        return v_pv - v_out, v_out

    def shares(self, duty: float) -> tuple[float, float]:
        return duty, 1.0

    @property
    def highest_panel_v(self) -> float:
        return OVER_COLD_V_OC * self.cold_v_oc

    def panel_faults(self) -> Iterator[str]:
        limit_v, duty_max = self.config.limits.v_out_limit_v, self.config.converter.duty_max
        warm_v_oc = float(self.panel.key_points(1000, WARM_DEGC).v_oc)
        if warm_v_oc < (needed_v := 1.05 * limit_v / duty_max):
            yield (
                f"the panel's Voc at {WARM_DEGC:g} °C is {warm_v_oc:.1f} V, and a buck converter "
                f"needs {needed_v:.1f} V to charge to limits.v_out_limit_v = {limit_v:g} within "
                f"converter.duty_max = {duty_max:g}: use more modules in series"
            ) + f", or {self.way_to('boost')}" * (self.cold_v_oc <= self.config.battery.min_v)

    def load_faults(self, load_ohm: float) -> Iterator[str]:
        most_ohm = self.config.converter.duty_max**2 * self.peak[0] / self.peak[1]
        if load_ohm > most_ohm:
            yield (
                f"battery.load_ohm = {load_ohm:g} leaves the panel above its peak, and a buck "
                f"converter can only draw less: it needs at most {math.floor(10 * most_ohm) / 10}"
            )
