"""The limits that a config leaves out follow from its battery, panel and sensors.

Each is the least of a few bounds, and remembers the key that set it.
"""

from typing import NamedTuple

import numpy as np

from mpptgen.config import Config
from mpptgen.config.hardware import MOST_CHARGING_A
from mpptgen.config.stated import unstated, value_of
from mpptgen.hardware.boards import board_of
from mpptgen.hardware.channels import I_INDUCTOR, I_OUT
from mpptgen.hardware.charging import Pack
from mpptgen.hardware.stages import stage_of
from mpptgen.panel import Panel

TRIP_OVER_FULL = 25 / 24
MOST_TRIP_OVER_FULL = 1.15
TRIP_OVER_NOISE = 12  # the current is cut half way to the trip, which noise must not reach
LIMIT_OVER_I_SC = 1.18  # the sun beside a bright cloud
TRIP_OVER_LIMIT = 1.24
# Shares of the current sensor's full scale: its errors and the stage's ripple do not shrink with
# the panel.
LEAST_LIMIT_ROOM, LEAST_TRIP_ROOM, HIGHEST_TRIP = 0.05, 0.15, 0.9
HIGHEST_LIMIT = 0.95  # of the inductor's or the output's sensor, which may clip below the trip
RIPPLE_ROOM = 0.75  # between limit and trip: half the ripple, with a soft inductor
ROOM_FOR_NOISE = 1.4  # times that, in a derived limit: a small inductor also passes more noise
CHARGING_OVER_RATING = 4 / 3  # of Voc x Isc, into an empty battery
CHARGING_A_PER_AH = 0.5


class Bound(NamedTuple):
    value: float
    source: str  # the key that it follows from


def limit_values(config: Config, panel: Panel) -> dict[str, float]:
    return {name: bound.value for name, bound in _limits(config, panel).items()}


def signed_scales(config: Config, panel: Panel, side: str) -> list[str]:
    """The keys of the inductor's and the output's sensors, if they carry that side's current."""
    sides = {"inductor": stage_of(config, panel).inductor_side, "output": "out"}
    keys = {"inductor": I_INDUCTOR.full_scale_key, "output": I_OUT.full_scale_key}
    return [f"sensors.{keys[name]}" for name in config.sensors.currents if sides.get(name) == side]


def quoted(config: Config, panel: Panel, key: str) -> str:
    """A key and its value for a message; a derived limit says what to change instead."""
    if not key.startswith("limits."):
        return f"{key} = {value_of(config, key):g}"
    value, source = _limits(config, panel)[key.removeprefix("limits.")]
    return f"{key} = {value:g}" + (f" (from {source})" if source != key else "")


def clipping(config: Config, panel: Panel) -> str | None:
    """What the tighter current limit of a completed config turns away at STC, if anything."""
    limits, battery, stc = config.limits, config.battery, panel.key_points()
    voltages = np.linspace(stc.v_oc, stc.v_mp, 200)  # a limit holds the panel above its peak
    currents = panel.diode(1000, 25).current(voltages)
    output_v = battery.nominal_v
    if battery.kind == "resistor" and battery.load_ohm:
        output_v = limits.i_out_limit_a * battery.load_ohm
    allowed_w, key = min(
        (float(np.interp(limits.i_pv_limit_a, currents, currents * voltages)), "i_pv_limit_a"),
        (limits.i_out_limit_a * output_v, "i_out_limit_a"),
    )
    if (lost := 1 - allowed_w / float(stc.p_mp)) < 0.0005:
        return None
    return (
        f"{quoted(config, panel, f'limits.{key}')} clips {100 * lost:.1f} % of the panel's power "
        f"in full sun: {allowed_w:.4g} W are left of {stc.p_mp:.4g} W."
    )


def _limits(config: Config, panel: Panel) -> dict[str, Bound]:
    given = config.limits.model_dump(exclude_unset=True)
    stated = {name: Bound(value, f"limits.{name}") for name, value in given.items()}
    currents = _panel_limits(config, panel, stated) | _charging_limits(config, panel, stated)
    derived = _voltage_limits(config) | currents
    if ratings := board_of(config).ratings:
        for name in derived.keys() - {"v_out_limit_v"}:
            derived[name] = min(derived[name], Bound(ratings.most(name), "the board's rating"))
    return derived | stated


