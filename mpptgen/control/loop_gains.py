"""Gains for the voltage loop: a few sets, from agile to cautious.

Each set is the one that settles best, for its noise, on the worst of a range of plants. The range
widens from one set to the next, up to filters that the config does not mention.
"""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import cycle, product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from platformdirs import user_cache_path

from mpptgen._support.files import read_json, write_json
from mpptgen.control import loop_model as model
from mpptgen.control.loop_model import Array, Case, ClosedLoop, Gains, LoopCircuit
from mpptgen.errors import InputError


class Uncertainty(NamedTuple):
    inductance: tuple[float, float]
    c_in: tuple[float, float]
    esr_s: float  # Cin's series resistance, times Cin
    undeclared_filters_s: tuple[float, ...]
    trust: float  # in the sensors: it scales the least gains
    loss_per_settling_s: float = 0.2  # the share of the harvest that probes lose by it
    generations: int = 26


LEVELS = (
    Uncertainty((0.7, 1.4), (0.7, 1.4), 3e-5, (), 1, loss_per_settling_s=0.6, generations=50),
    Uncertainty((0.47, 1.9), (0.7, 2.0), 1.2e-4, (3e-4,), 0.4),
    Uncertainty((0.47, 1.9), (0.7, 2.0), 1.2e-4, (4e-4, 2.2e-3), 0.12),
)
FILTER_SCALES = (0.7, 1.3)
MOST_ESR_OHM = 0.1
SCAN_LAG_TICKS = 0.45  # a board averages the scans of a tick
LEAST_LAG_S = 5e-5  # of an amplifier, or a filter too small to mention
QUICKEST_RAD_S = 8e3  # a quicker loop would gain nothing, unless the LC itself is quicker
CLEAN_NOISE = 0.008  # of Imp: a noisier current is trusted less
CELLS_S = 2e-3  # the slowest cells' capacitance, as a time constant at the peak

LOSS_PER_RIPPLE, LOSS_PER_CURRENT_NOISE = 10.0, 0.3  # shares of the harvest
PLAIN_CASES = 4  # the first few, whose panels are simple: how fast the loop is said to be
SHARES = ("voltage_by_voltage", "current_by_current", "panel_by_current", "ceiling_share")
MOST_SENSITIVITY = 1.9  # at the duty: a phase margin of 30° or more
POPULATION = 24


class LoopTask(NamedTuple):
    """What the loop is asked to work with: the panel at its peak, and the sensors' noise."""

    v_mp_v: float
    i_mp_a: float
    open_circuit_ohm: float
    shares: tuple[float, float]  # the least and the most
    noise_v: float
    noise_a: float


class LoopGains(NamedTuple):
    levels: tuple[Gains, ...]
    settling: tuple[float, ...]  # in ticks

    @property
    def settle_ticks(self) -> float:
        return self.settling[0]


@cache
def design_loop(circuit: LoopCircuit, task: LoopTask) -> LoopGains | None:
    """None if some level cannot even steady the config's own plant.

    The search takes most of a second, so its result is kept on disk.
    """
    code = [Path(file).read_bytes() for file in (__file__, model.__file__)]
    key = hashlib.sha256(repr((circuit, task, code)).encode()).hexdigest()[:24]
    kept = user_cache_path("mpptgen") / f"loop-{key}.json"
    try:
        rows = read_json(kept, 1)["levels"]
    except InputError:
        rows = [[*gains, ticks] for gains, ticks in _search_levels(circuit, task)]
        if not np.isfinite(rows).all():
            return None
        with suppress(OSError):
            write_json(kept, {"format_version": 1, "levels": rows})
    return LoopGains(tuple(Gains._make(row[:-1]) for row in rows), tuple(row[-1] for row in rows))


def _search_levels(circuit: LoopCircuit, task: LoopTask) -> list[tuple[Gains, float]]:
    if circuit.is_damped:
        return [_search(circuit, task, level) for level in LEVELS]
    return [_search(circuit, task, LEVELS[-1])] * len(LEVELS)  # agility would gain it nothing


