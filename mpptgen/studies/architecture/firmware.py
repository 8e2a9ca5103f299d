"""Find the smallest tracker net that still meets a harvest target in fixed point.

Unlike paper 2's nets, these read only what the sensors measure. Small nets are few and train in a
twentieth of a second, so every one is tried.
"""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from mpptgen._support.tabular import Tabular
from mpptgen.codegen import net_sources, quantize_predictor
from mpptgen.errors import InputError
from mpptgen.hardware.boards import board_of
from mpptgen.hil.profiler import count_calls
from mpptgen.nets import Regressor
from mpptgen.optimizers import find_optimizer
from mpptgen.plotting import save_figure
from mpptgen.project import Project
from mpptgen.quantize import IntegerNet, quantize
from mpptgen.studies.architecture.plots import plot_front
from mpptgen.studies.runner import Journal, Record, write_tables
from mpptgen.toolchain.cortex import link_cortex
from mpptgen.toolchain.zig import write_sources
from mpptgen.training import captured_share, model_path, random_points, train
from mpptgen.training.samples import panel_samples
from mpptgen.training.trainer import fit_model

FOLDER = "study-firmware"
HIDDEN = (*((n,) for n in (1, 2, 3, 4, 5, 6, 8, 10, 12, 16)), (2, 2), (3, 2), (4, 2), (4, 4))
# Fixed-point sigmoids read tanh's table, so they would repeat the tanh nets.
ACTIVATIONS = ("relu", "tanh")
COSTS = ("flash_bytes", "instructions")
_POINTS = 4000
_VALIDATION_SEED, _TEST_SEED = 2, 3


@dataclass(frozen=True, repr=False)
class FirmwareStudy(Tabular):
    """``choice`` is the row of the smallest net that meets the targets, if one does."""

    rows: list[Record]
    choice: Record | None
    board: str
    mean_target: float
    worst_target: float
    model: Path | None  # where the choice was trained to
    out: Path

    def to_frame(self) -> pd.DataFrame:
        """A row for each net."""
        return pd.DataFrame(self.rows)

    def _headline(self) -> str:
        choice = f"{self.choice['net']} {self.choice['activation']}" if self.choice else "none"
        return f"The smallest net for the {self.board} that meets the targets: {choice}"


def study_firmware(
    project: Project,
    mean_target: float = 0.9999,
    worst_target: float = 0.999,
    *,
    hand_over: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    fresh: bool = False,
) -> FirmwareStudy:
    """Rank small nets by flash. With ``hand_over``, train the choice into build/model.json.

    The targets are shares of Pmpp at the quantized net's voltage, on the panel's model.
    """
    if not (0.5 <= mean_target < 1 and 0.5 <= worst_target < 1):
        raise InputError("a harvest target is a share of Pmpp, from 50 % to just under 100 %")
    config, out = project.config, project.build_dir / FOLDER
    if config.training.data is not None:
        raise InputError(
            "the harvest of a net is known only on the panel's model, and training.data names a "
            "table: remove that key for this study"
        )
    identity = {
        "study": "firmware",
        "panel": project.panel.parameters,
        "config": config.model_dump(mode="json", include={"site", "sensors", "training", "board"}),
    }
    code = find_optimizer(config.training.optimizer, project.config_dir).fingerprint
    jobs = [
        {"hidden": h, "activation": a, "optimizer_code": code} for a in ACTIVATIONS for h in HIDDEN
    ]
    with Journal(out, identity, workers, scheduler, fresh) as journal:
        outcomes = journal.run(partial(_try_net, project), jobs, "Trying nets")
    rows = sorted(map(dict, outcomes), key=lambda row: [row[cost] for cost in COSTS])
    passing = (
        r for r in rows if r["mean_capture"] >= mean_target and r["worst_capture"] >= worst_target
    )
    choice = next(passing, None)
    for row in rows:
        row |= {"on_front": not any(_beats(other, row) for other in rows), "chosen": row is choice}

    write_tables(out, "nets", rows, mean_target=mean_target, worst_target=worst_target)
    save_figure(plot_front(rows, mean_target), out / "front.png")
    model = None
    if choice and hand_over:
        train(project, hidden=choice["hidden"], activation=choice["activation"])
        model = model_path(project)
    return FirmwareStudy(rows, choice, config.board.name, mean_target, worst_target, model, out)


def quantized_capture(project: Project, net: IntegerNet, seed: int) -> tuple[float, float]:
    """The mean and the worst share of Pmpp at the net's voltage, on random points."""
    points = random_points(project, _POINTS, seed)
    voltage_v = net.predict(np.column_stack([points[given.name] for given in net.inputs]))[:, 0]
    captured = captured_share(project.panel, points, voltage_v)
    return float(captured.mean()), float(captured.min())


def _try_net(project: Project, job: Record) -> Record:
    shape = {key: job[key] for key in ("hidden", "activation")}
    project = project.changed(training=shape)
    regressor = fit_model(project, panel_samples(project)).regressor
    net = quantize_predictor(regressor)
    mean, worst = quantized_capture(project, net, _VALIDATION_SEED)
    test_mean, test_worst = quantized_capture(project, net, _TEST_SEED)
    return {
        "net": str(regressor.net.architecture),
        **shape,
        **_cost(project, regressor),
        "mean_capture": mean,
        "worst_capture": worst,
        "test_mean_capture": test_mean,
        "test_worst_capture": test_worst,
    }


def _cost(project: Project, regressor: Regressor) -> dict[str, int]:
    """The net compiled alone for the board's core, and its longest call on the emulator."""
    cpu, sources = board_of(project.config).cpu, net_sources(regressor, "net")
    with TemporaryDirectory() as scratch:
        write_sources(sources, Path(scratch))
        elf = link_cortex(Path(scratch), list(sources), cpu, "net_run")
    points = random_points(project, 100, _VALIDATION_SEED)
    rows = quantize(regressor).counts(np.column_stack([points[c.name] for c in regressor.inputs]))
    calls = count_calls(elf, cpu, "net_run", rows, ("input", "output"))
    flash_bytes = sum(map(len, elf.pieces.values()))
    return {"flash_bytes": flash_bytes, "instructions": int(calls.instructions.max())}


def _beats(one: Record, other: Record) -> bool:
    """Harvests more, at no more of either cost."""
    cheaper = all(one[cost] <= other[cost] for cost in COSTS)
    return bool(cheaper and one["mean_capture"] > other["mean_capture"])
