"""Read a running board at a steady rate, and log it."""

import math
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import count
from pathlib import Path

from mpptgen.errors import InputError
from mpptgen.hil.device import Device
from mpptgen.hil.device.status import BoardStatus
from mpptgen.hil.monitor.logs import check_appendable, csv_line

INTERVAL_S = 0.5
_IN_ASCII = str.maketrans({"°": "deg", "²": "2"})
_KEEP_ALIVE_S = 0.5  # the board ends a manual mode after 2 s of silence


def watch(
    device: Device,
    duration_s: float = math.inf,
    interval_s: float = INTERVAL_S,
    log: Path | None = None,
) -> Iterator[BoardStatus]:
    """Yield a reading now and after each interval, and add each to the CSV file `log`."""
    check_timing(duration_s, interval_s)
    with _logger(device, log) as record:
        start_s = time.monotonic()
        for index in count():
            due_s = start_s + min(index * interval_s, duration_s)
            while (left_s := due_s - time.monotonic()) > _KEEP_ALIVE_S:
                time.sleep(_KEEP_ALIVE_S)
                device.status()
            time.sleep(max(left_s, 0.0))
            status = device.status()
            record(status)
            yield status
            if time.monotonic() >= start_s + duration_s:
                return


def check_timing(duration_s: float, interval_s: float) -> None:
    if not duration_s >= 0:
        raise InputError(f"The duration must be 0 s or more, not {duration_s:g}.")
    if not 0.001 <= interval_s <= 86_400:
        raise InputError(f"The interval must be from 0.001 to 86,400 s, not {interval_s:g}.")


@contextmanager
def _logger(device: Device, path: Path | None) -> Iterator[Callable[[BoardStatus], None]]:
    if path is None:
        yield lambda status: None
        return
    columns = check_log(device, path)
    with path.open("a+b", buffering=0) as file:  # one write a row: a kill leaves whole rows

        def append(text: str) -> None:
            size, row = file.seek(0, os.SEEK_END), text.encode()
            if file.write(row) < len(row):
                file.truncate(size)
                raise InputError(f"The disk that holds {path} is full.")

        if not file.seek(0, os.SEEK_END):
            append(csv_line(columns))
        else:
            file.seek(-1, os.SEEK_END)
            append("" if file.read(1) == b"\n" else "\n")
        yield lambda status: append(csv_line(_row(status).values()))


def check_log(device: Device, path: Path) -> list[str]:
    """Return the columns of this board's log, unless `path` holds something else."""
    columns = list(_row(device.status()))
    check_appendable(path, columns)
    return columns


def _row(status: BoardStatus) -> dict[str, object]:
    numbers = {
        f"{name} ({unit.translate(_IN_ASCII)})" if unit else name: value
        for name, _, unit, value in status.columns()
    }
    now = datetime.now().astimezone().isoformat(timespec="milliseconds")
    return {"time": now, **numbers, "v_ref (V)": status.v_ref, "condition": status.condition}
