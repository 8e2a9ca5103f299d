"""Fit the circuit to all the captures at once, by the error of its readings.

The captured duties drive it, and no reading does, so the sensors' noise biases nothing. Each
unknown starts at the config's value, and is held to it only as loosely as real parts are.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from mpptgen.hil.commissioning.levels import BenchLevels
from mpptgen.hil.commissioning.rest import Rest
from mpptgen.hil.commissioning.trial import CaptureTrial
from mpptgen.hil.commissioning.unknowns import shared_unknowns
from mpptgen.hil.monitor.capture import Capture, Floats

_STEP = 1e-4  # of a spread, for a derivative
_MOST_ITERATIONS = 60
_OUTLIER_SIGMAS = 3.0


class Fitted(NamedTuple):
    value: float
    sigma: float


class CircuitFit(NamedTuple):
    values: dict[str, Fitted]  # by the fields of `FittedParts`, and as `v_pv.lag_s`, `v_out.gain`
    misfit: float  # what is left of the readings, over their noise
    swing: float  # how far the panel was held below its open-circuit voltage, as a share of that


def fit_circuit(levels: BenchLevels, rest: Rest, captures: Sequence[Capture]) -> CircuitFit:
    shared = shared_unknowns(levels, rest, captures)
    # A sensor that reads 0 at rest shows little of its noise there.
    noises = {
        name: max(_flowing_noise(captures, name), levels.lsb(name)) for name in levels.sensors
    }
    trials = [CaptureTrial(levels, rest, capture, shared, noises) for capture in captures]
    count, own = len(shared), len(trials[0].unknowns)
    places = [np.r_[:count, count + own * k : count + own * (k + 1)] for k in range(len(trials))]

    def cost(x: Floats) -> float:
        errors = np.concatenate([t.errors(x[at]) for t, at in zip(trials, places, strict=True)])
        return float(x @ x + 2 * _OUTLIER_SIGMAS**2 * (1 / _weights(errors) - 1).sum())

    def normal_equations(x: Floats) -> tuple[Floats, Floats]:
        curvature, gradient = np.eye(len(x)), x.copy()
        for trial, at in zip(trials, places, strict=True):
            errors = trial.errors(x[at])
            slopes = np.array([trial.errors(x[at] + _STEP * e) for e in np.eye(len(at))])
            slopes = (slopes - errors) / _STEP
            weighted = slopes * _weights(errors)
            curvature[np.ix_(at, at)] += weighted @ slopes.T
            gradient[at] += weighted @ errors
        return curvature, gradient

    x, curvature = _minimize(cost, normal_equations, np.zeros(count + own * len(trials)))
    errors = np.concatenate([t.errors(x[at]) for t, at in zip(trials, places, strict=True)])
    misfit = float(np.sqrt(np.mean(np.minimum(errors**2, 100))))
    sigmas = np.sqrt(np.diag(np.linalg.inv(curvature))) * max(misfit, 1)
    values = {}
    for (name, unknown), spreads, sigma in zip(shared.items(), x, sigmas, strict=False):
        value = unknown.at(float(spreads))
        values[name] = Fitted(value, float(sigma * unknown.spread * value**unknown.relative))
    lowest_v = min(float(np.median(capture.readings["v_pv"])) for capture in captures)
    return CircuitFit(values, misfit, 1 - lowest_v / rest.means["v_pv"])


def _weights(errors: Floats) -> Floats:
    """Of a loss that grows in a line for large errors, so that a spike counts for little."""
    return 1 / np.sqrt(1 + (errors / _OUTLIER_SIGMAS) ** 2)


def _minimize(
    cost: Callable[[Floats], float],
    normal_equations: Callable[[Floats], tuple[Floats, Floats]],
    x: Floats,
) -> tuple[Floats, Floats]:
    """Levenberg-Marquardt. SciPy's would factor the whole Jacobian, which is mostly zeros."""
    lowest, damping, last_gain = cost(x), 1e3, math.inf
    for _ in range(_MOST_ITERATIONS):
        curvature, gradient = normal_equations(x)
        for _ in range(12):
            tried = x - np.linalg.solve(curvature + damping * np.eye(len(x)), gradient)
            if (gain := lowest - cost(tried)) > 0:
                x, lowest, damping = tried, lowest - gain, damping / 5
                break
            damping = 6 * damping + 0.1
        if not gain > 0 or gain + last_gain < 2:  # 1 is a move of one sigma
            break
        last_gain = gain
    return x, curvature


def _flowing_noise(captures: Sequence[Capture], name: str) -> float:
    """By the median of the second differences, in which a signal hardly shows."""
    bends = [np.diff(c.readings[name], 2) for c in captures if c.readings[name].all()]
    return float(np.median(np.abs(np.concatenate(bends)))) / (0.6745 * 6**0.5) if bends else 0.0
