"""A board on a serial port: its frames, its requests, and what it reports."""

from mpptgen.hil.device.connection import Calibration, Device, connect

__all__ = ["Calibration", "Device", "connect"]
