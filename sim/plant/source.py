"""The panel during a scenario: its I-V table at just enough moments to blend between them."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mpptgen.errors import InputError
from mpptgen.panel import Panel
from mpptgen.project import Project
from mpptgen.sim.compiling import wait_for_kernels
from mpptgen.sim.physics.bench import Frames
from mpptgen.sim.physics.curves import CURRENT, SLOPE, Floats, global_peak, keep_monotone
from mpptgen.sim.physics.mismatch import Substring, tabulate
from mpptgen.sim.plant.catalog import CAREFUL, find_plant
from mpptgen.sim.plant.parameters import Plant
from mpptgen.sim.scenarios.scenario import Scenario

NODES_PER_THERMAL_V = 3  # of one substring, which sets how sharp a shaded curve can bend
MIN_NODES = 256
FRAMES_PER_BATCH = 128
MAX_SHUNT_OHM = 1e10  # the model's grows without bound in the dark
MIN_SERIES_OHM = 1e-6
DARK = 1e-5  # W/m²

# The most that may change from one table to the next.
POA_GLOBAL_STEP, TEMP_CELL_STEP, SHADE_STEP = 50.0, 0.25, 0.02


class IvCurve(NamedTuple):
    voltage: Floats
    current: Floats
    p_mp: float
    v_mp: float

    @property
    def power(self) -> Floats:
        return self.voltage * self.current


class Source:
    def __init__(self, panel: Panel, scenario: Scenario, tick_hz: int):
        self._panel, self._scenario, self._tick_hz = panel, scenario, tick_hz
        cells = panel.cells_in_series / panel.bypass_diodes
        self._substring = Substring(
            cells, panel.half_cut, float(panel.bypass_drop_v), float(scenario.breakdown_v)
        )
        _check_shade(panel, scenario)
        wait_for_kernels()
        # Past the highest Voc by two thermal voltages, which leaves room for any plant's ageing.
        coldest = panel.diode(max(scenario.poa_global.max(), 1000), scenario.temp_cell.min())
        thermal_v = float(coldest.nNsVth)
        top_v = thermal_v * (math.log(coldest.photocurrent / coldest.saturation_current) + 2)
        nodes = NODES_PER_THERMAL_V * top_v / thermal_v * panel.substrings
        if scenario.curve is not None:
            top_v = 1.1 * scenario.curve[0][-1]
        even = scenario.shade is None and scenario.spots is None
        self.nodes = MIN_NODES if even else max(MIN_NODES, round(nodes))
        self.step_v = top_v / (self.nodes - 1)

    def frames(self, plant: Plant, first_tick: int, last_tick: int) -> Iterator[Frames]:
        """Batches of frames from one tick to another; each starts where the last one ended."""
        ticks = self._frame_ticks(first_tick, last_tick)
        for start in range(0, len(ticks) - 1, FRAMES_PER_BATCH):
            yield self.frames_at(plant, ticks[start : start + FRAMES_PER_BATCH + 1])

    def frames_at(self, plant: Plant, ticks: NDArray[np.int64]) -> Frames:
        poa_global, temp_cell, shade = self._scenario.conditions(ticks / self._tick_hz)
        tables = np.zeros((len(ticks), self.nodes, 2))
        if plant.panel_connected and self._scenario.curve is not None:
            tables[:] = self._measured_table(*self._scenario.curve)
        elif plant.panel_connected:
            halves = self._halves(plant, poa_global, temp_cell, shade)
            spots = self._scenario.spots_at(ticks / self._tick_hz)
            spots = np.ones((*halves.shape[:2], 0)) if spots is None else spots
            tabulate(halves, spots, self._substring, self.step_v, tables)
        return Frames(ticks, tables, self.step_v, np.column_stack([temp_cell, poa_global]))

    def curves(self, plant: Plant, time_s: Floats) -> list[IvCurve]:
        """The curves at some rising times, as the plant's tables hold them."""
        tables = self.frames_at(plant, np.rint(time_s * self._tick_hz).astype(np.int64)).tables
        voltage = np.arange(self.nodes, dtype=np.float64) * self.step_v
        return [
            IvCurve(
                voltage, table[:, CURRENT], *global_peak(np.stack([table] * 2), 0, 0.0, self.step_v)
            )
            for table in tables
        ]

    def _frame_ticks(self, first_tick: int, last_tick: int) -> NDArray[np.int64]:
        time_s = self._scenario.time_s
        inside = slice(*np.searchsorted(time_s, np.array([first_tick, last_tick]) / self._tick_hz))
        corners = np.round(time_s[inside] * self._tick_hz, 3)
        ticks = np.unique(np.r_[first_tick, np.floor(corners), np.ceil(corners), last_tick])
        poa_global, temp_cell, shade = self._scenario.conditions(ticks / self._tick_hz)
        levels = np.column_stack([poa_global / POA_GLOBAL_STEP, temp_cell / TEMP_CELL_STEP])
        if shade is not None:
            levels = np.column_stack([levels, shade / SHADE_STEP])
        if (spots := self._scenario.spots_at(ticks / self._tick_hz)) is not None:
            levels = np.column_stack([levels, spots.reshape(len(ticks), -1) / SHADE_STEP])
        pieces = np.abs(np.diff(levels, axis=0)).max(axis=1).astype(int) + 1
        ends = np.r_[0, np.cumsum(pieces)]
        return np.unique(np.rint(np.interp(np.arange(ends[-1] + 1), ends, ticks)).astype(np.int64))

    def _halves(
        self, plant: Plant, poa_global: Floats, temp_cell: Floats, shade: Floats | None
    ) -> Floats:
        """The five parameters of each half of each substring, at each moment."""
        count, moments = self._panel.substrings, len(poa_global)
        if shade is not None and shade.shape[1] < count:
            shade = shade.repeat(self._panel.bypass_diodes, axis=1)
        share = 1.0 if shade is None else shade.reshape(moments, count, -1)
        light = poa_global[:, None, None] * share
        diode = self._panel.diode(light, temp_cell[:, None, None])
        halves = np.empty((moments, count, 2, 5))
        halves[..., 0] = diode.photocurrent * (light > DARK) * (plant.photocurrent_scale / 2)
        halves[..., 1] = diode.saturation_current * (plant.saturation_current_scale / 2)
        series = np.maximum(diode.resistance_series, MIN_SERIES_OHM)
        halves[..., 2] = series * (plant.resistance_series_scale * 2 / count)
        halves[..., 3] = np.minimum(diode.resistance_shunt, MAX_SHUNT_OHM) * (2 / count)
        halves[..., 4] = diode.nNsVth / count
        return halves

    def _measured_table(self, voltage: Floats, current: Floats) -> Floats:
        """Join the points, and carry the curve's last stretch on through open circuit."""
        grid = np.arange(self.nodes) * self.step_v
        peak = np.argmax(voltage * current)
        chord = (current[peak] - current[-1]) / max(voltage[-1] - voltage[peak], self.step_v)
        fall = max(chord, current[peak] / voltage[-1] * 20)
        table = np.empty((self.nodes, 2))
        table[:, CURRENT] = np.interp(grid, voltage, current)
        table[:, CURRENT] -= fall * np.maximum(grid - voltage[-1], 0)
        table[:, SLOPE] = np.gradient(table[:, CURRENT])
        keep_monotone(table)
        return table


