import ctypes
import random
import time
from functools import partial
from pathlib import Path

import pytest
import serial
from serial.tools import list_ports

from mpptgen._support.rendering import firmware_sources
from mpptgen.codegen import portable_sources
from mpptgen.codegen.link import link_sources
from mpptgen.codegen.telemetry import telemetry_sources
from mpptgen.hil import connect
from mpptgen.hil.device.protocol import ResetCause
from mpptgen.toolchain import host_library

HERE = Path(__file__).parent
NEED_NO_CHIP = (
    "calibration", "commands", "records",
    "events", "field", "field_commands", "led", "meter", "saving", "set_points",
)  # fmt: skip


class HostBoard:
    """The firmware's link, built for this computer, behind the methods of a serial port."""

    name = "host-board"

    def __init__(self, library):
        self.c = ctypes.CDLL(str(library))
        self.c.board_is_armed.restype = ctypes.c_bool
        self.heard = b""
        self.before_write = lambda: None
        self.silent = False
        self._answer = ctypes.create_string_buffer(65_536)
        self._waiting = b""
        self.c.board_erase_calibration()
        self.reset()

    def reset(self, cause=ResetCause.POWER, ready=True):
        self.c.board_reset(cause, ready)

    @property
    def armed(self):
        return self.c.board_is_armed()

    def exchange(self, data):
        size = self.c.board_exchange(data, ctypes.c_size_t(len(data)), self._answer)
        return ctypes.string_at(self._answer, size)

    def write(self, data):
        self.before_write()
        self.heard += data
        if not self.silent:
            self._waiting += self.exchange(data)
            self.c.board_tick(1)

    @property
    def in_waiting(self):
        return len(self._waiting)

    def read(self, size):
        data, self._waiting = self._waiting[:size], self._waiting[size:]
        if not data:
            time.sleep(0.001)
        return data

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._waiting = b""


@pytest.fixture(autouse=True)
def usb_ports(monkeypatch):
    """Hides this computer's serial ports. A test may add some of its own to the list."""
    ports = []
    monkeypatch.setattr(list_ports, "comports", lambda: ports)
    return ports


@pytest.fixture(scope="session")
def host_board_sources(reference_project):
    harness = {path.name: path.read_text() for path in HERE.glob("*board.[ch]")}
    harness["host_field.c"] = (HERE / "host_field.c").read_text()
    app = {
        name: text
        for name, text in firmware_sources("app").items()
        if name.endswith(".h") or name.removesuffix(".c") in NEED_NO_CHIP
    } | telemetry_sources(reference_project.config)
    return portable_sources(reference_project) | link_sources(reference_project) | app | harness


@pytest.fixture
def board(host_board_sources, reference_project, monkeypatch):
    """A fresh HostBoard, which opens under its name."""
    board, open_other = HostBoard(host_library(host_board_sources)), serial.serial_for_url
    board.connect = partial(connect, board.name, project=reference_project)
    monkeypatch.setattr(
        serial,
        "serial_for_url",
        lambda name, **settings: board if name == board.name else open_other(name, **settings),
    )
    return board


@pytest.fixture
def damage_ports(monkeypatch):
    """From the call on, ports corrupt, drop or double this share of their bytes, both ways."""

    def start(share, seed=0):
        rng, open_clean = random.Random(seed), serial.serial_for_url

        def damaged(data):
            return b"".join(
                rng.choice([bytes([byte ^ rng.randrange(1, 256)]), b"", bytes([byte, byte])])
                if rng.random() < share
                else bytes([byte])
                for byte in data
            )

        def open_damaged(name, **settings):
            port = open_clean(name, **settings)
            read, write = type(port).read, type(port).write
            port.read = lambda size: damaged(read(port, size))
            port.write = lambda data: write(port, damaged(data))
            return port

        monkeypatch.setattr(serial, "serial_for_url", open_damaged)

    return start
