import os
import subprocess
import sys

import pytest

from mpptgen import sim
from mpptgen._support.jit import is_cached
from mpptgen.sim.physics.ticks import run_frames

FIRST_USE = """
from mpptgen import Config, Project, sim
from mpptgen.sim import compiling, loop
from mpptgen.sim.plant import source
assert not compiling.is_cached(loop.run_frames)
compiling.compile_ahead()
battery = {"chemistry": "lifepo4", "cells": 4, "capacity_ah": 100}
buck = Config(converter={"topology": "buck"}, battery=battery)
project = Project.from_config(buck, ".")
sim.run_suite(project, lambda: sim.PythonController(lambda _: 0), sim.spots(project.panel, 0, 1, 0))
print([len(kernel.stats.cache_misses) for kernel in (loop.run_frames, source.tabulate)])
"""


def test_a_simulator_that_has_run_is_not_compiled_ahead(project):
    sim.run_loop(project, sim.PythonController(lambda _: 0), sim.constant(duration_s=0.001))
    assert is_cached(run_frames)


@pytest.mark.thorough
@pytest.mark.skipif(os.cpu_count() == 1, reason="there is no other core")
def test_kernels_compiled_ahead_serve_any_design(tmp_path):
    empty = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    printed = subprocess.check_output([sys.executable, "-c", FIRST_USE], env=empty, text=True)
    assert printed == "[0, 0]\n"
