from pathlib import Path
from typing import Annotated

import typer

from mpptgen.cli import shell
from mpptgen.cli.options.port import EmulateOption

app = typer.Typer()


@app.command()
def flash(
    port: Annotated[
        str | None,
        typer.Option("--port", metavar="PORT", help="Use ST's UART bootloader on this port."),
    ] = None,
    via: Annotated[
        str | None,
        typer.Option(
            metavar="ROUTE",
            help="uart, openocd, st-flash, cubeprogrammer or drive. Default: what is at hand.",
        ),
    ] = None,
    drive: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="The Nucleo's USB drive.")
    ] = None,
    emulate: EmulateOption = False,
    board: shell.BoardOption = None,
    config: shell.ConfigOption = None,
    as_json: shell.JsonOption = False,
) -> None:
    """Build and check the firmware, write it to the board, verify it and start it."""
    from mpptgen.hil import flash_board

    project = shell.open_project(config, board)
    shell.note(*project.notices())
    if not as_json:
        print(*project.summary(), sep="\n", flush=True)  # in time for a Ctrl-C
    done = flash_board(project, port, via=via, drive=drive, emulate=emulate)
    where = f"{'the emulated' if emulate else 'the'} {done.board}"
    line = f"Wrote {done.flash_bytes:,} bytes to {where} by {done.via}, and started them."
    shell.show(done._asdict() | {"emulated": emulate, "design": project.summary()}, as_json, line)
