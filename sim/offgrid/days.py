"""From a design, a weather record and a load to a run of some days."""

from __future__ import annotations

import ctypes
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from mpptgen._support.progress import progress
from mpptgen._support.rendering import firmware_sources
from mpptgen.control import controller_sources
from mpptgen.errors import InputError
from mpptgen.hardware.channels import CHARGE_ALLOWED, TEMP_BATTERY, TEMP_HEATSINK, sample_channels
from mpptgen.hardware.stages import stage_of
from mpptgen.project import Project
from mpptgen.sim.offgrid.loads import load_at
from mpptgen.sim.offgrid.result import MINUTES_PER_DAY, OffGrid
from mpptgen.sim.offgrid.windows import BANK, LIMIT_MA, MINUTE, WINDOW_FUNCTION, System, run_minutes
from mpptgen.sim.physics.curves import Floats
from mpptgen.sim.plant.batteries import (
    CELL_MODELS,
    POLARIZATION_PER_K,
    RESISTANCE_PER_K,
    storage,
    true_cells,
)
from mpptgen.sim.plant.catalog import NOMINAL
from mpptgen.sim.plant.parameters import Plant
from mpptgen.sim.scenarios.records import BUILT_IN_DAY, record
from mpptgen.toolchain.library import host_library

if TYPE_CHECKING:
    from mpptgen.weather import Weather

MAX_DAYS = 366
USUAL_LOAD_SHARE = 0.6  # of the mean available power
BATTERY_LAG_MINUTES, INDOORS_DEGC = 6 * 60, 20.0
DARK_W_M2 = 2.0


def off_grid(
    project: Project,
    weather: Weather | None = None,
    load_w: float | Mapping[float, float] | None = None,
    *,
    days: int = 7,
    first_day: int | None = None,
    state_of_charge: float = 0.5,
    battery_degc: float | None = None,
    plant: Plant = NOMINAL,
) -> OffGrid:
    """Run the charger through `days` of a record, from its `first_day`; or through a June week.

    `load_w` is steady, or watts by the hour at which they begin. Without `battery_degc`, the
    battery follows the air. Of the `plant`, only `battery_cells` and `capacity_scale` count.
    """
    from mpptgen.weather import read_weather

    battery = project.config.battery
    if not battery.chemistry:
        raise InputError("this needs chemistry, cells and capacity_ah under [battery]")
    if not 1 <= days <= MAX_DAYS:
        raise InputError(f"a run off grid lasts from 1 to {MAX_DAYS} days, not {days}")
    plant = plant.changed(battery_charge=state_of_charge, battery_degc=battery_degc or 0)
    if first_day is None:
        first_day = BUILT_IN_DAY if weather is None else 1
    weather = read_weather() if weather is None else weather
    whole, notes = record(project, weather)
    time_s = _minutes_s(whole.duration_s, first_day, days)
    first = weather.frame.index[0]
    hours = first.hour + first.minute / 60 + time_s / 3600

    minutes = np.zeros(len(time_s), MINUTE)
    poa_global, temp_cell, _ = whole.conditions(time_s)
    minutes["available_w"], minutes["efficiency"] = _supply(project, poa_global, temp_cell)
    if load_w is None:
        load_w = float(f"{USUAL_LOAD_SHARE * minutes['available_w'].mean():.2g}")
        notes += (f"No load was given, so it is a steady {load_w:g} W.",)
    minutes["load_w"] = load_at(load_w if isinstance(load_w, Mapping) else {0: load_w}, hours)
    minutes["battery_degc"] = _air_degc(weather, time_s) if battery_degc is None else battery_degc
    _run(project, plant.changed(battery_degc=25), minutes)
    return OffGrid(battery, first_day, minutes, notes)


def _minutes_s(duration_s: float, first_day: int, days: int) -> Floats:
    """The middle of each minute. A record that ends sooner ends the run."""
    start_s = (first_day - 1) * 86_400
    if not 0 <= start_s <= duration_s - 60:
        last_day = int(np.ceil(duration_s / 86_400))
        raise InputError(f"the weather has days 1 to {last_day}, and no minute of day {first_day}")
    count = min(days * MINUTES_PER_DAY, int((duration_s - start_s) / 60))
    return start_s + 30 + 60.0 * np.arange(count)


