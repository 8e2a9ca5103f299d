"""The checks of a commissioning, in their order. The first that fails ends it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, NoReturn


class BenchCheck(NamedTuple):
    name: str
    verdict: Literal["ok", "note", "stop"]  # a note is safe, but worth acting on
    found: str
    advice: str = ""

    def __str__(self) -> str:
        return f"{self.verdict:<5} {self.name}: {self.found}. {self.advice}".rstrip()


class Stopped(Exception):
    """The last check says why."""


@dataclass
class Checklist:
    tell: Callable[[str], None]
    checks: list[BenchCheck] = field(default_factory=list)

    def ok(self, name: str, found: str) -> None:
        self._add(BenchCheck(name, "ok", found))

    def note(self, name: str, found: str, advice: str) -> None:
        self._add(BenchCheck(name, "note", found, advice))

    def stop(self, name: str, found: str, advice: str) -> NoReturn:
        """Not told here: the gates go off first."""
        self.checks.append(BenchCheck(name, "stop", found, advice))
        raise Stopped

    def _add(self, check: BenchCheck) -> None:
        self.checks.append(check)
        self.tell(str(check))
