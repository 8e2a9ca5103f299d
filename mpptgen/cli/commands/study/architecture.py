"""`mpptgen study architecture`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mpptgen.cli import shell
from mpptgen.cli.options.optimizer import listed
from mpptgen.cli.options.parallel import FreshOption, SchedulerOption, WorkersOption
from mpptgen.cli.options.table import with_table_options
from mpptgen.cli.output import architecture_study as output
from mpptgen.errors import InputError

if TYPE_CHECKING:
    from mpptgen.tables import TableOptions


def _paper(text: str, metavar: str | None = None) -> Any:
    return typer.Option(metavar=metavar, help=text, rich_help_panel="The paper's search")


def _firmware(text: str, *names: str) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="The firmware search")


@with_table_options
def architecture(
    optimizer: Annotated[
        list[str] | None,
        _paper("Or FILE.py:FUNCTION. Default: pso,gwo,squirrel,cs.", "NAME[,NAME]"),
    ] = None,
    agents: Annotated[int | None, _paper("Default: 25.")] = None,
    iterations: Annotated[int | None, _paper("Default: 50.")] = None,
    epochs: Annotated[int | None, _paper("Of Adam, for each net. Default: 200.")] = None,
    neurons: Annotated[
        tuple[int, int] | None, _paper("In each layer. Default: 10 100.", "FEWEST MOST")
    ] = None,
    weights: Annotated[
        tuple[float, float, float] | None, _paper("In the objective. Default: 1 1 1.", "MSE MAE R2")
    ] = None,
    seed: Annotated[int | None, _paper("Default: 42.")] = None,
    runs: Annotated[int | None, _paper("Seeds for each baseline. Default: 10.")] = None,
    data: Annotated[
        Path | None, _paper("A table of temperature, irradiance, Vmp and Imp.", "FILE")
    ] = None,
    firmware: Annotated[
        bool, _firmware("Find the smallest tracker net that meets the targets.", "--firmware")
    ] = False,
    harvest: Annotated[float | None, _firmware("Mean % of Pmpp. Default: 99.99.")] = None,
    worst: Annotated[float | None, _firmware("Lowest % of Pmpp. Default: 99.9.")] = None,
    train: Annotated[
        bool | None, _firmware("Replace build/model.json with the choice.", "--train")
    ] = None,
    board: shell.BoardOption = None,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    fresh: FreshOption = False,
    config: shell.ConfigOption = None,
    as_json: shell.JsonOption = False,
    *,
    table: "TableOptions | None",
) -> None:
    """Paper 2: search for a net's size. With --firmware, for the smallest good tracker net."""
    from dataclasses import asdict

    from mpptgen.project import Project
    from mpptgen.studies.architecture import Plan, study_architecture, study_firmware

    names = optimizer and tuple(listed(optimizer))
    plan = _given(agents=agents, iterations=iterations, epochs=epochs, seed=seed)
    plan |= _given(neurons=neurons, weights=weights, runs=runs)
    running: dict[str, Any] = {"workers": workers, "scheduler": scheduler, "fresh": fresh}
    if not firmware:
        _refuse(_given(harvest=harvest, worst=worst, train=train, board=board), "needs")
        plan |= _given(optimizers=names)
        study = study_architecture(Project.open(config), Plan(**plan), data, table, **running)
        shell.show(asdict(study), as_json, *output.table_3(study))
        return
    _refuse(plan | _given(optimizer=names, data=data), "does not go with")
    targets = _given(mean_target=harvest, worst_target=worst)
    found = study_firmware(
        shell.open_project(config, board),
        **{name: percent / 100 for name, percent in targets.items()},
        hand_over=bool(train),
        **running,
    )
    shell.show(asdict(found), as_json, *output.front(found), passed=found.choice is not None)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _refuse(options: dict[str, Any], relation: str) -> None:
    if options:
        raise InputError(f"--{next(iter(options))} {relation} --firmware")
