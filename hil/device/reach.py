"""The board that a command works on: a real one, or else an emulated one under power."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from mpptgen.hil.device.connection import Device, connect

if TYPE_CHECKING:  # looking at a real board needs no design
    from mpptgen.hil.emulator.hidden import HiddenHardware
    from mpptgen.project import Project


@contextmanager
def reach(
    port: str | None, open_project: Callable[[], "Project"], hidden: "HiddenHardware | None" = None
) -> Iterator[Device]:
    """The board on `port`; with none, an emulated one on a simulated power stage."""
    with ExitStack() as stack:
        if port is None:
            from mpptgen.hil.emulator import powered_board
            from mpptgen.hil.flash.emulated import flash_file
            from mpptgen.toolchain.image import compile_image

            project = open_project()
            image, flash = compile_image(project).elf, flash_file(project)
            board = powered_board(project, image, flash=flash, hidden=hidden)
            port = stack.enter_context(board)
        yield stack.enter_context(connect(port, project=open_project))
