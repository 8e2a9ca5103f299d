"""Fit the circuit to all the captures at once, by the error of its readings.

The captured duties drive it, and no reading does, so the sensors' noise biases nothing. Each
unknown starts at the config's value, and is held to it only as loosely as real parts are.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from mpptgen.hardware.boards import pwm_counts
from mpptgen.hil.capture import Capture, Floats
from mpptgen.hil.commissioning.circuit import SENSED, CaptureStart, FittedParts, Switching, respond
from mpptgen.hil.commissioning.levels import BenchLevels
from mpptgen.hil.commissioning.rest import Rest
from mpptgen.hil.commissioning.signals import steady_readings

_STEP = 1e-4  # of a spread, for a derivative
_MOST_ITERATIONS = 60
_OUTLIER_SIGMAS = 3.0


class Unknown(NamedTuple):
    guess: float
    spread: float  # one sigma; of the logarithm if `relative`
    relative: bool = True

    def at(self, spreads: float) -> float:
        away = self.spread * spreads
        return (
            self.guess * math.exp(min(max(away, -12), 12)) if self.relative else self.guess + away
        )


class Fitted(NamedTuple):
    value: float
    sigma: float


class CircuitFit(NamedTuple):
    values: dict[str, Fitted]  # by the fields of `FittedParts`, and as `v_pv.lag_s`, `v_out.gain`
    misfit: float  # what is left of the readings, over their noise
    swing: float  # how far the panel was held below its open-circuit voltage, as a share of that


def fit_circuit(levels: BenchLevels, rest: Rest, captures: Sequence[Capture]) -> CircuitFit:
    shared = _unknowns(levels, rest, captures)
    # A sensor that reads 0 at rest shows little of its noise there.
    noises = {
        name: max(_flowing_noise(captures, name), levels.lsb(name)) for name in levels.sensors
    }
    trials = [_Trial(levels, rest, capture, shared, noises) for capture in captures]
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


def _unknowns(levels: BenchLevels, rest: Rest, captures: Sequence[Capture]) -> dict[str, Unknown]:
    config, converter = levels.config, levels.config.converter
    diode, v_oc = levels.project.panel.diode(1000, 25), rest.means["v_pv"]
    first = levels.currents[0]
    ends = [steady_readings(capture, rest.ripple_hz, 0.4) for capture in captures]
    most_a, at_v = max(
        (
            (now[first].mean - rest.means[first])
            * levels.input_share(first, now["v_pv"].mean, now["v_out"].mean),
            now["v_pv"].mean,
        )
        for now in ends
    )
    knee_v, series_ohm = float(diode.nNsVth), float(diode.resistance_series) + 0.01
    bent = -math.expm1(-max(v_oc - at_v - series_ohm * most_a, 0.3 * knee_v) / knee_v)
    unknowns = {
        "inductance_h": Unknown(1e-6 * converter.inductance_uh, 1.0),
        "c_in_f": Unknown(1e-6 * converter.c_in_uf, 1.0),
        "c_out_f": Unknown(1e-6 * converter.c_out_uf, 0.5),
        "resistance_ohm": Unknown(1e-3 * converter.resistance_mohm + 0.002, 0.7),
        "esr_ohm": Unknown(0.02, 1.2),
        "battery_ohm": Unknown(1e-3 * config.battery.resistance_mohm, 1.5),
        "diode_v": Unknown(converter.diode_drop_v, 0.15, False),
        "duty_offset": Unknown(0, 0.01, False),
        "photocurrent_a": Unknown(max(most_a, 0.01) / bent, 1.0),
        "v_oc": Unknown(v_oc, 0.01),
        "knee_v": Unknown(knee_v, 0.5),
        "series_ohm": Unknown(series_ohm, 1.2),
        "shunt_siemens": Unknown(0.2 / float(diode.resistance_shunt) + 1e-6, 1.5),
        "cell_tau_s": Unknown(4e-4, 1.5),
        "ripple_hz": Unknown(rest.ripple_hz, 2, False),
    }
    for name, channel in levels.sensors.items():
        is_current = channel.unit == "A"
        declared_us = config.sensors.i_filter_us if is_current else config.sensors.v_filter_us
        unknowns[f"{name}.lag_s"] = Unknown(1e-6 * max(declared_us, 150), 1.5)
        if name not in ("v_pv", first):
            unknowns[f"{name}.gain"] = Unknown(1, 0.1)
        if is_current:
            spread = 0.02 * levels.full_scale(name)
            unknowns[f"{name}.offset"] = Unknown(rest.means[name], spread, False)
    return unknowns


class _Trial:
    """One capture, with the unknowns that are its own."""

    def __init__(
        self,
        levels: BenchLevels,
        rest: Rest,
        capture: Capture,
        shared: dict[str, Unknown],
        noises: dict[str, float],
    ) -> None:
        converter, self._shared = levels.config.converter, shared
        self._names = list(capture.readings)
        self._columns = [SENSED.index(name) for name in self._names]
        self._readings = np.column_stack(list(capture.readings.values()))
        counts = converter.pwm_counts or pwm_counts(levels.config)
        duty = np.round(capture.duty * counts) / counts
        self._gates = np.column_stack([duty, capture.rectifier_duty])
        ring_rad = 1e6 / math.sqrt(converter.inductance_uh * converter.c_in_uf) / converter.tick_hz
        self._switching = Switching(
            float(levels.is_buck), 1 / converter.switching_hz, 1 / converter.tick_hz,
            max(math.ceil(8 * ring_rad), 4),
        )  # fmt: skip

        head = {name: float(np.median(v[:9])) for name, v in capture.readings.items()}
        v_pv, v_out = head["v_pv"], steady_readings(capture, rest.ripple_hz)["v_out"]
        first = levels.currents[0]
        i_inductor = (head[first] - rest.means[first]) * (
            levels.input_share(first, v_pv, v_out.mean)
            / levels.input_share("i_inductor", v_pv, v_out.mean)
        )
        at_rest = rest.sensors["v_out"]
        ripple_v = 2 * math.hypot(at_rest.sine, at_rest.cosine) + 1e-3
        start = {
            "v_pv": Unknown(v_pv, 0.04 * abs(v_pv) + 0.01, False),
            "i_inductor": Unknown(max(i_inductor, 0), 0.3 * levels.stage.inductor_limit_a, False),
            "light": Unknown(1, 0.005),
            "battery_v": Unknown(at_rest.mean, 0.003),
            "ripple_sine_v": Unknown(v_out.sine, ripple_v, False),
            "ripple_cosine_v": Unknown(v_out.cosine, ripple_v, False),
        }
        filters = [Unknown(0, 0.05 * levels.full_scale(name), False) for name in self._names]
        self.unknowns = [*(start[name] for name in CaptureStart._fields), *filters]

        noise = [max(rest.sensors[name].noise, noises[name]) for name in self._names]
        self._noise = np.tile(noise, (len(duty), 1))
        if "i_inductor" in self._names:
            # One sample a period is not the mean of a current that stops within it.
            shown_a = np.abs(capture.readings["i_inductor"] - rest.means["i_inductor"])
            half_ripple_a = levels.half_ripple_a(duty, v_pv, v_out.mean)
            stops = (shown_a < 1.6 * half_ripple_a) & (capture.rectifier_duty == 0)
            self._noise[:, self._names.index("i_inductor")] += stops * half_ripple_a
        self._clipped = [k for k, name in enumerate(self._names) if name == "i_pv"]
        self._clipped = [k for k in self._clipped if rest.capture.readings["i_pv"].min() == 0]

    def errors(self, x: Floats) -> Floats:
        """Over the noise, with every unknown `x` spreads from its guess: the shared ones first."""
        values = [
            u.at(k)
            for u, k in zip((*self._shared.values(), *self.unknowns), x.tolist(), strict=True)
        ]
        shared = dict(zip(self._shared, values, strict=False))
        own, sensors = values[len(shared) :], len(self._names)
        gains = np.array([shared.get(f"{name}.gain", 1.0) for name in self._names])
        offsets = np.array([shared.get(f"{name}.offset", 0.0) for name in self._names])
        first = np.zeros(len(SENSED))
        first[self._columns] = own[-sensors:]
        start = CaptureStart(*own[:-sensors])
        readings = respond(
            FittedParts(*(shared[name] for name in FittedParts._fields)),
            start._replace(battery_v=start.battery_v / shared["v_out.gain"]),
            self._switching,
            self._gates,
            np.array([shared.get(f"{name}.lag_s", 1.0) for name in SENSED]),
            first,
        )
        readings = readings[:, self._columns] * gains + offsets
        for k in self._clipped:  # the mean of a noisy reading that cannot go below 0
            z = readings[:, k] / self._noise[:, k]
            readings[:, k] = self._noise[:, k] * (z * ndtr(z) + np.exp(-z * z / 2) / math.tau**0.5)
        errors: Floats = ((readings - self._readings) / self._noise).ravel()
        return np.nan_to_num(errors, nan=1e6, posinf=1e6, neginf=-1e6)


def _flowing_noise(captures: Sequence[Capture], name: str) -> float:
    """By the median of the second differences, in which a signal hardly shows."""
    bends = [np.diff(c.readings[name], 2) for c in captures if c.readings[name].all()]
    return float(np.median(np.abs(np.concatenate(bends)))) / (0.6745 * 6**0.5) if bends else 0.0
