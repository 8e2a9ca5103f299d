"""Holds a board at a duty or a voltage, through its own controller, and captures what follows."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NoReturn

from mpptgen.control import Fault, State
from mpptgen.hil.commissioning.checklist import Checklist
from mpptgen.hil.device import Device
from mpptgen.hil.device.status import BoardStatus, words
from mpptgen.hil.monitor.capture import Capture, held_trip, record, release_capture

_START_S = 3.0  # a charger looks at the battery first, and a trip's back-off may have to pass
_LOOK_S = 0.005
_TRIP_ADVICE = {
    Fault.VOLTAGE_SENSOR: "The two voltages and the duty disagree: check that the dividers are the "
    "config's and not swapped, and that the main switch works.",
    Fault.CURRENT_SENSOR: "A current's sensor is reversed or stuck.",
    Fault.OVER_CURRENT: "Look for a saturated inductor, or switching noise on the current's pin.",
    Fault.OVER_VOLTAGE: "Look for a loose battery, or switching noise on the output's pin.",
}


@dataclass
class BenchDriver:
    device: Device
    checklist: Checklist
    kept: list[Capture] = field(default_factory=list)  # for the fit
    trip: Capture | None = None

    def wait(self, seconds: float) -> BoardStatus:
        status = self.device.wait(seconds)
        if status.state == State.LOCKED:  # TRIPPED would be the rest of an earlier back-off
            self._stop_at_trip(held_trip(self.device), status.fault)
        return status

    def wait_until(self, done: Callable[[BoardStatus], object], seconds: float) -> BoardStatus:
        """Or for these seconds of the board's clock."""
        status = first = self.wait(0)
        while not done(status) and (status.ticks - first.ticks) % 2**32 < seconds * self.tick_hz:
            status = self.wait(_LOOK_S)
        return status

    def wait_to_run(self) -> None:
        status = self.wait_until(lambda now: now.state == State.RUNNING, _START_S)
        if status.state != State.RUNNING:
            advice = "It needs a lit panel, and a battery that may be charged and is not full."
            if status.state == State.TRIPPED:
                advice = "An earlier trip's back-off may last 10 minutes: reset the board, or wait."
            self.checklist.stop("start", f"the converter waits ({status.condition})", advice)

    def capture(self, seconds: float, step: Callable[[], object] | None = None) -> Capture:
        capture = record(self.device, max(round(seconds * self.tick_hz), 32), step)
        if capture.fault:
            self._stop_at_trip(capture, capture.fault)
        self.wait(0)
        self.kept.append(capture)
        return capture

    @property
    def tick_hz(self) -> int:
        return self.device.tick_hz

    def _stop_at_trip(self, capture: Capture | None, fault: Fault) -> NoReturn:
        self.trip = capture
        release_capture(self.device)
        advice = _TRIP_ADVICE.get(fault, "See the table of faults in docs/wiring.md.")
        self.checklist.stop("trips", f"the board tripped ({words(fault)})", advice)