def _search(circuit: LoopCircuit, task: LoopTask, level: Uncertainty) -> tuple[Gains, float]:
    """Differential evolution on the gains' logarithms, with a fixed seed."""
    cases = list(_cases(circuit, task, level))
    loop, rng = ClosedLoop(circuit, cases), np.random.default_rng(0)
    speeds = np.geomspace(0.005, 0.7, POPULATION // 2)
    guesses = np.array([guess(circuit, speed) for guess in (_observing, _pid) for speed in speeds])
    used = guesses.any(axis=0)
    lowest, highest = _bounds(circuit, task, level)
    spread = 0.5 * (np.array(Gains._fields) != "ceiling_share")

    # Only a boost that reads its panel has margin to spend on haste. A buck that does has least.
    is_buck, reads_panel = circuit.share < 1, not circuit.measures_inductor
    if is_buck or not reads_panel:
        level = level._replace(**Uncertainty._field_defaults)
    most_sensitivity = 1.75 if is_buck and reads_panel else MOST_SENSITIVITY
    usual = ClosedLoop(circuit, list(_usual_cases(circuit, task)))

    def scored(logarithms: Array) -> Array:
        with np.errstate(all="ignore"):
            gains: Array = np.where(used, np.exp(logarithms), 0.0)
            loss, failures, settling = _scores(circuit, task, level, cases, loop.matrices(gains))
            excess = _peak_sensitivity(usual.matrices(gains)) / most_sensitivity
            excess = np.nan_to_num(excess, nan=4).clip(1, 4)
            # Weak light counts apart, or its margin would sink to that of the worst case.
            loss *= (excess[:, :-1].max(axis=1) * excess[:, -1]) ** 3
            # No gains may suit every case: then they suit as many as they can.
            return np.column_stack([failures + loss / (1 + loss), settling])

    kept = np.log(guesses + 1e-9).clip(lowest, highest)
    scores = scored(kept)
    for generation in range(level.generations):
        ranked = kept[np.argsort(scores[:, 0], kind="stable")]
        leader, one, other = (
            ranked[rng.integers(count, size=POPULATION)] for count in (4, *[POPULATION // 2] * 2)
        )
        steps = 0.8 * (leader - kept) + 0.4 * (one - other)
        steps += rng.normal(0, spread * 0.2 ** (generation / level.generations), kept.shape)
        trials = (kept + steps).clip(lowest, highest)
        new = scored(trials)
        better = new[:, 0] < scores[:, 0]
        kept[better], scores[better] = trials[better], new[better]
    best = np.argmin(scores[:, 0])
    return Gains._make((used * np.exp(kept[best])).tolist()), float(scores[best, 1])


def _bounds(circuit: LoopCircuit, task: LoopTask, level: Uncertainty) -> tuple[Array, Array]:
    """Of the gains' logarithms. They stand in for what the linear model cannot see.

    The ceiling needs a firm current loop, short of dead-beat, and a change of conduction needs
    estimates that follow the sensors closely.
    """
    siemens, sensed = circuit.c_in_f / circuit.tick_s, circuit.measures_inductor
    pace = min(max(QUICKEST_RAD_S * circuit.tick_s, 1.5 * circuit.ring_rad), 1)
    v_trust, i_trust = (
        level.trust * pace / (1 + circuit.lead_ticks(filter_s) / 2)
        for filter_s in (circuit.v_filter_s, circuit.i_filter_s)
    )
    i_trust *= min(CLEAN_NOISE * task.i_mp_a / (task.noise_a * circuit.share), 1)
    lowest = Gains._make([1e-9] * len(Gains._fields))._replace(
        voltage_by_voltage=0.47 * v_trust**0.5,
        inductor_by_voltage=1e-9 if sensed else 0.11 * siemens * v_trust**2,
        current_by_current=0.5 * i_trust,
        panel_by_current=1e-9 if sensed else 0.7 * i_trust,
        pulsed_by_voltage=(0.05 if sensed else 0.01) * siemens * v_trust**2,
    )
    highest = Gains._make([1.0 if name in SHARES else 100.0 for name in Gains._fields])._replace(
        voltage=min(0.5 * pace * siemens, 100),
        panel_by_current=min(1.5 * level.trust, 1) if circuit.is_damped else 1,
        **dict.fromkeys(("bias_by_voltage", "bias_by_current", "pulsed_by_voltage"), 7.0),  # Q16
    )
    if circuit.is_damped:
        dead_beat_ohm = pace / circuit.response()[1, 1]
        lowest = lowest._replace(
            current=0.42 * level.trust**0.2 * dead_beat_ohm,
            bias_by_current=0.02 * dead_beat_ohm * i_trust**2,
        )
        highest = highest._replace(current=0.62 * dead_beat_ohm)
    if circuit.is_damped and sensed:
        # A loop can steer the voltage with both currents' estimates far out, but not hold a limit.
        lowest = lowest._replace(
            panel_by_voltage=0.15 * siemens * v_trust**1.5, current_by_current=0.6 * i_trust
        )
        if level.trust > LEVELS[-1].trust:
            highest = highest._replace(bias_by_voltage=0, inductor_by_voltage=0)
    return np.log(np.minimum(lowest, highest) + 1e-12), np.log(np.add(highest, 1e-12))


def _pid(circuit: LoopCircuit, speed: float) -> Gains:
    """Gains that trust the voltage, and all but ignore the current."""
    siemens, observing = circuit.c_in_f / circuit.tick_s, _observing(circuit, speed / 8)
    if not circuit.is_damped:
        return observing._replace(voltage_by_voltage=0.7, voltage=siemens / 2, current=1 / siemens)
    return observing._replace(
        voltage_by_voltage=0.9,
        inductor_by_voltage=0.01 * siemens * speed,
        panel_by_voltage=0.7 * siemens * speed,
        bias_by_voltage=0.4 * speed**0.5,
        panel_by_current=0.02 * speed if circuit.measures_inductor else 0.8,
        voltage=0.3 * siemens * speed,
        current=circuit.inductance_h / circuit.tick_s,
    )


def _observing(circuit: LoopCircuit, speed: float) -> Gains:
    """Gains for an observer with a bandwidth of `speed` rad a tick."""
    siemens, ohm = circuit.c_in_f / circuit.tick_s, circuit.inductance_h / circuit.tick_s
    sensed, damped = circuit.measures_inductor, circuit.is_damped
    # Above the LC's ring each state shows in its own sensor; below it, in the other's.
    stiffness = (speed / circuit.ring_rad / circuit.share) ** 2 * damped
    above = stiffness / (1 + stiffness) * sensed
    return Gains(
        voltage_by_voltage=min(1.5 * speed, 0.9) if damped else min(3 * speed, 0.9),
        inductor_by_voltage=0.5 * siemens * speed**2 * (1 - above),
        panel_by_voltage=0.5 * siemens * speed**2 * (above + 0.02),
        bias_by_voltage=0.1 * speed * (1 + stiffness) * (1 - above) ** 2,
        current_by_current=min(1.5 * speed, 0.9) * sensed,
        panel_by_current=min((0.3 if sensed else 1.5) * speed, 0.9) * (1 - above),
        bias_by_current=0.15 * ohm * speed**2 * (above + 0.02 * sensed),
        pulsed_by_voltage=(0.4 if sensed else 0.1) * siemens * speed**2,
        voltage=0.6 * siemens * speed,
        current=min(ohm * max(speed, circuit.ring_rad), ohm) if damped else 0.5 / siemens,
        ceiling_share=1.0 if damped else 0.2 * speed,
    )


def _cases(circuit: LoopCircuit, task: LoopTask, level: Uncertainty) -> Iterator[Case]:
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


def _usual_cases(circuit: LoopCircuit, task: LoopTask) -> Iterator[Case]:
    """Ordinary tolerances, where being stable is not enough. The last is discontinuous."""
    lag_s, peak = SCAN_LAG_TICKS * circuit.tick_s, task.i_mp_a / task.v_mp_v
    filters = circuit.v_filter_s + lag_s, circuit.i_filter_s + lag_s
    direct = peak / circuit.share * (circuit.share < 1)
    yield Case(0.8, 0.8, task.shares[0], peak, *filters, direct)
    yield Case(0.8, 0.8, task.shares[1], 0, *filters, direct)
    yield Case(1.2, 1.2, task.shares[0], 0, *filters, direct)
    yield Case(0.8, 0.8, circuit.share, peak / 20, *filters, continuous=False)


def _peak_sensitivity(matrices: Array) -> Array:
    """By gains and case: the largest |1 / (1 + L)| at the duty, from 128 ticks of a pulse."""
    power, states = matrices[..., : model.STATES], matrices[..., model.DISTURBANCE, None]
    for _ in range(7):
        states, power = np.concatenate([states, power @ states], axis=-1), power @ power
    duty = states[..., model.PENDING, :]
    duty[:, -1] += states[:, -1, model.BIAS]
    pulse = np.insert(duty * np.hanning(256)[128:], 0, 1, axis=-1)
    return np.asarray(np.abs(np.fft.rfft(pulse, 256)).max(axis=2))


def _scores(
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
