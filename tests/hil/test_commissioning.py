import json
import signal
import subprocess
import sys
import tomllib
from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest
import serial

from mpptgen.config import Config
from mpptgen.control import State
from mpptgen.hardware.channels import sample_channels
from mpptgen.hil.commissioning.levels import BenchLevels
from mpptgen.hil.commissioning.procedure import commission_board
from mpptgen.hil.device.protocol import Command, Reply, decode, encode
from mpptgen.hil.device.status import BoardStatus
from mpptgen.hil.emulator import powered_board
from mpptgen.hil.emulator.hidden import HiddenHardware
from mpptgen.project import Project
from mpptgen.sim import replay
from mpptgen.toolchain.image import compile_image
from tests.support.powered_host import on_simulator, on_switched_plant, shaded
from tests.support.stages import on_stage
from tests.support.switched.boards import drawn_board

STAGES_AND_SENSORS = [
    ("boost", ("output",)),
    ("synchronous boost", ("panel", "inductor", "output")),
    ("buck", ("panel",)),
    ("synchronous buck", ("inductor",)),
]


def commission(project, plant, *changes, metered=False, **board):
    hidden = HiddenHardware.parse(plant, changes)
    host = on_simulator(project, hidden, **board)
    result = host.commission(shaded(project, hidden).meter(project) if metered else None)
    assert host.status.state == State.DISARMED and host.status.duty == 0
    return result, host


def assert_parts(measured, project, inductance_scale, c_in_scale):
    converter = project.config.converter
    assert measured["inductance_uh"] == pytest.approx(
        inductance_scale * converter.inductance_uh, rel=0.1
    )
    assert measured["c_in_uf"] == pytest.approx(c_in_scale * converter.c_in_uf, rel=0.1)


def test_it_measures_a_hidden_plant_and_writes_values_that_the_config_takes(project):
    changes = "inductance_scale=0.75", "c_in_scale=1.6", "cell_tau_ms=1.2", "battery_ripple=0.02"
    mine = project.build_dir / "commissioning" / "measured.toml"
    mine.parent.mkdir()
    mine.write_text("# my notes")
    result, host = commission(project, "hobby", *changes, metered=True)

    assert result.passed and host.run.peak_i_inductor < project.config.limits.i_pv_limit_a / 2
    assert_parts(result.measured, project, 0.75, 1.6)
    lags = {"v_filter_us": 220, "i_filter_us": 270, "cell_tau_ms": 1.2, "noise_lsb": 8}
    assert {name: result.measured[name] for name in lags} == pytest.approx(lags, rel=0.15)
    assert result.measured["panel_capacitance_uf"] == pytest.approx(1200 * 8.3 / 30.1, rel=0.15)
    assert mine.read_text() == "# my notes" and result.file.name == "measured-2.toml"
    adopted = project.changed(**tomllib.loads(result.file.read_text())).config
    assert adopted.converter.c_in_uf == result.measured["c_in_uf"]
    assert adopted.sensors.i_filter_us == result.measured["i_filter_us"]


@pytest.mark.parametrize(
    ("fault", "check"),
    [
        ("swap=v_pv,i_pv", "channels"),
        ("i_pv.gain=-1", "i_pv sign"),
        ("v_pv.gain=0.8", "ratio of the voltages"),
        ("v_pv.gain=1.2", "ratio of the voltages"),
        ("v_out.gain=0.8", "v_out scale"),
        ("v_out.gain=1.2", "v_out scale"),
        ("i_pv.offset=1.5", "i_pv offset"),
        ("v_out.noise_lsb=60", "noise"),
        ("gate=dead", "gates"),
        ("battery_v=57.5", "start"),
    ],
)
def test_a_fault_stops_it_at_low_current_even_with_no_meter(project, fault, check):
    result, host = commission(project, "careful", fault)
    assert not result.passed and result.checks[-1].name == check and result.file is None
    assert host.run.peak_i_inductor < BenchLevels(project).most_a
    assert host.run.peak_v_out < project.config.limits.v_out_limit_v


def test_swapped_voltages_that_look_plausible_are_named_at_the_first_pulses(project):
    result, host = commission(project, "careful", "swap=v_pv,v_out")
    assert not result.passed and "swapped" in result.checks[-1].advice
    assert 0 < host.run.peak_i_inductor < 1


