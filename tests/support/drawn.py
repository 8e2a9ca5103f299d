"""Ordinary designs, drawn by the rules of thumb that an engineer would size them by."""

import math
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mpptgen import sim
from mpptgen.checks.rating import rated_share
from mpptgen.checks.safety import check_safety
from mpptgen.codegen.refusals import refusals
from mpptgen.config import Config
from mpptgen.panel import resolve_panel
from mpptgen.project import Project
from mpptgen.toolchain.host import HostController

# Cells in series and rated power.
PANELS = ((36, 20), (36, 50), (36, 100), (36, 160), (60, 250), (60, 320), (72, 380), (54, 430),
          (72, 550), (78, 600), (96, 330), (48, 200))  # fmt: skip
BATTERY_CELLS = (4, 8, 16, 24, 32)  # of LiFePO4
STAGES = (("boost", False), ("buck", True), ("boost", True), ("buck", False))


class Outcome(NamedTuple):
    refusal: str  # empty if it was accepted
    unsafe: str = ""
    loss_pct: float = math.nan


def draw(seed):
    """The sections of a config. The stages take turns; the tick and the limits are left unset."""
    rng = np.random.default_rng([seed, 13])

    def between(low, high):
        return float(low * (high / low) ** rng.random())

    def part(value, low, high):
        return float(f"{min(max(value, low), high):.2g}")

    topology, synchronous = STAGES[seed % 4]
    cells, power_w = PANELS[rng.integers(len(PANELS))]
    v_mp, v_oc = 0.53 * cells, 0.65 * cells
    i_mp = power_w / v_mp
    if topology == "boost":
        fitting = [n for n in BATTERY_CELLS if 2.8 * n > 1.17 * v_oc][:2]
    else:
        fitting = [n for n in BATTERY_CELLS if 4.1 * n < v_mp and power_w / (2.8 * n) < 45][-2:]
    count = int(rng.choice(fitting))
    v_out = 3.2 * count
    i_out, low_v, high_v = power_w / v_out, min(v_mp, v_out), max(v_mp, v_out)
    i_inductor = max(i_mp, i_out)
    # Of the frequencies at which a ripple of 20 to 50 % needs 10 to 470 µH, if there is one.
    microhenry_khz = 1e3 * low_v * (1 - low_v / high_v) / (between(0.2, 0.5) * i_inductor)
    khz = 10 * round(min(max(between(30, 400), microhenry_khz / 470), 400) / 10)
    currents = ["panel"] if rng.random() < 0.5 else ["inductor"]
    return {
        "panel": {
            "name": f"{power_w} W", "v_mp_v": v_mp, "i_mp_a": i_mp, "v_oc_v": v_oc,
            "i_sc_a": 1.06 * i_mp, "cells": cells,
        },
        "converter": {
            "topology": topology, "synchronous": synchronous, "switching_hz": 1000 * khz,
            "inductance_uh": part(microhenry_khz / khz, 10, 470),
            "c_in_uf": part(between(15, 150) * i_inductor, 22, 2200),
            "c_out_uf": part(between(30, 150) * i_inductor, 22, 2200),
            "resistance_mohm": part(1e3 * between(0.005, 0.02) * low_v / i_inductor, 5, 500),
            "dead_time_ns": 50,
        },
        "battery": {
            "min_v": 2.8 * count, "nominal_v": v_out, "max_v": 3.6 * count,
            "resistance_mohm": 3 * count,
        },
        "sensors": {
            "currents": currents, "v_pv_full_scale_v": 1.5 * v_oc,
            "v_out_full_scale_v": 4.8 * count, "i_pv_full_scale_a": 2 * i_mp,
            "i_inductor_full_scale_a": min(2 * i_inductor, 65),
        },
    }  # fmt: skip


@cache
def _panel(section):
    return resolve_panel(section, Path())


def drawn_project(seed, folder):
    config = Config(**draw(seed))
    return Project(config, _panel(config.panel), Path(folder) / config.panel.name)


def try_design(seed, folder, scored_s=60):
    """Is it accepted, does it pass the build's safety checks, and what does it lose?"""
    project = drawn_project(seed, folder)
    if reasons := refusals(project.config, project.panel):
        return Outcome(reasons[0])
    controller = HostController(project)
    verdict = check_safety(project, controller, sim.CAREFUL, seed)
    unsafe = "; ".join(f"{c.name}: {c.found}" for c in verdict.checks if not c.passed)
    assert rated_share(project) > 0.9, "a limit would hide what the tracker loses"
    suite = sim.families(project.panel, 1000 + seed, scored_s, settle_s=5)
    result = sim.run_suite(project, controller.twin, suite, sim.CAREFUL, seed=seed, workers=1)
    unsafe += "".join(f"; {trip.fault.name} in {name}" for name, trip in result.trips[:1])
    return Outcome("", unsafe, 100 * (1 - result.efficiency))
