import ctypes
import json
import math
import os
import signal
import time

import numpy as np
import pandas as pd
import pytest

from mpptgen.control import State
from mpptgen.errors import CheckFailed, InputError
from mpptgen.hil import calibrate, connect, save_curve, trace_curve, watch
from mpptgen.hil.device.protocol import Command, ResetCause, decode
from mpptgen.hil.emulator import launch, powered_board
from mpptgen.hil.flash.backup import back_up
from mpptgen.panel.measured import flaw, read_curves
from mpptgen.sim import constant, curve_at
from mpptgen.toolchain.image import compile_image


@pytest.fixture
def monitor(cli, board, project):
    """On the host board, whose sensors read 36 V, 0 A, 51.2 V and 25 °C, and whose clock races."""
    board.before_write = lambda: board.c.board_tick(500)
    return lambda *arguments: cli("monitor", "--port", board.name, *arguments)


def commands_heard(board):
    return [decode(frame).code for frame in board.heard.split(b"\0") if frame]


def test_a_powered_board_is_armed_traced_and_calibrated(project, tmp_path):
    panel = curve_at(project, constant(), 0)
    with (
        powered_board(project, compile_image(project).elf) as port,
        connect(port, project=project) as device,
    ):
        assert device.wait(0.01).state == State.DISARMED
        device.arm()
        assert device.wait(0.15).p_pv > 0.95 * panel.p_mp

        traced = trace_curve(device)
        assert device.wait(0.06).state == State.RUNNING
        assert [save_curve(traced, tmp_path / "iv.csv") for _ in range(2)] == [1, 2]

        meter_v = 1.02 * device.average(16)["v_out"]
        calibrate(device, {"v_out": meter_v})
        assert device.status().state == State.DISARMED
        assert device.average(16)["v_out"] == pytest.approx(meter_v, rel=0.006)

    first, second = read_curves(tmp_path / "iv.csv").sweeps
    assert flaw(first) is None
    assert np.array_equal(first.current_a, second.current_a)
    assert first.temp_cell == pytest.approx(22, abs=0.5)  # the aged thermometer reads 3 K low
    assert first.voltage_v.min() < 7 and first.voltage_v.max() > 0.99 * panel.voltage.max()
    assert (
        np.abs(np.interp(first.voltage_v, panel.voltage, panel.current) - first.current_a).max()
        < 0.15
    )
    assert traced.maximum_power_point[0] == pytest.approx(panel.p_mp, rel=0.005)


def test_the_emulated_board_harvests_when_armed(cli, project):
    done = cli("monitor", "--emulate", "--board", "nucleo-g474re", "--arm", "--json")
    reading = json.loads(done.stdout)
    assert (reading["state"], reading["fault"], reading["emulated"]) == ("running", "none", True)
    assert reading["p_pv"] > 200


def test_looking_sends_nothing_that_changes_the_board(monitor, board):
    reading = json.loads(monitor("--json").stdout)
    assert (reading["v_pv"], reading["v_out"], reading["poa_global"]) == (36, 51.2, None)
    assert reading["state"] == "disarmed"
    assert set(commands_heard(board)) == {Command.HELLO, Command.STATUS}


def test_arming_outlasts_the_monitor_and_a_manual_duty_does_not(monitor, board):
    assert monitor("--arm", "--duration", 0).exit_code == 0
    assert board.armed
    assert "disarmed" in monitor("--disarm").stdout
    assert not board.armed
    assert monitor("--duty", 0.2, "--duration", 0).exit_code == 0
    assert Command.ARM_DUTY in commands_heard(board)
    assert not board.armed


@pytest.mark.parametrize("arming", [["--arm"], ["--duty", 0.2], ["--trace", "iv.csv"]])
def test_a_board_that_holds_another_design_is_not_armed(monitor, board, tmp_path, arming):
    (tmp_path / "mpptgen.toml").write_text("[limits]\nv_out_limit_v = 54\n")
    done = monitor(*arming, "--duration", 0)
    assert (done.exit_code, "holds another design" in done.stderr) == (2, True)
    assert set(commands_heard(board)) == {Command.HELLO}
    assert monitor("--disarm").exit_code == 0


