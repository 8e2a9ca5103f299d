from dataclasses import replace

import numpy as np
import pytest

from mpptgen.errors import InputError
from mpptgen.forecast import fit_forecaster, predict
from mpptgen.forecast.composition import behind_scaling, floored, switched_off_by, weighted_sum
from mpptgen.forecast.intervals import Intervals
from mpptgen.forecast.scores import score
from mpptgen.nets import Architecture


def inputs_of(evaluation):
    return [one.feature.quantity for one in evaluation.forecaster.terms.inputs]


@pytest.mark.parametrize(
    ("target", "model"),
    [
        ("ghi", "auto"),
        ("ghi", "mlp"),
        ("temp_air", "auto"),
        ("temp_air", "elman"),
        ("precipitation", "backprop"),
    ],
)
def test_each_model_beats_persistence_on_its_target(target, model, fitted):
    evaluation = fitted(target, model=model)
    assert evaluation.test.rmse < 0.95 * evaluation.persistence.rmse


def test_the_default_takes_a_net_where_a_line_cannot_follow(record):
    cause = np.random.default_rng(0).uniform(-5, 5, 3000)
    effect = np.roll(np.abs(cause), 1)
    evaluation = fit_forecaster(record(temp_air=effect, pressure=cause), "temp_air", "1h")
    assert "ReLU" in evaluation.forecaster.terms.design
    assert evaluation.test.rmse < 0.2 * evaluation.linear.rmse


def test_paper_3s_nets_take_its_five_inputs_or_those_that_the_file_has(fitted, spring):
    assert inputs_of(fitted("ghi", model="mlp")) == [
        *("ghi", "temp_air", "wind_speed", "temp_dew", "cloud_cover")
    ]
    assert inputs_of(fitted("precipitation", model="backprop")) == [
        *("precipitation", "precipitable_water", "temp_air", "relative_humidity", "wind_speed")
    ]
    sparse = replace(spring, frame=spring.frame[["temp_air", "ghi", "pressure"]][:300])
    assert inputs_of(fit_forecaster(sparse, "temp_air", "1h", "elman", hidden=2)) == [
        *("temp_air", "ghi")
    ]


def test_the_sweep_tries_1_to_15_neurons_and_picks_on_validation(spring):
    trials = fit_forecaster(replace(spring, frame=spring.frame[:400]), "ghi", "1h", "mlp").trials
    assert [trial.label for trial in trials] == [f"{n} hidden" for n in range(1, 16)]
    assert all(trial.test for trial in trials)
    best = min(trials, key=lambda trial: trial.validation_rmse)
    assert [trial for trial in trials if trial.chosen] == [best]


def test_the_tlbo_ann_estimates_daily_energy_beside_its_three_rivals(plant):
    evaluation = fit_forecaster(plant, "energy", model="tlbo")
    net = evaluation.forecaster.net
    assert (net.sizes, net.activation, evaluation.forecaster.ahead) == ((3, 5, 1), "sigmoid", 0)
    assert (evaluation.training_rows, evaluation.test.rows) == (80, 20)
    assert [(t.label, t.chosen) for t in evaluation.trials] == [
        *(("TLBO-ANN", True), ("ANN", False), ("GA-ANN", False), ("PSO-ANN", False))
    ]
    assert evaluation.test.mape < 3


@pytest.mark.parametrize(
    ("target", "model"), [("ghi", "auto"), ("ghi", "mlp"), ("precipitation", "backprop")]
)
def test_sun_and_rain_are_never_negative_whatever_the_inputs(target, model, fitted):
    evaluation = fitted(target, model=model)
    net = evaluation.forecaster.net
    assert net(np.random.default_rng(0).uniform(-1, 1, (5000, net.sizes[0]))).min() == 0
    assert evaluation.forecasts[["forecast", "lower"]].min().min() >= 0


def test_the_default_forecasts_no_sun_at_night(fitted):
    night = fitted("ghi").forecasts.between_time("23:00", "03:00")
    assert len(night) > 100
    assert not night[["forecast", "upper"]].any().any()


