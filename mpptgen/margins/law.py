"""The same loop gains from the equations of docs/control-law.md, which never run the C."""

import math
from typing import NamedTuple

import numpy as np

from mpptgen.config.battery import Battery
from mpptgen.control import loop_model as model
from mpptgen.control.core_settings import core_settings
from mpptgen.control.hardware import Hardware
from mpptgen.control.setting import Q12
from mpptgen.losses import part_values, period_at
from mpptgen.margins.points import OperatingPoint, voltage_points
from mpptgen.margins.response import Floats, Phasors, Response
from mpptgen.project import Project

OUTPUT_SMOOTHING = 0.25  # of the charging regulator's reading, in a tick


class Steady(NamedTuple):
    """Where the simulated converter settled."""

    v_pv: float
    i_pv: float
    v_out: float
    output_siemens: float  # of the battery or the load
    level: int  # of the gain schedule


class Law:
    def __init__(self, hardware: Hardware) -> None:
        self._hardware, self._parts = hardware, part_values(hardware.stage)
        self._settings = core_settings(hardware)

    def voltage_loop(self, point: OperatingPoint, steady: Steady, frequency_hz: Floats) -> Response:
        """Broken at the duty."""
        case = self._case(point, steady)
        duty, _ = self._respond(point, steady, case, frequency_hz, model.DISTURBANCE)
        return Response(frequency_hz, 1 + duty)

    def charging_loop(
        self, point: OperatingPoint, steady: Steady, frequency_hz: Floats
    ) -> Response:
        """Broken at the error of the charging voltage."""
        case = self._case(point, steady)._replace(at_ceiling=True)
        _, reading = self._respond(point, steady, case, frequency_hz, model.REFERENCE)
        z = self._z(frequency_hz)
        # The wanted current rises half of the way to its ceiling in a tick, but falls at once.
        approach = (1 + _smoothing(0.5, z)) / 2
        gain = self.charging_regulator(frequency_hz) * approach * reading
        return Response(frequency_hz, 1 / (1 + gain * _smoothing(OUTPUT_SMOOTHING, z)))

    def charging_regulator(self, frequency_hz: Floats) -> Phasors:
        """The ceiling of the panel's current, in A for each V of error."""
        z = self._z(frequency_hz)
        return self._value("charge_gain") + self._value("charge_integral") * z / (z - 1)

    def _respond(
        self, point: OperatingPoint, steady: Steady, case: model.Case, hz: Floats, to: int
    ) -> tuple[Phasors, Phasors]:
        """The duty and the output's reading, for one input of the loop.

        The loop's model holds the output still. Here it moves, by the balance of power.
        """
        circuit, converter = self._hardware.circuit, self._hardware.config.converter
        s, z, states = 2j * np.pi * hz, self._z(hz), self._states(case, steady, hz)
        input_siemens = case.panel_siemens + s * circuit.c_in_f * case.c_in_scale
        inductor_ohm = s * circuit.inductance_h * case.inductance_scale + 2 * circuit.resistance_ohm
        power_w = (steady.i_pv - input_siemens * steady.v_pv) * states[model.V]
        power_w -= inductor_ohm * steady.i_pv / case.share * states[model.INDUCTOR]
        # In discontinuous conduction the model keeps the trim apart from the rest of the duty.
        duty = states[model.PENDING] + states[model.BIAS] * (not case.continuous)

        # The duty follows the output's voltage, but late. The observer knows of part of that.
        reading = 1 / (1 + s * case.v_filter_s)
        share = case.continuous * case.share * steady.v_pv / steady.v_out
        next_v, later_v = share * self._output_estimates(z) * reading
        known, unknown = later_v / z - next_v, next_v - share * (1 + z) / 2

        def per_output_v(of: Phasors) -> Phasors:
            return np.asarray(known * of[model.PENDING] + unknown * of[model.DISTURBANCE])

        c_out_ohm = 1e6 / (s * converter.c_out_uf * point.capacitance_scale)
        siemens = steady.output_siemens + steady.v_pv * steady.i_pv / steady.v_out**2
        output_siemens = siemens + 1 / (c_out_ohm + self._parts.c_out_esr_mohm / 1000)
        v_out = power_w[to] / (output_siemens * steady.v_out - per_output_v(power_w))
        return duty[to] + (per_output_v(duty) + later_v / z) * v_out, reading * v_out

    def _output_estimates(self, z: Phasors) -> Phasors:
        """The observer's, of the output's voltage one and two ticks on, over its reading."""
        circuit = self._hardware.circuit
        prompt = 1 + circuit.lead_ticks(circuit.v_filter_s) * (1 - 1 / z)
        slope = self._value("output_slope_gain") * z / (z - 1)  # each over the innovation
        next_v = (self._value("output_gain") + slope) * z / (z - 1)
        return np.array([next_v, next_v + slope]) * prompt / (1 + next_v / z)

    def _value(self, name: str) -> float:
        return self._settings[f"{name}_q12"].value / Q12

    def _case(self, point: OperatingPoint, steady: Steady) -> model.Case:
        stage, circuit = self._hardware.stage, self._hardware.circuit
        # A smaller inductor conducts as the config's would at less current.
        period = period_at(stage, steady.v_pv, steady.v_out, steady.i_pv * point.inductance_scale)
        share = stage.shares((period.main / (period.main + period.rectifier)).item())[0]
        around = stage.panel.diode(point.poa_global, point.temp_cell).current(
            steady.v_pv * np.array([0.999, 1.001])
        )
        chopped = stage.shares(1)[0] - stage.shares(0)[0]
        return model.Case(
            inductance_scale=point.inductance_scale,
            c_in_scale=point.capacitance_scale,
            share=share,
            panel_siemens=float(around[0] - around[1]) / (0.002 * steady.v_pv),
            v_filter_s=circuit.v_filter_s + point.lag_s,
            i_filter_s=circuit.i_filter_s + point.lag_s,
            duty_siemens=chopped * steady.i_pv / share / period.switched_v.item(),
            esr_ohm=self._parts.c_in_esr_mohm / 1000,
            continuous=bool(period.valley_a.item() > 0),
        )

    def _states(self, case: model.Case, steady: Steady, frequency_hz: Floats) -> Phasors:
        """By state, then by the input or the state that is pushed, then by frequency."""
        circuit, gains = self._hardware.circuit, self._hardware.loop.levels[steady.level]
        matrix = model.ClosedLoop(circuit, [case]).matrices(np.array([gains]))[0, 0]
        shifted = self._z(frequency_hz)[:, None, None] * np.eye(model.STATES)
        return np.moveaxis(np.linalg.solve(shifted - matrix[:, : model.STATES], matrix[None]), 0, 2)

    def _z(self, frequency_hz: Floats) -> Phasors:
        return np.exp(2j * np.pi * frequency_hz * self._hardware.circuit.tick_s)


def battery_siemens(battery: Battery) -> float:
    resistor_siemens = 1 / (battery.load_ohm or math.inf)
    by_kind = {"battery": 1000 / battery.resistance_mohm, "bus": 1e5, "resistor": resistor_siemens}
    return by_kind[battery.kind]


def predicted_margins(project: Project) -> tuple[float, float]:
    """The panel voltage loop's least phase margin in degrees and gain margin in dB, with no C."""
    law, siemens = (
        Law(Hardware(project.config, project.panel)),
        battery_siemens(project.config.battery),
    )
    band_hz, margins = np.geomspace(0.001, 0.47, 60) * project.config.converter.tick_hz, []
    for point in voltage_points(project):
        i_pv = project.panel.diode(point.poa_global, point.temp_cell).current(point.v_pv)
        steady = Steady(point.v_pv, max(float(i_pv), 1e-3), point.battery_v, siemens, 0)
        margins.append(law.voltage_loop(point, steady, band_hz).margins())
    return min(each.phase_deg for each in margins), min(each.gain_db for each in margins)


def _smoothing(share: float, z: Phasors) -> Phasors:
    return share * z / (z - 1 + share)
