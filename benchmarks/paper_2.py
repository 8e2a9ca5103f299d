"""The four searches of `mpptgen study architecture` at the paper's settings (25 agents, 50
iterations, 200 epochs a net), on every core, by wall time. Each starts with nothing trained,
although in the study itself later searches reuse the nets of earlier ones. The data is 600 points
of the reference panel; the paper's times and errors are from its own data and computer. The
baseline's errors are the mean and the standard deviation over 10 seeds; scikit-learn's
MLPRegressor, which the paper used, gets the same rows for 200 epochs.
"""

import tempfile
import warnings
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from sklearn.neural_network import MLPRegressor

from benchmarks.harness import Row
from mpptgen.config import Config
from mpptgen.project import Project
from mpptgen.studies.architecture import Plan
from mpptgen.studies.architecture.baseline import BASELINE, baseline_spread
from mpptgen.studies.architecture.candidates import scores
from mpptgen.studies.architecture.search import search
from mpptgen.studies.architecture.study import PUBLISHED
from mpptgen.studies.architecture.task import ShadedTask, panel_task
from mpptgen.studies.runner import Journal


def measure() -> Iterable[Row]:
    task, plan = panel_task(Project.from_config(Config()).panel), Plan()
    yield from _baselines(task, plan)
    for optimizer in plan.optimizers:
        with tempfile.TemporaryDirectory() as folder, Journal(Path(folder), {}) as journal:
            found = search(task, plan, optimizer, journal)
        mse, paper = scores(found.best["test_w"], task.test["p_mp"])["mse"], PUBLISHED[optimizer]
        yield Row(
            f"{optimizer}: time",
            f"{found.wall_s:.0f} s for {found.trained:,} nets",
            f"paper {paper.time_s:,.0f} s",
        )
        yield Row(f"{optimizer}: test MSE", f"{mse:.2f} W²", f"paper {paper.mse:.1f}")


def _baselines(task: ShadedTask, plan: Plan) -> Iterable[Row]:
    with tempfile.TemporaryDirectory() as folder, Journal(Path(folder), {}, workers=1) as journal:
        rows = baseline_spread(task, plan, journal)
    x, _, x_test = ((part + 1) / 2 for part in task.scaled_inputs())
    errors = []
    for seed in range(plan.seed, plan.seed + plan.runs):
        with warnings.catch_warnings(action="ignore"):  # that it has not converged
            net = MLPRegressor(hidden_layer_sizes=BASELINE, random_state=seed)
            net.fit(x, task.train["p_mp"])
        errors.append(scores(net.predict(x_test), task.test["p_mp"])["mse"])
    peer = f"MLPRegressor {np.mean(errors):,.0f} ± {np.std(errors, ddof=1):.0f}, paper 160"
    for row in rows:
        what = f"{row['method']}, {row['steps']:,} steps: test MSE"
        yield Row(
            what, f"{row['mse_mean']:,.4g} ± {row['mse_std']:.3g} W²", peer * (row is rows[0])
        )
