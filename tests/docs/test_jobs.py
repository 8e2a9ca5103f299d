"""The three worked jobs under examples/, each by the commands of its README."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

pytestmark = pytest.mark.thorough


@pytest.fixture
def job(pytestconfig, tmp_path, monkeypatch, cli):
    """Go to a copy of a job's folder, and return its commands."""

    def enter(name):
        shutil.copytree(pytestconfig.rootpath / "examples", tmp_path / "examples")
        monkeypatch.chdir(tmp_path / "examples" / name)
        return re.findall(r"^ +mpptgen (.*)", Path("README.md").read_text("utf-8"), re.MULTILINE)

    return enter


@pytest.fixture
def result(cli):
    def run(command):
        done = cli(*shlex.split(command), "--json")
        assert done.exit_code == 0, command + done.stdout + done.stderr
        return json.loads(done.stdout)

    return run


def test_a_boost_for_an_e_bike_is_sized_built_and_charges_on_a_pcb_of_ones_own(job, result):
    size, build, monitor = map(result, job("ebike-boost"))
    assert size["converter"]["topology"] == "boost"
    assert size["converter_efficiency"] > 0.95
    assert Path(build["elf"]).name == "ebike.elf"
    assert monitor["p_pv"] > 70


def test_a_430_w_panel_is_safe_on_the_libre_solar_board_and_carries_its_load(job, result):
    panel, week, run = map(result, job("topcon-off-grid"))
    assert panel["p_mp"] == pytest.approx(430, abs=0.5)
    assert panel["limits"]["i_pv_limit_a"] == 10
    assert week["unmet_wh"] == 0 < week["load_wh"]
    assert run["passed"] and run["may_flash"]


def test_a_new_tracker_is_tuned_and_ranked_with_five_rivals_into_a_papers_tables(job, result):
    """Far shorter than the README's, and with only the new tracker tuned."""
    *tunings, ranking, traces = job("tracker-paper")
    trackers = {command.split()[-1] for command in tunings}
    result(f"{tunings[0]} --evaluations 10 --duration 10 --workers 1")

    ranked = result(f"{ranking} --duration 2 --repeats 2")
    rows = ranked["rows"]
    assert ranked["notes"][-1].endswith("stored: my-tracker.")
    assert {row["tracker"] for row in rows} == trackers and len(trackers) == 6
    assert all(0 <= row["p_value"] <= 1 for row in rows[1:])
    for name in ("table.tex", "repeats.tex", "rows-data.csv"):
        assert "my-tracker" in Path("build/export/sim", name).read_text("utf-8")

    lost = {row["tracker"]: 1 - row["efficiency"] for row in result(traces)["rows"]}
    assert lost["dpo-sweep"] < lost["po"]  # which stays on the first peak that it meets
    assert Path("build/export/sim/sim-plot.pdf").read_bytes().startswith(b"%PDF")
