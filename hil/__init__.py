"""Talks to a board over a serial port: flashing, lock-step HIL runs and live readings."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mpptgen.hil.calibration import calibrate
    from mpptgen.hil.capture import Capture, release_capture, save_capture, take_capture
    from mpptgen.hil.commissioning import Commissioning, commission
    from mpptgen.hil.device import connect
    from mpptgen.hil.flash.routes import flash_board
    from mpptgen.hil.history import read_counters, read_log
    from mpptgen.hil.monitor import watch
    from mpptgen.hil.runner import HilResult, run_hil
    from mpptgen.hil.set_points import change_set_points, read_set_points
    from mpptgen.hil.tracer import save_curve, trace_curve

__all__ = [
    "Capture", "Commissioning", "HilResult", "calibrate", "change_set_points", "commission",
    "connect", "flash_board", "read_counters", "read_log", "read_set_points", "release_capture",
    "run_hil", "save_capture", "save_curve", "take_capture", "trace_curve", "watch",
]  # fmt: skip

# Imported on first use: the emulator's process and the monitor start without the simulator.
_MODULES = {
    "Capture": "capture",
    "Commissioning": "commissioning",
    "HilResult": "runner",
    "calibrate": "calibration",
    "change_set_points": "set_points",
    "commission": "commissioning",
    "connect": "device",
    "flash_board": "flash.routes",
    "read_counters": "history",
    "read_log": "history",
    "read_set_points": "set_points",
    "release_capture": "capture",
    "run_hil": "runner",
    "save_capture": "capture",
    "save_curve": "tracer",
    "take_capture": "capture",
    "trace_curve": "tracer",
    "watch": "monitor",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
