import re
from pathlib import Path

import pytest

from mpptgen import sim
from mpptgen.checks.levels import check_levels, read_levels
from mpptgen.checks.safety import check_safety
from mpptgen.codegen import portable_sources
from mpptgen.config import Config
from mpptgen.errors import InputError
from mpptgen.hardware.boards import wire
from mpptgen.project import Project
from mpptgen.toolchain.host import HostController
from tests.support.edits import around_the_step, replaced, setting


def failed(findings):
    return {finding.name for finding in findings if not finding.passed}


def edited(project, name, pattern, replacement):
    sources = portable_sources(project)
    return sources | {name: replaced(sources[name], pattern, replacement)}


@pytest.mark.parametrize("battery", [{"kind": "bus"}, {"kind": "resistor", "load_ohm": 12}])
def test_other_loads_get_tests_that_suit_them(project, battery):
    verdict = check_safety(project.changed(battery=battery))
    assert verdict.passed, verdict.checks
    assert len(verdict.faults) >= 10
    assert not [fault.name for fault in verdict.faults if "battery" in fault.name]


def test_a_charging_voltage_below_the_nominal_one_is_no_failure(project):
    assert check_safety(project.changed(limits={"v_out_limit_v": 50})).passed


def test_the_capacitor_that_a_refusal_advises_passes_the_checks(project):
    tight = project.changed(limits={"v_out_trip_v": 58.5})
    with pytest.raises(InputError) as refusal:
        HostController(tight.changed(converter={"c_out_uf": 10}))
    advised = int(re.search(r"c_out_uf = 10 to (\d+)", str(refusal.value))[1])
    assert check_safety(tight.changed(converter={"c_out_uf": advised})).passed


def test_a_controller_that_never_starts_fails_all_but_the_test_of_staying_off(project, monkeypatch):
    monkeypatch.setattr(HostController, "arm", lambda self: None)
    passed = [fault.name for fault in check_safety(project).faults if fault.passed]
    assert passed == ["battery at 85 % of its lowest voltage"]


def test_a_controller_that_ignores_the_break_input_fails(project, monkeypatch):
    monkeypatch.setattr(HostController, "trip", lambda self, cause: None)
    assert failed(check_safety(project).faults) == {"break input"}


def test_firmware_made_for_a_higher_charging_voltage_fails(project):
    lower = project.changed(limits={"v_out_limit_v": 56})
    assert "battery full, then a load" in failed(
        check_safety(lower, HostController(project)).faults
    )


@pytest.mark.parametrize("limit", [{"i_out_limit_a": 2}, {"i_pv_limit_a": 9.5}])
def test_firmware_made_for_a_higher_current_fails(project, limit):
    verdict = check_safety(project.changed(limits=limit), HostController(project))
    assert failed(verdict.faults) == {"more sun than the limits allow"}


def test_an_oscillating_loop_fails_and_real_keys_are_named(project):
    wobble = "static unsigned k; if (duty > 3000 && (k++ & 4)) duty = (uint16_t)(duty - 3000);"
    controller = HostController.of_sources(edited(project, "mppt.c", *around_the_step(wobble)))
    verdict = check_safety(project, controller)
    assert not verdict.passed
    assert any(name.endswith("steady") for name in failed(verdict.corners))
    for check in verdict.checks:
        keys = re.findall(r"(\w+)\.(\w+)", check.advice)
        assert keys or check.passed
        assert all(hasattr(getattr(Config(), section), key) for section, key in keys)


def test_a_raised_trip_level_is_found_though_the_limit_shields_it(project):
    raised = edited(project, "mppt_config.c", *setting("v_out_trip_mv", "7 * 10000"))
    check = check_levels(read_levels(project, raised))
    assert (check.passed, check.found) == (False, "v_out_trip_mv is 70000, not 60000")
    assert "limits.v_out_trip_v" in check.advice
    lowered = edited(project, "mppt_config.c", *setting("v_out_trip_mv", 59000))
    assert check_levels(read_levels(project, lowered)).passed


@pytest.mark.thorough
@pytest.mark.parametrize("name", ["oscillating-loop", "oscillating-loop-500w", "reconnect-surge"])
def test_a_ringing_lc_stays_under_its_trip_level_when_the_battery_comes_back(name, tmp_path):
    project = Project.open(Path(__file__).with_name("designs") / f"{name}.toml", tmp_path)
    sun = sim.constant(duration_s=10).at(4, battery_connected=False).at(6, battery_connected=True)
    result = sim.simulate(project, sun)
    assert result.peak_i_inductor <= project.config.limits.i_pv_trip_a
    assert not result.trips
    assert result.efficiency > 0.75
    wire(project.config)  # its board can sample that fast
    assert [check.found for check in check_safety(project).checks if not check.passed] == []
