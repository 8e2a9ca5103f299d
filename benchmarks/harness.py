"""What the benchmark topics share."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
DATA_DIR = Path(os.environ.get("MPPTGEN_DATA", ROOT.parent / "shared" / "data"))


class Row(NamedTuple):
    """One figure, as text with its unit."""

    what: str
    ours: str
    peer: str = ""


def best_time_s(job: Callable[[], object], repeats: int = 3) -> float:
    """The shortest wall time of `repeats` runs."""
    times_s = []
    for _ in range(repeats):
        start_s = time.perf_counter()
        job()
        times_s.append(time.perf_counter() - start_s)
    return min(times_s)
