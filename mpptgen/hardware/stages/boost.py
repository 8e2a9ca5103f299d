"""A boost: the battery is above the panel."""

import math
from collections.abc import Iterator

from mpptgen.config.hardware import MOST_DUTY
from mpptgen.hardware.stages.stage import HOTTEST_DEGC, Stage, Volts


class Boost(Stage):
    inductor_side = "pv"
    usual_duty_max = 0.9

    def swings(self, v_pv: Volts, v_out: Volts) -> tuple[Volts, Volts]:
        return v_pv, v_out - v_pv

    def shares(self, duty: float) -> tuple[float, float]:
        return 1.0, 1 - duty

    @property
    def highest_panel_v(self) -> float:
        return self.config.limits.v_out_trip_v

    def panel_faults(self) -> Iterator[str]:
        battery, duty_max = self.config.battery, self.config.converter.duty_max
        if self.cold_v_oc > battery.min_v:
            yield (
                f"{self.cold_v_oc_text}, above battery.min_v = {battery.min_v:g}: a boost "
                "converter cannot block it, so the battery would charge without control; "
            ) + (
                f"a battery this low needs {self.way_to('buck')}"
                if battery.max_v < self.peak[0]
                else "use a panel of a lower voltage, or a battery of a higher one"
            )
        hot_v_mp = float(self.panel.key_points(200, HOTTEST_DEGC).v_mp)
        limit_v = self.config.limits.v_out_limit_v
        if (duty := float(self.duty(hot_v_mp, limit_v))) > duty_max:
            yield (
                f"boosting the hot panel's {hot_v_mp:.1f} V to limits.v_out_limit_v = "
                f"{limit_v:g} needs a duty of {math.ceil(100 * duty) / 100:g}, "
                f"beyond converter.duty_max = {duty_max:g}"
            ) + f", which is at most {MOST_DUTY}: use more modules in series" * (duty > MOST_DUTY)

    def load_faults(self, load_ohm: float) -> Iterator[str]:
        if load_ohm < (least_ohm := self.peak[0] / self.peak[1]):
            yield (
                f"battery.load_ohm = {load_ohm:g} holds the panel below its peak, and a boost "
                f"converter can only draw more: it needs at least {math.ceil(10 * least_ohm) / 10}"
            )
