import typer

from mpptgen.cli import shell
from mpptgen.cli.output.checks import check_lines

app = typer.Typer()


@app.command()
def build(
    board: shell.BoardOption = None,
    tracker: shell.TrackerOption = None,
    config: shell.ConfigOption = None,
    as_json: shell.JsonOption = False,
) -> None:
    """Emit and compile the firmware, and check that it fits the chip and is safe."""
    from mpptgen import pipeline

    project = shell.open_project(config, board, tracker)
    shell.note(*project.notices())
    image = pipeline.build(project)
    tick = image.tick
    shell.show(
        {
            "elf": image.elf,
            "bin": image.bin,
            "hex": image.hex,
            "flash_bytes": image.flash_bytes,
            "ram_bytes": image.ram_bytes,
            "stack_bytes": image.stack_bytes,
            "capture_bytes": image.capture_bytes,
            "board": image.board.name,
            "source": image.source.out,
            "sha256": image.sha256,
            "checks": [check._asdict() for check in image.checks],
            "inherited": project.inherited,
            "edited": image.source.edited,
            "worst_tick_instructions": tick.worst,
            "mean_tick_instructions": tick.mean,
            "allowed_tick_instructions": tick.allowed,
        },
        as_json,
        f"Built {image.elf}, .bin and .hex for the {image.board.chip}",
        *(f"with your version of {name}" for name in image.own_files),
        f"flash       {image.flash_bytes:>7,} of {image.board.flash_bytes:,} bytes",
        f"RAM         {image.ram_bytes:>7,} of {image.board.ram_bytes:,} bytes, "
        f"{image.stack_bytes:,} of them stack; the capture borrows {image.capture_bytes:,} more",
        f"worst tick  {tick.worst:>7,} of {tick.allowed:,} instructions "
        f"(mean {tick.mean:,.0f}; counted in the emulator over {tick.ticks:,} ticks)",
        *check_lines(image.checks),
    )
