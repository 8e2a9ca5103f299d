import json
from pathlib import Path

import pytest

from mpptgen.codegen import portable_sources
from mpptgen.codegen.library import library_sources
from mpptgen.control import TRACKERS
from mpptgen.toolchain.cortex import link_cortex
from mpptgen.toolchain.zig import write_sources

STRICT = ("-Wall", "-Wextra", "-Wconversion", "-pedantic", "-O2")


def c_files(sources):
    return [name for name in sources if name.endswith(".c")]


@pytest.mark.thorough
@pytest.mark.parametrize("tracker", TRACKERS)
def test_the_portable_c_is_clean_and_needs_no_float_libc_or_globals(project, tracker, tmp_path):
    sources = portable_sources(project, tracker)
    write_sources(sources, tmp_path)
    flags = (*STRICT, "-Werror", "-nostdlib", "-Wl,--no-gc-sections")
    elf = link_cortex(tmp_path, list(sources), "cortex-m4", "mppt_step", flags)
    assert elf.variable_bytes == 0


def test_gcc_builds_the_portable_c_without_warnings_and_cpp_links_to_it(project, compile_in):
    sources = portable_sources(project)
    compile_in(sources, "gcc", "-std=c99", *STRICT, "-c", *c_files(sources))
    main = '#include "mppt.h"\nint main() { mppt_t m; mppt_init(&m); mppt_arm(&m); }\n'
    objects = [name[:-1] + "o" for name in c_files(sources)]
    compile_in({"main.cpp": main}, "g++", *STRICT, "main.cpp", *objects)


def test_another_tracker_leaves_no_stale_file(project, cli):
    for tracker in ("hybrid", "po"):
        result = cli("emit", "--target", "c", "--tracker", tracker, "--out", "my c", "--json")
    out = Path(json.loads(result.stdout)["out"])
    assert {p.name: p.read_text() for p in out.glob("[!.]*")} == library_sources(
        project.changed(tracker={"name": "po"})
    )


def test_a_firmware_project_goes_to_its_boards_folder(project, cli):
    result = cli("emit", "--target", "stm32", "--board", "nucleo-g474re", "--json")
    assert Path(json.loads(result.stdout)["out"]) == Path("build/nucleo-g474re")
    assert Path("build/nucleo-g474re/Makefile").exists()


def test_an_edited_setting_is_never_lost(project, cli):
    cli("emit", "--target", "c")
    header = Path("build/c/mppt_config.h")
    header.write_text(edited := header.read_text() + "/* mine */\n")
    assert "Kept your version of mppt_config.h" in cli("emit", "--target", "c").stdout
    refused = cli("emit", "--target", "c", "--tracker", "po")
    assert (refused.exit_code, header.read_text()) == (2, edited)
    assert "mppt_config.h" in refused.stderr


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["--target", "stm"], "did you mean stm32"),
        (["--tracker", "hybird"], "hybrid"),
        (["--board", "nucleo-f446"], "nucleo-f446re"),
        (["--out", "build/model.json"], "is a file"),
        (["--target", "stm32", "--model", "f.json"], "--target c"),
        (["--model", "absent.json"], "absent.json"),
    ],
)
def test_a_mistake_gets_its_cause(project, cli, arguments, cause):
    result = cli("emit", *arguments)
    assert result.exit_code == 2
    assert cause in result.stderr


def test_a_model_for_other_sensors_is_refused(project, cli):
    Path("mpptgen.toml").write_text('[sensors]\ninputs = ["current"]\n')
    result = cli("emit", "--target", "c")
    assert result.exit_code == 2
    assert "other sensors" in result.stderr
