"""A string of bypassed substrings, each made of groups of like cells that store charge.

A row of `groups` holds each group's single-diode parameters, from pvlib. The groups of a substring
are neighbours. Cells do not break down.
"""

import math

import numpy as np
from numba import njit
from pvlib.pvsystem import calcparams_cec

PHOTO_A, DARK_A, SERIES_OHM, SHUNT_S, THERMAL_V, DEPLETION_F = range(6)
JUNCTION_V, DIODE_A, LAST_V, LAST_A, SOURCE_A, JUNCTION_OHM = range(6)
CELL_F_PER_A = 1.3e-6  # the depletion layer: 50 nF/cm² at 38 mA/cm²
kernel = njit(cache=True, fastmath=True, error_model="numpy")
inlined = njit(inline="always", fastmath=True, error_model="numpy")


def groups_of(panel, board, light_w_m2, degc, cells):
    """(times, substrings, groups, 6), for the light on each group and the cells in it."""
    photo_a, dark_a, series_ohm, shunt_ohm, thermal_v = calcparams_cec(
        np.maximum(light_w_m2, 0.01), degc[:, None, None], panel.alpha_sc, panel.a_ref,
        panel.i_l_ref, panel.i_o_ref, panel.r_sh_ref, panel.r_s, panel.adjust, panel.eg_ref,
    )  # fmt: skip
    share = cells / panel.cells_in_series
    columns = (
        photo_a * board.soiling,
        dark_a * board.ageing,
        series_ohm * board.ageing * share,
        1 / (shunt_ohm * share),
        thermal_v * share,
        CELL_F_PER_A * panel.i_l_ref / cells,
    )
    return np.stack(np.broadcast_arrays(*columns), -1)


@kernel
def junction_v(group, amps):
    """In the steady state. Newton's method descends from above, where the curve is concave."""
    spare_a = group[PHOTO_A] - amps
    volts = group[THERMAL_V] * math.log1p(max(spare_a, 0) / group[DARK_A])
    for _ in range(50):
        diode_a = group[DARK_A] * math.exp(max(volts / group[THERMAL_V], -30))
        surplus_a = spare_a - diode_a + group[DARK_A] - volts * group[SHUNT_S]
        step_v = surplus_a / (diode_a / group[THERMAL_V] + group[SHUNT_S])
        volts += step_v
        if abs(step_v) < 1e-5:
            break
    return volts


@kernel
def _reachable_w(groups, bypass_v, floor, amps):
    volts = 0.0
    for substring in groups:
        own_v = 0.0
        for group in substring:
            own_v += junction_v(group, amps) - amps * group[SERIES_OHM]
        volts += max(own_v, -bypass_v)
    return volts * amps if volts >= floor[0] + floor[1] * amps else 0.0


@kernel
def best_w(rows, bypass_v, floor):
    """For each row, the highest peak at or above floor[0] volts + floor[1] ohms x the current."""
    best = np.zeros(len(rows))
    for row, groups in enumerate(rows):
        pitch_a = groups[:, :, PHOTO_A].max() / 60
        scan = [_reachable_w(groups, bypass_v, floor, k * pitch_a) for k in range(62)]
        for k in range(1, 61):
            if scan[k - 1] < scan[k] >= scan[k + 1]:
                amps, watts, step_a = k * pitch_a, scan[k], pitch_a
                for _ in range(11):
                    step_a /= 2
                    for tried_a in (amps - step_a, amps + step_a):
                        tried_w = _reachable_w(groups, bypass_v, floor, tried_a)
                        if tried_w > watts:
                            amps, watts = tried_a, tried_w
                best[row] = max(best[row], watts)
    return best


@kernel
def at_open_circuit(groups):
    state = np.zeros((groups.shape[0], groups.shape[1], 6))
    for s, g in np.ndindex(groups.shape[:2]):
        state[s, g, JUNCTION_V] = volts = junction_v(groups[s, g], 0.0)
        state[s, g, DIODE_A] = groups[s, g, DARK_A] * math.exp(volts / groups[s, g, THERMAL_V])
    return state


@inlined
def step_cells(groups, state, lines, per_step, tau_s, bypass_v, load_v, load_ohm, amps):
    """One backward Euler step into a load of `load_v` behind `load_ohm`. Returns the current.

    `lines` is room for each substring's tangent: volts, ohms. `amps` is the first guess.
    """
    substrings, count, storing = groups.shape[0], groups.shape[1], tau_s * per_step
    for s in range(substrings):
        for g in range(count):
            state[s, g, LAST_V], state[s, g, LAST_A] = state[s, g, JUNCTION_V], state[s, g, DIODE_A]
    for _ in range(40):
        for s in range(substrings):
            open_v = ohm = 0.0
            for g in range(count):
                volts, diode_a = state[s, g, JUNCTION_V], state[s, g, DIODE_A]
                depletion_s = groups[s, g, DEPLETION_F] * per_step
                source_a = groups[s, g, PHOTO_A] - diode_a - volts * groups[s, g, SHUNT_S]
                source_a -= storing * (diode_a - state[s, g, LAST_A])
                source_a -= depletion_s * (volts - state[s, g, LAST_V])
                thermal_v, linear_s = groups[s, g, THERMAL_V], groups[s, g, SHUNT_S] + depletion_s
                junction_ohm = thermal_v / ((1 + storing) * diode_a + linear_s * thermal_v)
                state[s, g, SOURCE_A], state[s, g, JUNCTION_OHM] = source_a, junction_ohm
                open_v += volts + source_a * junction_ohm
                ohm += junction_ohm + groups[s, g, SERIES_OHM]
            lines[s, 0], lines[s, 1] = open_v, ohm
        for _ in range(substrings + 2):  # until the same bypass diodes conduct twice
            open_v, ohm, guess_a = -load_v, load_ohm, amps
            for s in range(substrings):
                bypassed = lines[s, 0] - lines[s, 1] * amps < -bypass_v
                open_v += -bypass_v if bypassed else lines[s, 0]
                ohm += 0.0 if bypassed else lines[s, 1]
            amps = open_v / ohm
            if abs(amps - guess_a) < 1e-3:
                break
        settled = True
        for s in range(substrings):
            own_a = min(amps, (lines[s, 0] + bypass_v) / lines[s, 1])
            for g in range(count):
                volts, thermal_v = state[s, g, JUNCTION_V], groups[s, g, THERMAL_V]
                goal_v = volts + (state[s, g, SOURCE_A] - own_a) * state[s, g, JUNCTION_OHM]
                knee_v = max(volts, 14 * thermal_v)  # below it the diode takes next to nothing
                if goal_v > knee_v + thermal_v:
                    goal_v = knee_v + thermal_v * (1 + math.log((goal_v - knee_v) / thermal_v))
                if max(volts, goal_v) > 12 * thermal_v and abs(goal_v - volts) > 0.1 * thermal_v:
                    settled = False
                state[s, g, JUNCTION_V] = goal_v
                state[s, g, DIODE_A] = groups[s, g, DARK_A] * math.exp(max(goal_v / thermal_v, -30))
        if settled:
            break
    return amps
