from pathlib import Path
from typing import Annotated

import typer

from mpptgen.cli import shell
from mpptgen.errors import InputError

app = typer.Typer()


@app.command()
def emit(
    target: Annotated[
        str | None,
        typer.Option(metavar="stm32|c", help="A firmware project (default), or portable C alone."),
    ] = None,
    board: shell.BoardOption = None,
    tracker: shell.TrackerOption = None,
    model: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A forecaster to emit, not the tracker.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Default: a folder in build/.")
    ] = None,
    prefix: Annotated[
        str, typer.Option(metavar="NAME", help="Portable C: put this before every name.")
    ] = "",
    link: Annotated[
        bool, typer.Option("--link", help="Portable C: add the serial link, for hil and monitor.")
    ] = False,
    config: shell.ConfigOption = None,
    as_json: shell.JsonOption = False,
) -> None:
    """Write the C sources. Files that you edited are never overwritten."""
    from mpptgen import codegen

    if model is None:
        project = shell.open_project(config, board, tracker)
        shell.note(*project.notices())
        target = target or ("c" if prefix or link else None)
        emitted = codegen.emit(project, target, out, prefix=prefix, link=link)
    elif (target or "c").lower() != "c" or board or tracker or prefix or link:
        raise InputError(
            "a forecaster becomes portable C: use --target c, and no board, tracker, prefix or link"
        )
    else:
        from mpptgen.forecast import emit_forecaster

        emitted = emit_forecaster(model, out)
    shell.show(
        vars(emitted),
        as_json,
        f"Emitted {len(emitted.files)} files to {emitted.out}",
        *(f"Kept your version of {name}" for name in emitted.edited),
        *(f"Removed {name}, which this design no longer uses" for name in emitted.removed),
    )
