"""The stages of a charge, in closed loop."""

import pytest
from pytest import approx

from mpptgen.control import SetPointName, State, controller_sources
from mpptgen.sim import CAREFUL, HOBBY, IDEAL, constant, run_loop
from mpptgen.toolchain.host import HostController


@pytest.mark.parametrize("case, flat_v", [("flat lithium", 12), ("flat on a boost", 48)])
def test_a_flat_pack_takes_a_tenth_of_its_capacity_until_it_has_risen(watch, case, flat_v):
    seen = watch(case)
    assert seen.stages == "check precharge bulk"
    bulk_s = seen.began_s("bulk")
    assert 3.5 < seen.before("i_out", bulk_s - 0.1) < 10.1
    assert seen.during("v_out", bulk_s).min() > flat_v
    assert seen.before("p_pv", 4) > 200


@pytest.mark.parametrize("plant", [IDEAL, CAREFUL, HOBBY], ids=["ideal", "careful", "hobby"])
@pytest.mark.parametrize(
    "case, full_v", [("full lifepo4", 14.2), ("full nmc", 16.6), ("full on a boost", 56.8)]
)
def test_lithium_is_held_until_its_tail_current_and_then_rests(watch, case, full_v, plant):
    seen = watch(case, plant)
    assert seen.stages.startswith("check bulk absorption rest")
    rest_s = seen.began_s("rest")
    assert seen.before("v_out", rest_s - 0.1) == approx(full_v, rel=0.008)
    assert seen.before("i_out", rest_s - 0.1) < 10
    assert seen.rests(rest_s, rest_s + 0.9)
    assert seen.run.peak_v_out < 1.02 * full_v
    assert not seen.run.trips


def test_a_rest_ends_once_a_load_has_drawn_the_battery_down(watch):
    states = []
    seen = watch("full lifepo4", calls=[(4.4, lambda c: states.append(c.status().state))])
    assert states == [State.HELD]
    assert seen.stages == "check bulk absorption rest bulk"
    assert seen.before("p_pv", 7.5) > 200


def test_lead_is_held_until_its_tail_current_and_then_floats(watch):
    seen = watch("full lead")
    assert seen.stages == "check bulk absorption float"
    float_s = seen.began_s("float")
    assert seen.before("v_out", float_s - 0.1) == approx(14.4, abs=0.02)
    assert seen.before("i_out", float_s - 1.3) > 4 > seen.before("i_out", float_s - 0.8)
    assert seen.before("v_out", 7) == approx(13.8, abs=0.02)


def test_absorption_ends_on_time_if_a_load_hides_the_tail(watch):
    seen = watch("load in absorption")
    assert seen.began_s("float") - seen.began_s("absorption") == approx(6, abs=0.15)
    assert seen.before("i_out", seen.began_s("float") - 0.1) > 6


def test_a_cloud_is_no_tail_current(watch):
    seen = watch("cloud")
    # For three times the dwell it is near its voltage, on less than its tail current.
    assert seen.before("v_out", 4.5) > 14.35
    assert seen.before("i_out", 4.5) < 4
    assert seen.stages == "check bulk absorption"


def test_float_returns_to_bulk_only_after_thirty_dwells_below_the_restart(watch):
    seen = watch("load in float")
    assert seen.stages == "check bulk absorption float bulk"
    assert seen.at(32.5).stage.name == "FLOAT"


def test_flooded_cells_are_equalised_when_due_with_no_trip(watch):
    seen = watch("equalising")
    assert seen.stages == "check bulk absorption equalize float"
    assert seen.before("v_out", seen.began_s("float") - 0.1) == approx(15.0, abs=0.03)
    assert seen.began_s("float") - seen.began_s("equalize") == approx(2, abs=0.25)
    assert not seen.run.trips


def test_set_points_change_while_it_runs(watch):
    def lower(controller):
        assert controller.change_set_point(SetPointName.CURRENT_MA, 12_000)
        assert controller.change_set_point(SetPointName.ABSORPTION_MV, 13_700)

    seen = watch("full lead", calls=[(0.5, lower)])
    assert seen.during("i_out", 0.8).max() < 13
    assert seen.run.peak_v_out < 13.85
    assert seen.before("v_out", 7) == approx(13.7, abs=0.02)  # float is never above absorption


def test_the_voltage_limit_caps_every_stage(watch):
    seen = watch("equalising", calls=[(0, lambda controller: controller.set_voltage_limit(14_200))])
    assert max(report.v_target_mv for report in seen.reports) == 14_200


@pytest.mark.parametrize("case", ["half the cells", "allow to charge"])
def test_no_set_point_leaves_the_built_designs_bounds(watch, case):
    controller = watch(case).controller
    for name in SetPointName:
        before = controller.set_point(name)
        assert before.lowest <= before.value == before.built <= before.highest
        for value in (before.lowest - 1, before.highest + 1, -(2**31), 2**31 - 1):
            assert not controller.change_set_point(name, value)
        assert controller.set_point(name) == before
    assert controller.set_point(SetPointName.FLOAT_MV) == (0, 0, 0, 0)
    assert not controller.change_set_point(len(SetPointName), 0)


def test_a_design_of_voltages_alone_holds_its_voltage_and_reports_alike(reference_project):
    assert "mppt_cycle.c" not in controller_sources(reference_project)
    controller = HostController(reference_project)
    assert not controller.change_set_point(SetPointName.ABSORPTION_MV, 57_601)
    assert controller.change_set_point(SetPointName.ABSORPTION_MV, 51_300)
    run = run_loop(reference_project, controller, constant(1000, 25, 2), IDEAL, trace_every=10)
    now = controller.charging()
    assert now.stage.name == "ABSORPTION"
    assert now.v_out_mv == approx(51_300, abs=100)
    assert now.i_out_ma / 1000 == approx(run.trace.i_out[-200:].mean(), abs=0.7)
