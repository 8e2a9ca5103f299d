"""Find a scenario by its name or its file."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from mpptgen.errors import InputError, suggestion
from mpptgen.project import Project
from mpptgen.sim.plant.catalog import CAREFUL
from mpptgen.sim.plant.parameters import Plant
from mpptgen.sim.scenarios.en50530 import en50530
from mpptgen.sim.scenarios.families import FAMILIES, SCORED_S, SETTLE_S, families
from mpptgen.sim.scenarios.files import read_scenario
from mpptgen.sim.scenarios.patterns import PATTERNS, pattern
from mpptgen.sim.scenarios.records import brightest, day, record
from mpptgen.sim.scenarios.sampling import LEAD_IN_S, WINDOW_S, WINDOWS, sampled
from mpptgen.sim.scenarios.scenario import Scenario, Suite, constant

if TYPE_CHECKING:
    from mpptgen.tables import TableOptions

SCENARIOS = ("families", *FAMILIES, "constant", "day", "en50530", *PATTERNS)
MAX_SCORED_S = 7 * 86_400
LONGEST_FULL_RATE_S = WINDOWS * (LEAD_IN_S + WINDOW_S)  # what a sample would cost


def find_scenario(
    project: Project, name: str | Path = "families", seed: int = 0, duration_s: float | None = None
) -> Suite:
    """One of `SCENARIOS`, or a TOML file.

    `duration_s` is the scored time of a family, a pattern or `constant`, or of `day` about its
    brightest moment; it ends the others' runs early.
    """
    _check_duration(duration_s)
    key, scored_s = str(name).strip().lower(), duration_s or SCORED_S
    if key in FAMILIES or key == "families":
        return FAMILIES.get(key, families)(project.panel, seed, scored_s, SETTLE_S)
    if key == "constant":
        steady = constant(duration_s=SETTLE_S + (duration_s or 60), holds_charge=True)
        return _alone(replace(steady, settle_s=SETTLE_S))
    if key in PATTERNS:
        return _alone(pattern(project.panel, key, duration_s or 60, SETTLE_S))
    if key == "day":
        return _alone(brightest(day(project), duration_s) if duration_s else day(project))
    if key == "en50530":
        suite = en50530()
    elif Path(name).suffix or Path(name).is_file():
        suite = _alone(read_scenario(name))
    else:
        raise InputError(f"no scenario is called {name}; {suggestion(key, SCENARIOS)}")
    if duration_s:
        ended = (scenario.until(scenario.settle_s + duration_s) for scenario in suite.scenarios)
        return replace(suite, scenarios=tuple(ended))
    return suite


def weather_scenario(
    project: Project,
    paths: Sequence[Path] = (),
    options: TableOptions | None = None,
    plant: Plant | str = CAREFUL,
    *,
    seed: int = 0,
    full_rate: bool = False,
    duration_s: float | None = None,
) -> Suite:
    """Weather files, or the built-in year. Past about six hours it is sampled, unless `full_rate`.

    With `duration_s`, only that much about the brightest moment is run, at full rate.
    """
    from mpptgen.weather import read_weather

    _check_duration(duration_s)
    whole, notes = record(project, read_weather(paths, options))
    if duration_s and SETTLE_S + duration_s < whole.duration_s:
        suite = _alone(brightest(whole, duration_s))
        notes += (f"Only {duration_s:g} s about the record's brightest moment are scored.",)
    elif full_rate or whole.duration_s <= LONGEST_FULL_RATE_S:
        suite = _alone(replace(whole, settle_s=min(SETTLE_S, whole.duration_s / 2)))
    else:
        suite = sampled(project, whole, plant, seed)
    return replace(suite, notes=(*notes, *suite.notes))


def _check_duration(duration_s: float | None) -> None:
    if duration_s is not None and not 0.01 <= duration_s <= MAX_SCORED_S:
        raise InputError(
            f"the duration must be from 0.01 to {MAX_SCORED_S:,} s, not {duration_s:g}"
        )


def _alone(scenario: Scenario) -> Suite:
    return Suite.mean_of(scenario.name, [scenario])
