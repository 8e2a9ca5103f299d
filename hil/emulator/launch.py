"""Starts the board's process, with an image in its flash."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from mpptgen._support.files import write_atomic
from mpptgen.errors import InputError
from mpptgen.hardware.boards import Board, Wiring
from mpptgen.hardware.boards.scans import RIPPLING
from mpptgen.hardware.boards.sensors import ADC_COUNTS, Line
from mpptgen.hil.emulator.gates import Bridge
from mpptgen.hil.emulator.pipe import ANSWER, Setup
from mpptgen.hil.emulator.process import EmulatorProcess

_COOL_MDEGC = 25_000  # of a heatsink, which the plant does not have


class BoardProcess(EmulatorProcess):
    def __init__(self, setup: Setup) -> None:
        super().__init__("mpptgen.hil.emulator", setup)
        self._counts = setup.counts

    def tick(self, counts: Sequence[int]) -> tuple[float, ...]:
        """Put these counts on the analog pins for a tick, and return the `ANSWER` that follows."""
        return ANSWER.unpack(self.ask(self._counts.pack(*counts), ANSWER.size))


def adc_counts(wiring: Wiring, readings: Mapping[str, float]) -> list[int]:
    """What the sensors put on their pins, in the order of `wiring.scales`."""
    return [
        min(max(round(scale.counts(readings.get(sensor, _COOL_MDEGC))), 0), ADC_COUNTS - 1)
        for sensor, scale in wiring.scales.items()
    ]


def meter_library() -> Path:
    from mpptgen.toolchain import host_library  # the board's process starts faster without it

    return host_library({"meter.c": Path(__file__).with_name("meter.c").read_text("utf-8")})


def flash_contents(image: Path | None, board: Board, flash: Path | None = None) -> bytes:
    """The whole flash: `image` (.elf or .bin) as a programmer would leave it over `flash`."""
    from mpptgen.toolchain.elf import Elf

    size = sum(board.page_bytes)
    contents = flash.read_bytes() if flash and flash.exists() else b"\xff" * size
    if len(contents) != size:
        raise InputError(f"{flash} is not the flash of a {board.chip}, which has {size:,} bytes")
    if image is None:
        return contents
    code = image.read_bytes()
    code = Elf(code).binary if code.startswith(b"\x7fELF") else code
    if len(code) > board.flash_bytes:
        raise InputError(f"{image} is over the {board.flash_bytes:,} bytes of a {board.chip} image")
    return code.ljust(board.flash_bytes, b"\xff") + contents[board.flash_bytes :]


def board_process(
    image: Path | None,
    board: Board,
    flash: Path | None = None,
    wiring: Wiring | None = None,
    loopback: bool = False,
) -> BoardProcess:
    contents = flash_contents(image, board, flash)
    if flash and image:
        write_atomic(flash, contents)
    bridge = Bridge.of(wiring) if wiring else Bridge()
    analog_pins = [wiring.pins[sensor] for sensor in wiring.scales] if wiring else []
    rippling_pin = wiring.pins.get(RIPPLING, "") if wiring else ""
    has_telemetry = wiring is not None and "telemetry_tx" in wiring.pins
    # The first tick comes before the plant's. 0 counts would be a shorted thermistor, or a current.
    nothing = (
        {n: 0 for n, scale in wiring.scales.items() if isinstance(scale, Line)} if wiring else {}
    )
    first_counts = adc_counts(wiring, nothing) if wiring else []
    wired = bridge, analog_pins, rippling_pin, has_telemetry, first_counts
    return BoardProcess(Setup(board, contents, flash, meter_library(), loopback, *wired))


@contextmanager
def emulated_board(
    image: Path | None, board: Board, *, flash: Path | None = None, loopback: bool = False
) -> Iterator[str]:
    """Run an image (.elf or .bin) with nothing on the pins, and yield its port for pyserial.

    `flash` is a file that keeps the whole flash between runs; with no image, it is what runs.
    The port is a pty, or a loopback URL on Windows and with `loopback`.
    """
    with board_process(image, board, flash, loopback=loopback) as process:
        yield process.port
