import json

import numpy as np
import pandas as pd
import pytest

from mpptgen.control import Fault, State
from mpptgen.hil import release_capture, take_capture
from mpptgen.hil.device.protocol import Command, Reply, decode, encode
from mpptgen.hil.monitor.capture import Phase, record

DEPTH = 123  # rows of four words, in the host board's 2,000 bytes


def trip(board, device, v_out_mv=61_000):
    """The output climbs by 1 mV a tick, and then jumps past its trip level."""
    device.arm()
    for tick in range(300):
        board.c.board_set_output(51_000 + tick)
        board.c.board_tick(1)
    board.c.board_set_output(v_out_mv)
    board.c.board_tick(50)
    assert device.status().state == State.TRIPPED


@pytest.fixture
def device(board):
    board.before_write = lambda: board.c.board_tick(3)
    with board.connect() as device:
        yield device


def test_a_trip_keeps_every_tick_before_it_in_order(board, device):
    trip(board, device)
    board.c.board_tick(50_000)
    capture = take_capture(device)
    v_out, time_s = capture.readings["v_out"], capture.time_s
    assert capture.fault == Fault.OVER_VOLTAGE and capture.age_s == pytest.approx(5, abs=0.05)
    assert list(capture.readings) == ["v_pv", "i_pv", "v_out"] and len(time_s) == DEPTH
    assert np.allclose(np.diff(v_out[v_out < 60]), 0.001) and (v_out < 60).sum() > 0.8 * DEPTH
    assert -0.0004 < time_s[v_out > 60][0] <= 0  # two samples are taken for spikes
    assert capture.duty[time_s < -0.001].all() and not capture.duty[time_s >= 0].any()


def test_the_first_trip_stays_until_it_is_released_and_then_the_next_is_kept(board, device):
    def trip_again(v_out_mv):
        board.c.board_set_output(51_000)
        device.disarm()
        board.c.board_tick(11_000)
        trip(board, device, v_out_mv)
        return take_capture(device).readings["v_out"].max()

    trip(board, device, 61_000)
    assert trip_again(62_000) == 61
    release_capture(device)
    assert take_capture(device).fault == Fault.NONE  # though it still stands tripped
    assert trip_again(63_000) == 63


def test_a_step_is_at_time_zero_however_slow_the_line(board, device):
    device.arm()
    board.c.board_tick(200)

    def late_stop():
        board.c.board_tick(DEPTH + 7)
        device.disarm()

    capture = record(device, 30, late_stop)
    assert len(capture.time_s) == 40
    assert capture.time_s[capture.duty > 0][-1] == 0


def test_a_capture_that_its_host_abandons_does_not_hide_a_later_trip(board, device):
    device.link.request(Command.START_CAPTURE, [Phase.FILLING, 10])
    board.c.board_tick(21_000)
    trip(board, device)
    assert take_capture(device).fault == Fault.OVER_VOLTAGE


def test_monitor_saves_and_plots_a_trip_and_never_replaces_one(board, device, cli, tmp_path):
    trip(board, device)
    (tmp_path / "old.png").write_text("mine")
    for name, cause in (("old.csv", "old.png exists"), ("trip.png", "saved as .csv")):
        refused = cli("monitor", "--port", board.name, "--capture", name)
        assert refused.exit_code == 2 and cause in refused.stderr

    saved = cli("monitor", "--port", board.name, "--capture", "trip.csv", "--json")
    assert json.loads(saved.stdout)["capture"]["fault"] == "over_voltage"
    table = pd.read_csv(tmp_path / "trip.csv")
    assert list(table)[:4] == ["time (s)", "v_pv (V)", "i_pv (A)", "v_out (V)"]
    assert len(table) == DEPTH and table["v_out (V)"].max() == 61
    assert (tmp_path / "trip.png").read_bytes().startswith(b"\x89PNG")
    with board.connect() as later:
        assert take_capture(later).fault == Fault.NONE


def test_a_board_from_before_the_capture_is_told_to_be_flashed(board, cli):
    exchange = board.exchange

    def as_the_release(frame):
        reply, request = exchange(frame), decode(frame.strip(b"\0"))
        known = request.code <= Command.SET_CALIBRATION
        return reply if known else encode(Reply.BAD_REQUEST, request.sequence)

    board.exchange = as_the_release
    refused = cli("monitor", "--port", board.name, "--capture", "trip.csv")
    assert refused.exit_code == 1 and "mpptgen flash" in refused.stderr
