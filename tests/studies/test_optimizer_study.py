import json
import socket
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from mpptgen._support import parallel
from mpptgen.studies.optimizers import Plan, analysis, published, study_optimizers
from mpptgen.studies.optimizers.runs import train_by_swarm
from mpptgen.studies.optimizers.task import panel_task, table_task

SMALL = ("study", "optimizers", "--net", "5", "--population", "10", "--runs", "2", "--workers", "1")


def test_the_default_plan_is_the_papers_3510_runs():
    jobs = Plan().paper_jobs()
    assert len(jobs) == 3510
    assert {(job["optimizer"], job["net"], job["population"]) for job in jobs} == set(
        published.ERRORS
    )
    assert {(j["population"], j["generations"]) for j in jobs} == {(10, 100), (20, 50), (50, 20)}


def test_the_task_is_scaled_to_0_1_and_split_80_20(project):
    task = panel_task(project.panel)
    rows = np.r_[np.hstack(task.train), np.hstack(task.test)]
    assert (len(task.train[0]), len(task.test[0]), len(np.unique(rows, axis=0))) == (800, 200, 1000)
    assert np.r_[rows.min(axis=0), rows.max(axis=0)] == pytest.approx([0, 0, 0, 1, 1, 1])


def test_the_firefly_owes_its_lead_to_its_evaluations(project):
    task, plan = panel_task(project.panel), Plan(["fa"], ["2-5-1"], [20], runs=10, seed=100)
    paper, capped = (
        np.median([train_by_swarm(task, job)["test_mse"] for job in jobs])
        for jobs in (plan.paper_jobs(), plan.equal_budget_jobs())
    )
    assert paper < 1e-3 < capped / 2


def test_our_method_turns_the_papers_tables_1_to_3_into_its_ranking():
    rows = [
        {"optimizer": name, "net": net, "population": size, "evaluations": 0} | errors._asdict()
        for (name, net, size), errors in published.ERRORS.items()
    ]
    best_train, best_test = (analysis.best_cells(rows, part) for part in analysis.PARTS)
    assert all(row["mean"] == row["paper_mean"] for row in best_train + best_test)
    ranking = analysis.ranking(best_train, best_test)
    assert [row["optimizer"] for row in ranking] == list(published.RANKS)
    assert analysis.rank_correlation(ranking, "score") > 0.99


def test_significance_tells_a_real_gap_from_noise():
    rng = np.random.default_rng(0)
    runs = [
        {"optimizer": name, "train_mse": 1.0, "test_mse": scale * rng.lognormal()}
        for name, scale in (("poor", 5), ("good", 1), ("twin", 1))
        for _ in range(40)
    ]
    (winner, twin, poor), friedman_p = analysis.equal_budget_ranking(runs)
    assert poor["optimizer"] == "poor" and winner["p"] is None
    assert max(poor["p"], friedman_p) < 1e-4 and twin["p"] > 0.05


def test_holms_correction():
    assert analysis.holm([0.04, 0.01, 0.03, 0.6]) == pytest.approx([0.09, 0.04, 0.09, 0.6])


def test_the_command_prints_writes_and_resumes(cli, tmp_path):
    text = cli(*SMALL, "--optimizer", "FA, pso", "--optimizer", "gwo").stdout
    for part in (
        "Table 1",
        "Table 6",
        "2.0e-03 ± 2.0e-03",
        "4,610",
        "Friedman",
        "default training",
    ):
        assert part in text
    out = tmp_path / "build/study-optimizers"
    assert len((out / "runs.csv").read_text().splitlines()) == 1 + 6
    assert all((out / f"{plot}.png").stat().st_size for plot in ("convergence", "errors"))

    (journal,) = out.glob("journal/*.jsonl")
    before = journal.read_bytes()
    result = json.loads(cli(*SMALL, "--optimizer", "gwo", "--json").stdout)
    assert journal.read_bytes() == before
    assert result["rows"] == json.loads((out / "results.json").read_text())["rows"]
    assert [(row["optimizer"], row["paper_test_mean"]) for row in result["rows"]] == [("gwo", None)]
    plane, chance, default = (row["test_mean"] for row in result["baselines"])
    assert 1000 * default < plane < chance

    still = ("--setting", "gwo.a_start=0", "--json")
    assert json.loads(cli(*SMALL, "--optimizer", "gwo", *still).stdout)["rows"] != result["rows"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--optimizer", "ssa"), "ambiguous"),
        (("--net", "3-5-1"), "2 inputs"),
        (("--net", "2-0-1"), "2-0-1"),
        (("--population", "ten"), "whole number"),
        (("--runs", "0"), "runs must be"),
        (("--runs", "999999999"), "runs must be"),
        (("--budget", "20"), "budget must be"),
        (("--bound", "nan"), "bound"),
        (("--setting", "fa=1"), "fa.mutation=0.3"),
        (("--setting", "gwo.greedy=1"), "not among"),
        (("--data", "absent.csv"), "absent.csv"),
    ],
)
def test_a_mistake_is_refused_before_any_run(cli, tmp_path, options, message):
    result = cli("study", "optimizers", *options)
    assert result.exit_code == 2 and message in result.stderr
    assert not (tmp_path / "build/study-optimizers").exists()