def _voltage_limits(config: Config) -> dict[str, Bound]:
    battery, sensors = config.battery, config.sensors
    noise_v = sensors.v_out_full_scale_v / 2**sensors.adc_bits * max(sensors.noise_lsb, 1)
    if pack := Pack.of(config):
        limit_v = pack.value("limits.v_out_limit_v")
        # A lower limit leaves the trip where it is: the battery may come to us fuller than that.
        full_v = max(limit_v, pack.volts(pack.chemistry.full_v))
        full_v = min(full_v, battery.max_v)
        room_v = max(pack.volts(pack.chemistry.trip_margin_v), TRIP_OVER_NOISE * noise_v)
        return {
            "v_out_limit_v": Bound(limit_v, "battery.cells"),
            "v_out_trip_v": Bound(round(full_v + room_v, 2), "battery.cells"),
        }
    trip_v = max(TRIP_OVER_FULL * battery.max_v, battery.max_v + TRIP_OVER_NOISE * noise_v)
    trip_v = min(trip_v, 0.99 * MOST_TRIP_OVER_FULL * battery.max_v)
    return {
        "v_out_limit_v": Bound(battery.max_v, "battery.max_v"),
        "v_out_trip_v": _bound(trip_v, "battery.max_v"),
    }


def _charging_limits(config: Config, panel: Panel, stated: dict[str, Bound]) -> dict[str, Bound]:
    battery, stc = config.battery, panel.key_points()
    read_a = _highest_reading_a(config, panel) / LIMIT_OVER_I_SC  # Isc, or more on a coarse sensor
    rating_w = CHARGING_OVER_RATING * float(stc.v_oc) * read_a
    if stage_of(config, panel).inductor_side == "out":  # all of it passes through the inductor
        rating_w = LIMIT_OVER_I_SC * float(stc.v_mp) * read_a
    bounds = [_bound(rating_w / battery.min_v, "the panel"), *_sensor_bounds(config, panel, "out")]
    bounds.append(Bound(MOST_CHARGING_A, "the controller's range"))
    if battery.kind == "battery" and not unstated(config, ["battery.capacity_ah"]):
        pack = Pack.of(config)
        rate = pack.chemistry.rate.usual if pack else CHARGING_A_PER_AH
        bounds.append(_bound(rate * battery.capacity_ah, "battery.capacity_ah"))
    room_a = _ripple_room_a(config, panel, "out")
    if trip := stated.get("i_out_trip_a"):
        bounds.append(_below(trip, room_a))
    # A lower limit leaves the trip where it is: the ripple and the sensor's errors do not shrink.
    working = max(bounds[0], stated.get("i_out_limit_a", bounds[0]))
    for sensor in _sensor_bounds(config, panel, "out"):
        working = min(working, max(sensor, stated.get("i_out_limit_a", sensor)))
    return {"i_out_limit_a": min(bounds), "i_out_trip_a": _above(working, room_a)}


def _panel_limits(config: Config, panel: Panel, stated: dict[str, Bound]) -> dict[str, Bound]:
    is_sensed = "panel" in config.sensors.currents
    full_scale_a = config.sensors.i_pv_full_scale_a * is_sensed
    sunny = _bound(_highest_reading_a(config, panel), "the panel")
    # A lower limit leaves the trip where it is: the panel still gives Isc while Cin charges.
    working = max(sunny, stated.get("i_pv_limit_a", sunny))
    ripple_a = _ripple_room_a(config, panel, "pv")
    trips = [_above(working, max(ripple_a, LEAST_TRIP_ROOM * full_scale_a))]
    trips += [_bound(HIGHEST_TRIP * full_scale_a, "sensors.i_pv_full_scale_a")] * is_sensed
    trip = stated.get("i_pv_trip_a") or min(trips)
    limit = min(sunny, _below(trip, ripple_a), *_sensor_bounds(config, panel, "pv"))
    return {"i_pv_limit_a": limit, "i_pv_trip_a": trip}


def _highest_reading_a(config: Config, panel: Panel) -> float:
    i_sc, is_sensed = float(panel.key_points().i_sc), "panel" in config.sensors.currents
    room_a = LEAST_LIMIT_ROOM * config.sensors.i_pv_full_scale_a * is_sensed
    return max(LIMIT_OVER_I_SC * i_sc, i_sc + room_a)


def _sensor_bounds(config: Config, panel: Panel, side: str) -> list[Bound]:
    keys = signed_scales(config, panel, side)
    return [_bound(HIGHEST_LIMIT * value_of(config, key), key) for key in keys]


def _ripple_room_a(config: Config, panel: Panel, side: str) -> float:
    stage = stage_of(config, panel)
    return ROOM_FOR_NOISE * RIPPLE_ROOM * stage.ripple_a * (stage.inductor_side == side)


def _above(limit: Bound, room_a: float) -> Bound:
    """The trip for a limit. A ripple too large for that is refused elsewhere."""
    trip_a = max(TRIP_OVER_LIMIT * limit.value, limit.value + min(room_a, limit.value))
    return _bound(trip_a, limit.source)


def _below(trip: Bound, room_a: float) -> Bound:
    limit_a = min(trip.value / TRIP_OVER_LIMIT, trip.value - min(room_a, trip.value / 3))
    return _bound(limit_a, trip.source)


def _bound(value: float, source: str) -> Bound:
    return Bound(float(f"{value:.3g}"), source)
