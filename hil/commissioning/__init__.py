"""A guided first power-up: check a board's wiring at low power, and measure its parts."""

from mpptgen.hil.commissioning.procedure import commission, instructions
from mpptgen.hil.commissioning.result import Commissioning

__all__ = ["Commissioning", "commission", "instructions"]
