"""`mpptgen size` on 50 random systems, and what `run` makes of its proposals.

Each is one to three modules of the CEC's database with a battery of 12 to 144 V, of any chemistry,
and one of three sets of current sensors. The four stages take turns. The rules were chosen on other
seeds. Every proposal meets all checks of `run` that need no chip; the last four go through `run`
itself.
"""

import sys
import time
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import Row
from mpptgen import report
from mpptgen.report.loops import law_gap_deg
from mpptgen.sizing import size
from tests.support.random_systems import design_checks, random_system

SEEDS, WHOLE_RUNS = range(4000, 4050), 4


def measure() -> Iterable[Row]:
    times_s, failed, margins, gaps_deg = [], [], [], []
    with TemporaryDirectory() as folder:
        for seed in SEEDS:
            config, start_s = random_system(seed), time.process_time()
            project = size(config, build_dir=Path(folder, str(seed))).project
            times_s.append(time.process_time() - start_s)
            if seed in SEEDS[-WHOLE_RUNS:]:
                result = report.run(project)
                checks, loops = result.checks, result.evidence.judged_loops
            else:
                checks, loops = design_checks(project)
            failures = [f"{check.name}, {check.found}" for check in checks if not check.passed]
            failed += [f"seed {seed}: {'; '.join(failures)}"] * bool(failures)
            print(f"seed {seed}:", *failures or ["passed"], file=sys.stderr)
            margins += [found.margins[:2] for found in loops]
            gaps_deg.append(law_gap_deg(loops))
    passed = "; ".join([f"{len(SEEDS) - len(failed)} of {len(SEEDS)}", *failed])
    yield Row("Proposals that pass", passed)
    yield Row("CPU time of `size`, after its imports", f"{max(times_s):.1f} s at most")
    phase_deg, gain_db = np.min(margins, axis=0)
    yield Row("Least margins of any design", f"{phase_deg:.0f}°, {gain_db:.1f} dB")
    gap = f"{np.median(gaps_deg):.1f}° in the median design, {max(gaps_deg):.1f}° at most"
    yield Row("Phase margin, measured against the equations: the worst point's gap", gap)
