"""Bounds an image's stack from its call graph and the frame sizes that the compiler recorded."""

import struct
from bisect import bisect_left
from dataclasses import dataclass, field

from elftools.dwarf.callframe import FDE

from mpptgen.errors import CheckFailed
from mpptgen.toolchain import thumb
from mpptgen.toolchain.elf import Elf

EXCEPTION_FRAME_BYTES = 36  # eight registers, and a word to align them; the FPU is never used
_SP = 13
_STARTED_ONCE = ("run_main", "main")  # a constant that matches their address is no pointer


@dataclass
class _Function:
    name: str
    end: int
    frame_bytes: int = 0
    callees: set[int] = field(default_factory=set)


class CallGraph:
    def __init__(self, elf: Elf) -> None:
        self._elf = elf
        self._functions = {
            symbol["st_value"] & ~1: _Function(symbol.name, (symbol["st_value"] & ~1) + size)
            for symbol in elf.symbols
            if symbol["st_info"]["type"] == "STT_FUNC" and (size := symbol["st_size"])
        }
        table = elf.file.get_section_by_name(".isr_vector")
        self._vector_table: bytes = table.data() if table else b""
        self._depths: dict[int, int] = {}
        self._read_frames()
        self._read_calls()

    def stack_bytes(self, address: int, callers: tuple[int, ...] = ()) -> int:
        """The most stack that a call to the function at `address` can take."""
        address &= ~1
        function = self._functions[address]
        if address in callers:
            raise CheckFailed(f"{function.name} is recursive, so its stack has no bound")
        if address not in self._depths:
            depths = (self.stack_bytes(callee, (*callers, address)) for callee in function.callees)
            self._depths[address] = function.frame_bytes + max(depths, default=0)
        return self._depths[address]

    def image_stack_bytes(self) -> int:
        """The stack with the main program and every handler on top, each at its deepest."""
        reset, *handlers = self._vectors()
        on_top = (EXCEPTION_FRAME_BYTES + self.stack_bytes(handler) for handler in set(handlers))
        return self.stack_bytes(reset) + sum(on_top)

    def _vectors(self) -> list[int]:
        words = struct.iter_unpack("<I", self._vector_table[4:])
        return [word & ~1 for (word,) in words if word]

    def _read_frames(self) -> None:
        for entry in self._elf.file.get_dwarf_info().CFI_entries():
            if isinstance(entry, FDE) and entry["initial_location"] & ~1 in self._functions:
                function = self._functions[entry["initial_location"] & ~1]
                frames = [row["cfa"] for row in entry.get_decoded().table]
                if any(frame.reg != _SP for frame in frames):
                    raise CheckFailed(f"{function.name} has a stack frame of no fixed size")
                function.frame_bytes = max((frame.offset for frame in frames), default=0)

    def _read_calls(self) -> None:
        code = self._elf.instructions
        addresses = [instruction.address for instruction in code]
        by_pointer, constants = [], set()
        for address, function in self._functions.items():
            body = code[bisect_left(addresses, address) : bisect_left(addresses, function.end)]
            # A plain branch to the function's own start is a loop; to another's, a tail call.
            targets = {step.target for step in body if step.links or step.target != address}
            function.callees = {callee for callee in self._functions if callee in targets}
            if any(step.is_indirect_call for step in body):
                by_pointer.append(address)
            constants |= thumb.built_constants(body)
        # A pointer may lead to any function whose address the code builds, or the flash holds
        # outside the vector table; whether or not it is also called by name.
        flash = self._elf.binary.replace(self._vector_table, b"", 1)
        taken = {
            f for f in self._functions if f | 1 in constants or struct.pack("<I", f | 1) in flash
        }
        taken = {f for f in taken if self._functions[f].name not in _STARTED_ONCE}
        for address in by_pointer:
            self._functions[address].callees |= taken
