"""Convergence curves and box plots, of the study's first net."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from mpptgen.optimizers import OPTIMIZERS
from mpptgen.plotting import new_figure
from mpptgen.studies.optimizers.analysis import column
from mpptgen.studies.optimizers.runs import curve_evaluations
from mpptgen.studies.runner import Record, grouped

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot_convergence(runs: Sequence[Record]) -> Figure:
    """The median training error against the evaluations spent: a panel for each population."""
    net = runs[0]["net"]
    names = list(OPTIMIZERS | grouped(runs, "optimizer"))
    populations = grouped(grouped(runs, "net")[net], "population")
    figure, axes = new_figure(1, len(populations), (2 + 3.6 * len(populations), 4.8), sharey=True)
    for axis, (population, group) in zip(axes, populations.items(), strict=True):
        for name, repeats in grouped(group, "optimizer").items():
            spent = curve_evaluations(population, float(column(repeats, "evaluations").mean()))
            index = names.index(name)
            style = {"color": f"C{index % 10}", "linestyle": "-" if index < 10 else "--"}
            if name not in OPTIMIZERS:
                style |= {"linestyle": "-", "marker": "o", "markersize": "3"}
            axis.loglog(spent, np.median(column(repeats, "curve"), axis=0), label=name, **style)
        title = f"{net}, {population} agents, {group[0]['generations']} generations"
        axis.set(title=title, xlabel="evaluations")
    axes[0].set_ylabel("median training MSE")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside right upper", frameon=False)
    return figure


def plot_errors(
    runs: Sequence[Record], equal_budget_runs: Sequence[Record], baselines: Sequence[Record]
) -> Figure:
    """Test errors over all populations: by the paper's generations, and at equal evaluations."""
    net, budget = equal_budget_runs[0]["net"], equal_budget_runs[0]["evaluations"]
    figure, (left, right) = new_figure(1, 2, (12.5, 4.8), sharey=True)
    _boxes(left, grouped(runs, "net")[net], f"{net}, equal generations")
    _boxes(right, equal_budget_runs, f"{net}, {budget:,} evaluations each")
    medians = {row["baseline"]: row["test_median"] for row in baselines}
    for axis in (left, right):
        for name, color in (("random search", "C3"), ("least-squares plane", "C2")):
            axis.axhline(medians[name], color=color, linestyle="--", label=name)
    left.set(ylabel="test MSE", yscale="log")
    figure.legend(*left.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


def _boxes(axis: Any, runs: Sequence[Record], title: str) -> None:
    errors = {name: column(group, "test_mse") for name, group in grouped(runs, "optimizer").items()}
    names = sorted(errors, key=lambda name: float(np.median(errors[name])))
    axis.boxplot([errors[name] for name in names], tick_labels=names, flierprops={"markersize": 3})
    axis.tick_params(axis="x", labelrotation=45)
    axis.set_title(title)
