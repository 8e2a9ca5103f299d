"""From single runs to the paper's tables, and to the comparisons that it leaves out."""

from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import Any

import numpy as np

from mpptgen._support.statistics import holm
from mpptgen.nets import Array
from mpptgen.studies.optimizers import published
from mpptgen.studies.runner import Record, grouped

PARTS = ("train", "test")


def column(records: Iterable[Record], key: str) -> Array:
    return np.array([record[key] for record in records], np.float64)


def cells(runs: Sequence[Record]) -> list[Record]:
    """Tables 1 to 3: a row for each optimizer, net and population, with the paper's if any."""
    rows = []
    for cell, group in grouped(runs, "optimizer", "net", "population").items():
        row = {key: group[0][key] for key in ("optimizer", "net", "population", "generations")}
        row |= {"runs": len(group), "evaluations": float(column(group, "evaluations").mean())}
        paper = published.ERRORS.get(cell)
        figures = {f"paper_{key}": getattr(paper, key, None) for key in published.Errors._fields}
        rows.append(row | _statistics(group) | figures)
    return rows


def best_cells(rows: Sequence[Record], part: str) -> list[Record]:
    """Table 4 or 5: each optimizer's best net and population, and the paper's choice."""
    table = []
    for optimizer, group in grouped(rows, "optimizer").items():
        best = min(group, key=itemgetter(f"{part}_mean"))
        ours = (best["net"], best["population"], best[f"{part}_mean"], best[f"{part}_std"])
        paper = _published_best(optimizer, part)
        keys = ("net", "population", "mean", "std")
        table.append(
            {"optimizer": optimizer, "evaluations": best["evaluations"]}
            | dict(zip(keys, ours, strict=True))
            | {f"paper_{key}": value for key, value in zip(keys, paper, strict=True)}
        )
    return table


def ranking(best_train: Sequence[Record], best_test: Sequence[Record]) -> list[Record]:
    """Table 6: the ranks of the best train and test errors, and their sum; the winner first."""
    ranks = [column(best, "mean").argsort().argsort() + 1 for best in (best_train, best_test)]
    table = []
    for best, train, test in zip(best_train, *ranks, strict=True):
        paper = published.RANKS.get(best["optimizer"])
        table.append(
            {
                "optimizer": best["optimizer"],
                "train_rank": int(train),
                "test_rank": int(test),
                "score": int(train + test),
                "paper_train_rank": paper and paper[0],
                "paper_test_rank": paper and paper[1],
                "paper_score": paper and sum(paper),
            }
        )
    return sorted(table, key=itemgetter("score", "test_rank"))


def rank_correlation(table: Sequence[Record], key: str) -> float | None:
    """Spearman's, between our column and the paper's; None if too few rows are in both."""
    from scipy.stats import spearmanr

    shared = [row for row in table if row[f"paper_{key}"] is not None]
    ours, theirs = column(shared, key), column(shared, f"paper_{key}")
    if len(shared) < 3 or np.ptp(ours) == 0 or np.ptp(theirs) == 0:
        return None
    return float(spearmanr(ours, theirs).statistic)


def equal_budget_ranking(runs: Sequence[Record]) -> tuple[list[Record], float | None]:
    """The optimizers by mean rank of test error, and Friedman's p for "they are all alike".

    Runs with one seed and population start from the same agents, so the tests are paired. `p` is
    that of Wilcoxon's signed-rank test against the winner, with Holm's correction.
    """
    from scipy.stats import friedmanchisquare, rankdata, wilcoxon

    groups = grouped(runs, "optimizer")
    errors = np.array([column(group, "test_mse") for group in groups.values()])
    mean_ranks = rankdata(errors, axis=0).mean(axis=1)
    winner, *others = mean_ranks.argsort(kind="stable")
    gaps = np.log(errors[others] / errors[winner])
    p_values = holm([float(wilcoxon(gap).pvalue) if gap.any() else 1.0 for gap in gaps])
    names = list(groups)
    table = [
        {"optimizer": names[i], "mean_rank": float(mean_ranks[i]), "p": p}
        | _statistics(groups[names[i]])
        for i, p in zip([winner, *others], [None, *p_values], strict=True)
    ]
    testable = len(errors) >= 3 and gaps.any()
    return table, float(friedmanchisquare(*errors).pvalue) if testable else None


def baselines(runs: Sequence[Record]) -> list[Record]:
    groups = grouped(runs, "baseline")
    return [{"baseline": name} | _statistics(group) for name, group in groups.items()]


def _published_best(optimizer: str, part: str) -> tuple[Any, ...]:
    """The paper's Tables 4 and 5 both show the cell with the lowest training error."""
    tried = {cell: errors for cell, errors in published.ERRORS.items() if cell[0] == optimizer}
    if not tried:
        return (None,) * 4
    cell = min(tried, key=lambda cell: tried[cell].train_mean)
    return (*cell[1:], getattr(tried[cell], f"{part}_mean"), getattr(tried[cell], f"{part}_std"))


def _statistics(runs: Sequence[Record]) -> Record:
    statistics: Record = {}
    for part in PARTS:
        errors = column(runs, f"{part}_mse")
        statistics[f"{part}_mean"] = float(errors.mean())
        statistics[f"{part}_std"] = float(errors.std(ddof=1)) if len(runs) > 1 else None
    return statistics | {"test_median": float(np.median(column(runs, "test_mse")))}
