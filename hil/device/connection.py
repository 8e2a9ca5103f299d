"""A board that runs mpptgen's firmware: the protocol's commands, in SI units."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

from mpptgen.errors import InputError
from mpptgen.hardware.channels import CHANNELS, SensorChannel
from mpptgen.hil.device.link import PATIENCE_S, RETRY_S, Link
from mpptgen.hil.device.ports import LinkError, open_port
from mpptgen.hil.device.protocol import BAUD, VERSION, Command, ResetCause
from mpptgen.hil.device.status import ONE_Q16, SENSORS, BoardStatus

if TYPE_CHECKING:  # looking at a board needs no design, nor the time that opening one takes
    from mpptgen.project import Project


class Calibration(NamedTuple):
    """reading = nominal reading * gain + offset"""

    gain: float = 1.0
    offset: float = 0.0


class Device:
    """Greeting a board leaves it as it is, tracking or disarmed.

    `connect` gives it `open_project`, and it then arms only if it holds that project's design.
    """

    def __init__(self, link: Link, open_project: Callable[[], "Project"] | None = None) -> None:
        self.link = link
        self._open_project = open_project
        self.manual = False  # this connection holds a duty or a voltage
        version, *hello = link.request(Command.HELLO)
        if version != VERSION:
            raise InputError(
                f"The board speaks protocol {version}, and this release {VERSION}: mpptgen flash"
            )
        self.identity = tuple(hello[:3])  # of the board, the model and the config
        self.tick_hz, self.core_hz, reset_cause, ready, self._key, *optional = hello[3:]
        self.reset_cause = ResetCause(reset_cause)
        self.ready = bool(ready)  # its clock, ADC and timer have started
        if unknown := set(optional) - set(range(len(CHANNELS))):
            raise InputError(f"The board has a sensor ({min(unknown)}) of a later mpptgen release.")
        self.channels = [  # those of its mppt_sample_t
            c for code, c in enumerate(CHANNELS) if c.always_in_sample or code in optional
        ]

    @cached_property
    def design(self) -> "Project":
        """The project that the board holds. InputError if it holds another."""
        from mpptgen.hil.device.handshake import check_image

        project = (self._open_project or _project_here)()
        check_image(self, project)
        return project

    def status(self) -> BoardStatus:
        return BoardStatus.of(self.channels, self.link.request(Command.STATUS))

    def wait(self, seconds: float) -> BoardStatus:
        """Let time pass on the board's own clock, which an emulator runs slowly."""
        first = now = self.status()
        while (passed := (now.ticks - first.ticks) % 2**32) < max(seconds * self.tick_hz, 1):
            time.sleep(min(max(seconds - passed / self.tick_hz, 0.0), 0.1))
            now = self._next_tick(now)
        return now

    def average(self, count: int) -> dict[str, float]:
        """The mean of each sensor, and of `i_panel`, over `count` different ticks."""
        readings = [self.status()]
        while len(readings) < count:
            readings.append(self._next_tick(readings[-1]))
        names = (*SENSORS, "i_panel")
        return {name: fmean(getattr(now, name) for now in readings) for name in names}

    def _next_tick(self, before: BoardStatus) -> BoardStatus:
        deadline = time.monotonic() + PATIENCE_S
        while (now := self.status()).ticks == before.ticks:
            if not self.ready or time.monotonic() > deadline:
                raise LinkError("The board answers, but its control loop is not running.")
            time.sleep(0.001)
        return now

    def arm(self) -> None:
        """Track the maximum power point, with or without a host."""
        self._arm(Command.ARM)

    def arm_duty(self, duty: float) -> None:
        """Hold a duty under all protections. The board disarms if it hears nothing for 2 s."""
        if not 0 <= duty < 1:
            raise InputError(f"A duty runs from 0 to 1, not {duty:g}.")
        self._arm(Command.ARM_DUTY, int(duty * ONE_Q16))

    def arm_voltage(self, v_pv: float) -> None:
        """Hold the panel at a voltage, in the same way."""
        self._arm(Command.ARM_VOLTAGE, _millivolts(v_pv))

    def check_design(self) -> None:
        """Raise now what arming would."""
        if self._open_project:
            _ = self.design

    def _arm(self, command: Command, *values: int) -> None:
        self.check_design()
        self.manual = self.manual or command is not Command.ARM  # even if Ctrl-C breaks this off
        self.request_with_key(command, *values)
        self.manual = command is not Command.ARM

    def request_with_key(self, command: Command, *values: int) -> None:
        self.link.request(command, [self._key, *values])

    def disarm(self) -> None:
        """Return once the gate is off."""
        self.link.request(Command.DISARM)
        self.manual = False
        if (now := self.status()).duty or now.rectifier_duty:
            self._next_tick(now)

    def set_voltage_limit(self, v_out: float) -> None:
        """Change the charging voltage until the next reset. The config's limit is its ceiling."""
        self.request_with_key(Command.SET_VOLTAGE_LIMIT, _millivolts(v_out))

    def calibration(self) -> dict[str, Calibration]:
        return {
            channel.quantity: Calibration(gain_q16 / ONE_Q16, offset / channel.per_unit)
            for channel, (gain_q16, offset, *_) in self._stored().items()
        }

    def uncorrected(self) -> dict[str, Calibration]:
        """What `calibration` gives with nothing stored: the gain of the measured reference."""
        return {
            channel.quantity: Calibration(*(gain_q16 / ONE_Q16 for gain_q16 in stored[3:4]))
            for channel, stored in self._stored().items()
        }

    def sensor_ids(self) -> dict[str, int]:
        """Checksums of each sensor's pin and scale. A calibration holds for that sensor alone."""
        return {channel.quantity: stored[2] for channel, stored in self._stored().items()}

    def _stored(self) -> dict[SensorChannel, list[int]]:
        return {
            channel: self.link.request(Command.GET_CALIBRATION, [number])
            for number, channel in enumerate(self.channels)
        }

    def store_calibration(self, wanted: dict[str, Calibration]) -> None:
        """Write those that differ to the board's flash, which disarms it."""
        stored = self.calibration()
        for sensor, (gain, offset) in wanted.items():
            if (gain, offset) != stored[sensor]:
                self.disarm()
                values = [round(gain * ONE_Q16), round(offset * SENSORS[sensor].per_unit)]
                number = self.channels.index(SENSORS[sensor])
                self.request_with_key(Command.SET_CALIBRATION, number, *values)


def _millivolts(volts: float) -> int:
    if not 0 <= volts <= 1000:
        raise InputError(f"{volts:g} V is not a voltage that the converter can hold.")
    return round(volts * 1000)


def _project_here() -> "Project":
    from mpptgen.project import Project

    return Project.open()


@contextmanager
def connect(
    port: str,
    patience_s: float = PATIENCE_S,
    *,
    project: "Project | Callable[[], Project]" = _project_here,
) -> Iterator[Device]:
    """Open a serial port or a pyserial URL, and greet the board on it.

    It can be armed only if it holds the design of `project`, by default the current folder's.
    Leaving ends a manual duty or voltage. Tracking goes on.
    """
    with open_port(port, BAUD, RETRY_S) as line:
        device = Device(Link(line, patience_s), project if callable(project) else lambda: project)
        try:
            yield device
        finally:
            if device.manual:
                with suppress(LinkError):  # then the board does it itself
                    device.disarm()
