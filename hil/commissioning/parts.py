"""Turn the fit into measured values, and judge them against the config."""

import math
from collections.abc import Mapping

from mpptgen.hil.commissioning.checklist import Checklist
from mpptgen.hil.commissioning.fit import CircuitFit, Fitted
from mpptgen.hil.commissioning.levels import BenchLevels
from mpptgen.hil.commissioning.pulses import MOST_MISMATCH
from mpptgen.hil.commissioning.rest import Rest
from mpptgen.hil.commissioning.result import MeasuredValue

PART_DOUBT, LAG_DOUBT = 0.06, 0.4  # at two sigma; a value that is less sure is withheld
LEAST_SWING = 0.12  # below the open-circuit voltage, as a share of it
MOST_MISFIT = 2.5
# Over the config's value. An inductor has more at low current than at the config's full one.
SAFE_SHARES = {"inductance_uh": (0.55, 2.0), "c_in_uf": (0.5, 2.5)}
NEAR_ENOUGH = 0.15
MOST_RATIO_ERROR, MOST_CURRENT_ERROR = 0.07, 0.15


def measured_values(
    levels: BenchLevels, rest: Rest, fit: CircuitFit, has_scale: bool
) -> list[MeasuredValue]:
    converter, sensors = levels.config.converter, levels.config.sensors
    tick_us, (v_mp, i_mp) = 1e6 / converter.tick_hz, levels.stage.peak

    def settled(
        name: str, per_unit: float, doubt: float, floor: float = 0
    ) -> tuple[float | None, float]:
        value, sigma = (per_unit * number for number in fit.values[name])
        is_sure = 2 * sigma <= max(doubt * value, floor) and fit.misfit <= MOST_MISFIT
        return float(f"{value:.3g}") if is_sure else None, float(f"{2 * sigma:.2g}")

    def lag(key: str, sensor: str) -> MeasuredValue:
        value, uncertainty = settled(f"{sensor}.lag_s", 1e6, LAG_DOUBT, tick_us / 2)
        # A board's averaging over a tick looks like half a tick of it, and is no filter.
        is_short = value is not None and value < tick_us
        remark = f"of {sensor}" + ", under a tick, so not worth declaring" * is_short
        section = "" if is_short else "sensors"
        return MeasuredValue(key, value, uncertainty, getattr(sensors, key), section, remark)

    inductance, c_in = settled("inductance_h", 1e6, PART_DOUBT), settled("c_in_f", 1e6, PART_DOUBT)
    if fit.swing < LEAST_SWING:
        c_in = None, c_in[1]  # near open circuit the panel all but shorts it
    noise_lsb = round(max(rest.noise_lsb(levels).values()), 1)
    cell_tau = settled("cell_tau_s", 1e3, LAG_DOUBT, 0.1)
    capacitance = settled("cell_tau_s", 1e6 * i_mp / v_mp, LAG_DOUBT, 100 * i_mp / v_mp)
    unsure = "" if has_scale else "only as right as the current's scale, which no meter confirmed"
    unloaded = "at low current, so take off what it loses at full current"
    unloaded += f"; {unsure}" * bool(unsure)
    return [
        MeasuredValue("inductance_uh", *inductance, converter.inductance_uh, "converter", unloaded),
        MeasuredValue("c_in_uf", *c_in, converter.c_in_uf, "converter", unsure),
        lag("v_filter_us", "v_pv"),
        lag("i_filter_us", levels.currents[0]),
        MeasuredValue("noise_lsb", noise_lsb, 0, sensors.noise_lsb, "sensors", "the noisiest"),
        MeasuredValue("cell_tau_ms", *cell_tau, remark="for the [plant] of a scenario"),
        MeasuredValue("panel_capacitance_uf", *capacitance, remark="at the rated peak"),
    ]


