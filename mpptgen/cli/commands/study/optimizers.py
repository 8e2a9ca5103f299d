"""`mpptgen study optimizers`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mpptgen.cli import shell
from mpptgen.cli.options.optimizer import listed
from mpptgen.cli.options.parallel import FreshOption, SchedulerOption, WorkersOption
from mpptgen.cli.options.table import with_table_options
from mpptgen.cli.output import optimizer_study as output
from mpptgen.errors import InputError

if TYPE_CHECKING:
    from mpptgen.tables import TableOptions


@with_table_options
def optimizers(
    optimizer: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME[,NAME]", help="Or `all`, or FILE.py:FUNCTION. Default: the paper's 13."
        ),
    ] = None,
    net: Annotated[
        list[str] | None,
        typer.Option(metavar="NET[,NET]", help="Default: 2-5-1,2-10-1,2-15-1."),
    ] = None,
    population: Annotated[
        list[str] | None, typer.Option(metavar="N[,N]", help="Default: 10,20,50.")
    ] = None,
    runs: Annotated[int | None, typer.Option(help="Runs of each. Default: 30.")] = None,
    budget: Annotated[
        int | None, typer.Option(help="Population times generations. Default: 1000.")
    ] = None,
    bound: Annotated[float | None, typer.Option(help="Largest weight. Default: 10.")] = None,
    seed: Annotated[int | None, typer.Option(help="Of the first run. Default: 0.")] = None,
    setting: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME.KEY=VALUE", help="An optimizer's setting: fa.mutation=0.3."),
    ] = None,
    data: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A table of temperature, irradiance and maximum power."),
    ] = None,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    fresh: FreshOption = False,
    config: shell.ConfigOption = None,
    as_json: shell.JsonOption = False,
    *,
    table: "TableOptions | None",
) -> None:
    """Paper 1: compare swarm optimizers at training a net for the panel's power."""
    from dataclasses import asdict

    from mpptgen.optimizers import OPTIMIZERS
    from mpptgen.project import Project
    from mpptgen.studies.optimizers import Plan, study_optimizers
    from mpptgen.studies.optimizers.study import FOLDER

    names = [
        one
        for name in listed(optimizer)
        for one in (OPTIMIZERS if name.lower() == "all" else [name])
    ]
    given: dict[str, Any] = {
        "optimizers": names,
        "nets": listed(net),
        "populations": [int(size) if size.isdecimal() else size for size in listed(population)],
        "runs": runs,
        "budget": budget,
        "bound": bound,
        "seed": seed,
        "settings": _settings(setting or []),
    }
    plan = Plan(**{key: value for key, value in given.items() if value not in (None, [])})
    project = Project.open(config)
    study = study_optimizers(
        project, plan, data, table, workers=workers, scheduler=scheduler, fresh=fresh
    )
    out = project.build_dir / FOLDER
    sections = (
        *output.paper_tables(study),
        *output.additions(study),
        f"Wrote tables and plots to {out}",
    )
    shell.show(asdict(study) | {"out": out}, as_json, "\n\n".join(sections))


def _settings(typed: list[str]) -> dict[str, dict[str, float]]:
    settings: dict[str, dict[str, float]] = {}
    for text in typed:
        try:
            name, key, value = re.split(r"\s*[.=]\s*", text.strip(), maxsplit=2)
            settings.setdefault(name, {})[key] = float(value)
        except ValueError:
            raise InputError(f"--setting takes the form fa.mutation=0.3, not {text!r}") from None
    return settings
