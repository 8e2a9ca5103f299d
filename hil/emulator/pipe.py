"""What passes between the board's process and its parent, over the standard streams.

The parent sends a pickled `Setup`, and the board answers with a line that names its serial ports.
From then on each set of ADC counts is answered with the gates' duties, one tick later. The board
exits when its input closes, which is also how it learns that its parent was killed.
"""

import struct
from dataclasses import dataclass, field
from pathlib import Path

from mpptgen.hardware.boards import Board
from mpptgen.hil.emulator.gates import Bridge

# The duties of the main switch and of the rectifier, and the share of the period from the start of
# the main pulse to the instant at which `rippling_pin` is sampled.
ANSWER = struct.Struct("<3d")


@dataclass(frozen=True)
class Setup:
    board: Board
    flash: bytes
    flash_file: Path | None
    meter_library: Path
    loopback: bool
    bridge: Bridge = field(default_factory=Bridge)
    analog_pins: list[str] = field(default_factory=list)
    rippling_pin: str = ""
    has_telemetry: bool = False
    first_counts: list[int] = field(default_factory=list)  # on the analog pins, as it starts

    @property
    def counts(self) -> struct.Struct:
        return struct.Struct(f"<{len(self.analog_pins)}H")
