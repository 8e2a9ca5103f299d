"""With arm_at_power_up, the emulated board starts again after a crash, ever more slowly."""

import struct

import pytest

from mpptgen.control import State
from mpptgen.hil.device.protocol import Command
from mpptgen.toolchain.elf import Elf

BOARD = "nucleo-g071rb"
ARMING = {"board": {"arm_at_power_up": True}}


def ticks_address(elf):
    """Of `converter.ticks`, by the image's debug information."""
    for unit in elf.file.get_dwarf_info().iter_CUs():
        for entry in unit.iter_DIEs():
            if entry.tag == "DW_TAG_typedef" and name_of(entry) == b"mppt_converter_t":
                members = entry.get_DIE_from_attribute("DW_AT_type").iter_children()
                ticks = next(member for member in members if name_of(member) == b"ticks")
                offset = ticks.attributes["DW_AT_data_member_location"].value
                return elf.address("converter") + offset
    raise LookupError("the image has no mppt_converter_t")


def name_of(entry):
    return entry.attributes["DW_AT_name"].value


@pytest.fixture
def bench(make_bench, built):
    """`bench.armed_at(seconds)` moves the firmware's count of ticks there, to skip the wait."""
    bench = make_bench(BOARD, **ARMING)
    address = ticks_address(Elf(built(BOARD, **ARMING)[1].elf.read_bytes()))

    def armed_at(seconds):
        ticks = round(seconds * bench.device.tick_hz)
        bench.chip.core.write_ram(address, struct.pack("<I", ticks))
        bench.run()
        return bench.device.status().state != State.DISARMED

    bench.armed_at = armed_at
    return bench


def test_a_hung_core_is_reset_by_its_watchdog_and_switches_again(bench):
    assert any(bench.run(400))
    bench.chip.core.meter.cycles += bench.device.core_hz  # a second in which nothing feeds it
    bench.run()
    bench.greet()
    assert bench.device.reset_cause.name == "WATCHDOG"
    assert not any(bench.run(2490))
    assert any(bench.run(500))


@pytest.mark.parametrize("cause", ["watchdog", "brown-out"])
def test_each_crash_in_a_row_doubles_the_wait_up_to_ten_minutes(bench, cause):
    for crashes in range(15):
        bench.reset(cause)
        wait_s = min(0.25 * 2**crashes, 600)
        assert not bench.armed_at(wait_s - 0.01)
        assert bench.armed_at(wait_s)
    bench.armed_at(600 + 600)  # ten healthy minutes end the row
    bench.reset(cause)
    assert bench.armed_at(0.25)


@pytest.mark.parametrize("cause", ["power", "pin"])
def test_a_person_at_the_board_never_waits(bench, cause):
    for _ in range(3):
        bench.reset("watchdog")
    bench.reset(cause)
    assert bench.armed_at(0)


def test_a_crash_that_overwrites_the_count_gets_the_longest_wait(bench):
    board = bench.wiring.board
    bench.chip.core.write_ram(board.ram_origin, bytes(board.ram_bytes))
    bench.reset("watchdog")
    assert not bench.armed_at(599) and bench.armed_at(600)


@pytest.mark.parametrize(
    "stop",
    [
        lambda device: device.disarm(),
        lambda device: device.link.request(Command.HIL_BEGIN),
        lambda device: (device.arm_duty(0.1), device.link.request(Command.HELLO)),
    ],
    ids=["disarm", "hil", "manual"],
)
def test_what_a_host_has_stopped_stays_so_through_a_wait_and_a_crash(bench, stop):
    bench.reset("watchdog")
    stop(bench.device)
    assert not bench.armed_at(1)
    bench.reset("watchdog")
    assert not bench.armed_at(700)
    bench.device.arm()
    bench.run()
    bench.reset("watchdog")
    assert bench.armed_at(0.25)


def test_without_arm_at_power_up_no_reset_arms(make_bench):
    bench = make_bench(BOARD)
    bench.device.arm()
    bench.run()
    bench.reset("watchdog")
    assert not any(bench.run(2700))
