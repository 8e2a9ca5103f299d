"""Calls one function of an ELF many times, on an emulated core in its own process."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mpptgen._support.apart import call_apart
from mpptgen.hil.emulator.launch import meter_library

if TYPE_CHECKING:  # the core's process imports this module too
    from mpptgen.toolchain.elf import Elf

TIMEOUT_S = 120


class Calls(NamedTuple):
    """For each call: its instructions, the return included; R0; and the words of its output."""

    instructions: NDArray[np.int64]
    returned: NDArray[np.int64]
    outputs: NDArray[np.int64]


class CallJob(NamedTuple):
    name: str
    cpu: str
    origin: int
    code: bytes
    meter_library: Path
    setup: list[int]
    function: int
    arguments: Sequence[str]
    rows: NDArray[np.int32]
    output_words: int

    def run(self) -> Calls:
        from mpptgen.hil.profiler.core import run_calls  # only in a process of its own

        return run_calls(self)


def count_calls(
    elf: "Elf",
    cpu: str,
    function: str,
    rows: ArrayLike,
    arguments: Sequence[Literal["state", "input", "output"]],
    *,
    setup: Sequence[str] = (),
    output_words: int = 0,
) -> Calls:
    """Call `function` once for each row of int32, with pointers as its `arguments`.

    "input" points to the row. "state" lasts from call to call, and is first passed to each
    function in `setup`.
    """
    job = CallJob(
        function, cpu, elf.origin, elf.binary, meter_library(), [*map(elf.address, setup)],
        elf.address(function), arguments, np.asarray(rows, dtype=np.int32), output_words,
    )  # fmt: skip
    return call_apart(job.run, f"the emulation of {function}", TIMEOUT_S)
