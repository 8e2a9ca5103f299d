"""Trackers over several seeds: means with confidence intervals, and paired tests."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mpptgen._support.statistics import holm
from mpptgen._support.tabular import Tabular
from mpptgen.sim.scenarios.scenario import Suite
from mpptgen.sim.scores.result import Result

if TYPE_CHECKING:
    import pandas as pd

CONFIDENCE = 0.95


class Standing(NamedTuple):
    """One tracker. Each `_margin` is half of a confidence interval, by Student's t."""

    tracker: str
    efficiency: float
    efficiency_margin: float
    behind_best: float  # the mean of its gap to the best tracker on the same seed
    behind_best_margin: float
    p_value: float | None  # of the paired t-test against the best, with Holm's correction


@dataclass(frozen=True, repr=False)
class Repeats(Tabular):
    by_seed: Mapping[int, Mapping[str, Result]]

    def efficiencies(self, tracker: str) -> list[float]:
        return [results[tracker].efficiency for results in self.by_seed.values()]

    @property
    def standings(self) -> list[Standing]:
        """The best comes first."""
        from scipy import stats

        found = {
            name: np.array(self.efficiencies(name)) for name in next(iter(self.by_seed.values()))
        }
        names = sorted(found, key=lambda name: -found[name].mean())
        values = np.array([found[name] for name in names])
        gaps, freedom = values[0] - values, len(self.by_seed) - 1
        errors, gap_errors = (x.std(axis=1, ddof=1) / np.sqrt(freedom + 1) for x in (values, gaps))
        t_values = gaps.mean(axis=1) / np.maximum(gap_errors, 1e-100)
        p_values = [None, *holm(2 * stats.t.sf(t_values[1:], freedom))]
        t = stats.t.ppf((1 + CONFIDENCE) / 2, freedom)
        table = np.column_stack(
            [values.mean(axis=1), t * errors, gaps.mean(axis=1), t * gap_errors]
        )
        return [
            Standing._make((n, *row, p))
            for n, row, p in zip(names, table.tolist(), p_values, strict=True)
        ]

    @property
    def results(self) -> dict[str, Result]:
        """Each tracker's runs of all seeds as one result, whose scores are the means."""
        return {standing.tracker: self._joined(standing.tracker) for standing in self.standings}

    def _joined(self, tracker: str) -> Result:
        runs, stands_for_j, share = {}, {}, 1 / len(self.by_seed)
        scores: dict[str, dict[str, float]] = {}
        for seed, results in self.by_seed.items():
            suite = results[tracker].suite
            for name, run in results[tracker].runs.items():
                key = f"{name}, seed {seed}"
                runs[key] = replace(run, scenario=replace(run.scenario, name=key))
                if suite.stands_for_j:
                    stands_for_j[key] = share * suite.stands_for_j[name]
                for score, weights in suite.scores.items():
                    scores.setdefault(score, {})[key] = share * weights.get(name, 0.0)
        scenarios = tuple(run.scenario for run in runs.values())
        return Result(Suite(suite.name, scenarios, scores, stands_for_j or None, suite.notes), runs)

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        return pd.DataFrame(self.standings)

    def _headline(self) -> str:
        return f"{len(self.by_seed)} seeds; a margin is half of a {CONFIDENCE:.0%} interval"
