"""Settings of firmware/trackers/hybrid. docs/tracker-law.md has the equations that use them."""

import math

from mpptgen.control.hardware import POWER_PER_W, Hardware
from mpptgen.control.setting import Q12, Settings, fixed, tunable

Q16 = 65536


def hybrid_settings(hardware: Hardware, with_net: bool = True) -> Settings:
    v_mp_mv = hardware.v_mp_mv
    constant = tunable(0.93 * v_mp_mv, 0.8 * v_mp_mv, 1.05 * v_mp_mv, "Vmp, in the net's place")
    return {
        "constant_v_mp_mv": fixed(0, "0: the net predicts Vmp") if with_net else constant,
        **_dither(hardware),
        **_kalman(hardware),
        **_peak(hardware),
        **_probe(hardware),
        **_lookout(hardware),
    }


def _measures_panel(hardware: Hardware) -> bool:
    """If not, its current is rebuilt from Cin dv/dt, and is wrong while the voltage moves."""
    return "panel" in hardware.config.sensors.currents


def _i_noise_ma(hardware: Hardware) -> float:
    return hardware.noise(hardware.config.sensors.i_pv_full_scale_a)


def _power_noise(hardware: Hardware) -> float:
    """Of one sample, in half sun."""
    v_noise_mv = hardware.noise(hardware.config.sensors.v_pv_full_scale_v)
    noise_w = 1e-6 * math.hypot(
        _i_noise_ma(hardware) * hardware.v_mp_mv, v_noise_mv * hardware.i_mp_ma / 2
    )
    return max(POWER_PER_W * noise_w, 1)


def _dither(hardware: Hardware) -> Settings:
    settle_ticks = max(hardware.loop.settle_ticks, 3)
    count_q16 = Q16 * hardware.lsb(hardware.config.sensors.v_pv_full_scale_v) / hardware.v_mp_mv
    least_q16 = min(max(1.1 * count_q16, 30), 600)
    delays = 2 if _measures_panel(hardware) else 3.2
    window = 1.8 if settle_ticks < hardware.ticks(0.004) else 1  # a slow loop has no time to spare
    noise_q3 = 8 * _power_noise(hardware) * 2 / math.sqrt(2 * settle_ticks)
    return {
        "ms_per_tick_q12": fixed(Q12 / hardware.ticks(0.001), "the length of a tick"),
        "settle_ticks": fixed(settle_ticks, "the wait after a step of the dither is this ..."),
        "delays_to_settle_q4": tunable(16 * delays, 16, 96, "... or this many learnt loop delays"),
        "leads_to_settle_q8": tunable(256, 64, 1024, "... and this many of the current's lead"),
        "lags_to_settle_q8": tunable(512, 128, 1024, "... or of its lag"),
        "window_q12": tunable(
            window * Q12, Q12 / 2, 4 * Q12, "time spent measuring, over that wait"
        ),
        "response_noise_q3": fixed(noise_q3, "first guess of the noise in a dither cycle ..."),
        "i_noise_q4": fixed(16 * _i_noise_ma(hardware), "... and in a sample of the current, mA"),
        "dither_gain_q12": tunable(Q12, Q12 / 3, 3 * Q12, "dither amplitude per sigma of Vmp"),
        "dither_min_q16": tunable(least_q16, least_q16 / 2, 3 * least_q16, "its least, over Vmp"),
        "dither_max_q16": tunable(0.006 * Q16, 0.002 * Q16, 0.015 * Q16, "its most, over Vmp"),
        "sharp_dither_q12": tunable(0.6 * Q12, Q12 / 4, Q12, "its share on a sharp peak in shade"),
    }


