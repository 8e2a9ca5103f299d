"""The portable link on cores that have no port."""

import json

import pytest

from mpptgen.codegen import emit
from mpptgen.codegen.library import library_sources
from mpptgen.hardware.cores import BareCore
from mpptgen.hil import run_hil
from mpptgen.hil.bare import emulated_core
from mpptgen.toolchain.bare import link_bare

pytestmark = pytest.mark.thorough


@pytest.mark.parametrize("cpu", ["cortex-m33", "rv32imc"])
def test_the_core_agrees_with_the_host_at_every_tick(cli, project, cpu):
    done = cli("hil", "--emulate", "--cpu", cpu, "--duration", 0.3, "--json")
    result = json.loads(done.stdout)
    assert (result["board"], result["ticks"], result["mismatches"]) == (cpu, 3000, 0)
    assert 200 < result["mean_step_cycles"] < result["worst_step_cycles"] < 5000


def test_a_design_that_fits_no_stm32_is_emulated_on_a_bare_core(project):
    result = run_hil(project.changed(sensors={"adc_bits": 10}), duration_s=0.05)
    assert (result.board, result.ticks, result.mismatches) == ("cortex-m33", 500, 0)
    assert result.to_frame()[["ticks", "mismatches"]].to_numpy().tolist() == [[500, 0]]
    assert repr(result).startswith("0 of 500 ticks differ on the emulated cortex-m33")


def test_what_runs_is_the_emitted_c_with_its_edits(cli, project):
    path = emit(project, "c").out / "mppt.c"
    path.write_text(path.read_text() + "#error mine\n")
    assert "mine" in cli("hil", "--emulate", "--cpu", "rv32imc").stderr


def test_the_monitor_works_on_such_a_chip_and_says_what_it_lacks(cli, project, tmp_path):
    elf = link_bare(project, library_sources(project), BareCore("rv32imc"))
    with emulated_core(elf, "rv32imc") as port:

        def monitor(*arguments):
            return cli("monitor", "--port", port, "--json", *arguments)

        assert json.loads(monitor().stdout)["state"] == "disarmed"
        assert json.loads(monitor("--arm").stdout)["state"] != "disarmed"
        assert "does not know it" in monitor("--calibrate", "v_pv=30@30.1").stderr
        (tmp_path / "mpptgen.toml").write_text("[sensors]\nadc_bits = 10\n")
        assert "another design" in monitor("--arm").stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--emulate", "--cpu", "rv32"], "rv32imc"),
        (["--port", "x", "--cpu", "rv32imc"], "--emulate"),
    ],
)
def test_bad_input_gets_its_cause(cli, project, arguments, cause):
    done = cli("hil", *arguments)
    assert (done.exit_code, cause in done.stderr) == (2, True)
