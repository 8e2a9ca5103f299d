"""The plant's BMS: one switch against charging, and one against discharging."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mpptgen.config.battery import Battery
from mpptgen.errors import InputError
from mpptgen.sim.plant.batteries import CELL_MODELS, battery_curve, true_cells
from mpptgen.sim.plant.parameters import Plant

LOOKS_PER_S = 10
DIODE_V = 0.5  # across the open switch, before current passes the other way
RELEASE_SHARE = 0.97


class BmsState(Enum):
    CLOSED = auto()
    FULL = auto()  # until a load draws on it, or it has relaxed
    ASLEEP = auto()  # until a charger offers more than its voltage


def has_bms(plant: Plant) -> bool:
    return plant.bms or plant.bms_asleep


@dataclass
class Bms:
    battery: Battery
    state: BmsState | None = None

    def applied(self, plant: Plant) -> Plant:
        """The plant as the converter meets it."""
        if self.state is None:
            self.state = BmsState.ASLEEP if plant.bms_asleep else BmsState.CLOSED
        if self.state is BmsState.CLOSED:
            return plant
        allows = plant.bms_allows and self.state is BmsState.ASLEEP
        return plant.model_copy(update={"battery_connected": False, "bms_allows": allows})

    def switches(self, plant: Plant, states: NDArray[Any]) -> bool:
        """Look at the one STATE in `states`. True if it has opened or closed."""
        before = self.state
        if has_bms(plant) and plant.battery_connected:
            now = states[0]
            pack_v = np.interp(now["state_of_charge"], *battery_curve(self.battery, plant))
            self.state = self._after(plant, pack_v + now["polarization_v"], now["v_cout"])
        return self.state is not before

    def _after(self, plant: Plant, pack_v: float, terminal_v: float) -> BmsState:
        if not self.battery.chemistry:
            raise InputError("a plant's BMS needs battery.chemistry in the config")
        cell, cells = CELL_MODELS[self.battery.chemistry], true_cells(self.battery, plant)
        low_v, high_v = cells * cell.bms_low_v, cells * cell.bms_high_v
        if self.state is BmsState.ASLEEP:
            return BmsState.CLOSED if terminal_v > pack_v + DIODE_V else BmsState.ASLEEP
        if self.state is BmsState.FULL:
            released = terminal_v < pack_v - DIODE_V or pack_v < RELEASE_SHARE * high_v
            return BmsState.CLOSED if released else BmsState.FULL
        if terminal_v > high_v:
            return BmsState.FULL
        is_draining = terminal_v < pack_v - 1e-3
        return BmsState.ASLEEP if terminal_v < low_v and is_draining else BmsState.CLOSED
