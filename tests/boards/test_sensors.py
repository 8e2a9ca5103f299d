"""From the pins to the controller's sample, and the calibration store."""

import math
from itertools import count

import numpy as np
import pytest

from mpptgen.hil.device import Calibration
from mpptgen.hil.device.protocol import Command
from mpptgen.hil.emulator.flash import PowerCut

pytestmark = pytest.mark.thorough

FIRST, SECOND, THIRD = (Calibration(1 + n / 64, n / 8) for n in (1, 2, 3))


def store(bench, channel, calibration):
    values = [round(calibration.gain * 65_536), round(calibration.offset * 1000)]
    key = bench.device.link.request(Command.HELLO)[-1]
    bench.device.link.request(Command.SET_CALIBRATION, [key, channel, *values])
    bench.greet()


def read(bench, **counts):
    bench.machine.inputs = {bench.wiring.pins[sensor]: n for sensor, n in counts.items()}
    bench.machine.advance()
    return bench.device.status()


def test_each_pin_is_scaled_by_its_full_scale(bench):
    for v_pv, i_pv, v_out in np.random.default_rng(0).integers(0, 4096, (20, 3)).tolist():
        status = read(bench, v_pv=v_pv, i_pv=i_pv, v_out=v_out)
        expected = np.array([66 * v_pv, 16.5 * i_pv, 82.5 * v_out]) / 4096
        assert [status.v_pv, status.i_pv, status.v_out] == pytest.approx(expected, abs=0.00051)
        assert math.isnan(status.poa_global)


def read_scans(bench, counts):
    """The panel's voltage, in counts, after a tick with these scans."""
    bench.machine.advance()
    for one in counts:
        bench.machine.inputs = {bench.wiring.pins["v_pv"]: int(one)}
        bench.machine.advance(periods=1)
    return bench.device.status().v_pv * 4096 / 66


def test_every_scan_of_a_tick_counts_and_the_mean_is_finer_than_a_count(bench):
    for scan in range(10):
        counts = np.roll([1000, 2000, 2000, 2003, 2000, 2000, 2000, 2000, 2000, 3000], scan)
        assert read_scans(bench, counts) == pytest.approx(2000.375, abs=0.04)


def test_noise_falls_threefold_and_a_spike_in_every_tick_adds_little(bench):
    rng = np.random.default_rng(0)
    ticks = np.round(2000 + 8 * rng.standard_normal((60, 10)))
    quiet = np.array([read_scans(bench, counts) for counts in ticks])
    ticks[np.arange(60), rng.integers(0, 10, 60)] += rng.choice([-700, 700], 60)
    spiky = np.array([read_scans(bench, counts) for counts in ticks])
    assert quiet.std() < 8 / 2.7
    assert np.abs(spiky - quiet).max() < 6


@pytest.mark.parametrize("periods", [1, 2, 3, 100])
def test_the_mean_holds_the_whole_range_for_any_length_of_tick(make_bench, periods):
    converter = {"switching_hz": 10_000 * min(periods, 10), "inductance_uh": 1000}
    converter |= {"c_in_uf": 4700, "c_out_uf": 4700, "resistance_mohm": 300}
    converter["tick_hz"] = converter["switching_hz"] // periods
    bench = make_bench("nucleo-g071rb", converter=converter)
    for counts in (0, 1, 4095):
        assert read_scans(bench, [counts] * periods) == pytest.approx(counts, abs=0.07)


def test_the_largest_full_scale_does_not_overflow_even_at_the_largest_gain(make_bench):
    full_scale_v = 650
    bench = make_bench("nucleo-g071rb", sensors={"v_out_full_scale_v": full_scale_v})
    store(bench, 2, Calibration(1.09375, 2.0))
    expected = 1.09375 * full_scale_v * 4095 / 4096 + 2
    assert read(bench, v_out=4095).v_out == pytest.approx(expected, abs=0.002)


def test_an_uncalibrated_sensor_follows_the_measured_reference(bench):
    store(bench, 2, FIRST)
    bench.machine.rails.reference_v = 3.25
    bench.reset("power")
    status = read(bench, v_pv=2048, v_out=2048, temp=2048)
    assert status.v_pv == pytest.approx(33 * 3.25 / 3.3, rel=0.001)
    assert status.v_out == pytest.approx(41.25 * FIRST.gain + FIRST.offset, abs=0.002)
    assert status.temp_cell == pytest.approx(25, abs=0.01)  # its divider hangs on the reference


