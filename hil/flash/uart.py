"""Flash through the ROM bootloader."""

from bisect import bisect_left
from itertools import accumulate

import serial

from mpptgen._support.progress import progress
from mpptgen.errors import CheckFailed, InputError
from mpptgen.hardware.boards import Board
from mpptgen.hil.device.ports import LinkError, open_port
from mpptgen.hil.flash.an3155 import BAUD, BLOCK_BYTES, POLL_S, Bootloader, Refused
from mpptgen.hil.flash.chip import READ_PROTECTED, check_chip

_WORD_BYTES = 8  # the G0 and G4 program a double word at a time


def flash_by_uart(image: bytes, board: Board, port: str) -> None:
    """Check the chip, erase the pages that the image covers, write it, read it back, start it."""
    image += b"\xff" * (-len(image) % _WORD_BYTES)
    with open_port(port, BAUD, POLL_S, serial.PARITY_EVEN) as line:
        bootloader = Bootloader(line)
        if not bootloader.synchronise():
            raise LinkError(_no_bootloader(board, port))
        check_chip(bootloader.chip_id(), board)
        try:
            bootloader.read(board.flash_origin, _WORD_BYTES)
        except Refused:
            raise InputError(READ_PROTECTED) from None
        pages = bisect_left(list(accumulate(board.page_bytes)), len(image)) + 1
        bootloader.erase(range(board.first_page, board.first_page + pages))
        with progress("Flashing", len(image)) as advance:
            # The vector table goes last, so that half an image can never start.
            for offset in reversed(range(0, len(image), BLOCK_BYTES)):
                block = image[offset : offset + BLOCK_BYTES]
                _write_and_verify(bootloader, board.flash_origin + offset, block)
                advance(len(block))
        bootloader.go(board.flash_origin)


def _write_and_verify(bootloader: Bootloader, address: int, block: bytes) -> None:
    bootloader.write(address, block)
    if bootloader.read(address, len(block)) != block:
        raise CheckFailed(
            f"The flash at {address:#010x} does not hold what was written. "
            "Is it write-protected, or the supply weak?"
        )


def _no_bootloader(board: Board, port: str) -> str:
    return (
        f"No bootloader answers on {port}. Hold BOOT0 high and reset the board. "
        f"{board.mcu.family.bootloader_advice} To flash through an ST-Link, leave out --port."
    )
