"""Means and noise of a capture's readings, clear of spikes and of an inverter's ripple."""

from typing import NamedTuple

import numpy as np

from mpptgen.hil.monitor.capture import Capture, Floats

_RIPPLE_HZ = np.arange(90, 131, 0.5)  # twice the mains' frequency
_SPIKE_SIGMAS = 5


class SteadyReading(NamedTuple):
    mean: float
    noise: float  # rms
    sine: float  # the ripple's amplitudes, from the capture's first tick
    cosine: float


def steady(values: Floats, time_s: Floats, ripple_hz: float) -> SteadyReading:
    """A capture of less than a cycle cannot tell the ripple from the mean, and gives the mean."""
    angle = 2 * np.pi * ripple_hz * (time_s - time_s[0])
    waves = np.column_stack([np.ones_like(angle), np.sin(angle), np.cos(angle)])
    waves[:, 1:] *= angle[-1] > 1.5 * np.pi
    kept = np.ones(len(values), bool)
    for _ in range(3):
        weights = np.linalg.lstsq(waves[kept], values[kept])[0]
        errors = values - waves @ weights
        noise = float(errors[kept].std())
        kept = np.abs(errors) <= _SPIKE_SIGMAS * noise + 1e-9
    return SteadyReading(float(weights[0]), noise, float(weights[1]), float(weights[2]))


def find_ripple_hz(capture: Capture) -> float:
    """The frequency that explains most of the voltages' motion. They may be swapped."""
    both_v = capture.readings["v_out"] + capture.readings["v_pv"]
    return float(min(_RIPPLE_HZ, key=lambda hz: steady(both_v, capture.time_s, hz).noise))


def steady_readings(
    capture: Capture, ripple_hz: float, share: float = 1.0
) -> dict[str, SteadyReading]:
    """Over this last share of the capture."""
    last = slice(-max(round(share * len(capture.time_s)), 2), None)
    return {
        name: steady(values[last], capture.time_s[last], ripple_hz)
        for name, values in capture.readings.items()
    }
