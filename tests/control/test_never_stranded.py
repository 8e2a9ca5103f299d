"""While it tracks, nothing stops the controller for good."""

from pathlib import Path

import numpy as np
import pytest

from mpptgen import sim
from mpptgen.control import Fault, State
from mpptgen.sim import Scenario, constant
from tests.support.endurance import SLOW_TICK, soak

CASES = Path(__file__).with_name("cases")
FAILED_CURRENT = {"i_pv": {"reads": 5}}


@pytest.fixture
def slow(bench):
    """A tick of 2 kHz, for runs of many minutes."""
    return bench(converter=SLOW_TICK)


def pulled_while_running(b, scenario, *times_s):
    for time_s in times_s:
        scenario = scenario.at(time_s, lambda: b.controller.trip(Fault.BREAK_INPUT))
    return scenario


@pytest.mark.parametrize("case", ["bms-cycling-lock", "dawn-offset-lock"])
def test_a_cycling_bms_and_an_offset_at_dawn_trip_nothing(reference_project, case):
    result = sim.simulate(reference_project, str(CASES / f"{case}.toml"), workers=1)
    assert result.efficiency > 0.99
    assert not result.trips


@pytest.mark.parametrize("converter", [{}, {"c_out_uf": 100}], ids=["cut", "over the trip"])
def test_charging_resumes_within_2_s_of_the_battery_however_often(bench, converter):
    scenario = constant(duration_s=25, holds_charge=True)
    for start_s in range(1, 25, 2):
        scenario = scenario.at(start_s, battery_connected=False)
        scenario = scenario.at(start_s + 0.5, battery_connected=True)
    b = bench(converter=converter | {"tick_hz": 10_000}).run(scenario)
    assert b.never_tripped
    assert min(b.efficiency(end_s - 0.5, end_s) for end_s in range(3, 26, 2)) > 0.99
    assert (b.result.peak_v_out > 61) == bool(converter)
    assert not b.during("duty", 1.1, 1.5).any()


def test_a_battery_whose_voltage_rises_through_the_start_is_charged(bench):
    scenario = constant(duration_s=2)
    for step in range(80):
        scenario = scenario.at(step / 2000, battery_v=42 + step * 0.16)
    b = bench().run(scenario, battery_v=42)
    assert b.at(0.5).state == State.NO_BATTERY
    assert b.efficiency(1.5) > 0.99


def test_an_over_voltage_is_no_strike(bench):
    scenario = constant(duration_s=9)
    for start_s in (1, 3, 5, 7):
        scenario = scenario.at(start_s, battery_v=66).at(start_s + 0.2, battery_v=51)
    b = bench().run(scenario)
    assert (b.at(7.5).state, b.at(7.5).fault) == (State.TRIPPED, Fault.OVER_VOLTAGE)
    assert b.efficiency(8.5) > 0.99


def test_the_back_off_doubles_up_to_ten_minutes_and_never_locks(slow):
    waits_s = [min(2**k, 590) for k in range(12)]
    trips_s = np.cumsum([0.5, *(wait_s + 0.5 for wait_s in waits_s)])
    scenario = pulled_while_running(slow, constant(duration_s=trips_s[-1] + 1), *trips_s[:-1])
    run = sim.run_loop(slow.project, slow.controller, scenario, trace_every=100)
    for trip_s, wait_s in zip(trips_s, waits_s, strict=False):
        after_s = run.trace.time_s[(run.trace.time_s > trip_s + 0.01) & (run.trace.duty > 0)]
        assert after_s[0] - trip_s == pytest.approx(wait_s + 0.1, abs=0.1)


@pytest.mark.parametrize(("healthy_s", "back_off_s"), [(55, 4), (65, 1)])
def test_a_healthy_minute_clears_the_strikes(slow, healthy_s, back_off_s):
    last_s = 4 + healthy_s
    slow.run(pulled_while_running(slow, constant(duration_s=last_s + 5), 0.5, 2, last_s))
    assert slow.at(last_s + back_off_s - 0.1).state == State.TRIPPED
    assert slow.at(last_s + back_off_s + 0.2).state == State.RUNNING


