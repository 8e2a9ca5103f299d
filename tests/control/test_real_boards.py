"""Spikes, filters and failed sensors: no false trip, and no true fault missed."""

import ctypes

import pytest

from mpptgen import sim
from mpptgen.config import Config
from mpptgen.control import Fault, State
from mpptgen.project import Project
from mpptgen.sim import constant
from mpptgen.toolchain.host import HostController
from tests.support.drawn import drawn_project
from tests.support.endurance import on_random_board, sensor_failures, with_failure
from tests.support.stages import on_stage, over_trips


def fed(project, wrong_at):
    """The duties and the last status, with {tick: {member: value}} put in the samples."""
    host, duties = HostController(project), []

    def step(sample):
        sample = sample._replace(**wrong_at.get(len(duties), {}))
        duties.append(host.step(host.state, (ctypes.c_int32 * len(sample))(*sample)))
        return duties[-1]

    run = sim.run_loop(project, sim.PythonController(step, host.arm), constant(duration_s=0.22))
    return duties, host.status(), run


def test_spikes_trip_nothing_while_the_light_is_too_weak_to_prove_the_current(reference_project):
    plant = sim.CAREFUL.changed(v_pv={"spike_rate": 5e-4, "spike_lsb": 400})
    dawn = constant(2, duration_s=20)
    assert not sim.run_loop(reference_project, HostController(reference_project), dawn, plant).trips


@pytest.mark.parametrize("member", ["v_pv_mv", "i_pv_ma", "v_out_mv"])
@pytest.mark.parametrize("value", [-(2**31), 0, 2**31 - 1])
def test_a_single_bad_sample_changes_nothing(reference_project, member, value):
    duties, status, run = fed(reference_project, {2000: {member: value}})
    assert (status.state, status.fault) == (State.RUNNING, Fault.NONE)
    assert max(abs(duty - duties[1999]) for duty in duties[2000:2010]) < 0.02 * 65536
    assert run.peak_i_inductor < 12


def test_a_spike_that_passes_for_motion_does_not_restart_the_converter(reference_project):
    clean = fed(reference_project, {})[0]
    spikes = {2000: {"i_pv_ma": 6000}, 2001: {"i_pv_ma": 6000}, 2003: {"v_pv_mv": 37_500}}
    duties = fed(reference_project, spikes)[0]
    assert duties[2003] != clean[2003]
    assert min(duties[2020:2100]) > 0


@pytest.mark.parametrize(
    ("member", "value", "cause"),
    [
        ("v_out_mv", 70_000, Fault.OVER_VOLTAGE),
        ("i_pv_ma", 13_000, Fault.OVER_CURRENT),
        ("i_pv_ma", -6_500, Fault.CURRENT_SENSOR),
        ("v_pv_mv", 60_000, Fault.VOLTAGE_SENSOR),
        ("v_pv_mv", -31_000, Fault.VOLTAGE_SENSOR),
    ],
)
def test_two_bad_samples_stop_the_gate_and_three_trip(reference_project, member, value, cause):
    for count, fault in ((2, Fault.NONE), (3, cause)):
        duties, status, _ = fed(
            reference_project, {2000 + k: {member: value} for k in range(count)}
        )
        assert duties[2001] == 0
        assert status.fault == fault


@pytest.mark.thorough
@pytest.mark.parametrize("seed", range(10))
def test_a_random_board_runs_from_dawn_to_dusk_with_no_trip(reference_project, seed):
    project, run = on_random_board(reference_project, seed, 100)
    assert not run.trips
    assert run.efficiency > 0.9
    assert max(over_trips(project, run)) < 1.15


@pytest.mark.parametrize("channel", ["v_pv", "i_pv"])
@pytest.mark.parametrize("filter_us", [100, 500, 2000])
def test_an_undeclared_filter_costs_little_and_is_safe(reference_project, channel, filter_us):
    plant = sim.CAREFUL.changed(**{channel: {"filter_us": filter_us}})
    result = sim.simulate(reference_project, sim.shade(reference_project.panel, 5, 60), None, plant)
    assert not result.trips
    assert result.peak_i_inductor < 1.15 * 13
    assert result.efficiency > 0.98


@pytest.mark.parametrize(
    ("stage", "current"),
    [("boost", "panel"), ("synchronous boost", "inductor"), ("synchronous buck", "inductor")],
)
def test_any_one_failed_sensor_keeps_within_15_pct_of_the_trips(reference_project, stage, current):
    peaks = sensor_failures(on_stage(reference_project, stage, [current], battery_v=24))
    assert {name: peak for name, peak in peaks.items() if max(peak) > 1.15} == {}


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("seed", "light"),
    [(900, 300), (900, 40), (915, 300), (922, 300), (934, 300), (944, 300), (1207, 1000),
     (1203, 300), (1203, 600), (1249, 300), (1415, 300)],
)  # fmt: skip
def test_a_low_panel_reading_causes_no_surge_in_a_small_inductor(tmp_path, seed, light):
    project = drawn_project(seed, tmp_path)
    assert max(with_failure(project, "v_pv", {"gain": 0.7}, light, 0.5)) < 1.15


def test_a_stuck_panel_reading_causes_no_surge_after_a_rest(tmp_path):
    assert max(with_failure(drawn_project(934, tmp_path), "v_pv", {"stuck": True}, 40, 0.5)) < 1.15


