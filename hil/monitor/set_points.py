"""Read and change the charging set points that a board keeps."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from mpptgen.errors import CheckFailed, InputError, suggestion
from mpptgen.hil.device import Device
from mpptgen.hil.device.protocol import Command

# In the firmware's order, each with its steps in one unit.
STEPS = {
    "absorption_v": 1000,
    "float_v": 1000,
    "restart_v": 1000,
    "current_a": 1000,
    "tail_a": 1000,
    "absorption_h": 3600,
}
BUILT = "built"  # in place of a value: the config's
_STORE_PATIENCE_S = 7.0  # a sector may have to be erased


@dataclass(frozen=True)
class KeptSetPoint:
    value: float
    built: float
    lowest: float
    highest: float
    stored: bool


def parse_set_points(texts: Sequence[str]) -> dict[str, float | None]:
    """From "NAME=VALUE". None stands for the built value."""
    wanted: dict[str, float | None] = {}
    for text in texts:
        name, _, value = (part.strip().lower() for part in text.partition("="))
        _check_name(name)
        if name in wanted:
            raise InputError(f"--set names {name} twice.")
        try:
            wanted[name] = None if value == BUILT else float(value)
        except ValueError:
            raise InputError(f"--set {text}: write {name}=NUMBER, or {name}={BUILT}.") from None
    return wanted


def read_set_points(device: Device) -> dict[str, KeptSetPoint]:
    """Those that the board's design has."""
    points = {}
    for number, (name, steps) in enumerate(STEPS.items()):
        value, built, lowest, highest, stored = device.link.request(Command.GET_SET_POINT, [number])
        if highest:
            scaled = (value / steps, built / steps, lowest / steps, highest / steps)
            points[name] = KeptSetPoint(*scaled, bool(stored))
    return points


def change_set_points(device: Device, wanted: Mapping[str, float | None]) -> None:
    """Change all or, if one is refused, none. Return once the board has stored them."""
    points, changes = read_set_points(device), {}
    for name, given in wanted.items():
        _check_name(name)
        if name not in points:
            raise InputError(f"The board's design has no {name}, only {', '.join(points)}.")
        point, steps = points[name], STEPS[name]
        value = point.built if given is None else given
        lowest, highest = round(point.lowest * steps), round(point.highest * steps)
        if not (math.isfinite(value * steps) and lowest <= round(value * steps) <= highest):
            raise InputError(
                f"{name} = {value:g} is outside the {point.lowest:g} to {point.highest:g} that the "
                "board's design allows. Nothing was changed."
            )
        changes[list(STEPS).index(name)] = round(value * steps)
    for change in changes.items():
        device.request_with_key(Command.CHANGE_SET_POINT, *change)
    deadline = time.monotonic() + _STORE_PATIENCE_S
    while not all(point.stored for point in read_set_points(device).values()):
        if time.monotonic() > deadline:
            raise CheckFailed(
                "The set points are in force, but not yet stored: the board's supply is low, or "
                "its flash has failed or is being spared. It keeps trying."
            )
        time.sleep(0.01)


def _check_name(name: str) -> None:
    if name not in STEPS:
        raise InputError(f"There is no set point {name!r}; {suggestion(name, list(STEPS))}")
