"""The observer's model and the loop's gains, in the formats of docs/control-law.md."""

import math

from mpptgen.control.hardware import Hardware
from mpptgen.control.loop_model import Gains
from mpptgen.control.setting import Q12, Setting, Settings, array, fixed
from mpptgen.errors import InputError
from mpptgen.hardware.channels import V_PV

MOST_GAIN = (1 << 19) - 1  # of mppt_scale()
NEVER = 1 << 24
# At each level of the gain schedule: the share of the current limit that slewing may take from
# Cin, and the innovation that calls for the next level, as a share of the LC's full swing.
SLEW_SHARES = (1.0, 0.25, 0.03)
UNSEEN_RISES = (0.025, 0.04, 0.075)  # of the output's trip level: lag looks like a rise
MEAN_MISFITS, BURST_MISFITS = (0.012, 0.025, math.inf), (0.07, 0.1, math.inf)
# The duty may pass its mean over PACE_S by what moves the panel through this share of that swing.
HEADROOMS, PACE_S = (0.7, 0.3, 0.15), 1.5e-3
SLOW_LAG_S = 4.5e-4  # undeclared: it calls for the last level, and half of it for the second


def loop_settings(hardware: Hardware) -> Settings:
    levels = [_gains(hardware, level, gains) for level, gains in enumerate(hardware.loop.levels)]
    settings = _model(hardware) | _sinking(hardware) | _pace(hardware)
    settings |= array("gains", levels)
    if any(abs(s.value) > MOST_GAIN for name, s in settings.items() if "_q1" in name):
        converter = hardware.config.converter
        raise InputError(
            f"at converter.tick_hz = {converter.tick_hz}, converter.inductance_uh = "
            f"{converter.inductance_uh:g} and converter.c_in_uf = {converter.c_in_uf:g} are beyond "
            "the loop's fixed-point range: L x tick_hz must be 0.008 to 120 ohm, and Cin x "
            "tick_hz at least 0.008 S"
        )
    return settings


def _swing(hardware: Hardware) -> tuple[float, float]:
    """The inductor's trip current in mA, and the mV that it would swing Cin by."""
    circuit, trip_ma = hardware.circuit, 1000 * hardware.stage.inductor_trip_a
    return trip_ma, trip_ma * math.sqrt(circuit.inductance_h / circuit.c_in_f)


def _swing_mv(hardware: Hardware) -> float:
    """The same for the pace: the cells' capacitance gives that current for less."""
    return min(_swing(hardware)[1], 0.3 * hardware.v_mp_mv)


def _noise(hardware: Hardware) -> float:
    """Of the innovation that is watched, in mA or mV."""
    circuit = hardware.circuit
    if circuit.measures_inductor:
        return hardware.loop_noise_ma * (1 + 1.4 * circuit.lead_ticks(circuit.i_filter_s))
    return hardware.channel_noise(V_PV) * (1 + 1.4 * circuit.lead_ticks(circuit.v_filter_s))


def _model(hardware: Hardware) -> Settings:
    config, circuit, stage = hardware.config, hardware.circuit, hardware.stage
    response, (trip_ma, swing_mv) = circuit.response(), _swing(hardware)
    sensed_ma = 1000 * (hardware.currents[0].full_scale(config) or 0)
    boundary_ma = 500 * stage.ripple_a
    limit_ma = 1000 * stage.inductor_limit_a
    peak_ma = max(trip_ma - boundary_ma, limit_ma)
    highest_mv = 2500 * max(config.limits.v_out_trip_v, stage.highest_panel_v)
    # Quick enough for an inverter's ripple, unless that would let a filter's lead add much noise.
    follows = 0.45 * min(1e4 * circuit.tick_s, 1) ** 0.5
    follows /= 1 + circuit.lead_ticks(circuit.v_filter_s) / 3
    # Nor so quick that half a percent of noise on that reading would stir a small inductor much.
    stirred_ma = 5 * config.battery.nominal_v * hardware.shares[1] * response[1, 1]
    follows = min(follows, max(0.016 * trip_ma / stirred_ma, follows / 3))
    return {
        "resistance_q12": fixed(Q12 * circuit.resistance_ohm, "in the inductor's path, ohm"),
        "inductance_q12": fixed(
            Q12 * circuit.inductance_h / circuit.tick_s, "L over the tick, V/A"
        ),
        "per_c_in_q12": fixed(Q12 * circuit.tick_s / circuit.c_in_f, "the tick over Cin, V/A"),
        "voltage_step_q12": fixed(Q12 * response[0, 0], "the LC's response in a tick: V/A"),
        "inductor_step_q12": fixed(Q12 * response[1, 1], "A/V"),
        "coupling_q12": fixed(Q12 * response[1, 0] / circuit.share, "A/A and V/V"),
        "output_gain_q12": fixed(Q12 * follows, "how quickly the output is followed"),
        "output_slope_gain_q12": fixed(Q12 * follows**2 / 3 * circuit.is_damped, "and its slope"),
        "innovation_bound_mv": fixed(
            max(0.3 * swing_mv, 0.05 * hardware.v_mp_mv), "the most that one reading corrects"
        ),
        "proving_misfit": fixed(
            0.025 * (2 * trip_ma if circuit.measures_inductor else swing_mv) + 3 * _noise(hardware),
            "an innovation that proves the readings",
        ),
        "per_output_q12": fixed(Q12 / hardware.shares[1], "inductor over output current"),
        "span_shift": fixed(max(math.ceil(math.log2(highest_mv)) - 17, 0), "fits mV in 17 bits"),
        "ripple_q12": fixed(
            Q12 / (2 * circuit.inductance_h * config.converter.switching_hz),
            "half the ripple over voltage x duty, A/V",
        ),
        "most_boundary_ma": fixed(1.3 * boundary_ma + 1, "conduction is continuous above this"),
        "least_flow_ma": fixed(
            1.4 * boundary_ma * min(1.2 * circuit.share, 1), "that goes on while Cin fills"
        ),
        "bias_per_trim_q8": fixed(
            256 * min(circuit.inductance_h * config.converter.switching_hz, 2000),
            "V/A at the boundary",
        ),
        "most_trim_ma": fixed(boundary_ma + 0.03 * sensed_ma, "error of a discontinuous current"),
        "peak_inductor_ma": fixed(peak_ma, "the most that is asked for"),
        "braking_ma": fixed((limit_ma + peak_ma) / 2, "a reading above this lowers the duty"),
    }


