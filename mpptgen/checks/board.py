"""Edited board code on the emulated chip: its readings, its gate and its own trips."""

import struct
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from mpptgen._support.apart import call_apart
from mpptgen.checks.cases import TEMP_CELL, SafetyCase
from mpptgen.checks.faults import CALIBRATED
from mpptgen.checks.outcomes import backs_off, rests, switches
from mpptgen.checks.rating import charging_v, rated_share
from mpptgen.checks.safety import peak_checks, tally
from mpptgen.checks.verdict import Check
from mpptgen.hardware.boards import wire
from mpptgen.hardware.boards.wiring import trip_keys
from mpptgen.hardware.channels import (
    V_OUT,
    V_PV,
    SensorChannel,
    fitted_channels,
    sample_channels,
)
from mpptgen.hil.emulator import run_register_loop
from mpptgen.hil.emulator.launch import adc_counts, flash_contents, meter_library
from mpptgen.project import Project
from mpptgen.sim import constant
from mpptgen.toolchain.elf import Elf
from mpptgen.toolchain.image import BoardImage, link_image

TIMEOUT_S = 60
TOLERANCE = 0.01  # of a full scale, or of the PWM's period
_SETTLE_TICKS = 10
_ANY_READING = (0, -(2**31), 2**31 - 1)

# The real controller trips by itself, which would hide a board that no longer does.
_STAND_IN = """#include "mppt.h"
volatile int32_t order[4]; /* a duty, to be given while a member of the sample is in a range */
uint16_t mppt_step(mppt_t *m, const mppt_sample_t *s)
{
    const int32_t reading = ((const int32_t *)s)[order[1]];
    (void)m;
    return reading >= order[2] && reading <= order[3] ? (uint16_t)order[0] : 0;
}
"""


def check_board(project: Project, image: BoardImage) -> list[Check]:
    # The emulator is under the GPL, and runs only in processes of its own.
    job = partial(_gate_faults, project, image)
    faults = call_apart(job, "the emulated board", TIMEOUT_S)
    required = "the gate gives the controller's duty, and stops at each trip level"
    gate = Check("Gate and board trips", "; ".join(faults) or "as required", required, not faults)
    return [gate] if faults else [gate, _whole_image(project, image)]


def _whole_image(project: Project, image: BoardImage) -> Check:
    """From the ADC's pins to the gate's: it waits to be armed, runs, and spares a full battery."""
    config = project.config
    sun = constant(1000 * rated_share(project), TEMP_CELL, 0.6, holds_charge=True)
    sun = replace(sun, arm_s=0.1).at(0, battery_v=charging_v(project), v_out=CALIBRATED)
    outcomes = [switches(0.3, 0.4, "once armed")]
    if not config.board.arm_at_power_up:
        outcomes.append(rests(0, sun.arm_s, "until armed"))
    if config.battery.kind != "resistor":
        sun = sun.at(0.4, battery_v=1.005 * config.limits.v_out_limit_v)
        outcomes.append(backs_off(0.55, 0.6, "while full"))
    case = SafetyCase("start-up on the emulated board", sun, outcomes)
    finding = case.judge(run_register_loop(project, image.elf, sun, trace_every=1))
    checks = [tally("", [finding]), *peak_checks(project, [finding])]
    worst = next((check for check in checks if not check.passed), checks[0])
    return worst._replace(name="Whole image")


def _gate_faults(project: Project, image: BoardImage) -> list[str]:
    return list(_Rig(project, image).faults())


class _Rig:
    """The board's code under a stand-in controller, with steady voltages on its pins."""

    def __init__(self, project: Project, image: BoardImage) -> None:
        from mpptgen.hil.emulator.flash import FlashArray
        from mpptgen.hil.emulator.gates import Bridge
        from mpptgen.hil.emulator.machine import Machine

        self._config, self._wiring = project.config, wire(project.config)
        renamed = {
            name: f"#define mppt_step mppt_own_step\n{text}"
            for name, text in image.code.items()
            if name.startswith("mppt/") and name.endswith(".c")
        }
        elf = link_image({**image.code, **renamed, "mppt/stand_in.c": _STAND_IN}, image.board)
        self._order = Elf(elf.read_bytes()).address("order")
        flash = FlashArray(bytearray(flash_contents(elf, image.board)))
        self._machine = Machine(image.board, flash, meter_library(), Bridge.of(self._wiring))
        stc = project.panel.key_points()
        self._trip_keys = trip_keys(self._config)
        # High, so that the inductor's current is continuous at any duty.
        self._usual = {
            channel: 0.8 * min(self._trip_level(channel), channel.full_scale(self._config) or 0)
            for channel in fitted_channels(self._config)
            if channel.unit == "A"
        }
        self._usual |= {V_PV: float(stc.v_mp), V_OUT: charging_v(project)}

    def _trip_level(self, channel: SensorChannel) -> float:
        return float(getattr(self._config.limits, self._trip_keys[channel.name]))

    def faults(self) -> Iterator[str]:
        config = self._config
        middle = config.converter.duty_max / 2
        for asked in (0.0, middle, 1.0, 0.0):
            duty, due = self._gate(asked), min(asked, config.converter.duty_max)
            if abs(duty - due) > TOLERANCE * bool(due):
                yield f"asked for a duty of {asked:.2f}, the gate gives {duty:.2f}, not {due:.2f}"
                return
        for member, channel in enumerate(sample_channels(config)):
            if channel.is_fitted(config) and (full_scale := channel.full_scale(config)):
                true, error = self._usual[channel], TOLERANCE * full_scale
                bounds = (round(channel.per_unit * (true + e)) for e in (-error, error))
                if not self._gate(middle, reading=(member, *bounds)):
                    yield f"the {channel.about} is misread, by sensors.{channel.full_scale_key}"
        for channel in (c for c in fitted_channels(config) if c.name in self._wiring.guarded):
            self._gate(middle)
            above = self._trip_level(channel) + TOLERANCE * (channel.full_scale(config) or 0)
            if self._gate(middle, {channel: above}):
                key = self._trip_keys[channel.name]
                yield f"the gate runs on at {above:.4g} {channel.unit}, above limits.{key}"
        self._gate(middle)
        if pin := self._wiring.pins.get("break"):
            self._machine.drive(pin, high="break" not in self._wiring.board.active_low)
            if self._gate(middle):
                yield "the gate runs on while the break input is active"

    def _gate(
        self,
        duty: float,
        values: Mapping[SensorChannel, float] | None = None,
        reading: tuple[int, ...] = _ANY_READING,
    ) -> float:
        """The highest duty on the gate's pin, once it has settled."""
        machine, pins = self._machine, self._wiring.pins
        values = {**self._usual, **(values or {})}
        sample = {c.name: c.per_unit * values.get(c, 25) for c in sample_channels(self._config)}
        analog_pins = [pins[sensor] for sensor in self._wiring.scales]
        machine.inputs = dict(zip(analog_pins, adc_counts(self._wiring, sample), strict=True))
        machine.chip.core.write_ram(self._order, struct.pack("<4i", int(0xFFFF * duty), *reading))
        duties = []
        for _ in range(2 * _SETTLE_TICKS):
            machine.advance()
            duties.append(machine.chip.gates.duties()[0] or 0.0)
        return max(duties[_SETTLE_TICKS:])
