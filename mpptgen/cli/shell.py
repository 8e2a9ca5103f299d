"""The options and the output that all commands share."""

import json
import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mpptgen._support.exhibits import Printed, exhibit

if TYPE_CHECKING:
    from mpptgen.project import Project

ConfigOption = Annotated[
    Path | None,
    typer.Option("--config", metavar="FILE", help="The design. Default: mpptgen.toml, if present."),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object, alone.")]
BoardOption = Annotated[
    str | None,
    typer.Option("--board", metavar="NAME", help="Use this board or board file, not the config's."),
]
TrackerOption = Annotated[
    str | None,
    typer.Option("--tracker", metavar="NAME", help="Use this tracker, not the config's."),
]


def open_project(config: Path | None, board: str | None, tracker: str | None = None) -> "Project":
    """The project of `--config`, with any `--board` and `--tracker` in place of its own."""
    from mpptgen.project import Project

    return Project.open(config).changed(board={"name": board}, tracker={"name": tracker})


def show(result: Mapping[str, Any], as_json: bool, *lines: str, passed: bool = True) -> None:
    """Print `result` as JSON, or `lines` for people. Exit with 1 unless `passed`."""
    document = _plain(result)
    for key, value in document.items():
        if isinstance(value, list) and value and all(isinstance(row, dict) for row in value):
            exhibit(f"{key}-data", [_flat(row) for row in value])
    print(json.dumps(document) if as_json else "\n".join(lines))
    if not passed:
        raise typer.Exit(1)


def note(*lines: str) -> None:
    """Tell the user something on stderr, where it cannot spoil the JSON."""
    for line in lines:
        print(line, file=sys.stderr)


def table(
    header: Sequence[str], rows: Iterable[Sequence[object]], name: str = "table", text: bool = False
) -> str:
    """Lay out a table: its first column, or all `text`, to the left. `--export` saves `name`."""
    align = str.ljust if text else str.rjust
    cells = [[str(cell) for cell in row] for row in (header, *rows)]
    exhibit(name, Printed(cells[0], cells[1:]))
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    lines = ("  ".join([row[0].ljust(first), *map(align, row[1:], widths)]) for row in cells)
    return "\n".join(line.rstrip() for line in lines)


def _flat(row: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """{"test": {"rmse": 1}} becomes {"test.rmse": 1}."""
    flat: dict[str, Any] = {}
    for key, value in row.items():
        name = f"{prefix}{key}"
        flat |= _flat(value, f"{name}.") if isinstance(value, dict) else {name: value}
    return flat


def _plain(value: Any) -> Any:
    """Reduce numpy values and paths to JSON's own types, in which NaN has no place."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if isinstance(value, int | None) else str(value)
