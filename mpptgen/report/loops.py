"""Bode plots of both loops, and the rows of their table."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np

from mpptgen.margins import LoopMeasurement, worst
from mpptgen.plotting import new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COLOURS = ("#1668b8", "#c2452d", "#d98200")
MOST_SHOWN_DB = 40  # further from 0 dB, a small sine is lost in the noise


def loop_rows(loops: Sequence[LoopMeasurement]) -> list[LoopMeasurement]:
    """The config's own parts, and then the worst tolerance of each operating point."""
    by_point = groupby(loops[1:], key=lambda found: found.point.name.split(";")[0])
    return [loops[0], *(worst(same) for _, same in by_point)]


def law_gap_deg(loops: Sequence[LoopMeasurement]) -> float:
    """How far the measured phase margin is from that of the equations, at most."""
    pairs = ((found.margins, found.predicted_margins) for found in loops)
    gaps = (abs(own.phase_deg - law.phase_deg) for own, law in pairs if law)
    return max((gap for gap in gaps if math.isfinite(gap)), default=0.0)


def plot_loops(loops: Sequence[LoopMeasurement]) -> Figure:
    figure, axes = new_figure(2, 2, size_in=(10, 5.2), sharex="col")
    measured = [found for found in loops if found.measured]
    voltage, charging = (
        [m for m in measured if m.loop == n] for n in ("panel voltage", "charging")
    )
    if voltage:
        chosen = voltage[0], worst(voltage), worst(voltage, "gain_db")
        voltage = list({found.point.name: found for found in chosen}.values())
    for title, shown, (gain_axis, phase_axis) in (
        ("Panel voltage loop, broken at the duty", voltage, axes[0::2]),
        ("Charging loop, broken at its error", charging, axes[1::2]),
    ):
        for found, colour in zip(shown, _COLOURS, strict=False):
            _draw(found, colour, gain_axis, phase_axis)
        gain_axis.axhline(0, color="0.3", linewidth=0.8)
        gain_axis.set(xscale="log", ylabel="gain (dB)", ylim=(-MOST_SHOWN_DB, 1.6 * MOST_SHOWN_DB))
        gain_axis.set_title(title, fontsize=11)
        phase_axis.axhline(-180, color="0.3", linewidth=0.8)
        phase_axis.set(xlabel="frequency (Hz)", ylabel="phase (°)", ylim=(-360, 0))
        phase_axis.set_yticks(range(-360, 1, 90))
        phase_axis.xaxis.set_major_formatter("{x:g}")
        phase_axis.minorticks_off()
        if shown:
            gain_axis.legend(loc="upper right", frameon=False, fontsize="x-small")
    return figure


def _draw(found: LoopMeasurement, colour: str, gain_axis: Any, phase_axis: Any) -> None:
    assert found.measured and found.predicted
    dots = {"marker": "o", "markersize": 3, "linestyle": "none", "label": found.point.name}
    for response, style in ((found.predicted.refined(), {"linewidth": 1}), (found.measured, dots)):
        gain_db = 20 * np.log10(np.abs(response.loop_gain).clip(1e-12))  # a zero is hidden
        phase_deg = np.angle(response.loop_gain, deg=True) % 360 - 360
        hidden = np.abs(gain_db) > MOST_SHOWN_DB
        wraps = (np.abs(np.diff(phase_deg, prepend=phase_deg[0])) > 180) & (style is not dots)
        for axis, values in (
            (gain_axis, gain_db),
            (phase_axis, np.where(wraps, np.nan, phase_deg)),
        ):
            axis.plot(
                response.frequency_hz, np.where(hidden, np.nan, values), color=colour, **style
            )
