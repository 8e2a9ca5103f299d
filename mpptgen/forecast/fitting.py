"""Fit a forecaster on the early part of a record, and judge it on the rest."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mpptgen._support.progress import progress
from mpptgen._support.tabular import Tabular
from mpptgen.errors import InputError, suggestion
from mpptgen.forecast.baselines import clear_sky_persistence
from mpptgen.forecast.composition import floored, switched_off_by
from mpptgen.forecast.dataset import Dataset, split
from mpptgen.forecast.examples import run
from mpptgen.forecast.forecaster import Forecaster, Terms
from mpptgen.forecast.intervals import Intervals, yardstick
from mpptgen.forecast.models import MODELS, Candidate
from mpptgen.forecast.records import target_named, timeline_for
from mpptgen.forecast.scores import Scores, score
from mpptgen.forecast.spans import DAY, HOUR, parse_span
from mpptgen.nets import Net

if TYPE_CHECKING:
    from mpptgen.weather import Weather

MAX_HIDDEN = 128


@dataclass(frozen=True)
class DesignTrial:
    """A design that was tried. `test` is None if it lost before its final fit."""

    label: str
    validation_rmse: float
    test: Scores | None
    seconds: float
    chosen: bool


@dataclass(frozen=True, repr=False)
class Evaluation(Tabular):
    """A forecaster with its record on the test part, beside the baselines on the same rows."""

    forecaster: Forecaster
    test: Scores
    persistence: Scores
    linear: Scores
    trials: tuple[DesignTrial, ...]
    forecasts: pd.DataFrame  # made_at, forecast, lower, upper, measured, persistence
    training_rows: int
    clear_sky_persistence: Scores | None  # of sun and power

    @property
    def baselines(self) -> dict[str, Scores]:
        named = {
            "persistence": self.persistence,
            "clear-sky persistence": self.clear_sky_persistence,
            "linear baseline": self.linear,
        }
        return {name: scores for name, scores in named.items() if scores}

    @property
    def reference(self) -> str:
        """The baseline that `skill` is stated against."""
        return "clear-sky persistence" if self.clear_sky_persistence else "persistence"

    @property
    def skill(self) -> float:
        """The share of the reference's RMSE that the forecaster saves."""
        rmse = self.baselines[self.reference].rmse
        return 1 - self.test.rmse / rmse if rmse else math.nan

    def to_frame(self) -> pd.DataFrame:
        """The test scores of each design and baseline. `forecasts` has the single rows."""
        tested = {trial.label: trial.test for trial in self.trials if trial.test} | self.baselines
        return pd.DataFrame({"method": name} | asdict(scores) for name, scores in tested.items())

    def _headline(self) -> str:
        design, skill = self.forecaster.terms.design, f"{100 * self.skill:.1f} %"
        return f"{self.forecaster.label}, by {design}: skill {skill} against {self.reference}"

    def coverage(self, above_zero: bool = False) -> float:
        """The share of measurements inside their interval; nights and dry spells flatter it."""
        rows = self.forecasts[self.forecasts["forecast"] > 0] if above_zero else self.forecasts
        return float(rows["measured"].between(rows["lower"], rows["upper"]).mean())


def fit_forecaster(
    weather: Weather,
    target: str = "ghi",
    horizon: str | timedelta | None = None,
    model: str = "auto",
    *,
    step: str | timedelta | None = None,
    inputs: Sequence[str] | None = None,
    hidden: int | None = None,
    test_share: float | None = None,
    coverage: float = 0.9,
    seed: int = 0,
) -> Evaluation:
    """Fit one of `MODELS` to tell `target` a `horizon` ahead, or with "0" from same-time weather.

    `step` averages the record first, `inputs` limits the quantities read, `hidden` fixes the
    number of neurons, and `coverage` is the share of outcomes that the intervals aim to hold.
    """
    _check_between("the coverage", coverage, 0.5, 0.999)
    _check_between("the number of hidden neurons", 1 if hidden is None else hidden, 1, MAX_HIDDEN)
    _check_between("the seed", seed, 0, 2**32 - 1)
    data = prepare(weather, target, horizon, model, step=step, inputs=inputs, test_share=test_share)
    return fit_dataset(data, model.lower(), hidden, coverage, seed)


def prepare(
    weather: Weather,
    target: str,
    horizon: str | timedelta | None = None,
    model: str = "auto",
    *,
    step: str | timedelta | None = None,
    inputs: Sequence[str] | None = None,
    test_share: float | None = None,
) -> Dataset:
    """The inputs and the split that `fit_forecaster` uses, for trying other learners on them."""
    if model.lower() not in MODELS:
        raise InputError(f"there is no model {model!r}: {suggestion(model, MODELS)}")
    chosen, target = MODELS[model.lower()], target_named(target)
    if test_share is None:
        test_share = MODELS["tlbo"].test_share if target == "energy" else chosen.test_share
    _check_between("the test share", test_share, 0.01, 0.9)
    line = timeline_for(weather, target, None if step is None else parse_span(step))
    if horizon is None:
        as_in_paper_4 = chosen is MODELS["tlbo"] and target == "energy"
        horizon = 0 * DAY if as_in_paper_4 else max(HOUR, line.step)
    return split(line, target, parse_span(horizon), chosen.inputs, test_share, inputs)


def fit_dataset(
    data: Dataset, model: str, hidden: int | None = None, coverage: float = 0.9, seed: int = 0
) -> Evaluation:
    training, output, line = data.training, data.output, data.line
    with progress(f"Fitting the {MODELS[model].title}"):
        candidates = list(MODELS[model].candidates(training, hidden, seed))
    winner = min(
        (candidate for candidate in candidates if candidate.net and not candidate.rival),
        key=lambda candidate: training.validation_mse(candidate.validation_forecast),
    )
    validated = data.measured[training.validation_rows]
    unit = yardstick(data.inputs, data.x, training.validation_rows)
    relative = output.unscale(winner.validation_forecast) / unit
    intervals = Intervals.learn(relative, validated / unit, coverage, training.never_negative)
    terms = Terms(
        model, winner.label, data.question.ahead * line.step, line.step, line.centre,
        line.utc_offset, line.place, data.inputs, output, intervals,
    )  # fmt: skip
    forecaster = Forecaster(terms, bounded(winner.net, data))
    forecasts = forecaster.at(line, data.x, data.test_rows).assign(persistence=data.persistence)
    measured, clear_sky = data.measured[data.test_rows], clear_sky_persistence(data)

    def tested(candidate: Candidate) -> Scores:
        scaled = run(bounded(candidate.net, data), data.x, data.test_rows)
        return score(output.unscale(scaled), measured)

    def trial(one: Candidate) -> DesignTrial:
        rmse = score(output.unscale(one.validation_forecast), validated).rmse
        return DesignTrial(
            one.label, rmse, tested(one) if one.net else None, one.seconds, one is winner
        )

    return Evaluation(
        forecaster,
        score(np.asarray(forecasts["forecast"]), measured),
        score(data.persistence, measured),
        tested(next(MODELS["linear"].candidates(training, None, seed))),
        tuple(map(trial, candidates)),
        forecasts,
        len(training.answered),
        None if clear_sky is None else score(clear_sky, measured),
    )


def bounded(net: Net | None, data: Dataset) -> Net:
    """The net with its bounds built in, so that they hold in C too."""
    assert net is not None
    if data.training.dark_input is not None:
        net = switched_off_by(net, data.training.dark_input)
    return floored(net) if data.training.never_negative else net


def _check_between(what: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise InputError(f"{what} must be from {low} to {high}, not {value}")
