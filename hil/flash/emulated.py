"""Flash the emulated board the way a real one is flashed: through its bootloader's port."""

import socketserver
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mpptgen._support.files import write_atomic
from mpptgen.hardware.boards import Board
from mpptgen.hil.device import connect
from mpptgen.hil.device.handshake import check_image
from mpptgen.hil.emulator.launch import emulated_board, flash_contents
from mpptgen.hil.flash.emulated_rom import EmulatedRom
from mpptgen.hil.flash.uart import flash_by_uart
from mpptgen.project import Project


def flash_file(project: Project) -> Path:
    """Keeps the emulated board's whole flash, calibration included, between commands."""
    return project.build_dir / f"{project.config.board.name}.emulated-flash"


def flash_emulated(image: bytes, project: Project, board: Board) -> None:
    """Write the image, then boot the board from its flash and greet it."""
    flash = flash_file(project)
    rom = EmulatedRom(board, bytearray(flash_contents(None, board, flash)))
    with serve_rom(rom) as port:
        flash_by_uart(image, board, port)
    write_atomic(flash, bytes(rom.flash))
    with emulated_board(None, board, flash=flash) as port, connect(port) as device:
        check_image(device, project)


@contextmanager
def serve_rom(rom: EmulatedRom) -> Iterator[str]:
    """Yield a loopback URL for pyserial. Unlike a pty, it accepts the bootloader's even parity."""

    class RomLine(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            with suppress(ConnectionError):
                while received := self.request.recv(4096):
                    self.request.sendall(rom.feed(received))

    with socketserver.TCPServer(("127.0.0.1", 0), RomLine) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"socket://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()
