"""Is the image on the board the one that this project builds?"""

from mpptgen.codegen.link import PORTABLE, Identity, checksum, image_identity
from mpptgen.errors import InputError
from mpptgen.hardware.boards import BOARD_NAMES
from mpptgen.hil.device.connection import Device
from mpptgen.project import Project


def check_image(device: Device, project: Project) -> None:
    """Raise InputError, with the difference, unless it is."""
    found = Identity(*device.identity)
    is_portable = found.board == checksum(PORTABLE)
    expected = image_identity(project, PORTABLE if is_portable else None)
    if found.board != expected.board:
        names = {checksum(name): name for name in BOARD_NAMES}
        raise InputError(
            f"The board's firmware was built for {names.get(found.board, 'another board')}, "
            f"not for {project.config.board.name}. Name the board with --board."
        )
    if (found.model, found.config) != (expected.model, expected.config):
        source = "model" if found.model != expected.model else "config, tuning or mpptgen release"
        command = "emit --target c --link" if is_portable else "flash"
        raise InputError(
            f"The board holds another design: its firmware was built from another {source}. "
            f"Work in the folder that it was built in, or bring it up to date: mpptgen {command}"
        )
