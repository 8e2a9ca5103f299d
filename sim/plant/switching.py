"""The losses that the averaged circuit leaves out: edges, gates, the core, and the true parts."""

from functools import lru_cache

import numpy as np

from mpptgen.config import Config
from mpptgen.config.section import Section
from mpptgen.hardware.stages import stage_of
from mpptgen.losses import PartValues, losses, part_values, rated_point, total_w
from mpptgen.panel import Panel
from mpptgen.project import Project
from mpptgen.sim.physics.curves import Floats
from mpptgen.sim.plant.parameters import Plant

_SECTIONS = ("converter", "battery", "sensors", "limits", "parts")
_SHARES = np.r_[0, np.geomspace(1e-3, 2, 60)]  # of the rated power


def further_loss_w(project: Project, plant: Plant, power_w: float) -> float:
    """The report's losses at this power from the panel, less those that `plant` has had."""
    sections = tuple(getattr(project.config, name) for name in _SECTIONS)
    powers_w, further_w, *per_mohm = _table(sections, project.panel)
    had_w = np.dot((plant.c_in_esr_mohm, plant.c_out_esr_mohm), per_mohm)
    return float(np.interp(power_w, powers_w, further_w - had_w))


@lru_cache(maxsize=16)
def _table(sections: tuple[Section, ...], panel: Panel) -> tuple[Floats, ...]:
    config = Config().model_copy(update=dict(zip(_SECTIONS, sections, strict=True)))
    stage = stage_of(config, panel)
    periods, bare = rated_point(stage, _SHARES), PartValues._make([0.0] * len(PartValues._fields))
    further_w = total_w(losses(periods, part_values(stage))) - total_w(losses(periods, bare))
    per_mohm = (periods.capacitor_rms_a(side) ** 2 / 1000 for side in (0, 1))
    return periods.power_w, further_w, *per_mohm
