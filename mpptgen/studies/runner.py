"""Run a study's jobs in parallel, keep each outcome as it arrives, and write the tables."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, nullcontext, suppress
from operator import itemgetter
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
from filelock import FileLock

from mpptgen._support.files import write_json
from mpptgen._support.fingerprint import package_fingerprint
from mpptgen._support.parallel import stream_jobs
from mpptgen._support.progress import progress
from mpptgen._support.version import VERSION
from mpptgen.exporting import save
from mpptgen.optimizers import Optimizer

Record: TypeAlias = dict[str, Any]

FORMAT_VERSION = 1  # of the tables
JOURNAL_VERSION = 2  # version 1 did not say which code had run a job


class Journal:
    """The finished jobs of one experiment: a file of JSON lines that only grows.

    `identity` holds all that an outcome depends on besides its job and mpptgen's code, such as the
    data (arrays are fine). It names the file, so other data never meets these outcomes. A job that
    this very code has run is not run again, which both resumes a stopped study and spares a search
    its repeats. `fresh` forgets them first.
    """

    def __init__(
        self,
        folder: Path,
        identity: Mapping[str, Any],
        workers: int | None = None,
        scheduler: str | None = None,
        fresh: bool = False,
    ) -> None:
        name = hashlib.sha256(_key([VERSION, identity]).encode()).hexdigest()[:16]
        self.path = folder / "journal" / f"{name}.jsonl"
        self.computed = 0  # jobs that were run, not found
        self._workers, self._scheduler, self._fresh = workers, scheduler, fresh
        self._code = package_fingerprint()
        self._outcomes: dict[str, Record] = {}

    def __enter__(self) -> Self:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            with progress("Waiting for another run of this study"):
                stack.enter_context(FileLock(self.path.with_suffix(".lock")))
            self._file = stack.enter_context(self.path.open("w+b" if self._fresh else "a+b"))
            self._load()
            self._close = stack.pop_all().close
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    def run(
        self, function: Callable[[Record], Record], jobs: Iterable[Record], label: str | None = None
    ) -> list[Record]:
        """The outcome of each job, in order. With a `label`, show a progress bar."""
        keyed = [(_key(job), job) for job in jobs]
        missing = {key: job for key, job in keyed if key not in self._outcomes}
        if missing:
            bar = progress(label, len(missing)) if label else nullcontext(lambda _: None)
            stream = stream_jobs(function, missing.values(), self._workers, self._scheduler)
            with bar as advance, closing(stream):
                for outcome, job in zip(stream, missing.values(), strict=True):
                    self._keep(job, outcome)
                    advance(1)
        return [self._outcomes[key] for key, _ in keyed]

    def _keep(self, job: Record, outcome: Record) -> None:
        entry = {"format_version": JOURNAL_VERSION, "code": self._code}
        line = json.dumps(entry | {"job": job, "outcome": outcome}, default=_as_json)
        self._file.write(line.encode() + b"\n")
        self._file.flush()
        self._recall(json.loads(line))  # from the text, so a resumed study sees the same values
        self.computed += 1

    def _load(self) -> None:
        self._file.seek(0)
        text = self._file.read()
        for entry in _entries(text):
            if entry["code"] == self._code:
                self._recall(entry)
        if text and not text.endswith(b"\n"):
            self._file.write(b"\n")

    def _recall(self, entry: Record) -> None:
        self._outcomes[_key(entry["job"])] = entry["outcome"]


def read_journal(path: Path | str) -> list[Record]:
    """Each job with its outcome, and the fingerprint of the `code` that ran it, if known."""
    entries = _entries(Path(path).read_bytes())
    return [entry["job"] | entry["outcome"] | {"code": entry["code"]} for entry in entries]


def _entries(text: bytes) -> Iterator[Record]:
    for line in text.splitlines():
        with suppress(ValueError, KeyError, TypeError):  # cut short by a kill or a full disk
            entry = json.loads(line)
            if entry["format_version"] <= JOURNAL_VERSION:
                yield {"code": entry.get("code"), "job": entry["job"], "outcome": entry["outcome"]}


def grouped(records: Iterable[Record], *keys: str) -> dict[Any, list[Record]]:
    """By the value of one key, or the values of several, in order of appearance."""
    groups = defaultdict(list)
    for record in records:
        groups[itemgetter(*keys)(record)].append(record)
    return dict(groups)


def write_tables(folder: Path, name: str, rows: Sequence[Record], **extra: Any) -> list[Path]:
    """Write `rows` as NAME.csv, and with `extra` beside them as NAME.json."""
    document = {"format_version": FORMAT_VERSION, "rows": rows, **extra}
    # JSON has no NaN or infinity.
    strict = json.loads(json.dumps(document, default=_as_json), parse_constant=lambda _: None)
    return [save(rows, folder / f"{name}.csv"), write_json(folder / f"{name}.json", strict)]


def _key(value: object) -> str:
    return json.dumps(value, sort_keys=True, default=_as_json)


def _as_json(value: Any) -> Any:
    if isinstance(value, Optimizer):
        return value.name
    if not isinstance(value, np.ndarray | np.generic):
        raise TypeError(f"a study cannot store a {type(value).__name__}")
    return value.tolist()
