"""The energy yield of a long record, from a stratified sample of it run at full rate.

The available energy is integrated over the whole record. Its lit stretches are sorted by power and
cut into strata, and one is drawn from each. A tracker loses about as many joules in a minute of
weak light as in one of sun, and the most in twilight: so the strata share out time, not energy, and
twilight gets more than its share. What a controller does at dawn depends on how it woke, so a
stretch soon after dark is led into from the dark.
"""

import numpy as np

from mpptgen.project import Project
from mpptgen.sim.physics.curves import Floats
from mpptgen.sim.plant.catalog import CAREFUL, find_plant
from mpptgen.sim.plant.parameters import Plant
from mpptgen.sim.plant.source import Source
from mpptgen.sim.scenarios.scenario import Scenario, Suite

WINDOWS, WINDOW_S = 32, 600.0  # the controller stops to zero its current sensors this often
LEAD_IN_S, LONGEST_DAWN_S = 60.0, 1200.0
TWILIGHT, TWILIGHT_EFFORT = 0.02, 4.0  # below this share of the best power, it gets this many times
MAX_CELLS = 1_100_000  # twenty years; longer records get longer cells
DARK_J = 1e-6
GRID_POA_GLOBAL, GRID_TEMP_CELL = 64, 16


def sampled(
    project: Project,
    record: Scenario,
    plant: Plant | str = CAREFUL,
    seed: int = 0,
    windows: int = WINDOWS,
) -> Suite:
    """A suite whose efficiency and energies estimate those of the whole, unshaded, `record`."""
    cell_s = max(WINDOW_S, record.duration_s / MAX_CELLS)
    edges_s = np.append(np.arange(0, record.duration_s, cell_s), record.duration_s)
    energy_j = np.diff(_available_j(project, record, find_plant(plant, seed), edges_s))
    order = np.argsort(energy_j, kind="stable")
    cells = order[-max(int(np.count_nonzero(energy_j > DARK_J)), 1) :]
    power = energy_j[cells] / max(energy_j.max(), DARK_J)
    effort = np.cumsum(np.where(power < TWILIGHT, TWILIGHT_EFFORT, 1 + power))
    cuts = np.unique(np.searchsorted(effort, np.arange(1, windows) / windows * effort[-1]))
    dark_s = np.r_[-np.inf, record.time_s[record.poa_global == 0]]

    rng = np.random.default_rng([seed, 5])
    scenarios, drawn_j = [], {}
    for stratum in np.split(cells, cuts[cuts > 0]):
        cell = rng.choice(stratum)
        start_s = float(edges_s[cell])
        awake_s = start_s - dark_s[np.searchsorted(dark_s, start_s, "right") - 1]
        lead_in_s = min(max(awake_s if awake_s < LONGEST_DAWN_S else 0, LEAD_IN_S), start_s)
        name, end_s = f"at {start_s:.0f} s", min(start_s + WINDOW_S, record.duration_s)
        scenarios.append(record.between(start_s - lead_in_s, end_s, name=name, settle_s=lead_in_s))
        drawn_j[name] = len(stratum) * max(float(energy_j[cell]), DARK_J)
    weights = {name: joules / sum(drawn_j.values()) for name, joules in drawn_j.items()}
    stands_for_j = {name: weight * float(energy_j.sum()) for name, weight in weights.items()}
    note = (
        f"The yield of {record.duration_s / 86_400:.3g} days is estimated from "
        f"{len(scenarios)} stretches of {WINDOW_S:g} s, run at full rate."
    )
    return Suite(record.name, tuple(scenarios), {record.name: weights}, stands_for_j, (note,))


def _available_j(project: Project, record: Scenario, plant: Plant, edges_s: Floats) -> Floats:
    """The available energy from 0 s to each edge, with `p_mp` read from a grid of conditions."""
    from scipy.integrate import cumulative_trapezoid
    from scipy.interpolate import RectBivariateSpline

    roots = np.linspace(0, np.sqrt(max(record.poa_global.max(), 1)), GRID_POA_GLOBAL)
    temps = np.linspace(record.temp_cell.min(), record.temp_cell.max() + 1, GRID_TEMP_CELL)
    light, warmth = (axis.ravel() for axis in np.meshgrid(roots**2, temps, indexing="ij"))
    grid = Scenario.of(np.arange(len(light)), light, warmth)
    curves = Source(project.panel, grid, tick_hz=1).curves(plant, grid.time_s)
    p_mp = RectBivariateSpline(roots, temps, np.reshape([c.p_mp for c in curves], (len(roots), -1)))

    time_s = np.union1d(record.time_s, edges_s)
    poa_global, temp_cell, _ = record.conditions(time_s)
    power_w, lit = np.zeros(len(time_s)), poa_global > 0
    power_w[lit] = np.maximum(p_mp.ev(np.sqrt(poa_global[lit]), temp_cell[lit]), 0)
    return np.interp(edges_s, time_s, cumulative_trapezoid(power_w, time_s, initial=0))
