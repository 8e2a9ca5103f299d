"""The USART of the serial link."""

from collections import deque

from mpptgen.hardware.boards import Board
from mpptgen.hil.device.protocol import BAUD
from mpptgen.hil.emulator.bus import Bus, require
from mpptgen.hil.emulator.clocks import Clocks
from mpptgen.hil.emulator.pins import Pins

_BAUD_TOLERANCE = 0.025


class Uart:
    def __init__(self, bus: Bus, board: Board, pins: Pins, clocks: Clocks) -> None:
        self.incoming: deque[int] = deque()
        self.outgoing = bytearray()
        self._bus, self._board, self._pins, self._clocks = bus, board, pins, clocks
        self._empty = bus.mask("UART_SR_TXE")
        self._empty_and_filled = bus.mask("UART_SR_TXE", "UART_SR_RXNE")
        self._checked = self._polled = False
        bus.cells["UART_SR"].read = self._status
        bus.cells["UART_RDR"].read = lambda: self.incoming.popleft() if self.incoming else 0
        bus.cells["UART_TDR"].write = self._send
        bus.watch("UART_BRR", self._set_rate)

    def receive(self, data: bytes) -> None:
        if not self._checked:
            self._check()
        self.incoming.extend(data)

    def _status(self) -> int:
        self._polled = True
        return self._empty_and_filled if self.incoming else self._empty

    def _send(self, value: int) -> None:
        if not (self._polled and self._checked):
            require(self._polled, "a byte is sent without waiting for the one before")
            self._check()
        self._polled = False
        self.outgoing.append(value & 0xFF)

    def _set_rate(self, _: int) -> None:
        require(not self._bus["UART_CR1_UE"], "the baud rate is changed while the USART runs")
        self._checked = False

    def _check(self) -> None:
        require(self._bus["UART_CR1_RXNEIE"], "the serial port is used with UART_CR1_RXNEIE clear")
        parts = self._bus, self._board, self._pins, self._clocks
        baud = check_usart(*parts, "UART", self._board.uart, ("tx", "rx"))
        require(abs(baud / BAUD - 1) < _BAUD_TOLERANCE, f"the USART runs at {baud:.0f} baud")
        self._checked = True


def check_usart(
    bus: Bus, board: Board, pins: Pins, clocks: Clocks, name: str, uart: str, jobs: tuple[str, str]
) -> float:
    """Its baud rate, if it is set up. `name` is the firmware's, and `uart` is ST's."""
    for bit in ("UE", "TE", "RE"):
        require(bus[f"{name}_CR1_{bit}"], f"the serial port is used with {name}_CR1_{bit} clear")
    for job, end in zip(jobs, ("TX", "RX"), strict=True):
        pin = board.pins[job]
        function = board.mcu.signals[pin][f"{uart}_{end}"]
        require(pins.function(pin) == function, f"{pin} is not on the USART")
        require(not pins.is_open_drain(pin), f"{pin} is open-drain")
    bus_hz = clocks.rates.apb2_hz if uart in ("USART1", "USART6") else clocks.rates.apb1_hz
    return bus_hz / max(bus[f"{name}_BRR"], 16)