def check_scales(
    levels: BenchLevels,
    fit: CircuitFit,
    meter: Mapping[str, float],
    has_ratio: bool,
    checklist: Checklist,
) -> bool:
    """Return whether a meter has confirmed the current's scale.

    `has_ratio`: the first pulses have vouched, roughly, for the ratio of the voltages.
    """
    found = f"it leaves {fit.misfit:.1f} times the noise"
    if fit.misfit > MOST_MISFIT:
        advice = "Shade the panel evenly, keep the light and the battery's load steady, and repeat."
        checklist.stop("the circuit's model", found, advice)
    checklist.ok("the circuit's model", found)

    name, gain = "ratio of the voltages", fit.values["v_out.gain"]
    found = f"by the duty, v_out reads {_off(gain)} beside v_pv"
    # At one duty alone, an offset of the duty looks like an error of the gain.
    if _surely_over(gain, MOST_MISMATCH if fit.swing < LEAST_SWING else MOST_RATIO_ERROR):
        checklist.stop(name, found, "Check both dividers against their full scales in [sensors].")
    elif has_ratio or 2 * gain.sigma < MOST_RATIO_ERROR:
        checklist.ok(name, found)
    elif not {"v_pv", "v_out"} <= meter.keys():
        advice = "Give the panel more light, or give --meter v_pv=VOLTS --meter v_out=VOLTS."
        checklist.stop(name, "too little current flows to check it", advice)

    first, *others = levels.currents
    scales = {other: (fit.values[f"{other}.gain"], first) for other in others}
    photocurrent = fit.values["photocurrent_a"]
    leak_a = fit.values["shunt_siemens"].value * fit.values["v_oc"].value
    if has_scale := "i_sc" in meter and photocurrent.sigma < 0.03 * photocurrent.value:
        share = Fitted(
            (photocurrent.value + leak_a) / meter["i_sc"], photocurrent.sigma / meter["i_sc"]
        )
        scales = {first: (share, "the meter's short-circuit current"), **scales}
    else:
        advice = f"Shade the panel to about {levels.i_sc_a:.2g} A, and give --meter i_sc=AMPS."
        checklist.note(f"{first} scale", "no meter has confirmed it", advice)
    for sensor, (gain, beside) in scales.items():
        found = f"it reads {_off(gain)} beside {beside}"
        if _surely_over(gain, MOST_CURRENT_ERROR):
            checklist.stop(f"{sensor} scale", found, f"Check sensors.{sensor}_full_scale_a.")
        checklist.ok(f"{sensor} scale", found)
    return has_scale


def check_parts(
    levels: BenchLevels, values: list[MeasuredValue], has_scale: bool, checklist: Checklist
) -> None:
    # Adopting what a wrong scale has caused would hide it, and leave every current limit wrong.
    first = (
        f"A wrong sensors.{levels.currents[0]}_full_scale_a looks the same: rule that out first, "
        "with --meter i_sc=AMPS. "
    ) * (not has_scale)
    for name, value, _, config, *_ in values:
        if name not in SAFE_SHARES or not config:
            continue
        if value is None:
            advice = f"Shade the panel evenly, to a short-circuit current of {levels.i_sc_a:.2g} A."
            checklist.note(name, "the captures do not settle it", advice)
            continue
        (lowest, highest), found = SAFE_SHARES[name], f"{value:g}, and the config has {config:g}"
        if not lowest <= value / config <= highest:
            advice = "The loop is not safe with that: fit the right part, or adopt the value."
            checklist.stop(name, found, first + advice)
        elif abs(value / config - 1) > NEAR_ENOUGH:
            checklist.note(name, found, first + ("Adopt it." if has_scale else "Then adopt it."))
        else:
            checklist.ok(name, found)


def _off(gain: Fitted) -> str:
    return f"{100 * (gain.value - 1):+.1f} ± {200 * gain.sigma:.1f} %"


def _surely_over(gain: Fitted, most_error: float) -> bool:
    return abs(math.log(gain.value)) > max(most_error, 3 * gain.sigma)
