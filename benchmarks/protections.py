"""Peaks of the output voltage and of the inductor current (the top of its ripple), simulated.

The aged reference plant, in 1,100 W/m² at 0 °C. The battery is unplugged at full power, and at
moments 1 ms apart through the first probe. The current is that of the start and of two minutes of
moving shade, with twice the noise, the battery at 44 and 56 V, and L and Cin each off by 20 %.

On the `careful` plant with a nearly full battery, each voltage and current sensor sticks, opens,
or reads 30 % low or high, in 40, 300 and 1,000 W/m²: from the start or while running, and with the
battery unplugged then, later or never. The bucks charge 24 V. The last row has 60 drawn designs
that were not used in development, at three of those six pairs of moments.
"""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from joblib import Parallel, delayed

from benchmarks.harness import Row
from mpptgen.codegen.refusals import refusals
from tests.support.designs import design
from tests.support.drawn import drawn_project
from tests.support.endurance import sensor_failures
from tests.support.peaks import TOLERANCES, inductor_peak_a, unplugged_peak_v
from tests.support.stages import STAGES, on_stage

PROBE_S = np.arange(0.035, 0.057, 0.001)


def measure() -> Iterable[Row]:
    with TemporaryDirectory() as folder:
        project = design("reference", Path(folder))
        for what, times_s, scale in (
            ("at full power", [0.5], 1),
            ("during a probe", PROBE_S, 1),
            ("either way, Cout 20 % low and L 20 % high", [0.5, *PROBE_S], 0.8),
        ):
            peak_v = unplugged_peak_v(project, times_s, scale)
            yield Row(f"Output, battery unplugged {what}", f"{peak_v:.1f} V")
        for what, scales in (("nominal parts", [(1, 1)]), ("L and Cin off by 20 %", TOLERANCES)):
            peak_a = inductor_peak_a(project, scales)
            yield Row(f"Inductor, start-up and probes, {what}", f"{peak_a:.1f} A")
        moments = ((0.5, None), (0.5, 0.5), (0.5, 0.502), (0.5, 1), (0, None), (0, 1))
        for stage, current in zip(STAGES, ("panel", "inductor", "output", "inductor"), strict=True):
            staged = on_stage(project, stage, [current], battery_v=24)
            peaks = sensor_failures(staged, (1000, 300, 40), moments)
            volts, amps = np.max(list(peaks.values()), axis=0)
            what = (
                f"A failed sensor, {stage} sensing the {current}: output and current over the trip"
            )
            yield Row(what, f"{volts:.2f}, {amps:.2f}")
        drawn = Parallel(n_jobs=-1)(delayed(_drawn)(seed, folder) for seed in range(1500, 1560))
        peaks = np.vstack(drawn)
        volts, amps = peaks.max(axis=0)
        over = f"{np.sum(peaks.max(axis=1) > 1.15)} of {len(peaks):,} runs are over 1.15"
        yield Row("A failed sensor, drawn designs", f"{volts:.2f}, {amps:.2f}; {over}")


def _drawn(seed, folder):
    project = drawn_project(seed, folder)
    if refusals(project.config, project.panel):
        return np.empty((0, 2))
    peaks = sensor_failures(project, (1000, 300, 40), ((0.5, None), (0.5, 0.5), (0, 0.3)))
    return np.array(list(peaks.values()))
