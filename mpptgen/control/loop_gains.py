"""Gains for the voltage loop: a few sets, from agile to cautious.

Each set is the one that settles best, for its noise, on the worst of a range of plants. The range
widens from one set to the next, up to filters that the config does not mention.
"""

import hashlib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from platformdirs import user_cache_path

from mpptgen._support.files import read_json, write_json
from mpptgen.control.loop_costs import (
    LoopTask,
    Uncertainty,
    costs,
    peak_sensitivity,
    uncertain_cases,
    usual_cases,
)
from mpptgen.control.loop_model import Array, ClosedLoop, Gains, LoopCircuit
from mpptgen.errors import InputError

LEVELS = (
    Uncertainty((0.7, 1.4), (0.7, 1.4), 3e-5, (), 1, loss_per_settling_s=0.6, generations=50),
    Uncertainty((0.47, 1.9), (0.7, 2.0), 1.2e-4, (3e-4,), 0.4),
    Uncertainty((0.47, 1.9), (0.7, 2.0), 1.2e-4, (4e-4, 2.2e-3), 0.12),
)
QUICKEST_RAD_S = 8e3  # a quicker loop would gain nothing, unless the LC itself is quicker
CLEAN_NOISE = 0.008  # of Imp: a noisier current is trusted less
MOST_PANEL_SIEMENS = 4.0  # more, through Cin's resistance, would shake a current at its limit
MOST_STIRRING = 6e-4  # the bias's gain, times the square of that noise's current over Imp
CALM_BIAS_GAIN = 0.035  # less would leave the loop too slow
SHARES = ("voltage_by_voltage", "current_by_current", "panel_by_current", "ceiling_share")
MOST_SENSITIVITY = 1.9  # at the duty: a phase margin of 30° or more
POPULATION = 24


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
    code = [
        Path(__file__).with_stem(f"loop_{part}").read_bytes()
        for part in ("gains", "costs", "model")
    ]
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
    cases = list(uncertain_cases(circuit, task, level))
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
    most_sensitivity = 1.6 if is_buck and reads_panel else MOST_SENSITIVITY
    usual = ClosedLoop(circuit, list(usual_cases(circuit, task)))

    def scored(logarithms: Array) -> Array:
        with np.errstate(all="ignore"):
            gains: Array = np.where(used, np.exp(logarithms), 0.0)
            loss, failures, settling = costs(circuit, task, level, cases, loop.matrices(gains))
            excess = peak_sensitivity(usual.matrices(gains)) / most_sensitivity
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
        inductor_by_voltage=1e-9 if sensed else 0.11 * siemens * v_trust**2 * circuit.share,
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
    if circuit.is_damped and not sensed:
        # The bias sums the voltage's noise, which a stiff LC turns into current.
        stirred = task.noise_v * np.sqrt(circuit.c_in_f / circuit.inductance_h) * circuit.share
        calm = max(MOST_STIRRING * (task.i_mp_a / max(stirred, 1e-9)) ** 2, CALM_BIAS_GAIN)
        highest = highest._replace(bias_by_voltage=min(highest.bias_by_voltage, calm))
    if circuit.is_damped and sensed:
        # A loop can steer the voltage with both currents' estimates far out, but not hold a limit.
        lowest = lowest._replace(
            panel_by_voltage=0.15 * siemens * v_trust**1.5, current_by_current=0.6 * i_trust
        )
        if level.trust > LEVELS[-1].trust:
            # Noise that a filter's lead has grown would throw it out of continuous conduction.
            calm = siemens * v_trust**2 / level.trust**2
            calm = min(calm, max(MOST_PANEL_SIEMENS, lowest.panel_by_voltage))
            highest = highest._replace(
                bias_by_voltage=0, inductor_by_voltage=0, panel_by_voltage=calm
            )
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
