"""Boards with filters that the config does not mention, in light that changes within 20 ms."""

import numpy as np

from mpptgen import sim
from mpptgen.toolchain.host import HostController

CURRENTS = ("i_pv", "i_inductor", "i_out")


def late_plant(seed, v_filter_us, i_filter_us):
    """A random plant with exactly these filters."""
    lags = dict.fromkeys(("v_pv", "v_out"), v_filter_us) | dict.fromkeys(CURRENTS, i_filter_us)
    filters = {name: {"filter_us": us, "filter_scale": 1} for name, us in lags.items()}
    return sim.random_plant(seed).changed(**filters)


def hard_steps(project, starts_in_sun):
    """A start in shade or weak light denies the controller an early test of its sensors."""
    clear = np.ones(project.panel.substrings)
    one, most = np.r_[clear[1:], 0.1], np.r_[1, 0.15 * clear[1:]]
    dim = [(1000, one), (1000, most), (120, clear), (1000, one), (10, clear)]
    bright = [(1000, clear), (1000, np.r_[clear[1:], 0.3]), (900, np.linspace(1, 0.15, len(clear)))]
    holds = bright + dim if starts_in_sun else dim + bright
    time_s = [0.8 * k + offset_s for k in range(len(holds)) for offset_s in (0, 0.78)]
    poa_global, shade = zip(*(hold for hold in holds for _ in range(2)), strict=True)
    return sim.Scenario.of(time_s, poa_global, 35.0, shade, holds_charge=True, settle_s=0.3)


def runs_with_late_sensors(project, seeds):
    """Each seed has its own plant, and each filter is 20 µs, 2 ms, or anywhere between."""
    kind = HostController(project)
    for seed in seeds:
        filters_us = 20 * 100 ** np.random.default_rng([seed, 14]).uniform(-0.2, 1.2, 2).clip(0, 1)
        plant, scenario = late_plant(seed, *filters_us), hard_steps(project, seed % 2)
        yield sim.run_loop(project, kind.twin(), scenario, plant, seed=seed)
