"""The simulator against models that share no code with it, and its speed.

Accuracy is on the nominal reference design. The curves are read from the table that the loop
itself uses. ngspice switches each stage at 100 kHz through duty steps from rest, with the cells'
charge as their diodes' transit time. Its errors are the worst of the two voltages and three
currents, as shares of each one's largest value: of the mean of the last 2 ms, the rms of the whole
run, and of the top of the inductor's ripple. Speed is CPU time with the default tracker's C,
through all the families. The `solve_ivp` loop calls the same C at each tick and integrates the
nominal plant's three states with SciPy's default method and tolerances.
"""

import shutil
import tempfile
import time
import tracemalloc
from collections.abc import Iterator
from importlib.util import find_spec

import numpy as np

from benchmarks.harness import DATA_DIR, Row, best_time_s
from mpptgen import sim
from mpptgen.config import Config
from mpptgen.project import Project
from mpptgen.toolchain.host import HostController
from tests.support import converter_references, panel_references, spice

SEED = 101


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        project = Project.from_config(Config(), folder)
        yield from _accuracy(project)
        yield from _speed(project)


def _accuracy(project: Project) -> Iterator[Row]:
    if (DATA_DIR / "iv").is_dir():
        error = np.max(list(panel_references.precise_curve_errors(DATA_DIR / "iv")))
        yield Row("current and Pmp, 64 precise curves", f"{error:.0e}", "pvlib")
    if find_spec("pvmismatch"):
        half_cut = project.changed(panel={"half_cut": True})
        cases = [
            (project, [1, 1, 0.3]),
            (project, [1, 0.6, 0.2]),
            (half_cut, [1, 0.3, 1, 1, 0.5, 0.2]),
        ]
        curve, peak = np.max([panel_references.pvmismatch_errors(*case) for case in cases], axis=0)
        yield Row("shaded Pmp", f"{peak:.0e}", "pvmismatch")
        yield Row("shaded power, worst (at a valley), of Pmp", f"{100 * curve:.2f} %", "pvmismatch")
    if shutil.which("ngspice"):
        for name, case in spice.CASES.items():
            errors = spice.ngspice_errors(project, case)
            ours = " / ".join(f"{100 * error:.2f}" for error in errors) + " %"
            yield Row(f"{name}: steady / rms / peak", ours, "ngspice")
    runs = sim.simulate(project, sim.families(project.panel, SEED, 120)).runs.values()
    gap = max(abs((run.delivered_j + run.lost_j) / run.harvested_j - 1) for run in runs)
    yield Row("energy balance, worst run", f"{100 * gap:.3f} %")


def _speed(project: Project) -> Iterator[Row]:
    suite = sim.families(project.panel, SEED, 120)
    for plant in ("ideal", "careful", "modern", "hobby"):
        start_s = time.process_time()
        sim.simulate(project, suite, plant=plant, workers=1)
        speed = suite.duration_s / (time.process_time() - start_s)
        what = f"times real time, one core: {plant}"
        yield Row(what, f"{speed:,.0f}x")

    ticks, steady = 3000, sim.constant(duration_s=100)
    peer_s = best_time_s(
        lambda: converter_references.solve_ivp_loop(project, HostController(project), 1000, ticks)
    )
    ours_s = best_time_s(
        lambda: sim.run_loop(project, HostController(project), steady, sim.NOMINAL)
    )
    peer_us = 1e6 * peer_s / ticks
    ours_us = 1e6 * ours_s / (steady.duration_s * project.config.converter.tick_hz)
    ours = f"{ours_us:.3f} µs, {peer_us / ours_us:,.0f}x faster"
    yield Row("one tick", ours, f"solve_ivp: {peer_us:.0f} µs")

    suite = sim.en50530()
    time_s = best_time_s(lambda: sim.simulate(project, suite, workers=2), repeats=1)
    what = f"EN 50530, {suite.duration_s:,.0f} s simulated, two cores"
    yield Row(what, f"{time_s:.1f} s")

    short, long = (_peak_memory_kb(project, duration_s) for duration_s in (100, 1000))
    ours = f"{short:.0f} kB / {long:.0f} kB"
    yield Row("peak memory of a run of 100 s / 1,000 s", ours)


def _peak_memory_kb(project: Project, duration_s: float) -> float:
    controller = HostController(project)
    tracemalloc.start()
    sim.run_loop(project, controller, sim.constant(duration_s=duration_s))
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak_bytes / 1000
