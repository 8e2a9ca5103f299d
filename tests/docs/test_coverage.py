"""The manual names everything that exists, and nothing that does not."""

import json
import pkgutil
import re

import typer

from mpptgen.cli.main import app
from mpptgen.config import Config

OTHER_PAGES = {
    "telemetry": "telemetry",
    "charging": "charging",
    "panel": "panels",
    "board": "boards",
    "training": "training",
}


def commands(group, prefix=""):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{name} ")
        else:
            yield prefix + name, command


COMMANDS = dict(commands(typer.main.get_command(app)))
SECTIONS = {name: section for name, section in Config() if name != "format_version"}


def anchors(text):
    headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_no_link_is_dead(pages):
    dead = []
    for path, text in pages.items():
        for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", text):
            file, _, anchor = link.partition("#")
            target = (path.parent / file).resolve() if file else path
            if not target.exists() or (anchor and anchor not in anchors(pages[target])):
                dead.append(f"{path.name}: {link}")
    assert not dead, "\n".join(dead)


def test_the_readme_links_every_page(pages, page):
    contents = page("README.md")
    names = [path.name for path in pages if path.parent.name == "docs"]
    assert [name for name in names if f"{name})" not in contents] == []


def test_every_config_key_is_documented(page):
    missing = []
    for name, section in SECTIONS.items():
        text = page(f"docs/{OTHER_PAGES.get(name, 'configuration')}.md")
        keys = type(section).model_fields
        missing += [key for key in keys if not re.search(rf"[`.]{key}`|\b{key} =|or {key}", text)]
    assert not missing, "\n".join(missing)


def test_the_documented_defaults_are_the_real_ones(page):
    parts = re.findall(r"^## `\[(\w+)\]`(.*?)(?=^## )", page("docs/configuration.md"), re.M | re.S)
    parts = [(name, text) for name, text in parts if name != "parts"]  # it gives rules, not values
    assert len(parts) == 5
    for name, text in parts:
        real = SECTIONS[name].model_dump(mode="json")
        for keys, default in re.findall(r"^\| (`.*?) \|(.*?)\|", text, re.MULTILINE):
            for key in re.findall(r"\w+", keys):
                assert json.loads(default.strip(" `") or "null") == real[key], key


def test_every_command_is_listed_with_a_function_that_exists(page):
    rows = re.findall(r"^\| `([a-z ]+)` \|.*\| `([\w.]+)` \| \[", page("docs/commands.md"), re.M)
    assert [command for command, _ in rows] == list(COMMANDS)
    for _, function in rows:
        assert callable(pkgutil.resolve_name(f"mpptgen.{function}"))


def test_every_option_that_a_page_gives_a_command_exists(pages):
    unknown = []
    for path, text in pages.items():
        for name, command in COMMANDS.items():
            known = {o for p in command.params for o in (*p.opts, *p.secondary_opts)} | {"--help"}
            for rest in re.findall(rf"mpptgen {name} ([^`#|\n]*)", text):
                given = set(re.findall(r"--[a-z-]+", rest))
                unknown += [f"{path.name}: {name} {option}" for option in given - known]
    assert not unknown, "\n".join(unknown)
