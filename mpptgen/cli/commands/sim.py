"""`mpptgen sim`."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mpptgen.cli import shell
from mpptgen.cli.options.plant import PlantOption
from mpptgen.cli.options.table import with_table_options
from mpptgen.cli.output import sim as output
from mpptgen.errors import InputError

if TYPE_CHECKING:
    from mpptgen.tables import TableOptions

app = typer.Typer()
PLOTTED_POINTS = 6000


@app.command()
@with_table_options
def sim(
    scenario: Annotated[
        str | None,
        typer.Option(
            metavar="NAME|FILE",
            help="families (default), static, ramps, steps, shade, clouds, spots, still, constant, "
            "day, en50530, a shading pattern such as 3s-peak1, or a TOML file.",
        ),
    ] = None,
    tracker: Annotated[
        str | None,
        typer.Option(
            metavar="NAME|FILE.py:CLASS",
            help="Not the config's. A list with commas, or all, is ranked.",
        ),
    ] = None,
    weather: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A measured record. A long one gives an energy yield."),
    ] = None,
    full_rate: Annotated[
        bool, typer.Option("--full-rate", help="Run every tick of a long weather record.")
    ] = False,
    duration: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS", help="The scored time. Default: 600 a family, or all the weather."
        ),
    ] = None,
    plant: PlantOption = "careful",
    nominal: Annotated[bool, typer.Option("--nominal", help="Short for --plant nominal.")] = False,
    seed: Annotated[int, typer.Option(min=0, help="Of the scenario and the noise.")] = 0,
    repeats: Annotated[
        int, typer.Option(min=1, max=1000, help="Seeds to run, for confidence intervals and tests.")
    ] = 1,
    overlay: Annotated[
        bool, typer.Option("--overlay", help="Draw the trackers' traces, not their ranking.")
    ] = False,
    config: shell.ConfigOption = None,
    as_json: shell.JsonOption = False,
    *,
    table: "TableOptions | None",
) -> None:
    """Run the emitted C in closed loop with a simulated panel and converter."""
    from mpptgen import sim
    from mpptgen.control import tracker_names
    from mpptgen.control.tuned import tuning_path
    from mpptgen.plotting import save_figure
    from mpptgen.project import Project

    if weather and scenario:
        raise InputError("--weather is the whole scenario: leave out --scenario")
    if not weather and (table or full_rate):
        raise InputError("--full-rate and the options that read a table need --weather FILE")
    if overlay and repeats > 1:
        raise InputError("--overlay draws one seed: leave out --repeats")
    plant = "nominal" if nominal else plant.strip().lower()
    sim.find_plant(plant)
    project = Project.open(config)

    @cache
    def suite_of(seed: int) -> sim.Suite:
        if not weather:
            return sim.find_scenario(project, scenario or "families", seed, duration)
        return sim.weather_scenario(
            project, weather, table, plant, seed=seed, full_rate=full_rate, duration_s=duration
        )

    suite = suite_of(seed)
    chosen, repeated = _listed(tracker or project.config.tracker.name, tracker_names(project)), None
    notes = [*project.notices(), *suite.notes]
    if tuned := [name for name in chosen if tuning_path(project, name).is_file()]:
        notes.append(f"With the settings that `mpptgen tune` stored: {', '.join(tuned)}.")
    shell.note(*notes)

    traced = repeats == 1 and (overlay or len(chosen) == 1)
    results: dict[str, sim.Result]
    if repeats > 1:
        repeated = sim.repeat(project, suite_of, chosen, plant, seeds=range(seed, seed + repeats))
        results = repeated.results
    else:
        points = max(PLOTTED_POINTS // len(suite.scenarios), 2) if traced else 0
        results = sim.rank_trackers(project, suite, chosen, plant, seed=seed, trace_points=points)

    (best, result), alone = next(iter(results.items())), len(results) == 1
    if not traced:
        figure = sim.plot_ranking(results)
    else:
        figure = sim.plot_result(result, best) if alone else sim.plot_overlay(results)
    plot = save_figure(figure, project.build_dir / "sim.png")
    rows = [output.row(name, result, project.config) for name, result in results.items()]
    lines = output.details(best, plant, result) if alone else output.ranking(results)
    lines += output.incidents(results, project.config)
    if repeated:
        lines += output.standings(repeated)
        for row, standing in zip(rows, repeated.standings, strict=True):
            row |= standing._asdict() | {"by_seed": repeated.efficiencies(standing.tracker)}
    document = {"scenario": suite.name, "plant": plant, **rows[0]}
    document |= {"rows": rows, "notes": notes, "plot": plot}
    shell.show(document, as_json, *lines, f"Wrote {plot}")


def _listed(typed: str, every: list[str]) -> list[str]:
    """Only the path of a tracker in Python keeps its spaces and its letter case."""
    names = []
    for part in typed.split(","):
        for word in [part.strip()] if ":" in part or "." in part else part.lower().split():
            names += every if word == "all" else [word]
    return list(dict.fromkeys(names)) or every
