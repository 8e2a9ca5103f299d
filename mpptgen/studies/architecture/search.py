"""One optimizer's search for the sizes of two hidden layers."""

import time
from dataclasses import dataclass
from functools import partial

import numpy as np

from mpptgen._support.progress import progress
from mpptgen.errors import InputError
from mpptgen.nets import Array
from mpptgen.optimizers import AnyOptimizer, find_optimizers, minimize
from mpptgen.optimizers.driver import whole_number
from mpptgen.studies.architecture.candidates import try_architecture
from mpptgen.studies.architecture.task import ShadedTask
from mpptgen.studies.runner import Journal, Record

_RANGES = {
    "agents": (4, 1000),
    "iterations": (1, 1000),
    "epochs": (1, 10_000),
    "seed": (0, 2**32),
    "runs": (1, 1000),
}
_MAX_NEURONS = 512


@dataclass(frozen=True)
class ArchitecturePlan:
    """The paper's settings. It does not state ``weights``, those of MSE, MAE and R²."""

    optimizers: tuple[AnyOptimizer, ...] = ("pso", "gwo", "squirrel", "cs")
    agents: int = 25
    iterations: int = 50
    epochs: int = 200
    neurons: tuple[int, int] = (10, 100)
    weights: tuple[float, float, float] = (1.0, 1.0, 1.0)
    seed: int = 42
    runs: int = 10  # of each baseline, from `seed` on

    def __post_init__(self) -> None:
        names = [
            one if one.function else name for name, one in find_optimizers(self.optimizers).items()
        ]
        object.__setattr__(self, "optimizers", tuple(names))
        if not names:
            raise InputError("name at least one optimizer")
        for key, (low, high) in _RANGES.items():
            whole_number(key, getattr(self, key), low, high)
        if not 1 <= self.neurons[0] <= self.neurons[1] <= _MAX_NEURONS:
            raise InputError(f"neurons are the fewest and the most, within 1 to {_MAX_NEURONS}")
        if not (all(0 <= weight < np.inf for weight in self.weights) and any(self.weights)):
            raise InputError("the weights of MSE, MAE and R² cannot be negative, or all zero")

    def job(self, hidden: tuple[int, ...]) -> Record:
        return {"hidden": hidden, "epochs": self.epochs, "seed": self.seed}

    def objective(self, scores: dict[str, float]) -> float:
        """Equation 19."""
        mse, mae, r2 = self.weights
        return mse * scores["mse"] + mae * scores["mae"] - r2 * scores["r2"]


@dataclass(frozen=True)
class LayerSearch:
    """``path`` has a row for each iteration: the best sizes so far and their validation scores."""

    best: Record  # the winner's outcome
    path: list[Record]
    evaluations: int
    architectures: int  # distinct ones
    trained: int  # those that no earlier search or run had trained
    wall_s: float


def search(
    task: ShadedTask, plan: ArchitecturePlan, optimizer: AnyOptimizer, journal: Journal
) -> LayerSearch:
    """Minimise the objective on the validation part. The journal spares every repeat."""
    started_s, trained_before = time.perf_counter(), journal.computed
    tried: list[tuple[tuple[int, ...], Record]] = []

    with progress(f"Searching with {optimizer}") as advance:

        def objective(points: Array) -> list[float]:
            sizes = [tuple(row) for row in np.rint(points).astype(int).tolist()]
            outcomes = journal.run(partial(try_architecture, task), map(plan.job, sizes))
            tried.extend(zip(sizes, outcomes, strict=True))
            advance(len(sizes))
            return [plan.objective(outcome["validation"]) for outcome in outcomes]

        fewest, most = plan.neurons
        found = minimize(
            objective,
            (fewest, fewest),
            (most, most),
            optimizer,
            generations=plan.iterations,
            population=plan.agents,
            seed=plan.seed,
        )

    values = np.array([plan.objective(outcome["validation"]) for _, outcome in tried])
    path = []
    for iteration, spent in enumerate(found.history_evaluations):
        leader = int(np.nanargmin(values[:spent]))
        (first, second), best = tried[leader]
        path.append(
            {"optimizer": str(optimizer), "iteration": iteration}
            | {"layer_1": first, "layer_2": second}
            | best["validation"]
            | {"training_s": sum(outcome["seconds"] for outcome in dict(tried[:spent]).values())}
        )
    trained, wall_s = journal.computed - trained_before, time.perf_counter() - started_s
    return LayerSearch(best, path, len(tried), len(dict(tried)), trained, wall_s)
