"""A module's key points at several irradiances and temperatures, one condition a row."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from mpptgen.errors import InputError
from mpptgen.panel.measured.conditions import CONDITIONS
from mpptgen.panel.model import Array, KeyPoints
from mpptgen.tables import TableOptions
from mpptgen.tables.reader import read_sheet
from mpptgen.tables.sheet import Sheet

_FEWEST_ROWS = 3
_LEAST_IRRADIANCE = 20
_MOST_ROUNDING = 0.05


@dataclass(frozen=True)
class Matrix:
    poa_global: Array
    temp_cell: Array
    points: KeyPoints
    notes: list[str] = field(default_factory=list)

    def only(self, rows: slice | NDArray[np.bool_]) -> "Matrix":
        points = KeyPoints(*(values[rows] for values in self.points))
        return Matrix(self.poa_global[rows], self.temp_cell[rows], points, self.notes)


def read_matrix(sheet: Sheet, options: TableOptions) -> Matrix:
    """Either of Imp and Pmp follows from the other."""
    table = read_sheet(sheet, [*CONDITIONS, "i_sc", "v_oc", "v_mp"], options, ["i_mp", "p_mp"])
    frame, notes = table.frame, list(table.notes)
    if "i_mp" not in frame and "p_mp" not in frame:
        raise InputError("has no column of i_mp or p_mp: name one with --column i_mp=TITLE")
    frame = frame.reindex(columns=[*CONDITIONS, *KeyPoints._fields])
    frame["p_mp"] = frame["p_mp"].fillna(frame["v_mp"] * frame["i_mp"])
    frame["i_mp"] = frame["i_mp"].fillna(frame["p_mp"] / frame["v_mp"])
    usable = (
        (frame["poa_global"] > _LEAST_IRRADIANCE)
        & frame["temp_cell"].notna()
        & frame["v_mp"].between(0, frame["v_oc"], "neither")
        & frame["i_mp"].between(0, frame["i_sc"], "neither")
        & (abs(frame["p_mp"] / (frame["v_mp"] * frame["i_mp"]) - 1) < _MOST_ROUNDING)
    )
    needs = "in daylight, with Vmp below Voc, Imp below Isc, and Pmp equal to Vmp x Imp"
    if usable.sum() < _FEWEST_ROWS:
        raise InputError(
            f"a matrix needs {_FEWEST_ROWS} whole rows {needs}, and this has {usable.sum()}: check "
            "the columns and their units, or type the values at STC into the config"
        )
    if not usable.all():
        notes.append(f"left out {np.sum(~usable):,} of {len(frame):,} rows, as not {needs}")
    light, heat, *points = frame[usable].to_numpy(float).T
    return Matrix(light, heat, KeyPoints(*points), notes)