@pytest.mark.parametrize("reference_v", [2.5, 3.7])
def test_a_reference_far_from_the_boards_keeps_the_gate_off(bench, reference_v):
    bench.machine.rails.reference_v = reference_v
    bench.reset("power")
    assert not bench.device.ready and bench.gate == 0


def test_every_sensor_at_once_has_a_pin_of_its_own(make_bench, board_name):
    bench = make_bench(
        board_name,
        battery={"chemistry": "lifepo4", "cells": 16, "capacity_ah": 100},
        converter={"synchronous": True, "c_in_uf": 1000, "tick_hz": 10_000},
        sensors={
            "currents": ["panel", "inductor", "output"],
            "thermometers": ["battery", "heatsink"],
            "signals": ["allow-to-charge"],
        },
    )
    for allowed in (0, 1):
        bench.run(temp_battery=5, temp_heatsink=60, charge_allowed=allowed / 1000, i_out=2)
        status = bench.device.status()
        readings = status.temp_battery, status.temp_heatsink, status.charge_allowed, status.i_out
        assert readings == pytest.approx((5, 60, allowed, 2), abs=0.2)


def test_a_current_sensor_with_its_zero_at_mid_supply_and_an_irradiance_sensor(other_bench):
    status = read(other_bench, i_pv=3072, irradiance=2048, v_out=1024)
    assert (status.i_pv, status.poa_global, status.v_out) == (8.25, 825, 20.625)
    assert read(other_bench, i_pv=2048).i_pv == 0


def test_the_thermometer_is_within_a_fifth_of_a_kelvin_and_one_count(bench):
    for degc in range(-30, 91, 7):
        ohm = 10_000 * math.exp(3435 / (degc + 273.15) - 3435 / 298.15)
        counts = round(4096 * ohm / (ohm + 10_000))
        assert read(bench, temp=counts).temp_cell == pytest.approx(degc, abs=0.25)


@pytest.mark.parametrize("counts", [0, 40, 4060, 4095])
def test_a_shorted_or_open_thermistor_gives_no_reading(bench, counts):
    assert math.isnan(read(bench, temp=counts).temp_cell)


def test_a_calibration_corrects_the_reading_and_outlasts_a_reset(bench):
    store(bench, 0, FIRST)
    store(bench, 3, Calibration(1.0625, -2.0))
    bench.reset("power")
    status = read(bench, v_pv=2048, temp=2048)
    assert status.v_pv == pytest.approx(33 * FIRST.gain + FIRST.offset, abs=0.002)
    assert status.temp_cell == pytest.approx(25 * 1.0625 - 2, abs=0.002)


def test_the_fast_trip_stays_at_the_same_true_voltage_after_calibration(bench):
    store(bench, 2, Calibration(0.95, 0.0))  # the divider reads 5 % high
    bench.start_switching()
    for true_v, stays_on in ((59.9, True), (60.4, False)):
        bench.put(v_out=true_v / 0.95)
        bench.machine.advance(periods=3)
        assert (bench.gate > 0) == stays_on


def test_a_power_cut_at_any_moment_leaves_the_old_or_the_new_calibration(bench):
    store(bench, 0, FIRST)
    store(bench, 0, SECOND)
    for operations in count():
        bench.run(1)  # it logs its reset
        bench.machine.flash.operations_to_power_cut = operations
        try:
            store(bench, 0, THIRD)
        except PowerCut:
            bench.reset("power")
            assert bench.device.ready
            assert bench.device.calibration()["v_pv"] == SECOND
        else:
            break
    assert operations >= 4
    bench.reset("power")
    assert bench.device.calibration()["v_pv"] == THIRD


def test_a_new_image_keeps_the_calibration_of_each_sensor_that_is_unchanged(bench, other_bench):
    store(bench, 0, FIRST)
    store(bench, 1, SECOND)
    above_image = slice(bench.wiring.board.flash_bytes, None)
    other_bench.machine.flash.data[above_image] = bench.machine.flash.data[above_image]
    other_bench.reset("software")
    stored = other_bench.device.calibration()
    assert (stored["v_pv"], stored["i_pv"]) == (FIRST, Calibration())
    before, after = bench.device.sensor_ids(), other_bench.device.sensor_ids()
    assert before["v_pv"] == after["v_pv"] and before["i_pv"] != after["i_pv"]
