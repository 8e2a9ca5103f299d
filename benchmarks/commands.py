"""Each command as a new process: wall time, with the CPU time of all its processes in brackets.

After it comes the CPU time of the command's Python function, on its second call and with one
worker. The peer is another installation, whose Python `MPPTGEN_PEER` names; here it is version
0.1.0, which has only the diode boost, a simpler plant, and no margins or Monte Carlo in `run`.

The first `run` starts with empty caches for numba, zig, matplotlib and mpptgen, which the later
rows then share. The new panel and the other stages need a new net and new C. `build` meets an
unchanged design. The studies run a small plan, and `tune` its default one.
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.harness import Row

_BUCK = """
[battery]
min_v = 22
nominal_v = 25.6
max_v = 28.8
[sensors]
v_out_full_scale_v = 41.25
[converter]
topology = "buck"
switching_hz = 70000
inductance_uh = 53
c_in_uf = 1120
c_out_uf = 1360
"""
STAGES = {
    "synchronous boost": "[converter]\nsynchronous = true",
    "buck": _BUCK,
    "synchronous buck": _BUCK + "synchronous = true",
}
CONFIGS = STAGES | {
    "new panel": '[panel]\nname = "Trina_Solar_TSM_250PA05"',
    "lithium": '[battery]\nchemistry = "lifepo4"\ncells = 16\ncapacity_ah = 20',
}

_TIMED_TWICE = """
import os, tempfile
from mpptgen import codegen, config, forecast, hil, panel, report, sim, training, tuning, weather
from mpptgen.project import Project
from mpptgen.studies import architecture, optimizers
import mpptgen, mpptgen.panel.identify, mpptgen.hil.profiler, pathlib
p = Project.open()
for _ in range(2):
    start_s = sum(os.times()[:4])
    {call}
print(sum(os.times()[:4]) - start_s)
"""


class Job(NamedTuple):
    command: str
    call: str = ""
    folder: str = "boost"
    note: str = ""
    has_peer: bool = True
    peer_call: str = ""  # where it differs


def measure() -> Iterator[Row]:
    with TemporaryDirectory() as scratch:
        ours = Installation(sys.executable, Path(scratch, "ours"))
        python = os.environ.get("MPPTGEN_PEER")
        peer = python and Installation(str(Path(python).absolute()), Path(scratch, "peer"))
        for job in _jobs():
            where = job.note or (job.folder if job.folder in CONFIGS else "")
            yield Row(
                f"`{job.command}`" + f", {where}" * bool(where),
                ours.times(job, job.call),
                peer.times(job, job.peer_call or job.call) if peer and job.has_peer else "",
            )


def _jobs() -> Iterator[Job]:
    build = Job("build", "mpptgen.build(p)", peer_call="hil.profiler.checked_build(p)")
    emulate = Job("hil --emulate", "hil.run_hil(p)")
    yield Job("run", note="the first time")
    yield Job("run", note="again")
    yield Job("run", folder="copy", note="the same design in a new folder")
    yield Job("run", folder="new panel")
    yield Job("--help")
    starter = "config.write_starter(pathlib.Path(tempfile.mkdtemp(dir='.'), 'a.toml'))"
    yield Job("init", starter, folder="empty")
    yield Job("panel", "panel.identify.identify_panel()")
    yield Job("size", "mpptgen.size(p.config)", has_peer=False)
    yield Job("train", "training.train(p)")
    yield Job("emit", "codegen.emit(p, 'stm32')")
    yield from (build, emulate)
    yield Job("flash --emulate", "hil.flash_board(p, emulate=True)")
    yield Job("monitor --emulate --duration 0.1")
    yield Job("sim --scenario shade", "sim.simulate(p, sim.find_scenario(p, 'shade'))")
    yield Job("sim")
    yield Job("offgrid", "sim.off_grid(p)", "lithium", has_peer=False)
    yield Job(
        "study optimizers --optimizer fa,pso --runs 3 --fresh",
        "optimizers.study_optimizers(p, optimizers.Plan(('fa', 'pso'), runs=3), workers=1,"
        " fresh=True)",
    )
    yield Job(
        "study architecture --optimizer pso --agents 5 --iterations 2 --fresh",
        "architecture.study_architecture(p, architecture.Plan(('pso',), agents=5, iterations=2),"
        " workers=1, fresh=True)",
    )
    yield Job("forecast fit", "forecast.fit_forecaster(weather.read_weather())")
    yield Job("forecast predict")
    yield Job("train --hidden 32,16", "training.train(p, hidden=(32, 16))", "copy")
    for stage in STAGES:
        for job in (Job("run"), Job("build"), Job("hil --emulate"), Job("sim --scenario shade")):
            yield job._replace(folder=stage, has_peer=False)
    yield Job("tune")
    yield Job("commission --emulate", has_peer=False)


class Installation:
    def __init__(self, python: str, home: Path) -> None:
        self._python, self._home = python, home
        # An installed package has its bytecode.
        self._environment = {k: v for k, v in os.environ.items() if not k.endswith("BYTECODE")}
        for cache in ("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA", "NUMBA_CACHE_DIR"):
            self._environment[cache] = str(home / "caches")
        self._output(["-c", _TIMED_TWICE.format(call="pass")], "boost")

    def times(self, job: Job, call: str) -> str:
        """The function goes first, and so warms any cache that the command needs."""
        printed = call and self._output(["-c", _TIMED_TWICE.format(call=call)], job.folder)
        start_s, start_cpu_s = time.perf_counter(), sum(os.times()[2:4])
        self._output(["-m", "mpptgen", *job.command.split()], job.folder)
        wall_s, cpu_s = time.perf_counter() - start_s, sum(os.times()[2:4]) - start_cpu_s
        function = printed and f"; function {float(printed.split()[-1]):.2f} s"
        return f"{wall_s:.2f} s ({cpu_s:.2f}){function}"

    def _output(self, arguments: list[str], folder: str) -> str:
        path = self._home / folder
        path.mkdir(parents=True, exist_ok=True)
        if folder in CONFIGS:
            (path / "mpptgen.toml").write_text(CONFIGS[folder], encoding="utf-8")
        line = [self._python, *arguments]
        done = subprocess.run(line, cwd=path, env=self._environment, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{arguments} failed in {folder}:\n{done.stdout}{done.stderr}")
        return done.stdout
