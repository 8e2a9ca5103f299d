"""The emitted project, built without mpptgen."""

import shutil
import subprocess

import pytest

from mpptgen import sim
from mpptgen.codegen.stm32 import stm32_sources
from mpptgen.hil import run_hil
from mpptgen.toolchain.zig import write_sources

pytestmark = pytest.mark.thorough


def run(folder, *command):
    for program in ("arm-none-eabi-gcc", command[0]):
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "warning" not in done.stderr
    return done.stdout


def test_make_builds_a_small_image_with_no_warning_or_float_that_passes_hil(
    built, board_name, tmp_path
):
    project, _ = built(board_name)
    folder = tmp_path / "my project"
    write_sources(stm32_sources(project), folder)
    run(folder, "make")
    symbols = run(folder, "arm-none-eabi-nm", "firmware.elf")
    assert "mppt_step" in symbols
    assert not [s for s in symbols.split() if s.startswith(("__aeabi_f", "__aeabi_d"))]
    assert (folder / "firmware.bin").stat().st_size <= 32 * 1024

    result = run_hil(project, image=folder / "firmware.elf", scenario=sim.constant(duration_s=0.1))
    assert (result.ticks, result.mismatches) == (1000, 0)


def test_cmake_builds_an_image_that_passes_hil(built, tmp_path):
    project, _ = built("nucleo-g071rb")
    folder = tmp_path / "my project"
    write_sources(stm32_sources(project), folder)
    run(folder, "cmake", "-B", "out")
    run(folder, "cmake", "--build", "out")
    result = run_hil(
        project, image=folder / "out" / "firmware.bin", scenario=sim.constant(duration_s=0.02)
    )
    assert (result.ticks, result.mismatches) == (200, 0)


def test_the_readme_gives_each_pin_with_its_connector_and_scale(project):
    readme = stm32_sources(project.changed(board={"gate_pin": "PC6"}))["README.md"]
    assert "| gate | PC6 |  |" in readme
    assert "| output voltage | PB0 | A3 | divided by 25; trips at 60 V |" in readme
    assert "irradiance" not in readme


def test_the_project_is_the_same_each_time_and_names_no_folder(project):
    sources = stm32_sources(project)
    assert sources == stm32_sources(project)
    assert not [path for path, text in sources.items() if str(project.build_dir) in text]
