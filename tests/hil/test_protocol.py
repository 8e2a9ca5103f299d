"""The Python and the C end of the protocol, against each other."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mpptgen._support.rendering import firmware_sources
from mpptgen.control import State
from mpptgen.hil.device.link import Link
from mpptgen.hil.device.ports import LinkError
from mpptgen.hil.device.protocol import BAUD, VERSION, Command, Reply, ResetCause, decode, encode
from mpptgen.toolchain.zig import source_arguments, write_sources

INT32 = st.integers(-(2**31), 2**31 - 1)
SILENCE_TICKS = 20_000


def ask(board, command, sequence, *values):
    return decode(board.exchange(encode(command, sequence, values))[:-1])


def greet(board):
    """Returns the session's key. The next sequence number is 1."""
    return ask(board, Command.HELLO, 0).values[-1]


@settings(derandomize=True, database=None, deadline=None)
@given(st.integers(0, 255), st.integers(0, 255), st.lists(INT32, max_size=14))
def test_a_message_survives_its_frame(code, sequence, values):
    frame = encode(code, sequence, values)
    assert frame.index(0) == len(frame) - 1
    assert decode(frame[:-1]) == (code, sequence, values)


def test_the_frame_in_the_manual_is_what_goes_on_the_wire():
    frame = encode(Command.HIL_STEP, 0x2A, [-16, 4, 100, 0, 0]).hex(" ")
    assert frame in (Path(__file__).parents[2] / "docs" / "protocol.md").read_text("utf-8")


def test_both_ends_use_the_same_codes():
    sources = firmware_sources("link")
    commands, replies = re.findall(r"enum \{(.*?)\}", sources["mppt_protocol.h"], re.DOTALL)
    assert re.findall(r"MPPT_COMMAND_(\w+)", commands) == [command.name for command in Command]
    assert re.findall(r"MPPT_REPLY_(\w+)", replies) == [reply.name for reply in Reply]
    causes = re.findall(r"MPPT_RESET_(\w+)", sources["mppt_converter.h"])
    assert causes == [cause.name for cause in ResetCause]
    assert f"LINK_VERSION {VERSION}\n" in sources["mppt_protocol.h"]
    assert f"PORT_BAUD {BAUD}u" in firmware_sources("app")["port.h"]


def test_no_single_damaged_byte_passes_either_end(board):
    frame = encode(Command.ARM, 1, [greet(board)])[:-1]
    for at in range(len(frame)):
        for instead in [b"", frame[at : at + 1] * 2, *(bytes([b]) for b in range(256))]:
            damaged = frame[:at] + instead + frame[at + 1 :]
            if damaged != frame:
                assert not any(map(decode, damaged.split(b"\0")))
                board.exchange(damaged + b"\0")
    assert not board.armed
    board.exchange(frame + b"\0")
    assert board.armed


def test_a_repeated_request_is_answered_again_and_run_once(board):
    key = greet(board)
    first = ask(board, Command.SET_CALIBRATION, 1, key, 0, 66_000, 5)
    board.c.board_erase_calibration()
    board.exchange(b"noise\0")
    assert ask(board, Command.SET_CALIBRATION, 1, key, 0, 66_000, 5) == first
    assert ask(board, Command.GET_CALIBRATION, 2, 0).values[:2] == [65_536, 0]


def test_arming_takes_a_session_its_key_and_the_next_sequence_number(board):
    assert ask(board, Command.ARM, 1, 0).code == Reply.NO_SESSION
    key = greet(board)
    assert ask(board, Command.ARM, 5, key).code == Reply.OUT_OF_ORDER
    assert ask(board, Command.ARM, 1, key ^ 1).code == Reply.WRONG_KEY
    assert ask(board, Command.ARM, 2).code == Reply.BAD_REQUEST
    assert not board.armed
    assert ask(board, Command.ARM, 3, key).code == Reply.DONE
    assert board.armed


def test_a_recording_of_an_earlier_session_does_not_arm(board):
    with board.connect() as device:
        device.arm()
        recording = board.heard
        device.disarm()
    board.exchange(recording)
    assert not board.armed
    board.reset()
    board.exchange(recording)
    assert not board.armed


def test_an_echo_of_the_boards_own_replies_dies_away(board):
    reply = board.exchange(encode(Command.HELLO, 0))
    assert board.exchange(board.exchange(reply)) == b""
    assert board.exchange(encode(Reply.DONE, 1)) == b""


