"""Fit the single-diode model to a datasheet, without a first guess that could fail.

For a given ideality `a`, the three points of the datasheet are linear in the photocurrent, the
saturation current and the shunt conductance, and the peak's zero slope then fixes the series
resistance. The ideality is that of an ideal silicon cell with this coefficient of Voc, or the
nearest physical one. The band gap and the knee's change with heat then meet the coefficients of Voc
and Pmp.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from mpptgen.config.panel import KNEE_PER_K
from mpptgen.errors import InputError
from mpptgen.panel.datasheet import Datasheet
from mpptgen.panel.layout import usual_layout
from mpptgen.panel.model import GAP_PER_K, SILICON_GAP_EV, STC_KELVIN, THERMAL_V, Panel
from mpptgen.panel.weak_light import gamma_from_noct, with_weak_light

_IDEALITY_PER_V_OC = (0.02, 0.08)
"""A silicon cell has 0.04 at an ideality factor of 1."""
_LEAST_SHUNT_LOSS = 1e-3
"""The shunt's current at Voc, over Isc; it keeps the resistance finite."""
_MOST_EXTRA_I_SC = 0.035
"""Some datasheets have Imp so near Isc that the shunt would be negative. Isc then gives way."""
_LOG_I_O_PER_EV = (1 / STC_KELVIN - GAP_PER_K) / THERMAL_V
"""The slope of ln(saturation current) with temperature, for each eV of band gap."""
_IDEAL_V_OC_AT_ZERO_KELVIN = SILICON_GAP_EV * _LOG_I_O_PER_EV * STC_KELVIN + 3
"""Where the tangent to Voc over temperature ends, in units of the ideality at STC."""


class _Curve(NamedTuple):
    a: float
    r_s: float
    shunt_s: float
    diode_a: float
    """The diode's current at open circuit."""


def fit_datasheet(sheet: Datasheet, name: str = "datasheet", a_ref: float | None = None) -> Panel:
    """A physical model with the datasheet's STC values, coefficients and weak light.

    `a_ref` is the ideality in volts, if the maker states it.
    """
    if sheet.noct_p_mp and sheet.gamma_pmp_pct is None:  # NOCT tells more of heat than of light
        for _ in range(2):  # the coefficient tells the kind of cell, and so the loss at 800 W/m²
            panel = fit_datasheet(replace(sheet, noct_p_mp=None), name, a_ref)
            sheet = replace(sheet, gamma_pmp_pct=gamma_from_noct(panel, sheet))
        sheet = replace(sheet, noct_p_mp=None)
    lowest, highest = (share * sheet.v_oc for share in _IDEALITY_PER_V_OC)
    if _physical_margin(sheet, lowest) < 0:
        raise InputError(
            f"no solar module has a knee as sharp as Vmp/Voc = {sheet.v_mp / sheet.v_oc:.3f} with "
            f"Imp/Isc = {sheet.i_mp / sheet.i_sc:.3f}: check that all four values are from the "
            "datasheet's STC column, for one model"
        )
    alpha_pct, beta_pct, _ = sheet.coefficients
    ideal = sheet.v_oc * (1 - beta_pct / 100 * STC_KELVIN) / _IDEAL_V_OC_AT_ZERO_KELVIN
    a = min(max(a_ref or ideal, lowest), highest)
    if _physical_margin(sheet, a) < 0:
        a = _root(lambda a: -_physical_margin(sheet, a), lowest, a)
    curve = _curve(sheet, a)
    i_o = curve.diode_a * math.exp(-sheet.v_oc / a)
    i_l = curve.diode_a - i_o + curve.shunt_s * sheet.v_oc
    gap_ev, knee_per_k = _gap_and_knee(sheet, curve, i_l)
    thin_film = sheet.technology == "thin-film" if sheet.technology else None
    plain = Panel(
        name=name,
        alpha_sc=alpha_pct / 100 * i_l,
        a_ref=a,
        i_l_ref=i_l,
        i_o_ref=i_o,
        r_sh_ref=1 / curve.shunt_s,
        r_s=max(curve.r_s, 0.0),
        adjust=0.0,
        eg_ref=gap_ev,
        knee_per_k=knee_per_k,
        rated_beta_voc_pct=beta_pct,
        **usual_layout(sheet.v_oc, sheet.i_sc, sheet.cells, thin_film),
    )
    return with_weak_light(plain, sheet)


