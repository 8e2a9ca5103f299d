"""The default: a ridge regression, and ReLU nets on its errors where validation shows a gain.

Validation picks the ridge's penalty, the nets' size, and how much of their correction to trust.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from mpptgen.forecast.composition import behind_scaling, weighted_sum
from mpptgen.forecast.examples import Examples, Rows, run
from mpptgen.forecast.models.model import Candidate
from mpptgen.nets import Architecture, Array, Net
from mpptgen.nets.adam import fit_adam
from mpptgen.nets.net import row_blocks

PENALTIES = (1e-4, 1e-3, 1e-2, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0)
SIZES = (8, 32, 64)
TRUSTS = np.linspace(0.1, 1, 10)
MIN_GAIN = 0.002  # share of the validation MSE that a net must save to earn its flash
_ENSEMBLE_NEURONS, _MOST_MEMBERS = 128, 4
_ROWS_SEEN = 250_000  # by one net, in all its epochs


def fold_count(examples: Examples) -> int:
    """Short records change most from block to block, and cost least to fit again."""
    return 2 if len(examples.answered) > 2000 else 4


def linear_candidates(examples: Examples, hidden: int | None, seed: int) -> Iterator[Candidate]:
    start_s = time.perf_counter()
    penalty, forecast = _best_penalty(examples, _standard_folds(examples))
    net = _Standard.of(examples).ridge(penalty)
    yield Candidate("linear", examples.bounded(forecast), time.perf_counter() - start_s, net)


def candidates(examples: Examples, hidden: int | None, seed: int) -> Iterator[Candidate]:
    start_s = time.perf_counter()
    folds = _standard_folds(examples)
    penalty, linear = _best_penalty(examples, folds)
    tried = [Candidate("linear", examples.bounded(linear), time.perf_counter() - start_s)]
    designs, errors = [(0, 0.0)], [(1 - MIN_GAIN) * examples.validation_mse(linear)]
    for size in (hidden,) if hidden else SIZES:
        start_s = time.perf_counter()
        nets = [fold.correction(penalty, size, seed) for fold, _ in folds]
        correction = _forecast(nets, examples, folds)
        trust = min(TRUSTS, key=lambda t: examples.validation_mse(linear + t * correction))
        forecast = examples.bounded(linear + trust * correction)
        label = f"linear + {size} ReLU"
        tried.append(Candidate(label, forecast, time.perf_counter() - start_s))
        designs.append((size, trust))
        errors.append(examples.validation_mse(forecast))
    del folds
    best = 1 if hidden else int(np.argmin(errors))
    start_s = time.perf_counter() - tried[best].seconds
    net = _Standard.of(examples).ensemble(penalty, *designs[best], seed)
    tried[best] = replace(tried[best], net=net, seconds=time.perf_counter() - start_s)
    yield from tried


@dataclass(frozen=True)
class _Standard:
    """Training pairs with a mean of 0, and inputs with a deviation of 1."""

    x: Array
    y: Array
    x_mean: Array
    x_deviation: Array
    y_mean: float
    covariance: Array  # of x, and y beside it

    @classmethod
    def of(cls, examples: Examples) -> "_Standard":
        x, y = examples.pairs()
        mean = x.mean(axis=0, dtype=np.float64)
        x -= mean
        deviation = np.sqrt(np.einsum("ij,ij->j", x, x, dtype=np.float64) / len(x))
        deviation[deviation < 1e-6] = np.inf  # a constant input gets no weight
        x /= deviation
        centred = y - y.mean()
        blocks = (np.hstack([x[rows], centred[rows]]) for rows in row_blocks(len(x)))
        covariance = np.sum([block.T @ block for block in blocks], axis=0) / len(x)
        return cls(x, centred, mean, deviation, float(y.mean()), covariance)

    def ridge(self, penalty: float) -> Net:
        net = behind_scaling(self._ridge(penalty), self.x_mean, self.x_deviation)
        return replace(net, biases=(net.biases[0] + self.y_mean,))

    def correction(self, penalty: float, size: int, seed: int) -> Net:
        """A net for the errors that the ridge leaves."""
        errors = self.y - self._ridge(penalty)(self.x)
        spread = float(errors.std()) or 1.0
        start = Architecture((self.x.shape[1], size, 1), "relu").random_net(seed)
        start = replace(start, weights=(0.5 * start.weights[0], 0.3 * start.weights[1]))
        epochs = int(np.clip(_ROWS_SEEN // len(self.x), 3, 200))
        decay = min(1.0, 10 / size)
        net = fit_adam(start, self.x, errors / spread, epochs=epochs, weight_decay=decay, seed=seed)
        return behind_scaling(weighted_sum([net.net], [spread]), self.x_mean, self.x_deviation)

    def ensemble(self, penalty: float, size: int, trust: float, seed: int) -> Net:
        """The ridge plus the mean of a few corrections, whose chance errors cancel."""
        if size == 0:
            return self.ridge(penalty)
        members = int(np.clip(_ENSEMBLE_NEURONS // size, 1, _MOST_MEMBERS))
        nets = [self.correction(penalty, size, seed + member) for member in range(members)]
        return weighted_sum([self.ridge(penalty), *nets], [1, *[trust / members] * members])

    def _ridge(self, penalty: float) -> Net:
        penalised = self.covariance[:-1, :-1] + penalty * np.eye(self.x.shape[1])
        weights = np.asarray(np.linalg.solve(penalised, self.covariance[:-1, -1:]))
        return Net((weights,), (np.zeros(1),))


_Folds = list[tuple[_Standard, Rows]]


def _standard_folds(examples: Examples) -> _Folds:
    return [(_Standard.of(earlier), rows) for earlier, rows in examples.folds(fold_count(examples))]


def _forecast(nets: list[Net], examples: Examples, folds: _Folds) -> Array:
    blocks = zip(nets, folds, strict=True)
    return np.concatenate([run(net, examples.x, rows) for net, (_, rows) in blocks])


def _best_penalty(examples: Examples, folds: _Folds) -> tuple[float, Array]:
    forecasts = {
        penalty: _forecast([fold.ridge(penalty) for fold, _ in folds], examples, folds)
        for penalty in PENALTIES
    }
    return min(forecasts.items(), key=lambda item: examples.validation_mse(item[1]))
