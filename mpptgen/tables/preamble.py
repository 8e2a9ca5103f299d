"""The values that a file states above its table, such as a site or a sweep's conditions."""

import math
import re
from itertools import pairwise

from mpptgen.tables.cells import lone_number
from mpptgen.tables.sheet import Sheet
from mpptgen.tables.units import is_unit


def statements(sheet: Sheet) -> str:
    """A line for each `name: value`, `name, value, unit`, or name over a row of values."""
    lines = []
    for row, below in pairwise([*filter(any, sheet.preamble), []]):
        cells = [cell for cell in row if cell]
        over_values = len(cells) > 1 and not any(math.isfinite(lone_number(c)) for c in cells)
        lines.append("\t".join(cells))
        lines += [f"{name}\t{text}" for name, text in zip(row, below, strict=False) if over_values]
    return "\n".join(lines)


def stated_values(sheet: Sheet) -> dict[str, float]:
    """Each key is written like a column's title, with any unit in brackets."""
    return {
        f"{name} [{unit}]" if unit else name: lone_number(text)
        for name, text, unit in re.findall(
            r"(?m)^(.{1,80}?)[:=\t][:= \t]*([-+]?[\d.,]+)[ \t]*(.*)", statements(sheet)
        )
        if math.isfinite(lone_number(text)) and (not unit or is_unit(unit))
    }
