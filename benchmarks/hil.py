"""Serial HIL on the emulated boards; nothing here ran on silicon.

The image that would be flashed runs in its own process behind a pty, in lock step with the aged
plant, through start-up, steps and shade. Every duty is compared with the host build's. For the
altered image, one output weight in the emitted C is made smaller by a sixteenth, which the
handshake cannot see. On the Cortex-M33 and the RV32IMC, the portable C runs on a bare core.

The rate of a real line is arithmetic, not a measurement: 921,600 baud over the bytes of one tick.
A USB serial port adds its own delay to every round trip; at 1 ms, that alone allows 1,000 ticks/s.
"""

from collections.abc import Iterable
from tempfile import TemporaryDirectory

from benchmarks.harness import Row
from mpptgen.config import Config
from mpptgen.hil import run_hil
from mpptgen.project import Project
from tests.support.edits import alter_one_weight

TICKS = 50_000
BOARDS = ("nucleo-f446re", "nucleo-g071rb")  # one for each core
CORES = ("cortex-m33", "rv32imc")


def measure() -> Iterable[Row]:
    with TemporaryDirectory() as folder:
        reference = Project.from_config(Config(), folder)
        duration_s = TICKS / reference.config.converter.tick_hz
        for name in (*CORES, *BOARDS):
            cpu, board = (name, None) if name in CORES else (None, name)
            design = reference.changed(board={"name": board})
            result = run_hil(design, duration_s=duration_s, seed=7, cpu=cpu)
            yield Row(
                f"Mismatches, {name}",
                f"{result.mismatches} in {result.ticks:,} ticks ({result.ticks_per_s:,.0f}/s)",
            )
        alter_one_weight(reference)
        altered = run_hil(reference, seed=7)
    yield Row(
        "Mismatches with one altered weight", f"{altered.mismatches:,} in {altered.ticks:,} ticks"
    )
    yield Row("Bytes a tick, both ways together", f"{result.bytes_per_tick:.1f}")
    yield Row("The most that 921,600 baud allows", f"{result.wire_ticks_per_s:,.0f} ticks/s")
