"""Figures of runs, of suites, and of trackers side by side."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from mpptgen.plotting import new_figure, plain
from mpptgen.sim.physics.curves import Floats
from mpptgen.sim.scores.result import Result
from mpptgen.sim.scores.run import Run, Trace

if TYPE_CHECKING:
    from matplotlib.figure import Figure

REFERENCE = {"color": "0.72", "linewidth": 2.4}
LOWEST_LOSS_PERCENT = 1e-3
MARKERS = "os^vD"


def plot_result(result: Result, title: str = "") -> Figure:
    """The traces of the runs, end to end; for a sample of a long record, the loss of each."""
    runs = list(result.runs.values())
    figure = _plot_sample(runs) if result.suite.stands_for_j else plot_runs(runs)
    heading = f"{title}, {result.suite.name}" if title else result.suite.name
    figure.suptitle(plain(f"{heading}: efficiency {100 * result.efficiency:.4f} %"))
    return figure


def plot_runs(runs: Sequence[Run]) -> Figure:
    """Power, voltage, output and lost energy. The unscored start of each run is shaded."""
    return _plot_traces({"harvested": runs})


def plot_overlay(results: Mapping[str, Result]) -> Figure:
    """The traces of several trackers through one suite, one over another."""
    figure = _plot_traces({name: list(result.runs.values()) for name, result in results.items()})
    figure.suptitle(plain(next(iter(results.values())).suite.name))
    return figure


def _end_to_end(runs: Sequence[Run], starts_s: Floats) -> tuple[Trace, Floats]:
    """One trace with a gap after each run, and the scored energy that has been lost so far."""
    columns, lost_j, earlier_j = [], [], 0.0
    for start_s, run in zip(starts_s, runs, strict=False):
        trace, gap = run.trace, np.full((len(run.trace), 1), np.nan)
        columns += [np.array([*replace(trace, time_s=trace.time_s + start_s).values()]), gap]
        missed_j = trace.available_j - trace.harvested_j
        unscored_j = np.interp(run.scenario.settle_s, trace.time_s, missed_j)
        scored_j = np.where(trace.time_s > run.scenario.settle_s, missed_j - unscored_j, 0)
        lost_j += [earlier_j + scored_j, gap[0]]
        earlier_j += run.available_j - run.harvested_j
    return Trace(*np.hstack(columns)), np.concatenate(lost_j)


def _plot_traces(runs_of: Mapping[str, Sequence[Run]]) -> Figure:
    figure, axes = new_figure(4, size_in=(10, 8.5), sharex=True, height_ratios=[3, 3, 2, 2])
    power, _, _, loss = axes
    scenarios = [run.scenario for run in next(iter(runs_of.values()))]
    starts_s = np.cumsum([0.0, *(scenario.duration_s for scenario in scenarios)])
    per_s, unit = (1 / 3600, "h") if starts_s[-1] > 7200 else (1.0, "s")
    for (start_s, scenario), axis in product(zip(starts_s, scenarios, strict=False), axes):
        span = (start_s * per_s, (start_s + scenario.settle_s) * per_s)
        axis.axvspan(*span, color="0.93", linewidth=0, zorder=0)
    for number, (name, runs) in enumerate(runs_of.items()):
        whole, lost_j = _end_to_end(runs, starts_s)
        if number == 0:
            for axis, best in zip(axes, (whole.p_mp, whole.v_mp), strict=False):
                axis.plot(whole.time_s * per_s, best, label="the best in reach", **REFERENCE)
        style = {"color": f"C{number % 10}", "linestyle": "--" if number > 9 else "-"}
        for axis, values in zip(axes, (whole.p_pv, whole.v_pv, whole.v_out, lost_j), strict=True):
            axis.plot(whole.time_s * per_s, values, label=plain(name), linewidth=0.8, **style)
    labels = ("power (W)", "voltage (V)", "output (V)", "lost in tracking (J)")
    for axis, label in zip(axes, labels, strict=True):
        axis.set_ylabel(label)
        axis.ticklabel_format(useOffset=False)
    power.legend(loc="lower right", bbox_to_anchor=(1, 0.97), ncols=6, frameon=False)
    loss.set(xlabel=f"time ({unit})", xlim=(0, starts_s[-1] * per_s))
    return figure


def plot_ranking(results: Mapping[str, Result]) -> Figure:
    """The energy that each tracker loses: a bar for the whole, and a mark for each other score."""
    suite = next(iter(results.values())).suite
    figure, (axis,) = new_figure(size_in=(9, 1.6 + 0.42 * len(results)))
    rows = np.arange(len(results))
    headline, *others = suite.scores
    losses = {
        score: _loss_percent([result.scores[score] for result in results.values()])
        for score in suite.scores
    }
    axis.barh(rows, losses[headline], height=0.7, color="0.8", label=plain(headline))
    for marker, score in zip(MARKERS * len(others), others, strict=False):
        axis.plot(losses[score], rows, marker, markersize=5, label=plain(score))
    axis.set_yticks(rows, [plain(name) for name in results])
    totals = axis.secondary_yaxis("right")
    totals.set_yticks(rows, [f"{100 * (1 - r.efficiency):#.3g} %" for r in results.values()])
    totals.spines["right"].set_visible(False)
    totals.tick_params(length=0)
    axis.invert_yaxis()
    axis.set(xscale="log", xlabel="energy lost against the global maximum (%)")
    axis.set_xlim(left=min(loss.min() for loss in losses.values()) / 2)
    axis.xaxis.set_major_formatter("{x:g}")
    axis.set_title(plain(f"Trackers ranked: {suite.name}"))
    if others:
        figure.legend(loc="outside lower center", ncols=len(losses), frameon=False)
    return figure


def _plot_sample(runs: Sequence[Run]) -> Figure:
    figure, (axis,) = new_figure()
    power_w = [run.available_j / (run.scenario.duration_s - run.scenario.settle_s) for run in runs]
    axis.semilogy(power_w, _loss_percent([run.efficiency for run in runs]), "o", markersize=3)
    axis.set(xlabel="available power in each sampled stretch (W)", ylabel="energy lost (%)")
    axis.yaxis.set_major_formatter("{x:g}")
    return figure


def _loss_percent(efficiencies: Sequence[float]) -> Any:
    return np.maximum(100 * (1 - np.array(efficiencies)), LOWEST_LOSS_PERCENT)
