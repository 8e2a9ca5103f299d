"""The C of the serial link, and the identity by which the host recognises an image."""

import re
import zlib
from typing import NamedTuple

from mpptgen._support.rendering import firmware_sources, render
from mpptgen.codegen.portable import portable_sources
from mpptgen.hardware.boards import board_of
from mpptgen.hardware.channels import CHANNELS, sample_channels
from mpptgen.hardware.cores import BareCore
from mpptgen.project import Project

PORTABLE = BareCore.name  # in place of a board's name, on a chip that has no port
_BUILT_IN_SECTIONS = {"converter", "sensors", "limits", "board"}
_COMMENT = re.compile(r"\s*/\*.*?\*/", re.DOTALL)


class Identity(NamedTuple):
    """Checksums of what an image was built from."""

    board: int
    model: int
    config: int


def checksum(*texts: str) -> int:
    """31 bits, so that it is a plain `int` in C."""
    return zlib.crc32("".join(texts).encode()) >> 1


def image_identity(project: Project, board: str | None = None) -> Identity:
    sources = [
        (name, _COMMENT.sub("", text)) for name, text in sorted(portable_sources(project).items())
    ]
    return Identity(
        board=checksum(board or project.config.board.name),
        model=checksum(*(text for name, text in sources if name.startswith("mppt_net"))),
        config=checksum(
            *(text for name, text in sources if not name.startswith("mppt_net")),
            project.config.model_dump_json(include=_BUILT_IN_SECTIONS, exclude={"board": {"file"}}),
            "" if board else repr(board_of(project.config)),
        ),
    )


def link_sources(project: Project, board: str | None = None) -> dict[str, str]:
    channels = sample_channels(project.config)
    captured = [c for c in channels if c.unit in ("V", "A") and c.is_fitted(project.config)]
    header = render(
        "mppt_link_config.h.j2",
        identity=image_identity(project, board),
        channels=channels,
        codes=map(CHANNELS.index, channels),
        fitted=sum(c.is_fitted(project.config) << bit for bit, c in enumerate(channels)),
        captured=captured,
        captured_bits=sum(1 << channels.index(channel) for channel in captured),
        has_stages=project.config.battery.chemistry is not None,
        synchronous=project.config.converter.synchronous,
        offsets_max=[channel.most_offset * channel.per_unit for channel in channels],
    )
    return firmware_sources("link") | {"mppt_link_config.h": header}
