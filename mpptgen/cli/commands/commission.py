import sys
from typing import Annotated

import typer

from mpptgen.cli import shell
from mpptgen.cli.options.hidden import HiddenOption, HiddenPlantOption, chosen_hardware
from mpptgen.cli.options.port import EmulateOption, PortOption, chosen_port
from mpptgen.errors import InputError

app = typer.Typer()


@app.command()
def commission(
    port: PortOption = None,
    emulate: EmulateOption = False,
    readings: Annotated[
        list[str] | None,
        typer.Option(
            "--meter",
            metavar="NAME=VALUE",
            help="A meter's v_pv, v_out or i_sc, as in v_out=51.23. Default: it asks.",
        ),
    ] = None,
    no_meter: Annotated[
        bool, typer.Option("--no-meter", help="Ask nothing, and use no emulated meter.")
    ] = False,
    plant: HiddenPlantOption = None,
    changes: HiddenOption = None,
    board: shell.BoardOption = None,
    config: shell.ConfigOption = None,
    as_json: shell.JsonOption = False,
) -> None:
    """Power a new board up gently: check its sensors and gates, and measure its parts."""
    from mpptgen.hil.commissioning import procedure

    if readings and no_meter:
        raise InputError("Give --meter or --no-meter, not both.")
    project = shell.open_project(config, board)
    hidden, meter = chosen_hardware(plant, changes), dict(map(_reading, readings or ()))
    procedure.check_request(project, meter, emulated=emulate, hidden=hidden)
    port = chosen_port(port, emulate)
    shell.note(*project.summary(), "", *procedure.instructions(project), "")
    if port and not (meter or no_meter or as_json) and sys.stdin.isatty() and sys.stderr.isatty():
        meter = _ask(procedure.METER)
    result = procedure.commission(
        project, port, meter=meter if meter or no_meter else None, hidden=hidden, tell=shell.note
    )
    rows = [
        (name, _number(config_value), _number(value), _number(uncertainty if value else None))
        for name, value, uncertainty, config_value, *_ in result.values
    ]
    shell.show(
        {
            "passed": result.passed,
            "measured": result.measured,
            "values": [value._asdict() for value in result.values],
            "checks": [check._asdict() for check in result.checks],
            "file": result.file,
            "trip_file": result.trip_file,
            "emulated": emulate,
        },
        as_json,
        *([shell.table(("", "config", "measured", "±"), rows, "measured"), ""] if rows else []),
        result._headline(),
        *([f"The values to adopt are in {result.file}."] if result.file else []),
        *([f"The ticks around the trip are in {result.trip_file}."] if result.trip_file else []),
        "The board is disarmed.",
        passed=result.passed,
    )


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:g}"


def _reading(text: str) -> tuple[str, float]:
    name, _, value = text.lower().replace(" ", "").partition("=")
    try:
        return name, float(value)
    except ValueError:
        raise InputError(f"--meter {text}: write a name and a number, as in v_out=51.23.") from None


def _ask(questions: dict[str, str]) -> dict[str, float]:
    shell.note(
        "Once that is done, give a meter's readings. Enter alone skips one, and Ctrl-C stops."
    )
    answers = {
        name: typer.prompt(f"  {about}", 0.0, type=float, show_default=False, err=True)
        for name, about in questions.items()
    }
    return {name: value for name, value in answers.items() if value}
