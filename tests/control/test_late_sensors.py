"""A filter that the config does not mention costs some harvest, and no safety."""

import ctypes

import numpy as np
import pytest

from mpptgen import sim
from mpptgen.toolchain.host import HostController
from tests.support.drawn import drawn_project
from tests.support.late_sensors import hard_steps, late_plant, runs_with_late_sensors
from tests.support.stages import on_stage, over_trips
from tests.support.tracking import declaring

pytestmark = pytest.mark.thorough


def settled_level(project, plant):
    """Of the gains, in steady sun, long after a misfit at the start would have been forgiven."""
    controller = HostController(project)
    sim.run_loop(project, controller, sim.constant(duration_s=8), plant)
    return ctypes.c_int32.from_address(controller.test_points()[2]).value


@pytest.mark.parametrize("current", ["panel", "inductor", "output"])
@pytest.mark.parametrize(("filter_us", "level"), [(20, 0), (350, 1), (1500, 2)])
def test_the_lag_of_the_current_sets_the_gains(reference_project, current, filter_us, level):
    project = on_stage(reference_project, "boost", [current])
    channel = {"panel": "i_pv", "inductor": "i_inductor", "output": "i_out"}[current]
    assert settled_level(project, sim.IDEAL.changed(**{channel: {"filter_us": filter_us}})) == level


def test_a_late_voltage_gets_the_slowest_gains_unless_it_was_declared(reference_project):
    project = on_stage(reference_project, "synchronous boost")
    plant = sim.IDEAL.changed(v_pv={"filter_us": 1000}, v_out={"filter_us": 1000})
    assert settled_level(project, plant) == 2
    assert settled_level(project.changed(sensors={"v_filter_us": 1000}), plant) == 0


@pytest.mark.parametrize("name", ["ideal", "careful", "modern", "hobby"])
def test_declared_filters_keep_the_quickest_gains(reference_project, name):
    plant = sim.PLANTS[name]
    assert settled_level(declaring(reference_project, plant), plant) == 0


@pytest.mark.parametrize("filter_us", [300, 600, 2000])
def test_a_late_current_does_not_hide_what_the_cells_give_up(reference_project, filter_us):
    plant = late_plant(15, 20, filter_us).changed(cell_tau_ms=2)
    for starts_in_sun in (True, False):
        scenario = hard_steps(reference_project, starts_in_sun)
        run = sim.run_loop(reference_project, HostController(reference_project), scenario, plant)
        assert max(over_trips(reference_project, run)) < 1.15
        assert not run.trips


def test_a_burst_of_sun_on_an_unproven_start_is_no_wrong_voltage(tmp_path):
    project = drawn_project(325, tmp_path)  # its panel's sensor also sees what fills 1,700 µF
    burst = sim.Scenario.of([0, 1, 1.02, 1.5], [10, 10, 1000, 1000], 35, holds_charge=True)
    assert not sim.run_loop(project, HostController(project), burst, sim.CAREFUL).trips


@pytest.mark.parametrize(
    ("design", "seed"), [(403, 28070), (405, 28110), (405, 28112), (406, 28130)]
)
def test_a_panel_that_outruns_its_reading_gives_no_surge(tmp_path, design, seed):
    project = drawn_project(design, tmp_path)
    (run,) = runs_with_late_sensors(project, [seed])
    assert max(over_trips(project, run)) < 1.15


def test_a_quick_return_from_a_deep_probe_keeps_the_duty_in_range(reference_project):
    runs = runs_with_late_sensors(reference_project, [20_039, 20_215, 20_361])
    assert not any(run.trips for run in runs)


@pytest.mark.parametrize("seed", [11_009, 11_021, 11_027])
def test_a_noiseless_reading_at_the_open_circuit_is_believed(tmp_path, seed):
    project, plant = drawn_project(10, tmp_path), sim.random_plant(seed).changed(noise_scale=0)
    sun = sim.constant(150 + 137 * seed % 900, duration_s=0.3)
    assert not sim.run_loop(project, HostController(project), sun, plant, seed=seed).trips


@pytest.mark.parametrize("design", [None, 3, 10, 13, 24])
def test_any_filters_trip_nothing_and_keep_near_the_trip_level(reference_project, tmp_path, design):
    project = reference_project if design is None else drawn_project(design, tmp_path)
    runs = list(runs_with_late_sensors(project, range(12)))
    assert max(max(over_trips(project, run)) for run in runs) < (1.2 if design else 1.15)
    assert not any(run.trips for run in runs)
    assert np.mean([run.efficiency for run in runs]) > 0.8


@pytest.mark.parametrize(("design", "plant"), [(486, 49_736), (512, 50_245)])
def test_a_smaller_inductor_is_not_taken_for_a_failed_sensor(tmp_path, design, plant):
    (run,) = runs_with_late_sensors(drawn_project(design, tmp_path), [plant])
    assert not run.trips
