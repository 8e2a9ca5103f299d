"""The emulated HIL run, beside other work."""

import threading
from collections.abc import Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np

from mpptgen.errors import CheckFailed
from mpptgen.hil import HilResult, run_hil
from mpptgen.hil.lockstep.scenarios import quick_scenario
from mpptgen.pipeline.reuse import Results
from mpptgen.project import Project
from mpptgen.toolchain.host import HostController
from mpptgen.toolchain.image import BoardImage, Image

_CHANCES_TO_STOP = 40


@contextmanager
def emulating(
    project: Project, image: Image, controller: HostController, seed: int, results: Results
) -> Iterator[Future[HilResult | CheckFailed]]:
    """Leaving the block stops a run that is still going, and its emulator."""
    left = threading.Event()
    cpu = None if isinstance(image, BoardImage) else image.board.cpu

    def stop_if_left() -> None:
        if left.is_set():
            raise CancelledError

    def run() -> HilResult:
        scenario = quick_scenario(project.panel)
        for time_s in np.linspace(0, scenario.duration_s, _CHANCES_TO_STOP, endpoint=False):
            scenario = scenario.at(float(time_s), stop_if_left)
        return run_hil(
            project, scenario=scenario, image=image.elf, controller=controller, seed=seed, cpu=cpu
        )

    def emulate() -> HilResult | CheckFailed:
        try:
            return results.reused(run, "hil", image.sha256, image.controller_code, seed)
        except CheckFailed as failure:
            return failure

    with ThreadPoolExecutor(1) as beside:
        try:
            yield beside.submit(emulate)
        finally:
            left.set()
