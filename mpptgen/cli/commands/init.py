from typing import Annotated

import typer

from mpptgen.cli import shell

app = typer.Typer()

_BOARD_HELP = (
    "Write it for libresolar-2420-hc, open-sec-b80, nucleo-f446re, nucleo-g474re, nucleo-g071rb "
    "or a board file of your own."
)


@app.command()
def init(
    config: shell.ConfigOption = None,
    board: Annotated[str | None, typer.Option(metavar="NAME", help=_BOARD_HELP)] = None,
    as_json: shell.JsonOption = False,
) -> None:
    """Write a commented mpptgen.toml: the reference design, or a short one for a board."""
    from mpptgen.config import CONFIG_FILE, write_starter
    from mpptgen.hardware.boards.starter import write_board_starter

    path = config or CONFIG_FILE
    path = write_board_starter(board, path) if board else write_starter(path)
    shell.show(
        {"config": path}, as_json, f"Wrote {path}. Describe your hardware in it, then: mpptgen run"
    )
