"""Run the benchmarks and print their tables; with --write, put them in docs/benchmarks.md."""

import argparse
import importlib
import inspect
import re

from benchmarks.harness import ROOT
from mpptgen._support.files import write_atomic

PAGE = ROOT / "docs" / "benchmarks.md"


def topics() -> list[str]:
    modules = sorted((ROOT / "benchmarks").glob("[a-z]*.py"))
    return [path.stem for path in modules if "\ndef measure(" in path.read_text(encoding="utf-8")]


def section(topic: str) -> str:
    """Measure one topic, and return its method and its table as Markdown."""
    module = importlib.import_module(f"benchmarks.{topic}")
    lines = [f"## {topic}", "", inspect.getdoc(module) or "", ""]
    lines += ["| figure | mpptgen | peer |", "|---|---|---|"]
    print("\n".join(lines), flush=True)
    for row in module.measure():
        lines.append("| " + " | ".join(row) + " |")
        print(lines[-1], flush=True)
    print()
    return "\n".join(lines) + "\n"


def store(topic: str, text: str) -> None:
    preface, *sections = re.split(r"\n(?=## )", PAGE.read_text(encoding="utf-8"))
    by_topic = {old.split()[1]: old for old in sections} | {topic: text}
    current = [by_topic[name] for name in topics() if name in by_topic]
    write_atomic(PAGE, "\n".join([preface, *current]))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("topic", nargs="*", help=f"default: all of {', '.join(topics())}")
    parser.add_argument("--write", action="store_true", help="update docs/benchmarks.md")
    arguments = parser.parse_args()
    for topic in arguments.topic or topics():
        if topic not in topics():
            parser.error(f"there is no topic {topic!r}")
        text = section(topic)
        if arguments.write:
            store(topic, text)


if __name__ == "__main__":
    main()
