"""What the readings may be and how fast they may change, and the cross-checks between them."""

import math

from mpptgen.control.hardware import Hardware
from mpptgen.control.setting import Q12, Settings, array, fixed
from mpptgen.hardware.channels import I_OUT, V_OUT, V_PV, SensorChannel

MOST_OFFSET = 0.06  # of full scale
CLIP_S = 0.02  # for which a sensor may sit at the end of its range, below the trip level
UNBOUNDED = 1 << 20


def sensor_settings(hardware: Hardware) -> Settings:
    channels = [_channel(hardware, channel) for channel in hardware.channels]
    return array("channel", channels) | _panel(hardware) | _cross_checks(hardware)


def _channel(hardware: Hardware, channel: SensorChannel) -> Settings:
    config, circuit = hardware.config, hardware.circuit
    full_scale = 1000 * (channel.full_scale(config) or 0)
    is_current = channel.unit == "A"
    key = hardware.stage.trip_keys.get(channel)
    trip = 1000 * (getattr(config.limits, key) if key else hardware.stage.highest_panel_v)
    clip = full_scale - 2 * hardware.lsb(full_scale / 1000) * (1 + channel.signed)
    clips = is_current and clip < trip
    beyond = 1.15 * trip if channel == V_OUT else min(trip, 1.08 * clip)
    rise, fall = _most_changes(hardware, channel)
    least_spike = 0.01 * (full_scale if is_current else hardware.v_mp_mv)
    least_spike *= 4 if channel.signed else 1  # the loop itself stirs these
    lead = circuit.lead_ticks(circuit.i_filter_s if is_current else circuit.v_filter_s)
    return {
        "highest": fixed(min(trip, clip), f"{channel.about}: trips from here"),
        "clip_ticks": fixed(hardware.ticks(CLIP_S) * clips, "later, if the sensor clips first"),
        "beyond": fixed(beyond, "what it is then taken for"),
        "lowest": fixed(-min(trip, full_scale) / 2, "a failed sensor from here"),
        "least_spike": fixed(fall / 2 if channel == V_OUT else least_spike, "in a tick"),
        "most_rise": fixed(rise, "faster is impossible"),
        "most_fall": fixed(fall, ""),
        "most_offset": fixed(MOST_OFFSET * full_scale * is_current, "that is zeroed"),
        "lead_q12": fixed(Q12 * lead, "ticks of the declared filter"),
    }


def _most_changes(hardware: Hardware, channel: SensorChannel) -> tuple[float, float]:
    """Up and down. A capacitor bounds them; a fall past the other bound is worth a restart."""
    limits, converter = hardware.config.limits, hardware.config.converter
    if channel == V_PV:
        rise_mv = 1500 * limits.i_pv_trip_a * hardware.circuit.tick_s / hardware.circuit.c_in_f
        rise_mv = min(max(rise_mv, 0.12 * hardware.v_mp_mv), UNBOUNDED)
        return rise_mv, min(rise_mv, 0.18 * hardware.v_mp_mv)
    if channel == V_OUT:
        rise_mv = 1e9 * limits.i_out_trip_a / (converter.tick_hz * converter.c_out_uf)
        fall_mv = 80 * hardware.config.battery.nominal_v
        return min(max(rise_mv, fall_mv), UNBOUNDED), fall_mv
    # Out of the blue, the loop's current falls like this only if a wire has come off.
    return UNBOUNDED, 150 * limits.i_pv_limit_a if channel == hardware.currents[0] else UNBOUNDED


