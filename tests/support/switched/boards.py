"""How a board and its panel differ from their config."""

import math
from typing import NamedTuple

import numpy as np


class Errors(NamedTuple):
    """Of one kind of sensor. The offset and its drift are shares of the full scale."""

    filter_us: float = 0.0  # as drawn: what a config would declare
    filter_scale: float = 1.0
    gain: float = 1.0
    offset: float = 0.0
    drift: float = 0.0
    noise_lsb: float = 2.0


class Board(NamedTuple):
    soiling: float = 0.97  # scales the photocurrent
    ageing: float = 1.2  # scales the dark current and the series resistance
    thermometer_k: float = 2.0
    tau_ms: float = 0.0
    inductance: float = 1.0
    inductance_drop: float = 0.0  # at the current limit
    c_in: float = 1.0
    esr_mohm: float = 0.0
    duty_offset: float = 0.0
    latency_ticks: float = 0.6
    ripple: float = 0.0
    ripple_hz: float = 120.0
    bow_lsb: float = 0.0
    spike_rate: float = 0.0
    spike_lsb: float = 700.0
    v_pv: Errors = Errors()
    v_out: Errors = Errors()
    current: Errors = Errors()

    def with_sensors(self, **errors):
        kinds = ("v_pv", "v_out", "current")
        return self._replace(**{kind: getattr(self, kind)._replace(**errors) for kind in kinds})

    @property
    def filters(self):
        """For `[sensors]`."""
        return {"v_filter_us": self.v_pv.filter_us, "i_filter_us": self.current.filter_us}


TIDY = Board(
    tau_ms=0.15, inductance=1.1, inductance_drop=0.3, c_in=0.9, esr_mohm=25, duty_offset=-0.004,
    bow_lsb=-2, v_pv=Errors(30, 0.9, 1.01, -0.0004), v_out=Errors(30, 1.2, 0.994, 0.0006),
    current=Errors(60, 1.15, 0.985, -0.003, 0.0005),
)  # fmt: skip
CAPACITIVE = TIDY._replace(tau_ms=1.8, ripple=0.02)
NOISY = TIDY._replace(
    c_in=1.2, esr_mohm=60, spike_rate=3e-5, v_pv=Errors(150, 1.2, 1.01, -0.0004, 0, 4),
    v_out=Errors(150, 0.8, 0.994, 0.0006, 0, 4), current=Errors(400, 1.1, 0.98, 0.01, 0.003, 8),
)  # fmt: skip
NOISELESS = TIDY.with_sensors(noise_lsb=0)


def drawn_board(seed):
    """Every error at once, each anywhere in its ordinary range."""
    rng = np.random.default_rng([seed, 77])

    def within(bound):
        return rng.uniform(-bound, bound)

    def decades(low, high):
        return math.exp(rng.uniform(math.log(low), math.log(high)))

    def errors(filter_us, offset, noise_lsb):
        scale, gain = 1 + within(0.3), 1 + within(0.02)
        return Errors(filter_us, scale, gain, within(offset), within(offset / 4), noise_lsb)

    v_us, i_us = round(decades(14, 1500)), round(decades(14, 1500))
    v_lsb, i_lsb = sorted([decades(1, 12), decades(1, 12)])
    return Board(
        rng.uniform(0.9, 1), rng.uniform(1, 1.4), within(5), decades(0.1, 2), 1 + within(0.3),
        rng.uniform(0, 1 / 3), decades(0.7, 2), decades(5, 100), within(0.01), rng.uniform(0.2, 1),
        rng.uniform(0, 0.03), float(rng.choice([100, 120])), within(2), decades(1e-5, 1e-4),
        decades(100, 700), errors(v_us, 0.001, v_lsb), errors(v_us, 0.001, v_lsb),
        errors(i_us, 0.02, i_lsb),
    )  # fmt: skip
