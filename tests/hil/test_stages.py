"""The optional currents and the rectifier's duty, on the wire and in the monitor."""

import math

import pytest

from mpptgen.cli.output.monitor import display
from mpptgen.hardware.channels import CHANNELS
from mpptgen.hil import calibrate, run_hil, trace_curve, watch
from mpptgen.hil.device.reach import reach
from mpptgen.hil.device.status import BoardStatus
from mpptgen.hil.lockstep.scenarios import quick_scenario
from mpptgen.sim import constant, curve_at, run_loop
from mpptgen.toolchain.host import HostController

pytestmark = pytest.mark.thorough

NONE = -(2**31)


@pytest.mark.parametrize(
    ("v_pv", "v_out", "duty", "i_inductor", "i_out", "i_panel"),
    [
        (30, 50, 0.42, 8, None, 8),
        (30, 50, 0.42, None, 4.64, 8),  # a boost, with its losses in the duty
        (30, 50, 0.10, None, 0.12, 0.2),  # in discontinuous conduction
        (30, 13, 0.45, 16, None, 7.2),
        (30, 13, 0.45, None, 16, 7.2),
        (30, 15, 0.10, 0.4, 0.4, 0.2),
    ],
)
def test_the_panels_current_follows_from_either_other(
    v_pv, v_out, duty, i_inductor, i_out, i_panel
):
    sample = [NONE if x is None else round(1000 * x) for x in (v_pv, None, v_out, None, None)]
    sample += [NONE if x is None else round(1000 * x) for x in (i_inductor, i_out)]
    status = BoardStatus.of(CHANNELS[:7], [*sample, round(duty * 65_536), 3, 0, 0, 0, 0, 1, 1, 0])
    assert math.isnan(status.i_pv)
    assert status.p_pv == pytest.approx(v_pv * i_panel, rel=1e-3)


def test_a_rectifier_duty_that_differs_is_a_mismatch(project, board, monkeypatch):
    host = HostController(project)
    monkeypatch.setattr(host, "twin", lambda: host)
    host.rectifier_duty = lambda state: 7
    result = run_hil(project, board.name, duration_s=0.01, controller=host)
    assert result.mismatches == 100
    assert "rectifier duty is 0 and the host's 7" in str(result.first_mismatch)


BUCK = {
    "converter": {"topology": "buck", "inductance_uh": 47},
    "battery": {"min_v": 22, "nominal_v": 25.6, "max_v": 28.8},
    "sensors": {"v_out_full_scale_v": 41.25},
}


def stage(project, topology, synchronous, currents):
    sections = BUCK if topology == "buck" else {"converter": {}, "sensors": {}}
    converter = sections["converter"] | {"synchronous": synchronous}
    sensors = sections["sensors"] | {"currents": currents}
    return project.changed(**sections | {"converter": converter, "sensors": sensors})


@pytest.mark.parametrize(
    ("topology", "synchronous", "currents", "cpu"),
    [
        ("boost", False, ["panel", "inductor", "output"], "rv32imc"),
        ("boost", True, ["inductor"], None),
        ("buck", False, ["output"], "cortex-m33"),
        ("buck", True, ["inductor", "output"], None),
    ],
)
def test_every_stage_runs_bit_for_bit(project, topology, synchronous, currents, cpu):
    design = stage(project, topology, synchronous, currents)
    scenario = quick_scenario(design.panel, 0.3)
    (run,) = run_hil(design, scenario=scenario, cpu=cpu).runs
    alone = run_loop(design, HostController(design), scenario, trace_every=1)
    assert (run.mismatches, run.efficiency) == (0, alone.efficiency)
    assert alone.efficiency > 0.3 and alone.trace.rectifier_duty.any() == synchronous


def test_a_synchronous_buck_is_shown_logged_calibrated_and_traced(project, tmp_path, capsys):
    design = stage(project, "buck", True, ["output"])
    panel = curve_at(design, constant(), 0)
    with reach(None, lambda: design) as device:
        stored = calibrate(device, {"i_out": 5.05}, {"i_out": 5})
        assert (stored["i_out"].gain, "i_inductor" in stored) == (pytest.approx(1.01, 2e-3), False)
        device.arm()
        device.wait(0.2)
        status = display(watch(device, 0, log=tmp_path / "log.csv"), quiet=False)
        curve = trace_curve(device)
    assert 0.9 < status.duty + status.rectifier_duty < 1 and status.rectifier_duty > 0
    assert status.p_pv == pytest.approx(panel.p_mp, rel=0.08)
    assert capsys.readouterr().out.split("\n")[0].endswith("output A    duty  rectifier  condition")
    assert "i_out (A),duty,rectifier_duty," in (tmp_path / "log.csv").read_text()
    assert curve.maximum_power_point[0] == pytest.approx(panel.p_mp, rel=0.04)