def _kalman(hardware: Hardware) -> Settings:
    curvature = hardware.curvature
    return {
        "curvature": fixed(curvature, "of the power's peak in even light: -P'' V^2 / P"),
        "sharp_curvature": tunable(3 * curvature, curvature, 6 * curvature, "the same in shade"),
        "process_noise": tunable(30, 1, 600, "variance that Vmp gains in a ms"),
        "innovation_limit_q8": tunable(160, 100, 400, "a mean slope of this many sigma ..."),
        "inflation_gain": tunable(24, 4, 100, "... inflates the variance at this rate"),
        "sun_sigma_q12": tunable(30, 2, 1000, "Vmp moves by this share as the power doubles"),
        "shade_sigma_q12": tunable(150, 20, 4000, "the same in shade"),
        "landing_sigma_q16": fixed(0.015 * Q16, "sigma of Vmp after a move to another peak"),
    }


def _peak(hardware: Hardware) -> Settings:
    v_ratio = hardware.v_mp_mv / hardware.v_oc_mv
    lift = 0.62 * (1 / v_ratio - 1) * Q12
    even = 1.06 * hardware.i_sc_ma / hardware.i_mp_ma
    return {
        "per_substring_q12": fixed(Q12 / hardware.panel.substrings, "1 / bypass diodes"),
        "trim_bound_mv": fixed(0.45 * hardware.v_mp_mv, "the largest learnt error of the net"),
        "learning_q16": tunable(65, 8, 520, "share of the net's error that is learnt in a ms"),
        "lift_q12": tunable(lift, lift / 2, lift * 2, "shade lifts Vmp by at most this share"),
        "even_current_q12": fixed(Q12 * even, "in even light, Isc / Imp is below this"),
        "v_mp_per_v_oc_q12": fixed(Q12 * (v_ratio + 0.02), "to check the thermometer by"),
    }


def _probe(hardware: Hardware) -> Settings:
    give_up, delays, overshoot = (0.75, 0.3, 1) if _measures_panel(hardware) else (0.45, 1, 0.5)
    return {
        "i_brightest_ma": fixed(hardware.i_brightest_ma, "no peak carries more current"),
        "overshoot_q4": tunable(16 * overshoot, 1, 32, "a probe aims past its goal by this share"),
        "close_lead_q8": tunable(46, 8, 100, "a probe measures a peak less far behind than this"),
        "give_up_q8": fixed(256 * give_up, "and turns back early if it cannot find this share"),
        "probe_delays_q4": tunable(16 * delays, 1, 64, "loop delays to wait at each stop ..."),
        "probe_leads_q8": tunable(160, 64, 1024, "... and this many of the current's lead or lag"),
        "power_full": fixed(hardware.power, "at STC; every power is in 1.024 mW"),
        "power_dark": fixed(hardware.power_dark, "a smaller power counts as none"),
        "power_dim": fixed(6 * _power_noise(hardware), "below this a probe sees only noise"),
    }


def _lookout(hardware: Hardware) -> Settings:
    rung_mv = hardware.v_mp_mv / min(hardware.panel.substrings, 5)  # more substrings lift it more
    return {
        "us_per_tick_q4": fixed(16 / hardware.ticks(1e-6), "the length of a tick"),
        "routine_ms": fixed(120_000, "of full sun, between probes of the whole curve"),
        "shade_lift_mv": tunable(
            0.08 * rung_mv,
            0.03 * rung_mv,
            0.2 * rung_mv,
            "Vmp this far off the net's is a sign of shade ...",
        ),
        "more_lift_mv": tunable(
            0.03 * rung_mv,
            0.01 * rung_mv,
            0.15 * rung_mv,
            "... and this much more, of a change in it",
        ),
        "onset_q12": tunable(16, 8, 200, "in shade, a first change of power that starts a probe"),
        "power_change_q8": tunable(30, 4, 100, "and a change that always does"),
        "patience_q8": tunable(300, 64, 1024, "a smaller one waits 1000 x this x a probe's cost"),
        "rest_ms": tunable(30, 5, 200, "least time between probes"),
        "alert_ms": tunable(250, 50, 1000, "from a move to another peak to the next probe"),
        "quiet_ms_per_us_q4": tunable(256, 16, 400, "time between probes, over their cost ..."),
        "up_ms": tunable(700, 100, 3000, "... but at least this, upward"),
        "down_ms": tunable(15_000, 1000, 60_000, "... and downward"),
    }
