"""The whole of `mpptgen study optimizers` from an empty folder, on every core, with its kernels
already compiled, on seeds that were not used in development. Its wall time holds the paper's 3,510
runs, the 1,170 at an equal budget, the baselines and the plots. Errors are mean test MSE over 30
runs; the peer is the published figure, on the paper's own data.
"""

import json
import subprocess
import sys
import time
from collections.abc import Iterable
from tempfile import TemporaryDirectory

from benchmarks.harness import Row


def measure() -> Iterable[Row]:
    with TemporaryDirectory() as warm_up, TemporaryDirectory() as folder:
        _study(warm_up, "--runs", "1", "--net", "2-5-1", "--population", "10")
        study, time_s = _study(folder, "--seed", "500")
        _, again_s = _study(folder, "--seed", "500")
    runs = sum(row["runs"] for row in study["rows"])
    yield Row(f"all {runs:,} runs", f"{time_s:.1f} s")
    yield Row("the same again, from the finished runs", f"{again_s:.1f} s")
    for row in study["rows"]:
        if (row["optimizer"], row["net"]) == ("fa", "2-5-1"):
            yield Row(
                f"`fa`, 2-5-1, {row['population']} agents, {row['evaluations']:,.0f} evaluations",
                f"{row['test_mean']:.1e}",
                f"{row['paper_test_mean']:.1e}",
            )
    paper = sorted(study["ranking"], key=lambda row: row["paper_score"])
    yield Row("ranking by the paper's method", _names(study["ranking"]), _names(paper))
    yield Row("its rank correlation with the paper's", f"{study['rank_correlation']:.2f}")
    yield Row("ranking at 1,000 evaluations", _names(study["equal_budget"]))
    for row in study["baselines"]:
        yield Row(row["baseline"], f"{row['test_mean']:.1e}")


def _study(folder: str, *options: str) -> tuple[dict, float]:
    command = [sys.executable, "-m", "mpptgen", "study", "optimizers", "--json", *options]
    start_s = time.perf_counter()
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout), time.perf_counter() - start_s


def _names(rows: list[dict]) -> str:
    return ", ".join(row["optimizer"] for row in rows)
