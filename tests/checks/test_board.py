import pytest

from mpptgen.checks.board import check_board
from mpptgen.toolchain.image import compile_image
from tests.support.edits import edit_file

pytestmark = pytest.mark.thorough


def verdict(project):
    return {check.name: check for check in check_board(project, compile_image(project))}


def test_edits_that_blind_the_boards_own_protections_are_each_named(project):
    edit_file(project, "app/board.h", r" 60000\}", " 70000}")
    edit_file(project, "app/board.h", r" 13000\}", " 14000}")
    edit_file(project, "port/timer.c", r"TIM_BDTR_BKE \| ", "")
    low = r"s.v_out_mv -= 2000; converter.duty = mppt_step(&converter.controller, &s);"
    edit_file(
        project,
        "app/control.c",
        r"converter\.duty = mppt_step\(.*",
        f"mppt_sample_t s = converter.sample; {low}",
    )
    check = verdict(project)["Gate and board trips"]
    assert not check.passed
    for cause in ("v_out_trip_v", "i_pv_trip_a", "break input", "output voltage is misread"):
        assert cause in check.found


def test_a_gate_that_passes_the_highest_duty_fails(project):
    edit_file(project, "app/board.h", r"(LONGEST_PULSE) \d+u", r"\1 BOARD_PWM_COUNTS")
    check = verdict(project)["Gate and board trips"]
    assert (check.passed, "not 0.90" in check.found) == (False, True)


def test_a_board_that_arms_itself_against_its_config_fails_on_that_alone(project):
    edit_file(project, "app/board.h", r"(ARMS_AT_POWER_UP) 0", r"\1 1")
    checks = verdict(project)
    assert checks["Gate and board trips"].passed
    assert not checks["Whole image"].passed
    assert "switches; duty up to" in checks["Whole image"].found
    assert "takes 0.0 %" in checks["Whole image"].found
