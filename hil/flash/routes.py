"""Choose a way to the board's flash, and take it."""

from pathlib import Path
from typing import NamedTuple

from mpptgen.errors import CheckFailed, InputError, suggestion
from mpptgen.hardware.boards import Board
from mpptgen.hil.device import connect
from mpptgen.hil.device.ports import LinkError, find_port, only_adapters, usb_ports
from mpptgen.hil.flash.drive import find_drives, flash_by_drive
from mpptgen.hil.flash.emulated import flash_emulated
from mpptgen.hil.flash.stlink import TOOLS, flash_by_stlink, installed_tools
from mpptgen.hil.flash.uart import flash_by_uart
from mpptgen.pipeline import build
from mpptgen.project import Project

ROUTES = ("uart", *TOOLS, "drive")
_START_S = 2.0


class Flashed(NamedTuple):
    board: str
    via: str
    flash_bytes: int
    sha256: str


def flash_board(
    project: Project,
    port: str | None = None,
    *,
    via: str | None = None,
    drive: Path | None = None,
    emulate: bool = False,
) -> Flashed:
    """Build the project's firmware, write it, verify it and start it. The calibration is kept.

    Only an image that passes the build's checks is written, and to a real board only if the
    config states its hardware.

    `via` is one of `ROUTES`. By default a `drive` is copied to, a `port` leads to the UART
    bootloader, and with neither the ST-Link is used, unless only a serial adapter is plugged in.
    """
    via = via and via.lower()
    if via and via not in ROUTES:
        raise InputError(f"There is no route called {via}: {suggestion(via, ROUTES)}")
    if emulate and (port or drive or via not in (None, "uart")):
        raise InputError("The emulated board has its own port, and is flashed by uart.")
    if (port and via in TOOLS) or (drive and via not in (None, "drive")):
        raise InputError(f"Flashing by {via} takes no {'--drive' if drive else '--port'}.")
    if not emulate:
        project.require_stated()
    built = build(project)
    image, board = built.binary, built.board
    via = via or ("drive" if drive else "uart" if port or emulate else _route_at_hand(board))
    if emulate:
        flash_emulated(image, project, board)
    elif via == "uart":
        if not board.st_bootloader_is_safe:
            raise InputError(
                f"ST's bootloader can close a switch of the {board.name}. Leave BOOT0 low, and "
                "flash through an ST-Link, with no --port."
            )
        flash_by_uart(image, board, port or find_port())
    elif via == "drive":
        flash_by_drive(image, project, board, drive or _only_drive(), port or find_port())
    else:
        flash_by_stlink(image, board, via)
        _await_start(board)
    return Flashed(board.name, via, len(image), built.sha256)


def _await_start(board: Board) -> None:
    """Only a Nucleo is sure to have its serial link on the ST-Link's own port."""
    if not board.drive_label or len(ports := usb_ports()) != 1:
        return
    try:
        with connect(ports[0], _START_S):
            return
    except LinkError:
        raise CheckFailed(
            f"The image was written, but does not answer on {ports[0]}. Unplug the board and plug "
            "it in again: a chip that was blank stays in ST's bootloader until then."
        ) from None


def _route_at_hand(board: Board) -> str:
    if board.st_bootloader_is_safe and only_adapters():
        return "uart"
    if tools := installed_tools(board):
        return tools[0]
    if board.drive_label and find_drives():
        return "drive"
    raise InputError(
        "Found no way to the board. Plug it in, and install OpenOCD, st-flash or "
        "STM32CubeProgrammer; or give its USB drive with --drive, or its bootloader's port "
        "with --port. To try without a board, use --emulate."
    )


def _only_drive() -> Path:
    if len(drives := find_drives()) != 1:
        raise InputError(f"Found {len(drives)} Nucleo drives. Name one with --drive.")
    return drives[0]
