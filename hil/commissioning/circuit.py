"""The converter's averaged circuit, driven by captured duties, as its sensors would read it.

It is apart from the simulator's, since a fit needs readings that are smooth in every parameter.
"""

import math
from typing import NamedTuple

import numpy as np

from mpptgen._support.jit import kernel
from mpptgen.hil.monitor.capture import Floats

SENSED = ("v_pv", "v_out", "i_pv", "i_inductor", "i_out")  # the columns of `respond`


class FittedParts(NamedTuple):
    """In SI units, on the scales of the panel's voltage and of the first current."""

    inductance_h: float
    c_in_f: float
    c_out_f: float
    resistance_ohm: float
    esr_ohm: float  # of Cin
    battery_ohm: float
    diode_v: float
    duty_offset: float
    photocurrent_a: float
    v_oc: float
    knee_v: float  # nNsVth
    series_ohm: float
    shunt_siemens: float
    cell_tau_s: float
    ripple_hz: float


class CaptureStart(NamedTuple):
    """What differs from one capture to the next."""

    v_pv: float
    i_inductor: float
    light: float  # multiplies the photocurrent
    battery_v: float
    ripple_sine_v: float
    ripple_cosine_v: float


class Switching(NamedTuple):
    is_buck: float
    period_s: float
    tick_s: float
    steps: int  # in a tick


@kernel
def _junction(p: FittedParts, guess_v: float, gain: float, ohm: float, known_v: float) -> float:
    """The v for which v + ohm x gain x the diode's current = known_v, by Newton's method."""
    v = guess_v
    for _ in range(60):
        diode_v = ohm * gain * p.photocurrent_a * math.exp(min((v - p.v_oc) / p.knee_v, 30))
        change_v = (known_v - v - diode_v) / (1 + diode_v / p.knee_v)
        v += min(change_v, 2 * p.knee_v + max(p.v_oc - v, 0))
        if abs(change_v) < 1e-4 * p.knee_v:
            break
    return v


@kernel
def respond(
    p: FittedParts,
    start: CaptureStart,
    s: Switching,
    gates: Floats,
    lags_s: Floats,
    first: Floats,
) -> Floats:
    """A row of SENSED for each row of `gates`, behind filters that are `first` off at the start.

    L and Cin take the implicit midpoint rule. The cells' charge and Cout, which may be far faster
    than a step, go by backward differences from one midpoint to the next.
    """
    h, buck = s.tick_s / s.steps, s.is_buck
    c_ohm, l_ohm = h / (2 * p.c_in_f) + p.esr_ohm, 2 * p.inductance_h / h
    out_ohm = 1 / (p.c_out_f / h + 1 / p.battery_ohm)
    stored, leak = p.cell_tau_s / h, p.shunt_siemens
    light_a = p.photocurrent_a * start.light + leak * p.v_oc
    v_cin, i_end = start.v_pv, start.i_inductor
    known_v = (v_cin + p.series_ohm * light_a) / (1 + p.series_ohm * leak)
    junction_v = _junction(p, p.v_oc, 1 / (1 + p.series_ohm * leak), p.series_ohm, known_v)
    diode_a = p.photocurrent_a * math.exp((junction_v - p.v_oc) / p.knee_v)
    v_pv, i_fed = v_cin, i_end * (1 - (1 - buck) * gates[0, 0])
    v_out = start.battery_v + start.ripple_cosine_v + p.battery_ohm * i_fed
    now = np.array([v_pv, v_out, light_a - diode_a - leak * junction_v, i_end, i_fed])
    read, before, readings = now + first, now.copy(), np.empty((len(gates) + 1, len(now)))
    readings[0] = read
    follows, half_follows = -np.expm1(-h / lags_s), -np.expm1(-h / 2 / lags_s)
    ramps, half_ramps = 1 - follows * lags_s / h, 1 - half_follows * lags_s / (h / 2)
    turn = 2 * math.pi * p.ripple_hz * h
    turn_sine, turn_cosine = math.sin(turn), math.cos(turn)
    sine, cosine = -math.sin(turn / 2), math.cos(turn / 2)
    for tick in range(len(gates)):
        on = max(gates[tick, 0] + p.duty_offset, 0.0) if gates[tick, 0] > 0 else 0.0
        rectified = min(gates[tick, 1], 1 - on) if on > 0 else 0.0
        draws, feeds = 1 - buck * (1 - on), 1 - (1 - buck) * on
        ohm = l_ohm + p.resistance_ohm + feeds * feeds * out_ohm + draws * (1 - draws) * p.esr_ohm
        for _ in range(s.steps):
            sine, cosine = (
                sine * turn_cosine + cosine * turn_sine, cosine * turn_cosine - sine * turn_sine
            )  # fmt: skip
            battery_v = (
                start.battery_v + start.ripple_sine_v * sine + start.ripple_cosine_v * cosine
            )
            idle_v = out_ohm * (v_out * p.c_out_f / h + battery_v / p.battery_ohm)

            # With a diode, the current is at least that of pulses which start from zero.
            rise_v = max(v_pv - buck * v_out, 0.0)
            fall_v = max(v_out + p.diode_v - (1 - buck) * v_pv, 1e-3)
            half_peak = rise_v * on * s.period_s / (2 * p.inductance_h)
            flowing = min(on * (1 + rise_v / fall_v), 1.0)
            least = half_peak * flowing if rectified == 0 else -math.inf
            # Above that it is `base` + `slope` x the panel's voltage.
            i_start, slope = max(i_end, least), draws / ohm
            base = (l_ohm * i_start - feeds * idle_v - p.diode_v * (1 - on - rectified)) / ohm
            pulsed = base + slope * v_pv <= least
            # Pulses send more of it through the main switch. It fades, to keep the slopes finite.
            fading = 1.0 if pulsed else max(least, 0.0) / max(base + slope * v_pv, 1e-9)
            extra = half_peak * on * (1 - flowing) * fading**2
            drawn = draws * (least if pulsed else base) + buck * extra
            share = 1 / (1 + (0.0 if pulsed else c_ohm * draws * slope))

            # The panel meets `open_v` behind `c_ohm` x `share`.
            open_v, loop_ohm = (v_cin - c_ohm * drawn) * share, c_ohm * share + p.series_ohm
            given_a, scale = light_a + stored * diode_a, 1 / (1 + loop_ohm * leak)
            known_v = (open_v + loop_ohm * given_a) * scale
            junction_v = _junction(p, junction_v, (1 + stored) * scale, loop_ohm, known_v)
            i_pv = (junction_v - open_v) / loop_ohm
            diode_a = (given_a - leak * junction_v - i_pv) / (1 + stored)
            v_pv = open_v + c_ohm * share * i_pv

            i_inductor = least if pulsed else base + slope * v_pv
            i_end = least if pulsed else 2 * i_inductor - i_start
            i_fed = feeds * i_inductor - (1 - buck) * extra
            v_cin += h / p.c_in_f * (i_pv - draws * i_inductor - buck * extra)
            v_out = idle_v + out_ohm * i_fed

            now[0], now[1], now[2], now[3] = v_pv, v_out, i_pv, i_inductor
            now[4] = (v_out - battery_v) / p.battery_ohm
            for k in range(len(now)):
                rise, before[k] = now[k] - before[k], now[k]
                read[k] += follows[k] * (now[k] - rise - read[k]) + ramps[k] * rise
                # The next tick is half a step past the last midpoint.
                ahead = half_follows[k] * (now[k] - read[k]) + half_ramps[k] * rise / 2
                readings[tick + 1, k] = read[k] + ahead
    return readings[:-1]
