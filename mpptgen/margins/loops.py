"""Run the emitted C at each operating point with a sweep injected, and work out its loop gain."""

import ctypes
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from mpptgen.checks.bench import on_the_bench
from mpptgen.checks.outcomes import steady as stays_steady
from mpptgen.control.hardware import Hardware
from mpptgen.losses import part_values, period_at, rated_point
from mpptgen.margins.injection import Sweep, Tap
from mpptgen.margins.law import Law, Steady, battery_siemens
from mpptgen.margins.points import OperatingPoint, charging_points, voltage_points
from mpptgen.margins.response import UNSTEADY, Floats, Margins, Response
from mpptgen.project import Project
from mpptgen.sim import NOMINAL, Plant, Scenario, constant, run_loop
from mpptgen.toolchain.host import HostController

LoopName = Literal["panel voltage", "charging"]
START_S = 1.0
RECOVERY_S = 5.0  # for gains that a rough start has made cautious to come back
TONES_PER_DECADE, SLOWEST_PER_TICK = 16, 4e-5  # a slower loop would take minutes to sweep
LOWEST_PER_TICK, HIGHEST_PER_TICK, HIGHEST_CHARGING_PER_TICK = 0.001, 0.47, 0.2
# Small enough to leave the gain schedule, the spike filter and the limits alone.
SWING_SHARE = 0.006  # of what the inductor's trip current would swing Cin by
PULSED_DUTY_SHARE, CHARGING_CURRENT_SHARE = 0.025, 0.08
TRIED_SHARES = (1, 0.3)  # of those amplitudes, if the sine itself upsets the controller


@dataclass(frozen=True)
class LoopMeasurement:
    loop: LoopName
    point: OperatingPoint
    measured: Response | None  # None if the converter would not stay at the point
    predicted: Response | None  # by the control law's equations
    margins: Margins
    predicted_margins: Margins | None
    is_recovering: bool = False  # unmeasured, as its gains were still on their way back


def measure_loops(project: Project, kind: HostController | None = None) -> list[LoopMeasurement]:
    """Twins of `kind`, by default the project's own controller, at every operating point."""
    analyser = _Analyser(project, kind or HostController(project))
    return [
        *(_recovered(analyser.voltage_loop, point) for point in voltage_points(project)),
        *(_recovered(analyser.charging_loop, point) for point in charging_points(project)),
    ]


def worst(measurements: Iterable[LoopMeasurement], margin: str = "phase_deg") -> LoopMeasurement:
    return min(measurements, key=lambda found: getattr(found.margins, margin))


def _recovered(
    measure: Callable[[OperatingPoint, float], LoopMeasurement], point: OperatingPoint
) -> LoopMeasurement:
    found = measure(point, 0)
    return measure(point, RECOVERY_S) if found.is_recovering else found


def _paused_while_filled(scenario: Scenario, tap: Tap) -> Scenario:
    """No real battery's voltage jumps, and the rush into Cout would be taken for a fault."""
    for event in scenario.events:
        if event.time_s > 0 and "battery_v" in event.changes:
            return scenario.at(event.time_s, tap.disarm).at(event.time_s + 0.1, tap.arm)
    return scenario


