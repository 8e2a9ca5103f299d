import re
from dataclasses import replace

import numpy as np
import pytest

from mpptgen import sim
from mpptgen.control import TRACKERS
from tests.support.designs import DESIGNS, design
from tests.support.tracking import start_up_ms, two_peak_curves

DEEP_SHADE = [1, 1, 0.25]


def loss_pct(project, scenario, tracker="hybrid", plant=sim.AGED, **options):
    return 100 * (1 - sim.simulate(project, scenario, tracker, plant, **options).efficiency)


def changing(before, after, span_s, poa_global=800):
    time_s = [0, 3, 3 + span_s, 8 + span_s]
    return sim.Scenario.of(time_s, poa_global, 45, [before, before, after, after], settle_s=2)


@pytest.mark.parametrize("tracker", TRACKERS)
def test_every_tracker_finds_the_peak_in_even_light(reference_project, tracker):
    allowed_pct = {"net": 3, "voc": 1}.get(tracker, 0.2)
    assert loss_pct(reference_project, sim.constant(600, 40, 10, settle_s=3), tracker) < allowed_pct


@pytest.mark.parametrize("rule", ["po", "inc", "dpo"])
def test_a_hill_climber_needs_its_sweeps_to_find_the_peak_in_shade(reference_project, rule):
    scenario = changing([1, 1, 1], DEEP_SHADE, 0.3)
    assert loss_pct(reference_project, scenario, rule) > 20
    assert loss_pct(reference_project, scenario, f"{rule}-sweep") < 2


def test_a_sweep_that_outruns_the_panel_still_reaches_the_lowest_peak(reference_project):
    scenario = sim.constant(800, 45, 12, [1, 0.15, 0.15], settle_s=2)
    hasty = {"sweep_mv_per_tick": 2000}
    result = sim.simulate(reference_project, scenario, "po-sweep", settings=hasty)
    assert result.efficiency > 0.97


@pytest.mark.parametrize("rule", ["po", "inc", "dpo"])
def test_sweeps_do_not_chase_each_other_in_weak_light(reference_project, rule):
    assert loss_pct(reference_project, sim.constant(30, 25, 15, settle_s=5), f"{rule}-sweep") < 2


@pytest.mark.parametrize("swarm", ["pso", "gwo", "cs"])
def test_a_swarm_mostly_finds_the_peak_in_shade_and_then_stands_still(reference_project, swarm):
    found = []
    for change_s in (0.02, 0.05, 0.1, 0.2, 0.3):
        scenario = changing([1, 1, 1], DEEP_SHADE, change_s)
        result = sim.simulate(reference_project, scenario, swarm, trace_points=830)
        (trace,) = (run.trace for run in result.runs.values())
        found.append(trace.p_pv[-200:].sum() > 0.99 * trace.p_mp[-200:].sum())
        assert np.ptp(trace.v_pv[-200:]) < 0.2
    assert sum(found) >= 3


def test_the_cuckoos_table_holds_the_quantiles_of_mantegnas_levy_step():
    table = re.search(r"LEVY_Q8\[32\] = \{(.*?)\}", TRACKERS["cs"].sources()["mppt_cs.c"], re.S)
    u, v = np.random.default_rng(1).normal(size=(2, 500_000))
    quantiles = np.quantile(0.6966 * abs(u) / abs(v) ** (1 / 1.5), (np.arange(32) + 0.5) / 32)
    assert list(map(int, table[1].split(","))) == pytest.approx(256 * quantiles, rel=0.03, abs=1)


def test_dp_po_is_not_fooled_by_a_ramp_that_fools_po(reference_project):
    ramp = sim.Scenario.of([0, 2, 5], [100, 100, 1000], settle_s=2)
    assert 3 * loss_pct(reference_project, ramp, "dpo") < loss_pct(reference_project, ramp, "po")


@pytest.mark.parametrize("span_s", [0.05, 2, 60])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([1, 1, 1], DEEP_SHADE),
        ([1, 1, 1], [1, 1, 0]),
        ([1, 1, 1], [1, 0.15, 0.15]),
        (DEEP_SHADE, [1, 1, 0.8]),
        ([1, 0.15, 0.15], [1, 0.7, 0.15]),
        ([1, 1, 0.8], [1, 0.25, 0.15]),
    ],
)
def test_the_hybrid_ends_on_the_global_peak_however_shade_moves(
    reference_project, before, after, span_s
):
    # A bypassed substring brightens with no sign, and waits for the next timed probe.
    scenario = replace(changing(before, after, span_s), settle_s=6 + span_s)
    assert loss_pct(reference_project, scenario) < 0.3


def test_the_hybrid_reaches_full_power_within_100_ms_in_sun_or_shade(reference_project):
    rng = np.random.default_rng(5)
    for run in range(12):
        shares = np.where(np.arange(3) < run % 3, rng.uniform(0.15, 0.8, 3), 1)
        scenario = sim.constant(rng.uniform(500, 1000), rng.uniform(0, 65), 0.3, shares)
        assert start_up_ms(reference_project, scenario, run) < 100


@pytest.mark.parametrize(("poa_global", "allowed_pct"), [(2, 4), (5, 1), (10, 0.5), (20, 0.1)])
def test_the_hybrid_harvests_weak_light(reference_project, poa_global, allowed_pct):
    scenario = sim.constant(poa_global, 25, 45, settle_s=15)
    losses = [loss_pct(reference_project, scenario, seed=seed) for seed in range(4)]
    assert np.mean(losses) < allowed_pct


def test_the_hybrid_finds_the_global_peak_of_measured_curves(reference_project, shared_data):
    curves = two_peak_curves(shared_data)
    assert len(curves) >= 5
    assert max(loss_pct(reference_project, curve) for curve in curves) < 1


@pytest.mark.thorough
@pytest.mark.parametrize("name", list(DESIGNS)[1:])
def test_the_hybrid_needs_no_tuning_on_other_hardware(name, tmp_path):
    project = design(name, tmp_path)
    assert loss_pct(project, sim.steps(project.panel, 7, 30)) < 0.03
    assert loss_pct(project, sim.shade(project.panel, 7, 120)) < 0.2


def test_the_hybrid_tracks_a_string_and_a_net_that_reads_irradiance(tmp_path):
    project = design("reference", tmp_path).changed(
        panel={"modules_in_series": 2},
        battery={"nominal_v": 102.4, "min_v": 88, "max_v": 115.2, "resistance_mohm": 100},
        converter={"inductance_uh": 220, "c_in_uf": 100},
        limits={"v_out_limit_v": 115.2, "v_out_trip_v": 120},
        sensors={
            "inputs": ["temperature", "irradiance"],
            "v_pv_full_scale_v": 132,
            "v_out_full_scale_v": 165,
        },
    )
    assert loss_pct(project, sim.steps(project.panel, 7, 30)) < 0.03
    assert loss_pct(project, sim.shade(project.panel, 7, 200)) < 0.3


def test_a_peak_below_is_found_though_one_substring_brightens_as_another_darkens(reference_project):
    spots = sim.spots(reference_project.panel, 1000005, 90, 4)
    assert loss_pct(reference_project, spots, plant=sim.CAREFUL) < 0.3
