"""What a board keeps, as JSON and as lines for people."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from mpptgen.cli.shell import table
from mpptgen.hil.device import Device
from mpptgen.hil.monitor.history import EnergyCounters, LogEntry, read_counters, read_log
from mpptgen.hil.monitor.set_points import KeptSetPoint, read_set_points


def read_kept(device: Device, set_points: bool, history: bool) -> tuple[dict[str, Any], list[str]]:
    result, lines = dict[str, Any](), []
    if set_points:
        points = read_set_points(device)
        result["set_points"] = {name: asdict(point) for name, point in points.items()}
        lines += ["", _set_points_text(points)]
    if history:
        log, counters = read_log(device), read_counters(device)
        result |= {"energy": asdict(counters), "log": [asdict(entry) for entry in log]}
        lines += ["", _history_text(counters, log)]
    return result, lines


def _set_points_text(points: Mapping[str, KeptSetPoint]) -> str:
    rows = [
        [name, *(f"{x:.5g}" for x in (p.value, p.built, p.lowest, p.highest))]
        for name, p in points.items()
    ]
    return table(["set point", "value", "built", "lowest", "highest"], rows)


def _history_text(counters: EnergyCounters, log: Sequence[LogEntry]) -> str:
    energy: list[list[object]] = [
        ["today", f"{counters.today_wh:,.1f}", counters.today_peak_w],
        ["yesterday", f"{counters.yesterday_wh:,.1f}", counters.yesterday_peak_w],
        ["total", f"{counters.total_wh:,.1f}", ""],
    ]
    entries = [
        [
            f"{entry.kind}: {entry.cause.replace('_', ' ')}",
            entry.count,
            _span(max(counters.powered_s - entry.powered_s, 0)),
            f"{entry.v_pv:.2f}",
            f"{entry.current:.2f}",
            f"{entry.v_out:.2f}",
        ]
        for entry in log
    ]
    return "\n\n".join(
        [
            f"Day {counters.days + 1}; powered for {_span(counters.powered_s)} in all.",
            table(["energy", "Wh", "peak W"], energy),
            table(["log", "times", "ago", "panel V", "current A", "output V"], entries),
        ]
    )


def _span(seconds: int) -> str:
    for unit, length_s in (("d", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length_s:
            return f"{seconds // length_s} {unit}"
    return f"{seconds} s"
