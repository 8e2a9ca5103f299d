"""Bend a model that is right at STC through a point in weak light.

One diode overstates weak light: real cells also recombine through a softer diode, and thin films
keep their shunts and collect less of their current. The point at 200 W/m² is the datasheet's, or
a typical one. The knee's softening meets its Vmp, and the photocurrent's exponent its Pmp.
"""

import math
from dataclasses import replace
from typing import NamedTuple

from mpptgen.config.panel import KNEE_SOFTENING, LIGHT_EXPONENT
from mpptgen.errors import InputError
from mpptgen.panel.datasheet import LOW_LIGHT_W_M2, NOCT_W_M2, Datasheet
from mpptgen.panel.model import Panel


class _Habit(NamedTuple):
    """How much of one diode's Pmp a kind of module lacks at 200 W/m²."""

    loss: float
    loss_per_slope: float  # more, for each unit by which Imp / Isc is below the next
    flat_plateau: float
    voltage_share: float  # of the loss, on a logarithmic scale
    doubt: float


# benchmarks/weak_light.py names the modules that these come from.
_WAFERS = {
    "mono": _Habit(0.025, 0, 0.94, 1.2, 0.02),
    "crystalline": _Habit(0.025, 1.5, 0.94, 0.7, 0.035),
    "poly": _Habit(0.055, 1.5, 0.94, 0.6, 0.035),
}
_CIGS = _Habit(0.03, 2.4, 0.93, 0.56, 0.08)
_CDTE_OR_AMORPHOUS = _Habit(0.03, 1.6, 0.93, 0.38, 0.08)
_FLATTEST_CIGS_GAMMA_PCT = -0.35
_MOST_TYPICAL_LOSS = 0.4
_LOSS_AT_NOCT = 0.11  # of that at 200 W/m²
_NOCT_DOUBT = 0.02  # makers round this figure, and differ on its spectrum and its angle of light
_MOST_NOCT_MISS = 0.1


def with_weak_light(panel: Panel, sheet: Datasheet) -> Panel:
    """`panel` is the plain diode that fits `sheet` at STC."""
    plain = panel.key_points(LOW_LIGHT_W_M2)
    film = _CIGS if sheet.coefficients[2] < _FLATTEST_CIGS_GAMMA_PCT else _CDTE_OR_AMORPHOUS
    habit = _WAFERS.get(sheet.kind, film)
    p_mp = sheet.low_light_p_mp or float(plain.p_mp) * (1 - _likely_loss(panel, sheet, habit))
    v_mp = sheet.low_light_v_mp or float(plain.v_mp * (p_mp / plain.p_mp) ** habit.voltage_share)
    log_suns, points, volts_per_softening = math.log(LOW_LIGHT_W_M2 / 1000), plain, -0.04 * v_mp
    for _ in range(12):
        softening = panel.knee_softening + (v_mp - float(points.v_mp)) / volts_per_softening
        softening = min(max(softening, KNEE_SOFTENING[0]), KNEE_SOFTENING[1])
        softened = replace(panel, knee_softening=softening)
        before, points = points, softened.key_points(LOW_LIGHT_W_M2)
        if abs(step := softening - panel.knee_softening) > 1e-6:
            volts_per_softening = min(float(points.v_mp - before.v_mp) / step, -0.002 * v_mp)
        exponent = panel.light_exponent + math.log(p_mp / points.p_mp) / log_suns
        exponent = min(max(exponent, LIGHT_EXPONENT[0]), LIGHT_EXPONENT[1])
        panel = replace(softened, light_exponent=exponent)
        points = panel.key_points(LOW_LIGHT_W_M2)
        if max(abs(points.v_mp / v_mp - 1), abs(points.p_mp / p_mp - 1)) < 1e-4:
            break
    return panel


def _likely_loss(panel: Panel, sheet: Datasheet, habit: _Habit) -> float:
    """The typical loss, moved toward what the power at NOCT implies as far as that deserves."""
    slope = max(habit.flat_plateau - sheet.i_mp / sheet.i_sc, 0)
    typical = min(habit.loss + habit.loss_per_slope * slope, _MOST_TYPICAL_LOSS)
    if sheet.noct_p_mp is None:
        return typical
    lacking = _lacking_at_noct(panel, sheet)
    trust = 1 / (1 + (_NOCT_DOUBT / (_LOSS_AT_NOCT * habit.doubt)) ** 2)
    return max(typical + trust * (lacking / _LOSS_AT_NOCT - typical), 0.0)


def gamma_from_noct(panel: Panel, sheet: Datasheet) -> float:
    """The coefficient of Pmp, within the usual ones, that brings `panel` to its power at NOCT."""
    _, beta, gamma = sheet.coefficients
    gamma -= 100 * _lacking_at_noct(panel, sheet) / (sheet.noct_degc - 25)
    return min(max(gamma, beta / 0.55, -0.6), beta / 1.45, -0.2)


def _lacking_at_noct(panel: Panel, sheet: Datasheet) -> float:
    assert sheet.noct_p_mp
    expected_w = float(panel.key_points(NOCT_W_M2, sheet.noct_degc).p_mp)
    if abs(lacking := 1 - sheet.noct_p_mp / expected_w) > _MOST_NOCT_MISS:
        raise InputError(
            f"the other values give about {expected_w:.3g} W at NOCT, not {sheet.noct_p_mp:g} W: "
            "check that all are from the column of one model"
        )
    return lacking
