"""What differs between the stages, and between the currents that a board may sense."""

import numpy as np
import pytest

from mpptgen import sim
from mpptgen.checks.faults import fault_cases
from mpptgen.checks.safety import check_safety
from mpptgen.control import Fault, Limit, State, controller_settings
from mpptgen.errors import InputError
from mpptgen.sim import Scenario, constant
from mpptgen.toolchain.host import HostController
from tests.support.drawn import drawn_project, try_design
from tests.support.stages import STAGES, over_trips

pytestmark = pytest.mark.thorough

SYNCHRONOUS = [stage for stage in STAGES if "synchronous" in stage]


def mean_reverse_a(b, window_s=0.01):
    ticks = round(window_s * b.project.config.converter.tick_hz)
    return -np.convolve(b.trace.i_inductor, np.ones(ticks) / ticks, "valid").min()


@pytest.mark.parametrize(
    ("stage", "currents"),
    [
        ("boost", ["output"]),
        ("synchronous boost", ["inductor"]),
        ("buck", ["panel"]),
        ("synchronous buck", ["inductor"]),
        ("synchronous buck", ["output"]),
        ("synchronous buck", ["panel", "inductor", "output"]),
    ],
    ids=str,
)
def test_each_stage_passes_the_safety_checks_and_tracks(staged, stage, currents):
    b = staged(stage, currents)
    assert [str(c) for c in check_safety(b.project, b.controller).checks if not c.passed] == []
    assert b.run(constant(600, duration_s=3)).efficiency(1.5) > 0.998


@pytest.mark.parametrize("stage", SYNCHRONOUS)
def test_a_synchronous_stage_starts_into_a_battery_with_its_rectifier_off(staged, stage):
    b = staged(stage).run(constant(duration_s=0.3))
    rectifying = (b.trace.rectifier_duty > 0) & (b.trace.duty > 0)
    assert b.trace.i_inductor[np.argmax(rectifying)] > 1.5
    assert rectifying[-100:].all()
    assert b.result.peak_i_reverse < 0.2
    assert (b.trace.duty + b.trace.rectifier_duty).max() < 1


@pytest.mark.parametrize("stage", SYNCHRONOUS)
def test_in_weak_light_the_body_diode_rectifies(staged, stage):
    b = staged(stage).run(constant(50, duration_s=6))
    assert ((b.during("rectifier_duty", 2) > 0) & (b.during("duty", 2) > 0)).mean() < 0.02
    assert b.efficiency(4) > 0.98


@pytest.mark.parametrize("stage", SYNCHRONOUS)
@pytest.mark.parametrize("current", ["panel", "inductor"])
@pytest.mark.parametrize("how", ["unplugged", "dusk"])
def test_it_never_runs_backwards(staged, stage, current, how):
    scenario = Scenario.of([0, 0.5, 2, 6], [1000, 1000, 0, 0])
    if how == "unplugged":
        scenario = constant(duration_s=6).at(0.5, panel_connected=False)
    b = staged(stage, [current]).run(scenario)
    assert mean_reverse_a(b) < 1
    assert b.never_tripped
    assert b.last.state == State.NIGHT
    assert not b.during("duty", 5.5).any() and not b.during("rectifier_duty", 5.5).any()


@pytest.mark.parametrize("stage", SYNCHRONOUS)
def test_a_trip_turns_both_gates_off(staged, stage):
    b = staged(stage)
    b.run(constant(duration_s=0.5).at(0.3, lambda: b.controller.trip(Fault.BREAK_INPUT)))
    assert b.during("rectifier_duty", 0.29, 0.3).any()
    assert not b.during("duty", 0.3002).any() and not b.during("rectifier_duty", 0.3002).any()


@pytest.mark.parametrize("stage", STAGES)
def test_a_bms_that_opens_at_full_power_keeps_the_output_within_15_pct(staged, stage):
    b = staged(stage)
    full_v = 0.965 * b.project.config.battery.max_v
    b.run(constant(duration_s=1).at(0.5, battery_connected=False), battery_v=full_v)
    assert b.efficiency(0.4, 0.5) > 0.9
    assert over_trips(b.project, b.result)[0] < 1.15


def test_a_buck_charges_its_bootstrap_after_a_rest_and_keeps_it_through_a_pause(staged):
    b = staged("synchronous buck").run(constant(duration_s=0.2))
    first = np.argmax(b.trace.duty > 0)
    assert b.trace.rectifier_duty[first - 10 : first].all()
    assert not b.trace.rectifier_duty[:100].any()
    engaged = np.argmax(b.trace.rectifier_duty > 0.2)
    resting = b.trace.duty[engaged:] == 0
    assert resting.any() and b.trace.rectifier_duty[engaged:][resting].all()


def test_the_bootstraps_pulses_do_not_keep_a_dark_panel_awake(tmp_path):
    project = drawn_project(37, tmp_path)  # 10 µH at 310 kHz, so that each pulse pumps much
    night = Scenario.of([0, 2, 3, 10], [1000, 1000, 0, 0], holds_charge=True)
    assert sim.run_loop(project, HostController(project), night, sim.CAREFUL).state == State.NIGHT


def test_a_small_panel_on_a_buck_returns_from_the_batterys_voltage_to_its_peak(staged):
    scenario = Scenario.of([0, 1, 1.02, 3, 3.02, 6], [60, 60, 0.5, 0.5, 60, 60])
    assert staged("synchronous buck").run(scenario).efficiency(5) > 0.99


