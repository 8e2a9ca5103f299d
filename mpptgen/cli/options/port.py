"""How the commands that talk to a board are told which one."""

from typing import Annotated

import typer

from mpptgen.errors import InputError

PortOption = Annotated[
    str | None,
    typer.Option(
        "--port", metavar="PORT", help="Such as /dev/ttyACM0 or COM3. Default: the only USB one."
    ),
]
EmulateOption = Annotated[bool, typer.Option("--emulate", help="Use an emulated board.")]


def chosen_port(port: str | None, emulate: bool) -> str | None:
    """The port of a real board, or None for an emulated one."""
    from mpptgen.hil.device.ports import find_port

    if port and emulate:
        raise InputError("Give --port or --emulate, not both.")
    return None if emulate else port or find_port()
