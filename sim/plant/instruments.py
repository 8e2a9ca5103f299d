"""Turn a config's channels and a plant's errors into the sensors of the compiled loop."""

import math
from collections.abc import Sequence

import numpy as np

from mpptgen.config import Config
from mpptgen.hardware.channels import SensorChannel, sample_channels
from mpptgen.sim.physics.sensors import FILTER_WEIGHTS, SENSOR, WEATHER, Sensors, filter_weights
from mpptgen.sim.plant.parameters import AdcSensor, Plant

INT32_MAX = 2**31 - 1
BENDS = 4  # of the ADC's non-linearity, over its range
# Quantities that only an event changes, and the key of the plant that holds each.
STEADY = {
    "temp_battery": "battery_degc",
    "temp_heatsink": "heatsink_degc",
    "charge_allowed": "bms_allows",
}


def build_sensors(
    config: Config,
    plant: Plant,
    quantities: Sequence[str],
    last_sample: Sequence[int],
    step_s: float,
) -> Sensors:
    """The sensors of these quantities. A current that has none reads 0.

    Those of STEADY go with the weather's, as an offset.
    """
    rows = []
    for member, channel in enumerate(sample_channels(config)):
        row = {"member": member} | _sensor(config, plant, channel, last_sample[member], step_s)
        if channel.quantity in quantities and (channel.is_fitted(config) or channel.unit != "A"):
            rows.append(row | {"quantity": quantities.index(channel.quantity)})
        elif channel.quantity in STEADY and quantities == WEATHER:
            counts = row.pop("counts_per_unit", 0) * getattr(plant, STEADY[channel.quantity])
            rows.append(row | {"offset_counts": row["offset_counts"] + counts})
    return np.array([tuple(row.get(key, 0) for key in SENSOR.names or ()) for row in rows], SENSOR)


def _sensor(
    config: Config, plant: Plant, channel: SensorChannel, last_reading: int, step_s: float
) -> dict[str, float]:
    sensor, full_scale = getattr(plant, channel.quantity), channel.full_scale(config)
    low, high, per_unit = -INT32_MAX, INT32_MAX, float(channel.per_unit)
    errors = {"offset_counts": 0.0, "noise_counts": 0.0}
    if full_scale:
        span = 2**config.sensors.adc_bits
        low = -span // 2 if channel.signed else 0
        high, per_unit = low + span - 1, (low + span) / full_scale
        errors = _adc_errors(config, plant, sensor, full_scale * per_unit)
    per_count_q16 = round(channel.per_unit / per_unit * 2**16)
    declared_us = config.sensors.i_filter_us if channel.unit == "A" else config.sensors.v_filter_us
    filter_us = (declared_us or sensor.filter_us) * sensor.filter_scale if full_scale else 0.0
    fixed = {"lowest_count": low, "highest_count": high, "sample_per_count_q16": per_count_q16}
    lag = dict(zip(FILTER_WEIGHTS, filter_weights(1e-6 * filter_us / step_s), strict=True))
    if sensor.reads is not None:
        return lag | fixed | {"offset_counts": sensor.reads * per_unit}
    if sensor.stuck:
        return lag | fixed | {"offset_counts": last_reading / per_count_q16 * 2**16}
    errors["offset_counts"] += sensor.offset * per_unit
    errors["noise_counts"] = math.hypot(errors["noise_counts"], sensor.noise * per_unit)
    return lag | fixed | errors | {"counts_per_unit": sensor.gain * per_unit}


def _adc_errors(
    config: Config, plant: Plant, sensor: AdcSensor, full_scale_counts: float
) -> dict[str, float]:
    """A plant's LSB is that of 12 bits, so that it means the same on every ADC."""
    span = 2**config.sensors.adc_bits
    lsb = span / 2**12
    noise_counts = config.sensors.noise_lsb if sensor.noise_lsb is None else sensor.noise_lsb * lsb
    return {
        "offset_counts": sensor.offset_share * full_scale_counts,
        "drift_counts": sensor.drift_share * full_scale_counts,
        "noise_counts": noise_counts * plant.noise_scale,
        "spike_counts": sensor.spike_lsb * lsb,
        "spike_rate": sensor.spike_rate,
        "bend_counts": plant.adc_nonlinearity_lsb * lsb,
        "bends_per_count": BENDS / span,
    }
