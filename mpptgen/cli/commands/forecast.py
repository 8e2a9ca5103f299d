from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mpptgen.cli import shell
from mpptgen.cli.options.record import Files, FirstDay, LastDay
from mpptgen.cli.options.table import with_table_options
from mpptgen.cli.output import forecast as forecast_output
from mpptgen.errors import InputError

if TYPE_CHECKING:
    from mpptgen.tables import TableOptions

app = typer.Typer()
forecast = typer.Typer(no_args_is_help=True, help="Forecast sun, weather, power or daily energy.")
app.add_typer(forecast, name="forecast")


def _option(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text)


@forecast.command()
@with_table_options
def fit(
    files: Files = None,
    target: Annotated[
        str, _option("--target", "NAME", "ghi, temp_air, precipitation, power, energy and more.")
    ] = "ghi",
    horizon: Annotated[
        str | None,
        _option("--horizon", "TIME", "Default: 1h, or 1d for energy. 0: from same-time weather."),
    ] = None,
    model: Annotated[
        str, _option("--model", "NAME", "auto, linear, mlp, backprop, elman or tlbo.")
    ] = "auto",
    step: Annotated[str | None, _option("--step", "TIME", "Average over this first.")] = None,
    inputs: Annotated[
        str | None, _option("--inputs", "A,B", "Read only these quantities beside the target.")
    ] = None,
    hidden: Annotated[int | None, _option("--hidden", "N", "Fix the number of neurons.")] = None,
    test_share: Annotated[
        float | None, _option("--test-share", "X", "Default: 0.3, or 0.2 for energy and tlbo.")
    ] = None,
    coverage: Annotated[float, _option("--coverage", "X", "Of the intervals.")] = 0.9,
    seed: Annotated[int, _option("--seed", "N", "The same seed gives the same model.")] = 0,
    first_day: FirstDay = None,
    last_day: LastDay = None,
    out: Annotated[
        Path | None, _option("--out", "FILE", "Default: build/forecast/TARGET-HORIZON-MODEL.json.")
    ] = None,
    config: shell.ConfigOption = None,
    as_json: shell.JsonOption = False,
    *,
    table: "TableOptions | None",
) -> None:
    """Fit a forecaster on the early part of a record, and test it on the rest."""
    from mpptgen.forecast import fit_forecaster, plot_evaluation, read_record, save_forecaster
    from mpptgen.plotting import save_figure
    from mpptgen.project import Project

    project = Project.open(config)
    _check_out(out, ".json", files)
    weather = read_record(project, files or [], target, table, first_day, last_day)
    shell.note(*weather.notes)
    evaluation = fit_forecaster(
        weather, target, horizon, model, step=step, hidden=hidden, test_share=test_share,
        inputs=None if inputs is None else inputs.replace(",", " ").split(),
        coverage=coverage, seed=seed,
    )  # fmt: skip
    forecaster = evaluation.forecaster
    path = save_forecaster(
        forecaster, out or _folder(project.build_dir) / f"{forecaster.name}.json"
    )
    plot = save_figure(plot_evaluation(evaluation), _folder(project.build_dir) / f"{path.stem}.png")
    shell.show(
        forecast_output.evaluation_json(evaluation) | {"out": path, "plot": plot},
        as_json,
        *forecast_output.evaluation_lines(evaluation),
        f"Wrote {path} and {plot}",
    )


@forecast.command()
@with_table_options
def predict(
    files: Files = None,
    model: Annotated[
        Path | None, _option("--model", "FILE", "Default: the newest in build/forecast.")
    ] = None,
    first_day: FirstDay = None,
    last_day: LastDay = None,
    out: Annotated[
        Path | None, _option("--out", "FILE", "A CSV of all forecasts. Default: in build/forecast.")
    ] = None,
    config: shell.ConfigOption = None,
    as_json: shell.JsonOption = False,
    *,
    table: "TableOptions | None",
) -> None:
    """Forecast past the end of a record with a saved forecaster."""
    from mpptgen import forecast
    from mpptgen._support.files import write_atomic
    from mpptgen.plotting import save_figure
    from mpptgen.project import Project

    project = Project.open(config)
    _check_out(out, ".csv", files)
    model = model or _newest(_folder(project.build_dir))
    forecaster = forecast.load_forecaster(model)
    weather = forecast.read_record(
        project, files or [], forecaster.target, table, first_day, last_day, forecaster.ahead > 0
    )
    prediction = forecast.predict(forecaster, weather)
    shell.note(*weather.notes, *prediction.notes)
    stem = _folder(project.build_dir) / f"{model.stem}-predicted"
    path = write_atomic(
        out or Path(f"{stem}.csv"), prediction.forecasts.to_csv(float_format="%.7g")
    )
    plot = save_figure(forecast.plot_prediction(forecaster, prediction), Path(f"{stem}.png"))
    latest = prediction.latest.reset_index().to_dict("records")
    shell.show(
        forecast_output.about(forecaster) | {"forecasts": latest, "out": path, "plot": plot},
        as_json,
        *forecast_output.prediction_lines(forecaster, prediction),
        f"Used {model}. Wrote {path} and {plot}",
    )


def _folder(build_dir: Path) -> Path:
    return build_dir / "forecast"


def _newest(folder: Path) -> Path:
    saved = sorted(folder.glob("*.json"), key=lambda path: path.stat().st_mtime_ns)
    if not saved:
        raise InputError(f"{folder} holds no forecaster: run `forecast fit`, or give --model FILE")
    return saved[-1]


def _check_out(out: Path | None, suffix: str, files: list[Path] | None) -> None:
    """A slip of the hand must not replace the measurements."""
    if out and (out.suffix.lower() != suffix or out.resolve() in map(Path.resolve, files or [])):
        raise InputError(f"--out must name a {suffix} file that is not an input, not {out}")