class _Analyser:
    def __init__(self, project: Project, kind: HostController) -> None:
        self._project, self._kind = project, kind
        self._hardware = Hardware(project.config, project.panel)
        self._law, self._tick_hz = Law(self._hardware), project.config.converter.tick_hz
        self._rated = rated_point(self._hardware.stage)

    def voltage_loop(self, point: OperatingPoint, wait_s: float = 0) -> LoopMeasurement:
        stage, circuit = self._hardware.stage, self._hardware.circuit
        i_pv = stage.panel.diode(point.poa_global, point.temp_cell).current(point.v_pv)
        period = period_at(stage, point.v_pv, point.battery_v, np.maximum(i_pv, 0))
        swing_v = stage.inductor_trip_a * math.sqrt(circuit.inductance_h / circuit.c_in_f)
        duty = SWING_SHARE * swing_v / period.switched_v.item()
        if period.valley_a.item() == 0:
            duty = PULSED_DUTY_SHARE * period.main.item()
        sweep = self._sweep(START_S + wait_s, LOWEST_PER_TICK, HIGHEST_PER_TICK)
        scenario = self._scenario(point, sweep)
        siemens = battery_siemens(self._project.config.battery)
        bench = self._bench(point)
        return self._measure("panel voltage", point, sweep, 65536 * duty, scenario, bench, siemens)

    def charging_loop(self, point: OperatingPoint, wait_s: float = 0) -> LoopMeasurement:
        """It starts on a battery that needs charge, which is then filled or swapped for a load."""
        config, target_v = self._project.config, self._charging_target_v(point)
        power_w = point.load_share * self._rated.power_w.item()
        current_a = power_w / target_v
        if point.resistance_scale is None:
            ohm, siemens = (target_v - point.battery_v) / current_a, current_a / target_v
            change = {"battery_connected": False, "load_w": siemens * config.battery.nominal_v**2}
        else:
            ohm = point.resistance_scale * config.battery.resistance_mohm / 1000
            current_a = min(current_a, (target_v - point.battery_v) / ohm)  # or it would be flat
            power_w = current_a * target_v
            siemens, change = (
                1 / ohm,
                {"battery_v": target_v - ohm * current_a},
            )
        # A stiff battery makes the loop slow: the law tells how slow, and so how long to wait.
        v_pv = 1.15 * point.v_pv
        guess = Steady(v_pv, power_w / v_pv, target_v, siemens, 0)
        band_hz = np.geomspace(1e-6, 0.1, 60) * self._tick_hz
        gain = np.abs(self._law.charging_loop(point, guess, band_hz).loop_gain)
        unity_hz = band_hz[np.argmax(gain < 1)]
        if point.resistance_scale and unity_hz < (least_hz := SLOWEST_PER_TICK * self._tick_hz):
            scale = 1.2 * least_hz / unity_hz  # more resistance leaves less margin
            name = f"{point.name.partition(',')[0]}, raised to {1000 * scale * ohm:.0f} mΩ"
            softer = point.resistance_scale * scale
            return self.charging_loop(point._replace(name=name, resistance_scale=softer), wait_s)
        lowest = min(unity_hz / self._tick_hz / 2, LOWEST_PER_TICK)
        start_s = 2 * START_S + 3 / unity_hz + wait_s
        sweep = self._sweep(start_s, lowest, HIGHEST_CHARGING_PER_TICK)
        room_v = (config.limits.v_out_trip_v - config.limits.v_out_limit_v) / 12
        tones_hz = sweep.cycles_per_tick * self._tick_hz
        error = self._law.charging_loop(point, guess, tones_hz).sensitivity
        amps_per_v = np.abs(error * self._law.charging_regulator(tones_hz))
        volts = np.minimum(CHARGING_CURRENT_SHARE * guess.i_pv / amps_per_v, room_v)
        scenario = self._scenario(point, sweep).at(START_S, None, **change)
        bench = self._bench(point, kind="battery", resistance_mohm=1000 * ohm)
        return self._measure("charging", point, sweep, 1000 * volts, scenario, bench, siemens)

    def _measure(
        self,
        loop: LoopName,
        point: OperatingPoint,
        sweep: Sweep,
        amplitude: float | Floats,
        scenario: Scenario,
        bench: Project,
        output_siemens: float,
    ) -> LoopMeasurement:
        at_duty, start_s = loop == "panel voltage", sweep.start / self._tick_hz
        plant, calm = self._plant(point), stays_steady(self._project, start_s, math.inf, "")
        for share in TRIED_SHARES:
            sine = sweep.sine(share * amplitude)
            tap = Tap(self._kind.twin(), round(1000 * point.v_pv), sine, at_duty, self._tick_hz)
            run = _paused_while_filled(scenario, tap)
            trace = run_loop(bench, tap, run, plant, trace_every=sweep.ticks // 3000 | 1).trace
            # A pause to zero a sensor, or a change of gains, spoils the tone that it falls in.
            level = int(np.bincount(tap.level[sweep.start :]).argmax())
            running = (tap.duty > 0) & (tap.level == level)
            clean = np.array([running[span].all() for span in sweep.spans()])
            # A margin could hide in a gap of two tones.
            if (clean[1:] | clean[:-1]).all() and calm.observe(trace)[1]:
                break
        else:
            changes = np.diff(tap.level[sweep.start :])
            is_recovering = bool(changes.min() < 0 and changes.max() <= 0)
            return LoopMeasurement(loop, point, None, None, UNSTEADY, None, is_recovering)

        frequency_hz = sweep.cycles_per_tick[clean] * self._tick_hz
        returned = sweep.ratios(tap.duty if at_duty else -tap.feedback_mv, sine)[clean]
        measured = Response(frequency_hz, 1 + returned)
        v_pv, i_pv, v_out = (
            float(np.median(trace[name][trace.time_s > start_s]))
            for name in ("v_pv", "i_pv", "v_out")
        )
        predict = self._law.voltage_loop if at_duty else self._law.charging_loop
        predicted = predict(point, Steady(v_pv, i_pv, v_out, output_siemens, level), frequency_hz)
        return LoopMeasurement(
            loop, point, measured, predicted, measured.margins(), predicted.margins()
        )

    def _charging_target_v(self, point: OperatingPoint) -> float:
        """The charger's own, once it has looked at the battery."""
        controller = self._kind.twin()
        scenario = constant(point.poa_global, point.temp_cell, START_S, holds_charge=True)
        run_loop(self._project, controller, scenario.at(0, battery_v=point.battery_v), NOMINAL)
        return ctypes.c_int32.from_address(controller.test_points()[0]).value / 1000

    def _sweep(self, start_s: float, lowest: float, highest: float) -> Sweep:
        """Sparse below the usual band, where tones are long and the gain is plain."""
        count = round(TONES_PER_DECADE * math.log10(highest / LOWEST_PER_TICK))
        slow = np.geomspace(
            lowest, LOWEST_PER_TICK, math.ceil(math.log2(LOWEST_PER_TICK / lowest)), endpoint=False
        )
        tones = np.r_[slow, np.geomspace(LOWEST_PER_TICK, highest, count)]
        return Sweep(round(start_s * self._tick_hz), tones)

    def _scenario(self, point: OperatingPoint, sweep: Sweep) -> Scenario:
        duration_s = sweep.ticks / self._tick_hz
        sun = constant(point.poa_global, point.temp_cell, duration_s, holds_charge=True)
        return sun.at(0, battery_v=point.battery_v)

    def _plant(self, point: OperatingPoint) -> Plant:
        parts = part_values(self._hardware.stage)
        return NOMINAL.changed(
            inductance_scale=point.inductance_scale,
            c_in_scale=point.capacitance_scale,
            c_out_scale=point.capacitance_scale,
            c_in_esr_mohm=parts.c_in_esr_mohm,
            c_out_esr_mohm=parts.c_out_esr_mohm,
        )

    def _bench(self, point: OperatingPoint, **battery: Any) -> Project:
        """Fine steps of the ADC and the PWM let a small sine be seen cleanly."""
        sensors, lag_us = self._project.config.sensors, 1e6 * point.lag_s
        filters = {key: getattr(sensors, key) + lag_us for key in ("v_filter_us", "i_filter_us")}
        return on_the_bench(
            self._project,
            converter={"pwm_counts": 65_536},
            battery={"chemistry": None, "cells": None, **battery},  # a plain source and resistance
            sensors={"adc_bits": 16, "noise_lsb": 2.0, **filters},
        )
