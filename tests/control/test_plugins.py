"""A tracker as a folder of C, named in the config."""

import json
import shutil
from pathlib import Path

import pytest

from mpptgen import sim
from mpptgen._support.rendering import FIRMWARE_DIR
from mpptgen.codegen import emit
from mpptgen.control import controller_settings, controller_sources, tracker_names
from mpptgen.errors import InputError
from mpptgen.toolchain import vetting
from mpptgen.tuning import tune

SUN = sim.constant(duration_s=3, settle_s=2)
ANSWER = "    return t->v_ref_mv;"


@pytest.fixture
def folder(pytestconfig, tmp_path):
    return Path(shutil.copytree(pytestconfig.rootpath / "examples/my-tracker", tmp_path / "Mine"))


@pytest.fixture
def mine(project, folder):
    return project.changed(tracker={"name": "mine", "folders": [folder]})


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.thorough
def test_the_example_is_ranked_and_built_from_a_config_in_another_folder(project, folder, cli):
    Path("designs").mkdir()
    Path("designs/a.toml").write_text('[tracker]\nname = "Mine"\nfolders = ["../Mine/"]\n')
    config = ("--config", "designs/a.toml", "--json")
    ranked = cli("sim", "--tracker", "net,mine", "--scenario", "constant", "--duration", 3, *config)
    best, _ = json.loads(ranked.stdout)["rows"]
    assert best["tracker"] == "mine" and best["efficiency"] > 0.998
    built = cli("build", *config)
    assert built.exit_code == 0, built.stderr
    (emitted,) = Path("build").glob("*/mppt/mppt_tracker.c")
    assert emitted.read_text() == (folder / "mppt_tracker.c").read_text()


def test_its_settings_scale_with_the_hardware_and_are_tuned_and_emitted(mine, monkeypatch):
    step = controller_settings(mine)["step_mv"]
    assert (step.value, step.span) == (pytest.approx(150, abs=1), (15, 903))
    monkeypatch.setattr("mpptgen.tuning.trials.Trial.loss", lambda _, s: abs(s["step_mv"] - 60))
    tuned = tune(mine, evaluations=40, workers=1).settings["step_mv"]
    assert tuned == pytest.approx(60, abs=20)
    assert f".step_mv = {tuned}," in (emit(mine, "c").out / "mppt_config.c").read_text()
    assert tracker_names(mine)[-1] == "mine"


def test_no_name_of_its_own_clashes_with_the_cores(mine, folder):
    before = sim.simulate(mine, SUN).efficiency
    edit(folder / "mppt_tracker.c", ANSWER, "    return start(t);")
    edit(
        folder / "mppt_tracker.c",
        '#include "mppt_math.h"',
        '#include "mppt_math.h"\n#define arm 1\nenum { MODE_TRACK = 1 };\n'
        "static int32_t start(mppt_tracker_t *t) { return t->v_ref_mv * arm * MODE_TRACK; }",
    )
    (folder / "more.c").write_text(
        "static int start(void) { return 0; }\nint (*const f)(void) = start;"
    )
    assert sim.simulate(mine, SUN).efficiency == before


def test_a_copy_of_a_built_in_tracker_behaves_as_the_original(project, tmp_path):
    copy = Path(shutil.copytree(FIRMWARE_DIR / "trackers/net", tmp_path / "copy"))
    (copy / "settings.toml").write_text('period_ticks = { value = 0.002, times = "tick_hz" }')
    edit(copy / "mppt_tracker.c", "(void)c;", "(void)c; /* my own */")
    project = project.changed(tracker={"folders": [copy]})
    first, second = sim.rank_trackers(project, SUN, ["net", "copy"]).values()
    assert first.efficiency == second.efficiency
    with pytest.raises(InputError, match="copy has nothing to tune"):
        tune(project, "copy")


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("return v_ref;", r"Mine.mppt_tracker.c:26:\d+: error: .*undeclared identifier 'v_ref'"),
        ("static int32_t calls; return calls++;", r"static or global variables \(.*calls\)"),
        ("return t->v_ref_mv / 1000;", r"returns about \d\d?\. It must return .* in mV"),
        ("return t->v_ref_mv + 9 / s->i_pv_ma;", r"Mine.mppt_tracker.c:26: it divides by zero$"),
        ("return t->v_ref_mv + c->step_mv * 3000000 % 2;", "overflows, with .* at their max"),
        ("return *(volatile int32_t *)(uintptr_t)c->step_mv;", "crashed"),
    ],
)
def test_c_that_is_at_fault_is_refused_with_the_cause(mine, folder, answer, cause):
    edit(folder / "mppt_tracker.c", ANSWER, answer)
    with pytest.raises(InputError, match=cause):
        sim.simulate(mine, SUN)


def test_a_tracker_that_hangs_is_refused(mine, folder, monkeypatch):
    monkeypatch.setattr(vetting, "TIMEOUT_S", 1)
    edit(folder / "mppt_tracker.c", ANSWER, "for (;;) {}")
    with pytest.raises(InputError, match="did not finish"):
        sim.simulate(mine, SUN)


@pytest.mark.parametrize(
    ("file", "text", "cause"),
    [
        ("settings.toml", "v_out_trip_mv = 99000", "rename its setting v_out_trip_mv"),
        ("settings.toml", "gain = 0.5", "gain: 0.5 is no whole number"),
        ("settings.toml", "gain = 3e9", "does not fit"),
        ("settings.toml", "gain = { value = 5, min = 1 }", "0 < min <= value <= max"),
        ("settings.toml", "gain = { value = 5, mx = 9 }", "did you mean max"),
        ("settings.toml", 'gain = { value = 5, times = "v_mp" }', "did you mean v_mp_mv"),
        ("settings.toml", '"a; b" = 5', "a name starts with a letter"),
        ("mppt_limits.c", "", "the firmware has a file of that name"),
        ("board.h", "", "the firmware has a file of that name"),
        ("$(x) y.c", "", "a Makefile needs"),
    ],
)
def test_a_file_that_is_at_fault_is_named(mine, folder, file, text, cause):
    (folder / file).write_text(text)
    with pytest.raises(InputError, match=cause):
        controller_sources(mine)


def test_what_a_setting_says_of_itself_stays_a_comment(mine, folder):
    (folder / "settings.toml").write_text('gain = { value = 5, about = "*/ .duty_max = 1, /*" }')
    line = next(x for x in controller_sources(mine)["mppt_config.c"].splitlines() if ".gain " in x)
    assert line.count("*/") == 1


@pytest.mark.parametrize(
    ("tracker", "cause"),
    [
        ({"name": "gone", "folders": ["gone"]}, "there is no folder gone"),
        ({"name": "docs", "folders": [Path(__file__).parents[2] / "docs"]}, "no mppt_tracker.h"),
        ({"folders": ["a/pso"]}, "the name pso is taken"),
        ({"folders": ["my tracker"]}, "takes its folder's name"),
        ({"name": "./mine"}, "list its folder under tracker.folders"),
        ({"name": "mine.py:Mine"}, "runs only in `sim`"),
    ],
)
def test_a_config_that_is_at_fault_is_explained(project, tracker, cause):
    with pytest.raises(InputError, match=cause):
        controller_sources(project.changed(tracker=tracker))