def _panel(hardware: Hardware) -> Settings:
    config, circuit = hardware.config, hardware.circuit
    highest_v = min(config.sensors.v_pv_full_scale_v, hardware.stage.highest_panel_v)
    c_in = circuit.c_in_f / circuit.tick_s
    c_out = 1e-6 * config.converter.c_out_uf * config.converter.tick_hz
    stored_ma = c_in * hardware.channel_noise(V_PV)
    if hardware.currents[0] == I_OUT:
        input_share, output_share = hardware.shares
        stored_ma = math.hypot(
            stored_ma, c_out * hardware.channel_noise(V_OUT) * input_share / output_share
        )

    def smoothing(noise_share: float, most: float) -> float:
        return Q12 * min(max(noise_share * hardware.i_mp_ma / stored_ma, 1 / 16), most)

    at_rest_mv = 0.002 * hardware.i_mp_ma * 0.009 / circuit.c_in_f
    return {
        "v_pv_max_mv": fixed(1000 * highest_v, "the tracker sees no more than this ..."),
        "i_pv_trip_ma": fixed(min(1000 * config.limits.i_pv_trip_a, 65535), "... and this"),
        "w_m2_per_ma_q12": fixed(Q12 * 1000 / hardware.i_mp_ma, "irradiance that Imp implies"),
        "c_in_q8": fixed(256 * c_in, "Cin over the tick, A/V"),
        "c_out_q8": fixed(256 * c_out * (hardware.currents[0] == I_OUT), "the same of Cout"),
        "inferred_smoothing_q12": fixed(smoothing(0.005, 1), "of an inferred panel current"),
        "hidden_smoothing_q12": fixed(smoothing(0.001, 1 / 8), "of one below the ADC's range"),
        "at_rest_mv": fixed(min(at_rest_mv, 0.02 * hardware.v_mp_mv), "of drift while zeroing"),
    }


def _cross_checks(hardware: Hardware) -> Settings:
    config, stage, circuit = hardware.config, hardware.stage, hardware.circuit
    battery, input_share = config.battery, hardware.shares[0]
    limit_ma, boundary_ma = 1000 * stage.inductor_limit_a, 500 * stage.ripple_a
    # Gain errors of both voltages, an offset of the duty, and a resistance twice as high.
    low_mv, high_mv = sorted([hardware.v_mp_mv, 1000 * battery.nominal_v])
    bias_mv = 0.07 * low_mv + 0.02 * high_mv + 0.5 * circuit.resistance_ohm * limit_ma
    if config.converter.synchronous:
        bias_mv += high_mv * 1e-9 * config.converter.dead_time_ns * config.converter.switching_hz
    unplugged_mv = 1000 * config.limits.i_pv_limit_a * circuit.ring_rad**-1 * circuit.tick_s
    unplugged_mv /= circuit.c_in_f * input_share
    c_in = circuit.c_in_f / circuit.tick_s
    shown_ma = 2 * (hardware.currents[0].full_scale(config) or 0)
    # A panel's sensor may hide its offset below its range, and Cin may be smaller than declared.
    hidden_ma = 3 * shown_ma * input_share if circuit.measures_inductor else 22 * shown_ma
    return {
        "bias_limit_mv": fixed(bias_mv, "voltages and duty may disagree by this much"),
        "bias_patience_ticks": fixed(
            max(hardware.ticks(0.05), 4 * hardware.loop.settling[-1]), "or by more, for this long"
        ),
        "surely_continuous_ma": fixed(2.5 * boundary_ma + 0.03 * limit_ma, "at this current"),
        "proving_ma": fixed(
            input_share * max(3.5 * boundary_ma + 0.06 * limit_ma, limit_ma / 4),
            "the most input current until they have agreed",
        ),
        "collapse_mv": fixed(
            max(min(1.5 * unplugged_mv, 0.7 * hardware.v_oc_mv), 0.5 * hardware.v_mp_mv),
            "no unplugged panel falls this far at once",
        ),
        "jitter_mv": fixed(
            1.5 * hardware.lsb(config.sensors.v_pv_full_scale_v), "a larger step back is noise"
        ),
        "swing_mv": fixed(0.1 * hardware.v_mp_mv, "Cin cannot move this far with no current ..."),
        "drift_q8": fixed(256 * hidden_ma / c_in, "... beyond what an offset hides, mV a tick"),
        "least_shown_ma": fixed(shown_ma, "less may be an offset"),
        "least_charge": fixed(0.025 * hardware.v_mp_mv * c_in, "mA x ticks that show a current"),
    }
