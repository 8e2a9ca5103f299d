"""A whole HIL run: reach a board, check its image, and take it through scenarios."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from mpptgen._support.progress import progress
from mpptgen.codegen.link import PORTABLE, checksum
from mpptgen.codegen.targets import chosen_target
from mpptgen.errors import CheckFailed, InputError
from mpptgen.hardware.boards import board_of
from mpptgen.hardware.cores import BareCore
from mpptgen.hil.bare import emulated_core
from mpptgen.hil.device import connect
from mpptgen.hil.device.handshake import check_image
from mpptgen.hil.emulator import emulated_board
from mpptgen.hil.lockstep.junit import write_junit
from mpptgen.hil.lockstep.loop import LockStepRun, run_lock_step
from mpptgen.hil.lockstep.result import HilResult
from mpptgen.hil.lockstep.scenarios import QUICK, chosen_scenarios
from mpptgen.project import Project
from mpptgen.sim import Scenario
from mpptgen.toolchain.bare import emit_library, link_bare
from mpptgen.toolchain.host import HostController
from mpptgen.toolchain.image import compile_image


def run_hil(
    project: Project,
    port: str | None = None,
    scenario: Scenario | str | Path = QUICK,
    *,
    duration_s: float | None = None,
    seed: int = 0,
    image: Path | None = None,
    controller: HostController | None = None,
    junit: Path | None = None,
    cpu: str | None = None,
) -> HilResult:
    """Run the board on `port` in lock step with the simulator. It is left disarmed.

    With no port, an emulated board runs `image`, by default the project's, freshly compiled.
    With a `cpu`, the portable C runs on that bare core instead.
    It is compared with `controller`, by default the project's C as it is generated.
    `scenario` may also be a name or a file that `sim.find_scenario` knows. `duration_s` shortens
    it, and skips the time before its score starts. `junit` is written even on an error.
    """
    if port is None and not (cpu or image) and chosen_target(project.config) == "c":
        cpu = BareCore.cpu
    board = cpu or project.config.board.name
    runs: list[LockStepRun] = []
    try:
        scenarios = chosen_scenarios(project, scenario, duration_s, seed)
        with _reach(project, port, image, cpu) as name, connect(name) as device:
            check_image(device, project)
            if port and device.identity[0] == checksum(PORTABLE):
                board = PORTABLE
            link, host = device.link, controller or HostController(project)
            with progress("HIL", sum(part.duration_s for part in scenarios)) as advance:
                for part in scenarios:
                    runs.append(run_lock_step(project, host.twin(), link, part, seed, advance))
    except (CheckFailed, InputError, OSError) as error:
        if junit:
            write_junit(junit, board, runs, str(error))
        raise
    if junit:
        write_junit(junit, board, runs, None)
    wire_bytes = link.bytes_sent + link.bytes_received
    return HilResult(board, port is None, runs, device.core_hz, wire_bytes, link.retries)


def _reach(
    project: Project, port: str | None, image: Path | None, cpu: str | None
) -> AbstractContextManager[str]:
    if cpu and port:
        raise InputError("A core is chosen for emulation: give --cpu with --emulate.")
    if cpu:
        elf = image or link_bare(project, emit_library(project)[1], BareCore(cpu))
        return emulated_core(elf, cpu)
    if port is None:
        return emulated_board(image or compile_image(project).elf, board_of(project.config))
    if image is not None:
        raise InputError("An image is for the emulated board. A real one runs what was flashed.")
    return nullcontext(port)
