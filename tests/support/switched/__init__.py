"""A second plant, to check the simulator by. It was written apart from `sim/`, and shares no code
with it: it switches period by period, and reaches the controller only as a user's firmware does."""

import ctypes
import math
from typing import NamedTuple

import numpy as np

from mpptgen.control import Fault
from tests.support.switched.cells import best_w, groups_of
from tests.support.switched.circuit import CHANNELS, TRACED, TRIPPED, Stage, run_periods
from tests.support.switched.firmware import PWM_COUNTS
from tests.support.switched.skies import SETTLE_S

UNITS = {"v": "v", "i": "a"}


class Outcome(NamedTuple):
    lost_pct: float  # of the best that the stage can reach
    peak_i_inductor: float
    peak_v_out: float
    peak_i_reverse: float
    trips: list[tuple[float, Fault]]
    pauses_s: list[float]  # it stopped, but not for a trip
    trace: dict[str, np.ndarray]


def run(firmware, board, sky, seed=0, settle_s=SETTLE_S, unplugged_s=math.inf, trace_points=0):
    panel, stage = firmware.project.panel, _stage(firmware.project, board, unplugged_s)
    sky = sky.at(np.union1d(_fine_times_s(sky), [settle_s]))
    substring_cells = panel.cells_in_series * panel.modules_in_series / sky.shares.shape[1]
    cells = np.array([*sky.spot_cells, substring_cells - sum(sky.spot_cells)], float)
    rows = groups_of(panel, board, sky.sun_w_m2[:, None, None] * sky.shares, sky.degc, cells)
    trace, controller = np.zeros((trace_points, len(TRACED))), firmware.started()
    joules, peaks, stops = run_periods(
        stage, _sensors(firmware, board, stage), sky.time_s, rows,
        _ntc_counts(sky.degc + board.thermometer_k, stage.top_count), firmware.tick,
        ctypes.addressof(controller), seed, trace,
    )  # fmt: skip
    scored = sky.time_s >= settle_s
    floor = _floor(stage, firmware.project.config.converter)
    best = best_w(rows, stage.bypass_v, floor)
    available_j = np.trapezoid(best[scored], sky.time_s[scored])
    columns = dict(zip(TRACED, trace.T, strict=True))
    return Outcome(
        100 * (1 - (joules[-1] - joules[scored][0]) / available_j),
        *peaks,
        [(time_s, Fault(fault)) for time_s, state, fault in stops if state == TRIPPED],
        [time_s for time_s, state, _ in stops if state != TRIPPED],
        columns | {"best_w": np.interp(columns["time_s"], sky.time_s, best)},
    )


def _fine_times_s(sky):
    """So close that the best power is a straight line between them: the light moves by 1.5 %."""
    light = np.log(np.maximum(sky.sun_w_m2[:, None, None] * sky.shares, 5))
    pieces = np.ceil(np.abs(np.diff(light, axis=0)).max((1, 2)) / 0.015).astype(int) + 1
    spans = zip(sky.time_s, sky.time_s[1:], pieces + 1, strict=False)
    return np.concatenate([np.linspace(*span) for span in spans])


def _stage(project, board, unplugged_s):
    config = project.config
    converter, battery, limits = config.converter, config.battery, config.limits
    buck = converter.topology == "buck"
    full_a = limits.i_out_limit_a if buck else limits.i_pv_limit_a
    values = {
        "period_s": 1 / converter.switching_hz,
        "tick_s": 1 / converter.tick_hz,
        "latency_s": (board.latency_ticks - 1e-6) / converter.tick_hz - 1 / converter.switching_hz,
        "duty_offset": board.duty_offset,
        "dead_share": converter.dead_time_ns * 1e-9 * converter.switching_hz,
        "henry": converter.inductance_uh * 1e-6 * board.inductance,
        "softening_per_a2": board.inductance_drop / (1 - board.inductance_drop) / full_a**2,
        "ohm": converter.resistance_mohm / 1000,
        "diode_v": converter.diode_drop_v,
        "c_in_f": converter.c_in_uf * 1e-6 * board.c_in,
        "c_in_ohm": board.esr_mohm / 1000,
        "c_out_f": converter.c_out_uf * 1e-6,
        "c_out_ohm": board.esr_mohm / 1000,
        "battery_v": battery.nominal_v,
        "battery_ohm": max(battery.resistance_mohm, 1) / 1000,
        "ripple_v": board.ripple * battery.nominal_v,
        "ripple_rad_s": math.tau * board.ripple_hz,
        "unplugged_s": unplugged_s,
        "tau_s": board.tau_ms / 1000,
        "bypass_v": project.panel.bypass_drop_v,
        "bow_lsb": board.bow_lsb,
        "spike_rate": board.spike_rate,
        "spike_lsb": board.spike_lsb,
    }
    top_count = 2**project.config.sensors.adc_bits - 1
    floats = {name: float(value) for name, value in values.items()}
    return Stage(buck=buck, pwm_counts=PWM_COUNTS, top_count=top_count, **floats)


def _floor(stage, converter):
    """The panel's voltage at the highest duty, as volts and ohms."""
    duty = converter.duty_max + stage.duty_offset
    if not stage.buck:
        return (1 - duty) * (stage.battery_v + stage.diode_v), stage.ohm
    in_diode = min(2 * stage.dead_share, 1 - duty) if converter.synchronous else 1 - duty
    ohm = stage.ohm + stage.battery_ohm + duty * (1 - duty) * stage.c_in_ohm
    return (stage.battery_v + in_diode * stage.diode_v) / duty, ohm / duty**2


def _sensors(firmware, board, stage):
    sensors, counts = np.zeros((len(CHANNELS), 7)), stage.top_count + 1
    for name in firmware.channels:
        errors = getattr(board, name, board.current)
        scale = getattr(firmware.project.config.sensors, f"{name}_full_scale_{UNITS[name[0]]}")
        zero = counts / 2 if name in ("i_inductor", "i_out") else 0
        span, filter_s = counts - zero, errors.filter_us * errors.filter_scale * 1e-6
        smoothing = -math.expm1(-stage.period_s / max(filter_s, 1e-9))
        sensors[CHANNELS.index(name)] = (
            scale / span, zero, errors.gain, errors.offset * span, errors.drift * span, smoothing,
            errors.noise_lsb,
        )  # fmt: skip
    return sensors


def _ntc_counts(degc, top_count):
    """10 kΩ with B = 3435 K, under 10 kΩ."""
    ratio = np.exp(3435 * (1 / (degc + 273.15) - 1 / 298.15))
    return np.round((top_count + 1) * ratio / (1 + ratio)).astype(np.uint16)
