"""The simulator's panel beside pvlib's precise curves and pvmismatch."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import constants

from mpptgen import sim
from mpptgen.panel import Panel
from mpptgen.project import Project
from mpptgen.sim.physics.curves import Floats, current_at, node_below
from mpptgen.sim.physics.spots import BREAKDOWN_EXPONENT, BREAKDOWN_FACTOR
from mpptgen.sim.plant.source import Source

THERMAL_V = constants.k * 298.15 / constants.e


def plant_currents(panel: Panel, scenario: sim.Scenario, voltages: Floats) -> Floats:
    """What the loop itself reads from its table, between the nodes too."""
    source = Source(panel, scenario, tick_hz=1)
    tables = source.frames_at(sim.NOMINAL, np.arange(2)).tables
    positions = np.asarray(voltages) / source.step_v
    return np.array([current_at(tables, 0, 0.0, x, node_below(tables, x))[0] for x in positions])


def precise_curve_errors(folder: Path) -> Iterator[tuple[float, float]]:
    """For each of pvlib's curves: the worst error of the current over Isc, and that of p_mp."""
    for number in (1, 2):
        sets = pd.read_csv(folder / f"precise_iv_curves_parameter_sets{number}.csv", index_col=0)
        document = json.loads((folder / f"precise_iv_curves{number}.json").read_text())
        for curve in document["IV Curves"]:
            light, saturation, series, shunt, ideality, cells = sets.loc[curve["Index"]]
            panel = Panel(
                "precise", 0.0, ideality * cells * THERMAL_V, light, saturation, shunt, series,
                0.0, int(cells),
            )  # fmt: skip
            voltage, current = (np.array(curve[key], float) for key in ("Voltages", "Currents"))
            ours = plant_currents(panel, sim.constant(), voltage)
            p_mp = Source(panel, sim.constant(), 1).curves(sim.NOMINAL, np.zeros(1))[0].p_mp
            yield np.abs(ours - current).max() / current[0], abs(p_mp / float(curve["p_mp"]) - 1)


def pvmismatch_errors(
    project: Project,
    shade: Sequence[float],
    spots: Sequence[Sequence[float]] | None = None,
    breakdown_v: float = -15.0,
) -> tuple[float, float]:
    """The worst error of the power along the curve, and that of p_mp, both over p_mp.

    pvmismatch builds the string cell by cell. Its cells get the panel's single-diode parameters,
    with an ideality of 1, which is the only one that it has.
    """
    from pvmismatch import PVcell, PVconstants, PVmodule, PVstring, pvmodule

    panel = replace(project.panel, a_ref=project.panel.cells_in_series * THERMAL_V)
    cells, halves, diodes = panel.cells_in_series, 1 + panel.half_cut, panel.bypass_diodes
    grid = PVconstants(npts=1001)

    @cache
    def cell(share: float) -> PVcell:
        light, saturation, series, shunt, _ = map(float, panel.diode(1000 * share, 25))
        per_cell = halves / (cells * panel.modules_in_series)
        return PVcell(
            Rs=series * per_cell, Rsh=shunt * per_cell, Isat1_T0=saturation / halves, Isat2_T0=0,
            Isc0_T0=light / (1 + series / shunt) / halves / share, Ee=share, pvconst=grid,
            aRBD=BREAKDOWN_FACTOR, nRBD=BREAKDOWN_EXPONENT, VRBD=breakdown_v,
        )  # fmt: skip

    rows = cells // diodes
    layout = pvmodule.standard_cellpos_pat(rows, [1] * diodes)
    if panel.half_cut:
        layout = pvmodule.crosstied_cellpos_pat([rows] * diodes, 2, partial=True)
    light = np.reshape(shade, (-1, halves, 1)) * np.ones(rows)
    if spots is not None:
        light[:, 0, : len(spots[0])] *= spots
    by_column = light.reshape(-1, diodes, halves, rows).transpose(0, 2, 1, 3)
    modules = [
        PVmodule(layout, [cell(share) for share in shares], grid, -panel.bypass_drop_v)
        for shares in by_column.reshape(-1, cells * halves)
    ]
    string = PVstring(pvmods=modules, pvconst=grid)
    producing = (string.Vstring > 0) & (string.Istring > 0)
    voltage, power = string.Vstring[producing], string.Pstring[producing]
    scenario = sim.constant(shade=shade, spots=spots, breakdown_v=breakdown_v)
    ours = voltage * plant_currents(panel, scenario, voltage)
    p_mp = Source(panel, scenario, 1).curves(sim.NOMINAL, np.zeros(1))[0].p_mp
    return np.abs(ours - power).max() / p_mp, abs(power.max() / p_mp - 1)
