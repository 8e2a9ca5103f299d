"""What `mpptgen sim` prints."""

from typing import TYPE_CHECKING, Any

from mpptgen.cli import shell

if TYPE_CHECKING:
    from enum import Enum

    from mpptgen.config import Config
    from mpptgen.sim import Repeats, Result

MOST_RUNS_LISTED = 30
MOST_TIMES_LISTED = 100  # of one cause in one run; --json has them all


def row(tracker: str, result: "Result", config: "Config") -> dict[str, Any]:
    figures = (
        "efficiency", "global_efficiency", "standard_error", "scores", "simulated_s",
        "available_wh", "harvested_wh", "delivered_wh", "peak_v_out", "peak_i_inductor",
        "peak_v_pv", "peak_i_reverse", "settling_s", "ripple_w", "margin",
    )  # fmt: skip
    return {
        "tracker": tracker,
        **{key: getattr(result, key) for key in figures},
        "runs": {name: run.efficiency for name, run in result.runs.items()},
        "trips": [
            {"run": run, "time_s": trip.time_s, "fault": _name(trip.fault)}
            for run, trip in result.trips
        ],
        "state": _name(result.state),
        "fault": _name(result.fault),
        "over_trip_level": result.over_trip_level(config),
    }


def incidents(results: dict[str, "Result"], config: "Config") -> list[str]:
    """Trips, the final state and high peaks. In a ranking, only of trackers that had any."""
    lines = []
    for tracker, result in results.items():
        times: dict[tuple[str, str], list[str]] = {}
        for run, trip in result.trips:
            times.setdefault((run, _words(trip.fault)), []).append(f"{trip.time_s:.3f}")
        found = [
            f"Tripped in {run}: {cause} at {', '.join(at[:MOST_TIMES_LISTED])} s"
            + (f", and {more} more times" if (more := len(at) - MOST_TIMES_LISTED) > 0 else "")
            for (run, cause), at in times.items()
        ]
        found += [f"Above a trip level: {peak}" for peak in result.over_trip_level(config)]
        cause = f" (last trip: {_words(result.fault)})" if result.fault else ""
        ending = f"Final state: {_words(result.state)}{cause}{'' if times else ', with no trips'}"
        if len(results) == 1:
            lines += [*found, ending]
        elif found or _name(result.state) != "running":
            lines += ["", f"{tracker}:", *(f"  {line}" for line in (*found, ending))]
    return lines


def _name(code: "Enum | None") -> str:
    return "none" if code is None else code.name.lower()


def _words(code: "Enum | None") -> str:
    return _name(code).replace("_", " ")


def details(tracker: str, plant: str, result: "Result") -> list[str]:
    runs = {name: run.efficiency for name, run in result.runs.items()}
    listed = runs if len(runs) <= MOST_RUNS_LISTED and result.standard_error is None else {}
    lines = [
        f"{tracker} on {result.suite.name}: {result.simulated_s:,.6g} s simulated, {plant} plant"
    ]
    for column, shares in (("run", listed), ("score", result.scores)):
        if len(shares) > 1:
            rows = ((name, f"{100 * share:.4f}") for name, share in shares.items())
            lines += ["", shell.table((column, "efficiency %"), rows)]
    error = "" if result.margin is None else f" ± {100 * result.margin:.4f}"
    return [
        *lines,
        "",
        f"Tracking efficiency: {100 * result.efficiency:.4f}{error} %" + _out_of_reach(result),
        f"Energy: {_energy(result.available_wh)} available, {_energy(result.harvested_wh)} "
        f"harvested, {_energy(result.delivered_wh)} delivered",
        f"Settling to 2 %: {_settling(result)}; ripple: {result.ripple_w:.3g} W from peak to peak",
        f"Peaks: {result.peak_v_out:.1f} V at the output, "
        f"{result.peak_i_inductor:.1f} A in the inductor, {result.peak_v_pv:.1f} V at the panel"
        + (f", {result.peak_i_reverse:.2f} A backwards" if result.peak_i_reverse > 0.005 else ""),
    ]


def _out_of_reach(result: "Result") -> str:
    if result.efficiency - result.global_efficiency < 5e-7:
        return ""
    return (
        f" of what the stage can reach; {100 * result.global_efficiency:.4f} % of the global "
        "maximum, which at times lies below the battery's voltage"
    )


def ranking(results: dict[str, "Result"]) -> list[str]:
    best = next(iter(results.values()))
    headline, *others = best.scores
    errors = ["±"] if best.standard_error is not None else []
    rows = (
        [
            name,
            *(f"{100 * (1 - result.scores[score]):.4f}" for score in (*others, headline)),
            *(f"{100 * (result.margin or 0):.4f}" for _ in errors),
            _energy(result.harvested_wh),
            _settling(result),
            f"{result.ripple_w:.3g} W",
        ]
        for name, result in results.items()
    )
    return [
        f"Energy lost in %, of {_energy(best.available_wh)} available",
        shell.table(
            ("tracker", *others, headline, *errors, "harvested", "settling", "ripple"), rows
        ),
    ]


def standings(repeats: "Repeats") -> list[str]:
    rows = (
        (
            s.tracker,
            f"{100 * (1 - s.efficiency):.4f} ± {100 * s.efficiency_margin:.4f}",
            ""
            if s.p_value is None
            else f"{100 * s.behind_best:.4f} ± {100 * s.behind_best_margin:.4f}",
            "" if s.p_value is None else f"{s.p_value:.2g}",
        )
        for s in repeats.standings
    )
    return [
        "",
        f"Over {len(repeats.by_seed)} seeds, with 95 % confidence intervals, and paired t-tests "
        "against the best",
        shell.table(("tracker", "lost %", "behind the best %", "p"), rows, name="repeats"),
    ]


def _settling(result: "Result") -> str:
    return "never" if result.settling_s is None else f"{result.settling_s:.3f} s"


def _energy(energy_wh: float) -> str:
    return f"{energy_wh / 1000:#.6g} kWh" if energy_wh >= 1000 else f"{energy_wh:#.6g} Wh"
