from typing import Annotated

import typer

from mpptgen.cli import shell
from mpptgen.cli.options.parallel import SchedulerOption, WorkersOption
from mpptgen.cli.options.plant import PlantOption

app = typer.Typer()


@app.command()
def tune(
    tracker: shell.TrackerOption = None,
    optimizer: Annotated[
        str, typer.Option(metavar="NAME", help="The swarm optimizer, or FILE.py:FUNCTION.")
    ] = "pso",
    evaluations: Annotated[int, typer.Option(help="Closed-loop trials to spend.")] = 100,
    duration: Annotated[
        float,
        typer.Option(metavar="SECONDS", help="Of a trial's shade run; its others are shorter."),
    ] = 60,
    plant: PlantOption = "careful",
    seed: Annotated[int, typer.Option(help="The same seed gives the same settings.")] = 0,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    config: shell.ConfigOption = None,
    as_json: shell.JsonOption = False,
) -> None:
    """Fit the tracker's settings to this hardware, in closed loop."""
    from dataclasses import asdict

    from mpptgen import tuning
    from mpptgen.project import Project

    tuned = tuning.tune(
        Project.open(config), tracker, optimizer, plant=plant,
        evaluations=evaluations, scored_s=duration, seed=seed, workers=workers, scheduler=scheduler,
    )  # fmt: skip
    rows = [(key, value, tuned.settings[key]) for key, value in tuned.defaults.items()]
    kept = "the defaults" if tuned.settings == tuned.defaults else "the tuned settings"
    shell.show(
        asdict(tuned),
        as_json,
        shell.table((tuned.tracker, "default", "kept"), rows),
        f"\nEnergy lost on unseen weather: {100 * tuned.default_loss:.4f} % with the defaults, "
        f"{100 * tuned.searched_loss:.4f} % tuned.",
        f"Wrote {kept} to {tuned.path}; emit, build and sim now use them.",
    )