def test_a_board_whose_hardware_did_not_start_cannot_be_armed(board):
    board.reset(ready=False)
    with board.connect() as device, pytest.raises(LinkError, match="did not start"):
        device.arm()
    assert not board.armed


def test_hil_stops_the_converter_and_leaves_nothing_that_could_start_it(board):
    with board.connect() as device:
        device.arm()
        device.link.request(Command.HIL_BEGIN)
        device.link.request(Command.HIL_ARM)
        device.link.request(Command.HIL_STEP, [36_000, 0, 51_000, 25_000, 0])
        duties = [device.link.request(Command.HIL_STEP, [0] * 5)[0] for _ in range(600)]
        assert max(duties) > 0
        assert device.status().duty == 0
        for arming in (device.arm, lambda: device.arm_duty(0.3), lambda: device.arm_voltage(30)):
            with pytest.raises(LinkError, match="no arming in HIL"):
                arming()
    board.c.board_tick(5 * SILENCE_TICKS)
    with board.connect() as device:
        assert (device.status().state, device.status().duty) == (State.DISARMED, 0)
        with pytest.raises(LinkError, match="not allowed"):
            device.link.request(Command.HIL_STEP, [0] * 5)
        device.arm()
    assert board.armed


@pytest.mark.parametrize("command", [Command.ARM_DUTY, Command.ARM_VOLTAGE])
def test_a_manual_mode_ends_when_its_host_goes_silent_or_another_comes(board, command):
    ask(board, command, 1, greet(board), 36_000 if command is Command.ARM_VOLTAGE else 0)
    for sequence in (2, 3):
        board.c.board_tick(SILENCE_TICKS - 1)
        ask(board, Command.STATUS, sequence)
    assert board.armed
    board.c.board_tick(SILENCE_TICKS + 1)
    assert not board.armed
    ask(board, command, 1, greet(board), 0)
    greet(board)
    assert not board.armed


def test_tracking_needs_no_host(board):
    with board.connect() as device:
        device.arm_duty(0.1)
        device.arm()
    board.c.board_tick(2 * SILENCE_TICKS)
    greet(board)
    assert board.armed


@pytest.mark.parametrize(
    "values", [(5, 65_536, 0), (-1, 65_536, 0), (0, 80_000, 0), (0, 50_000, 0), (1, 65_536, -1001)]
)
def test_the_board_refuses_a_calibration_that_would_defeat_its_trips(board, values):
    assert ask(board, Command.SET_CALIBRATION, 1, greet(board), *values).code == Reply.OUT_OF_RANGE


def test_the_board_writes_no_flash_while_armed(board):
    key = greet(board)
    ask(board, Command.ARM, 1, key)
    assert ask(board, Command.SET_CALIBRATION, 2, key, 0, 66_000, 0).code == Reply.WRONG_MODE


def test_ctrl_c_inside_a_request_still_ends_a_manual_duty(board):
    def interrupt_once():
        board.before_write = lambda: None
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), board.connect() as device:
        device.arm_duty(0.2)
        board.before_write = interrupt_once
        device.status()
    assert not board.armed


def test_another_firmware_on_the_port_is_told_from_silence(board):
    board.exchange = lambda data: b"Hello, world\r\n"
    with pytest.raises(LinkError, match="only noise"):
        Link(board, patience_s=0.05).request(Command.HELLO)


@pytest.mark.skipif(not shutil.which("gcc"), reason="the address sanitizer needs gcc")
def test_no_input_corrupts_hangs_or_arms_the_firmware(host_board_sources, tmp_path):
    fuzzer = {"fuzz_link.c": Path(__file__).with_name("fuzz_link.c").read_text()}
    write_sources(sources := host_board_sources | fuzzer, tmp_path)
    sanitizers = ["-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    command = ["gcc", "-O1", *sanitizers, *source_arguments(sources), "-o", "fuzz"]
    subprocess.run(command, cwd=tmp_path, check=True)
    run = subprocess.run([tmp_path / "fuzz", "1", "300000"], capture_output=True, timeout=120)
    assert run.returncode == 0, run.stderr.decode()
    assert min(map(int, run.stdout.split())) > 10, "some kind of reply was hardly ever provoked"
