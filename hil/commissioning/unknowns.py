"""What the fit looks for, and how far from the config real parts may be."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from mpptgen.hil.commissioning.levels import BenchLevels
from mpptgen.hil.commissioning.rest import Rest
from mpptgen.hil.commissioning.signals import steady_readings
from mpptgen.hil.monitor.capture import Capture


class Unknown(NamedTuple):
    guess: float
    spread: float  # one sigma; of the logarithm if `relative`
    relative: bool = True

    def at(self, spreads: float) -> float:
        away = self.spread * spreads
        return (
            self.guess * math.exp(min(max(away, -12), 12)) if self.relative else self.guess + away
        )


def shared_unknowns(
    levels: BenchLevels, rest: Rest, captures: Sequence[Capture]
) -> dict[str, Unknown]:
    config, converter = levels.config, levels.config.converter
    diode, v_oc = levels.project.panel.diode(1000, 25), rest.means["v_pv"]
    first = levels.currents[0]
    ends = [steady_readings(capture, rest.ripple_hz, 0.4) for capture in captures]
    most_a, at_v = max(
        (
            (now[first].mean - rest.means[first])
            * levels.input_share(first, now["v_pv"].mean, now["v_out"].mean),
            now["v_pv"].mean,
        )
        for now in ends
    )
    knee_v, series_ohm = float(diode.nNsVth), float(diode.resistance_series) + 0.01
    bent = -math.expm1(-max(v_oc - at_v - series_ohm * most_a, 0.3 * knee_v) / knee_v)
    unknowns = {
        "inductance_h": Unknown(1e-6 * converter.inductance_uh, 1.0),
        "c_in_f": Unknown(1e-6 * converter.c_in_uf, 1.0),
        "c_out_f": Unknown(1e-6 * converter.c_out_uf, 0.5),
        "resistance_ohm": Unknown(1e-3 * converter.resistance_mohm + 0.002, 0.7),
        "esr_ohm": Unknown(0.02, 1.2),
        "battery_ohm": Unknown(1e-3 * config.battery.resistance_mohm, 1.5),
        "diode_v": Unknown(converter.diode_drop_v, 0.15, False),
        "duty_offset": Unknown(0, 0.01, False),
        "photocurrent_a": Unknown(max(most_a, 0.01) / bent, 1.0),
        "v_oc": Unknown(v_oc, 0.01),
        "knee_v": Unknown(knee_v, 0.5),
        "series_ohm": Unknown(series_ohm, 1.2),
        "shunt_siemens": Unknown(0.2 / float(diode.resistance_shunt) + 1e-6, 1.5),
        "cell_tau_s": Unknown(4e-4, 1.5),
        "ripple_hz": Unknown(rest.ripple_hz, 2, False),
    }
    for name, channel in levels.sensors.items():
        is_current = channel.unit == "A"
        declared_us = config.sensors.i_filter_us if is_current else config.sensors.v_filter_us
        unknowns[f"{name}.lag_s"] = Unknown(1e-6 * max(declared_us, 150), 1.5)
        if name not in ("v_pv", first):
            unknowns[f"{name}.gain"] = Unknown(1, 0.1)
        if is_current:
            spread = 0.02 * levels.full_scale(name)
            unknowns[f"{name}.offset"] = Unknown(rest.means[name], spread, False)
    return unknowns