@pytest.mark.parametrize(
    "arming",
    [
        lambda device: device.arm(),
        lambda device: device.arm_duty(0.2),
        lambda device: device.arm_voltage(30),
        trace_curve,
    ],
)
def test_python_checks_the_design_of_the_current_folder_too(monitor, board, tmp_path, arming):
    (tmp_path / "mpptgen.toml").write_text("[limits]\nv_out_limit_v = 54\n")
    with connect(board.name) as device, pytest.raises(InputError, match="another design"):
        arming(device)
    assert set(commands_heard(board)) == {Command.HELLO}


def test_arming_prints_the_design_however_the_config_spells_it(tmp_path, monitor, board):
    (tmp_path / "mpptgen.toml").write_text(
        "[battery]\nmin_v = 44\nnominal_v = 51.2\nmax_v = 57.6\n"
    )
    done = monitor("--arm", "--json")
    assert board.armed and json.loads(done.stdout)
    assert all(text in done.stderr for text in ("CS6P", "51.2 V", "to 57.6 V", "10 A"))


def test_a_large_move_of_the_charging_voltage_is_stored_once_it_is_measured_twice(board):
    with board.connect() as device:
        board.before_write = lambda: board.c.board_tick(1)
        stored = calibrate(device, {"v_out": [48.6, 52.3]}, {"v_out": [51.2, 55]})
    assert stored["v_out"].gain == pytest.approx(0.95, abs=0.001)


def test_the_measured_reference_is_no_correction(monitor, board, tmp_path):
    ctypes.c_int32.in_dll(board.c, "board_reference_gain_q16").value = 63_488
    assert monitor("--calibrate", "v_out=49.7@50").exit_code == 0  # 3.7 % from a gain of 1
    with board.connect() as device:
        back_up(device, tmp_path / "backup.json")
    assert list(json.loads((tmp_path / "backup.json").read_text())["sensors"]) == ["v_out"]
    reset = json.loads(monitor("--reset-calibration", "--json").stdout)["calibration"]
    assert {one["gain"] for one in reset.values()} == {63_488 / 65_536}


def test_small_steps_do_not_add_up_to_a_large_one(monitor):
    assert monitor("--calibrate", "v_out=49@50").exit_code == 0
    assert "with the corrections before it" in monitor("--calibrate", "v_out=49@50").stderr
    assert "-3.8 %" in monitor("--calibrate", "v_out=52@50").stderr  # from 2 % up to 2 % down
    assert monitor("--calibrate", "v_out=49@50", "--calibrate", "v_out=49.05@50").exit_code == 0


@pytest.mark.skipif(not hasattr(signal, "SIGSTOP"), reason="needs SIGSTOP")
@pytest.mark.parametrize("messages", [0, 1, 300], ids=["starting", "first tick", "running"])
def test_a_frozen_emulator_ends_the_monitor(cli, project, monkeypatch, messages):
    send, sent = launch.BoardProcess._send, iter(range(10**9))

    def freeze_and_send(process, data):
        if next(sent) == messages:
            process._patience_s /= 100
            os.kill(process._process.pid, signal.SIGSTOP)
        send(process, data)

    monkeypatch.setattr(launch.BoardProcess, "_send", freeze_and_send)
    done = cli("monitor", "--emulate", "--duration", 30)
    assert (done.exit_code, "froze" in done.stderr) == (1, True)


def test_a_crash_is_told(monitor, board):
    assert "watchdog" not in monitor("--json").stderr
    board.reset(ResetCause.WATCHDOG)
    assert "reset by its watchdog" in monitor("--json").stderr


def test_a_fault_is_shown_by_name(monitor, board):
    board.c.board_set_output(61_000)
    assert "fault: over voltage" in monitor("--arm", "--duration", 0).stdout


