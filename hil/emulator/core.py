"""A Cortex-M core with its flash and RAM, on Unicorn. It counts one cycle to an instruction.

What runs for every byte or tick calls Unicorn's C library directly: its Python layer would double
the time, and takes no native callback.
"""

import ctypes
from collections.abc import Callable
from ctypes import CFUNCTYPE, byref, c_uint, c_uint32, c_uint64, c_void_p
from pathlib import Path
from typing import Any, Protocol

import unicorn
from unicorn import arm_const as arm
from unicorn.unicorn_py3.unicorn import uclib

from mpptgen.hardware.boards import Board
from mpptgen.hil.emulator.bus import Violation
from mpptgen.hil.emulator.engine import new_engine
from mpptgen.hil.emulator.meter import attach_meter

_READ = CFUNCTYPE(c_uint64, c_void_p, c_uint64, c_uint, c_void_p)
_WRITE = CFUNCTYPE(None, c_void_p, c_uint64, c_uint, c_uint64, c_void_p)
_RETURN_ADDRESS = 0x1FFF_0000  # holds a WFI, which ends the emulation of a handler
_WFI = b"\x30\xbf"
_EXCEPTION_FRAME_BYTES = 32
_UNSET_RAM = b"\xa5"
PAGE_BYTES = 4096


class BusDevice(Protocol):
    def read(self, address: int, size: int) -> int: ...

    def write(self, address: int, size: int, value: int) -> None: ...


class Core:
    """It starts as after a reset."""

    def __init__(self, board: Board, image: bytes, meter_library: Path) -> None:
        self._board = board
        self._code = ctypes.create_string_buffer(image, board.flash_bytes)
        self._ram = ctypes.create_string_buffer(_UNSET_RAM * board.ram_bytes, board.ram_bytes)
        self._callbacks: list[object] = []
        self._spare_contexts: list[Any] = []
        self._error: BaseException | None = None
        self._word = c_uint32()
        engine = new_engine(board.cpu)
        runnable = unicorn.UC_PROT_READ | unicorn.UC_PROT_EXEC
        writable = unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE
        engine.mem_map_ptr(board.flash_origin, board.flash_bytes, runnable, self._code)
        engine.mem_map_ptr(board.ram_origin, board.ram_bytes, writable, self._ram)
        engine.mem_map(_RETURN_ADDRESS, PAGE_BYTES, runnable)
        engine.mem_write(_RETURN_ADDRESS, _WFI)
        self._engine, self._handle = engine, engine._uch
        self.meter = attach_meter(self._handle, meter_library, self._code, board.flash_origin)
        self._set(arm.UC_ARM_REG_SP, self._vector(0))
        self.pc = self._handler(1)

    def attach(self, device: BusDevice, start: int, size: int = PAGE_BYTES) -> None:
        def read(_engine: int, offset: int, size: int, _: int) -> int:
            try:
                return device.read(start + offset, size)
            except BaseException as error:
                self._stop_with(error)
                return 0

        def write(_engine: int, offset: int, size: int, value: int, _: int) -> None:
            try:
                device.write(start + offset, size, value)
            except BaseException as error:
                self._stop_with(error)

        reader, writer = _READ(read), _WRITE(write)
        self._callbacks += [reader, writer]
        uclib.uc_mmio_map(self._handle, start, size, reader, None, writer, None)

    def _stop_with(self, error: BaseException) -> None:
        self._error = self._error or error
        self._engine.emu_stop()

    @property
    def ram(self) -> bytes:
        return self._ram.raw

    def write_ram(self, address: int, data: bytes) -> None:
        offset = address - self._board.ram_origin
        if not 0 <= offset <= self._board.ram_bytes - len(data):
            raise Violation(f"the DMA writes to {address:#010x}, which is not RAM")
        ctypes.memmove(byref(self._ram, offset), data, len(data))

    def run(self) -> bool:
        """Go on from `pc` until a WFI, or return False when the meter reaches its limit."""
        self.meter.stopped_at = 0
        status = uclib.uc_emu_start(self._handle, self.pc | 1, 0, 0, 0)
        stopped_at = self.meter.stopped_at
        self.pc = stopped_at or self._get(arm.UC_ARM_REG_PC)
        if self._error:
            raise self._error
        if status:
            cause = uclib.uc_strerror(status).decode()
            raise Violation(f"a hard fault near {self.pc:#010x}: {cause}")
        return not stopped_at

    def interrupt(self, number: int, run: Callable[[], None]) -> None:
        """Enter an exception's handler, let `run` take it to its end, and return from it."""
        engine, spare, pc = self._engine, self._spare_contexts, self.pc
        context = spare.pop() if spare else engine.context_save()
        engine.context_update(context)
        self._set(arm.UC_ARM_REG_SP, (self._get(arm.UC_ARM_REG_SP) - _EXCEPTION_FRAME_BYTES) & ~7)
        self._set(arm.UC_ARM_REG_LR, _RETURN_ADDRESS | 1)
        self.pc = self._handler(number)
        run()
        engine.context_restore(context)
        spare.append(context)
        self.pc = pc

    def _get(self, register: int) -> int:
        uclib.uc_reg_read(self._handle, register, byref(self._word))
        return self._word.value

    def _set(self, register: int, value: int) -> None:
        self._word.value = value
        uclib.uc_reg_write(self._handle, register, byref(self._word))

    def _vector(self, number: int) -> int:
        return c_uint32.from_buffer(self._code, 4 * number).value

    def _handler(self, number: int) -> int:
        address, board = self._vector(number), self._board
        if not address & 1 or not 0 <= address - board.flash_origin < board.flash_bytes:
            raise Violation(f"vector {number} is {address:#010x}: the flash holds no handler there")
        return address
