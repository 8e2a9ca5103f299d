"""A board's live readings, as lines for people and as JSON."""

import math
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from mpptgen.hardware.channels import IRRADIANCE
from mpptgen.hil.device.status import BoardStatus

_DECIMALS = {"V": 2, "A": 3, "W": 1, "°C": 1, "": 3}


def display(readings: Iterator[BoardStatus], quiet: bool) -> BoardStatus | None:
    """On a terminal, one line is kept up to date, and a change of condition starts a new one."""
    last = None
    with suppress(KeyboardInterrupt):
        for now in readings:
            if not quiet:
                cells = _cells(now)
                if last is None:
                    print(_line({title: title for title in cells}, "condition"), end="")
                overwrite = sys.stdout.isatty() and last and last.condition == now.condition
                print("\r" if overwrite else "\n", end=_line(cells, now.condition), flush=True)
            last = now
    if not quiet:
        print()
    return last


def status_json(status: BoardStatus) -> dict[str, Any]:
    members = {key: value for key, value in vars(status).items() if key != "readings"}
    names = {key: members[key].name.lower() for key in ("state", "fault", "limit")}
    names["stage"] = None if status.stage is None else status.stage.name.lower()
    flags = {
        key: [str(flag.name).lower() for flag in members[key]] for key in ("warnings", "holds")
    }
    return status.readings | members | names | flags | {"p_pv": status.p_pv}


def _cells(now: BoardStatus) -> dict[str, str]:
    return {
        f"{column.label} {column.unit}".strip(): (
            "-" if math.isnan(column.value) else f"{column.value:.{_DECIMALS[column.unit]}f}"
        )
        for column in now.columns()
        if column.name != IRRADIANCE.quantity
    }


def _line(cells: dict[str, str], condition: str) -> str:
    numbers = (cell.rjust(max(len(title) + 2, 8)) for title, cell in cells.items())
    return f"{''.join(numbers)}  {condition}"
