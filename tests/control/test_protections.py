"""Protections that others back up, each shown alone. `python -m benchmarks mutation` finds them."""

import ctypes
import math

import pytest

from mpptgen.control import Fault, Limit, State
from mpptgen.hardware.channels import sample_channels
from mpptgen.sim import Scenario, constant


def drifting(scenario, sensor, gain):
    """From 0.15 to 0.2 s, in steps too small for a jump."""
    for k in range(1, 11):
        scenario = scenario.at(0.15 + 0.005 * k, **{sensor: {"gain": 1 + (gain - 1) * k / 10}})
    return scenario


def test_a_trip_does_not_arm_it(bench):
    b = bench()
    b.run(constant(duration_s=1.3, arm_s=math.inf).at(0.1, lambda: b.controller.trip(Fault.SUPPLY)))
    assert (b.last.state, b.last.fault) == (State.DISARMED, Fault.SUPPLY)
    assert not b.trace.duty.any()


def test_an_over_voltage_neither_adds_to_the_back_off_nor_is_given_its_doubling(bench):
    b = bench()
    scenario = constant(duration_s=4).at(1.4, lambda: b.controller.trip(Fault.SUPPLY))
    for start_s in (0.2, 2.7):
        scenario = scenario.at(start_s, battery_v=66).at(start_s + 0.1, battery_v=51)
    b.run(scenario)
    for trip_s in (0.2, 1.4, 2.7):
        assert b.at(trip_s + 0.9).state == State.TRIPPED
        assert b.at(trip_s + 1.16).state == State.RUNNING


def test_after_an_over_voltage_the_output_must_fall_below_the_cut(bench):
    scenario = constant(duration_s=1.7).at(0.2, battery_v=66).at(0.3, battery_v=59.5)
    b = bench().run(scenario.at(1.5, battery_v=56))
    assert (b.at(1.48).state, b.last.state) == (State.TRIPPED, State.RUNNING)


def test_after_an_unplugged_battery_the_output_must_fall_below_the_cut(bench):
    scenario = constant(duration_s=0.7).at(0.2, battery_connected=False)
    scenario = scenario.at(0.3, battery_connected=True, battery_v=59.5).at(0.6, battery_v=56)
    b = bench(converter={"c_out_uf": 100, "tick_hz": 10_000}).run(scenario)
    assert (b.at(0.58).state, b.last.state) == (State.NO_BATTERY, State.RUNNING)


def test_a_battery_that_sinks_too_low_stops_it(bench):
    scenario = constant(duration_s=0.5)
    for k in range(1, 15):
        scenario = scenario.at(0.2 + 0.01 * k, battery_v=51 - k)
    b = bench().run(scenario, battery_v=51)
    assert (b.at(0.3).state, b.last.state) == (State.RUNNING, State.NO_BATTERY)


@pytest.mark.parametrize("sensor", ["v_pv", "v_out"])
def test_a_noisy_reading_that_sticks_is_noticed_with_the_gates_off(bench, sensor):
    b = bench().run(constant(duration_s=0.6, arm_s=math.inf).at(0.5, **{sensor: {"stuck": True}}))
    assert (b.at(0.48).fault, b.last.fault) == (Fault.NONE, Fault.VOLTAGE_SENSOR)


def test_a_current_too_large_for_an_offset_trips_before_the_gate_is_ever_on(bench):
    b = bench().run(constant(duration_s=0.3), i_pv={"offset_share": 0.08})
    assert (b.last.state, b.last.fault) == (State.TRIPPED, Fault.CURRENT_SENSOR)
    assert not b.trace.duty.any()


def test_the_current_that_charges_cin_is_not_taken_for_an_offset(bench):
    b = bench()
    host, members = b.controller, [c.member for c in sample_channels(b.project.config)]
    host.arm()
    for v_pv_mv in range(15_000, 45_000, 10):
        readings = {"v_pv_mv": v_pv_mv, "i_pv_ma": 200, "v_out_mv": 51_000}
        sample = (ctypes.c_int32 * len(members))(*(readings.get(name, 0) for name in members))
        started = host.status().state == State.RUNNING
        host.step(host.state, sample)
        if started:
            break
    assert host.panel_current_ma() == 200


def test_a_start_with_no_battery_stops_once_it_has_lifted_the_output(bench):
    b = bench().run(constant(100, duration_s=0.3).at(0.01, battery_connected=False), battery_v=46)
    assert b.last.state == State.NO_BATTERY
    assert b.result.peak_v_out < 1.1 * 46


def test_voltages_that_are_a_tenth_off_never_get_full_power(bench):
    b = bench().run(constant(duration_s=0.3), v_out={"gain": 0.89})
    assert (b.last.state, b.last.fault) == (State.TRIPPED, Fault.VOLTAGE_SENSOR)
    assert b.result.peak_i_inductor < 13 / 2


