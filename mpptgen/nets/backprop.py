"""Backpropagation, for every gradient method and through time, in either precision.

`signals` and `deltas` have a column for each sample. Their rows are the inputs, a row of ones for
the biases, the first layer's neurons, another row of ones, and so on. An Elman net is a
feed-forward net whose first `fed_back` inputs are its first layer's outputs of the column before.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

from mpptgen._support.jit import INNER, kernel
from mpptgen.nets.kernels import (
    LINEAR,
    ONE,
    RELU,
    SIGMOID,
    TANH,
    Layers,
    Signals,
    activate,
    activated,
)

Table: TypeAlias = NDArray[np.floating[Any]]

# A fused product rounds otherwise, on some cores only.
_exact_kernel = kernel(fastmath=False, **INNER)
# Not reassociated: vectors would only slow the short sums of one step in time.
_step_kernel = kernel(fastmath={"contract"}, forceinline=True, **INNER)
_STEEP = np.float32(1e30)  # makes a step of a ReLU's output without a masked store


def work_space(sizes: tuple[int, ...], samples: int, dtype: DTypeLike) -> tuple[Any, Any]:
    """Tables for the signals and the deltas. The outputs' rows come just before the last."""
    shape = (sum(sizes) + len(sizes), samples)
    return np.ones(shape, dtype), np.empty(shape, dtype)


@kernel(forceinline=True)
def forward(parameters: Signals, layers: Layers, signals: Signals, fed_back: int) -> None:
    """Fill in the neurons. Of the inputs that are fed back, only the first column is given."""
    start, source = 0, 0
    for layer in range(len(layers)):
        fan_in, fan_out, activation = layers[layer, 0], layers[layer, 1], layers[layer, 2]
        end, target = start + (fan_in + 1) * fan_out, source + fan_in + 1
        weights = parameters[start:end].reshape(fan_in + 1, fan_out)
        out = signals[target : target + fan_out]
        late = fed_back if layer == 0 else 0
        np.dot(weights[late:].T, signals[source + late : target], out)
        if late:
            _forward_in_time(weights, signals, out, activation)
        else:
            activate(out.ravel(), activation)
        start, source = end, target


@kernel(forceinline=True)
def backward(
    parameters: Table, layers: Layers, signals: Table, deltas: Table, fed_back: int
) -> None:
    """Turn derivatives by the net's outputs into those by every neuron's weighted sum."""
    end, target = len(parameters), len(signals) - 1 - layers[-1, 1]
    for layer in range(len(layers) - 1, -1, -1):
        fan_in, fan_out, activation = layers[layer, 0], layers[layer, 1], layers[layer, 2]
        start, source = end - (fan_in + 1) * fan_out, target - fan_in - 1
        weights = parameters[start : end - fan_out].reshape(fan_in, fan_out)
        delta, out = deltas[target : target + fan_out], signals[target : target + fan_out]
        if layer == 0 and fed_back:
            _backward_in_time(weights, delta, out, activation)
        else:
            _apply_slope(delta.ravel(), out.ravel(), activation)
        if layer > 0:
            np.dot(weights, delta, deltas[source : target - 1])
        end, target = start, source


@kernel(forceinline=True)
def sum_slopes(layers: Layers, signals: Table, deltas: Table, slopes: Table) -> None:
    """The derivative by each parameter, summed over the samples."""
    start, source = 0, 0
    for layer in range(len(layers)):
        fan_in, fan_out = layers[layer, 0], layers[layer, 1]
        end, target = start + (fan_in + 1) * fan_out, source + fan_in + 1
        out = slopes[start:end].reshape(fan_in + 1, fan_out)
        np.dot(signals[source:target], deltas[target : target + fan_out].T, out)
        start, source = end, target


@_step_kernel
def _forward_in_time(context: Signals, previous: Signals, sums: Signals, activation: int) -> None:
    neurons, steps = sums.shape
    for t in range(steps):
        for n in range(neurons):
            total = sums[n, t]
            for k in range(neurons):
                total += context[k, n] * previous[k, t]
            sums[n, t] = activated(total, activation)
        for n in range(neurons if t + 1 < steps else 0):
            previous[n, t + 1] = sums[n, t]


@_step_kernel
def _backward_in_time(context: Table, deltas: Table, outputs: Table, activation: int) -> None:
    neurons, steps = deltas.shape
    for t in range(steps - 1, -1, -1):
        for n in range(neurons):
            total = deltas[n, t]
            for k in range(neurons if t + 1 < steps else 0):
                total += context[n, k] * deltas[k, t + 1]
            deltas[n, t] = total * _slope(outputs[n, t], activation)


@_exact_kernel
def _apply_slope(deltas: Table, outputs: Table, activation: int) -> None:
    if activation != LINEAR:
        for i in range(len(deltas)):
            deltas[i] *= _slope(outputs[i], activation)


@_exact_kernel
def _slope(output: Any, activation: int) -> Any:
    """An activation's slope where it gave ``output``."""
    if activation == SIGMOID:
        return output * (ONE - output)
    if activation == TANH:
        return ONE - output * output
    return min(output * _STEEP, ONE) if activation == RELU else ONE
