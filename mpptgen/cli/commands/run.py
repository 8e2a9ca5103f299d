from typing import Annotated

import typer

from mpptgen._support.exhibits import exhibit
from mpptgen.cli import shell
from mpptgen.cli.options.plant import PlantOption
from mpptgen.cli.output.checks import check_lines
from mpptgen.cli.output.run import sign_off

app = typer.Typer()


@app.command()
def run(
    target: Annotated[
        str | None,
        typer.Option(metavar="stm32|c", help="A board's firmware, or portable C for any chip."),
    ] = None,
    board: shell.BoardOption = None,
    tracker: shell.TrackerOption = None,
    full: Annotated[
        bool, typer.Option("--full", help="Run the whole test after EN 50530, not a short one.")
    ] = False,
    plant: PlantOption = "careful",
    seed: Annotated[int, typer.Option(help="For the scenarios and the sensors' noise.")] = 0,
    config: shell.ConfigOption = None,
    as_json: shell.JsonOption = False,
) -> None:
    """Train, emit, build, simulate, run the emulated HIL, and write build/report.html."""
    from mpptgen import report
    from mpptgen.errors import CheckFailed
    from mpptgen.pipeline.outputs import image_paths
    from mpptgen.sim.trackers import Ranking

    project = shell.open_project(config, board, tracker)
    shell.note(*project.notices())
    result = report.run(
        project,
        target=target,
        full=full,
        plant=plant,
        seed=seed,
        on_step=lambda text: shell.note(f"{text} ..."),
    )
    evidence, image = result.evidence, result.evidence.image
    hil = None if isinstance(evidence.hil, CheckFailed) else evidence.hil
    portable = evidence.target == "c"
    written = result.may_flash and not portable
    elf = image_paths(project, image.board.name)[0] if written else None
    exhibit("checks", result)
    exhibit("ranking", Ranking(evidence.ranking))
    exhibit("en50530", evidence.en50530)
    shell.show(
        {
            "passed": result.passed,
            "may_flash": result.may_flash,
            "inherited": project.inherited,
            "report": result.path,
            "checks": [check._asdict() for check in result.checks],
            "board": image.board.name,
            "tracker": evidence.tracker,
            "plant": evidence.plant_name,
            "test_mse": evidence.model.test_mse,
            "out": image.source.out,
            "elf": elf,
            "flash_bytes": image.flash_bytes,
            "ram_bytes": image.ram_bytes,
            "efficiency": evidence.ranking[evidence.tracker].efficiency,
            "phase_margin_deg": result.phase_margin_deg,
            "gain_margin_db": result.gain_margin_db,
            "converter_efficiency": result.converter_efficiency,
            **sign_off(evidence),
            "ranking": {name: ranked.efficiency for name, ranked in evidence.ranking.items()},
            "en50530": evidence.en50530.scores | {"full": full},
            "faults": {fault.name: fault.passed for fault in evidence.proof.faults},
            "ticks": hil and hil.ticks,
            "mismatches": hil and hil.mismatches,
        },
        as_json,
        *check_lines(result.checks),
        "",
        f"Converter {100 * result.converter_efficiency:.1f} % efficient at "
        f"{evidence.assessment.rated_w:.0f} W"
        + f", with {len(evidence.assessment.assumed)} values of [parts] assumed"
        * bool(evidence.assessment.assumed),
        f"Net       {evidence.model_origin}",
        f"Firmware  {image.source.out if portable else elf or 'not written'}: "
        f"{image.flash_bytes:,} bytes of flash, {image.ram_bytes:,} of RAM"
        + f", on a {image.board.chip} and with the serial link"
        * portable,
        *(f"          with your version of {name}" for name in image.own_files),
        f"Report    {result.path}",
        "Passed in simulation and on the emulator. The report lists what to check on the bench."
        if result.passed
        else "FAILED on harvest alone. The firmware is safe in simulation, and may be flashed."
        if result.may_flash
        else "FAILED. This C is not safe: do not power a converter with it."
        if portable
        else "FAILED. This firmware is not safe, and `mpptgen flash` refuses it.",
        passed=result.passed,
    )
