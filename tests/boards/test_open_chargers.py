"""The two chargers that people can buy, from the config that `init` writes for each."""

import math
import re
from functools import cache
from itertools import pairwise

import pytest

from mpptgen import sim
from mpptgen.cli.commands.init import _BOARD_HELP
from mpptgen.control import Fault
from mpptgen.errors import InputError
from mpptgen.hardware.boards import BOARD_NAMES, wire
from mpptgen.hardware.boards.starter import write_board_starter
from mpptgen.hil import connect, run_hil
from mpptgen.hil.emulator import powered_board, run_register_loop
from mpptgen.project import Project
from mpptgen.toolchain.host import HostController
from mpptgen.toolchain.image import compile_image
from tests.support.bench import Bench

pytestmark = pytest.mark.thorough

LIBRE_SOLAR, OPEN_SEC = CHARGERS = "libresolar-2420-hc", "open-sec-b80"
AT_REST = {LIBRE_SOLAR: {"v_pv": 37.0, "v_out": 12.8}, OPEN_SEC: {"v_pv": 37.0, "v_out": 51.2}}
TOPCON_430_W = {"v_mp_v": 31.88, "i_mp_a": 13.49, "v_oc_v": 38.49, "i_sc_a": 14.23}


@pytest.fixture(scope="module")
def charger(tmp_path_factory):
    """By default with plain voltages, since a chemistry's soft start takes a second."""

    @cache
    def project(name, has_chemistry=False):
        folder = tmp_path_factory.mktemp(name)
        config = write_board_starter(name, folder / "mpptgen.toml")
        if not has_chemistry:
            rest_v = AT_REST[name]["v_out"]
            volts = f"min_v = {rest_v * 0.86}\nnominal_v = {rest_v}\nmax_v = {rest_v * 1.125}\n"
            config.write_text(re.sub(r"chemistry = .*\ncells = .*\n", volts, config.read_text()))
        return Project.open(config, folder / "build")

    return project


def bench_of(project):
    bench = Bench(project, compile_image(project).elf)
    bench.rest = AT_REST[bench.wiring.board.name]
    bench.put(**bench.rest)
    bench.reset("power")
    return bench


def arm(bench):
    bench.device.arm()
    assert any(any(bench.run(**bench.rest)) for _ in range(3000))


def read(bench, **volts):
    reference_v = bench.wiring.board.reference_v
    bench.machine.inputs |= {pin: round(4096 * v / reference_v) for pin, v in volts.items()}
    bench.machine.advance()
    return bench.device.status()


@pytest.mark.parametrize("name", BOARD_NAMES)
def test_init_writes_a_config_that_states_all_that_a_real_board_needs(cli, name):
    assert name in _BOARD_HELP
    assert cli("init", "--board", name).exit_code == 0
    project = Project.open()
    project.require_stated()
    assert wire(project.config).board.name == name


@pytest.mark.parametrize("name", CHARGERS)
def test_the_whole_firmware_tracks_and_matches_the_host_bit_for_bit(charger, name):
    project = charger(name)
    elf, scenario = compile_image(project).elf, sim.constant(700, 40, duration_s=0.5, settle_s=0.4)
    on_board = run_register_loop(project, elf, scenario, sim.IDEAL, trace_every=1)
    bare = sim.run_loop(project, HostController(project), scenario, sim.IDEAL)
    assert on_board.efficiency > 0.97
    assert on_board.efficiency == pytest.approx(bare.efficiency, abs=0.01)
    assert on_board.trace.rectifier_duty[-100:].all() and on_board.peak_i_reverse < 1
    assert run_hil(project, image=elf, scenario=sim.constant(duration_s=0.1)).mismatches == 0


def test_the_2420_reads_its_pins_as_its_schematic_says(charger):
    bench = bench_of(charger(LIBRE_SOLAR))
    status = read(bench, PB0=40 * 2.2 / 102.2, PB1=13 * 5.6 / 105.6, PA0=1.024 + 0.05 * 7)
    assert (status.v_pv, status.v_out, status.i_inductor) == pytest.approx((40, 13, 7), abs=0.02)
    assert (bench.chip.bus["DAC_CR_EN1"], bench.chip.bus["DAC_DHR12R1"]) == (1, 2048)


def test_the_open_sec_reads_its_pins_as_its_schematic_says(charger):
    bench = bench_of(charger(OPEN_SEC))
    # A differential input reads half of its voltage, from the middle of the range.
    status = read(
        bench, PA1=30 / 31, PA7=50 / 31, PB14=1.45 - 0.235 * 7 / 2, PA2=1.45 + 0.235 * 4 / 2
    )
    readings = status.v_pv, status.v_out, status.i_inductor, status.i_out
    assert readings == pytest.approx((30, 50, 7, 4), abs=0.02)
    assert (bench.chip.bus["ADC4_DIFSEL"], bench.chip.bus["ADC1_DIFSEL"]) == (1 << 4, 1 << 3)


