"""What a set of the loop's gains costs in harvest and margin, over the plants that it may meet."""

from collections.abc import Iterator
from itertools import cycle, product
from typing import Any, NamedTuple

import numpy as np

from mpptgen.control import loop_model as model
from mpptgen.control.loop_model import Array, Case, LoopCircuit

FILTER_SCALES = (0.7, 1.3)
MOST_ESR_OHM = 0.1
SCAN_LAG_TICKS = 0.45  # a board averages the scans of a tick
LEAST_LAG_S = 5e-5  # of an amplifier, or a filter too small to mention
CELLS_S = 2e-3  # the slowest cells' capacitance, as a time constant at the peak

LOSS_PER_RIPPLE, LOSS_PER_CURRENT_NOISE = 10.0, 0.3  # shares of the harvest
PLAIN_CASES = 4  # the first few, whose panels are simple: how fast the loop is said to be


class Uncertainty(NamedTuple):
    inductance: tuple[float, float]
    c_in: tuple[float, float]
    esr_s: float  # Cin's series resistance, times Cin
    undeclared_filters_s: tuple[float, ...]
    trust: float  # in the sensors: it scales the least gains
    loss_per_settling_s: float = 0.2  # the share of the harvest that probes lose by it
    generations: int = 26


class LoopTask(NamedTuple):
    """What the loop is asked to work with: the panel at its peak, and the sensors' noise."""

    v_mp_v: float
    i_mp_a: float
    open_circuit_ohm: float
    shares: tuple[float, float]  # the least and the most
    noise_v: float
    noise_a: float


def uncertain_cases(circuit: LoopCircuit, task: LoopTask, level: Uncertainty) -> Iterator[Case]:
    """The first is the config's own plant."""
    peak, steep = task.i_mp_a / task.v_mp_v, 1 / task.open_circuit_ohm
    (low_l, high_l), (low_c, high_c), (low_a, high_a) = level.inductance, level.c_in, task.shares
    direct = peak / circuit.share * (circuit.share < 1)
    filters = v_s, i_s = circuit.v_filter_s, circuit.i_filter_s
    (low_f, high_f), scan_s = FILTER_SCALES, max(SCAN_LAG_TICKS * circuit.tick_s, LEAST_LAG_S)
    quick, slow = (v_s * low_f, i_s * low_f), (v_s * high_f + scan_s, i_s * high_f + scan_s)
    ohm = task.open_circuit_ohm
    panels: list[dict[str, Any]] = [
        {"panel_siemens": 0},
        {"panel_siemens": peak, "cells_f": CELLS_S * peak, "cells_ohm": 0.6 * ohm},
        {"panel_siemens": peak, "cells_f": 6 * CELLS_S * peak, "cells_ohm": 0.3 * ohm},  # in shade
        {"panel_siemens": steep},
    ]
    esr_ohm = min(level.esr_s / circuit.c_in_f, MOST_ESR_OHM)

    yield Case(1, 1, circuit.share, peak, *filters, direct)
    yield Case(low_l, low_c, high_a, 0, *quick, delayed=False)
    yield Case(high_l, low_c, low_a, 0, *slow, direct)
    yield Case(low_l, 1, high_a, 0, *quick, direct, esr_ohm=esr_ohm)
    if not circuit.is_damped:  # how far it rings between two samples is anyone's guess
        yield from (Case(scale, 1, high_a, 0, *filters) for scale in np.geomspace(low_l, high_l, 7))
    # Every panel meets every pair of filters, and the parts' corners take turns.
    corners = cycle([(low_l, low_c, high_a), (high_l, high_c, low_a), (low_l, high_c, high_a)])
    lags = [(max(slow[0], s), max(slow[1], s)) for s in level.undeclared_filters_s] or [slow]
    for v_lag, i_lag in lags:
        pairs = ((v_lag, i_lag), (v_lag, quick[1]), (quick[0], i_lag))
        for (v_filter_s, i_filter_s), panel in product(pairs, panels):
            case = Case(*next(corners), 0, v_filter_s, i_filter_s, direct)._replace(**panel)
            if case.panel_siemens:
                yield case._replace(at_ceiling=case.panel_siemens == steep)
                if panel is panels[2] and i_filter_s == quick[1]:  # a probe empties the cells
                    yield case._replace(inductance_scale=low_l, c_in_scale=1, at_ceiling=True)
            elif v_filter_s == v_lag and i_filter_s == i_lag:
                yield case._replace(inductance_scale=low_l, c_in_scale=low_c, duty_siemens=0)
                yield case._replace(inductance_scale=high_l, c_in_scale=high_c, duty_siemens=0)
    for scale in (low_l, high_l):
        yield Case(scale, low_c, circuit.share, peak / 20, *lags[-1], continuous=False)


def usual_cases(circuit: LoopCircuit, task: LoopTask) -> Iterator[Case]:
    """Ordinary tolerances, where being stable is not enough. The last is discontinuous."""
    lag_s, peak = SCAN_LAG_TICKS * circuit.tick_s, task.i_mp_a / task.v_mp_v
    filters = circuit.v_filter_s + lag_s, circuit.i_filter_s + lag_s
    direct = peak / circuit.share * (circuit.share < 1)
    yield Case(0.8, 0.8, task.shares[0], peak, *filters, direct)
    yield Case(0.8, 0.8, task.shares[1], 0, *filters, direct)
    yield from (Case(1.2, 1.2, share, 0, *filters, direct) for share in sorted({*task.shares}))
    yield Case(0.8, 0.8, circuit.share, peak / 20, *filters, continuous=False)


