"""Fitting nets, on one core, by processor time. The 2-5-1 task is paper 1's: temperature and
irradiance to power on 800 points, with 200 held out, and errors of a target scaled to [0, 1].

- PSO: 20 particles for 1,000 evaluations of the sigmoid net. pyswarms gets three numpy objectives:
  a plain one that scores a particle at a time with a row for each sample; the same tuned, with a
  column for each sample and the bias folded in; and one that scores the whole swarm in float32.
- Default training: firefly, least squares and LM; medians of 15 seeds. Each peer fits the same
  tanh net to the same inputs in [-1, 1] for as long as ours took, with no tolerance to stop it
  sooner. scipy has the analytic Jacobian, and the better of its `lm` and `trf` is shown.
- Adam: the 4-64-32-1 ReLU net of paper 2 on that study's data, scaled alike for both; medians of
  5 seeds. MLPRegressor runs 200 epochs in float32 at the best of six batch sizes and rates by
  validation error. Ours then takes the fewest epochs that match that error. The next row is
  equal work instead: 200 epochs at scikit-learn's default batch size and rate.
- Any module: default training on 300 modules drawn from the CEC database. The share of Pmpp is
  that at the quantized net's voltage, on 4,000 unseen points of each.
"""

import contextlib
import logging
import tempfile
import time
import warnings
from collections.abc import Callable, Iterable
from functools import partial
from itertools import product
from statistics import median
from types import SimpleNamespace

import numpy as np
from pvlib.pvsystem import retrieve_sam
from scipy.optimize import least_squares
from sklearn.neural_network import MLPRegressor

from benchmarks.harness import Row
from mpptgen.codegen import quantize_predictor
from mpptgen.config import Config
from mpptgen.config.training import TrainingConfig
from mpptgen.nets import Architecture
from mpptgen.nets.adam import fit_adam
from mpptgen.nets.fitness import SwarmFitness
from mpptgen.nets.threads import one_thread
from mpptgen.optimizers import minimize
from mpptgen.panel import cec_panel
from mpptgen.project import Project
from mpptgen.studies.architecture import task as paper_2
from mpptgen.studies.architecture.firmware import quantized_capture
from mpptgen.studies.optimizers import task as paper_1
from mpptgen.training.samples import panel_samples
from mpptgen.training.trainer import fit_model, fit_stages
from tests.support.problems import net_2_5_1


def measure() -> Iterable[Row]:
    project = Project.from_config(Config())
    task = paper_1.panel_task(project.panel)
    with one_thread(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="sklearn")  # it is meant to run out of iterations
        yield from _pso(*task.train)
        yield from _default_training(task)
        yield from _adam(paper_2.panel_task(project.panel))
        yield from _any_module(project)


def _timed(job: Callable[[], object]) -> tuple[float, object]:
    started_s = time.process_time()
    result = job()
    return time.process_time() - started_s, result


def _pso(x, y):
    tuned = net_2_5_1(x, y)
    inputs = np.vstack([x.T, np.ones(len(x))]).astype(np.float32)
    targets = y.ravel().astype(np.float32)

    def plain(swarm):
        def mse(p):
            hidden = 1 / (1 + np.exp(-(x @ p[:10].reshape(2, 5) + p[10:15])))
            return np.mean((1 / (1 + np.exp(-(hidden @ p[15:20] + p[20]))) - y[:, 0]) ** 2)

        return np.array([mse(particle) for particle in swarm])

    def batched(swarm):
        weights = swarm.astype(np.float32)
        hidden = 1 / (1 + np.exp(-weights[:, :15].reshape(-1, 3, 5).transpose(0, 2, 1) @ inputs))
        sums = (weights[:, None, 15:20] @ hidden)[:, 0] + weights[:, 20:]
        return np.mean((1 / (1 + np.exp(-sums)) - targets) ** 2, axis=1)

    def ours():
        fitness = SwarmFitness(Architecture((2, 5, 1), "sigmoid", "sigmoid"), x, y)
        minimize(fitness, tuned.lower, tuned.upper, "pso", evaluations=1000, population=20)

    def theirs(objective):
        options, bounds = {"c1": 1.49, "c2": 1.49, "w": 0.73}, (tuned.lower, tuned.upper)
        swarm = pyswarms.single.GlobalBestPSO(20, 21, options, bounds)
        return _timed(lambda: swarm.optimize(objective, 50, verbose=False))[0]

    ours_s = min(_timed(ours)[0] for _ in range(20))
    # pyswarms opens a log in the current folder, from its import on.
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        contextlib.chdir(folder),
    ):
        import pyswarms

        peers_s = [min(theirs(f) for _ in range(5)) for f in (plain, tuned.objective, batched)]
        logging.basicConfig(force=True)
    for kind, peer_s in zip(("plain", "tuned", "batched"), peers_s, strict=True):
        yield Row(
            f"PSO of 2-5-1, against a {kind} objective",
            f"{1e3 * ours_s:.1f} ms, {peer_s / ours_s:.1f}x",
            f"pyswarms {1e3 * peer_s:.0f} ms",
        )


