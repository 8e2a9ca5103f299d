"""Values and sections as TOML, for a user to put in a config."""

import json
from collections.abc import Mapping


def toml_value(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {toml_value(item)}" for key, item in value.items()) + " }"
    return json.dumps(value, default=str, ensure_ascii=False)


def toml_section(name: str, values: Mapping[str, object]) -> str:
    """A table within it gets a line for each of its keys."""
    lines = [f"[{name}]"]
    for key, value in values.items():
        items = (
            {f"{key}.{k}": v for k, v in value.items()} if isinstance(value, dict) else {key: value}
        )
        lines += [f"{dotted} = {toml_value(item)}" for dotted, item in items.items()]
    return "\n".join(lines)