@pytest.mark.thorough
@pytest.mark.parametrize("seed", [901, 1243, 1245])
def test_an_output_reading_that_falls_as_the_battery_goes_gets_one_start_only(tmp_path, seed):
    project = drawn_project(seed, tmp_path)
    assert max(with_failure(project, "v_out", {"gain": 0.7}, 1000, 0.5, 0.5)) < 1.15


@pytest.mark.thorough
@pytest.mark.parametrize(("seed", "light"), [(949, 300), (975, 150), (1203, 300), (1221, 300)])
def test_an_output_that_sticks_in_a_discontinuous_current_is_soon_doubted(tmp_path, seed, light):
    project = drawn_project(seed, tmp_path)
    assert max(with_failure(project, "v_out", {"stuck": True}, light, 0.5, 0.5)) < 1.15


@pytest.mark.parametrize("seed", [1436, 1440])
def test_an_open_panel_current_causes_no_surge_as_the_start_ends(tmp_path, seed):
    project = drawn_project(seed, tmp_path)
    assert max(with_failure(project, "i_pv", {"reads": 0}, 1000, 0.5)) < 1.15


def test_a_stuck_panel_current_does_not_run_a_synchronous_stage_backwards(tmp_path):
    project = drawn_project(926, tmp_path)
    assert max(with_failure(project, "i_pv", {"stuck": True}, 1000, 0.5, plant=sim.IDEAL)) < 1.15


@pytest.mark.parametrize("poa_global", [6, 25, 55, 200])
@pytest.mark.parametrize(
    ("stuck_s", "unplugged_s"), [(0.002, 0.03), (0.002, 2), (0.03, 0.03), (0.1, 0.1)]
)
def test_an_output_that_sticks_before_its_noise_is_known_is_caught_in_weak_light(
    bench, poa_global, stuck_s, unplugged_s
):
    scenario = constant(poa_global, duration_s=3).at(stuck_s, v_out={"stuck": True})
    b = bench().run(scenario.at(unplugged_s, battery_connected=False))
    assert b.last.fault == Fault.VOLTAGE_SENSOR
    assert b.result.peak_v_out < 1.15 * 60


def test_no_moment_of_a_start_in_weak_light_hides_an_output_that_sticks(reference_project):
    kind, plant = HostController(reference_project), sim.AGED.changed(battery_v=56.5)
    for seed in range(100):
        failure = {"v_out": {"stuck": True}, "battery_connected": False}
        scenario = constant(40, duration_s=0.6).at(0.02 + 0.004 * seed, **failure)
        run = sim.run_loop(reference_project, kind.twin(), scenario, plant, seed=seed)
        assert run.peak_v_out < 1.15 * 60, seed


@pytest.mark.parametrize("noise_scale", [0, 1])
def test_a_stuck_output_with_the_battery_unplugged_stops_within_ticks(bench, noise_scale):
    scenario = constant(duration_s=3).at(0.5, v_out={"stuck": True}, battery_connected=False)
    b = bench().run(scenario, battery_v=56.5, noise_scale=noise_scale)
    assert b.result.peak_v_out < 1.15 * 60
    assert (b.last.state, b.last.fault) == (State.TRIPPED, Fault.VOLTAGE_SENSOR)


@pytest.mark.parametrize("noise_scale", [0, 1])
@pytest.mark.parametrize(
    ("stage", "current", "channel"),
    [
        ("boost", "panel", "i_pv"),
        ("synchronous boost", "inductor", "i_inductor"),
        ("synchronous buck", "inductor", "i_inductor"),
    ],
)
def test_a_current_sensor_that_sticks_during_a_start_keeps_within_15_pct_of_the_trips(
    reference_project, stage, current, channel, noise_scale
):
    project = on_stage(reference_project, stage, [current], battery_v=24)
    kind, plant = HostController(project), sim.AGED.changed(noise_scale=noise_scale)
    for stuck_ms in range(5, 90, 3):
        scenario = constant(1000, duration_s=0.3).at(stuck_ms / 1000, **{channel: {"stuck": True}})
        run = sim.run_loop(project, kind.twin(), scenario, plant)
        assert max(over_trips(project, run)) < 1.15, stuck_ms
        assert run.peak_i_reverse < 5, stuck_ms


@pytest.mark.parametrize("poa_global", [30, 1000])
@pytest.mark.parametrize("noise_lsb", [0, 0.15, 0.25])
def test_a_quiet_output_reading_beside_a_noisy_panels_is_no_fault(bench, poa_global, noise_lsb):
    b = bench().run(constant(poa_global, duration_s=2), v_out={"noise_lsb": noise_lsb})
    assert b.never_tripped
    assert b.efficiency(1) > 0.98


@pytest.mark.parametrize(("c_in_uf", "inductance_uh"), [(3300, 330), (4700, 470)])
def test_a_small_panel_on_a_large_cin_is_neither_stranded_nor_surges(
    tmp_path, c_in_uf, inductance_uh
):
    panel = {"v_mp_v": 19.08, "i_mp_a": 1.048, "v_oc_v": 23.4, "i_sc_a": 1.11, "cells": 36}
    config = Config(
        panel={"name": "20 W", **panel},
        converter={"c_in_uf": c_in_uf, "inductance_uh": inductance_uh, "tick_hz": 10_000},
        sensors={"i_pv_full_scale_a": 2.5},
    )
    project, sun = Project.from_config(config, tmp_path), constant(900, duration_s=20, settle_s=5)
    run = sim.run_loop(project, HostController(project), sun, sim.CAREFUL)
    assert run.efficiency > 0.99
    assert max(over_trips(project, run)) < 1.05
