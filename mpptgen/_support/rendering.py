"""Fetch source text: rendered from templates/, or as it stands in firmware/."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from platformdirs import user_cache_path

import mpptgen.firmware
import mpptgen.templates
from mpptgen._support.version import VERSION

FIRMWARE_DIR = Path(mpptgen.firmware.__file__).parent
TEMPLATES_DIR = Path(mpptgen.templates.__file__).parent


def comment(text: object) -> str:
    """Quote a user's text as one ASCII line that cannot end or extend any kind of comment."""
    quoted = json.dumps(str(text))
    return quoted.replace("*/", "* /").replace("/*", "/ *").replace("??", "? ?")


@cache
def _environment() -> jinja2.Environment:
    compiled = user_cache_path("mpptgen", ensure_exists=True)
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES_DIR),
        bytecode_cache=jinja2.FileSystemBytecodeCache(str(compiled), f"%s.{VERSION}.jinja"),
        autoescape=jinja2.select_autoescape(["html.j2"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["comment"] = comment
    return environment


def render(template: str, /, **values: Any) -> str:
    """Render `templates/<template>`. Users' text goes through the `comment` filter."""
    return _environment().get_template(template).render(**values)


def firmware_sources(folder: str) -> dict[str, str]:
    """The C files directly in `firmware/<folder>`, by file name."""
    paths = sorted((FIRMWARE_DIR / folder).glob("*.[ch]"))
    return {path.name: path.read_text(encoding="utf-8") for path in paths}
