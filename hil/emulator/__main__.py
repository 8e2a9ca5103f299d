"""The board's own process. A thread serves each serial port, and another the pins."""

import pickle
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from mpptgen._support.files import write_atomic
from mpptgen.hil.emulator.flash import FlashArray
from mpptgen.hil.emulator.machine import Machine
from mpptgen.hil.emulator.pipe import ANSWER, Setup
from mpptgen.hil.emulator.process import exit_after
from mpptgen.hil.emulator.serial_ports import LoopbackPort, Port, TerminalPort

_PAUSE_S = 0.004  # between two writes of a host, which the slower board would hear as one
_lock = threading.Lock()


@contextmanager
def running(setup: Setup, machine: Machine) -> Iterator[None]:
    """One thread at a time, and the flash's file follows."""
    with _lock:
        changes = machine.flash.changes
        yield
        if setup.flash_file and machine.flash.changes != changes:
            write_atomic(setup.flash_file, bytes(machine.flash.data))


def serve_serial(setup: Setup, machine: Machine, port: Port) -> None:
    while True:
        received = port.read()
        with running(setup, machine):
            sent = machine.exchange(received)
        port.write(sent)


def serve_telemetry(machine: Machine, port: Port) -> None:
    while True:
        since_s = time.monotonic()
        received = port.read()
        after_a_pause = time.monotonic() - since_s > _PAUSE_S
        with _lock:
            machine.chip.line.receive(received, after_a_pause)


def serve_pins(setup: Setup, machine: Machine, telemetry: Port | None) -> None:
    counts = setup.counts
    while message := sys.stdin.buffer.read(counts.size or 1):
        with running(setup, machine):
            machine.inputs = dict(zip(setup.analog_pins, counts.unpack(message), strict=True))
            machine.advance()
            main, rectifier, *_ = *machine.chip.gates.duties(), None, None
            instant = machine.chip.sampling_instant(setup.rippling_pin) if main else 0.0
            if telemetry and (sent := machine.chip.line.outgoing):
                telemetry.write(bytes(sent))
                sent.clear()
        # A floating gate is pulled off.
        sys.stdout.buffer.write(ANSWER.pack(main or 0.0, rectifier or 0.0, instant))
        sys.stdout.buffer.flush()
    _lock.acquire()  # let a write of the flash file finish


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Windows, a Ctrl-C reaches it all the same
    setup: Setup = pickle.load(sys.stdin.buffer)
    flash = FlashArray(bytearray(setup.flash))
    inputs = dict(zip(setup.analog_pins, setup.first_counts, strict=True))
    machine = Machine(setup.board, flash, setup.meter_library, setup.bridge, inputs=inputs)
    open_port = LoopbackPort if setup.loopback else TerminalPort
    port, telemetry = open_port(), open_port() if setup.has_telemetry else None
    threading.Thread(target=exit_after, args=[lambda: serve_serial(setup, machine, port)]).start()
    if telemetry:
        threading.Thread(
            target=exit_after, args=[lambda: serve_telemetry(machine, telemetry)]
        ).start()
    print(port.name, telemetry.name if telemetry else "", flush=True)
    serve_pins(setup, machine, telemetry)


if __name__ == "__main__":
    exit_after(main)
