"""The emulated core. It runs in a process of its own, because Unicorn is under the GPL."""

import ctypes
from collections.abc import Sequence
from typing import Any

import numpy as np
from unicorn import arm_const
from unicorn.unicorn_py3.unicorn import UcError

from mpptgen.errors import CheckFailed
from mpptgen.hil.emulator.engine import new_engine
from mpptgen.hil.emulator.meter import attach_meter
from mpptgen.hil.profiler.calls import CallJob, Calls

RAM, RAM_BYTES, PAGE_BYTES = 0x2000_0000, 0x10_0000, 0x1000
OFFSETS = {"state": 0x8_0000, "input": 0x9_0000, "output": 0xA_0000}
HUNG_AFTER_CYCLES = 100_000_000  # in one call; so even with its parent killed, this process ends


def run_calls(job: CallJob) -> Calls:
    try:
        return _run(job)
    except (CheckFailed, UcError) as error:
        raise CheckFailed(f"{job.name} failed on the emulated {job.cpu}: {error}") from None


def _run(job: CallJob) -> Calls:
    core = new_engine(job.cpu)
    start = job.origin // PAGE_BYTES * PAGE_BYTES
    code_end = job.origin + len(job.code)
    done = (code_end // PAGE_BYTES + 2) * PAGE_BYTES - 4
    core.mem_map(start, done + 4 - start)
    core.mem_write(job.origin, job.code)
    ram = np.zeros(RAM_BYTES // 4, dtype=np.int32)
    core.mem_map_ptr(RAM, RAM_BYTES, 3, ram.ctypes.data)  # read and write

    code = ctypes.create_string_buffer(job.code)
    meter = attach_meter(core._uch, job.meter_library, code, job.origin)
    meter.limit = HUNG_AFTER_CYCLES

    def entry(arguments: Sequence[str]) -> Any:
        for number, name in enumerate(arguments):
            core.reg_write(arm_const.UC_ARM_REG_R0 + number, RAM + OFFSETS[name])
        core.reg_write(arm_const.UC_ARM_REG_SP, RAM + RAM_BYTES)
        core.reg_write(arm_const.UC_ARM_REG_LR, done | 1)
        return core.context_save()

    for address in job.setup:
        entry(["state"])
        core.emu_start(address, done)
    registers, rows = entry(job.arguments), job.rows
    inputs = ram[OFFSETS["input"] // 4 :][: rows.shape[1]]
    outputs = ram[OFFSETS["output"] // 4 :][: job.output_words]
    counts, returned = np.empty((2, len(rows)), dtype=np.int64)
    written = np.empty((len(rows), len(outputs)), dtype=np.int64)
    for k, row in enumerate(rows):
        inputs[:], meter.cycles = row, 0
        core.context_restore(registers)
        core.emu_start(job.function, done)
        if meter.stopped_at:
            raise CheckFailed(f"it hangs near {meter.stopped_at:#010x}")
        counts[k], written[k] = meter.cycles, outputs
        returned[k] = core.reg_read(arm_const.UC_ARM_REG_R0)
    return Calls(counts, returned, written)
