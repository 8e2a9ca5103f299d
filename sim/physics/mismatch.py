"""The I-V curve of unequally lit substrings in series, each behind a bypass diode.

A substring is two halves in parallel, as in a half-cut module; in other modules they are always
equally lit. A half is given by the five parameters of the single-diode equation, in pvlib's
order: photocurrent, saturation current, series resistance, shunt resistance, nNsVth.
Single shaded cells lie in a substring's first half, or in both if the module is not half-cut.
"""

import math
from typing import NamedTuple

import numpy as np

from mpptgen._support.jit import INNER, kernel
from mpptgen.sim.physics.curves import CURRENT, SLOPE, Floats, keep_monotone
from mpptgen.sim.physics.inline import inner, inner_outlined
from mpptgen.sim.physics.spots import add_spotted

MAX_ITERATIONS = 100  # each solver here takes two or three
SUBSTRING_NODES_PER_STEP = 2
STEEPEST = 2.5  # keeps a cubic monotone through the sharp knee of a cell's breakdown


class Substring(NamedTuple):
    cells: float  # in series
    half_cut: bool
    bypass_v: float
    breakdown_v: float  # of a cell


@inner
def _omega(x: float) -> float:
    """Wright's omega: the w with w + log(w) = x."""
    log_w = x if x < 1 else math.log(x - math.log(x) * x / (1 + x))
    for _ in range(MAX_ITERATIONS):
        w = math.exp(log_w)
        excess = w + log_w - x
        change = -excess * (1 + w) / ((1 + w) ** 2 - 0.5 * excess * w)  # Halley's method
        log_w += change
        if abs(change) < 1e-3:
            break
    return w * (1 + change * (1 + 0.5 * change))


@inner_outlined
def _add_halves(half: Floats, count: float, first_v: float, step_v: float, table: Floats) -> None:
    """Add the current of `count` equal halves in parallel to a table that starts at `first_v`."""
    light, saturation, series, shunt, thermal = half[0], half[1], half[2], half[3], half[4]
    share = shunt / (shunt + series)
    offset = math.log(saturation * series * share / thermal)
    for node in range(len(table)):
        voltage = first_v + node * step_v
        w = _omega(offset + (voltage + series * (light + saturation)) * (share / thermal))
        current = share * (light + saturation - voltage * (1 / shunt)) - w * (thermal / series)
        table[node, CURRENT] += count * current
        table[node, SLOPE] -= count * share * step_v * (1 / shunt + w / ((1 + w) * series))


@inner
def _same(first: Floats, second: Floats) -> bool:
    """At one moment, two halves differ in their light alone."""
    return bool(first[0] == second[0] and first[3] == second[3])


@inner
def _is_spotted(shares: Floats) -> bool:
    darkest = 1.0
    for share in shares:
        darkest = min(darkest, share)
    return darkest < 1


@inner
def _position_at(tables: Floats, k: int, node: int, current: float) -> tuple[int, float, float]:
    """Read table `k` backwards, from `node` on: the node, the position, and its slope per A."""
    while node < tables.shape[1] - 2 and current < tables[k, node + 1, CURRENT]:
        node += 1
    while node > 0 and current > tables[k, node, CURRENT]:
        node -= 1
    rise = tables[k, node + 1, CURRENT] - tables[k, node, CURRENT]
    s = (current - tables[k, node, CURRENT]) / rise
    if s > 1:
        return node, node + s, 1 / rise
    slope = min(rise / tables[k, node, SLOPE], STEEPEST)
    end_slope = min(rise / tables[k, node + 1, SLOPE], STEEPEST)
    cubic = slope + end_slope - 2
    square = 1 - slope - cubic
    position = node + s * (slope + s * (square + s * cubic))
    return node, position, (slope + s * (2 * square + 3 * s * cubic)) / rise


@kernel(**INNER)
def _tabulate_shaded(
    halves: Floats, spots: Floats, substring: Substring, step_v: float, table: Floats
) -> None:
    count, fine_v, bypass_v = len(halves), step_v / SUBSTRING_NODES_PER_STEP, substring.bypass_v
    span_v = len(table) * step_v / count + bypass_v
    substrings = np.zeros((count, int(span_v / fine_v) + 2, 2))
    for k in range(count):
        upper, lower = halves[k, 0], halves[k, 1]
        if _is_spotted(spots[k]):
            cells = (spots[k], substring.cells, substring.breakdown_v)
            add_spotted(upper, 2 - substring.half_cut, cells, -bypass_v, fine_v, substrings[k])
            if substring.half_cut:
                _add_halves(lower, 1.0, -bypass_v, fine_v, substrings[k])
        elif _same(upper, lower):
            _add_halves(upper, 2.0, -bypass_v, fine_v, substrings[k])
        else:
            _add_halves(upper, 1.0, -bypass_v, fine_v, substrings[k])
            _add_halves(lower, 1.0, -bypass_v, fine_v, substrings[k])

    # Walk up the voltage, so down the current, waking one bypassed substring after another.
    # Newton's method may step past the solution where a cell breaks down, so it keeps a bracket.
    current, nodes = -math.inf, np.zeros(count, np.int64)
    for k in range(count):
        current = max(current, substrings[k, 0, CURRENT])
    for row in range(len(table)):
        too_low_a, too_high_a = -math.inf, math.inf
        for _ in range(MAX_ITERATIONS):
            voltage, dv_di, next_waking_a = -count * bypass_v, 0.0, -math.inf
            for k in range(count):
                if current > substrings[k, 0, CURRENT]:
                    next_waking_a = max(next_waking_a, substrings[k, 0, CURRENT])
                else:
                    nodes[k], position, per_a = _position_at(substrings, k, nodes[k], current)
                    voltage += position * fine_v
                    dv_di += per_a * fine_v
            missing_v = row * step_v - voltage
            if missing_v > 0:
                too_high_a = current
            else:
                too_low_a = current
            current = max(current + missing_v / dv_di, next_waking_a)
            if abs(missing_v) < 1e-5:
                break
            if too_high_a - too_low_a < math.inf and not too_low_a < current < too_high_a:
                current = (too_low_a + too_high_a) / 2
        table[row, CURRENT], table[row, SLOPE] = current, step_v / dv_di
    keep_monotone(table)


@kernel
def tabulate(
    halves: Floats, spots: Floats, substring: Substring, step_v: float, tables: Floats
) -> None:
    """Fill the zeroed `tables` (frames, nodes, 2) from `halves` (frames, substrings, 2, 5).

    `spots` (frames, substrings, any) is the share of its half's light that each shaded cell gets.
    """
    for frame in range(len(tables)):
        lit, uniform = halves[frame], True
        for k in range(len(lit)):
            uniform &= _same(lit[k, 0], lit[0, 0]) and _same(lit[k, 1], lit[0, 0])
            uniform &= not _is_spotted(spots[frame, k])
        if uniform:
            _add_halves(lit[0, 0], 2.0, 0.0, step_v / len(lit), tables[frame])
        else:
            _tabulate_shaded(lit, spots[frame], substring, step_v, tables[frame])
