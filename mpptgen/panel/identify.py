"""Make sense of what a user calls their panel, and say how to put it in the config."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mpptgen.config.panel import DiodeModel, PanelConfig
from mpptgen.config.writing import toml_section
from mpptgen.errors import InputError
from mpptgen.panel.cec import search_cec
from mpptgen.panel.model import Panel
from mpptgen.panel.pan import read_pan
from mpptgen.panel.resolve import resolve_panel

if TYPE_CHECKING:
    from mpptgen.panel.measured import CurveFit, MatrixFit
    from mpptgen.tables import TableOptions

_FILE_ENDINGS = (".pan", ".csv", ".tsv", ".txt", ".dat", ".xlsx", ".xls", ".json", ".gz")


@dataclass(frozen=True)
class Identified:
    panels: list[Panel]
    """Several, if a search does not settle on one."""
    section: dict[str, Any] = field(default_factory=dict)
    """The [panel] section that gives this panel; empty if it came from there."""
    notes: list[str] = field(default_factory=list)
    fit: "CurveFit | MatrixFit | None" = None

    @property
    def config(self) -> PanelConfig:
        model: dict[str, Any] = {}
        if "diode_model" in self.section:
            model["diode_model"] = DiodeModel.model_construct(**self.section["diode_model"])
        return PanelConfig.model_construct(**self.section | model)

    @property
    def toml(self) -> str:
        return toml_section("panel", self.section)


def identify_panel(
    what: Sequence[str | Path] = (),
    config: PanelConfig | None = None,
    folder: Path = Path(),
    options: "TableOptions | None" = None,
    *,
    temp_cell: float | None = None,
    poa_global: float | None = None,
    i_sc_a: float | None = None,
) -> Identified:
    """`what` is words of a CEC name, a .PAN file, a matrix, or I-V curves and their logs.

    With nothing, it is the panel of `config`, which lies in `folder`. The rest is for curves.
    """
    config = config or PanelConfig()
    notes: list[str] = []
    if not what:
        return Identified([resolve_panel(config, folder, notes)], notes=notes)
    string: dict[str, Any] = config.model_dump(include={"modules_in_series"}, exclude_defaults=True)
    path = Path(what[0])
    if not (os.path.isfile(path) or path.suffix.lower() in _FILE_ENDINGS):  # noqa: PTH113 (a long name)
        found = search_cec(" ".join(map(str, what)))
        found = [replace(found[0], **string)] if len(found) == 1 else found
        return Identified(found, {"name": found[0].name, **string} if len(found) == 1 else {})
    if path.suffix.lower() == ".pan":
        if len(what) > 1:
            raise InputError("give one .PAN file at a time")
        near = path.resolve().is_relative_to(folder.resolve())
        file = path.resolve().relative_to(folder.resolve()) if near else path.resolve()
        panel = replace(read_pan(path, notes), **string)
        return Identified([panel], {"file": file.as_posix(), **string}, notes)

    from mpptgen.panel.measured import fit_file

    try:
        nameplate = resolve_panel(config, folder)
    except InputError:
        nameplate = None  # the config may be waiting for this very fit
    fit = fit_file(
        path,
        what[1:],
        options,
        nameplate,
        temp_cell=temp_cell,
        poa_global=poa_global,
        i_sc_a=i_sc_a,
    )
    panel = fit.panel
    values = panel.parameters
    model = {key: float(f"{values[key]:.7g}") for key in DiodeModel.model_fields if key in values}
    layout = ("name", "bypass_diodes", "bypass_drop_v", "half_cut", "modules_in_series")
    section = {key: getattr(panel, key) for key in layout} | {"diode_model": model}
    return Identified([panel], section, fit.notes, fit)
