"""The portable C as a library for any chip: its ADC helpers, its build files, and a prefix."""

import re
from collections.abc import Mapping

from mpptgen._support.rendering import render
from mpptgen._support.version import VERSION
from mpptgen.codegen.link import PORTABLE, link_sources
from mpptgen.codegen.portable import portable_sources
from mpptgen.errors import InputError
from mpptgen.hardware.boards.sensors import ADC_COUNTS, NTC_STEP_BITS, sensor_scales
from mpptgen.hardware.channels import sample_channels
from mpptgen.project import Project

BUILD_FILES = ("CMakeLists.txt", "library.json", "library.properties")
_PREFIX = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,23}")
# Every file, and every name that a header or the linker sees, starts with one of these.
_OUR_NAME = re.compile(r"\b(?:mppt(?![A-Za-z0-9])|MPPT(?=_))")


def library_sources(project: Project, prefix: str = "", link: bool = False) -> dict[str, str]:
    """Every file of `emit --target c`, by name. `link` adds the serial link."""
    config, to_q16 = project.config, 2**16 // ADC_COUNTS
    io_header = render(
        "library/mppt_io.h.j2",
        config=config,
        bits=config.sensors.adc_bits,
        channels=sample_channels(config),
        scales=sensor_scales(config),
        to_q16=to_q16,
        ntc_step=to_q16 << NTC_STEP_BITS,
    )
    code = portable_sources(project) | {"mppt_io.h": io_header}
    code = _prefixed(code | (link_sources(project, PORTABLE) if link else {}), prefix)
    values = {
        "name": f"{prefix}_mppt" if prefix else "mppt",
        "version": VERSION,
        "sources": sorted(name for name in code if name.endswith(".c")),
    }
    return code | {name: render(f"library/{name}.j2", **values) for name in BUILD_FILES}


def checked_prefix(prefix: str) -> str:
    """In lower case, since a prefix also names files and macros; "roof_" is taken for "roof"."""
    if prefix and not _PREFIX.fullmatch(prefix):
        raise InputError(
            f"the prefix {prefix!r} must start with a letter, and hold up to 24 letters, digits "
            "and underscores"
        )
    return prefix.lower().rstrip("_")


def _prefixed(code: Mapping[str, str], prefix: str) -> dict[str, str]:
    def rename(found: re.Match[str]) -> str:
        return f"{prefix.upper() if found[0].isupper() else prefix}_{found[0]}"

    if not prefix:
        return dict(code)
    return {_OUR_NAME.sub(rename, name): _OUR_NAME.sub(rename, text) for name, text in code.items()}
