"""Ways to build one plain net out of several, so that the quantizer can take every forecaster."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mpptgen.nets import Array, Net

_NIGHT_WEIGHT = -3.0  # outweighs any output up to three times the highest measurement


def weighted_sum(nets: Sequence[Net], weights: Sequence[float]) -> Net:
    """Linear nets, and ReLU nets with one hidden layer, side by side as one wider net."""
    parts = [(_with_hidden_layer(net), weight) for net, weight in zip(nets, weights, strict=True)]
    return Net(
        (
            np.hstack([net.weights[0] for net, _ in parts]),
            np.vstack([weight * net.weights[1] for net, weight in parts]),
        ),
        (
            np.hstack([net.biases[0] for net, _ in parts]),
            np.sum([weight * net.biases[1] for net, weight in parts], axis=0),
        ),
        "relu",
    )


def behind_scaling(net: Net, mean: Array, deviation: Array) -> Net:
    """The net that gives for `x` what `net` gives for `(x - mean) / deviation`."""
    first = net.weights[0] / deviation[:, None]
    return replace(
        net,
        weights=(first, *net.weights[1:]),
        biases=(net.biases[0] - mean @ first, *net.biases[1:]),
    )


def switched_off_by(net: Net, flag: int) -> Net:
    """Add a neuron that drives the output below zero while input `flag` is high."""
    reads_flag = np.eye(net.sizes[0])[:, [flag]]
    switch = Net((reads_flag, np.ones((1, 1))), (np.zeros(1), np.zeros(1)), "relu")
    return weighted_sum([net, switch], [1, _NIGHT_WEIGHT])


def floored(net: Net) -> Net:
    """The net with its output held at or above zero."""
    if net.output_activation != "linear":
        net = replace(net, weights=(*net.weights, np.eye(1)), biases=(*net.biases, np.zeros(1)))
    return replace(net, output_activation="relu")


def _with_hidden_layer(net: Net) -> Net:
    if len(net.weights) > 1:
        return net
    signs = np.array([[1.0, -1.0]])  # z = relu(z) - relu(-z)
    return Net((net.weights[0] @ signs, signs.T), (net.biases[0] @ signs, np.zeros(1)), "relu")