def _supply(project: Project, poa_global: Floats, temp_cell: Floats) -> tuple[Floats, Floats]:
    """The power that the stage can take from the panel, and the share that it passes on."""
    config, panel, lit = project.config, project.panel, poa_global > DARK_W_M2
    converter, battery_v = config.converter, config.charging.restart_v
    available_w, efficiency = np.zeros(len(lit)), np.ones(len(lit))
    if lit.any():
        floor_v = battery_v / converter.duty_max * (converter.topology == "buck")
        v_pv = np.maximum(panel.key_points(poa_global[lit], temp_cell[lit]).v_mp, floor_v)
        i_pv = panel.diode(poa_global[lit], temp_cell[lit]).current(v_pv)
        i_pv = np.clip(i_pv, 0, config.limits.i_pv_limit_a)
        stage = stage_of(config, panel)
        duty = stage.duty(v_pv, battery_v)
        per_input = 1 / duty if stage.inductor_side == "out" else 1.0
        drop_v = i_pv * per_input * converter.resistance_mohm / 1000
        drop_v += (1 - duty) * converter.diode_drop_v * (not converter.synchronous)
        available_w[lit], efficiency[lit] = (
            v_pv * i_pv,
            np.maximum(1 - drop_v * per_input / v_pv, 0.1),
        )
    return available_w, efficiency


def _air_degc(weather: Weather, time_s: Floats) -> Floats:
    """As a battery in an unheated shed has it."""
    import pandas as pd

    frame = weather.frame
    if "temp_air" not in frame:
        return np.full(len(time_s), INDOORS_DEGC)
    air_degc = np.interp(time_s, (frame.index - frame.index[0]).total_seconds(), frame["temp_air"])
    lagging = pd.Series(air_degc).ewm(alpha=1 / BATTERY_LAG_MINUTES, adjust=False).mean()
    return lagging.to_numpy(float)


def _charger_library(project: Project) -> ctypes.CDLL:
    """The tracker is not run, so it is one that needs no net."""
    sources = controller_sources(project, "voc", {}) | firmware_sources("charger/host")
    names = ("mppt_config.c", *firmware_sources("charger"), "mppt_window.c")
    unit = "".join(sources[name] for name in names if name.endswith(".c"))
    headers = {name: text for name, text in sources.items() if name.endswith(".h")}
    return ctypes.CDLL(str(host_library(headers | {"unit.c": unit})))


def _run(project: Project, plant: Plant, minutes: NDArray[Any]) -> None:
    battery, library = project.config.battery, _charger_library(project)
    stored, cooling_k = storage(battery, plant, holds_charge=False), 25 - minutes["battery_degc"]
    minutes["ohm"] = 1e-3 * battery.resistance_mohm * np.exp(RESISTANCE_PER_K * cooling_k)
    minutes["polarization_ohm"] = stored.ohm * np.exp(POLARIZATION_PER_K * cooling_k)

    memory = np.zeros(ctypes.c_uint32.in_dll(library, "mppt_state_bytes").value, np.uint8)
    library.mppt_window_start(ctypes.c_void_p(memory.ctypes.data))
    channels, readings = sample_channels(project.config), {TEMP_HEATSINK: 25_000, CHARGE_ALLOWED: 1}
    cell, cells = CELL_MODELS[str(battery.chemistry)], true_cells(battery, plant)
    system = System(
        charger=memory.ctypes.data,
        sample=np.array([readings.get(channel, 0) for channel in channels], np.int32),
        thermometer=channels.index(TEMP_BATTERY) if TEMP_BATTERY in channels else -1,
        io=np.zeros(LIMIT_MA + 1, np.int32),
        storage=stored,
        load_off_v=cells * cell.load_off_v,
        load_on_v=cells * cell.load_on_v,
    )
    window = ctypes.cast(library.mppt_window, WINDOW_FUNCTION)
    bank = np.array([(plant.battery_charge, 0.0, True)], BANK)
    with progress("Days off grid", len(minutes)) as advance:
        for first in range(0, len(minutes), MINUTES_PER_DAY):
            run_minutes(window, system, bank, minutes[first : first + MINUTES_PER_DAY])
            advance(MINUTES_PER_DAY)
