"""`mpptgen study forecasting`."""

from typing import TYPE_CHECKING, Annotated

import typer

from mpptgen.cli import shell
from mpptgen.cli.options.parallel import FreshOption, SchedulerOption, WorkersOption
from mpptgen.cli.options.record import Files, FirstDay, LastDay
from mpptgen.cli.options.table import with_table_options
from mpptgen.cli.output import forecasting_study as output

if TYPE_CHECKING:
    from mpptgen.tables import TableOptions


@with_table_options
def forecasting(
    files: Files = None,
    paper: Annotated[int | None, typer.Option(min=3, max=4, help="Default: both.")] = None,
    horizon: Annotated[
        str | None, typer.Option(metavar="TIME", help="Of paper 3's forecasts. Default: 1h.")
    ] = None,
    runs: Annotated[int, typer.Option(help="Seeds for each of paper 4's methods.")] = 10,
    seed: Annotated[int, typer.Option(help="Of the first run.")] = 0,
    first_day: FirstDay = None,
    last_day: LastDay = None,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    fresh: FreshOption = False,
    config: shell.ConfigOption = None,
    as_json: shell.JsonOption = False,
    *,
    table: "TableOptions | None",
) -> None:
    """Papers 3 and 4: forecast sun, rain and temperature, and estimate a day's energy."""
    from dataclasses import asdict

    from mpptgen.project import Project
    from mpptgen.studies.forecasting import study_forecasting

    study = study_forecasting(
        Project.open(config), files or (), table, papers=[paper] if paper else (3, 4),
        horizon=horizon, runs=runs, seed=seed, first_day=first_day, last_day=last_day,
        workers=workers, scheduler=scheduler, fresh=fresh,
    )  # fmt: skip
    notes = "".join(f"Note: {note}\n" for note in study.notes)
    end = f"{notes}Wrote tables and plots to {study.out}"
    shell.show(
        asdict(study), as_json, "\n\n".join([*output.paper_3(study), *output.paper_4(study), end])
    )
