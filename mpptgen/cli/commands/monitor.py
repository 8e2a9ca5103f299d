import math
from functools import cache
from pathlib import Path
from typing import Annotated

import typer

from mpptgen.cli import shell
from mpptgen.cli.options.port import EmulateOption, PortOption, chosen_port

app = typer.Typer()


@app.command()
def monitor(
    port: PortOption = None,
    emulate: EmulateOption = False,
    arm: Annotated[
        bool, typer.Option("--arm", help="Start tracking; it goes on after exit.")
    ] = False,
    disarm: Annotated[bool, typer.Option("--disarm", help="Stop the converter.")] = False,
    duty: Annotated[
        float | None, typer.Option(metavar="0..1", help="Bring-up: hold this duty until exit.")
    ] = None,
    voltage_limit: Annotated[
        float | None, typer.Option(metavar="VOLTS", help="Lower the charging voltage until reset.")
    ] = None,
    changes: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="NAME=VALUE", help="Store a set point, as in absorption_v=56.4."
        ),
    ] = None,
    set_points: Annotated[
        bool, typer.Option("--set-points", help="Show the set points and their bounds.")
    ] = False,
    history: Annotated[
        bool, typer.Option("--history", help="Show the energy counters, faults and resets.")
    ] = False,
    calibrate: Annotated[
        list[str] | None,
        typer.Option(
            metavar="SENSOR=TRUE[@SHOWN]", help="Store a meter's value, as in v_out=51.23."
        ),
    ] = None,
    reset_calibration: Annotated[
        bool, typer.Option("--reset-calibration", help="Remove all corrections.")
    ] = False,
    trace: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Add the panel's I-V curve to a CSV file.")
    ] = None,
    capture: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save and plot every tick around a trip, or else now."),
    ] = None,
    log: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Add every reading to a CSV file.")
    ] = None,
    interval: Annotated[float, typer.Option(metavar="SECONDS", help="Between readings.")] = 0.5,
    duration: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Stop after this, not at Ctrl-C.")
    ] = None,
    board: shell.BoardOption = None,
    config: shell.ConfigOption = None,
    as_json: shell.JsonOption = False,
) -> None:
    """Show a board's live values and faults; arm, set, calibrate, trace or capture."""
    from mpptgen.cli.output.history import read_kept
    from mpptgen.cli.output.monitor import display, status_json
    from mpptgen.hil.device.reach import reach
    from mpptgen.hil.monitor.calibration import Measurement
    from mpptgen.hil.monitor.jobs import BoardJobs
    from mpptgen.hil.monitor.set_points import parse_set_points
    from mpptgen.hil.monitor.watching import check_log, check_timing, watch

    measurements = [Measurement.parse(text) for text in calibrate or []]
    wanted = parse_set_points(changes or [])
    jobs = BoardJobs(
        arm, disarm, duty, voltage_limit, measurements, reset_calibration, trace, wanted, capture
    )
    if duration is None:
        is_brief = as_json or set_points or history or jobs.need_no_watching
        duration = 0.0 if is_brief and not log else math.inf
    # Whatever can be refused is refused before the converter is touched.
    check_timing(duration, interval)
    project = cache(lambda: shell.open_project(config, board))  # looking at a real board needs none
    with reach(chosen_port(port, emulate), project) as device:
        if log:
            check_log(device, log)
        outcome = jobs.carry_out(device, shell.note)
        status = display(watch(device, duration, interval, log), as_json) or device.status()
        outcome |= jobs.finish(device, shell.note)
        kept, lines = read_kept(device, set_points or bool(wanted), history)
    if as_json or lines:
        shell.show({"emulated": emulate} | outcome | kept | status_json(status), as_json, *lines)
