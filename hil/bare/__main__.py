"""The bare core's own process. It passes the serial port's bytes to `serve` in the image."""

import ctypes
import pickle
import signal
import sys
import threading
import time

import unicorn
from unicorn import arm_const as arm
from unicorn import riscv_const as riscv
from unicorn.unicorn_py3.unicorn import UcError

from mpptgen.errors import CheckFailed
from mpptgen.hardware.cores import CYCLE_COUNTER, FLASH_ORIGIN, MEMORY_BYTES, RAM_ORIGIN
from mpptgen.hil.bare import BareSetup
from mpptgen.hil.emulator.engine import RISCV, new_engine
from mpptgen.hil.emulator.meter import Meter, attach_meter
from mpptgen.hil.emulator.process import exit_after
from mpptgen.hil.emulator.serial_ports import Port, TerminalPort

_HUNG_AFTER_CYCLES = 50_000_000
_LONGEST_CATCH_UP_S = 0.1
_RECEIVED, _ANSWER = RAM_ORIGIN + MEMORY_BYTES, RAM_ORIGIN + MEMORY_BYTES + 0x2000  # over the stack
_DONE = FLASH_ORIGIN + MEMORY_BYTES - 4
# Four arguments, the first of which also takes the result; the stack; the return address.
_ARM = [getattr(arm, f"UC_ARM_REG_{name}") for name in ("R0", "R1", "R2", "R3", "SP", "LR")]
_RISCV = [getattr(riscv, f"UC_RISCV_REG_{name}") for name in ("A0", "A1", "A2", "A3", "SP", "RA")]


class CoreEmulator:
    def __init__(self, setup: BareSetup) -> None:
        engine, is_riscv = new_engine(setup.cpu), setup.cpu == RISCV
        self._registers = _RISCV if is_riscv else _ARM
        engine.mem_map(FLASH_ORIGIN, MEMORY_BYTES, unicorn.UC_PROT_READ | unicorn.UC_PROT_EXEC)
        engine.mem_write(FLASH_ORIGIN, setup.code)
        engine.mem_map(RAM_ORIGIN, 2 * MEMORY_BYTES, unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE)
        engine.mmio_map(CYCLE_COUNTER, 0x1000, lambda *_: self._meter.cycles % 2**32, 0, None, 0)
        self._engine, self._entry = engine, setup.entry
        self._now_s = 0.0
        self._code = ctypes.create_string_buffer(setup.code)
        self._meter: Meter = attach_meter(
            engine._uch, setup.meter_library, self._code, FLASH_ORIGIN
        )
        self._meter.is_riscv = is_riscv

    def exchange(self, received: bytes) -> bytes:
        engine, meter = self._engine, self._meter
        before_s, self._now_s = self._now_s, time.monotonic()
        passed_us = round(1e6 * min(self._now_s - before_s, _LONGEST_CATCH_UP_S))
        engine.mem_write(_RECEIVED, received)
        values = _RECEIVED, len(received), _ANSWER, passed_us, _RECEIVED, _DONE | self._entry & 1
        for register, value in zip(self._registers, values, strict=True):
            engine.reg_write(register, value)
        meter.limit = meter.cycles + _HUNG_AFTER_CYCLES
        try:
            engine.emu_start(self._entry, _DONE)
        except UcError as error:
            raise CheckFailed(f"a fault of the core: {error}") from None
        if meter.stopped_at:
            raise CheckFailed(f"the firmware hangs near {meter.stopped_at:#010x}")
        return bytes(engine.mem_read(_ANSWER, engine.reg_read(self._registers[0])))


def serve(core: CoreEmulator, port: Port) -> None:
    while True:
        port.write(core.exchange(port.read()))


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Windows, a Ctrl-C reaches it all the same
    core, port = CoreEmulator(pickle.load(sys.stdin.buffer)), TerminalPort()
    threading.Thread(target=exit_after, args=[lambda: serve(core, port)]).start()
    print(port.name, flush=True)
    sys.stdin.buffer.read()  # until the parent closes it, or is killed


if __name__ == "__main__":
    exit_after(main)