def _default_training(task):
    (x, y), (x_test, y_test) = ((2 * a - 1, 2 * b - 1) for a, b in (task.train, task.test))
    architecture, biased = Architecture((2, 5, 1)), np.column_stack([x, np.ones(len(x))])

    def ours(seed):
        return fit_stages(TrainingConfig(hidden=(5,), seed=seed), x, y)["lm"].net

    def errors(p):
        return np.tanh(biased @ p[:15].reshape(3, 5)) @ p[15:20] + p[20] - y[:, 0]

    def jacobian(p):
        hidden = np.tanh(biased @ p[:15].reshape(3, 5))
        first = biased[:, :, None] * ((1 - hidden**2) * p[15:20])[:, None]
        return np.column_stack([first.reshape(len(x), 15), hidden, biased[:, -1]])

    def with_scipy(method, steps, seed):
        start, limits = architecture.random_net(seed).parameters, {"ftol": 1e-15, "gtol": 1e-15}
        found = least_squares(errors, start, jacobian, method=method, max_nfev=steps, **limits)
        return architecture.net(found.x)

    def with_lbfgs(steps, seed):
        options = {"solver": "lbfgs", "alpha": 0, "tol": 0, "max_iter": steps, "random_state": seed}
        model = MLPRegressor(hidden_layer_sizes=(5,), activation="tanh", **options)
        model.fit(x, y[:, 0])
        return lambda points: model.predict(points)[:, None]

    def medians(fit, seeds=15):
        runs = [_timed(partial(fit, seed)) for seed in range(100, 100 + seeds)]
        mse = [np.mean((net(x_test) - y_test) ** 2) / 4 for _, net in runs]
        return median(time_s for time_s, _ in runs), median(mse)

    def in_the_same_time(fit):
        steps = 50
        for _ in range(2):
            steps = min(round(steps * ours_s / medians(partial(fit, steps), 3)[0]) + 1, 10_000)
        return medians(partial(fit, steps))

    ours(0)
    ours_s, mse = medians(ours)
    yield Row("default training of 2-5-1, test MSE", f"{mse:.1e}", "paper 4.6e-04")
    scipy_runs = [in_the_same_time(partial(with_scipy, method)) for method in ("lm", "trf")]
    peers = {"least_squares": min(scipy_runs, key=lambda run: run[1])}
    peers["L-BFGS"] = in_the_same_time(with_lbfgs)
    for name, (peer_s, peer_mse) in peers.items():
        yield Row(
            f"the same, against {name}",
            f"{mse:.1e} in {1e3 * ours_s:.0f} ms, {peer_mse / mse:,.0f}x lower",
            f"{peer_mse:.1e} in {1e3 * peer_s:.0f} ms",
        )


def _adam(task):
    x, x_validation, x_test = (part.astype(np.float32) for part in task.scaled_inputs())
    (power,) = task.channels("p_mp")
    y = power.scale(task.train["p_mp"]).astype(np.float32)

    def theirs(batch_size, rate, seed):
        options = {"batch_size": batch_size, "learning_rate_init": rate, "random_state": seed}
        model = MLPRegressor(hidden_layer_sizes=(64, 32), n_iter_no_change=200, **options)
        return model.fit(x, y).predict

    def ours(epochs, seed, batch_size=64, **options):
        start = Architecture((4, 64, 32, 1), "relu").random_net(seed)
        options |= {"epochs": epochs, "batch_size": batch_size, "seed": seed}
        return fit_adam(start, x, y[:, None], **options).net

    def medians(fit, seeds=5):
        """The time, the validation MSE and the test MSE."""
        runs = [_timed(partial(fit, seed)) for seed in range(seeds)]
        parts = ((x_validation, task.validation), (x_test, task.test))
        return median(time_s for time_s, _ in runs), *(
            median(np.mean((power.unscale(net(p).ravel()) - part["p_mp"]) ** 2) for _, net in runs)
            for p, part in parts
        )

    tunings = [partial(theirs, *setting) for setting in product((64, 200), (1e-3, 3e-3, 1e-2))]
    peer_s, peer_validation, peer_mse = medians(min(tunings, key=lambda fit: medians(fit, 2)[1]))
    ours(1, 0)
    for epochs in (25, 50, 75, 100, 150, 200, 300, 400):
        ours_s, validation, mse = medians(partial(ours, epochs))
        if validation <= peer_validation and mse <= peer_mse:
            break
    yield Row(
        "Adam fit of 4-64-32-1 at equal error",
        f"{1e3 * ours_s:.0f} ms, {mse:.2f} W² in {epochs} epochs, {peer_s / ours_s:.1f}x",
        f"MLPRegressor {1e3 * peer_s:.0f} ms, {peer_mse:.2f} W²",
    )
    peer_s, _, peer_mse = medians(partial(theirs, 200, 1e-3))
    ours_s, _, mse = medians(partial(ours, 200, batch_size=200, learning_rate=1e-3, anneal=False))
    yield Row(
        "the same at equal work",
        f"{1e3 * ours_s:.0f} ms, {mse:.1f} W², {peer_s / ours_s:.1f}x",
        f"MLPRegressor {1e3 * peer_s:.0f} ms, {peer_mse:.1f} W²",
    )


def _any_module(project):
    names = np.random.default_rng(1).choice(list(retrieve_sam("CECMod")), 300, replace=False)
    captures = []
    for name in names:
        # The net does not depend on the converter, which need not suit the module.
        panel = cec_panel(name)
        bare = SimpleNamespace(config=project.config, panel=panel)
        net = quantize_predictor(fit_model(bare, panel_samples(bare)).regressor)
        captures.append(quantized_capture(bare, net, seed=4))
    for what, share in zip(("mean", "worst"), np.min(captures, 0), strict=True):
        yield Row(f"any module: {what} share of Pmpp, on the worst module", f"{100 * share:.4f} %")