@pytest.mark.parametrize(
    ("faults", "check"),
    [(["gate=inverted"], "gates at rest"), (["v_pv.gain=0.9", "v_out.gain=0.9"], "v_pv scale")],
)
def test_what_shows_at_rest_stops_it_before_any_pulse(project, faults, check):
    result, host = commission(project, "careful", *faults, metered=True)
    assert result.checks[-1][:2] == (check, "stop") and not host.switched


@pytest.mark.parametrize(("gain", "readings"), [(1.02, 1), (1.04, 2)])
def test_the_calibration_that_it_advises_is_of_its_own_board_and_is_enough(project, gain, readings):
    result, _ = commission(project, "ideal", f"v_out.gain={gain}", "gate=dead", metered=True)
    advice = next(check.advice for check in result.checks if check.name == "v_out scale")
    assert "monitor --emulate" in advice and advice.count("--calibrate v_out=") == readings


def test_the_back_off_of_an_earlier_trip_is_named_as_why_it_cannot_start(project, monkeypatch):
    monkeypatch.setattr("mpptgen.hil.commissioning.driver._START_S", 0.05)
    host = on_simulator(project, HiddenHardware.parse("ideal", ["i_pv.gain=-1"]))
    with host.connected() as device:
        device.arm()
        assert device.wait(0.3).state == State.TRIPPED
        result = commission_board(BenchLevels(project), nullcontext(device), {}, print, True)
    assert result.checks[-1].name == "start" and "back-off" in result.checks[-1].advice


def test_ctrl_c_in_the_middle_of_a_request_leaves_the_board_disarmed(project):
    host = on_simulator(project, HiddenHardware())

    def interrupt():
        if host.duty:
            host.before_write = lambda: None
            raise KeyboardInterrupt

    host.before_write = interrupt
    with pytest.raises(KeyboardInterrupt):
        host.commission()
    assert host.switched and host.status.state == State.DISARMED


def test_a_board_with_another_design_is_refused_and_left_running(board, project, cli, tmp_path):
    with board.connect() as device:
        device.arm()
    (tmp_path / "mpptgen.toml").write_text("[converter]\ninductance_uh = 150\n")
    refused = cli("commission", "--port", board.name, "--json")
    assert refused.exit_code == 2 and "another design" in refused.stderr and board.armed


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--emulate --meter v_out=fifty", "as in v_out=51.23"),
        ("--emulate --meter vout=51", "did you mean v_out"),
        ("--emulate --meter v_out=nan", "above 0"),
        ("--emulate --plant carful", "did you mean careful"),
        ("--emulate --hidden c_in=2", "c_in_scale"),
        ("--emulate --hidden swap=v_pv,i_out", "two of v_pv, i_pv, v_out"),
        ("--emulate --hidden gate=swapped", "synchronous"),
        ("--emulate --hidden light_w_m2=-3", "0 to 1500"),
        ("--port host-board --hidden gate=dead", "give --emulate"),
    ],
)
def test_a_wrong_option_is_refused_with_its_cause(board, cli, options, cause):
    refused = cli("commission", *options.split())
    assert refused.exit_code == 2 and cause in refused.stderr and not board.heard


def test_the_command_finds_swapped_pins_on_the_emulated_board(project, cli):
    done = cli("commission", "--emulate", "--hidden", "swap=v_pv,v_out", "--json")
    answer = json.loads(done.stdout)
    assert (done.exit_code, answer["passed"], answer["measured"]) == (1, False, {})
    assert "v_pv and v_out are swapped" in answer["checks"][-1]["advice"]


@pytest.mark.thorough
def test_the_command_measures_the_emulated_board(project, cli):
    changes = "--hidden", "inductance_scale=1.25", "--hidden", "c_in_scale=0.75"
    done = cli("commission", "--emulate", "--plant", "random:301", *changes, "--json")
    answer = json.loads(done.stdout)
    assert done.exit_code == 0 and answer["passed"]
    assert_parts(answer["measured"], project, 1.25, 0.75)


@pytest.mark.thorough
@pytest.mark.parametrize(("seed", "design"), list(enumerate(STAGES_AND_SENSORS, 400)))
def test_each_stage_is_measured_on_the_independent_plant_and_its_faults_found(
    project, seed, design
):
    project, board = on_stage(project, *design), drawn_board(seed)
    result = on_switched_plant(project, board).commission()
    assert result.passed, result
    assert_parts(result.measured, project, board.inductance, board.c_in)

    levels = BenchLevels(project)
    for fault in ("swap=v_pv,v_out", "v_pv.gain=0.8", f"{levels.currents[-1]}.gain=-1"):
        result, host = commission(project, f"random:{seed}", fault)
        assert not result.passed, fault
        assert host.run.peak_i_inductor < levels.stage.inductor_limit_a / 2


