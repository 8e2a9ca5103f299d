"""Single-precision activations for compiled loops, written so that they vectorise."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from mpptgen._support.jit import INNER, kernel
from mpptgen.nets.activations import Activation
from mpptgen.nets.net import Architecture

Signals = NDArray[np.float32]
Layers = NDArray[np.int64]

# Not all of fastmath: its approximate reciprocal is slower than a division.
_FAST = {"contract", "ninf", "nnan", "nsz", "reassoc"}
vector_kernel = kernel(fastmath=_FAST)
inlined_kernel = kernel(fastmath=_FAST, forceinline=True, _nrt=False, **INNER)  # allocates nothing

SIGMOID, TANH, RELU, LINEAR = range(4)
_CODES: dict[Activation, int] = {"sigmoid": SIGMOID, "tanh": TANH, "relu": RELU, "linear": LINEAR}

ZERO, HALF, ONE = np.float32(0.0), np.float32(0.5), np.float32(1.0)

# A minimax fit within 6e-5 of tanh, as the limit of z and p0, p1, p2, q0, q1 of `_rational`.
# Rescaled to tanh(z / 2) / 2, it spares the sigmoid two products.
_FIT = np.array([5.25, 80.6942188, 8.14170987, 0.0509120275, 80.7141217, 34.9904592])
_TANH_FIT = tuple(_FIT.astype(np.float32))
_SIGMOID_FIT = tuple((_FIT * [2, 4, 1, 1 / 4, 16, 4]).astype(np.float32))


@cache
def layer_table(architecture: Architecture) -> Layers:
    """A row for each layer: its fan-in, its fan-out and its activation's code."""
    sizes, codes = architecture.sizes, [_CODES[name] for name in architecture.activations]
    return np.array(list(zip(sizes, sizes[1:], codes, strict=False)), dtype=np.int64)


@inlined_kernel
def _rational(z: np.float32, fit: tuple[np.float32, ...]) -> np.float32:
    """Stands in for exp, which would not vectorise."""
    limit, p0, p1, p2, q0, q1 = fit
    z = min(max(z, -limit), limit)
    square = z * z
    return z * (p0 + square * (p1 + square * p2)) / (q0 + square * (q1 + square))


@inlined_kernel
def activated(z: np.float32, code: int) -> np.float32:
    if code == SIGMOID:
        return HALF + _rational(z, _SIGMOID_FIT)
    if code == TANH:
        return _rational(z, _TANH_FIT)
    # max() would compile to masked stores, which are slow on AMD cores.
    return HALF * (z + abs(z)) if code == RELU else z


@vector_kernel
def activate(sums: Signals, code: int) -> None:
    """Apply an activation to a vector, in place. Each has its own loop, which then vectorises."""
    if code == SIGMOID:
        for i in range(len(sums)):
            sums[i] = activated(sums[i], SIGMOID)
    elif code == TANH:
        for i in range(len(sums)):
            sums[i] = activated(sums[i], TANH)
    elif code == RELU:
        for i in range(len(sums)):
            sums[i] = activated(sums[i], RELU)
