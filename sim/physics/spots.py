"""The I-V curve of cells in series, a few of which are shaded and may be driven into reverse.

Each cell follows the single-diode equation, with the avalanche term of Bishop, "Computer simulation
of the effects of electrical mismatches in photovoltaic cell interconnection circuits":

    I = I_L - I_0 (exp(u / nVth) - 1) - u / R_sh (1 + a (1 - u / V_br)^-m),    V = u - I R_s
"""

import math

import numpy as np

from mpptgen._support.jit import INNER, kernel
from mpptgen.sim.physics.curves import CURRENT, SLOPE, Floats
from mpptgen.sim.physics.inline import inner

BREAKDOWN_FACTOR, BREAKDOWN_EXPONENT = 1e-4, 3.28  # a and m
DARKEST_SHARE = 1e-4  # keeps the shunt finite
MAX_ITERATIONS = 200  # a node takes two or three


@inner
def _cell(
    cell: tuple[float, ...], share: float, breakdown_v: float, u: float
) -> tuple[float, float]:
    """The current at a junction voltage, and the conductance there."""
    forward, leak = cell[1] * math.exp(u / cell[4]), share / cell[3]
    avalanche = growth = 0.0
    if u < 0:
        avalanche = BREAKDOWN_FACTOR * (1 - u / breakdown_v) ** -BREAKDOWN_EXPONENT
        growth = BREAKDOWN_EXPONENT * u / (breakdown_v - u)
    current = share * cell[0] - forward + cell[1] - u * leak * (1 + avalanche)
    return current, forward / cell[4] + leak * (1 + avalanche * (1 + growth))


@kernel(**INNER)
def add_spotted(
    half: Floats,
    count: int,
    spots: tuple[Floats, float, float],
    first_v: float,
    step_v: float,
    table: Floats,
) -> None:
    """Add `count` halves in parallel to a table that starts at `first_v`.

    `spots` is the share of the light on each shaded cell, the cells in series, and V_br.
    Newton's method moves every junction at once, from the solution at the node above.
    """
    shaded, cells, breakdown_v = spots
    # Loops, as array expressions take numba seconds to compile. The last kind is fully lit.
    room, kinds = np.zeros((6, len(shaded) + 1)), 1
    shares, numbers, open_v = room[0], room[1], room[2]
    junction_v, currents, ohms = room[3], room[4], room[5]
    for share in shaded:
        if share < 1:
            shares[kinds - 1], numbers[kinds - 1], kinds = max(share, DARKEST_SHARE), 1, kinds + 1
    shares[kinds - 1], numbers[kinds - 1] = 1, cells - (kinds - 1)
    cell, series = (half[0], half[1], half[2], half[3] / cells, half[4] / cells), half[2]
    for k in range(kinds):
        open_v[k] = junction_v[k] = cell[4] * math.log1p(shares[k] * cell[0] / cell[1])
    for node in range(len(table) - 1, -1, -1):
        for _ in range(MAX_ITERATIONS):
            source_v, source_ohm = 0.0, series  # the linearised cells, as one Thevenin source
            for k in range(kinds):
                currents[k], conductance = _cell(cell, shares[k], breakdown_v, junction_v[k])
                ohms[k] = 1 / conductance
                source_v += numbers[k] * (junction_v[k] + currents[k] * ohms[k])
                source_ohm += numbers[k] * ohms[k]
            current, largest_v = (source_v - first_v - node * step_v) / source_ohm, 0.0
            for k in range(kinds):
                change_v = (currents[k] - current) * ohms[k]
                largest_v = max(largest_v, abs(change_v))
                highest_v = max(junction_v[k], open_v[k] - 4 * cell[4]) + 2 * cell[4]
                lowest_v = (junction_v[k] + breakdown_v) / 2
                junction_v[k] = min(max(junction_v[k] + change_v, lowest_v), highest_v)
            if largest_v < 1e-4:
                break
        table[node, CURRENT] += count * current
        table[node, SLOPE] -= count * step_v / source_ohm