def _check_shade(panel: Panel, scenario: Scenario) -> None:
    count, cells = panel.substrings, panel.cells_in_series // panel.bypass_diodes
    sizes = sorted({panel.modules_in_series, count, count * (1 + panel.half_cut)})
    if scenario.shade is not None and scenario.shade.shape[1] not in sizes:
        raise InputError(
            f"{scenario.name}: shade needs {' or '.join(map(str, sizes))} values, as the "
            f"panel has {count} bypass diodes, not {scenario.shade.shape[1]}"
        )
    spots = scenario.spots
    if spots is not None and (spots.ndim != 3 or spots.shape[1] != count or spots.shape[2] > cells):
        raise InputError(
            f"{scenario.name}: spots needs a list for each of the panel's {count} bypass diodes, "
            f"with at most {cells} cells in each"
        )


def curve_at(
    project: Project, scenario: Scenario, time_s: float, plant: Plant | str = CAREFUL
) -> IvCurve:
    """The plant's I-V curve at a moment of a scenario, from 0 V to just past open circuit."""
    plant = find_plant(plant)
    for event in sorted(scenario.events, key=lambda event: event.time_s):
        if event.time_s <= time_s:
            plant = plant.changed(**event.changes)
    source = Source(project.panel, scenario, project.config.converter.tick_hz)
    voltage, current, p_mp, v_mp = source.curves(plant, np.array([time_s]))[0]
    shown = slice(np.count_nonzero(current > 0) + 1)
    return IvCurve(voltage[shown], current[shown], p_mp, v_mp)
