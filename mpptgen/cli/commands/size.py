from typing import Annotated

import typer

from mpptgen.cli import shell

app = typer.Typer()


@app.command()
def size(
    topology: Annotated[
        str | None,
        typer.Option(metavar="boost|buck", help="Default: the config's, or the one that suits."),
    ] = None,
    synchronous: Annotated[
        bool | None,
        typer.Option("--synchronous/--diode", help="The rectifier. Default: the config's."),
    ] = None,
    switching_hz: Annotated[
        int | None, typer.Option(metavar="HZ", help="Use this frequency, not the proposed one.")
    ] = None,
    config: shell.ConfigOption = None,
    as_json: shell.JsonOption = False,
) -> None:
    """Propose the converter's parts for the config's panel and battery."""
    from mpptgen import sizing
    from mpptgen.config import CONFIG_FILE
    from mpptgen.project import read_config

    proposal = sizing.size(
        read_config(config),
        topology=topology,
        synchronous=synchronous,
        switching_hz=switching_hz,
        config_dir=(config or CONFIG_FILE).parent,
    )
    project = proposal.project
    shell.note(*project.notices())
    parts = shell.table(("part", "value", "needs"), proposal.requirements, "parts", text=True)
    comments = [proposal._headline(), "", *project.summary(), "", *parts.splitlines(), ""]
    comments.append(f"Put these sections in place of those in {config or CONFIG_FILE}, and run it.")
    shell.show(
        {
            "converter": proposal.converter,
            "sensors": proposal.sensors,
            "parts": [requirement._asdict() for requirement in proposal.requirements],
            "converter_efficiency": proposal.assessment.efficiency,
            "inherited": project.inherited,
            "toml": proposal.toml,
        },
        as_json,
        *(f"# {line}".rstrip() for text in comments for line in text.splitlines() or [""]),
        "",
        proposal.toml,
    )
