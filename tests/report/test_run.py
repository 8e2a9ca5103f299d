import json
from dataclasses import replace

import pytest

from mpptgen import report
from mpptgen.checks.verdict import Check
from mpptgen.errors import CheckFailed
from mpptgen.pipeline import building, evidence
from mpptgen.pipeline.model import model_for
from mpptgen.project import Project
from mpptgen.sim import Suite, constant
from mpptgen.training import load_model, train


def test_a_model_trained_with_other_options_is_kept(cli):
    cli("init")
    cli("train", "--hidden", 4, "--optimizer", "pso")
    model, origin = model_for(Project.open().changed(battery={"nominal_v": 50}))
    assert model.regressor.net.sizes == (2, 4, 1)
    assert "optimizer = pso" in origin


@pytest.mark.parametrize(
    "change, sizes",
    [({"training": {"hidden": 6}}, (2, 6, 1)), ({"sensors": {"inputs": ["current"]}}, (1, 8, 1))],
)
def test_a_changed_config_trains_anew_and_keeps_the_old_model_aside(project, change, sizes):
    train(project, hidden=4)
    assert model_for(project.changed(**change))[0].regressor.net.sizes == sizes
    assert load_model(project.build_dir / "model.previous.json").regressor.net.sizes == (2, 4, 1)


def test_json_is_one_object_with_the_results(cli, finished, monkeypatch):
    monkeypatch.setattr(report, "run", lambda *args, **options: finished)
    done = cli("run", "--json")
    result = json.loads(done.stdout)
    assert (done.exit_code, result["passed"], result["mismatches"]) == (0, True, 0)
    assert result["efficiency"] == result["ranking"]["hybrid"] > result["ranking"]["net"]


def test_a_failed_check_exits_with_1(cli, finished, monkeypatch):
    checks = [*finished.checks, Check("Heat", "hot", "cool", False, "Raise fan.speed.")]
    monkeypatch.setattr(report, "run", lambda *args, **options: replace(finished, checks=checks))
    done = cli("run")
    assert done.exit_code == 1
    for words in ("hot; required: cool", "Raise fan.speed.", "`mpptgen flash` refuses it"):
        assert words in done.stdout


@pytest.mark.parametrize("option", ["--board=uno", "--tracker=hybird", "--seed=-1"])
def test_a_bad_option_is_refused_before_anything_is_written(cli, tmp_path, option):
    done = cli("run", option)
    assert done.exit_code == 2
    assert option.split("=")[1] in done.stderr
    assert not (tmp_path / "build").exists()


def test_a_build_that_fails_leaves_no_earlier_report(project, monkeypatch):
    def too_large(project):
        raise CheckFailed("too large")

    monkeypatch.setattr(building, "compile_image", too_large)
    (project.build_dir / "report.html").write_text("Passed")
    with pytest.raises(CheckFailed):
        report.run(project)
    assert not (project.build_dir / "report.html").exists()


@pytest.mark.thorough
def test_a_design_with_no_stm32_gets_a_report_and_no_image(cli, project, tmp_path, monkeypatch):
    brief = Suite.mean_of("sun", [constant(duration_s=2, settle_s=1)])
    scores = dict.fromkeys(("static_eu", "static_cec", "dynamic"), *brief.scores.values())
    monkeypatch.setattr(evidence, "en50530_suite", lambda *_: replace(brief, scores=scores))
    monkeypatch.setattr(evidence, "ranking_suite", lambda *_: brief)
    monkeypatch.setattr(evidence, "tracker_names", lambda project: ("hybrid",))
    (tmp_path / "mpptgen.toml").write_text(
        "[sensors]\nadc_bits = 16\nnoise_lsb = 20\n[converter]\npwm_counts = 1500\n"
    )
    done = cli("run", "--json")
    result = json.loads(done.stdout)
    assert (done.exit_code, result["board"], result["mismatches"]) == (0, "portable C", 0)
    assert result["elf"] is None and not list(project.build_dir.glob("*.bin"))
    page = (project.build_dir / "report.html").read_text("utf-8")
    assert all(words in page for words in ("16 bits", "1500 steps", "Cortex-M33", " MHz"))
    assert "STM32" not in page and "nucleo" not in page