@pytest.mark.thorough
def test_a_synchronous_buck_starts_though_its_driver_swallows_short_pulses(project):
    project = on_stage(project, "synchronous buck")
    assert commission(project, "careful", "duty_offset=-0.01")[0].passed


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("fault", "check"),
    [("i_pv.gain=0.8", "i_pv scale"), ("inductance_scale=0.4", "inductance_uh")],
)
def test_what_only_the_fit_shows_fails_it_too(project, fault, check):
    result = commission(project, "careful", fault, metered=True)[0]
    assert result.checks[-1][:2] == (check, "stop")


@pytest.mark.thorough
def test_in_full_sun_it_keeps_to_low_power_and_gives_no_wrong_capacitance(project):
    result, host = commission(project, "careful", "light_w_m2=1000")
    written_uf = tomllib.loads(result.file.read_text())["converter"].get("c_in_uf")
    assert result.passed and written_uf == result.measured.get("c_in_uf")
    assert written_uf in (None, pytest.approx(220, rel=0.1))  # withheld, or right
    assert host.run.peak_i_inductor < 2 * BenchLevels(project).most_a


@pytest.mark.thorough
def test_a_supply_behind_a_resistor_will_do_and_so_will_a_small_chip(project):
    volts = np.linspace(0, 30, 50)
    supply = replay(volts, (30 - volts) / 10, duration_s=10)
    result, _ = commission(project, "careful", "cell_tau_ms=0", scenario=supply, capture_bytes=2048)
    assert result.passed
    assert_parts(result.measured, project, 1, 1)


def on_open_sec(project):
    config = Config(
        battery={"chemistry": "lifepo4", "cells": 16, "capacity_ah": 100},
        board={"name": "open-sec-b80"},
    )
    return Project.from_config(config, project.build_dir / "open-sec")


@pytest.mark.thorough
def test_a_wrong_divider_stops_the_first_pulses_of_a_stage_with_a_large_ripple(project):
    project = on_open_sec(project)
    result, host = commission(project, "careful", "v_pv.gain=0.8")
    assert result.checks[-1][:2] == ("ratio of the voltages", "stop")
    assert host.run.peak_i_inductor < BenchLevels(project).most_a


@pytest.mark.thorough
def test_a_weak_supply_that_sags_at_the_first_pulse_is_not_taken_for_a_wrong_sensor(project):
    project, volts = on_open_sec(project), np.linspace(0, 30, 200)
    supply = replay(volts, np.minimum((30 - volts) / 10, 0.5), duration_s=10)
    result, _ = commission(project, "careful", "cell_tau_ms=0", scenario=supply)
    assert result.passed
    assert_parts(result.measured, project, 1, 1)


@pytest.mark.thorough
def test_parts_that_an_unconfirmed_current_scale_may_explain_are_not_simply_offered(project):
    result, _ = commission(project, "careful", "i_pv.gain=0.75")
    found = next(check for check in result.checks if check.name == "inductance_uh")
    assert found.verdict == "note" and found.advice.startswith("A wrong sensors.i_pv_full_scale_a")
    assert result.file.read_text().count("which no meter confirmed") == 2


@pytest.mark.thorough
def test_a_trip_stops_it_and_its_capture_is_saved(project):
    hidden = shaded(project, HiddenHardware())
    scenario = hidden.scenario().at(0.4, i_pv={"reads": 16})
    result, _ = commission(project, "careful", scenario=scenario)
    assert "over current" in result.checks[-1].found and not result.passed
    assert pd.read_csv(result.trip_file)["i_pv (A)"].max() > 15


@pytest.mark.thorough
def test_sigterm_while_it_switches_leaves_the_board_disarmed(project):
    with powered_board(project, compile_image(project).elf) as port:
        command = [sys.executable, "-m", "mpptgen", "commission", "--port", port]
        pipes = {"stdin": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, cwd=project.build_dir.parent, **pipes) as process:
            assert any("i_pv sign" in line for line in process.stderr)
            process.send_signal(signal.SIGTERM)
            assert process.wait(30) == 130
        # A greeting would end a manual mode by itself, so go on in the command's own session.
        with serial.Serial(port, timeout=10) as line:
            for sequence in range(256):
                line.write(encode(Command.STATUS, sequence))
                if (reply := decode(line.read_until(b"\0")[:-1])).code == Reply.DONE:
                    break
    assert BoardStatus.of(sample_channels(project.config), reply.values).state == State.DISARMED
