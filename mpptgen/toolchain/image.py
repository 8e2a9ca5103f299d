"""Compiles a project's firmware, and refuses an image that does not fit its chip."""

import hashlib
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from platformdirs import user_cache_path

from mpptgen._support.files import write_atomic
from mpptgen.codegen import Emitted, emit
from mpptgen.codegen.folder import folder_lock
from mpptgen.errors import CheckFailed
from mpptgen.hardware.boards import Board, board_of
from mpptgen.hardware.cores import BareCore
from mpptgen.project import Project
from mpptgen.toolchain.cortex import FLAGS, link_cortex
from mpptgen.toolchain.elf import Elf
from mpptgen.toolchain.stack import CallGraph
from mpptgen.toolchain.zig import ZIG, write_sources

WHOLE_PROGRAM = ("-flto", "-DMPPT_FIXED_SETTINGS")  # as in the emitted Makefile
SMALLER_NET = (
    "train a smaller net (lower training.hidden, then `mpptgen train`) or choose a larger board "
    "(board.name)"
)
_CODE = (".c", ".h", ".inc", ".ld")


@dataclass(frozen=True)
class Image:
    """Compiled firmware. `ram_bytes` includes `stack_bytes`, the most that the stack can take."""

    board: Board | BareCore
    source: Emitted
    code: Mapping[str, str] = field(repr=False)  # all that was compiled, by its path
    binary: bytes = field(repr=False)
    elf: Path
    ram_bytes: int
    stack_bytes: int

    @property
    def flash_bytes(self) -> int:
        return len(self.binary)

    @property
    def own_files(self) -> list[str]:
        """The code that the user has edited or added."""
        generated = set(self.source.files) - set(self.source.edited)
        return [name for name in self.code if name not in generated]

    @property
    def controller_code(self) -> dict[str, str]:
        """The portable part, by file name."""
        portable = (name for name in self.code if name.startswith("mppt/"))
        return {name.removeprefix("mppt/"): self.code[name] for name in portable}

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.binary).hexdigest()


@dataclass(frozen=True)
class BoardImage(Image):
    board: Board
    capture_bytes: int  # of spare RAM, beside `ram_bytes`


def compile_image(project: Project) -> BoardImage:
    """Emit the STM32 project and compile it as it stands on disk, the user's own files included.

    The image is unproven, so it stays in the cache, for emulators and for `pipeline.build`.
    """
    board = board_of(project.config)
    out = project.build_dir / project.config.board.name
    with folder_lock(out):  # or another command could emit its own design in between
        source = emit(project, "stm32", out)
        code = _read_code(source)
    path = link_image(code, board)
    elf = Elf(path.read_bytes())
    stack_bytes = CallGraph(elf).image_stack_bytes()
    ram_bytes = elf.variable_bytes + stack_bytes
    capture_bytes = elf.address("_ecapture") - elf.address("_scapture")
    if ram_bytes + capture_bytes > board.ram_bytes:
        raise CheckFailed(
            f"the firmware needs {ram_bytes:,} bytes of RAM with its stack, and the {board.chip} "
            f"has {board.ram_bytes - capture_bytes:,} beside the capture: {SMALLER_NET}"
        )
    return BoardImage(board, source, code, elf.binary, path, ram_bytes, stack_bytes, capture_bytes)


def link_image(
    code: Mapping[str, str], board: Board | BareCore, entry: str = "Reset_Handler"
) -> Path:
    """The ELF of `code`, {relative path: text}. It is cached by content, so it never changes."""
    flags = ("-T", "link.ld", *(WHOLE_PROGRAM if isinstance(board, Board) else ()))
    identity = repr((ZIG, FLAGS, flags, board.cpu, sorted(code.items())))
    path = user_cache_path("mpptgen") / f"{hashlib.sha256(identity.encode()).hexdigest()[:32]}.elf"
    if path.exists():
        return path
    try:
        with TemporaryDirectory() as scratch:
            write_sources(code, folder := Path(scratch))
            elf = link_cortex(folder, list(code), board.cpu, entry, flags)
    except CheckFailed as failure:
        overflows = re.findall(r"region '(\w+)': overflowed by (\d+) bytes", str(failure))
        if not overflows:
            raise
        region, excess_bytes = overflows[-1]
        beside = ""
        if region == "FLASH" and isinstance(board, Board) and board.bootloader_bytes:
            beside = f". The board's bootloader_bytes take {board.bootloader_bytes:,} of it"
        raise CheckFailed(
            f"the firmware is {int(excess_bytes):,} bytes too large for the {board.chip}'s "
            f"{region}: {SMALLER_NET}{beside}"
        ) from None
    return write_atomic(path, elf.content)


def _read_code(source: Emitted) -> dict[str, str]:
    folders = {(source.out / name).parent for name in source.files}
    paths = (path for folder in folders for path in folder.glob("[!.]*") if path.suffix in _CODE)
    return {
        path.relative_to(source.out).as_posix(): path.read_text("utf-8", errors="replace")
        for path in sorted(paths)
    }
