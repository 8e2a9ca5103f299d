"""What the manual tells a new user to type works as it says."""

import json
import re
import runpy
import shlex
from pathlib import Path

import pytest


@pytest.fixture
def example(pytestconfig, tmp_path, monkeypatch, capsys):
    """Run a script of examples/, and return the decimal numbers that it prints."""
    monkeypatch.chdir(tmp_path)

    def run(name):
        monkeypatch.setattr("sys.argv", [name])
        runpy.run_path(str(pytestconfig.rootpath / "examples" / name), run_name="__main__")
        return [float(number) for number in re.findall(r"\d+\.\d+", capsys.readouterr().out)]

    return run


@pytest.mark.thorough
def test_the_tutorial_leads_from_a_datasheet_to_a_passing_hil_run_on_the_g071(code_blocks, cli):
    results = {}
    for language, code in code_blocks("docs/tutorial.md"):
        if language == "toml":
            Path("mpptgen.toml").write_text(code, encoding="utf-8")
            continue
        for line in code.splitlines():
            program, *args = shlex.split(line, comments=True)
            done = cli(*args, "--json")
            assert (program, done.exit_code) == ("mpptgen", 0), line + done.stdout + done.stderr
            results[args[0]] = json.loads(done.stdout)

    assert results["panel"]["p_mp"] == pytest.approx(280, abs=0.5)
    assert results["hil"]["board"] == "nucleo-g071rb"
    assert results["hil"]["ticks"] > results["hil"]["mismatches"] == 0
    assert results["monitor"]["p_pv"] > 100
    for name in ("report.html", "nucleo-g071rb/README.md", "nucleo-g071rb.hex", "sim.png"):
        assert Path("build", name).is_file()


def test_the_python_of_the_commands_page_runs(code_blocks, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for _, code in code_blocks("docs/commands.md"):
        exec(code, {})
    test_mse, efficiency, files, mismatches, refusal, *_ = capsys.readouterr().out.splitlines()
    assert float(test_mse) < 1e-6
    assert float(efficiency) > 0.98
    assert "mppt.h" in files
    assert mismatches == "0"
    assert "cannot work" in refusal


def test_the_python_of_the_plugins_page_runs(code_blocks, project, monkeypatch, capsys):
    monkeypatch.chdir(project.build_dir.parent)
    exec(code_blocks("docs/plugins.md")[0][1], {})
    assert re.search(r"dpo 99\.\d+ %, ConstantVoltage 9\d\.", capsys.readouterr().out)


def test_the_capacitor_example_shows_less_overshoot_with_more_capacitance(example):
    smallest, _, largest = example("python/size_output_capacitor.py")
    assert smallest > largest > 55


def test_the_tracker_written_in_python_finds_the_peak(example):
    mine, firmware = example("python/own_tracker.py")
    assert mine > 98
    assert firmware > 98


def test_the_readmes_picture_can_be_drawn_again(example):
    (harvested_percent,) = example("shade_picture.py")
    assert harvested_percent > 90
    assert Path("shade.png").read_bytes().startswith(b"\x89PNG")