def test_a_forecast_survives_a_dead_sensor_and_says_so(fitted, spring):
    evaluation, frame = fitted("temp_air"), spring.frame.copy()
    frame.iloc[-48:, frame.columns.get_loc("relative_humidity")] = np.nan
    prediction = predict(evaluation.forecaster, replace(spring, frame=frame))
    errors = prediction.forecasts.eval("forecast - measured")[-40:-1]
    assert errors.abs().mean() < 1.5
    assert "lacks readings of relative_humidity" in prediction.notes[0]


def test_a_daytime_log_gets_no_forecast_for_the_night(plant):
    prediction = predict(fit_forecaster(plant, "power", "3h", "linear").forecaster, plant)
    assert set(prediction.forecasts.index.hour) == set(range(9, 21))
    assert "never logs" in prediction.notes[0]


def test_predict_refuses_a_record_that_the_forecaster_cannot_read(fitted, spring):
    forecaster = fitted("ghi").forecaster
    records = {
        "last 14 d": replace(spring, frame=spring.frame[:100]),
        "needs pressure": replace(spring, frame=spring.frame.drop(columns="pressure")),
        "same site": replace(spring, site=spring.site._replace(latitude=50)),
        "no shorter than the 3 h": replace(spring, frame=spring.frame[::3]),
    }
    for cause, weather in records.items():
        with pytest.raises(InputError, match=cause):
            predict(forecaster, weather)


def test_a_record_in_another_zone_gives_the_same_forecasts(fitted, spring):
    forecaster = fitted("ghi").forecaster
    moved = replace(spring, frame=spring.frame.tz_convert("Europe/Berlin"))
    assert predict(forecaster, moved).forecasts.equals(predict(forecaster, spring).forecasts)


def test_scores_match_a_worked_example_and_mape_skips_zeros():
    scores = score(np.array([1.0, 1, 5, 6]), np.array([0.0, 2, 4, 6]))
    assert (scores.mse, scores.mae, scores.mre, scores.zero_rows) == (0.75, 0.75, 0.25, 1)
    assert (scores.mape, scores.r2, scores.r) == pytest.approx((25, 0.85, 19 / np.sqrt(415)))
    assert np.isnan(score(np.ones(3), np.zeros(3)).mape)


def test_intervals_hold_their_share_at_every_size_of_forecast():
    rng = np.random.default_rng(0)
    forecast = rng.uniform(1, 100, 40_000)
    measured = forecast * rng.normal(1, 0.1, len(forecast))
    lower, upper = Intervals.learn(forecast[::2], measured[::2], 0.8, True).around(forecast)
    held = ((lower <= measured) & (measured <= upper))[1::2]
    for part in (forecast[1::2] < 25, forecast[1::2] > 75):
        assert held[part].mean() == pytest.approx(0.8, abs=0.03)


def test_wiring_nets_together_keeps_their_arithmetic():
    x = np.random.default_rng(0).uniform(-1, 1, (50, 3))
    line, bent = Architecture((3, 1)).random_net(1), Architecture((3, 4, 1), "relu").random_net(2)
    np.testing.assert_allclose(weighted_sum([line, bent], [2, -1])(x), 2 * line(x) - bent(x))
    mean, deviation = np.array([1.0, 2, 3]), np.array([0.5, 4, 2])
    np.testing.assert_allclose(
        behind_scaling(bent, mean, deviation)(x), bent((x - mean) / deviation)
    )
    squashed = Architecture((3, 4, 1), "tanh", "tanh").random_net(3)
    np.testing.assert_allclose(floored(squashed)(x), squashed(x).clip(min=0))
    x[:, 0] = np.sign(x[:, 0])
    switched = floored(switched_off_by(bent, 0))(x)
    np.testing.assert_allclose(switched, bent(x).clip(min=0) * (x[:, :1] < 0))
