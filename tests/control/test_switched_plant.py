"""The emitted C on the second plant, which shares no code with the simulator."""

import numpy as np
import pytest
from pvlib.pvsystem import singlediode
from scipy.stats import gmean

from tests.support.switched import run
from tests.support.switched.boards import CAPACITIVE, NOISELESS, NOISY, TIDY
from tests.support.switched.cells import best_w, groups_of
from tests.support.switched.firmware import UserFirmware
from tests.support.switched.skies import family, sky_of
from tests.support.switched.systems import SYSTEMS, system
from tests.support.switched.twin import scenario_like, simulated

pytestmark = pytest.mark.thorough


@pytest.fixture(scope="module", params=SYSTEMS)
def firmware(request, tmp_path_factory):
    project = system(request.param, tmp_path_factory.mktemp("switched"))
    return UserFirmware(project.changed(sensors=TIDY.filters))


def test_its_best_power_is_pvlibs(reference_project):
    light, degc = np.array([50.0, 400, 1000]), np.array([0.0, 30, 60])
    rows = groups_of(reference_project.panel, TIDY, light[:, None, None], degc, np.array([60.0]))
    photo_a, dark_a, series_ohm, shunt_s, thermal_v, _ = rows[:, 0, 0].T
    expected = singlediode(photo_a, dark_a, series_ohm, 1 / shunt_s, thermal_v)["p_mp"]
    assert best_w(rows, 0.45, (0.0, 0.0)) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("board", [TIDY, CAPACITIVE, NOISY, NOISELESS])
def test_steps_of_the_light_cost_little_and_trip_nothing(firmware, board):
    # One probe more or less can treble the loss of so short a run.
    outcomes = [run(firmware, board, family("steps", 1, seed, 10)[0]) for seed in (100, 101, 102)]
    assert not any(outcome.trips for outcome in outcomes)
    assert 0 < np.mean([outcome.lost_pct for outcome in outcomes]) < 0.1


def test_a_noiseless_adc_trips_no_start(firmware):
    for sun_w_m2 in range(150, 1050, 50):
        assert not run(firmware, NOISELESS, sky_of([0, 0.3], sun_w_m2, 25), settle_s=0.2).trips


def test_both_plants_agree_in_moving_shade(firmware):
    losses_pct, peaks_a = [], []
    for seed in range(100, 104):  # in one sky, the luck of a probe decides the loss and the peak
        sky = family("shade", firmware.project.panel.substrings, seed, 60)[0]
        outcome = run(firmware, TIDY, sky)
        twin = simulated(firmware.project, TIDY, scenario_like(sky), workers=1)
        assert outcome.trips == []
        peaks_a.append((outcome.peak_i_inductor, twin.peak_i_inductor))
        losses_pct.append((outcome.lost_pct, 100 * (1 - twin.efficiency)))
    switched_a, simulated_a = np.max(peaks_a, axis=0)
    assert switched_a == pytest.approx(simulated_a, rel=0.2)
    switched_pct, simulated_pct = gmean(losses_pct)
    assert switched_pct < 0.3
    assert switched_pct == pytest.approx(simulated_pct, rel=0.5)


def test_an_unplugged_battery_keeps_the_output_within_15_percent_of_its_trip(firmware):
    config = firmware.project.config
    outcome = run(firmware, TIDY, sky_of([0, 1.5], 950, 25), settle_s=0.5, unplugged_s=1)
    assert config.battery.max_v < outcome.peak_v_out < 1.15 * config.limits.v_out_trip_v
    assert outcome.peak_i_reverse < 1
