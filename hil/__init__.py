"""Talks to a board over a serial port: flashing, lock-step HIL runs and live readings."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mpptgen.hil.commissioning import Commissioning, commission
    from mpptgen.hil.device import connect
    from mpptgen.hil.flash.routes import flash_board
    from mpptgen.hil.lockstep.result import HilResult
    from mpptgen.hil.lockstep.runner import run_hil
    from mpptgen.hil.monitor.calibration import calibrate
    from mpptgen.hil.monitor.capture import Capture, release_capture, save_capture, take_capture
    from mpptgen.hil.monitor.history import read_counters, read_log
    from mpptgen.hil.monitor.set_points import change_set_points, read_set_points
    from mpptgen.hil.monitor.tracer import save_curve, trace_curve
    from mpptgen.hil.monitor.watching import watch

__all__ = [
    "Capture", "Commissioning", "HilResult", "calibrate", "change_set_points", "commission",
    "connect", "flash_board", "read_counters", "read_log", "read_set_points", "release_capture",
    "run_hil", "save_capture", "save_curve", "take_capture", "trace_curve", "watch",
]  # fmt: skip

# Imported on first use: the emulator's process and the monitor start without the simulator.
_MODULES = {
    "commissioning": ("Commissioning", "commission"),
    "device": ("connect",),
    "flash.routes": ("flash_board",),
    "lockstep.result": ("HilResult",),
    "lockstep.runner": ("run_hil",),
    "monitor.calibration": ("calibrate",),
    "monitor.capture": ("Capture", "release_capture", "save_capture", "take_capture"),
    "monitor.history": ("read_counters", "read_log"),
    "monitor.set_points": ("change_set_points", "read_set_points"),
    "monitor.tracer": ("save_curve", "trace_curve"),
    "monitor.watching": ("watch",),
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
