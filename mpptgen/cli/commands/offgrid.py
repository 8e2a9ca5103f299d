"""`mpptgen offgrid`."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mpptgen.cli import shell
from mpptgen.cli.options.table import with_table_options
from mpptgen.errors import InputError

if TYPE_CHECKING:
    from mpptgen.tables import TableOptions

app = typer.Typer()
_ENERGIES = ("harvested", "curtailed", "load", "unmet")


@app.command()
@with_table_options
def offgrid(
    weather: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Default: a built-in week of June.")
    ] = None,
    load: Annotated[
        str | None,
        typer.Option(metavar="WATTS", help='Steady, or by the clock: "6=20, 18:30=120, 23=5".'),
    ] = None,
    days: Annotated[int, typer.Option(help="How many to run.")] = 7,
    first_day: Annotated[
        int | None, typer.Option(metavar="N", help="Of the weather record, from 1.")
    ] = None,
    charge: Annotated[
        float, typer.Option(min=0, max=100, metavar="PERCENT", help="The battery's, at the start.")
    ] = 50,
    battery_degc: Annotated[
        float | None, typer.Option(min=-60, max=100, help="Default: it follows the air.")
    ] = None,
    config: shell.ConfigOption = None,
    as_json: shell.JsonOption = False,
    *,
    table: "TableOptions | None",
) -> None:
    """Run the emitted charger through a week off grid, with a battery and a load."""
    from mpptgen import sim
    from mpptgen.control import ChargeStage
    from mpptgen.plotting import save_figure
    from mpptgen.project import Project
    from mpptgen.weather import read_weather

    if table and not weather:
        raise InputError("the options that read a table need --weather FILE")
    project, load_w = Project.open(config), None if load is None else sim.daily_load(load)
    result = sim.off_grid(
        project,
        read_weather(weather, table) if weather else None,
        load_w,
        days=days,
        first_day=first_day,
        state_of_charge=charge / 100,
        battery_degc=battery_degc,
    )
    notes, warnings = [*project.notices(), *result.notes], result.warnings()
    shell.note(*notes)
    total, rows = result.total(), result.days()
    stages = [stage.name.lower() for stage in ChargeStage if total[f"{stage.name.lower()}_h"]]
    header = ["day", *(f"{name} Wh" for name in _ENERGIES), "charge %"]
    cells = [_cells(str(row.get("day", "all")), row, stages) for row in (*rows, total)]
    lines = shell.table([*header, *(f"{stage} h" for stage in stages)], cells, name="days")
    plot = save_figure(sim.plot_off_grid(result), project.build_dir / "offgrid.png")
    document = {**total, "rows": rows, "warnings": warnings, "notes": notes, "plot": plot}
    shell.show(document, as_json, lines, *warnings, f"Wrote {plot}")


def _cells(name: str, row: Mapping[str, float], stages: list[str]) -> list[str]:
    return [
        name,
        *(f"{row[f'{energy}_wh']:.0f}" for energy in _ENERGIES),
        f"{100 * row['lowest_charge']:.0f} to {100 * row['highest_charge']:.0f}",
        *(f"{row[f'{stage}_h']:.1f}" for stage in stages),
    ]
