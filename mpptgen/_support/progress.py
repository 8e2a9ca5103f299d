"""Progress, on stderr so that stdout stays clean: a bar on a terminal, and lines in a log."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

FIRST_LINE_S, LONGEST_SILENCE_S = 2.0, 30.0
Advance = Callable[[float], None]


@dataclass
class _Step:
    label: str
    total: float | None
    done: float = 0.0
    counting: threading.Lock = field(default_factory=threading.Lock)

    def advance(self, amount: float) -> None:
        with self.counting:
            self.done += amount

    def __str__(self) -> str:
        share = f"{100 * min(self.done / self.total, 1):.0f} %" if self.total else "still at work"
        return f"{self.label}: {share}"


_steps: list[_Step] = []  # the outermost first


@contextmanager
def logging_progress(between_steps: bool = True) -> Iterator[None]:
    """Write a line now and then, unless a bar is shown.

    It goes by the clock and not by the work, which may advance only once a minute.
    """
    started, finished = time.monotonic(), threading.Event()

    def report() -> None:
        wait_s = FIRST_LINE_S
        while not finished.wait(wait_s):
            step = next(iter(_steps), None)
            if not sys.stderr.isatty() if step else between_steps:
                elapsed_s = time.monotonic() - started
                sys.stderr.write(f"{step or 'Still at work'} after {elapsed_s:.0f} s\n")
            wait_s = min(2 * wait_s, LONGEST_SILENCE_S)

    threading.Thread(target=report, daemon=True).start()
    try:
        yield
    finally:
        finished.set()


def hide_progress() -> None:
    """For a worker, whose parent reports on the whole job."""
    _steps.append(_Step("", None))


@contextmanager
def progress(label: str, total: float | None = None) -> Iterator[Advance]:
    """Show a bar, or a spinner with no `total`; yield a function that adds work done.

    The main thread's outermost step owns stderr: all others stay silent.
    """
    if _steps or threading.current_thread() is not threading.main_thread():
        yield lambda amount: None
        return
    _steps.append(step := _Step(label, total))
    try:
        if sys.stderr.isatty():
            yield from _bar(label, total)
        else:
            yield step.advance
    finally:
        _steps.pop()


def _bar(label: str, total: float | None) -> Iterator[Advance]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
        task = bars.add_task(escape(label), total=total)
        yield lambda amount: bars.advance(task, amount)
