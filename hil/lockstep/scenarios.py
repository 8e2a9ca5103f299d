"""What a HIL run takes a board through."""

from pathlib import Path

import numpy as np

from mpptgen.errors import InputError
from mpptgen.panel import Panel
from mpptgen.project import Project
from mpptgen.sim import Scenario, find_scenario

QUICK = "quick"
QUICK_S = 1.0


def quick_scenario(panel: Panel, duration_s: float = QUICK_S) -> Scenario:
    """Start-up in full sun, a step down, a step up, then deep shade on one substring."""
    moments = [0, 0.25, 0.27, 0.38, 0.40, 0.55, 0.60, 1]
    poa_global = [1000, 1000, 300, 300, 800, 800, 800, 800]
    shade = np.ones((len(moments), panel.substrings))
    shade[-2:, 0] = 0.3
    return Scenario.of(np.multiply(moments, duration_s), poa_global, 40, shade, name=QUICK)


def chosen_scenarios(
    project: Project, scenario: Scenario | str | Path, duration_s: float | None, seed: int
) -> list[Scenario]:
    if duration_s is not None and not 0.01 <= duration_s <= 86_400:
        raise InputError(f"The duration must be from 0.01 to 86,400 s, not {duration_s:g}.")
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")
    if isinstance(scenario, Scenario):
        parts = [scenario]
    elif str(scenario).lower() == QUICK:
        return [quick_scenario(project.panel, duration_s or QUICK_S)]
    else:
        parts = list(find_scenario(project, scenario, seed, duration_s).scenarios)
    if duration_s is None:
        return parts
    return [
        part.between(part.settle_s, min(part.settle_s + duration_s, part.duration_s))
        for part in parts
    ]
