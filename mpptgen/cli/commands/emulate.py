import math
import sys
from typing import Annotated

import typer

from mpptgen.cli import shell
from mpptgen.cli.options.hidden import HiddenOption, HiddenPlantOption, chosen_hardware
from mpptgen.errors import InputError

app = typer.Typer()


@app.command()
def emulate(
    duration: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Stop after this, not at Ctrl-C.")
    ] = None,
    arm: Annotated[bool, typer.Option("--arm", help="Start tracking at once.")] = False,
    loopback: Annotated[
        bool, typer.Option("--loopback", help="Use TCP ports of 127.0.0.1, not pseudo-terminals.")
    ] = False,
    plant: HiddenPlantOption = None,
    changes: HiddenOption = None,
    board: shell.BoardOption = None,
    config: shell.ConfigOption = None,
    as_json: shell.JsonOption = False,
) -> None:
    """Serve a powered, emulated board for a dashboard or another program to talk to."""
    from mpptgen.hil.device import connect
    from mpptgen.hil.emulator.powered import powered_ports
    from mpptgen.hil.flash.emulated import flash_file
    from mpptgen.toolchain.image import compile_image

    if duration is not None and not duration >= 0:
        raise InputError(f"The duration must be 0 s or more, not {duration:g}.")
    project = shell.open_project(config, board)
    protocol = project.config.telemetry.protocol
    hidden = chosen_hardware(plant, changes)
    image, flash = compile_image(project).elf, flash_file(project)
    with powered_ports(project, image, flash=flash, loopback=loopback, hidden=hidden) as served:
        if arm:
            with connect(served.port, project=project) as device:
                device.arm()
        elif not project.config.board.arm_at_power_up:
            shell.note(f"It is disarmed. To start it: mpptgen monitor --port {served.port} --arm")
        ports = {"port": served.port, "telemetry_port": served.telemetry_port}
        line = f"{protocol} on {served.telemetry_port}" if protocol else "no telemetry.protocol"
        shell.show(
            ports | {"protocol": protocol}, as_json, f"Emulated board on {served.port}; {line}"
        )
        sys.stdout.flush()
        served.wait(math.inf if duration is None else duration)
