"""Close the simulator's loop through a board, and hold each tick's duty against the host build."""

import ctypes
import operator
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mpptgen.hardware.channels import sample_channels
from mpptgen.hil.device.link import Link
from mpptgen.hil.device.ports import LinkError
from mpptgen.hil.device.protocol import Command
from mpptgen.project import Project
from mpptgen.sim import PythonController, Sample, Scenario, run_loop
from mpptgen.toolchain.host import HostController

_PROGRESS_TICKS = 250


class Mismatch(NamedTuple):
    tick: int
    sample: Sample
    board_duty: int
    host_duty: int
    switch: str = "duty"  # or "rectifier duty"

    def __str__(self) -> str:
        return (
            f"tick {self.tick:,}: the board's {self.switch} is {self.board_duty} and the host's "
            f"{self.host_duty}, for {self.sample}"
        )


@dataclass
class LockStepRun:
    """One scenario. Cycles are the board's own count for one call of `mppt_step`."""

    name: str
    ticks: int = 0
    mismatches: int = 0
    first_mismatch: Mismatch | None = None
    worst_step_cycles: int = 0
    total_step_cycles: int = 0
    efficiency: float = 0.0
    wall_s: float = 0.0


def run_lock_step(
    project: Project,
    host: HostController,
    link: Link,
    scenario: Scenario,
    seed: int,
    advance: Callable[[float], None],
) -> LockStepRun:
    """The board's duties drive the plant; the host build only watches the same samples."""
    run = LockStepRun(scenario.name)
    previous: Sequence[int] = [0] * len(sample_channels(project.config))
    host_sample = (ctypes.c_int32 * len(previous))()
    started_s = 0.0

    def arm() -> None:
        link.request(Command.HIL_ARM)
        host.arm()

    def step(sample: Sample) -> tuple[int, int]:
        nonlocal previous, started_s
        started_s = started_s or time.perf_counter()  # after the plant has been compiled
        changes = map(operator.sub, sample, previous)
        duty, cycles, rectifier = link.request(Command.HIL_STEP, changes)
        previous, host_sample[:] = sample, [*sample]
        host_duty = host.step(host.state, host_sample)
        host_rectifier = host.rectifier_duty(host.state)
        if (duty, rectifier) != (host_duty, host_rectifier):
            run.mismatches += 1
            run.first_mismatch = run.first_mismatch or (
                Mismatch(run.ticks, sample, duty, host_duty)
                if duty != host_duty
                else Mismatch(run.ticks, sample, rectifier, host_rectifier, "rectifier duty")
            )
        run.ticks += 1
        run.total_step_cycles += cycles
        run.worst_step_cycles = max(run.worst_step_cycles, cycles)
        if run.ticks % _PROGRESS_TICKS == 0:
            advance(_PROGRESS_TICKS / project.config.converter.tick_hz)
        return duty, rectifier

    try:
        link.request(Command.HIL_BEGIN)
        controller = PythonController(step, arm)
        run.efficiency = run_loop(project, controller, scenario, seed=seed).efficiency
    except LinkError as error:
        raise LinkError(f"{error} (At tick {run.ticks:,} of {scenario.name}.)") from error
    run.wall_s = time.perf_counter() - started_s
    return run
