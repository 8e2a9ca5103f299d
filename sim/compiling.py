"""Compile the simulator on another core, while this process trains a net and builds its C.

numba compiles one function at a time in a process, so a second one fills its cache on disk.
"""

import atexit
import os
import subprocess
import sys
from functools import cache

from mpptgen._support.jit import is_cached
from mpptgen.sim.physics.ticks import run_frames

_A_SHORT_RUN = """
import gc; gc.disable()
from mpptgen import Config, Project, sim
idle = sim.PythonController(lambda sample: 0)
sim.run_loop(Project.from_config(Config(), "."), idle, sim.constant(duration_s=0.001))
gc.freeze()
"""

_started: list[subprocess.Popen[bytes]] = []


@cache
def compile_ahead() -> None:
    """Return at once. If the other process fails, this one compiles what it needs."""
    if (os.cpu_count() or 1) > 1 and not is_cached(run_frames):
        nowhere = subprocess.DEVNULL
        command = [sys.executable, "-P", "-c", _A_SHORT_RUN]
        _started.append(subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere))
        atexit.register(_stop)


def wait_for_kernels() -> None:
    for process in _started:
        process.wait()


def _stop() -> None:
    for process in _started:
        process.kill()
        process.wait()
