import json
import tomllib

import pytest

from mpptgen.config import Config
from mpptgen.pipeline import build
from mpptgen.project import Project
from mpptgen.sizing import size
from mpptgen.sizing.series import E6, E12, at_least
from tests.support.random_systems import design_checks, random_system

TWELVE_VOLTS = "[battery]\nmin_v = 11\nnominal_v = 12.8\nmax_v = 14.4\n"


@pytest.mark.thorough
def test_a_buck_with_too_little_margin_is_given_a_sensor_of_its_inductors_current(tmp_path):
    proposal = size(random_system(3011), build_dir=tmp_path)
    assert proposal.sensors["currents"] == ["panel", "inductor"]
    assert all(check.passed for check in design_checks(proposal.project)[0])


@pytest.mark.thorough
@pytest.mark.parametrize("seed", range(4), ids=["boost", "buck", "sync boost", "sync buck"])
def test_a_proposal_for_a_random_system_passes_the_checks_of_run(seed, tmp_path):
    checks, loops = design_checks(size(random_system(seed), build_dir=tmp_path).project)
    assert [str(check) for check in checks if not check.passed] == []
    for found in loops:
        assert found.margins.phase_deg == pytest.approx(found.predicted_margins.phase_deg, abs=10)


@pytest.mark.thorough
def test_a_100_w_panel_into_12_v_gets_enough_gain_margin(tmp_path):
    config = Config(
        panel={"v_mp_v": 18.6, "i_mp_a": 5.38, "v_oc_v": 22.3, "i_sc_a": 5.86},
        battery={"chemistry": "agm", "cells": 6, "capacity_ah": 100},
    )
    checks, _ = design_checks(size(config, build_dir=tmp_path).project)
    assert [str(check) for check in checks if not check.passed] == []


@pytest.mark.thorough
@pytest.mark.parametrize("currents", [["panel"], ["panel", "inductor", "output"]])
def test_a_buck_for_the_smallest_nucleo_gets_a_tick_that_its_chip_has_time_for(project, currents):
    config = Config(
        battery={"chemistry": "lifepo4", "cells": 4, "capacity_ah": 100},
        sensors={"currents": currents},
        board={"name": "nucleo-g071rb"},
    )
    tick = build(size(config, synchronous=True, build_dir=project.build_dir).project).tick
    assert tick.worst <= tick.allowed


def test_what_it_prints_can_be_pasted_and_suits_the_battery(cli, tmp_path):
    config = tmp_path / "mpptgen.toml"
    config.write_text(TWELVE_VOLTS)
    printed, result = cli("size").stdout, json.loads(cli("size", "--json").stdout)
    assert tomllib.loads(printed) == {name: result[name] for name in ("converter", "sensors")}
    config.write_text(TWELVE_VOLTS + printed)
    project = Project.open()
    project.require_stated()
    assert project.config.converter.topology == "buck"
    assert not any("clips" in notice for notice in project.notices())
    assert [row["part"] for row in result["parts"]][:3] == ["switch", "rectifier", "inductor"]


def test_values_are_standard_and_the_configs_own_parts_do_not_count():
    own = {"converter": {"inductance_uh": 3, "tick_hz": 1000}, "sensors": {"v_pv_full_scale_v": 5}}
    converter = size(Config.model_validate(own)).converter
    assert converter == size(Config()).converter
    for series, key in ((E12, "inductance_uh"), (E6, "c_in_uf"), (E6, "c_out_uf")):
        assert at_least(series, converter[key]) == converter[key]


def test_a_lower_frequency_needs_a_larger_inductor_and_other_keys_are_kept():
    config = Config.model_validate({"sensors": {"inputs": ["current"], "noise_lsb": 3}})
    slow = size(config, switching_hz=50_000, synchronous=True)
    assert slow.converter["inductance_uh"] > 1.6 * size(Config()).converter["inductance_uh"]
    assert slow.converter["synchronous"]
    assert slow.sensors.items() >= {"inputs": ["current"], "noise_lsb": 3}.items()


@pytest.mark.parametrize(
    "battery, options, words",
    [
        (TWELVE_VOLTS, ["--topology", "boost"], "cannot block it"),
        ("", ["--topology", "buck"], "more modules in series"),
        ("[battery]\nmin_v = 33\nnominal_v = 36\nmax_v = 42\n", [], "converter suits this design"),
        ("[battery]\nnominal_v = 12\n", [], "lacks"),
        (TWELVE_VOLTS + "[board]\nname = 'libresolar-2420-hc'", [], "its own power stage"),
        ("", ["--topology", "sepic"], "topology"),
        ("", ["--switching-hz", "5"], "switching_hz"),
    ],
)
def test_what_no_parts_can_do_is_refused_with_its_cause(cli, tmp_path, battery, options, words):
    (tmp_path / "mpptgen.toml").write_text(battery or "[site]")
    done = cli("size", *options)
    assert done.exit_code == 2 and words in done.stderr
