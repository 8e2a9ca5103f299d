"""The charger on the emulated Cortex-M0+. benchmarks/charging.py runs every case there."""

import pytest

from mpptgen.checks.safety import check_safety
from mpptgen.hil import run_hil
from mpptgen.toolchain.host import HostController
from tests.support.charging import DESIGNS, sun

pytestmark = pytest.mark.thorough


def test_a_charge_is_bit_exact_over_hil(project):
    design = project.changed(**DESIGNS["agm"])
    host = HostController(design)
    host.twin = lambda: host  # so that its stage can be read afterwards
    scenario = sun(2.8, battery_v=14.37, battery_degc=20).at(2.7, bms_allows=False)
    result = run_hil(design, None, scenario, controller=host, cpu="cortex-m0plus")
    assert (result.ticks, result.mismatches) == (28_000, 0)
    assert (host.charging().stage.name, host.charging().holds.name) == ("FLOAT", "BMS")


@pytest.mark.parametrize("name", ["lifepo4", "flooded", "boost"])
def test_a_design_with_a_charger_passes_the_safety_checks(project, name):
    design = project.changed(**DESIGNS[name] | {"charging": {}})
    verdict = check_safety(design.changed(sensors={"currents": ["panel"]}))
    assert verdict.passed, [str(check) for check in verdict.checks if not check.passed]
