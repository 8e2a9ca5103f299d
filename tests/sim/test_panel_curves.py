from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pvlib.pvsystem import singlediode, v_from_i
from scipy.signal import find_peaks

from mpptgen import sim
from mpptgen.errors import InputError
from mpptgen.sim.plant.source import Source
from mpptgen.sim.scenarios.patterns import PATTERNS, pattern
from tests.support.panel_references import precise_curve_errors, pvmismatch_errors

STRING = {
    "battery": {"nominal_v": 110, "min_v": 100, "max_v": 120},
    "limits": {"v_out_limit_v": 120, "v_out_trip_v": 125},
    "sensors": {"v_pv_full_scale_v": 120, "v_out_full_scale_v": 150},
    "panel": {"modules_in_series": 2},
}


def test_the_panel_matches_pvlibs_precise_curves_to_a_millionth(shared_data):
    errors = np.array(list(precise_curve_errors(shared_data / "iv")))
    assert len(errors) == 64
    assert errors.max() < 1e-6


@pytest.mark.parametrize(
    ("changes", "shade"),
    [
        ({}, [1, 1, 0.3]),
        ({}, [1, 0.6, 0.2]),
        ({"panel": {"bypass_diodes": 2}}, [1, 0.5]),
        ({"panel": {"half_cut": True}}, [1, 0.3, 1, 1, 0.5, 0.2]),
        (STRING, [1, 0.4, 1, 0.7, 0.7, 1]),
    ],
)
def test_shaded_curves_match_pvmismatch(design, changes, shade):
    pytest.importorskip("pvmismatch")
    along_curve, at_peak = pvmismatch_errors(design.changed(**changes), shade)
    assert along_curve < 0.015  # the table rounds the corner where a bypass diode turns off
    assert at_peak < 1e-4


@pytest.mark.parametrize(
    ("half_cut", "spots", "breakdown_v"),
    [
        (False, [[0.3], [1], [1]], -15),
        (False, [[0.5], [1], [1]], -5.5),
        (False, [[0.2, 0.6, 0.6], [0.8, 1, 1], [1, 1, 1]], -5.5),
        (True, [[0.2, 0.2], [0.7, 1], [1, 1]], -15),
    ],
)
def test_shade_on_single_cells_matches_pvmismatch(design, half_cut, spots, breakdown_v):
    pytest.importorskip("pvmismatch")
    project, lit = design.changed(panel={"half_cut": half_cut}), [1] * (6 if half_cut else 3)
    along_curve, at_peak = pvmismatch_errors(project, lit, spots, breakdown_v)
    assert along_curve < 0.015
    assert at_peak < 3e-4


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.floats(0, 1), min_size=6, max_size=6), st.floats(0, 1300), st.floats(-30, -2))
def test_shaded_cells_cost_no_more_than_their_whole_substring(design, shares, light, breakdown_v):
    spots = np.reshape(shares, (3, 2))
    curves = [
        sim.curve_at(design, sim.constant(light, **shadow), 0)
        for shadow in ({"shade": spots.min(1)}, {"spots": spots, "breakdown_v": breakdown_v}, {})
    ]
    assert curves[0].p_mp - 1e-3 <= curves[1].p_mp <= curves[2].p_mp + 1e-3
    assert np.all(np.diff(curves[1].current) <= 1e-9)


def test_a_spot_on_every_cell_is_shade_on_the_substring(design):
    spotted = sim.constant(spots=np.outer([1, 0.6, 0.2], np.ones(20)))
    expected = sim.curve_at(design, sim.constant(shade=[1, 0.6, 0.2]), 0).current
    assert sim.curve_at(design, spotted, 0).current == pytest.approx(expected, abs=1e-4)


def test_shade_may_be_given_for_each_module(design):
    by_module, by_substring = (
        sim.curve_at(design.changed(**STRING), sim.constant(shade=shade), 0).current
        for shade in ([1, 0.4], [1, 1, 1, 0.4, 0.4, 0.4])
    )
    assert np.array_equal(by_module, by_substring)


@pytest.mark.parametrize("name", PATTERNS)
def test_a_named_pattern_has_its_global_peak_where_its_name_says(design, name):
    modules, peak = int(name[0]), int(name[-1])
    panel = replace(design.panel, modules_in_series=modules)
    (curve,) = Source(panel, pattern(panel, name, 1, 0), 1).curves(sim.NOMINAL, np.zeros(1))
    assert len(find_peaks(curve.power)[0]) == modules
    assert round(curve.v_mp / 31) == peak


def test_still_shade_has_two_or_three_peaks(design):
    runs = sim.still(design.panel, 0, 1200).scenarios
    assert {len(find_peaks(sim.curve_at(design, run, 0).power)[0]) for run in runs} == {2, 3}


