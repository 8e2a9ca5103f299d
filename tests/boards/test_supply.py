"""What a low supply, a locked-up core and a careless bootloader do to the gate."""

import pytest
import unicorn

from mpptgen.control import State
from mpptgen.hardware.boards import load_board
from mpptgen.hil.device.ports import LinkError
from mpptgen.hil.device.protocol import Command
from mpptgen.hil.emulator.bus import Violation
from mpptgen.hil.emulator.core import Core
from mpptgen.hil.emulator.launch import meter_library

WITH_A_SYSTEM_BREAK = ["nucleo-g474re", "nucleo-g071rb"]


def test_a_sagging_supply_stops_the_gate_within_a_tick_and_holds_it_off(bench):
    bench.start_switching()
    bench.machine.set_supply(2.95)
    assert all(bench.run(5))
    bench.machine.set_supply(2.75)
    assert bench.gate == 0 or bench.wiring.board.name not in WITH_A_SYSTEM_BREAK
    assert set(bench.run(50)) == {0}
    assert bench.device.status().state == State.TRIPPED


@pytest.mark.parametrize("name", WITH_A_SYSTEM_BREAK)
def test_a_lockup_stops_the_gate_without_the_core(make_bench, name):
    bench = make_bench(name)
    bench.start_switching()
    bench.chip.supply.lock_up()
    assert bench.gate == 0


def test_flash_is_not_written_on_a_low_supply(bench):
    bench.machine.set_supply(2.75)
    changes = bench.machine.flash.changes
    key = bench.device.link.request(Command.HELLO)[-1]
    with pytest.raises(LinkError, match="flash"):
        bench.device.link.request(Command.SET_CALIBRATION, [key, 0, 66_000, 0])
    bench.run(3)
    assert bench.machine.flash.changes == changes


def test_the_firmware_starts_from_whatever_a_bootloader_leaves(bench):
    bench.reset("bootloader")
    bench.start_switching()


def test_the_g4_reads_each_block_of_ram_before_it_writes_any(built):
    board = load_board("nucleo-g474re")
    core, accesses = Core(board, built(board.name)[1].binary, meter_library()), []
    core._engine.hook_add(
        unicorn.UC_HOOK_MEM_READ | unicorn.UC_HOOK_MEM_WRITE,
        lambda _engine, kind, address, *_: accesses.append((kind, address)),
    )
    core.meter.limit = 1000
    with pytest.raises(Violation):  # at the first register, since none is attached
        core.run()
    blocks = range(board.ram_origin, board.ram_origin + board.ram_bytes, 16_384)
    assert accesses[: len(blocks)] == [(unicorn.UC_MEM_READ, address) for address in blocks]
