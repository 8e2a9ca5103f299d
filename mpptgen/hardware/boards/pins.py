"""Gives each job its pin, and refuses one that cannot do it, naming those that can."""

import re
from collections.abc import Mapping, Sequence

from mpptgen.errors import InputError
from mpptgen.hardware.boards.board import Board
from mpptgen.hardware.channels import CHANNELS

GATE_JOBS = ("gate", "rectifier")
TELEMETRY_JOBS = ("telemetry_tx", "telemetry_rx")
# These have a polarity.
SWITCHED_JOBS = (*GATE_JOBS, "break", "led", "supply_good", "telemetry_driver")
ANALOG_JOBS = tuple(channel.name for channel in CHANNELS)
JOBS = (*SWITCHED_JOBS, "tx", "rx", *TELEMETRY_JOBS, "charge_pump", "half_reference", *ANALOG_JOBS)
TIMER_OUTPUTS = "CH([1-3]N?|[A-E][12])"
_OPTIONAL_JOBS = ("led", "supply_good", "charge_pump", "half_reference", "break")
_DEBUGGER_PINS = ("PA13", "PA14")
_FIXED_USERS = {"tx": "the serial port", "rx": "the serial port", "led": "the LED"}


def assign_pins(
    board: Board,
    typed: Mapping[str, str],
    sensors: Sequence[str],
    synchronous: bool,
    telemetry: bool,
) -> dict[str, str]:
    """By job. `typed` holds the config's own choices, and the board has the rest."""
    defaults = board.pins | (board.synchronous_pins if synchronous else {})
    wanted = {job: board.header.get(pin, pin) for job, pin in {**defaults, **typed}.items()}
    jobs = ["tx", "rx", *(job for job in _OPTIONAL_JOBS if job in wanted)]
    if telemetry:
        jobs += [*TELEMETRY_JOBS, *({"telemetry_driver"} & wanted.keys())]
    jobs += [*GATE_JOBS[: 1 + synchronous], *sensors]
    pads, users, pins = board.mcu.pads, _reserved(board), dict[str, str]()
    for job in jobs:
        key = f"board.{job}_pin" if job in typed else f"pins.{job} of the {board.name}"
        able, objection = _able(board, job, pins)
        pin = wanted.get(job)
        if pin not in able or pads[pin] in users:
            if pin is None:
                cause = f"{key} is missing{_asked_for_by(job)}"
            elif pin not in pads:
                cause = f"{key} = {pin!r} is no pin of the {board.chip} in this package"
            elif pads[pin] in users:
                cause = f"{key} = {pin!r} is taken by {users[pads[pin]]}"
            else:
                cause = f"{key} = {pin!r} {objection}"
            free = [other for other in able if pads[other] not in users]
            raise InputError(f"{cause}; choose from {', '.join(free) or 'none: it has none free'}")
        pins[job], users[pads[pin]] = pin, _FIXED_USERS.get(job, f"the {job} pin, {pin}")
        if board.input_of(job).differential:
            taken = (board.analog_pins(job, adc).get(pin) for adc in board.adcs)
            negative = next(filter(None, taken))[1]
            if pads[negative] in users:
                raise InputError(f"{key} also needs {negative}, taken by {users[pads[negative]]}")
            pins[f"{job}_negative"], users[pads[negative]] = negative, f"the other end of {job}"
    return pins


def timer_output(board: Board, pin: str) -> str:
    """As "CH1" or "CH1N"."""
    return board.mcu.pins_of(f"{board.timer}_{TIMER_OUTPUTS}")[pin].partition("_")[2]


def _asked_for_by(job: str) -> str:
    """The other cure for a sensor with no pin, since some are listed by default."""
    listed_as = {channel.name: channel.listed_as for channel in CHANNELS}.get(job)
    return f' (or take "{listed_as[1]}" out of sensors.{listed_as[0]})' if listed_as else ""


def _reserved(board: Board) -> dict[str, str]:
    """What takes each pad whatever the design."""
    mcu = board.mcu
    users = {mcu.pads[pin]: "the debugger" for pin in _DEBUGGER_PINS}
    if board.crystal_hz:
        users |= {mcu.pads[pin]: "the crystal" for pin in mcu.pins_of("RCC_OSC_(IN|OUT)")}
    for key in ("held_high", "held_low", "enables"):
        for pin in getattr(board, key):
            if pin not in mcu.signals or mcu.pads[pin] in users:
                cause = f"is taken by {users[mcu.pads[pin]]}" if pin in mcu.pads else "is no pin"
                raise InputError(f"{key} of the {board.name}: {pin!r} {cause}")
            users[mcu.pads[pin]] = key
    return users


def _able(board: Board, job: str, pins: Mapping[str, str]) -> tuple[list[str], str]:
    """The pins that can do a job, and what is wrong with any other."""
    mcu, timer = board.mcu, board.timer
    if job in ("tx", "rx"):
        return list(mcu.pins_of(f"{board.uart}_{job.upper()}")), f"is no {job} of {board.uart}"
    if job in TELEMETRY_JOBS:
        uart, end = board.telemetry_uart, job[-2:]
        uarts = uart or "|".join(set(mcu.family.uart_hz) - {board.uart})
        return list(mcu.pins_of(f"({uarts})_{end.upper()}")), f"is no {end} of {uart or 'a UART'}"
    if job == "break":
        return list(mcu.pins_of(f"{timer}_BKIN")), f"is not a break input of {timer}"
    if job in GATE_JOBS:
        outputs, objection = r"CH([1-3]N?|[A-E]1)", f"is no output of the PWM timer, {timer}"
        if job == "rectifier":
            outputs = _complement(timer_output(board, pins["gate"]))
            objection = f"is not {timer}_{outputs}, the complement of the gate's output"
        # No pull-down wins against a driven pin; only a driver that is disabled does.
        driven = () if board.enables else mcu.family.bootloader_drives
        able = [pin for pin in mcu.pins_of(f"{timer}_{outputs}") if pin not in driven]
        return able, f"{objection}, or ST's bootloader drives it high"
    if job == "half_reference":
        dacs = mcu.pins_of("DAC1_OUT1") if "stm32g4" in board.ports else {}
        return list(dacs), "is not the first output of an STM32G4's DAC1"
    if job not in ANALOG_JOBS:
        return list(mcu.signals), ""
    inputs = {pin for adc in board.adcs for pin in board.analog_pins(job, adc)}
    kind = "a differential input" if board.input_of(job).differential else "an input"
    return [
        pin for pin in mcu.signals if pin in inputs
    ], f"is not {kind} of {' or '.join(board.adcs)}"


def _complement(output: str) -> str:
    if re.fullmatch("CH[A-E]1", output):
        return f"{output[:-1]}2"
    return output.removesuffix("N") if output.endswith("N") else f"{output}N"