def test_a_voltage_that_drifts_away_trips(bench):
    b = bench().run(drifting(constant(duration_s=0.5), "v_pv", 1.15))
    assert (b.last.state, b.last.fault) == (State.TRIPPED, Fault.VOLTAGE_SENSOR)


def test_a_reading_that_jumps_is_tested_by_a_new_start(bench):
    b = bench().run(constant(duration_s=0.4).at(0.2, i_pv={"reads": 0}))
    assert not b.during("duty", 0.2005, 0.205).any()
    assert b.result.peak_i_inductor < 13


def test_a_filter_far_slower_than_any_gains_allow_for_is_still_safe(bench):
    b = bench().run(constant(duration_s=0.5), v_pv={"filter_us": 8000})
    assert b.result.peak_i_inductor < 13


def test_an_inductors_sensor_that_opens_soon_after_a_start_trips(staged):
    b = staged("synchronous buck", battery_v=24)
    b.run(constant(duration_s=0.3).at(0.07, i_inductor={"reads": 0}))
    assert (b.last.state, b.last.fault) == (State.TRIPPED, Fault.CURRENT_SENSOR)


def test_a_panel_that_has_fallen_below_the_reference_is_drawn_from_again(staged):
    cold_then_hot = Scenario.of([0, 0.5, 0.51, 2], [30, 30, 5, 5], [-20, -20, 70, 70])
    b = staged("synchronous boost").run(cold_then_hot)
    assert (b.during("duty", 1.5) > 0).mean() > 0.5


def test_the_soft_start_keeps_a_bucks_first_current_small(staged):
    b = staged("buck", ["panel"]).run(constant(100, duration_s=0.035))
    assert 1 < b.result.peak_i_inductor < 3.7


def test_a_measured_output_current_is_limited_whatever_the_other_sensors_read(staged):
    b = staged("synchronous buck", ["panel", "inductor", "output"], limits={"i_out_limit_a": 8})
    b.run(constant(duration_s=1), i_inductor={"gain": 0.9})
    assert b.last.limit == Limit.OUTPUT_CURRENT
    assert b.during("i_out", 0.7).mean() == pytest.approx(8, rel=0.01)


def test_the_gate_is_cut_at_once_half_way_to_the_trip(bench):
    b = bench().run(constant(duration_s=0.3).at(0.2, battery_v=59), battery_v=56)
    assert b.during("duty", 0.19, 0.2).all()
    assert not b.during("duty", 0.2005).any()
    assert b.never_tripped


def test_a_lower_charging_voltage_takes_over_from_the_present_current(bench):
    b = bench()
    b.run(constant(200, duration_s=0.3).at(0.2, lambda: b.controller.set_voltage_limit(50_700)))
    assert b.during("i_inductor", 0.21, 0.22).mean() < 0.8 * b.during("i_pv", 0.19, 0.2).mean()


def test_a_manual_duty_is_ramped_to_from_0_even_after_tracking(bench):
    b = bench()
    b.run(constant(duration_s=0.3).at(0.2, lambda: b.controller.arm_duty(30_000)))
    assert b.during("duty", 0.2002).max() < 0.11


@pytest.mark.parametrize("gain", [1.1, 1.12])
def test_readings_that_never_agree_never_turn_the_rectifier_on(staged, gain):
    b = staged("synchronous boost").run(constant(duration_s=0.5), v_out={"gain": gain})
    assert b.trace.duty.any()
    assert not b.trace.rectifier_duty.any()


def test_a_clipped_current_does_not_hold_the_rectifier_on(staged):
    b = staged("synchronous buck", sensors={"i_inductor_full_scale_a": 16.4})
    b.run(constant(duration_s=0.32).at(0.3, i_inductor={"reads": 17}))
    assert b.during("rectifier_duty", 0.29, 0.3).min() > 0.1
    assert b.during("rectifier_duty", 0.301).max() < 0.1  # the bootstrap's pulses go on


def test_a_current_may_clip_for_a_moment(staged):
    b = staged("synchronous buck", sensors={"i_inductor_full_scale_a": 16.4})
    clipped = constant(duration_s=0.4).at(0.3, i_inductor={"reads": 17})
    assert b.run(clipped.at(0.305, i_inductor={"reads": None})).never_tripped


def test_a_current_that_has_sunk_below_the_adcs_range_is_not_stuck(bench):
    dimming = Scenario.of([0, 0.5, 0.52, 1], [500, 500, 10, 10])
    assert bench().run(dimming, i_pv={"offset": -0.3}).never_tripped


def test_the_rectifier_never_conducts_without_the_main_switch(bench):
    b = bench(converter={"synchronous": True}, battery={"kind": "resistor", "load_ohm": 6})
    b.controller.arm_duty(13_000)
    b.run(constant(duration_s=1.2, arm_s=math.inf).at(0.8, lambda: b.controller.arm_duty(0)))
    assert b.during("rectifier_duty", 0.7, 0.8).all()
    assert not b.during("duty", 1.1).any() and not b.during("rectifier_duty", 1.1).any()
