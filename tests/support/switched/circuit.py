"""The power stage, one switching period at a time, with the firmware in the loop."""

import math
from typing import NamedTuple

import numpy as np

from tests.support.switched.cells import JUNCTION_V, at_open_circuit, inlined, kernel, step_cells

CHANNELS = ("v_pv", "v_out", "i_pv", "i_inductor", "i_out")
TRACED = ("time_s", *CHANNELS, "duty", "v_ref", "state")
LSB, ZERO, GAIN, OFFSET, DRIFT, SMOOTHING, NOISE = range(7)  # of a sensor; errors are in counts
PULSE, RECTIFIER_PULSE, STATE, FAULT, V_REF_MV = range(5)  # what the firmware answers
RUNNING, TRIPPED = 3, 4
MAIN, RECTIFIER, NEITHER = range(3)
CELL_STEP_S, DRIFT_RAD_S = 25e-6, 0.02


class Stage(NamedTuple):
    """The true values."""

    buck: bool
    period_s: float
    tick_s: float
    latency_s: float  # from a sample until its duty is written
    pwm_counts: int
    duty_offset: float
    dead_share: float
    henry: float
    softening_per_a2: float
    ohm: float
    diode_v: float
    c_in_f: float
    c_in_ohm: float
    c_out_f: float
    c_out_ohm: float
    battery_v: float
    battery_ohm: float
    ripple_v: float
    ripple_rad_s: float
    unplugged_s: float
    tau_s: float
    bypass_v: float
    top_count: int
    bow_lsb: float
    spike_rate: float
    spike_lsb: float


@inlined
def _conduct(p, gate, share, amps, v_in, v_out):
    """One interval. Returns the inductor's last current, and its shares of the means in and out."""
    path, drop_v = gate, 0.0
    if gate == NEITHER:  # a diode conducts: the rectifier's forward, the main switch's backward
        backward = amps < 0 or (amps == 0 and p.buck and v_out > v_in + p.diode_v)
        path, drop_v = (MAIN, -p.diode_v) if backward else (RECTIFIER, p.diode_v)
    draws = 0.0 if p.buck and path == RECTIFIER else 1.0
    feeds = 0.0 if not p.buck and path == MAIN else 1.0
    ohm = p.ohm + draws * p.c_in_ohm + feeds * p.c_out_ohm
    a_per_v = share * p.period_s / p.henry * (1 + p.softening_per_a2 * amps * amps)
    rise_a = (draws * v_in - feeds * v_out - drop_v - ohm * amps) * a_per_v
    end_a = amps + rise_a * (1 - ohm * a_per_v / 2)
    if end_a * drop_v < 0:  # the diode stops at zero
        share, end_a = share * amps / (amps - end_a), 0.0
    mean_a = share * (amps + end_a) / 2
    return end_a, mean_a, draws * mean_a, feeds * mean_a


@inlined
def _convert(p, sensors, filtered, time_s, counts):
    drift = math.sin(DRIFT_RAD_S * time_s)
    for k in range(len(CHANNELS)):
        if sensors[k, LSB] > 0:
            count = sensors[k, ZERO] + sensors[k, GAIN] * filtered[k] / sensors[k, LSB]
            count += sensors[k, OFFSET] + sensors[k, DRIFT] * drift
            count += 4 * p.bow_lsb * count * (p.top_count - count) / p.top_count**2
            count += sensors[k, NOISE] * np.random.standard_normal()
            if p.spike_rate > 0 and np.random.random() < p.spike_rate:
                count += np.random.uniform(-p.spike_lsb, p.spike_lsb)
            counts[k] = min(max(count + 0.5, 0), p.top_count)


