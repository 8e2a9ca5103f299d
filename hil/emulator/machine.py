"""A board as seen from its connectors: serial bytes, analog pins and the gate.

Time passes only as far as the caller asks.
"""

from collections.abc import Collection, Mapping
from pathlib import Path

from mpptgen.hardware.boards import Board
from mpptgen.hil.emulator.bus import Violation
from mpptgen.hil.emulator.chip import Chip, Surroundings, WatchdogReset
from mpptgen.hil.emulator.flash import FlashArray
from mpptgen.hil.emulator.gates import Bridge
from mpptgen.hil.emulator.supply import Rails

_SUPPLY_V = 3.3
_BYTES_PER_INTERRUPT = 32
# Serial traffic alone also lets ticks pass, but only enough of them to keep the watchdog fed.
_IDLE_TICK_S = 0.005


class Machine:
    def __init__(
        self,
        board: Board,
        flash: FlashArray,
        meter_library: Path,
        bridge: Bridge | None = None,
        dead_flags: Collection[str] = (),
        inputs: Mapping[str, int] | None = None,
    ) -> None:
        self.board, self.flash = board, flash
        self.inputs: Mapping[str, int] = inputs or {}  # ADC counts, by pin
        self.rails = Rails(_SUPPLY_V, board.reference_v)
        self._levels: dict[str, bool] = {}
        if pin := board.pins.get("supply_good"):
            self._levels[pin] = "supply_good" not in board.active_low
        self._around = Surroundings(flash, self.rails, bridge or Bridge(), self._levels, dead_flags)
        self._meter_library = meter_library
        self.reset("power")

    def drive(self, pin: str, high: bool) -> None:
        """Put a level on a digital pin."""
        self._levels[pin] = high
        self.chip.timer.look_at_break_pins()

    def set_supply(self, volts: float) -> None:
        self.rails.supply_v = volts
        self.chip.supply.update()

    def reset(self, cause: str) -> None:
        """By "power", which alone loses the RAM, "brown-out", "pin", "software" or "watchdog";
        or by a "bootloader" that jumps to the image. Runs until the firmware has settled.
        """
        ram = b"" if cause == "power" else self.chip.core.ram
        self.chip: Chip = Chip(self.board, self._around, self._meter_library, cause)
        self.chip.core.write_ram(self.board.ram_origin, ram)
        self.chip.sampler.inputs = self.inputs
        try:
            self.chip.run()
            self.chip.serve_interrupts()
        except WatchdogReset:
            raise Violation("the watchdog runs out during start-up") from None

    def exchange(self, received: bytes) -> bytes:
        """Give the USART some bytes, and return all that the firmware sends in answer."""
        sent = b""
        for start in range(0, len(received), _BYTES_PER_INTERRUPT):
            chip = self.chip
            chip.uart.receive(received[start : start + _BYTES_PER_INTERRUPT])
            self._serve_interrupts()
            sent += chip.uart.outgoing
            chip.uart.outgoing.clear()
            idle_cycles = chip.core.meter.cycles - chip.sampler.scanned_at
            if idle_cycles > _IDLE_TICK_S * chip.clocks.rates.core_hz:
                self.advance()
        return sent

    def advance(self, periods: int | None = None) -> None:
        """Let PWM periods pass: by default, and at most, up to the next tick."""
        sampler = self.chip.sampler
        sampler.inputs = self.inputs
        left = sampler.running and min(periods or sampler.periods_to_tick, sampler.periods_to_tick)
        while left > 0 and sampler is self.chip.sampler:
            alarmed = sampler.alarmed_guards()
            step = 1 if alarmed else left
            sampler.scan(step, alarmed)
            if self.chip.line.baud:
                self.chip.line.elapse(step * self.chip.timer.period_s)
            self._serve_interrupts()
            left -= step

    def _serve_interrupts(self) -> None:
        try:
            self.chip.serve_interrupts()
        except WatchdogReset:
            self.reset("watchdog")