@pytest.mark.parametrize("light", [135, 160, 200])
def test_a_buck_finds_the_peak_at_the_edge_of_discontinuous_conduction(tmp_path, light):
    project = drawn_project(13, tmp_path)  # it senses the inductor's current alone
    steady = constant(light, 35, 9, settle_s=3, holds_charge=True)
    assert sim.run_loop(project, HostController(project), steady, sim.CAREFUL).efficiency > 0.999


def test_a_buck_starts_on_the_flank_of_a_peak_below_its_battery_if_that_is_best(tmp_path):
    project = drawn_project(203, tmp_path)
    shadow = sim.families(project.panel, 1203, 20, settle_s=5).scenarios[-1]
    assert sim.run_loop(project, HostController(project), shadow, sim.CAREFUL).efficiency > 0.99


@pytest.mark.parametrize("design", [610, 615], ids=["past a probe's overshoot", "on the floor"])
def test_the_best_point_of_a_still_shadow_is_reached(tmp_path, design):
    project = drawn_project(design, tmp_path)
    shadow = sim.families(project.panel, 1000 + design, 20, settle_s=5).scenarios[-1]
    assert sim.run_loop(project, HostController(project), shadow, sim.CAREFUL).efficiency > 0.99


@pytest.mark.parametrize("design", [606, 788])
def test_a_small_inductor_is_calm_at_its_current_limit(tmp_path, design):
    project = drawn_project(design, tmp_path)
    glare = next(case for case in fault_cases(project) if case.name.startswith("more sun"))
    run = sim.run_loop(project, HostController(project), glare.scenario, sim.CAREFUL)
    assert over_trips(project, run)[1] < 1


def test_an_lc_too_quick_to_damp_is_not_set_ringing_by_a_start(tmp_path):
    project = drawn_project(607, tmp_path)
    for light in range(300, 1100, 50):
        sun = constant(light, duration_s=0.3)
        run = sim.run_loop(project, HostController(project), sun, sim.CAREFUL, seed=light)
        assert over_trips(project, run)[1] < 0.9


@pytest.mark.parametrize("stage", STAGES)
def test_noiseless_sensors_trip_nothing_from_dawn_to_dusk(staged, stage):
    b = staged(stage, battery_v=24) if "buck" in stage else staged(stage, ["panel"])
    day = Scenario.of([0, 1, 12, 14, 25, 27], [0, 0, 80, 80, 0, 0], 15, holds_charge=True)
    assert not sim.run_loop(b.project, b.controller, day, sim.CAREFUL.changed(noise_scale=0)).trips


@pytest.mark.parametrize("current", ["inductor", "output"])
def test_a_buck_limits_its_current_from_the_open_circuit_side(staged, current):
    b = staged("synchronous buck", [current], limits={"i_out_limit_a": 8})
    b.run(constant(duration_s=1.5))
    assert b.last.limit == Limit.OUTPUT_CURRENT
    assert b.during("i_out", 1).mean() == pytest.approx(
        8, rel=0.05 if current == "inductor" else 0.005
    )
    assert (b.during("v_pv", 0.3) > b.during("v_mp", 0.3)).all()


def test_a_sensor_may_clip_just_above_the_working_current(staged):
    sensors = {"i_inductor_full_scale_a": 16.4}
    b = staged("synchronous buck", limits={"i_out_limit_a": 16}, sensors=sensors)
    b.run(constant(1200, duration_s=2))
    assert b.never_tripped
    assert b.during("i_inductor", 1).mean() == pytest.approx(15.6, abs=0.5)


def test_a_sensor_that_stays_clipped_is_an_over_current(staged):
    b = staged("synchronous buck", sensors={"i_inductor_full_scale_a": 16.4})
    b.run(constant(duration_s=0.5).at(0.3, i_inductor={"reads": 17}))
    assert (b.last.state, b.last.fault) == (State.TRIPPED, Fault.OVER_CURRENT)


def test_a_buck_guards_against_too_high_a_panel(staged):
    b = staged("buck").run(constant(duration_s=0.2), v_pv={"offset": 15})
    assert (b.last.state, b.last.fault) == (State.TRIPPED, Fault.PANEL_OVER_VOLTAGE)
    assert not b.trace.duty.any()


def test_a_buck_whose_panel_cannot_reach_the_battery_is_refused(reference_project):
    with pytest.raises(InputError, match=r'more modules in series, or .* = "boost"'):
        reference_project.changed(converter={"topology": "buck"})


def test_a_boost_may_feed_a_bus_of_450_v(reference_project, tmp_path):
    values = reference_project.config.model_dump(exclude_unset=True) | {
        "panel": {"modules_in_series": 4},
        "converter": {"inductance_uh": 1000, "c_in_uf": 100, "c_out_uf": 220},
        "battery": {"kind": "bus", "min_v": 380, "nominal_v": 400, "max_v": 450},
        "sensors": {"v_pv_full_scale_v": 200, "v_out_full_scale_v": 550},
    }
    project = reference_project.from_config(type(reference_project.config)(**values), tmp_path)
    assert controller_settings(project)["v_out_limit_mv"].value == 450_000
    assert check_safety(project).passed
    assert sim.simulate(project, constant(800, duration_s=4, settle_s=2)).efficiency > 0.998


@pytest.mark.parametrize("seed", range(4))
def test_an_ordinary_design_works_as_drawn(tmp_path, seed):
    outcome = try_design(seed, tmp_path, scored_s=20)
    assert (outcome.refusal, outcome.unsafe) == ("", "")
    assert outcome.loss_pct < 0.3
