"""The charger's instructions in a tick are counted on the emulated cores, for a 12 V buck with all
three inputs and for the starter's boost, over the readings of every closed-loop charging test. It
takes a turn 640 times a second; other ticks only count down. Each of those tests' scenarios then
runs in lock step on the emulated Cortex-M0+. A week off grid is the built-in one, in CPU time.
"""

import time
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import Row
from mpptgen import sim
from mpptgen.codegen.portable import portable_sources
from mpptgen.config import Config
from mpptgen.hardware.channels import sample_channels
from mpptgen.hil import run_hil
from mpptgen.hil.profiler.calls import count_calls
from mpptgen.project import Project
from mpptgen.toolchain.cortex import link_cortex
from mpptgen.toolchain.zig import write_sources
from tests.support.charging import CASES, DESIGNS, watch

TURNS_PER_REPORT = 64
_BENCH = """#include "mppt.h"
typedef struct { int32_t state, integral, i_ma, phase; mppt_sample_t sample; } row_t;
__attribute__((noinline)) void without(mppt_t *m, const row_t *r)
{
    m->supervisor.state = (uint8_t)r->state;
    m->limits.charge_ma_q12 = r->integral;
    m->sensors.channel[MPPT_I_CHARGE].raw = r->i_ma;
    m->charger.phase = r->phase;
}
void before(mppt_t *m, const row_t *r) { without(m, r); __asm__ volatile(""); }
void with(mppt_t *m, const row_t *r)
{
    without(m, r);
    if (mppt_charger_is_due(&m->charger)) {
        mppt_charge(&m->charger, m, &r->sample, &r->sample);
    }
    __asm__ volatile("");
}
"""


def measure() -> Iterable[Row]:
    with TemporaryDirectory() as scratch:
        reference = Project.from_config(Config(), scratch)
        yield from instructions(reference, Path(scratch))
        yield from week(reference)
        yield from lock_step(reference)


def instructions(reference: Project, folder: Path) -> Iterable[Row]:
    for cpu in ("cortex-m0plus", "cortex-m4"):
        idle, turns = [], []
        for name, changes in DESIGNS.items():
            design = reference.changed(**changes)
            sources = portable_sources(design) | {"bench.c": _BENCH}
            write_sources(sources, folder / name)
            kept = [f"-Wl,-u,{symbol}" for symbol in ("before", "mppt_init")]
            elf = link_cortex(folder / name, list(sources), cpu, "with", kept)
            for case in (case for case in CASES if CASES[case][0] == name):
                rows = _turns(reference, design, case)
                base, counts = (
                    count_calls(elf, cpu, f, given, ("state", "input"), setup=["mppt_init"])[0]
                    for f, given in (("before", rows[:1]), ("with", rows))
                )
                idle.append(counts[0] - base[0])
                turns += list(counts[1:] - base[0])
        worst = max(turns)
        yield Row(f"{cpu}: instructions in the usual tick", f"{max(idle)}")
        yield Row(f"{cpu}: in a turn, on average", f"{np.mean(turns):.0f}")
        yield Row(f"{cpu}: in the worst turn", f"{worst}")


def _turns(reference: Project, design: Project, case: str) -> np.ndarray:
    """Rows of the bench. The first is a tick with no turn."""
    states, times_s = [], np.arange(0.08, CASES[case][1].duration_s, 0.1)
    seen = watch(reference, case, calls=[(t, lambda c: states.append(c.status())) for t in times_s])
    rows = []
    for status, now in zip(states, seen.reports, strict=True):
        readings = {
            "v_pv": 30_000, "i_pv": max(now.i_out_ma, 0) * now.v_out_mv // 30_000,
            "v_out": now.v_out_mv, "temp_battery": now.temp_battery_mdegc,
            "temp_heatsink": now.temp_heatsink_mdegc, "charge_allowed": now.holds < 128,
        }  # fmt: skip
        sample = [readings.get(channel.name, 0) for channel in sample_channels(design.config)]
        integral = 0 if now.v_out_mv > now.v_target_mv - 10 else 2**30
        rows += [[status.state, integral, now.i_out_ma, 0, *sample]] * TURNS_PER_REPORT
    return np.array([[0, 0, 0, 1000, *sample], *rows])


def week(reference: Project) -> Iterable[Row]:
    design = reference.changed(**DESIGNS["boost"] | {"charging": {}})
    sim.off_grid(design, days=1)
    start_s = time.process_time()
    sim.off_grid(design)
    yield Row("a week off grid", f"{time.process_time() - start_s:.1f} s")


def lock_step(reference: Project) -> Iterable[Row]:
    results = [
        run_hil(reference.changed(**DESIGNS[name]), None, scenario, cpu="cortex-m0plus")
        for name, scenario in CASES.values()
    ]
    ticks, mismatches = (sum(getattr(r, key) for r in results) for key in ("ticks", "mismatches"))
    found = f"{mismatches} in {ticks:,} ticks"
    yield Row(f"mismatches over HIL, {len(results)} scenarios", found)
