import shutil

import pytest

from tests.support.spice import CASES, ngspice_errors

pytestmark = [
    pytest.mark.thorough,
    pytest.mark.skipif(not shutil.which("ngspice"), reason="ngspice is not installed"),
]


@pytest.mark.parametrize(
    ("case", "rms"),
    [
        ("boost, discontinuous", 0.005),
        ("boost, step out of discontinuous", 0.005),
        ("buck, discontinuous", 0.005),
        ("ESR, buck", 0.01),
        ("synchronous boost, backwards", 0.01),
        ("synchronous buck, continuous", 0.005),
        ("synchronous buck, ripple through zero", 0.005),
        ("soft inductor", 0.02),
        ("battery ripple", 0.005),
        ("cells of 2 ms", 0.02),
        ("cells of 1 ms, swept through shade", 0.04),
    ],
)
def test_the_plant_matches_a_switched_circuit(design, case, rms):
    errors = ngspice_errors(design, CASES[case])
    assert errors.steady < 0.003
    assert errors.rms < rms
    assert errors.peak < max(rms, 0.01)
