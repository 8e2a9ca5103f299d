"""The whole firmware's telemetry line, LED and memory, on the emulated chip."""

import json
import random
import re
import struct
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
import vedirect
from sunspec2.modbus.client import SunSpecModbusClientDeviceRTU
from sunspec2.modbus.modbus import computeCRC

from mpptgen.control import State
from mpptgen.errors import InputError
from mpptgen.hardware import boards
from mpptgen.hardware.boards import wire
from mpptgen.hil import connect
from mpptgen.hil.device.protocol import Command, encode
from mpptgen.hil.monitor.history import read_counters, read_log
from mpptgen.hil.monitor.set_points import read_set_points
from mpptgen.toolchain.image import compile_image
from tests.support.bench import Bench

pytestmark = pytest.mark.thorough

PATIENT = {"timeout": 60}
MODBUS = {"protocol": "modbus", "baud": 38_400}


def framed(*fields):
    body = struct.pack(">BBHH", *fields)
    return body + struct.pack(">H", computeCRC(body))


@contextmanager
def emulate(project, folder, protocol):
    (folder / "mpptgen.toml").write_text(f'[telemetry]\nprotocol = "{protocol}"\n')
    command = [sys.executable, "-m", "mpptgen", "emulate", "--arm", "--json", "--duration", "300"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as process:
        try:
            yield json.loads(process.stdout.readline())
        finally:
            process.terminate()


def test_vedirect_reads_the_emulated_board(project, tmp_path, monkeypatch):
    # On a busy computer the emulator takes longer over a second than the client's fixed 4 s.
    open_port = vedirect.serial.Serial
    monkeypatch.setattr(vedirect.serial, "Serial", lambda *a, **k: open_port(*a, **k | PATIENT))
    with emulate(project, tmp_path, "ve.direct") as ports:
        client = vedirect.VEDirect(ports["telemetry_port"])
        monkeypatch.undo()
        with connect(ports["port"]) as device:
            mean = device.average(50)
    assert client.device_MPPT_state is vedirect.MPPTState.Active
    assert client.solar_power == pytest.approx(mean["v_pv"] * mean["i_panel"], rel=0.05)
    assert client.solar_power > 180
    assert client.battery_volts == pytest.approx(mean["v_out"], abs=0.1)


def test_pysunspec2_reads_the_emulated_board(project, tmp_path):
    with emulate(project, tmp_path, "modbus") as ports:
        client = SunSpecModbusClientDeviceRTU(1, ports["telemetry_port"], **PATIENT)
        client.scan()
        client.close()
    assert [model.model_id for model in client.model_list] == [1, 160, 64111]
    (panel,), (charger,) = client.models[160][0].module, client.models[64111]
    assert (client.common[0].Mn.value, panel.DCSt.value, charger.ChargerSt.value) == (
        "mpptgen",
        4,
        2,
    )
    assert panel.DCW.cvalue > 100 and 44 < charger.BattV.cvalue < 57.6


def test_emulate_names_its_ports_on_one_line_and_ends_in_time(project, cli):
    done = cli("emulate", "--duration", 0, "--loopback", "--json")
    ports = json.loads(done.stdout)
    assert ports["port"].startswith("socket://127.0.0.1:") and ports["telemetry_port"] is None
    assert done.exit_code == 0 and "--arm" in done.stderr
    assert "0 s or more" in cli("emulate", "--duration", "nan").stderr


def test_each_chip_answers_at_its_rate_and_loses_no_byte(make_bench, board_name):
    bench = make_bench(board_name, telemetry=MODBUS)
    line = bench.chip.line
    bench.run(1)
    line.receive(framed(1, 3, 40_000, 2))
    bench.run(90)
    assert line.outgoing[:7] == b"\x01\x03\x04SunS" and len(line.outgoing) == 9
    assert line.baud == pytest.approx(38_400, rel=0.005) and line.overruns == 0


def test_no_traffic_arms_changes_or_delays_anything(make_bench):
    def run(noisy):
        bench, rng = make_bench("nucleo-g071rb", telemetry=MODBUS), random.Random(0)
        arming = encode(Command.HELLO, 0) + encode(Command.ARM, 1, [bench.device._key])
        writes = [framed(1, function, 40_000, 1) for function in (3, 5, 6, 16)]
        duties = []
        for burst in range(16):
            if burst == 8:
                assert bench.device.status().state is State.DISARMED
                bench.device.arm()
            if noisy:
                bench.chip.line.receive([arming, rng.randbytes(25), *writes][burst % 6])
            duties += bench.run(100)
        assert bool(bench.chip.line.outgoing) == noisy and any(duties)
        kept = read_set_points(bench.device), bytes(bench.machine.flash.data)
        return duties, bench.device.status(), kept

    assert run(noisy=True) == run(noisy=False)


def test_a_trip_and_a_reset_are_logged_with_their_readings(bench):
    bench.run(1)
    bench.start_switching()
    bench.run(3, i_pv=15.5)
    bench.run(66)  # a write would stall the ticks, so it waits for the capture's last 63
    bench.reset("power")
    bench.run(1)
    reset, trip, _ = read_log(bench.device)
    assert (reset.cause, reset.v_out) == ("power", pytest.approx(51.2, abs=0.1))
    assert (trip.cause, trip.current) == ("over_current", pytest.approx(15.5, abs=0.1))


def test_a_save_stops_the_converter_and_starts_it_again(bench):
    """The emulator refuses any write of the flash while the timer drives a gate."""
    bench.run(1)
    bench.start_switching()
    changes = bench.machine.flash.changes
    bench.device.request_with_key(Command.CHANGE_SET_POINT, 0, 56_000)
    duties = bench.run(400)
    assert bench.machine.flash.changes > changes and not duties[10] and any(duties[300:])
    assert bench.device.status().condition == "running"
    bench.reset("power")
    assert read_set_points(bench.device)["absorption_v"].value == 56


def test_a_reset_that_keeps_the_ram_loses_no_energy(make_bench):
    bench = make_bench("nucleo-g474re", converter={"tick_hz": 5000, "c_in_uf": 220})
    bench.device.arm()
    bench.run(1300)
    before = read_counters(bench.device)
    bench.reset("watchdog")
    bench.run(1, v_out=45)
    assert read_counters(bench.device) == before and before.today_wh > 0
    assert read_log(bench.device)[0].v_out == pytest.approx(51.2, abs=0.1)


@pytest.mark.parametrize(
    ("sections", "complaint"),
    [
        ({"telemetry": MODBUS, "converter": {"tick_hz": 5000}}, "at most 25000"),
        (
            {"telemetry": MODBUS, "board": {"name": "nucleo-g474re", "gate_pin": "PA10"}},
            "telemetry",
        ),
        ({"telemetry": {"protocol": "VE.Direct", "baud": 9600}}, "always runs at 19200"),
        ({"telemetry": {"serial_number": 'a"b'}}, "1 to 32"),
    ],
)
def test_telemetry_that_cannot_work_is_refused(reference_project, sections, complaint):
    with pytest.raises(InputError, match=complaint):
        wire(reference_project.changed(**sections).config)


def test_an_rs485_driver_is_enabled_only_while_a_reply_leaves(project, tmp_path):
    """The emulator refuses a byte that leaves with the driver off."""
    text = (Path(boards.__file__).parent / "nucleo-g474re.toml").read_text()
    pins = 'telemetry_tx = "PC10"\ntelemetry_rx = "PC11"\ntelemetry_driver = "PC12"\n'
    (tmp_path / "rs485.toml").write_text(re.sub(r"(telemetry_.*\n)+", pins, text))
    project = project.changed(board={"file": tmp_path / "rs485.toml"}, telemetry=MODBUS)
    bench = Bench(project, compile_image(project).elf)
    line, driven = bench.chip.line, []
    line.receive(framed(1, 3, 40_000, 2))
    for _ in range(100):
        bench.run(1)
        driven.append(line.drives_the_bus)
    assert len(line.outgoing) == 9 and not driven[-1] and 23 < sum(driven) < 27


def test_a_charger_tells_the_monitor_why_it_waits(make_bench):
    bench = make_bench(
        "nucleo-g474re",
        board={"temp_battery_pin": "PC2"},
        battery={"chemistry": "lifepo4", "cells": 16, "capacity_ah": 100},
        sensors={"thermometers": ["battery"]},
    )
    bench.device.arm()
    bench.run(3000, temp_battery=-5)
    assert "hold: cold" in bench.device.status().condition
    assert "float_v" not in read_set_points(bench.device)


def test_monitor_stores_a_set_point_and_shows_what_the_board_keeps(project, cli):
    stored = cli("monitor", "--emulate", "--set", "absorption_v=56.4", "--history")
    assert re.search(r"absorption_v +56.4 +57.6", stored.stdout) and "reset: power" in stored.stdout
    later = cli("monitor", "--emulate", "--arm", "--set-points", "--history", "--json")
    answer = json.loads(later.stdout)
    assert answer["set_points"]["absorption_v"]["value"] == 56.4 and "= 56.4" in later.stderr
    assert (answer["log"][0]["count"], answer["energy"]["days"], answer["stage"]) == (2, 0, None)


def test_a_charger_with_telemetry_takes_under_4_5_kib_of_ram_on_the_smallest_core(built):
    battery = {"chemistry": "lifepo4", "cells": 16, "capacity_ah": 100}
    assert built("nucleo-g071rb", battery=battery, telemetry=MODBUS)[1].ram_bytes <= 4608