def test_a_log_grows_from_run_to_run(monitor, tmp_path):
    for _ in range(2):
        assert (
            monitor("--log", "my logs/log.csv", "--duration", 0.1, "--interval", 0.05).exit_code
            == 0
        )
    log = pd.read_csv(tmp_path / "my logs" / "log.csv", parse_dates=["time"])
    assert 4 <= len(log) <= 6
    assert log["time"].is_monotonic_increasing
    assert set(log["v_out (V)"]) == {51.2}
    assert log["poa_global (W/m2)"].isna().all()


def test_ctrl_c_ends_the_monitor_cleanly(monitor, board, monkeypatch):
    def interrupt(seconds):
        if seconds > 0.2:
            raise KeyboardInterrupt

    monkeypatch.setattr(time, "sleep", interrupt)
    assert monitor("--duty", 0.2).exit_code == 0
    assert not board.armed


def test_a_long_interval_keeps_a_manual_mode_alive(board):
    with board.connect() as device:
        assert len(list(watch(device, duration_s=0.7, interval_s=60))) == 2
    assert commands_heard(board).count(Command.STATUS) == 3


def test_a_zero_corrects_the_offset_and_any_other_value_the_gain(monitor):
    def stored(*arguments):
        return json.loads(monitor(*arguments, "--json").stdout)["calibration"]

    stored("--calibrate", "i_pv=0@0.05", "--calibrate", "temp_cell=27")
    now = stored("--calibrate", "I_PV = 5.1@5", "--calibrate", "v_out=50.688")
    assert now["i_pv"] == pytest.approx({"gain": 1.02, "offset": -0.051}, abs=1e-4)
    assert now["v_out"] == pytest.approx({"gain": 0.99, "offset": 0}, abs=1e-4)
    assert now["temp_cell"] == {"gain": 1, "offset": 2}
    assert all(one == {"gain": 1, "offset": 0} for one in stored("--reset-calibration").values())


def test_a_trace_that_cannot_load_the_panel_says_so_and_disarms(board, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds: board.c.board_tick(math.ceil(seconds * 1e4)))
    board.c.board_set_output(20_000)
    with board.connect() as device, pytest.raises(CheckFailed, match="no battery"):
        trace_curve(device)
    assert not board.armed


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--arm", "--disarm"], "only one of"),
        (["--duty", "35"], "from 0 to 1"),
        (["--duty", "nan"], "from 0 to 1"),
        (["--arm", "--voltage-limit", "-5"], "not a voltage"),
        (["--arm", "--interval", "0"], "interval"),
        (["--arm", "--log", "notes.csv"], "holds something else"),
        (["--trace", "notes.csv"], "holds something else"),
        (["--arm", "--log", "notes.csv/log.csv"], "notes.csv"),
        (["--calibrate", "vout=51"], "did you mean v_out"),
        (["--calibrate", "v_out=51,2"], "as in v_out=51.23"),
        (["--calibrate", "v_out=51200"], "too far"),
        (["--calibrate", "v_out=nan"], "too far"),
        (["--calibrate", "v_out=47.2"], "to 62.5 V"),
        (["--calibrate", "v_out=54"], "second measurement"),
        (["--calibrate", "v_out=0@1.9", "--calibrate", "v_pv=36.1"], "second measurement"),
        (["--calibrate", "v_out=47.2", "--calibrate", "v_out=51.2"], "disagree"),
        (["--calibrate", "i_pv=5"], "too far"),
        (["--calibrate", "poa_global=800"], "is that sensor fitted"),
    ],
)
def test_bad_input_gets_its_cause_and_changes_nothing(monitor, board, tmp_path, arguments, cause):
    (tmp_path / "notes.csv").write_text("my,notes\n")
    done = monitor(*arguments)
    assert done.exit_code == 2
    assert cause in done.stderr
    assert set(commands_heard(board)) <= {Command.HELLO, Command.STATUS, Command.GET_CALIBRATION}
    assert (tmp_path / "notes.csv").read_text() == "my,notes\n"
