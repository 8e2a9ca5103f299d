"""The stack's bound, against what the emulated firmware really uses."""

from mpptgen.hil.device import Calibration
from mpptgen.hil.device.protocol import Command
from mpptgen.toolchain.elf import Elf
from mpptgen.toolchain.stack import CallGraph


def test_the_commands_behind_the_tables_stay_within_the_bound(bench, built, board_name):
    elf = Elf(built(board_name)[1].elf.read_bytes())
    bench.device.store_calibration({"v_pv": Calibration(1.01, 0)})  # the first turns a page
    for command, values in ((Command.HIL_BEGIN, []), (Command.HIL_STEP, [1] * 5)):
        bench.device.link.request(command, values)
    free_ram = bench.chip.core.ram[elf.variable_bytes + 1024 :]
    used = len(free_ram.lstrip(free_ram[:1]))
    bound = CallGraph(elf).stack_bytes(elf.address("Reset_Handler"))
    assert 0.6 * bound < used <= bound
