"""Fit the model to key points at many irradiances and temperatures, as IEC 61853-1 tables them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import least_squares

from mpptgen.config.panel import KNEE_PER_K, KNEE_SOFTENING, LIGHT_EXPONENT, SHUNT_EXPONENT
from mpptgen.errors import InputError
from mpptgen.panel.datasheet import TYPICAL_ALPHA_PCT, TYPICAL_BETA_PCT
from mpptgen.panel.datasheet_fit import gap_for_slope
from mpptgen.panel.layout import usual_layout
from mpptgen.panel.measured.matrix import Matrix
from mpptgen.panel.model import Array, KeyPoints, Panel

GOOD_MISS, WORST_USUAL_MISS = 0.03, 0.05
_MOST_ROWS_FITTED = 300
_LEAST_WARMING_K = 10
_SERIES_K = 2
_SCATTER = 0.02
# The typical value, its range, and how far modules stray from it. A matrix that does not show a
# parameter leaves it typical. The first five are in units of the rated Isc and Voc.
_TYPICAL, _LOWER, _UPPER, _SPREAD = np.array([
    (1.0, 0.7, 1.4, 1.0),  # photocurrent
    (1.0, 0.7, 1.4, 1.0),  # Voc without the shunt
    (0.042, 0.02, 0.12, 0.02),  # ideality
    (0.06, 0.0, 0.35, 0.1),  # series resistance
    (0.02, 1e-4, 0.5, 0.2),  # shunt conductance
    (TYPICAL_ALPHA_PCT, -0.15, 0.22, 0.05),
    (TYPICAL_BETA_PCT, -0.6, -0.16, 0.1),
    (1.0, *LIGHT_EXPONENT, 0.05),
    (1.0, *SHUNT_EXPONENT, 0.5),
    (0.8, *KNEE_SOFTENING, 3.0),
    (0.001, *KNEE_PER_K, 0.005),
]).T  # fmt: skip


@dataclass(frozen=True)
class MatrixFit:
    panel: Panel
    matrix: Matrix
    worst_p_mp: float
    """The model's largest miss, as a share of the measured value."""
    worst_v_mp: float
    notes: list[str]


def fit_matrix(matrix: Matrix, name: str = "measured") -> MatrixFit:
    """The panel whose Pmp and Vmp, and then Isc and Voc, are nearest to the matrix's."""
    light, heat = matrix.poa_global, matrix.temp_cell
    panel = _panel_of_most(matrix.only(slice(0, None, math.ceil(len(light) / _MOST_ROWS_FITTED))))
    stc, misses = panel.key_points(), _misses(panel, matrix)
    worse = _worse(misses)
    if not np.median(worse) < WORST_USUAL_MISS:
        raise InputError(
            f"no one module fits these points (half lie over {100 * np.median(worse):.0f} % away): "
            "check their units, and if they are of several modules, pick one with --where"
        )
    notes, at = list(matrix.notes), worse.argmax()
    if worse[at] > GOOD_MISS:
        notes.append(
            f"the model misses {np.sum(worse > GOOD_MISS):,} of the points by over "
            f"{100 * GOOD_MISS:g} %, most at {light[at]:g} W/m² and {heat[at]:g} °C"
        )
    if np.ptp(heat) < _LEAST_WARMING_K:
        notes.append(f"the points span {np.ptp(heat):.0f} K, so the change with heat is typical")
    if light.max() < 2 * light.min():
        notes.append("the points are all in similar light, so the yield in other light is typical")
    layout = usual_layout(float(stc.v_oc), float(stc.i_sc))
    panel = replace(panel, name=name, **layout)
    return MatrixFit(panel, matrix, abs(misses.p_mp).max(), abs(misses.v_mp).max(), notes)


def _misses(panel: Panel, matrix: Matrix) -> KeyPoints:
    modelled = panel.key_points(matrix.poa_global, matrix.temp_cell)
    return KeyPoints(*(np.array(modelled) / np.array(matrix.points) - 1))


def _worse(misses: KeyPoints) -> Array:
    return np.maximum(abs(misses.p_mp), abs(misses.v_mp))


def _panel_of_most(matrix: Matrix) -> Panel:
    """A thin film may be in another state for its coldest or hottest series, which then yields."""

    def strays(panel: Panel) -> int:
        return int(np.count_nonzero(_worse(_misses(panel, matrix)) > GOOD_MISS))

    panels, heat = [_best_panel(matrix)], matrix.temp_cell
    for rest in (heat > heat.min() + _SERIES_K, heat < heat.max() - _SERIES_K):
        if strays(panels[0]) > 1 and rest.mean() > 0.7 and np.ptp(heat[rest]) > _LEAST_WARMING_K:
            panels.append(_best_panel(matrix.only(rest)))
    return min(panels, key=strays)


def _best_panel(matrix: Matrix) -> Panel:
    suns, warming_k = matrix.poa_global / 1000, matrix.temp_cell - 25
    bright = suns >= 0.7 * suns.max()
    scale_a = float(np.median((matrix.points.i_sc / suns)[bright]))
    voltage_share = 1 + TYPICAL_BETA_PCT / 100 * warming_k + _TYPICAL[2] * np.log(suns)
    scale_v = float(np.median((matrix.points.v_oc / voltage_share)[bright]))

    def panel_of(shape: Array) -> Panel:
        light, v_oc, a, r_s, shunt, alpha_pct, beta_pct, *refinements = map(float, shape)
        i_l, ohms = light * scale_a, scale_v / scale_a
        return Panel(
            "", alpha_pct / 100 * i_l, a * scale_v, i_l, i_l * math.exp(-v_oc / a), ohms / shunt,
            r_s * ohms, adjust=0.0, cells_in_series=0,
            eg_ref=gap_for_slope((alpha_pct - beta_pct * v_oc / a) / 100, v_oc / a),
            light_exponent=refinements[0], shunt_exponent=refinements[1],
            knee_softening=refinements[2], knee_per_k=refinements[3],
        )  # fmt: skip

    # The peak is where the tracker works, and Voc in full sun decides whether a design is safe.
    one = np.ones_like(suns)
    weights = np.array(KeyPoints(0.3 * one, np.where(bright, 1.5, 0.15), 0 * one, one, one))

    def fitted(start: Array, shaped: Callable[[Array], Array]) -> Array:
        def residuals(shape: Array) -> Array:
            misses = weights * np.array(_misses(panel_of(shape), matrix)) / _SCATTER
            return np.concatenate([shaped(misses.ravel()), 0.1 * (shape - _TYPICAL) / _SPREAD])

        bounds = (_LOWER, _UPPER)
        return least_squares(residuals, start, bounds=bounds, x_scale=_SPREAD, max_nfev=80).x

    # First a stray point counts for little. If there is none, the largest misses then count most.
    start = np.clip(_TYPICAL, _LOWER + 1e-3 * _SPREAD, _UPPER - 0.1 * _SPREAD)
    shape = fitted(start, lambda miss: miss / (1 + miss**2) ** 0.25)
    if _worse(_misses(panel_of(shape), matrix)).max() < 2 * GOOD_MISS:
        shape = fitted(shape, lambda miss: miss * (1 + miss**4))
    return panel_of(shape)