def test_spots_are_read_from_a_file_and_fade_in(tmp_path):
    path = tmp_path / "leaf.toml"
    path.write_text("points = [{time_s = 0}, {time_s = 2, spots = [[], [0.2, 0.6], [0.4]]}]")
    halfway = sim.read_scenario(path).spots_at(np.array([1.0]))[0]
    assert halfway == pytest.approx(np.array([[1, 1], [0.6, 0.8], [0.7, 1]]))


def test_two_points_at_one_time_make_a_step():
    step = sim.Scenario.of([0, 1, 1, 2], [200, 200, 900, 900])
    assert step.conditions(np.array([1, 1.0001]))[0].tolist() == [200, 900]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(st.floats(0.001, 1), min_size=3, max_size=3), st.floats(5, 1300), st.floats(-20, 85)
)
def test_the_available_power_is_the_global_maximum(design, shade, poa_global, temp_cell):
    diodes = [design.panel.diode(poa_global * share, temp_cell) for share in shade]
    current = np.concatenate([np.linspace(0.5, 1, 5000) * d.photocurrent for d in diodes])
    with np.errstate(all="ignore"):
        voltage = sum(np.fmax(v_from_i(current, *diode) / 3, -0.45) for diode in diodes)
    scenario = sim.constant(poa_global, temp_cell, shade=shade)
    curve = sim.curve_at(design, scenario, 0, sim.NOMINAL)
    assert curve.p_mp == pytest.approx((current * voltage).max(), rel=2e-5)
    assert np.all(np.diff(curve.current) < 0)


def test_ageing_scales_the_three_parameters(design):
    light, saturation, series, shunt, thermal = design.panel.diode(700, 40)
    expected = singlediode(0.95 * light, 1.3 * saturation, 1.3 * series, shunt, thermal)
    curve = sim.curve_at(design, sim.constant(700, 40), 1.0, sim.AGED)
    assert curve.p_mp == pytest.approx(expected["p_mp"], rel=1e-7)
    assert curve.v_mp == pytest.approx(expected["v_mp"], abs=1e-3)


def test_the_blend_between_tables_follows_a_ramp_of_sun_and_heat(design, hold):
    scenario = sim.Scenario.of([0, 2], [100, 1000], [20, 30])
    trace = sim.run_loop(design, hold(), scenario, sim.NOMINAL, trace_every=37).trace
    exact = design.panel.key_points(100 + 450 * trace.time_s, 20 + 5 * trace.time_s)
    assert trace.p_mp == pytest.approx(exact.p_mp, rel=1e-4)


@pytest.mark.parametrize("family", [sim.steps, sim.shade, sim.clouds, sim.spots])
def test_the_available_energy_is_the_sum_of_each_ticks_maximum(design, hold, family):
    (scenario,) = family(design.panel, 3, 40, 0).scenarios
    quick = sim.run_loop(design, hold(), scenario, sim.IDEAL)
    traced = sim.run_loop(design, hold(), scenario, sim.IDEAL, trace_every=1)
    assert quick.available_j == pytest.approx(traced.trace.p_mp.sum() / 1e4, rel=1e-6)
    assert (quick.harvested_j, quick.available_j) == (traced.harvested_j, traced.available_j)
    assert np.all(traced.trace.p_pv <= traced.trace.p_mp * (1 + 1e-9))


@pytest.mark.parametrize("poa_global", [0, 1e-17, -3])
def test_no_light_gives_no_power(design, hold, poa_global):
    run = sim.run_loop(design, hold(), sim.constant(poa_global, duration_s=0.2))
    assert abs(run.available_j) < 1e-9
    assert abs(run.harvested_j) < 1e-9


def test_a_wholly_dark_substring_is_bypassed(design):
    curve = sim.curve_at(design, sim.constant(shade=[1, 1, 0]), 0, sim.NOMINAL)
    assert curve.p_mp == pytest.approx(249.83 * 2 / 3 - 0.45 * 8.3, rel=1e-3)


def test_shade_for_another_panel_is_refused(design, hold):
    with pytest.raises(InputError, match="3 bypass diodes, not 2"):
        sim.run_loop(design, hold(), sim.constant(shade=[1, 0.5]))
    with pytest.raises(InputError, match="a list for each of the panel's 3"):
        sim.run_loop(design, hold(), sim.constant(spots=[[0.5]]))


def test_a_measured_curve_takes_the_panels_place(design, hold):
    measured = sim.curve_at(design, sim.constant(800, shade=[1, 1, 0.4]), 0)
    scenario = sim.replay(measured.voltage[::-2], measured.current[::-2], duration_s=2, settle_s=1)
    run = sim.run_loop(design, hold(measured.v_mp), scenario)
    assert run.available_j == pytest.approx(measured.p_mp, rel=2e-3)
    assert 0.998 < run.efficiency <= 1