@pytest.mark.parametrize(("night_s", "state"), [(25, State.TRIPPED), (35, State.RUNNING)])
def test_a_night_ends_the_back_off(slow, night_s, state):
    trips_s = np.cumsum([0.5, *(2**k + 0.5 for k in range(7))])  # the last is of 128 s
    dusk_s = trips_s[-1] + 1
    time_s = dusk_s + np.array([-dusk_s, 0, 1, night_s, night_s + 1, night_s + 3])
    scenario = Scenario.of(time_s, [800, 800, 0, 0, 800, 800])
    # An unlit panel holds Cin's charge, where a board's own dividers would drain it.
    scenario = scenario.at(dusk_s, v_pv={"gain": 0.1}).at(dusk_s + night_s, v_pv={"gain": 1})
    assert slow.run(pulled_while_running(slow, scenario, *trips_s)).last.state == state


def test_a_failed_current_sensor_is_tested_with_the_gate_off_before_each_retry(bench):
    b = bench().run(constant(duration_s=6).at(0.5, **FAILED_CURRENT).at(5, i_pv={"reads": None}))
    assert not b.during("duty", 0.6, 5).any()
    assert (b.at(4.9).state, b.at(4.9).fault) == (State.TRIPPED, Fault.CURRENT_SENSOR)
    assert b.efficiency(5.5) > 0.99


@pytest.mark.parametrize("failure", [{"v_pv": {"gain": 0.7}}, {"v_out": {"gain": 0.85}}])
def test_a_failed_voltage_sensor_is_retried_at_low_power(bench, failure):
    b = bench().run(constant(duration_s=5).at(0, **failure))
    assert [trip.fault for trip in b.result.trips] == [Fault.VOLTAGE_SENSOR] * 3
    assert b.result.peak_i_inductor < 13 / 2


def test_failed_starts_do_not_pump_up_an_output_that_reads_low(bench):
    scenario = constant(duration_s=20).at(0, v_out={"gain": 0.8})
    b = bench().run(scenario.at(0.01, battery_connected=False), battery_v=56)
    assert b.last.state == State.NO_BATTERY
    assert b.result.peak_v_out < 1.15 * 60


@pytest.mark.parametrize("offset_a", [0.4, -0.4])
def test_the_current_sensor_is_zeroed_by_itself(bench, offset_a):
    b = bench().run(constant(100, duration_s=8), i_pv={"offset": offset_a})
    assert b.never_tripped
    assert b.efficiency(4) > 0.998


@pytest.mark.parametrize("share", [-0.003, -0.01])
def test_an_offset_below_the_adcs_range_is_learnt_through_a_dawn(bench, share):
    b, dawn = bench(), Scenario.of([0, 60, 90], [0, 50, 50], 35, settle_s=65, holds_charge=True)
    plant = sim.CAREFUL.changed(i_pv={"offset_share": share})
    assert sim.run_loop(b.project, b.controller, dawn, plant).efficiency > 0.997


def test_an_offset_that_drifts_is_zeroed_again_in_weak_light(slow):
    scenario = constant(60, duration_s=640).at(10, i_pv={"offset": 0.4})
    run = sim.run_loop(slow.project, slow.controller, scenario, sim.IDEAL, trace_every=200)
    share = run.trace.p_pv / run.trace.p_mp
    assert share[5800:5900].mean() < 0.997 < share[6300:].mean()


@pytest.mark.parametrize("seed", range(4))
def test_what_is_learnt_at_dawn_below_the_sensors_range_does_not_spoil_the_day(slow, seed):
    dawn = Scenario.of([0, 500, 560, 580], [0, 50, 500, 500], 35, settle_s=560, holds_charge=True)
    plant = sim.CAREFUL.changed(i_pv={"offset_share": -0.02})
    assert sim.run_loop(slow.project, slow.controller, dawn, plant, seed=seed).efficiency > 0.995


def test_no_day_is_lost_to_cloud_bms_loads_offsets_and_resets(reference_project):
    shares = soak(reference_project.changed(converter=SLOW_TICK), days=4, day_s=600, seed=1)
    assert len(shares) == 4
    assert shares.min() > 0.97
