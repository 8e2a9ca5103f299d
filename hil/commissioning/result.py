"""What a commissioning found, beside the config, and the file of values to adopt."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mpptgen._support.files import write_atomic
from mpptgen._support.tabular import Tabular
from mpptgen.hil.commissioning.checklist import BenchCheck

if TYPE_CHECKING:
    import pandas as pd


class MeasuredValue(NamedTuple):
    name: str  # with its unit; a key of the config if it has a `section`
    value: float | None  # None: the captures do not settle it
    uncertainty: float  # two sigma
    config: float | None = None
    section: str = ""
    remark: str = ""


@dataclass(frozen=True, repr=False)
class Commissioning(Tabular):
    checks: list[BenchCheck]
    values: list[MeasuredValue]  # none if it stopped before the step responses
    file: Path | None  # of the values to adopt
    trip_file: Path | None  # the capture of a trip that stopped it

    @property
    def passed(self) -> bool:
        return all(check.verdict != "stop" for check in self.checks)

    @property
    def measured(self) -> dict[str, float]:
        return {each.name: each.value for each in self.values if each.value is not None}

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        frame = pd.DataFrame(self.values, columns=MeasuredValue._fields)
        return frame.drop(columns=["section", "remark"])

    def _headline(self) -> str:
        if not self.passed:
            last = self.checks[-1]
            return f"Stopped at {last.name}: {last.found}. {last.advice}"
        notes = [check.name for check in self.checks if check.verdict == "note"]
        return f"Passed, with notes on {', '.join(notes)}." if notes else "Passed."


def unused_path(folder: Path, stem: str, *suffixes: str) -> Path:
    """`stem`, or else `stem-2` and so on: a name that is free with each of the suffixes."""
    stems = (folder / (stem if number == 1 else f"{stem}-{number}") for number in count(1))
    free = next(s for s in stems if not any(s.with_suffix(end).exists() for end in suffixes))
    return free.with_suffix(suffixes[0])


def save_values(values: list[MeasuredValue], folder: Path, emulated: bool) -> Path:
    """A new TOML file, so that neither the config nor an earlier file is ever changed."""
    board = "an emulated board" if emulated else "the board"
    lines = [
        f"# Measured on {board} by `mpptgen commission`. To adopt a value, copy its line into the",
        "# same section of your config. Then run `mpptgen run`, and flash again.",
    ]
    for section in sorted({each.section for each in values}, key=lambda name: (not name, name)):
        lines += ["", f"[{section}]" if section else "# Not for the config:"]
        lines += [_line(each) for each in values if each.section == section]
    return write_atomic(unused_path(folder, "measured", ".toml"), "\n".join(lines) + "\n")


def _line(each: MeasuredValue) -> str:
    if each.value is None:
        return f"# {each.name}: not settled"
    remarks = [f"± {each.uncertainty:.2g}" if each.uncertainty else "", each.remark]
    remarks.append("" if each.config is None else f"the config has {each.config:g}")
    setting = f"{each.name} = {each.value:g}  # {'; '.join(filter(None, remarks))}"
    return setting if each.section else f"# {setting}"
