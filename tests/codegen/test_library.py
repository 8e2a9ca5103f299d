"""`emit --target c` as a library for other people's chips and build systems."""

import ctypes
import json
import math
import shutil
import subprocess
from pathlib import Path

import pytest

from mpptgen.codegen import emit
from mpptgen.codegen.library import library_sources
from mpptgen.control import TRACKERS
from mpptgen.toolchain import host_library

STRICT = ("-Wall", "-Wextra", "-Wconversion", "-Werror")
TWO_DESIGNS = """
    #include "roof_mppt_io.h"
    #include "roof_mppt_link.h"
    #include "shed_mppt_io.h"
    #include "shed_mppt_link.h"
    int main() {
        static roof_mppt_t roof;
        static shed_mppt_t shed;
        roof_mppt_init(&roof);
        shed_mppt_init(&shed);
        roof_mppt_arm(&roof);
        return roof_mppt_status(&roof).state == ROOF_MPPT_STATE_DISARMED
            || shed_mppt_status(&shed).state != SHED_MPPT_STATE_DISARMED
            || ROOF_MPPT_PWM_HZ != 100000 || SHED_MPPT_PWM_HZ != 200000;
    }
"""


def run(folder, *command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, ""), done.stdout
    return done.stdout


def test_two_designs_make_one_cpp_program_through_cmake(project, tmp_path):
    shed = project.changed(converter={"switching_hz": 200_000}, tracker={"name": "po"})
    emit(project, "c", tmp_path / "my roof", prefix="roof", link=True)
    emit(shed, "c", tmp_path / "shed", prefix="Shed_", link=True)
    (tmp_path / "main.cpp").write_text(TWO_DESIGNS)
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.16)
        project(both CXX)
        add_compile_options({" ".join(STRICT)})
        add_subdirectory("my roof")
        add_subdirectory(shed)
        add_executable(both main.cpp)
        target_link_libraries(both roof_mppt shed_mppt)
    """)
    run(tmp_path, "cmake", "-B", "out")
    run(tmp_path, "cmake", "--build", "out")
    run(tmp_path, str(tmp_path / "out" / "both"))


@pytest.mark.thorough
@pytest.mark.parametrize("tracker", {row.folder: name for name, row in TRACKERS.items()}.values())
def test_no_file_or_symbol_escapes_the_prefix(project, tracker, compile_in, tmp_path):
    sources = library_sources(project.changed(tracker={"name": tracker}), "a", link=True)
    code = [name for name in sources if name.endswith((".c", ".h"))]
    assert all(name.startswith("a_mppt") for name in code)
    compile_in(sources, "gcc", *STRICT, "-r", "-o", "all.o", *(n for n in code if n.endswith("c")))
    symbols = run(tmp_path, "nm", "-gj", "--defined-only", "all.o").split()
    assert "a_mppt_step" in symbols and all(name.startswith("a_mppt_") for name in symbols)
    needed = {name for name in run(tmp_path, "nm", "-uj", "all.o").split() if "mppt" in name}
    assert needed == {f"a_mppt_hook_{name}" for name in ("send", "hold", "cycles")}


def test_under_esp_idf_the_folder_registers_as_a_component(project, tmp_path):
    files = emit(project, "c", tmp_path).files
    (tmp_path / "idf.cmake").write_text(
        "set(ESP_PLATFORM 1)\nfunction(idf_component_register)\n"
        'message(STATUS "${ARGV}")\nendfunction()\ninclude(CMakeLists.txt)\n'
    )
    arguments = run(tmp_path, "cmake", "-P", "idf.cmake").removeprefix("-- ").strip().split(";")
    assert arguments == ["SRCS", *(n for n in files if n.endswith(".c")), "INCLUDE_DIRS", "."]


def test_the_manifests_name_the_library_and_its_header(project):
    sources = library_sources(project, "roof")
    platformio = json.loads(sources["library.json"])
    arduino = dict(line.split("=") for line in sources["library.properties"].splitlines())
    assert platformio["name"] == arduino["name"] == "roof_mppt"
    assert platformio["headers"] == arduino["includes"] and arduino["includes"] in sources


def test_a_folder_keeps_its_own_build_files_and_each_of_its_designs(project, cli):
    Path("main").mkdir()
    Path("main/CMakeLists.txt").write_text("# mine\n")
    for prefix in ("roof", "shed", "roof"):
        done = cli("emit", "--target", "c", "--prefix", prefix, "--out", "main")
        assert (done.exit_code, "Removed" in done.stdout) == (0, False)
    assert Path("main/CMakeLists.txt").read_text() == "# mine\n"
    assert Path("main/roof_mppt.c").exists() and Path("main/shed_mppt.c").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--prefix", "2nd"], "start with a letter"),
        (["--prefix", "../up"], "start with a letter"),
        (["--target", "stm32", "--prefix", "roof"], "--target c"),
        (["--model", "f.json", "--link"], "forecaster"),
    ],
)
def test_a_mistake_gets_its_cause(project, cli, arguments, cause):
    done = cli("emit", *arguments)
    assert (done.exit_code, cause in done.stderr) == (2, True)


@pytest.mark.parametrize("bits", [8, 10, 12, 16])
def test_the_helpers_scale_every_count_of_any_adc(project, bits):
    sensors = {"adc_bits": bits, "v_out_full_scale_v": 259.9}
    sources = library_sources(project.changed(sensors=sensors, board={"i_pv_zero_v": 1.65}))
    headers = {name: text for name, text in sources.items() if name.endswith(".h")}
    probe = """#include "mppt_io.h"
        void probe(uint16_t n, mppt_sample_t *sample) {
            *sample = mppt_sample_of(&(mppt_counts_t){n, n, n, n});
        }"""
    library, sample = ctypes.CDLL(host_library(headers | {"p.c": probe})), (ctypes.c_int32 * 5)()
    for counts in [*range(0, 2**bits, 1 + 2**bits // 500), 2**bits - 1]:
        library.probe(counts, sample)
        share = counts / 2**bits
        wanted = [66_000 * share, 33_000 * share - 16_500, 259_900 * share]
        assert sample[:3] == pytest.approx(wanted, abs=0.5)
        if 0.12 < share < 0.92:
            degc = 1 / (1 / 298.15 + math.log(share / (1 - share)) / 3435) - 273.15
            assert sample[3] / 1000 == pytest.approx(degc, abs=0.2)
        assert sample[4] == -(2**31)
    assert sample[3] == -(2**31)  # an open thermistor


def test_a_signed_current_reads_zero_at_mid_scale_and_an_unlisted_one_nothing(project):
    sources = library_sources(project.changed(sensors={"currents": ["inductor"], "adc_bits": 10}))
    headers = {name: text for name, text in sources.items() if name.endswith(".h")}
    probe = """#include "mppt_io.h"
        void probe(uint16_t n, mppt_sample_t *sample) {
            *sample = mppt_sample_of(&(mppt_counts_t){.i_inductor = n});
        }"""
    library, sample = ctypes.CDLL(host_library(headers | {"p.c": probe})), (ctypes.c_int32 * 6)()
    for counts, wanted_ma in ((0, -16_500), (512, 0), (768, 8250)):
        library.probe(counts, sample)
        assert (sample[1], sample[5]) == (-(2**31), wanted_ma)
