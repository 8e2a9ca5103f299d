"""`mpptgen panel`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mpptgen.cli import shell
from mpptgen.cli.options.table import with_table_options
from mpptgen.cli.output import panel as output

if TYPE_CHECKING:
    from mpptgen.tables import TableOptions

app = typer.Typer()


@app.command()
@with_table_options
def panel(
    what: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[NAME | FILE [LOG]...]",
            help="Words of a name in the CEC database, a .PAN file, an IEC 61853 matrix, or "
            "I-V curves and logs of their conditions. Default: the config's panel.",
        ),
    ] = None,
    temp_cell: Annotated[
        float | None, typer.Option(min=-60, max=110, metavar="DEGC", help="Of all the curves.")
    ] = None,
    irradiance: Annotated[
        float | None, typer.Option(min=21, max=2000, metavar="W/M2", help="Of all the curves.")
    ] = None,
    i_sc: Annotated[
        float | None,
        typer.Option(min=0.001, max=100, metavar="A", help="Rated, for curves without irradiance."),
    ] = None,
    plot: Annotated[bool, typer.Option(help="Draw build/panel.png.")] = True,
    config: shell.ConfigOption = None,
    as_json: shell.JsonOption = False,
    *,
    table: "TableOptions | None",
) -> None:
    """Find, fit and plot a panel, and show what to put in the config."""
    from dataclasses import asdict

    from mpptgen.codegen.refusals import refusals
    from mpptgen.config import CONFIG_FILE
    from mpptgen.panel import identify_panel, plot_fit, plot_panel
    from mpptgen.plotting import save_figure
    from mpptgen.project import BUILD_DIR, Project, read_config

    design, config_file = read_config(config), Path(config or CONFIG_FILE)
    found = identify_panel(
        what or (), design.panel, config_file.parent, table,
        temp_cell=temp_cell, poa_global=irradiance, i_sc_a=i_sc,
    )  # fmt: skip
    if len(found.panels) > 1:
        output.show_matches(found.panels, as_json)
        return
    model, fit = found.panels[0], found.fit
    result: dict[str, Any] = {
        "name": model.name,
        **model.key_points()._asdict(),
        "at_200_w_m2": model.key_points(200)._asdict(),
        "pct_per_k": model.temperature_coefficients()._asdict(),
        "model": asdict(model),
        "design_faults": refusals(design, model),
        "notes": found.notes,
    }
    lines = output.summary(model)
    if fit:
        figures, line = output.quality(fit)
        result |= figures
        lines.append(line)
    lines += [f"Note: {note}" for note in found.notes]
    if found.section:
        result["config"] = found.toml
        lines += [
            "",
            f"To use it, replace the [panel] section of {config_file} with:",
            "",
            found.toml,
            "",
        ]
    lines += [f"The rest of the design must change: {fault}" for fault in result["design_faults"]]
    if not result["design_faults"]:
        chosen = design.model_copy(update={"panel": found.config}) if found.section else design
        project = Project(chosen, model)
        result |= {"limits": project.config.limits.model_dump(), "notices": project.notices()}
        lines += ["", *project.summary(), *result["notices"]]
    if plot:
        figure = plot_fit(fit) if fit else plot_panel(model)
        result["plot"] = save_figure(figure, BUILD_DIR / "panel.png")
        lines.append(f"Wrote {result['plot']}")
    shell.show(result, as_json, *lines)
