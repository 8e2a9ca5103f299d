"""The simulated battery of each chemistry. The charger knows none of these figures.

They are typical of their kind, and fitted to no particular cell.
"""

import math
from typing import NamedTuple

import numpy as np

from mpptgen.config.battery import Battery
from mpptgen.sim.physics.battery import Storage
from mpptgen.sim.physics.curves import Floats
from mpptgen.sim.plant.parameters import Plant

# Cold slows the ions, and the reactions more.
RESISTANCE_PER_K, POLARIZATION_PER_K = 0.015, 0.03


class CellModel(NamedTuple):
    """A cell of 1 Ah at 25 °C; see `Storage`."""

    volts_at: dict[float, float]  # open circuit, by state of charge
    fullest: float
    farads: float
    ohm: float
    spare_share: float
    bms_low_v: float
    bms_high_v: float
    load_off_v: float  # of the load's own cut-off, off grid
    load_on_v: float


def _lead(empty_v: float, full_v: float, ohm: float, spare_share: float) -> CellModel:
    volts_at = {-0.1: 0, -0.03: 1.6, -0.01: 1.85, 0: empty_v, 1: full_v}
    return CellModel(volts_at, 1.0, 75.0, ohm, spare_share, 1.6, 2.7, 1.95, 2.1)


_LIFEPO4 = {
    -0.03: 0, -0.01: 2.0, 0: 2.75, 0.02: 3.0, 0.08: 3.2, 0.2: 3.25, 0.4: 3.29, 0.7: 3.31,
    0.9: 3.33, 0.98: 3.35, 1: 3.45, 1.01: 3.9, 1.03: 4.6, 1.2: 6,
}  # fmt: skip
_NMC = {
    -0.03: 0, -0.01: 2.5, 0: 3.0, 0.03: 3.3, 0.1: 3.47, 0.3: 3.62, 0.5: 3.72, 0.8: 3.98, 1: 4.19,
    1.25: 4.6, 1.5: 6,
}  # fmt: skip
CELL_MODELS = {
    "flooded": _lead(1.94, 2.11, 0.4, 0.008),
    "agm": _lead(1.95, 2.14, 0.3, 0.003),
    "gel": _lead(1.95, 2.14, 0.45, 0.003),
    "lifepo4": CellModel(_LIFEPO4, math.inf, 400.0, 0.02, 0.02, 2.5, 3.65, 3.0, 3.15),
    "nmc": CellModel(_NMC, math.inf, 500.0, 0.03, 0.3, 2.8, 4.25, 3.3, 3.6),
}


def true_cells(battery: Battery, plant: Plant) -> int:
    return plant.battery_cells or battery.cells or 1


def battery_curve(battery: Battery, plant: Plant) -> Floats:
    """States of charge over open-circuit voltages. With no chemistry: a plateau, and two knees."""
    if battery.chemistry:
        points = CELL_MODELS[battery.chemistry].volts_at
        return np.array([list(points), true_cells(battery, plant) * np.array([*points.values()])])
    low, nominal, high = battery.min_v, battery.nominal_v, battery.max_v
    plateau = (nominal - (nominal - low) / 4, nominal, nominal + (high - nominal) / 4)
    return np.array([[-0.05, 0, 0.1, 0.5, 0.9, 1, 1.05], [0, low, *plateau, high, high + 600]])


def state_of_charge(battery: Battery, plant: Plant) -> float:
    """At a start. Lead may stand above its curve, by the voltage of `surface_charge_v`."""
    if plant.battery_v is None and plant.battery_charge is not None:
        return plant.battery_charge
    charges, voltages = battery_curve(battery, plant)
    nominal_v = battery.nominal_v * true_cells(battery, plant) / (battery.cells or 1)
    resting_v = nominal_v if plant.battery_v is None else plant.battery_v
    return float(np.interp(resting_v, voltages, charges))


def surface_charge_v(battery: Battery, plant: Plant) -> float:
    return max((plant.battery_v or 0) - float(battery_curve(battery, plant)[1, -1]), 0.0)


def battery_ohm(battery: Battery, plant: Plant) -> float:
    cooling_k = 25 - plant.battery_degc if battery.chemistry else 0
    return 1e-3 * battery.resistance_mohm * math.exp(RESISTANCE_PER_K * cooling_k)


def storage(battery: Battery, plant: Plant, holds_charge: bool) -> Storage:
    curve, stored_ah = battery_curve(battery, plant), battery.capacity_ah * plant.capacity_scale
    if holds_charge or battery.kind != "battery":
        return Storage(curve, math.inf, math.inf, 0.0, 0.0, 0.0)
    if not battery.chemistry:
        return Storage(curve, 3600 * stored_ah, math.inf, 0.0, 0.0, 0.0)
    cell, cells = CELL_MODELS[battery.chemistry], true_cells(battery, plant)
    slowing = math.exp(POLARIZATION_PER_K * (25 - plant.battery_degc))
    return Storage(
        curve=curve,
        capacity_c=3600 * stored_ah,
        fullest=cell.fullest,
        farads=cell.farads * stored_ah / cells,
        ohm=cell.ohm * slowing * cells / battery.capacity_ah,
        spare_share=cell.spare_share,
    )
