from pathlib import Path
from typing import Annotated

import typer

from mpptgen.cli import shell
from mpptgen.cli.options.port import EmulateOption, PortOption, chosen_port
from mpptgen.errors import InputError

app = typer.Typer()


@app.command()
def hil(
    port: PortOption = None,
    emulate: EmulateOption = False,
    board: shell.BoardOption = None,
    scenario: Annotated[
        str, typer.Option(metavar="NAME|FILE", help="quick, or any scenario of `mpptgen sim`.")
    ] = "quick",
    duration: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="Simulated time, with no settling.")
    ] = None,
    seed: Annotated[int, typer.Option(help="For the scenario and the sensors' noise.")] = 0,
    image: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Emulate this .elf or .bin, not a new build."),
    ] = None,
    cpu: Annotated[
        str | None,
        typer.Option(metavar="CORE", help="Emulate the portable C, as on cortex-m33 or rv32imc."),
    ] = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Write JUnit XML.")] = None,
    config: shell.ConfigOption = None,
    as_json: shell.JsonOption = False,
) -> None:
    """Run the board against the simulator, and compare every tick with the host build."""
    from mpptgen.hil import run_hil

    project = shell.open_project(config, board)
    port = chosen_port(port, emulate)
    if cpu and image:
        raise InputError("Give --cpu or --image, not both: an image is for the emulated board.")
    result = run_hil(
        project,
        port,
        scenario,
        duration_s=duration,
        seed=seed,
        image=image,
        junit=junit,
        cpu=cpu and cpu.lower(),
    )
    keys = (
        "board", "emulated", "ticks", "mismatches", "worst_step_cycles",
        "mean_step_cycles", "core_hz", "ticks_per_s", "bytes_per_tick", "retries",
    )  # fmt: skip
    first = result.first_mismatch
    worst_us = result.worst_step_cycles / max(result.core_hz, 1) * 1e6
    cost = "instructions" if emulate else f"cycles ({worst_us:.1f} µs)"
    where = f"the emulated {result.board}" if emulate else f"the {result.board} on {port}"
    shell.show(
        {key: getattr(result, key) for key in keys} | {"first_mismatch": first and str(first)},
        as_json,
        f"{'FAILED' if result.mismatches else 'Passed'} on {where}: "
        f"{result.mismatches:,} mismatches in {result.ticks:,} ticks.",
        *([f"First at {first}"] if first else []),
        f"Control step: {result.worst_step_cycles:,} {cost} at worst, "
        f"{result.mean_step_cycles:,.0f} on average.",
        f"Link: {result.ticks_per_s:,.0f} ticks/s, {result.bytes_per_tick:.1f} bytes a tick, "
        f"{result.retries:,} repeats.",
        passed=not result.mismatches,
    )
