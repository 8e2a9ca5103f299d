"""What a board remembers: its energy counters, and its last faults and resets."""

from dataclasses import dataclass

from mpptgen.control import Fault
from mpptgen.hil.device import Device
from mpptgen.hil.device.protocol import Command, ResetCause

_RESET = 0x80
_ENTRIES = 16
_J_PER_WH = 3600


@dataclass(frozen=True)
class EnergyCounters:
    """Of the panel's energy. A day runs from dawn to dawn."""

    today_wh: float
    yesterday_wh: float
    total_wh: float
    today_peak_w: int
    yesterday_peak_w: int
    days: int
    powered_s: int  # the board's only clock


@dataclass(frozen=True)
class LogEntry:
    """A run of `count` with one cause. The time and the readings are those of the last."""

    number: int
    kind: str  # "fault" or "reset"
    cause: str
    count: int
    powered_s: int
    v_pv: float
    current: float
    v_out: float


def read_counters(device: Device) -> EnergyCounters:
    before_wh, today_j, yesterday_j, *rest = device.link.request(Command.GET_COUNTERS)
    today_wh = today_j / _J_PER_WH
    return EnergyCounters(today_wh, yesterday_j / _J_PER_WH, before_wh + today_wh, *rest)


def read_log(device: Device) -> list[LogEntry]:
    """The newest comes first."""
    entries: dict[int, LogEntry] = {}  # by number: a trip meanwhile shifts them all along
    for age in range(_ENTRIES):
        if not (values := device.link.request(Command.GET_EVENT, [age])):
            continue  # the flash could not be written at the time
        number, powered_s, code, repeats, *milli = values
        kind, causes = ("reset", ResetCause) if code & _RESET else ("fault", Fault)
        names = {cause.value: cause.name.lower() for cause in causes}
        cause = names.get(code & ~_RESET, f"code {code & ~_RESET}")  # a later release logged it
        readings = (value / 1000 for value in milli)
        entries[number] = LogEntry(number, kind, cause, repeats, powered_s, *readings)
    return list(entries.values())
