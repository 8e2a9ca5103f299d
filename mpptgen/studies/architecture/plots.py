"""Paper 2's figures, and the front of the firmware search."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from mpptgen.plotting import new_figure
from mpptgen.studies.architecture.task import INPUTS, SHADES, ShadedTask
from mpptgen.studies.runner import Record, grouped

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot_data(task: ShadedTask) -> Figure:
    """Figures 3 and 4: the four perturbations, and the correlation matrix."""
    figure, (voltage, current, matrix) = new_figure(1, 3, (14, 4.2))
    for axis, name, label in ((voltage, "v_mp", "Vmp (V)"), (current, "i_mp", "Imp (A)")):
        axis.plot(task.clear[name], ".", color="0.75", markersize=4, label="clear")
        axis.plot(task.shaded[name], ".", markersize=4, label="with shade")
        axis.set(xlabel="row", ylabel=label)
        for start, end, factor in SHADES:
            axis.text((start + end) / 2, 1, f"× {factor}", ha="center", transform=axis.transAxes)
        axis.set_xlim(0, len(task.clear[name]))
    voltage.legend(loc="lower left")

    names = (*INPUTS, "p_mp")
    with np.errstate(invalid="ignore"):  # a constant column has no correlation
        correlation = np.corrcoef([task.shaded[name] for name in names])
    matrix.imshow(correlation, vmin=-1.3, vmax=1.3, cmap="RdBu_r")
    matrix.set(title="correlation")
    matrix.set_xticks(range(len(names)), names, rotation=30)
    matrix.set_yticks(range(len(names)), names)
    matrix.grid(False)
    for (row, column), value in np.ndenumerate(correlation):
        matrix.text(column, row, f"{value:.2f}", ha="center", va="center")
    return figure


def plot_predictions(task: ShadedTask, winners: dict[str, Record]) -> Figure:
    """Figure 6: predicted against actual power on the test part, and the error."""
    figure, axes = _panels(len(winners), rows=2, sharex=True)
    actual_w = task.test["p_mp"]
    for column, (method, outcome) in enumerate(winners.items()):
        power, error = axes[column], axes[column + len(winners)]
        power.axline((0, 0), slope=1, color="0.6", linewidth=1)
        power.plot(actual_w, outcome["test_w"], ".", color="C3", markersize=4)
        power.set_title(method)
        error.plot(actual_w, outcome["test_w"] - actual_w, ".", markersize=4)
        error.set_xlabel("actual power (W)")
    axes[0].set_ylabel("predicted power (W)")
    axes[len(winners)].set_ylabel("error (W)")
    return figure


def plot_convergence(convergence: list[Record]) -> Figure:
    """Figures 7 to 10: the leader's validation scores, and the time spent training."""
    labels = {"mae": "MAE (W)", "mse": "MSE (W²)", "r2": "R²", "training_s": "training time (s)"}
    figure, axes = new_figure(2, 2, (10, 6.5), sharex=True)
    for axis, (key, label) in zip(axes, labels.items(), strict=True):
        for optimizer, path in grouped(convergence, "optimizer").items():
            axis.plot([row[key] for row in path], label=optimizer)
        axis.set(xlabel="iteration", ylabel=label)
        axis.ticklabel_format(useOffset=False)
    axes[0].legend()
    return figure


def plot_neurons(convergence: list[Record], neurons: tuple[int, int]) -> Figure:
    """Figure 11: the leader's layers through each search."""
    paths = grouped(convergence, "optimizer")
    figure, axes = _panels(len(paths), rows=1, sharey=True)
    for axis, (optimizer, path) in zip(axes, paths.items(), strict=True):
        for key in ("layer_1", "layer_2"):
            axis.plot(
                [row[key] for row in path], drawstyle="steps-post", label=key.replace("_", " ")
            )
        axis.set(title=optimizer, xlabel="iteration", ylim=(0, 1.05 * neurons[1]))
    axes[0].set_ylabel("neurons")
    axes[0].legend()
    return figure


def plot_front(rows: list[Record], target: float) -> Figure:
    """Each quantized net's loss against its flash and against its instructions."""
    figure, axes = new_figure(1, 2, (11, 4.5), sharey=True)

    def points(rows: list[Record], cost: str) -> tuple[list[int], list[float]]:
        return [row[cost] for row in rows], [100 * (1 - row["mean_capture"]) for row in rows]

    for axis, cost in zip(axes, ("flash_bytes", "instructions"), strict=True):
        for activation, nets in grouped(rows, "activation").items():
            axis.semilogy(*points(nets, cost), "o", markersize=5, label=activation)
        costs, losses = points(sorted(rows, key=lambda row: row[cost]), cost)
        axis.step(costs, np.minimum.accumulate(losses), "0.4", where="post", label="front")
        axis.axhline(100 * (1 - target), color="C3", linestyle="--", label="target")
        chosen = points([row for row in rows if row["chosen"]], cost)
        axis.plot(*chosen, "ko", markersize=13, fillstyle="none", label="chosen")
        axis.set_xlabel(cost.replace("_", " "))
    axes[0].set_ylabel("mean share of Pmpp lost (%)")
    axes[1].legend()
    return figure


def _panels(columns: int, rows: int, **shared: bool) -> tuple[Figure, list[Any]]:
    return new_figure(rows, columns, (1 + 2.6 * columns, 0.6 + 2.7 * rows), **shared)
