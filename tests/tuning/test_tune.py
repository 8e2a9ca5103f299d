import json
from collections import Counter

import pytest

from mpptgen._support import parallel
from mpptgen.codegen import portable_sources
from mpptgen.control import controller_settings
from mpptgen.control.tuned import save_tuning
from mpptgen.errors import InputError
from mpptgen.tuning import tune

QUICK = {"evaluations": 10, "scored_s": 10}


@pytest.mark.thorough
def test_tuning_lowers_the_loss_reaches_the_c_and_repeats_on_a_cluster(project):
    distributed = pytest.importorskip("distributed")
    tuned = tune(project, "voc", workers=1, **QUICK)
    assert tuned.searched_loss < tuned.default_loss
    fraction = tuned.settings["fraction_q12"]
    assert fraction != tuned.defaults["fraction_q12"]
    assert f".fraction_q12 = {fraction}," in portable_sources(project, "voc")["mppt_config.c"]

    local = {"host": "127.0.0.1", "protocol": "tcp", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(1, threads_per_worker=2, processes=False, **local) as cluster:
        assert tune(project, "voc", scheduler=cluster.scheduler_address, **QUICK) == tuned
        parallel.disconnect()


def test_settings_that_lose_on_unseen_weather_are_not_kept(project, monkeypatch):
    defaults = controller_settings(project, "net", {})["period_ticks"].value

    def loss(trial, settings):
        is_search = trial.scored_s == QUICK["scored_s"]
        return settings["period_ticks"] ** (1 if is_search else -1)

    monkeypatch.setattr("mpptgen.tuning.trials.Trial.loss", loss)
    tuned = tune(project, "net", workers=1, **QUICK)
    assert tuned.searched_loss > tuned.default_loss
    assert tuned.settings == {"period_ticks": defaults}


def test_every_round_and_check_has_weather_of_its_own_that_sim_does_not_score(project, monkeypatch):
    met = []
    monkeypatch.setattr("mpptgen.tuning.trials.Trial.loss", lambda t, _: met.append(t.seed) or 0)
    for seed in (0, 1):
        tune(project, "net", evaluations=41, seed=seed, workers=1)
    assert list(Counter(met).values()) == [13, 14, 14, 2, 2, 2, 2] * 2
    assert min(met) >= 10**6


def test_tuning_for_other_hardware_is_refused(project):
    save_tuning(project, "hybrid", {"process_noise": 100})
    assert controller_settings(project)["process_noise"].value == 100
    with pytest.raises(InputError, match="tuned for another"):
        controller_settings(project.changed(converter={"inductance_uh": 150}))


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"v_out_trip_mv": 90_000}, "cannot be tuned"),
        ({"process_nose": 100}, "did you mean process_noise"),
        ({"process_noise": -1}, "whole number from"),
        ({"process_noise": "much"}, "whole number from"),
    ],
)
def test_a_tuning_file_cannot_move_a_protection_or_leave_its_range(project, settings, cause):
    save_tuning(project, "hybrid", settings)
    with pytest.raises(InputError, match=cause):
        controller_settings(project)


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        (("--tracker", "hybird"), "did you mean hybrid"),
        (("--optimizer", "ssa"), "ambiguous"),
        (("--evaluations", 1), "evaluations must be"),
        (("--duration", "nan"), "a run lasts"),
    ],
)
def test_a_bad_option_is_named(cli, option, cause):
    done = cli("tune", "--json", *option)
    assert done.exit_code == 2
    assert cause in json.loads(done.stdout)["error"]