def _curve(sheet: Datasheet, a: float) -> _Curve:
    """The curve of this ideality through the three points, with its peak at the second."""
    v_mp, i_mp, v_oc, i_sc = sheet.v_mp, sheet.i_mp, sheet.v_oc, sheet.i_sc
    least_s = _LEAST_SHUNT_LOSS * i_sc / v_oc

    def through_points(r_s: float) -> tuple[float, float, float]:
        short_v, peak_v = v_oc - i_sc * r_s, v_oc - v_mp - i_mp * r_s  # junction, below Voc
        short, peak = -math.expm1(-short_v / a), -math.expm1(-peak_v / a)
        shunt_s = max((short * i_mp - peak * i_sc) / (short * peak_v - peak * short_v), least_s)
        diode_a = (i_mp - shunt_s * peak_v) / peak
        conductance_s = diode_a * (1 - peak) / a + shunt_s
        return conductance_s * (v_mp / i_mp - r_s) - 1, shunt_s, diode_a

    largest = 0.99 * (v_oc - v_mp) / i_mp
    r_s = _root(lambda r_s: through_points(r_s)[0], -0.1 * largest, largest)
    return _Curve(a, r_s, *through_points(r_s)[1:])


def _physical_margin(sheet: Datasheet, a: float) -> float:
    """Positive while the series resistance is, and Isc is met. It falls as `a` rises."""
    curve = _curve(sheet, a)
    i_sc = curve.diode_a + curve.shunt_s * (sheet.v_oc - sheet.i_sc * curve.r_s)
    return min(curve.r_s * sheet.i_sc / sheet.v_oc, 1 + _MOST_EXTRA_I_SC - i_sc / sheet.i_sc)


def _gap_and_knee(sheet: Datasheet, curve: _Curve, i_l: float) -> tuple[float, float]:
    """Each coefficient says how fast the diode's current must grow with heat, at its own point.

    At the peak, dP/dT is Vmp dI/dT. A knee that stretches by k a kelvin takes k ln(Id / IL) from
    that growth, so the two conditions are linear. Past the knee's range, Voc's gives way.
    """
    alpha, beta, gamma = (pct / 100 for pct in sheet.coefficients)

    def gap_and_lever(
        junction_v: float, diode_a: float, lost_a_per_k: float
    ) -> tuple[float, float]:
        gap_ev = gap_for_slope((alpha * i_l + lost_a_per_k) / diode_a, junction_v / curve.a)
        return gap_ev, math.log(diode_a / i_l) / _LOG_I_O_PER_EV

    open_s = curve.diode_a / curve.a + curve.shunt_s
    open_ev, open_lever = gap_and_lever(sheet.v_oc, curve.diode_a, -beta * sheet.v_oc * open_s)
    junction_v = sheet.v_mp + sheet.i_mp * curve.r_s
    diode_a = curve.diode_a * math.exp((junction_v - sheet.v_oc) / curve.a)
    feedback = 1 + curve.r_s * (diode_a / curve.a + curve.shunt_s)
    peak_ev, peak_lever = gap_and_lever(junction_v, diode_a, -gamma * sheet.i_mp * feedback)
    knee_per_k = (peak_ev - open_ev) / (open_lever - peak_lever)
    knee_per_k = min(max(knee_per_k, KNEE_PER_K[0]), KNEE_PER_K[1])
    return peak_ev + knee_per_k * peak_lever, knee_per_k


def gap_for_slope(diode_per_k: float, exponent: float) -> float:
    """The band gap at which the diode's current at V = `exponent` × a grows so much a kelvin."""
    return (diode_per_k + (exponent - 3) / STC_KELVIN) / _LOG_I_O_PER_EV


def _root(rising: Callable[[float], float], low: float, high: float) -> float:
    """Where a rising function is zero, or the nearer end (Ridders' method; scipy loads slowly)."""
    f_low, f_high = rising(low), rising(high)
    if f_low >= 0 or f_high <= 0:
        return low if f_low >= 0 else high
    for _ in range(60):
        middle = (low + high) / 2
        f_middle = rising(middle)
        x = middle - (middle - low) * f_middle / math.sqrt(f_middle**2 - f_low * f_high)
        f_x = rising(x)
        if abs(f_x) < 1e-10:
            break
        for point, value in ((middle, f_middle), (x, f_x)):
            if value < 0 and point > low:
                low, f_low = point, value
            elif value > 0 and point < high:
                high, f_high = point, value
    return x
