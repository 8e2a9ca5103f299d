import numpy as np
import pytest

from mpptgen._support.rendering import FIRMWARE_DIR
from mpptgen.hil.profiler import count_calls


def test_the_division_for_cores_without_a_divider_is_exact_and_short(link):
    code = '#include "mppt_math.c"\nint32_t start(int32_t *n) { return mppt_divide(n[0], n[1]); }\n'
    elf = link(code, "cortex-m0plus", ("-I", str(FIRMWARE_DIR / "core")))
    edges = [(x, y) for x in (0, 1, 2**30, 2**31 - 1) for y in (1, 2, 3, 2**16 - 1, 2**31 - 1)]
    rows = np.vstack([edges, (2 ** np.random.default_rng(0).uniform(0, 31, (1500, 2))).astype(int)])
    calls = count_calls(elf, "cortex-m0plus", "start", rows, ["input"])
    assert np.array_equal(calls.returned, rows[:, 0] // rows[:, 1])
    assert calls.instructions.max() < 130


def test_the_reciprocal_is_exact_whatever_its_last_answer_was(link):
    code = "int32_t start(int32_t *n) { return mppt_reciprocal_q30(n[0], n[1]); }\n"
    flags = ("-I", str(FIRMWARE_DIR / "core"))
    elf = link('#include "mppt_math.c"\n' + code, "cortex-m0plus", flags)
    rng = np.random.default_rng(0)
    now = (2 ** rng.uniform(8, 20, 3000)).astype(int)
    last = 2**30 / now * np.exp(rng.normal(0, rng.choice([0.001, 0.02, 1], 3000)))
    rows = np.c_[now, last.astype(int) * (rng.random(3000) > 0.02)]
    calls = count_calls(elf, "cortex-m0plus", "start", rows, ["input"])
    assert np.array_equal(calls.returned, 2**30 // now)
    assert calls.instructions.max() < 150


@pytest.mark.parametrize("cpu", ["cortex-m0plus", "cortex-m4"])
def test_the_quick_clamp_is_right_for_any_value_and_range(link, cpu):
    code = "int32_t start(int32_t *n) { return mppt_guard(n[0], n[1], n[2]); }\n"
    elf = link('#include "mppt_math.h"\n' + code, cpu, ("-I", str(FIRMWARE_DIR / "core")))
    edges = (-(2**31), -(2**31) + 1, -7, -1, 0, 1, 7, 2**31 - 2, 2**31 - 1)
    rows = np.array([(x, low, high) for x in edges for low in edges for high in edges])
    rows = rows[rows[:, 1] <= rows[:, 2]]
    returned = count_calls(elf, cpu, "start", rows, ["input"]).returned.astype(np.int32)
    assert np.array_equal(returned, np.clip(*rows.T))
