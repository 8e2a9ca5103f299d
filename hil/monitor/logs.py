"""CSV files that only ever grow, so that no earlier measurement is lost."""

import math
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from mpptgen.errors import InputError


def csv_line(cells: Iterable[object]) -> str:
    """Our cells hold no comma or quote. NaN becomes an empty cell."""
    blanked = ("" if isinstance(cell, float) and math.isnan(cell) else cell for cell in cells)
    return ",".join(map(str, blanked)) + "\n"


def check_appendable(path: Path, columns: Sequence[str]) -> None:
    """Refuse a file that cannot be written, or that holds anything but rows of these columns."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        if not os.access(path.parent, os.W_OK):
            raise InputError(f"Cannot write {path}: its folder is read-only.")
        return
    with path.open("r+", encoding="utf-8-sig", errors="replace") as file:
        header = file.readline(1000)
    if header and header.strip() != csv_line(columns).strip():
        raise InputError(f"{path} exists, and holds something else. Choose another name.")