@kernel
def run_periods(p, sensors, times_s, rows, ntc_counts, tick, controller, seed, trace):
    """Returns the joules taken from the panel by each of `times_s`, the peaks (inductor, output,
    reverse), and each (time, state, fault) at which the controller stopped running."""
    np.random.seed(seed)
    groups, cells, lines = rows[0].copy(), at_open_circuit(rows[0]), np.zeros((rows.shape[1], 2))
    v_c_in, v_c_out = cells[:, :, JUNCTION_V].sum(), p.battery_v
    if p.buck:
        v_c_in = max(v_c_in, v_c_out - p.diode_v)
    filtered = np.array([v_c_in, v_c_out, 0.0, 0.0, 0.0])
    counts, answer = np.zeros(len(CHANNELS) + 1, np.uint16), np.zeros(5, np.int32)
    joules, stops = np.zeros(len(times_s)), [(0.0, 0, 0)][:0]
    stride = max(int(CELL_STEP_S / p.period_s), 1)
    step_s, trace_s = stride * p.period_s, times_s[-1] / max(len(trace), 1)
    amps = i_pv = drawn_a = fed_a = duty = rectifying = taken_j = 0.0
    peak_a = peak_v = reverse_a = next_tick_s = next_write_s = 0.0
    battery_v, battery_s, charging_a = p.battery_v, 1 / p.battery_ohm, 0.0
    row = traced = countdown = 0
    for period in range(round(times_s[-1] / p.period_s)):
        time_s = (period + 0.5) * p.period_s
        if time_s >= next_tick_s:
            while time_s > times_s[row + 1]:
                row += 1
                joules[row] = taken_j - (time_s - p.period_s / 2 - times_s[row]) * i_pv * v_c_in
            along = (time_s + p.tick_s / 2 - times_s[row]) / (times_s[row + 1] - times_s[row])
            along = min(along, 1.0)
            for s in range(rows.shape[1]):
                for g in range(rows.shape[2]):
                    for k in range(rows.shape[3]):
                        before = rows[row, s, g, k]
                        groups[s, g, k] = before + along * (rows[row + 1, s, g, k] - before)
            battery_v = p.battery_v + p.ripple_v * math.sin(p.ripple_rad_s * time_s)
            battery_s = 0.0 if time_s > p.unplugged_s else battery_s
            _convert(p, sensors, filtered, time_s, counts)
            counts[-1], was = ntc_counts[row], answer[STATE]
            tick(controller, counts.ctypes.data, answer.ctypes.data)
            if was == RUNNING != answer[STATE]:
                stops.append((time_s, int(answer[STATE]), int(answer[FAULT])))
            next_tick_s, next_write_s = next_tick_s + p.tick_s, time_s + p.latency_s
        if time_s >= next_write_s:
            duty, rectifying = answer[PULSE] / p.pwm_counts, answer[RECTIFIER_PULSE] / p.pwm_counts
            duty = min(max(duty + p.duty_offset, 0.0), 1.0) if duty > 0 else 0.0
            if duty > 0 and rectifying > 0:
                rectifying = max(1 - duty - 2 * p.dead_share, 0.0)
            next_write_s = 1e30
        if countdown == 0:
            load_ohm, countdown = p.c_in_ohm + step_s / p.c_in_f / 2, stride
            i_pv = step_cells(
                groups, cells, lines, 1 / step_s, p.tau_s, p.bypass_v,
                v_c_in - load_ohm * drawn_a, load_ohm, i_pv,
            )  # fmt: skip
        countdown -= 1

        # Each capacitor as it will be in the middle of the period, before the inductor's current.
        v_in = v_c_in + p.c_in_ohm * i_pv + (i_pv - drawn_a) * p.period_s / p.c_in_f / 2
        v_out = v_c_out - p.c_out_ohm * charging_a
        dead = p.dead_share if rectifying > 0 else 0.0
        shares = (duty, dead, rectifying, 1 - duty - dead - rectifying)
        mean_a = drawn_a = fed_a = 0.0
        for k, gate in enumerate((MAIN, NEITHER, RECTIFIER, NEITHER)):
            if shares[k] > 0:
                amps, through_a, in_a, out_a = _conduct(p, gate, shares[k], amps, v_in, v_out)
                mean_a, drawn_a, fed_a = mean_a + through_a, drawn_a + in_a, fed_a + out_a
                peak_a = max(peak_a, abs(amps))
        rise_v = (i_pv - drawn_a) * p.period_s / p.c_in_f
        v_pv = v_c_in + rise_v / 2 + p.c_in_ohm * (i_pv - drawn_a)
        v_c_in += rise_v
        taken_j += v_pv * i_pv * p.period_s
        out_ohm = p.c_out_ohm + p.period_s / p.c_out_f
        charging_a = (v_c_out + out_ohm * fed_a - battery_v) * battery_s / (1 + out_ohm * battery_s)
        v_c_out += (fed_a - charging_a) * p.period_s / p.c_out_f
        v_out = v_c_out + p.c_out_ohm * (fed_a - charging_a)
        peak_v, reverse_a = max(peak_v, v_out), max(reverse_a, -mean_a)

        truths = (v_pv, v_out, i_pv, mean_a, charging_a)
        for k in range(len(CHANNELS)):
            filtered[k] += sensors[k, SMOOTHING] * (truths[k] - filtered[k])
        if traced < len(trace) and time_s > traced * trace_s:
            told = (duty, answer[V_REF_MV] / 1000, float(answer[STATE]))
            for k, value in enumerate((time_s, *truths, *told)):
                trace[traced, k] = value
            traced += 1
    joules[row + 1 :] = taken_j
    return joules, (peak_a, peak_v, reverse_a), stops