def test_the_2420_switches_its_load_off_before_its_charge_pump_runs(charger):
    bench = bench_of(charger(LIBRE_SOLAR))
    pins, pump = bench.chip.pins, []
    for _ in range(35):  # 2 ms
        bench.run(**bench.rest)
        pump.append(pins.level("PB8"))
    assert 15 <= sum(a != b for a, b in pairwise(pump)) <= 25 and 17 <= sum(pump) <= 18
    assert [(pins.mode(pin), pins.level(pin)) for pin in ("PB2", "PB11")] == [(1, 1)] * 2


@pytest.mark.parametrize(
    ("name", "pin", "r25_ohm", "beta_k", "trip_degc"),
    [(LIBRE_SOLAR, "PB12", 10e3, 3435, 85), (OPEN_SEC, "PA9", 100e3, 4100, 90)],
)
def test_a_hot_heatsink_trips(charger, name, pin, r25_ohm, beta_k, trip_degc):
    def volts(degc):
        ohm = r25_ohm * math.exp(beta_k / (degc + 273.15) - beta_k / 298.15)
        return 3.3 * ohm / (ohm + r25_ohm)

    bench = bench_of(charger(name))
    arm(bench)
    assert read(bench, **{pin: volts(60)}).temp_heatsink == pytest.approx(60, abs=0.3)
    assert read(bench, **{pin: 0.9998 * bench.wiring.board.reference_v}).temp_heatsink < 15
    assert read(bench, **{pin: volts(trip_degc - 1)}).fault == Fault.NONE
    assert read(bench, **{pin: volts(trip_degc + 1)}).fault == Fault.OVER_TEMPERATURE
    assert bench.chip.gates.duties() == [0, 0]


@pytest.mark.parametrize("cause", ["gate supply", "lockup", "current", "reverse current"])
def test_the_open_sec_stops_both_gates(charger, cause):
    bench = bench_of(charger(OPEN_SEC))
    arm(bench)
    if cause == "lockup":
        bench.chip.supply.lock_up()
    elif cause == "gate supply":
        bench.machine.drive("PB7", high=False)
        bench.machine.advance()
    else:
        bench.put(**bench.rest, i_inductor=11.5 if cause == "current" else -11.5)
        bench.machine.advance(periods=3)
    assert bench.chip.gates.duties() == [0, 0]


def test_the_open_sec_keeps_its_makers_settings_and_updater(charger):
    board = wire(charger(OPEN_SEC).config).board
    assert max(board.calibration_addresses) + 4096 <= 0x0800_0000 + 494 * 1024


@pytest.mark.parametrize(
    ("name", "changes", "cause"),
    [
        (LIBRE_SOLAR, {"panel": {"modules_in_series": 2}}, "Voc.*allows 60 V"),
        (LIBRE_SOLAR, {"battery": {"cells": 10}}, "battery.max_v is 36 V.*allows 32 V"),
        (LIBRE_SOLAR, {"battery": {"cells": 2}}, "needs 10 V"),
        (LIBRE_SOLAR, {"limits": {"i_out_limit_a": 19}}, "i_out_limit_a is 19 A.*allows 18 A"),
        (LIBRE_SOLAR, {"converter": {"topology": "boost"}}, "topology is not that of"),
        (OPEN_SEC, {"battery": {"cells": 4}}, "a buck converter, which the open-sec-b80 is not"),
        (OPEN_SEC, {"battery": {"cells": 12}}, "a battery of a higher one"),
        (OPEN_SEC, {"converter": {"dead_time_ns": 10}}, "under the 40"),
        (OPEN_SEC, {"panel": TOPCON_430_W}, "at its peak is 13.49 A.*allows 9 A"),
        (OPEN_SEC, {"limits": {"i_pv_trip_a": 13}}, "i_pv_trip_a is 13 A"),
    ],
)
def test_a_design_beyond_the_boards_ratings_is_refused(charger, name, changes, cause):
    with pytest.raises(InputError, match=cause):
        charger(name, has_chemistry=True).changed(**changes)


def test_a_buck_holds_a_panel_of_more_current_than_its_rating_at_that_rating(charger, tmp_path):
    config = (
        charger(LIBRE_SOLAR, has_chemistry=True)
        .changed(panel=TOPCON_430_W, battery={"cells": 8})
        .config
    )
    project = Project.from_config(config, tmp_path)
    assert "(from the board's rating) clips" in "\n".join(project.notices())
    scenario = sim.constant(duration_s=2, settle_s=1)
    run = sim.simulate(project, scenario, trace_points=200).runs["constant"]
    assert run.trace.i_pv[100:] == pytest.approx(10, abs=0.4)
    assert not run.trips


def test_a_configs_own_key_wins_and_another_board_takes_back_what_this_one_brought(charger):
    project = charger(OPEN_SEC).changed(converter={"c_in_uf": 330})
    assert (project.config.converter.c_in_uf, project.config.converter.inductance_uh) == (330, 68)
    converter = project.changed(board={"name": "nucleo-f446re"}).config.converter
    assert (converter.c_in_uf, converter.inductance_uh, converter.synchronous) == (330, 100, False)


def test_an_emulated_charger_that_arms_itself_starts_with_no_false_trip(charger):
    project = charger(LIBRE_SOLAR).changed(board={"arm_at_power_up": True})
    with powered_board(project, compile_image(project).elf) as port, connect(port) as device:
        assert device.wait(0.01).fault == Fault.NONE
