"""Search a tracker's settings with a swarm, and keep them only if they win on other weather.

The search goes in rounds of short trials. Each round has new weather, so none is learnt by heart.
"""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

from mpptgen._support.parallel import map_jobs
from mpptgen._support.progress import progress
from mpptgen._support.tabular import Tabular
from mpptgen.control import chosen_tracker, controller_settings
from mpptgen.control.tuned import save_tuning
from mpptgen.errors import InputError
from mpptgen.optimizers import AnyOptimizer, find_optimizer, minimize
from mpptgen.optimizers.search import Floats
from mpptgen.project import Project
from mpptgen.sim import CAREFUL, Plant, find_plant
from mpptgen.toolchain.vetting import vet_tracker
from mpptgen.training import current_model
from mpptgen.tuning.trials import Trial

POPULATION = 10
SCATTER = 0.15  # of each span: the first swarm starts around the defaults
NARROWS = 0.5  # that scatter, over all the rounds
KEPT = 1 / 3  # of a round's candidates, whose mean is the centre of the next
CHECKS, LONGER = 4, 3  # the trials on unseen weather, and their length over that of the search's
FIRST_SEED = 10**6  # far from any that `sim` and `run` will score the result on
MAX_EVALUATIONS = 100_000
MAX_SCORED_S = 86_400
Spans = Mapping[str, tuple[int, int]]


@dataclass(frozen=True, repr=False)
class Tuning(Tabular):
    """The losses, from 0 to 1, are those on weather that the search did not see."""

    tracker: str
    defaults: dict[str, int]
    settings: dict[str, int]  # the defaults, unless the search did better
    default_loss: float
    searched_loss: float
    path: Path

    def to_frame(self) -> pd.DataFrame:
        """A row for each setting."""
        columns = {"default": self.defaults, "kept": self.settings}
        return pd.DataFrame(columns).reset_index(names="setting")

    def _headline(self) -> str:
        default, tuned = (f"{100 * loss:.4f} %" for loss in (self.default_loss, self.searched_loss))
        return f"{self.tracker} loses {default} with its defaults, and {tuned} tuned"


def tune(
    project: Project,
    tracker: str | None = None,
    optimizer: AnyOptimizer = "pso",
    *,
    plant: Plant | str = CAREFUL,
    evaluations: int = 100,
    scored_s: float = 60,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
) -> Tuning:
    """Tune a tracker on the project's hardware, and store the result for `emit` and `sim`."""
    if not POPULATION <= evaluations <= MAX_EVALUATIONS:
        raise InputError(f"evaluations must be from {POPULATION} to {MAX_EVALUATIONS:,}")
    if not 10 <= scored_s <= MAX_SCORED_S or seed < 0:
        raise InputError(f"a run lasts from 10 to {MAX_SCORED_S:,} s, and a seed is 0 or more")
    optimizer, plant = find_optimizer(optimizer), find_plant(plant, seed)
    name = chosen_tracker(project, tracker)
    derived = controller_settings(project, name, {})
    spans = {key: setting.span for key, setting in derived.items() if setting.span}
    if not spans:
        raise InputError(f"{name} has nothing to tune: give its settings a min and a max")
    defaults = {key: derived[key].value for key in spans}
    current_model(project)  # trained here once, and not by every worker
    vet_tracker(project, name)

    rounds = int(math.sqrt(evaluations) / 2)
    seeds = count(FIRST_SEED * (seed + 1))
    trials = [Trial(project, name, next(seeds), scored_s, plant) for _ in range(rounds)]
    unseen = [Trial(project, name, next(seeds), LONGER * scored_s, plant) for _ in range(CHECKS)]
    with progress(f"Tuning {name}", evaluations + 2 * CHECKS * LONGER) as advance:

        def losses(trials: Sequence[Trial], candidates: Sequence[dict[str, int]]) -> Floats:
            jobs = [partial(trial.loss, settings) for settings in candidates for trial in trials]
            found = map_jobs(operator.call, jobs, workers, scheduler)
            advance(len(jobs) * trials[0].scored_s / scored_s)
            return np.asarray(np.reshape(found, (len(candidates), -1)).mean(axis=1))

        searched = defaults
        for done, trial in enumerate(trials):
            budget, scatter = (evaluations + done) // rounds, SCATTER * NARROWS ** (done / rounds)
            score = partial(losses, [trial])
            searched = _round(score, spans, searched, scatter, optimizer, budget, trial.seed)
        default_loss, searched_loss = losses(unseen, [defaults, searched]).tolist()
    settings = searched if searched_loss < default_loss else defaults
    path = save_tuning(project, name, settings)
    return Tuning(name, defaults, settings, default_loss, searched_loss, path)


def _round(
    losses: Callable[[Sequence[dict[str, int]]], Floats],
    spans: Spans,
    centre: Mapping[str, int],
    scatter: float,
    optimizer: AnyOptimizer,
    evaluations: int,
    seed: int,
) -> dict[str, int]:
    """A swarm around `centre`. The very best of a short trial is mostly lucky, so take a mean."""
    lower, upper = np.log(list(spans.values())).T
    offsets = np.random.default_rng(seed).normal(0, scatter, (POPULATION // 2, len(spans)))
    start = np.log(list(centre.values())) + np.r_[offsets, -offsets] * (upper - lower)
    tried: list[tuple[float, Floats]] = []

    def objective(points: Floats) -> Floats:
        found = losses([_settings(spans, point) for point in points])
        tried.extend(zip(found, points, strict=True))
        return found

    minimize(
        objective, lower, upper, optimizer, evaluations=evaluations, population=POPULATION,
        seed=seed, start=np.clip(start, lower, upper),
    )  # fmt: skip
    best_first = [point for _, point in sorted(tried, key=lambda pair: pair[0])]
    return _settings(spans, np.mean(best_first[: math.ceil(KEPT * len(tried))], axis=0))


def _settings(spans: Spans, point: Floats) -> dict[str, int]:
    return {key: round(float(np.exp(x))) for key, x in zip(spans, point, strict=True)}
