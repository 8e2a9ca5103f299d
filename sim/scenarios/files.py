"""A user's own scenario, in TOML."""

from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field

from mpptgen.config import read_toml, validate
from mpptgen.config.section import Section
from mpptgen.errors import InputError
from mpptgen.sim.physics.curves import Floats
from mpptgen.sim.plant.catalog import find_plant
from mpptgen.sim.plant.parameters import Plant, merged
from mpptgen.sim.scenarios.scenario import BREAKDOWN_V, MAX_POA_GLOBAL, Event, Scenario
from mpptgen.sim.scenarios.thermal import THERMAL_LAG_S, cell_temperature

MAX_THERMAL_POINTS = 100_000


class Point(Section):
    """A value left out stays as it was at the point before."""

    time_s: float = Field(ge=0)
    poa_global: float = Field(1000.0, le=MAX_POA_GLOBAL)
    temp_cell: float = Field(25.0, ge=-60, le=120)
    temp_air: float | None = Field(None, ge=-60, le=60)
    wind_speed: float = Field(1.0, ge=0, le=100)
    shade: tuple[float, ...] = ()
    spots: tuple[tuple[float, ...], ...] = ()


class StartingPlant(Plant):
    name: str | None = None  # a whole plant, which the other keys change

    def changes(self) -> dict[str, Any]:
        named = {} if self.name is None else find_plant(self.name).model_dump()
        return merged(named, self.model_dump(exclude_unset=True, exclude={"name"}))


class TimedChange(Plant):
    time_s: float = Field(ge=0)


class ScenarioFile(Section):
    format_version: Literal[1] = 1
    name: str = "custom"
    duration_s: float | None = Field(None, gt=0)
    settle_s: float = Field(0.0, ge=0)
    arm_s: float = Field(0.0, ge=0)
    thermal_lag_s: float = Field(THERMAL_LAG_S, ge=0)
    breakdown_v: float = BREAKDOWN_V
    plant: StartingPlant = Field(default_factory=StartingPlant)
    points: list[Point] = Field(default_factory=list)
    events: list[TimedChange] = Field(default_factory=list)


def read_scenario(path: Path | str) -> Scenario:
    path = Path(path)
    file = validate(ScenarioFile, read_toml(path), path)
    try:
        return _scenario(file)
    except InputError as error:
        raise InputError(f"{path}: {str(error).removeprefix(f'{file.name}: ')}") from None


def _scenario(file: ScenarioFile) -> Scenario:
    points = _carried_forward(file.points or [Point(time_s=0)])
    end_s = file.duration_s or points[-1].time_s
    if end_s == 0:
        raise InputError("give duration_s, or a point later than 0 s")
    time_s = np.array([point.time_s for point in points])
    widths = {len(point.shade) for point in points} - {0}
    if len(widths) > 1:
        raise InputError(f"every shade needs as many values; these have {sorted(widths)}")
    unshaded = (1.0,) * max(widths, default=0)

    # Rows keep the file's numbers in any message; a last row holds the values to the end.
    rows = [*points, points[-1]]
    time_s = np.append(time_s, max(end_s, time_s[-1]) + 1)
    scenario = Scenario.of(
        time_s,
        [point.poa_global for point in rows],
        [point.temp_cell for point in rows],
        [point.shade or unshaded for point in rows] if widths else None,
        name=file.name,
        spots=_spots(rows),
        breakdown_v=file.breakdown_v,
    )
    if any(point.temp_air is not None for point in rows):
        scenario = _warmed_by_the_sun(scenario, rows, file.thermal_lag_s)
    events = [Event(0.0, file.plant.changes())]
    events += (
        Event(e.time_s, e.model_dump(exclude_unset=True, exclude={"time_s"})) for e in file.events
    )
    if file.arm_s >= end_s:
        raise InputError(f"arm_s must come before the end, at {end_s:g} s")
    return scenario.between(
        0, end_s, settle_s=file.settle_s, arm_s=file.arm_s, events=tuple(events)
    )


def _spots(points: list[Point]) -> Floats | None:
    """A cell that a point does not list is fully lit."""
    cells = max((len(shares) for point in points for shares in point.spots), default=0)
    if not cells:
        return None
    widths = {len(point.spots) for point in points} - {0}
    if len(widths) > 1:
        raise InputError(f"all spots need as many lists; these have {sorted(widths)}")
    spots = np.ones((len(points), max(widths), cells))
    for row, point in zip(spots, points, strict=True):
        for substring, shares in enumerate(point.spots):
            row[substring, : len(shares)] = shares
    return spots


def _carried_forward(points: list[Point]) -> list[Point]:
    carried = points[:1]
    for point in points[1:]:
        carried.append(carried[-1].model_copy(update=point.model_dump(exclude_unset=True)))
    return carried


def _warmed_by_the_sun(scenario: Scenario, points: list[Point], lag_s: float) -> Scenario:
    temp_air = [point.temp_air for point in points if point.temp_air is not None]
    if len(temp_air) < len(points) or "temp_cell" in points[-1].model_fields_set:
        raise InputError("give either temp_cell, or temp_air from the first point on")
    count = min(int(20 * scenario.duration_s / lag_s), MAX_THERMAL_POINTS) if lag_s else 0
    time_s = np.union1d(scenario.time_s, np.linspace(0, scenario.duration_s, count))
    poa_global, _, shade = scenario.conditions(time_s)
    air = np.interp(time_s, scenario.time_s, temp_air)
    wind = np.interp(time_s, scenario.time_s, [point.wind_speed for point in points])
    temp_cell = cell_temperature(time_s, poa_global, air, wind, lag_s)
    spots = scenario.spots_at(time_s)
    return replace(
        scenario,
        time_s=time_s,
        poa_global=poa_global,
        temp_cell=temp_cell,
        shade=shade,
        spots=spots,
    )