def peak_sensitivity(matrices: Array) -> Array:
    """By gains and case: the largest |1 / (1 + L)| at the duty, from 128 ticks of a pulse."""
    power, states = matrices[..., : model.STATES], matrices[..., model.DISTURBANCE, None]
    for _ in range(7):
        states, power = np.concatenate([states, power @ states], axis=-1), power @ power
    duty = states[..., model.PENDING, :]
    duty[:, -1] += states[:, -1, model.BIAS]
    pulse = np.insert(duty * np.hanning(256)[128:], 0, 1, axis=-1)
    return np.asarray(np.abs(np.fft.rfft(pulse, 256)).max(axis=2))


def costs(
    circuit: LoopCircuit, task: LoopTask, level: Uncertainty, cases: list[Case], matrices: Array
) -> tuple[Array, Array, Array]:
    """For each set of gains: the harvest that it costs, its unsteady cases, and its settling."""
    transition, inputs = matrices[..., : model.STATES], matrices[..., model.STATES :]
    at_ceiling, continuous = np.array([(case.at_ceiling, case.continuous) for case in cases]).T
    volts = np.where(at_ceiling, task.open_circuit_ohm, 1)  # of a step of one unit

    # The error after a step of the reference or of the duty law, and after a pulse of noise.
    impedance_ohm = np.sqrt(circuit.inductance_h / circuit.c_in_f)
    misled = np.zeros((*inputs.shape[:-1], 1))  # both currents' estimates are off alike
    misled[..., model.INDUCTOR_GUESS, :] = 1 / impedance_ohm
    misled[..., model.PANEL_GUESS, :] = circuit.share / impedance_ohm
    starts = np.concatenate([inputs, misled], axis=-1)
    singular = np.eye(model.STATES) * (1 + 1e-9) - np.nan_to_num(transition)
    starts[..., 2:4] = np.linalg.solve(singular, inputs[..., 2:])
    unit = np.eye(model.STATES)
    current_error = 0.2 * impedance_ohm * (unit[model.INDUCTOR] - unit[model.INDUCTOR_GUESS])
    weights = np.outer(unit[model.V], unit[model.V]) + np.outer(current_error, current_error)
    energy, timed = _energies(transition, weights)
    spread = np.sum(starts * (energy @ starts), axis=-2)
    late = np.sum(starts * (timed @ starts), axis=-2)

    leeway = np.where(at_ceiling | ~continuous, 0.1, 1) / volts**2
    upset = 0.02 * np.where(continuous, 1, (circuit.tick_s / circuit.c_in_f) ** -2 * 0.05)
    ticks = 3 * np.sqrt(leeway * (late[..., 2] + upset * late[..., 3]))
    recovery = np.sqrt(late[..., 4] * continuous * ~at_ceiling)
    ripple = (spread[..., 0] * task.noise_v**2 + spread[..., 1] * task.noise_a**2) / task.v_mp_v**2
    stirred = _energies(transition[:, 0], np.outer(unit[model.INDUCTOR], unit[model.INDUCTOR]))[0]
    noise = inputs[:, 0, :, :2] * [task.noise_v, task.noise_a]
    jitter = np.nan_to_num(np.sum(noise * (stirred @ noise), axis=(1, 2)))
    jitter *= (circuit.share / task.i_mp_a) ** 2
    settling_s = circuit.tick_s * (ticks + recovery)
    loss = level.loss_per_settling_s * settling_s + LOSS_PER_RIPPLE * ripple
    unsteady = ~np.isfinite(loss)
    loss = np.where(unsteady, 0, loss)
    importance = np.where(np.arange(len(cases)) < PLAIN_CASES, 10, 1)
    total = 0.6 * loss[:, 0] + 0.4 * loss.max(axis=1)
    total += LOSS_PER_CURRENT_NOISE * jitter
    settling = 0.6 * ticks[:, 0] + 0.4 * np.where(unsteady, 0, ticks)[:, :PLAIN_CASES].max(axis=1)
    return total, unsteady @ importance, np.where(unsteady[:, 0], np.inf, settling)


def _energies(transition: Array, weights: Array) -> tuple[Array, Array]:
    """The sums of (A^k)' W A^k and of k times that, by doubling; NaN where they do not end."""
    shape, power = transition.shape, transition.reshape(-1, *weights.shape)
    sums = np.full((2, *power.shape), np.nan)
    energy, timed = np.broadcast_to(weights, power.shape), np.zeros(power.shape)
    open_rows = np.arange(len(power))
    for ticks in 2 ** np.arange(15):
        back = np.ascontiguousarray(power.swapaxes(1, 2))
        timed = timed + back @ (timed + ticks * energy) @ power
        energy = energy + back @ energy @ power
        power = power @ power
        if ticks >= 32:
            size = np.abs(power).max(axis=(1, 2))
            ended, going = size < 0.01, (size >= 0.01) & (size < 1e6)
            sums[:, open_rows[ended]] = energy[ended], timed[ended]
            open_rows, power, energy, timed = (x[going] for x in (open_rows, power, energy, timed))
    return sums[0].reshape(shape), sums[1].reshape(shape)
