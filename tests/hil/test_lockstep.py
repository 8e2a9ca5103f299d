import dataclasses
import json
import re
import shutil
import socket
import subprocess
from itertools import count
from xml.etree import ElementTree

import pytest

from mpptgen.codegen import emit
from mpptgen.errors import InputError
from mpptgen.hil import run_hil
from mpptgen.hil.device.link import Link
from mpptgen.hil.device.ports import LinkError
from mpptgen.hil.device.protocol import ResetCause
from mpptgen.hil.lockstep.scenarios import quick_scenario
from mpptgen.sim import constant, run_loop
from mpptgen.toolchain.host import HostController
from mpptgen.toolchain.image import compile_image
from mpptgen.training import train
from tests.support.bench import NUCLEOS
from tests.support.edits import alter_one_weight

SHORT_S = 0.15


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def after_requests(board, requests, mishap):
    writes = count()
    board.before_write = lambda: next(writes) == requests and mishap()


def test_the_emulated_board_agrees_with_the_host_at_every_tick(cli, project, tmp_path):
    done = cli("hil", "--emulate", "--duration", SHORT_S, "--json", "--junit", "out/hil.xml")
    result = json.loads(done.stdout)
    assert (done.exit_code, result["ticks"], result["mismatches"]) == (0, 1500, 0)
    assert 50 < result["mean_step_cycles"] < result["worst_step_cycles"] < 3000
    assert result["bytes_per_tick"] < 28
    suite = ElementTree.parse(tmp_path / "out" / "hil.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["1", "0", "0"]


def test_one_altered_weight_is_reported(cli, project, tmp_path):
    alter_one_weight(project)
    done = cli("hil", "--emulate", "--duration", SHORT_S, "--junit", "hil.xml")
    assert done.exit_code == 1
    assert re.search(r"FAILED.* [1-9][\d,]* mismatches.*\nFirst at tick", done.stdout)
    assert "the board's duty" in ElementTree.parse(tmp_path / "hil.xml").find(".//failure").get(
        "message"
    )


def test_the_boards_duty_drives_the_plant_as_the_host_builds_does(project, board):
    scenario = quick_scenario(project.panel)
    (run,) = run_hil(project, board.name, seed=3).runs
    assert run.efficiency == run_loop(project, HostController(project), scenario, seed=3).efficiency
    assert not board.armed


def test_the_quick_scenario_makes_the_tracker_start_follow_steps_and_escape_shade(project):
    scenario = quick_scenario(project.panel)
    trace = run_loop(project, HostController(project), scenario, trace_every=10).trace
    for moment_s in (0.24, 0.37, 0.54, 0.99):
        now = (trace.time_s > moment_s - 0.02) & (trace.time_s < moment_s)
        assert trace.p_pv[now].mean() > 0.9 * trace.p_mp[now].mean()
    assert trace.v_mp[-1] < 0.75 * trace.v_mp[0]


@pytest.mark.parametrize("seed", range(2))
def test_one_percent_of_damaged_bytes_changes_no_result(project, board, damage_ports, seed):
    clean = run_hil(project, board.name, duration_s=0.5)
    damage_ports(0.01, seed)
    damaged = run_hil(project, board.name, duration_s=0.5)
    assert (clean.retries, damaged.ticks, damaged.mismatches) == (0, clean.ticks, 0)
    assert damaged.retries > 500
    assert damaged.runs[0].efficiency == clean.runs[0].efficiency


def test_the_emulated_board_rides_out_damaged_bytes_too(project, damage_ports):
    clean = run_loop(project, HostController(project), quick_scenario(project.panel, SHORT_S))
    damage_ports(0.01)
    damaged = run_hil(project, duration_s=SHORT_S)
    assert (damaged.mismatches, damaged.runs[0].efficiency) == (0, clean.efficiency)
    assert damaged.retries > 150


def test_a_reset_ends_the_run_with_its_cause(project, board, tmp_path):
    after_requests(board, 103, lambda: board.reset(ResetCause.WATCHDOG))
    with pytest.raises(LinkError, match=r"has reset: its watchdog ran out.*tick 100 of quick"):
        run_hil(project, board.name, junit=tmp_path / "hil.xml")
    assert "watchdog" in ElementTree.parse(tmp_path / "hil.xml").find(".//error").get("message")


def test_any_name_gives_well_formed_junit(project, board, tmp_path):
    scenario = dataclasses.replace(constant(duration_s=0.01), name="é<\x00\x1b[0m\udc80\uffff&")
    run_hil(project, board.name, scenario, junit=tmp_path / "hil.xml")
    name = ElementTree.parse(tmp_path / "hil.xml").find(".//testcase").get("name")
    assert name == r"é<\x00\x1b[0m\udc80\uffff&"


def test_silence_ends_the_run(cli, project, board, monkeypatch):
    start = Link.__init__
    monkeypatch.setattr(Link, "__init__", lambda link, port, _: start(link, port, 0.3))
    after_requests(board, 50, lambda: setattr(board, "silent", True))
    done = cli("hil", "--port", board.name)
    assert done.exit_code == 1
    assert "is silent" in done.stderr


def test_a_pulled_cable_ends_the_run(project, board):
    def pull():
        raise OSError(5, "Input/output error")

    after_requests(board, 50, pull)
    with pytest.raises(LinkError, match="is the cable plugged in"):
        run_hil(project, board.name)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"board": {"name": "nucleo-g071rb"}}, "built for nucleo-f446re"),
        ({"limits": {"v_out_limit_v": 57.0}}, "another config"),
        ({"sensors": {"v_out_full_scale_v": 90}}, "another config"),
        ({"tracker": {"name": "po"}}, "another config"),
        ({"training": {"seed": 1}}, "another model"),
    ],
)
def test_another_image_is_refused_and_left_running(project, board, change, cause):
    other = project.changed(**change)
    if "training" in change:
        train(other)
    with board.connect() as device:
        device.arm()
    with pytest.raises(InputError, match=cause):
        run_hil(other, board.name)
    assert board.armed


