"""The board's capture: each tick of its voltages, currents and gates around a trip or a request."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mpptgen._support.files import write_atomic
from mpptgen.control import Fault
from mpptgen.errors import InputError
from mpptgen.hil.device import Device
from mpptgen.hil.device.ports import LinkError
from mpptgen.hil.device.protocol import Command
from mpptgen.hil.device.status import ONE_Q16, SENSORS, words
from mpptgen.hil.monitor.logs import check_appendable, csv_line
from mpptgen.plotting import new_figure, save_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Floats = NDArray[np.float64]


class Phase(IntEnum):
    WATCHING = 0
    WAITING = 1
    FILLING = 2
    HELD = 3


@dataclass(frozen=True)
class Capture:
    """A value for each tick. A duty is that on the gate from its tick to the next."""

    time_s: Floats  # from the trip or the request
    readings: dict[str, Floats]  # in V and A, by sensor
    duty: Floats
    rectifier_duty: Floats
    fault: Fault  # NONE for a request
    age_s: float  # when it was read

    @property
    def cause(self) -> str:
        return f"a trip ({words(self.fault)})" if self.fault else "a request"

    def columns(self) -> dict[str, Floats]:
        readings = {f"{name} ({SENSORS[name].unit})": row for name, row in self.readings.items()}
        gates = {"duty": self.duty, "rectifier_duty": self.rectifier_duty}
        return {"time (s)": self.time_s, **readings, **gates}

    def plot(self) -> "Figure":
        figure, (volts, amps, gates) = new_figure(3, 1, (9, 7), sharex=True)
        time_ms = 1000 * self.time_s
        for name, values in self.readings.items():
            (volts if SENSORS[name].unit == "V" else amps).plot(time_ms, values, label=name)
        gates.step(time_ms, self.duty, where="post", label="main")
        if self.rectifier_duty.any():
            gates.step(time_ms, self.rectifier_duty, where="post", label="rectifier")
        for axis, label in ((volts, "voltage (V)"), (amps, "current (A)"), (gates, "duty")):
            axis.axvline(0, color="0.5", linewidth=0.8)
            axis.set_ylabel(label)
            axis.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
        gates.set_xlabel(f"time from {self.cause}, in ms")
        return figure


class _CaptureRing(NamedTuple):
    """The reply to GET_CAPTURE. Sizes are in words."""

    phase: int
    fault: int
    fields: int  # a bit for each of the sample's
    size: int
    next: int
    wrapped: int
    rows_after: int
    held_at_ticks: int

    @property
    def width(self) -> int:
        return self.fields.bit_count() + 1

    @property
    def depth(self) -> int:
        return self.size // self.width


def _ring(device: Device) -> _CaptureRing:
    if not (values := device.link.request(Command.GET_CAPTURE)):
        raise LinkError("The board has no memory for a capture: see mppt_capture_init.")
    return _CaptureRing(*values)


def take_capture(device: Device) -> Capture:
    """That of the trip which the board holds, or else a new one of as many ticks as fit.

    The board keeps a trip's until `release_capture`.
    """
    return held_trip(device) or record(device)


def held_trip(device: Device) -> Capture | None:
    return _read(device) if _ring(device).fault else None


def record(
    device: Device, ticks: int | None = None, step: Callable[[], object] | None = None
) -> Capture:
    """Capture these many ticks, or as many as fit, in place of whatever the board holds.

    They begin now, or with the first request that `step` makes, and the ticks before that are
    kept too. A trip meanwhile takes the capture over.
    """
    depth = _ring(device).depth
    rows = min(ticks or depth, depth - depth // 4 if step else depth)
    device.link.request(Command.START_CAPTURE, [Phase.WAITING if step else Phase.FILLING, rows])
    if step:
        step()
    capture = _read(device, rows + rows // 3)
    if not capture.fault:
        release_capture(device)
    return capture


def release_capture(device: Device) -> None:
    """Let the board watch for the next trip."""
    device.link.request(Command.START_CAPTURE, [Phase.WATCHING, 1])


def _read(device: Device, most_rows: int | None = None) -> Capture:
    while (ring := _ring(device)).phase != Phase.HELD:
        if ring.phase == Phase.WATCHING:
            raise LinkError("The capture was started again: is another program using the port?")
        device.wait(ring.rows_after / device.tick_hz / 4)
    rows = ring.depth if ring.wrapped else ring.next // ring.width
    rows = rows if ring.fault else min(rows, most_rows or rows)
    wanted, end = rows * ring.width, ring.depth * ring.width
    values: list[int] = []
    while len(values) < wanted:
        at = (ring.next - wanted + len(values)) % end
        values += device.link.request(Command.READ_CAPTURE, [at])[: end - at]
    *fields, gates = np.array(values[:wanted]).reshape(rows, ring.width).T
    channels = [c for bit, c in enumerate(device.channels) if ring.fields >> bit & 1]
    return Capture(
        (np.arange(rows) - (rows - ring.rows_after)) / device.tick_hz,
        {c.quantity: field / c.per_unit for c, field in zip(channels, fields, strict=True)},
        (gates & 0xFFFF) / ONE_Q16,
        (gates >> 16 & 0xFFFF) / ONE_Q16,
        Fault(ring.fault),
        (device.status().ticks - ring.held_at_ticks) % 2**32 / device.tick_hz,
    )


def check_capture_path(path: Path) -> None:
    """A trip cannot be captured again, so no file is ever replaced."""
    if path.suffix.lower() != ".csv":
        raise InputError(f"A capture is saved as .csv, with its plot beside it, not as {path}.")
    for file in (path, path.with_suffix(".png")):
        if file.exists():
            raise InputError(f"{file} exists. Choose another name for the capture.")
    check_appendable(path, ())


def save_capture(capture: Capture, path: Path) -> Path:
    """Write a new CSV file, and return the path of the plot beside it."""
    check_capture_path(path)
    columns = capture.columns()
    rows = np.column_stack(list(columns.values())).round(7).tolist()
    write_atomic(path, "".join(map(csv_line, [columns, *rows])))
    return save_figure(capture.plot(), path.with_suffix(".png"))
