"""The objective of swarm training: the error of a whole population of nets in one kernel."""

import numpy as np

from mpptgen._support.jit import INNER, kernel
from mpptgen.nets.activations import Array
from mpptgen.nets.kernels import (
    LINEAR,
    RELU,
    SIGMOID,
    TANH,
    ZERO,
    Layers,
    Signals,
    activated,
    inlined_kernel,
    layer_table,
    vector_kernel,
)
from mpptgen.nets.least_squares import solve_output_layer
from mpptgen.nets.net import Architecture, Net

Term = tuple[int, np.float32]  # a row of the signals, and its weight

_LINE_BYTES = 64


class SwarmFitness:
    """Maps parameter vectors of shape (agents, `dimensions`) to mean squared errors on x and y.

    With ``solve_output`` a vector holds the hidden layers alone, and each agent gets the linear
    output layer that least squares finds best for them, under a penalty of ``ridge`` times its
    squared weights.
    """

    def __init__(
        self,
        architecture: Architecture,
        x: Array,
        y: Array,
        solve_output: bool = False,
        ridge: float = 1e-8,
    ) -> None:
        sizes = architecture.sizes
        architecture.check_data(x, y)
        if solve_output and architecture.output_activation != "linear":
            raise ValueError("least squares can only solve a linear output layer")
        self.architecture, self.solve_output = architecture, solve_output
        self.dimensions = (
            architecture.hidden_parameter_count if solve_output else architecture.parameter_count
        )
        self._x, self._y, self._ridge = x, y, ridge
        self._layers = layer_table(architecture)
        # One row for each input, neuron and target, so that every inner loop runs along memory.
        self._signals = _aligned_table(sum(sizes) + sizes[-1], len(x))
        self._signals[: sizes[0]] = x.T
        self._signals[-sizes[-1] :] = y.T

    def __call__(self, population: Array) -> Array:
        """The error of each agent. The work space is shared: use one instance in each thread."""
        if population.shape[1] != self.dimensions:
            raise ValueError(f"each agent needs {self.dimensions} parameters")
        population = np.ascontiguousarray(population, dtype=np.float64)
        if self.solve_output:
            return _solved_errors(population, self._layers, self._signals, self._ridge)
        return _errors(population, self._layers, self._signals)

    def net(self, agent: Array) -> Net:
        """The net that one agent stands for."""
        parameters = np.zeros(self.architecture.parameter_count)
        parameters[: self.dimensions] = agent
        net = self.architecture.net(parameters)
        return (
            solve_output_layer(net, self._x, self._y, self._ridge)[0] if self.solve_output else net
        )


def _aligned_table(rows: int, columns: int) -> Signals:
    """Zeros that start on a cache line: a vector that straddles two takes twice as long."""
    room = np.zeros(rows * columns + _LINE_BYTES // 4, np.float32)
    first = -room.ctypes.data % _LINE_BYTES // 4
    return room[first : first + rows * columns].reshape(rows, columns)


@vector_kernel
def _errors(population: Array, layers: Layers, signals: Signals) -> Array:
    errors = np.empty(len(population))
    for agent in range(len(population)):
        _forward(population[agent], layers, signals)
        errors[agent] = _mean_squared_error(signals, layers[-1, 1])
    return errors


@vector_kernel
def _solved_errors(population: Array, layers: Layers, signals: Signals, ridge: float) -> Array:
    hidden, outputs = layers[-1, 0], layers[-1, 1]
    first = len(signals) - 2 * outputs - hidden
    rows = signals.shape[1]
    columns = np.ones((hidden + 1 + outputs, rows))  # neurons, the bias's 1, targets
    for output in range(outputs):
        for row in range(rows):
            columns[hidden + 1 + output, row] = signals[len(signals) - outputs + output, row]
    errors = np.empty(len(population))
    gram = np.empty((len(columns), len(columns)))
    for agent in range(len(population)):
        _forward(population[agent], layers[:-1], signals)
        for neuron in range(hidden):
            for row in range(rows):
                columns[neuron, row] = signals[first + neuron, row]
        for i in range(len(columns)):
            for j in range(i + 1):
                total = 0.0
                for row in range(rows):
                    total += columns[i, row] * columns[j, row]
                gram[i, j] = total / (rows * outputs)
        errors[agent] = _least_squares_loss(gram, hidden + 1, ridge)
    return errors


@kernel(_nrt=False, **INNER)
def _least_squares_loss(gram: Array, unknowns: int, ridge: float) -> float:
    """Eliminating the unknowns from the Gram matrix leaves the loss on the targets' diagonal."""
    for k in range(unknowns):
        pivot = gram[k, k] + ridge
        for i in range(k + 1, len(gram)):
            factor = gram[i, k] / pivot
            for j in range(k + 1, i + 1):
                gram[i, j] -= factor * gram[j, k]
    loss = 0.0
    for k in range(unknowns, len(gram)):
        loss += gram[k, k]
    return loss


@inlined_kernel
def _forward(parameters: Array, layers: Layers, signals: Signals) -> None:
    start, source = 0, 0
    for layer in range(len(layers)):
        fan_in, fan_out, code = layers[layer, 0], layers[layer, 1], layers[layer, 2]
        for neuron in range(fan_out):
            first, out = start + neuron, source + fan_in + neuron
            # A pass takes three terms, from the bias on. Those that are lacking weigh zero.
            for i in range(-1, fan_in, 3):
                b, c = min(i + 1, fan_in - 1), min(i + 2, fan_in - 1)
                wa = np.float32(parameters[first + (fan_in if i < 0 else i) * fan_out])
                wb = np.float32(parameters[first + b * fan_out]) if b > i else ZERO
                wc = np.float32(parameters[first + c * fan_out]) if c > b else ZERO
                terms = ((source + i, wa), (source + b, wb), (source + c, wc))
                # With a constant for the activation, each loop is compiled apart and vectorises.
                if i + 3 < fan_in or code == LINEAR:
                    _add(signals, out, terms, i < 0, LINEAR)
                elif code == SIGMOID:
                    _add(signals, out, terms, i < 0, SIGMOID)
                elif code == TANH:
                    _add(signals, out, terms, i < 0, TANH)
                else:
                    _add(signals, out, terms, i < 0, RELU)
        start += (fan_in + 1) * fan_out
        source += fan_in


@inlined_kernel
def _add(signals: Signals, out: int, terms: tuple[Term, ...], is_first: bool, code: int) -> None:
    """Add three terms to a neuron's sum, and activate that. The very first term is its bias."""
    (a, wa), (b, wb), (c, wc) = terms
    if is_first:
        for k in range(signals.shape[1]):
            signals[out, k] = activated(wa + wb * signals[b, k] + wc * signals[c, k], code)
    else:
        for k in range(signals.shape[1]):
            total = signals[out, k] + wa * signals[a, k] + wb * signals[b, k] + wc * signals[c, k]
            signals[out, k] = activated(total, code)


@inlined_kernel
def _mean_squared_error(signals: Signals, outputs: int) -> float:
    total = ZERO
    for target in range(len(signals) - outputs, len(signals)):
        for k in range(signals.shape[1]):
            error = signals[target - outputs, k] - signals[target, k]
            total += error * error
    return float(total / (outputs * signals.shape[1]))
