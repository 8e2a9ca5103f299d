"""Each optimizer beside every one of mealpy, niapy and pyswarms that has it, with 20 agents and
exactly 1,000 evaluations. The peers run in a virtual environment that the first run makes in the
user's cache folder. None of them has `boa`, `cso` or `sho`.

**Time** is that of training paper 1's 2-5-1 net on 800 rows, on one core: the best of nine runs.
Ours uses its compiled objective, and the peers a plain numpy one. The second figure is ours on that
same numpy objective, which shows how much of the lead is the optimizer's alone.

**Error** is the best fitness found on that net and on four shifted, rotated test functions in 10
dimensions (sphere, ellipsoid, Rosenbrock, Rastrigin), with 6 seeds each that were not used in
development. It is given as ours over the peer's, as a geometric mean of the 30 pairs, so under 1 is
better; the peer shown is the one that does best against us. p is the least, over the peers, of a
one-sided Wilcoxon test that ours is worse. mealpy's grey wolf and salp swarm add a greedy selection
that the publications lack, so ours are shown with that setting on as well.
"""

import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import product

import numpy as np
from scipy.stats import wilcoxon

from benchmarks.harness import Row
from benchmarks.swarm_peers.environment import ask_peers
from mpptgen.config import Config
from mpptgen.optimizers import OPTIMIZERS, minimize
from mpptgen.project import Project
from mpptgen.studies.optimizers.runs import paper_fitness
from mpptgen.studies.optimizers.task import PowerTask, panel_task
from tests.support.problems import FUNCTIONS, NET, POPULATION, Problem, make_problem

EVALUATIONS = 1000
TIMED = [(NET, seed) for seed in range(9)]
VARIANTS = {"gwo": [{}, {"greedy": 1}], "salp": [{}, {"greedy": 1}]}
CASES = list(product([*FUNCTIONS, NET], range(500, 506)))


def measure() -> Iterable[Row]:
    task = panel_task(Project.from_config(Config()).panel)
    yield from _time_rows(task)
    yield from _error_rows(task)


def _time_rows(task: PowerTask) -> Iterable[Row]:
    peers = _ask(task, TIMED)
    plain = make_problem(NET, 0, *task.train)
    compiled = plain._replace(objective=paper_fitness(task, NET))
    for name, ours_s, plain_s in zip(OPTIMIZERS, _times_s(compiled), _times_s(plain), strict=True):
        ours = f"{1e3 * ours_s:.2f} ms ({1e3 * plain_s:.0f} ms on numpy)"
        if name not in peers:
            yield Row(f"`{name}` time", ours)
            continue
        peer_s, peer = min((run["time_s"], peer) for peer, run in peers[name].items())
        ratio = peer_s / ours_s
        yield Row(f"`{name}` time", f"{ours}: {ratio:.0f}x", f"{1e3 * peer_s:.0f} ms ({peer})")


def _error_rows(task: PowerTask) -> Iterable[Row]:
    with ThreadPoolExecutor() as pool:
        halves = list(pool.map(lambda cases: _ask(task, cases), (CASES[::2], CASES[1::2])))
    cases = CASES[::2] + CASES[1::2]
    for name, peers in halves[0].items():
        theirs = {p: [f for half in halves for f in half[name][p]["fitness"]] for p in peers}
        for settings in VARIANTS.get(name, [{}]):
            ours = [_run(name, make_problem(p, s, *task.train), s, **settings) for p, s in cases]
            logs = {peer: np.log(np.divide(ours, fitness)) for peer, fitness in theirs.items()}
            best = max(logs, key=lambda peer: logs[peer].mean())
            p = min(wilcoxon(log, alternative="greater").pvalue for log in logs.values())
            what = f"`{name}` error" + "".join(f", {key}" for key in settings)
            ratio = f"{np.exp(logs[best].mean()):.2f} (p = {p:.2f})"
            yield Row(what, ratio, f"1 ({best})")


def _ask(task: PowerTask, cases: list[tuple[str, int]]) -> dict:
    x, y = (part.tolist() for part in task.train)
    return ask_peers({"x": x, "y": y, "cases": cases, "evaluations": EVALUATIONS})


def _run(name: str, problem: Problem, seed: int, **settings: float) -> float:
    budget = {"evaluations": EVALUATIONS, "population": POPULATION}
    return minimize(*problem, name, **budget, seed=seed, settings=settings).fitness


def _times_s(problem: Problem) -> np.ndarray:
    """Each optimizer's best. They take turns, so that no busy moment meets all the runs of one."""
    times_s = []
    for (_, seed), name in product([TIMED[0], *TIMED], OPTIMIZERS):
        start_s = time.process_time()
        _run(name, problem, seed)
        times_s.append(time.process_time() - start_s)
    return np.reshape(times_s, (-1, len(OPTIMIZERS)))[1:].min(axis=0)  # the first loads the kernels
