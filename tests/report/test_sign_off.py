import json
from dataclasses import replace

import pytest

from mpptgen import report
from mpptgen.checks.verdict import blocking
from mpptgen.hardware.stages import stage_of
from mpptgen.losses import assess
from mpptgen.margins.response import UNSTEADY
from mpptgen.pipeline import emulation, evidence
from mpptgen.pipeline.judging import judge
from mpptgen.pipeline.reuse import Results
from mpptgen.report import gallery, page


def with_first_loop(finished, **changes):
    first, *others = finished.evidence.loops
    return replace(finished.evidence, loops=[replace(first, **changes), *others])


def test_the_first_screen_has_the_verdict_and_five_figures(finished):
    html = finished.path.read_text("utf-8")
    first = html[html.index("<body>") : html.index("<table")]
    assert "Passed all" in first and first.count("<small>") == 5
    assert f"{100 * finished.converter_efficiency:.1f} %" in first
    assert f"{int(finished.phase_margin_deg)}°" in first


def test_json_has_the_margin_the_efficiency_and_their_tables(cli, finished, monkeypatch):
    monkeypatch.setattr(report, "run", lambda *args, **options: finished)
    result = json.loads(cli("run", "--json").stdout)
    judged = [row["phase_deg"] for row in result["margins"] if row["judged"]]
    assert 45 < result["phase_margin_deg"] == min(judged)
    lost_w = sum(row["loss_w"] for row in result["losses"])
    assert result["converter_efficiency"] == pytest.approx(1 - lost_w / 249.8, abs=1e-4)
    assert "edge_ns" in result["assumed"] and len(result["monte_carlo"]) == 5


@pytest.mark.parametrize(
    "margin, words", [({"phase_deg": 29.9}, "29°"), ({"gain_db": 2}, "2.0 dB")]
)
def test_too_little_margin_fails_the_run(finished, margin, words):
    weak = with_first_loop(finished, margins=finished.evidence.loops[0].margins._replace(**margin))
    (check,) = blocking(judge(weak))
    assert words in check.found and "full sun, at the peak" in check.found


def test_a_loop_that_could_not_be_measured_fails_and_is_shown(finished):
    lost = dict.fromkeys(("measured", "predicted", "predicted_margins"))
    unsteady = with_first_loop(finished, **lost, margins=UNSTEADY)
    html = page.render_page(unsteady, judge(unsteady))
    assert "Failed 1 of" in html and "not steady enough" in html


@pytest.mark.parametrize("k_per_w, failures", [(5, []), (40, ["Hottest part"])])
def test_a_part_that_overheats_fails_the_run(finished, k_per_w, failures):
    project = finished.evidence.project.changed(parts={"rectifier_k_per_w": k_per_w})
    hot = replace(finished.evidence, assessment=assess(stage_of(project.config, project.panel)))
    assert [check.name for check in blocking(judge(hot))] == failures
    assert f"{hot.assessment.hottest.degc:.0f} °C*" in page.render_page(hot, judge(hot))


def test_a_second_run_simulates_and_draws_nothing_again(finished, monkeypatch):
    monkeypatch.setattr(evidence, "tracker_names", lambda project: ("net", "hybrid"))
    for name in ("run_suite", "measure_loops", "monte_carlo"):
        monkeypatch.setattr(evidence, name, lambda *_, **__: pytest.fail("it simulated again"))
    monkeypatch.setattr(emulation, "run_hil", None)
    monkeypatch.setattr(gallery, "png_bytes", None)
    assert report.run(finished.evidence.project).checks == finished.checks


def test_a_result_is_reused_only_for_the_same_design_and_inputs(project):
    assert Results(project).reused(lambda: 1, "seed", 0) == 1
    assert Results(project).reused(lambda: 2, "seed", 0) == 1
    assert Results(project).reused(lambda: 3, "seed", 1) == 3
    assert Results(project.changed(parts={"edge_ns": 5})).reused(lambda: 4, "seed", 0) == 4
    for path in Results(project).folder.iterdir():
        path.write_bytes(path.read_bytes()[:3])
    assert Results(project).reused(lambda: 5, "seed", 0) == 5
