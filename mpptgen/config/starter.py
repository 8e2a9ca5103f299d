"""Write the commented mpptgen.toml from the schema, so that the two cannot drift apart."""

import inspect
from collections.abc import Iterator
from pathlib import Path

from mpptgen._support.files import write_atomic
from mpptgen.config.battery import Battery
from mpptgen.config.schema import Config
from mpptgen.config.section import Section
from mpptgen.config.writing import toml_value
from mpptgen.errors import InputError

CONFIG_FILE = Path("mpptgen.toml")


def starter_text() -> str:
    battery = Battery(chemistry="lifepo4", cells=16)  # the reference design's voltages
    return "\n".join(_lines(Config(battery=battery))) + "\n"


def write_starter(path: Path = CONFIG_FILE, text: str | None = None) -> Path:
    """Write `text`, or the reference design, to `path`, which must not exist yet."""
    if path.exists():
        raise InputError(f"{path} exists already; move it away to start again")
    refuse_misnamed(path)
    return write_atomic(path, text or starter_text())


def refuse_misnamed(missing: Path) -> None:
    """An editor may add an ending unseen. The reference design must not take that file's place."""
    names = {missing.name.lower() + ending for ending in ("", ".txt", ".toml", ".rtf")}
    for stray in missing.parent.glob("*"):
        if stray.name.lower() in names and stray.name != missing.name:
            raise InputError(f"there is no {missing}, but there is {stray}: rename it")


def _lines(section: Section) -> Iterator[str]:
    yield from (f"# {line}".rstrip() for line in (inspect.getdoc(section) or "").splitlines())
    for key, field in type(section).model_fields.items():
        value = getattr(section, key)
        if isinstance(value, Section):
            yield from ("", f"[{key}]", *_lines(value))
            continue
        if value is None or value == {}:
            entry = f"# {key} = {toml_value((field.examples or [''])[0])}"
        else:
            entry = f"{'# ' * (key in section.derived)}{key} = {toml_value(value)}"
        yield f"{entry:<31} # {field.description}" if field.description else entry
