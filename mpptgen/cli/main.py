"""Gather the commands, and turn failures into a message and an exit code."""

import atexit
import gc
import io
import json
import sys
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from mpptgen._support.progress import logging_progress
from mpptgen.cli.commands import (
    build,
    commission,
    emit,
    emulate,
    flash,
    forecast,
    hil,
    init,
    monitor,
    offgrid,
    panel,
    run,
    sim,
    size,
    study,
    train,
    tune,
)
from mpptgen.cli.options.export import with_export_option
from mpptgen.cli.shell import note
from mpptgen.cli.stopping import stoppable
from mpptgen.errors import CheckFailed, InputError

# In the order of use, which --help keeps.
COMMANDS = (
    init, panel, size, run, train, tune, sim, offgrid, emit, build, flash, hil, commission, monitor,
    emulate, study, forecast,
)  # fmt: skip
# These print no table and draw no figure. All others get --export.
PLAIN_COMMANDS = {"init", "emit", "emulate", "build", "flash", "hil", "monitor"}
# These wait for a board or a person, so their silence is no sign of slow work.
LIVE_COMMANDS = {"commission", "emulate", "monitor"}

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(asked: bool) -> None:
    if asked:
        from mpptgen import __version__

        print(f"mpptgen {__version__}")
        raise typer.Exit


@app.callback()
def mpptgen(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Turn a PV panel, a converter and a battery into tested MPPT firmware."""


def _add_export(group: typer.Typer, prefix: str = "") -> None:
    for command in group.registered_commands:
        assert command.callback
        if (name := prefix + (command.name or command.callback.__name__)) not in PLAIN_COMMANDS:
            command.callback = with_export_option(command.callback, name)
    for inner in group.registered_groups:
        assert inner.typer_instance
        _add_export(inner.typer_instance, f"{inner.name}-")


for module in COMMANDS:
    app.add_typer(module.app)
    _add_export(module.app)
    for command in module.app.registered_commands:
        command.short_help = command.callback.__doc__  # else the list cuts it off at one line


def run_command(args: Sequence[str]) -> None:
    """Run one command line. Always ends in SystemExit."""
    try:
        app(args, prog_name="mpptgen")
    except InputError as error:
        _fail(str(error), 2, args)
    except CheckFailed as error:
        _fail(str(error), 1, args)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), 2, args)


def main() -> None:
    # Imports make millions of objects that live to the end: collecting them is wasted time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every code page has Ω or ²
    with stoppable(), logging_progress(between_steps=LIVE_COMMANDS.isdisjoint(sys.argv[1:2])):
        run_command(sys.argv[1:])


def _fail(message: str, exit_code: int, args: Sequence[str]) -> NoReturn:
    note(f"error: {message}")
    if "--json" in args:
        print(json.dumps({"error": message}))
    sys.exit(exit_code)