def test_a_users_table_loses_only_its_incomplete_rows(tmp_path):
    rows = [f"{20 + n};{100 + 37 * (n % 7)};{n},5" for n in range(20)]
    path = tmp_path / "my panel.csv"
    path.write_text("\n".join(["Temperature;Irradiance (W/m2);P_MP", *rows, "25;500;"]))
    task = table_task(path)
    assert (len(task.train[0]), len(task.test[0])) == (16, 4)
    assert task.train[0][:, 0] == pytest.approx(task.train[1][:, 0])
    assert any("missing value" in note for note in task.notes)


def test_of_a_shaded_tables_peaks_the_highest_is_the_power(tmp_path):
    rows = [f"{20 + n},{100 + 37 * (n % 7)},10,{n + 1},30,0.1" for n in range(20)]
    header = 'Temperature,Irradiance,"V_MP,0","I_MP,0","V_MP,1","I_MP,1"'
    (tmp_path / "shade.csv").write_text("\n".join([header, *rows]))
    x, power = table_task(tmp_path / "shade.csv").train
    assert x[:, 0] == pytest.approx(power[:, 0])


def test_one_process_two_workers_and_a_dask_cluster_agree(project):
    distributed = pytest.importorskip("distributed")
    plan = Plan(["pso", "gwo"], ["2-3-1"], [10], runs=3, budget=200)

    def studied(**where):
        """Less the last baseline: a descent magnifies how each process's compiler rounded."""
        study = study_optimizers(project, plan, fresh=True, **where)
        assert study.baselines[-1]["test_mean"] < study.baselines[0]["test_mean"]
        return replace(study, baselines=study.baselines[:-1])

    alone = studied(workers=1)
    assert studied(workers=2) == alone
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        address = cluster.scheduler_address
        assert studied(scheduler=address) == alone
        assert cluster.scheduler.n_tasks == 6 + 6 + 7
        parallel.disconnect()


def test_a_scheduler_that_is_not_there_is_named(cli, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(parallel, "CONNECT_TIMEOUT_S", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        result = cli(*SMALL, "--scheduler", address)
    assert result.exit_code == 2 and f"no Dask scheduler answers at {address}" in result.stderr


def test_an_edit_to_ones_own_optimizer_runs_it_again_and_no_other(cli, pytestconfig):
    text = (pytestconfig.rootpath / "examples/python/own_optimizer.py").read_text()
    errors, lines = [], []
    for source, workers in ((text, 2), (text.replace("(a - b)", "(a - x)"), 1)):
        Path("Mine.py").write_text(source)
        options = ("--optimizer", "Mine.py:evolve,pso", "--setting", "evolve.weight=0.7")
        done = cli(*SMALL, *options, "--workers", workers, "--json")
        errors.append({r["optimizer"]: r["test_mean"] for r in json.loads(done.stdout)["rows"]})
        (journal,) = Path("build/study-optimizers/journal").glob("*.jsonl")
        lines.append(journal.read_text().count("\n"))
    assert errors[0]["evolve"] != errors[1]["evolve"]
    assert errors[0]["pso"] == errors[1]["pso"]
    assert lines[1] - lines[0] == 4
