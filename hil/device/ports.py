"""Find and open serial ports."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

import serial
from serial.tools import list_ports

from mpptgen.errors import CheckFailed, InputError

_WRITE_TIMEOUT_S = 3.0
_ST_VENDOR_ID = 0x0483


class LinkError(CheckFailed):
    """The board went silent, reset, refused a command, or was unplugged."""


def usb_ports() -> list[str]:
    """Return the USB serial ports. Built-in ones exist with nothing attached, so do not count."""
    return sorted(port.device for port in list_ports.comports() if port.vid is not None)


def usb_serial_number(name: str) -> str:
    """What tells this board from another on the same port, or "" if the system does not say."""
    path = os.path.realpath(name)  # /dev/serial/by-id holds links
    numbers = (port.serial_number for port in list_ports.comports() if port.device in (name, path))
    return next(numbers, None) or ""


def only_adapters() -> bool:
    """Whether USB serial ports are present, and none of them belongs to an ST-Link."""
    vendors = {port.vid for port in list_ports.comports()} - {None}
    return bool(vendors) and _ST_VENDOR_ID not in vendors


def find_port() -> str:
    """Return the only USB serial port."""
    match usb_ports():
        case [port]:
            return port
        case []:
            raise InputError("No USB serial port found. Plug the board in, or give --port.")
        case ports:
            raise InputError(f"Several serial ports: {', '.join(ports)}. Choose one with --port.")


@contextmanager
def open_port(
    name: str, baud: int, timeout_s: float, parity: str = serial.PARITY_NONE
) -> Iterator[serial.Serial]:
    """Open a device or a pyserial URL for this program alone."""
    try:
        port = serial.serial_for_url(
            name,
            baudrate=baud,
            parity=parity,
            timeout=timeout_s,
            write_timeout=_WRITE_TIMEOUT_S,
            exclusive=True,
        )
    except Exception as error:  # each of pyserial's back ends has exceptions of its own
        raise InputError(
            f"Cannot open the serial port {name}: {error}. Check the name, that no other program "
            "has it open, and that you may use it (on Linux, the dialout group)."
        ) from error
    with port:
        yield port


def unplugged(port: serial.Serial, error: OSError) -> LinkError:
    return LinkError(f"Lost the connection to {port.name}: is the cable plugged in? ({error})")
