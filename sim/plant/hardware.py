"""Turn a config and a plant into the constants of the compiled loop."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mpptgen.config import Config
from mpptgen.config.battery import Battery
from mpptgen.hardware.boards import pwm_counts
from mpptgen.project import Project
from mpptgen.sim.physics.battery import Load
from mpptgen.sim.physics.bench import STATE, Bench
from mpptgen.sim.physics.cells import Cells
from mpptgen.sim.physics.circuit import Circuit, Quantities
from mpptgen.sim.physics.output import output_node
from mpptgen.sim.physics.sensors import ELECTRICAL, WEATHER
from mpptgen.sim.physics.stages.gates import BOOTSTRAP_LOCKOUT, Driver
from mpptgen.sim.physics.stages.topology import TOPOLOGIES
from mpptgen.sim.plant.batteries import (
    battery_curve,
    battery_ohm,
    state_of_charge,
    storage,
    surface_charge_v,
)
from mpptgen.sim.plant.instruments import build_sensors
from mpptgen.sim.plant.parameters import Plant
from mpptgen.sim.plant.source import IvCurve

MAX_RADIANS_PER_STEP = 1.05  # of the LC ring; its frequency is then right to 0.2 %
LEAST_PARTS = 4  # of a step that is run period by period
BUS_SIEMENS = 1e5
LEAST_SERIES_OHM = 0.01
ALL_CONDUCT_V_OC = 0.7  # above this share of Voc, no substring is bypassed
BOOTSTRAP_CHARGING_S = 1e-6  # its resistor times its capacitor


def build_hardware(
    project: Project, plant: Plant, last_sample: Sequence[int], holds_charge: bool
) -> Bench:
    config, converter = project.config, project.config.converter
    inductance_uh = converter.inductance_uh * plant.inductance_scale * (1 - plant.inductance_drop)
    shunted_uf = 1e6 * sum(_output_siemens(config.battery, plant)) / converter.tick_hz
    c_out_uf = converter.c_out_uf * plant.c_out_scale + shunted_uf
    per_uf = 1 / (converter.c_in_uf * plant.c_in_scale) + 1 / c_out_uf
    ring_rad_s = 1e6 * math.sqrt(per_uf / inductance_uh)
    steps = math.ceil(ring_rad_s / converter.tick_hz / MAX_RADIANS_PER_STEP)
    step_s = 1 / (converter.tick_hz * steps)
    parts = max(math.ceil(converter.switching_hz * step_s - 1e-9), LEAST_PARTS)
    return Bench(
        coarse=_circuit(project, plant, step_s),
        fine=_circuit(project, plant, step_s / parts),
        steps_per_tick=steps,
        parts_per_step=parts,
        tick_s=1 / converter.tick_hz,
        driver=_driver(config, plant),
        duty_delay_ticks=plant.duty_delay_ticks,
        lowest_v_pv=-float(project.panel.bypass_drop_v * project.panel.substrings),
        load=_load(config, plant, step_s, holds_charge),
        sensors=build_sensors(config, plant, ELECTRICAL, last_sample, step_s),
        weather_sensors=build_sensors(config, plant, WEATHER, last_sample, step_s),
    )


def _circuit(project: Project, plant: Plant, step_s: float) -> Circuit:
    config, converter = project.config, project.config.converter
    topology, limits = TOPOLOGIES[converter.topology], config.limits
    inductance_h = converter.inductance_uh * plant.inductance_scale * 1e-6
    full_a = limits.i_out_limit_a if topology.main_feeds else limits.i_pv_limit_a
    diode = project.panel.diode(1000, 25)
    v_oc = float(diode.nNsVth) * math.log(diode.photocurrent / diode.saturation_current)
    series_ohm = max(
        float(diode.resistance_series) * plant.resistance_series_scale, LEAST_SERIES_OHM
    )
    return Circuit(
        topology=topology,
        cells=Cells(
            tau_steps=plant.cell_tau_ms * 1e-3 / step_s,
            series_ohm=series_ohm,
            series_ohm_per_v=series_ohm / (ALL_CONDUCT_V_OC * v_oc),
            esr_ohm=plant.c_in_esr_mohm * 1e-3,
        ),
        c_in_siemens=converter.c_in_uf * plant.c_in_scale * 1e-6 / step_s,
        inductance_ohm=inductance_h / step_s,
        softening=plant.inductance_drop / (1 - plant.inductance_drop) / full_a**2,
        ripple_per_v=1 / (2 * inductance_h * converter.switching_hz),
        periods=converter.switching_hz * step_s,
        resistance_ohm=converter.resistance_mohm * plant.resistance_scale * 1e-3,
        diode_v=float(converter.diode_drop_v),
        output=output_node(
            step_s,
            converter.c_out_uf * plant.c_out_scale * 1e-6,
            plant.c_out_esr_mohm * 1e-3,
            sum(_output_siemens(config.battery, plant)),
        ),
    )


def _driver(config: Config, plant: Plant) -> Driver:
    converter = config.converter
    counts, tick_s = converter.pwm_counts or pwm_counts(config), 1 / converter.tick_hz
    return Driver(
        pwm_counts=counts,
        per_count=1 / counts,
        duty_offset=float(plant.duty_offset),
        synchronous=converter.synchronous,
        main_is_high_side=TOPOLOGIES[converter.topology].main_is_high_side,
        dead_time=converter.dead_time_ns * 1e-9 * converter.switching_hz,
        bootstrap_charge=tick_s / BOOTSTRAP_CHARGING_S,
        bootstrap_drain=(1 - BOOTSTRAP_LOCKOUT) * tick_s / (plant.bootstrap_hold_ms * 1e-3),
    )


def _load(config: Config, plant: Plant, step_s: float, holds_charge: bool) -> Load:
    battery, converter = config.battery, config.converter
    battery_siemens, load_siemens = _output_siemens(battery, plant)
    siemens, floor = battery_siemens + load_siemens, (0.0, 0.0, 0.0)
    if siemens:
        driver = _driver(config, plant)
        counts = round(converter.duty_max * driver.pwm_counts)
        duty = min(counts * driver.per_count + plant.duty_offset, 1.0)
        is_buck = TOPOLOGIES[converter.topology].main_feeds
        into, out_of = (duty, 1.0) if is_buck else (1.0, 1 - duty)  # over the inductor's current
        ohm = converter.resistance_mohm * plant.resistance_scale * 1e-3 + out_of**2 / siemens
        ohm += into * (1 - into) * plant.c_in_esr_mohm * 1e-3
        ohm += out_of * (1 - out_of) * plant.c_out_esr_mohm * 1e-3
        dead = 2 * driver.dead_time if converter.synchronous else 1.0
        drop_v = converter.diode_drop_v * min(dead, 1 - duty)
        floor = (out_of * battery_siemens / siemens / into, drop_v / into, ohm / into**2)
    return Load(
        storage(battery, plant, holds_charge),
        battery_siemens,
        float(plant.battery_ripple),
        math.tau * plant.battery_ripple_hz * step_s,
        *floor,
    )


def at_rest(config: Config, plant: Plant, curve: IvCurve) -> tuple[NDArray[Any], Quantities]:
    """One STATE, after the gates have long been off.

    The panel is at open circuit, but for a diode: a boost's lets it feed the output, and that of a
    buck's main switch lets the output feed it.
    """
    charge, diode_v = state_of_charge(config.battery, plant), config.converter.diode_drop_v
    battery_siemens, load_siemens = _output_siemens(config.battery, plant)
    siemens, draws = battery_siemens + load_siemens, TOPOLOGIES[config.converter.topology][0]
    surface_v = surface_charge_v(config.battery, plant)
    resting_v = float(np.interp(charge, *battery_curve(config.battery, plant))) + surface_v
    idle_v = resting_v * battery_siemens / siemens if siemens else 0.0
    surplus_a = curve.current - draws * siemens * np.maximum(curve.voltage - diode_v - idle_v, 0)
    v_pv = float(np.interp(0, -surplus_a, curve.voltage)) if curve.p_mp else 0.0
    if draws:
        v_out = max(idle_v, v_pv - diode_v)
        current = float(np.interp(v_pv, curve.voltage, curve.current)) if v_out > idle_v else 0.0
    else:
        v_pv, v_out, current = max(v_pv, idle_v - diode_v), idle_v, 0.0
    state = np.zeros(1, STATE)
    state["v_cin"] = state["v_cells"] = state["peak_v_pv"] = v_pv
    state["v_cout"] = state["peak_v_out"] = v_out
    state[["i_inductor", "i_valley", "i_drawn", "i_fed", "peak_i_inductor"]] = max(current, 0.0)
    state["state_of_charge"], state["polarization_v"] = charge, surface_v
    return state, Quantities(v_pv, current, v_out, current, current)


def _output_siemens(battery: Battery, plant: Plant) -> tuple[float, float]:
    """The conductances of the source and of the loads."""
    load = plant.load_w / battery.nominal_v**2
    if not plant.battery_connected:
        return 0.0, load
    if battery.kind == "resistor":
        return 0.0, load + 1 / (battery.load_ohm or math.inf)
    return BUS_SIEMENS if battery.kind == "bus" else 1 / battery_ohm(battery, plant), load
