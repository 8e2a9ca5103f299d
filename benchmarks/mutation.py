"""Each protection of the controller is disabled in turn, and a test must then fail.

`benchmarks/mutants.toml` names an expression of the C, what takes its place, and the tests that
should notice. A copy of the C holds all the mutants behind one switch, so each design is compiled
once. A mutant is killed by the first test that fails with it and passes without it. The mutants
are chosen, not exhaustive: they remove protections, and do not shift their thresholds.
"""

import ctypes
import re
import tomllib
from collections.abc import Iterable, Mapping
from contextlib import redirect_stdout
from io import StringIO
from typing import NamedTuple
from unittest.mock import patch

import pytest
from _pytest.runner import runtestprotocol

from benchmarks.harness import ROOT, Row
from mpptgen.toolchain import host

TESTS = ("tests/control", "tests/charger")
SWITCH, NO_MUTANT = "mppt_mutant", -1


class Mutant(NamedTuple):
    file: str
    protection: str
    pattern: str
    replacement: str
    tests: str

    def span(self, source: str) -> tuple[int, int]:
        """Where the expression is, however the C is broken into lines."""
        marked = self.pattern if "«" in self.pattern else f"«{self.pattern}»"
        regex = r"\s+".join(map(re.escape, marked.split())).replace("«", "(").replace("»", ")")
        found = list(re.finditer(regex, source))
        if len(found) != 1:
            raise ValueError(f"{self.file} has `{self.pattern}` {len(found)} times, and not once")
        return found[0].span(1)


def load_mutants() -> list[Mutant]:
    table = tomllib.loads((ROOT / "benchmarks" / "mutants.toml").read_text(encoding="utf-8"))
    mutants = [Mutant(file, name, *row) for file in table for name, row in table[file].items()]
    for mutant in mutants:
        (path,) = (ROOT / "firmware").rglob(mutant.file)
        mutant.span(path.read_text(encoding="utf-8"))
    return mutants


def with_switches(file: str, source: str, mutants: list[Mutant]) -> str:
    spans = [(*mutant.span(source), k) for k, mutant in enumerate(mutants) if mutant.file == file]
    rest = len(source)
    for start, end, k in sorted(spans, reverse=True):
        if end > rest:
            raise ValueError(f"{file}: `{mutants[k].pattern}` overlaps another mutant")
        choice = f"({SWITCH} == {k} ? ({mutants[k].replacement}) : ({source[start:end]}))"
        source, rest = source[:start] + choice + source[end:], start
    # All of these are one translation unit, in which tentative definitions merge.
    return f"int {SWITCH};\n{source}" if spans else source


class MutationRun:
    """A plugin that takes over pytest's loop, so that one session serves every mutant."""

    def __init__(self, mutants: list[Mutant]) -> None:
        self.mutants = mutants
        self.killers: dict[Mutant, str | None] = {}
        self._switches: dict[ctypes.CDLL, ctypes.c_int] = {}
        self._active = NO_MUTANT
        self._passes_plain: dict[pytest.Item, bool] = {}
        self._build_plain = host._build

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        chosen = [self._tests_of(mutant, session.items) for mutant in self.mutants]
        with patch.object(host, "_build", self._build):
            for k, mutant in enumerate(self.mutants):
                killers = (test.name for test in chosen[k] if self._kills(test, k))
                self.killers[mutant] = next(killers, None)
        return True

    @staticmethod
    def _tests_of(mutant: Mutant, tests: list[pytest.Item]) -> list[pytest.Item]:
        chosen = []
        for part in mutant.tests.split():
            if not (matching := [test for test in tests if re.search(part, test.name)]):
                raise ValueError(f"{mutant.protection}: no test has `{part}` in its name")
            chosen += matching
        return chosen

    def _build(self, sources: Mapping[str, str]) -> ctypes.CDLL:
        library = self._build_plain(
            {file: with_switches(file, text, self.mutants) for file, text in sources.items()}
        )
        self._switches[library] = ctypes.c_int.in_dll(library, SWITCH)
        self._switches[library].value = self._active
        return library

    def _passes(self, test: pytest.Item, active: int) -> bool:
        self._active = active
        for switch in self._switches.values():
            switch.value = active
        # With the session as the next item, only its own fixtures are kept.
        reports = runtestprotocol(test, log=False, nextitem=test.session)
        return not any(report.failed for report in reports)

    def _kills(self, test: pytest.Item, k: int) -> bool:
        if self._passes(test, k):
            return False
        if test not in self._passes_plain:
            self._passes_plain[test] = self._passes(test, NO_MUTANT)
        return self._passes_plain[test]


def find_killers(mutants: list[Mutant]) -> dict[Mutant, str | None]:
    run, output = MutationRun(mutants), StringIO()
    with redirect_stdout(output):
        code = pytest.main(["--tb=line", *(str(ROOT / path) for path in TESTS)], plugins=[run])
    if code != pytest.ExitCode.OK:
        raise RuntimeError(output.getvalue())
    return run.killers


def measure() -> Iterable[Row]:
    killers = find_killers(load_mutants())
    for file in dict.fromkeys(mutant.file for mutant in killers):
        killed = [bool(killer) for mutant, killer in killers.items() if mutant.file == file]
        share = f"{sum(killed)} of {len(killed)}"
        yield Row(f"Mutants killed, `{file}`", share)
    for mutant, killer in killers.items():
        if not killer:
            yield Row(f"The mutant of: {mutant.protection}", "survives")
