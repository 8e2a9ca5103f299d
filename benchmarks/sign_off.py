"""The report's ripple and conduction losses, against ngspice.

ngspice switches a circuit in which each part has its own resistance, for 400 periods. The report's
equations get the terminal voltages and the panel's current at which it settles. Each row has the
largest error of the inductor's and both capacitors' ripple, and of the five parts' losses.
"""

from collections.abc import Iterable

from benchmarks.harness import Row
from tests.support.spice_losses import CASES, ratios


def measure() -> Iterable[Row]:
    for case in CASES:
        errors = {name: abs(ratio - 1) for name, ratio in ratios(case).items()}
        ripple, loss = (max(e for n, e in errors.items() if w in n) for w in ("ripple", "loss"))
        found = f"ripple {100 * ripple:.1f} %, loss {100 * loss:.1f} %"
        yield Row(case.capitalize(), found)