def _sinking(hardware: Hardware) -> Settings:
    """A current that should not flow yet. With the panel's sensor alone, only Cin shows it."""
    circuit, (trip_ma, swing_mv) = hardware.circuit, _swing(hardware)
    sinking_mv = 0.05 * swing_mv
    if not circuit.measures_inductor:
        stray_ma = max(0.08 * trip_ma, 300 * hardware.stage.ripple_a)  # L may be smaller
        drawn_mv = stray_ma * circuit.share * circuit.tick_s / circuit.c_in_f
        sinking_mv = min(sinking_mv, drawn_mv / hardware.loop.levels[0].voltage_by_voltage)
    showing_ticks = min(1 / (circuit.ring_rad * circuit.share), hardware.ticks(4e-4))
    return {
        "sinking_mv": fixed(sinking_mv, "an innovation that shows a stray current"),
        "showing_ticks": fixed(max(math.floor(showing_ticks), 1), "for that current to build up"),
    }


def _pace(hardware: Hardware) -> Settings:
    circuit = hardware.circuit
    filling_s = circuit.c_in_f * hardware.open_circuit_ohm * (not circuit.measures_inductor)
    # A small swing gets a shorter mean, unless Cin would then give up much current.
    emptying_s = circuit.c_in_f * _swing_mv(hardware) / hardware.i_mp_ma
    mean_s = min(max(PACE_S * _swing_mv(hardware) / (0.3 * hardware.v_mp_mv), emptying_s), PACE_S)
    usual_s, slow_s = 0.3 * circuit.i_filter_s + 0.1 * filling_s, max(SLOW_LAG_S, 0.7 * filling_s)
    return {
        "pace_share_q12": fixed(Q12 * min(circuit.tick_s / mean_s, 0.5), "of the duty's mean"),
        "lag_test_ma": fixed(0.125 * hardware.i_mp_ma, "the least current that times the sensors"),
        "lag_window_ticks": fixed(
            max(hardware.ticks(max(0.002, 5 * filling_s)), 4), "half of the time that it is cut for"
        ),
        "usual_lag_q4": fixed(16 * (0.5 + hardware.ticks(usual_s)), "ticks that do no harm"),
        "slow_lag_q4": fixed(16 * max(hardware.ticks(slow_s), 2), "more calls for the last level"),
    }


def _gains(hardware: Hardware, level: int, gains: Gains) -> Settings:
    circuit, (trip_ma, swing_mv) = hardware.circuit, _swing(hardware)
    limit_ma = 1000 * hardware.config.limits.i_pv_limit_a
    share = SLEW_SHARES[level] if circuit.is_damped else 0.05 / circuit.ring_rad
    slew_mv = min(share * limit_ma * circuit.tick_s / circuit.c_in_f, 0.08 * hardware.v_mp_mv)
    misfit = 1.4 * trip_ma if circuit.measures_inductor else swing_mv
    misfit *= 1 if circuit.is_damped else math.inf
    high_mv = max(hardware.v_mp_mv, 1000 * hardware.config.battery.nominal_v)
    swing_duty = _swing_mv(hardware) / high_mv
    headroom = HEADROOMS[level if circuit.is_damped else max(level, 1)]  # a step would ring

    def explained(value: float, about: str) -> Setting:
        return fixed(value, about * (level == 0))

    return {
        "slew_mv": fixed(max(slew_mv, 1), f"gains of level {level}: the reference's step a tick"),
        "headroom": explained(65536 * headroom * swing_duty, "of the duty over its mean"),
        "voltage_q12": explained(Q12 * gains.voltage, "voltage error to wanted current, A/V"),
        "drive_q12": explained(Q12 * gains.current, "that to inductor voltage, V/A"),
        "damping_q12": explained(Q12 * gains.current * circuit.is_damped, "of the LC, V/A"),
        "ceiling_share_q12": explained(Q12 * gains.ceiling_share, "of the room below the ceiling"),
        **{
            f"{name}_q{bits}": explained(max(2**bits * value, value > 0), "the observer's")
            for name, value in gains._asdict().items()
            if (bits := _OBSERVER_BITS.get(name))
        },
        "unseen_rise_mv": explained(
            UNSEEN_RISES[level] * hardware.shares[1] * 1000 * hardware.config.limits.v_out_trip_v,
            "of a still output reading, that cuts the current",
        ),
        "most_mean_misfit": explained(min(MEAN_MISFITS[level] * misfit, NEVER), "at this level"),
        "most_burst_misfit": explained(min(BURST_MISFITS[level] * misfit, NEVER), "briefly"),
    }


_OBSERVER_BITS = {
    "voltage_by_voltage": 12, "inductor_by_voltage": 12, "panel_by_voltage": 12,
    "bias_by_voltage": 16, "current_by_current": 12, "panel_by_current": 12,
    "bias_by_current": 16, "pulsed_by_voltage": 16,
}  # fmt: skip