def test_any_scenario_runs_each_of_its_parts_afresh(project, board):
    result = run_hil(project, board.name, "static", duration_s=0.12)
    assert (len(result.runs), result.ticks, result.mismatches) == (6, 1200, 0)
    unplugged = constant(duration_s=0.2).at(0.1, battery_connected=False)
    assert run_hil(project, board.name, unplugged).mismatches == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "No USB serial port"),
        (["--emulate", "--port", "host-board"], "not both"),
        (["--emulate", "--scenario", "shadow"], "did you mean shade"),
        (["--emulate", "--duration", "0"], "duration"),
        (["--port", "no such folder/port"], "Cannot open the serial port"),
    ],
)
def test_bad_input_gets_its_cause(cli, project, arguments, cause):
    done = cli("hil", *arguments)
    assert done.exit_code == 2
    assert cause in done.stderr


@pytest.mark.thorough
@needs("arm-none-eabi-gcc")
@needs("make")
@pytest.mark.parametrize("name", NUCLEOS)
def test_images_built_by_gcc_match_bit_for_bit(project, name):
    project = project.changed(board={"name": name})
    folder = emit(project, "stm32").out
    subprocess.run(["make", "-s"], cwd=folder, check=True)
    result = run_hil(project, image=next(folder.rglob("*.elf")), duration_s=0.3)
    assert (result.ticks, result.mismatches) == (3000, 0)


@needs("qemu-system-arm")
def test_the_f446_image_passes_on_qemu(project):
    with socket.create_server(("127.0.0.1", 0)) as server:
        serial_port = f"socket,id=link,fd={server.fileno()},server=on,wait=off,nodelay=on"
        command = ["qemu-system-arm", "-M", "netduinoplus2", "-nodefaults", "-display", "none"]
        command += ["-chardev", serial_port, "-serial", "null", "-serial", "chardev:link"]
        command += ["-kernel", compile_image(project).elf]
        with subprocess.Popen(command, pass_fds=[server.fileno()]) as qemu:
            try:
                port = f"socket://127.0.0.1:{server.getsockname()[1]}"
                result = run_hil(project, port, duration_s=SHORT_S)
            finally:
                qemu.kill()
    assert (result.ticks, result.mismatches) == (1500, 0)
