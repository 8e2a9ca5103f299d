"""Flash a Nucleo by copying the image to the USB drive of its ST-Link."""

import os
import time
from contextlib import suppress
from pathlib import Path

from mpptgen._support.progress import progress
from mpptgen.codegen.link import image_identity
from mpptgen.errors import CheckFailed, InputError
from mpptgen.hardware.boards import Board
from mpptgen.hil.device import connect
from mpptgen.hil.device.ports import LinkError
from mpptgen.hil.flash.backup import back_up, backup_path, restore
from mpptgen.project import Project

MOUNTS = ("media/*/NOD*_*", "media/NOD*_*", "run/media/*/NOD*_*", "Volumes/NOD*_*")
START_S = 20.0
_GREETING_S = 0.5


def find_drives(root: Path = Path("/")) -> list[Path]:
    """Mounted Nucleo drives. Windows hides the label behind a letter, so there it takes --drive."""
    return sorted(path for mount in MOUNTS for path in root.glob(mount))


def flash_by_drive(image: bytes, project: Project, board: Board, drive: Path, port: str) -> None:
    """The drive neither reads back nor says which pages it erases. So ask the firmware on `port`
    whether it is the new one, and give it back any calibration that it has lost, in this
    try or in one that was cut short.
    """
    _check_drive(drive, board)
    backup = backup_path(project, port)
    with suppress(LinkError), connect(port, _GREETING_S) as device:  # a new board does not answer
        back_up(device, backup)
        device.disarm()
    copied_at = time.monotonic()
    with progress(f"Copying to {drive}"):
        with (drive / "firmware.bin").open("wb") as file:
            file.write(image)
            file.flush()
            os.fsync(file.fileno())
        while not _has_restarted(port, since=copied_at):
            if time.monotonic() > copied_at + START_S:
                raise CheckFailed(_why_not(drive, port))
            time.sleep(0.2)
    with connect(port) as device:
        restore(device, backup)
        if device.identity != image_identity(project):
            raise CheckFailed(_why_not(drive, port))


def _check_drive(drive: Path, board: Board) -> None:
    if not any((drive / name).exists() for name in ("MBED.HTM", "DETAILS.TXT")):
        raise InputError(f"{drive} is not the drive of an ST-Link: it has no DETAILS.TXT.")
    # The label starts with NODE_ or NOD_, by the ST-Link's release, and ends with the chip.
    chip = board.drive_label.partition("_")[2]
    if not chip or (drive.name.startswith("NOD") and chip not in drive.name):
        raise InputError(f"Wrong chip: {drive} is not a {board.name}. Name the board with --board.")


def _has_restarted(port: str, since: float) -> bool:
    with suppress(LinkError), connect(port, _GREETING_S) as device:
        return device.status().ticks / device.tick_hz < time.monotonic() - since
    return False


def _why_not(drive: Path, port: str) -> str:
    if (report := drive / "FAIL.TXT").exists():
        return f"The ST-Link refused the image: {report.read_text(errors='replace').strip()}"
    return f"The new firmware did not start on {port}. Plug the board in anew, and flash again."
