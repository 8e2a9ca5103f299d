"""Wall time of each command as a new process, and of its Python function once imports are done.

The first `run` starts with empty caches for numba, zig and the host libraries, from a copy of the
package in which no cache can be written; the second `run` uses the same copy. All other figures are
warm: the function runs before the command, and short jobs count the better of two runs. The rows
with `other.toml` use another panel. `build` meets an unchanged design. The studies and `tune` run a
small plan here.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import NamedTuple

from benchmarks.harness import ROOT, Row, best_time_s
from mpptgen import codegen, forecast, hil, report, sim, training, tuning
from mpptgen.config import write_starter
from mpptgen.hil.emulator import powered_board
from mpptgen.panel.identify import identify_panel
from mpptgen.pipeline import build
from mpptgen.project import Project
from mpptgen.studies import architecture, optimizers
from mpptgen.weather import read_weather

# An installed package has its bytecode, and each cache is in its usual place.
ENVIRONMENT = {k: v for k, v in os.environ.items() if not k.endswith(("BYTECODE", "CACHE_DIR"))}
OTHER_PANEL = '[panel]\nname = "Trina_Solar_TSM_250PA05"\n'


class Job(NamedTuple):
    command: str
    function: Callable[[], object] | None
    repeats: int = 1


def measure() -> Iterable[Row]:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch) / "my design"
        folder.mkdir()
        (folder / "other.toml").write_text(OTHER_PANEL, encoding="utf-8")
        project = Project.open(None, Path(scratch) / "python")
        for job in _jobs(project, Project.open(folder / "other.toml", project.build_dir)):
            function_s = job.function and best_time_s(job.function, job.repeats)
            command_s = _command_s(job.command, folder, job.repeats)
            yield _row(f"`{job.command}`", command_s, function_s)
        yield from _runs(Path(scratch))


def _jobs(project: Project, other: Project) -> Iterator[Job]:
    yield Job("--help", None, 2)
    yield Job("init", lambda: write_starter(Path(mkdtemp(dir=project.build_dir.parent)) / "a.toml"))
    yield Job("panel", identify_panel, 2)
    yield Job("train", partial(training.train, project), 2)
    yield Job("emit", partial(codegen.emit, project, "stm32"), 2)
    yield Job("build", partial(build, project), 2)
    yield Job("sim --duration 60", lambda: _simulate(project, 60))
    yield Job("hil --emulate", partial(hil.run_hil, project))
    yield Job("flash --emulate", partial(hil.flash_board, project, emulate=True))
    yield Job("monitor --emulate --duration 0.1", partial(_monitor, project))
    tune = partial(tuning.tune, project, "voc", evaluations=10, scored_s=10)
    yield Job("tune --tracker voc --evaluations 10 --duration 10", tune)
    study = partial(optimizers.study_optimizers, project, optimizers.Plan(("fa", "pso"), runs=3))
    yield Job("study optimizers --optimizer fa,pso --runs 3", study)
    plan = architecture.Plan(("pso",), agents=5, iterations=2)
    search = partial(architecture.study_architecture, project, plan)
    yield Job("study architecture --optimizer pso --agents 5 --iterations 2", search)
    fitted: list[forecast.Evaluation] = []
    yield Job("forecast fit", lambda: fitted.append(forecast.fit_forecaster(read_weather())))
    yield Job("forecast predict", lambda: forecast.predict(fitted[0].forecaster, read_weather()))
    large = partial(training.train, other, hidden=(32, 16))
    yield Job("train --config other.toml --hidden 32,16", large)
    yield Job("emit --config other.toml", partial(codegen.emit, other, "stm32"))


def _simulate(project: Project, scored_s: float) -> None:
    sim.simulate(project, sim.find_scenario(project, duration_s=scored_s))


def _monitor(project: Project) -> None:
    with (
        powered_board(project, build(project).elf) as port,
        hil.connect(port, project=project) as device,
    ):
        list(hil.watch(device, 0.1))


def _runs(scratch: Path) -> Iterator[Row]:
    folder, home = scratch / "new design", scratch / "home"
    folder.mkdir()
    caches = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"), str(home))
    environment = ENVIRONMENT | caches
    environment["PYTHONPATH"] = str(_read_only_copy(scratch / "install"))

    def kernels() -> dict[Path, int]:
        return {path: path.stat().st_mtime_ns for path in home.rglob("*.nbc")}

    yield _row("`run`, the first time", _command_s("run", folder, 1, environment), None)
    compiled = kernels()
    command_s = _command_s("run", folder, 1, environment)
    function_s = best_time_s(partial(report.run, Project.open(None, scratch / "run")), 1)
    yield _row("`run`", command_s, function_s)
    again = len(kernels().items() - compiled.items())
    found = f"{len(compiled)} cached, {again} compiled again"
    yield Row("kernels of a read-only install", found)


def _read_only_copy(folder: Path) -> Path:
    """A file in the place of each cache folder stops even root, which permissions would not."""
    copy = partial(shutil.copytree, ignore=shutil.ignore_patterns("__pycache__"))
    copy(ROOT / "mpptgen", folder / "mpptgen")
    for name in ("sim", "hil", "templates", "firmware"):
        copy(ROOT / name, folder / "mpptgen" / name)
    for package in {path.parent for path in folder.rglob("*.py")}:
        (package / "__pycache__").touch()
    return folder


def _command_s(
    command: str, folder: Path, repeats: int, environment: dict[str, str] = ENVIRONMENT
) -> float:
    def call() -> None:
        line = [sys.executable, "-m", "mpptgen", *command.split()]
        done = subprocess.run(line, cwd=folder, env=environment, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"mpptgen {command} failed:\n{done.stdout}{done.stderr}")

    return best_time_s(call, repeats)


def _row(what: str, command_s: float, function_s: float | None) -> Row:
    ours = f"{command_s:.2f} s" + (f"; function {function_s:.3f} s" if function_s else "")
    return Row(what, ours)
