"""Which files a forecast reads, and which of their days."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer


def _day(name: str, text: str) -> Any:
    return typer.Option(name, metavar="YYYY-MM-DD", help=text, formats=["%Y-%m-%d"])


Files = Annotated[
    list[Path] | None,
    typer.Argument(metavar="[FILE]...", help="Weather and plant logs. Default: the built-in year."),
]
FirstDay = Annotated[datetime | None, _day("--from", "The first day to read.")]
LastDay = Annotated[datetime | None, _day("--until", "The last day to read.")]
