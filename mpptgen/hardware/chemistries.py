"""What each chemistry allows. Voltages are per cell at 25 °C; a rate is in A for each Ah.

The set points are those of Libre Solar's charge controller firmware, but for NMC's 4.15 V:
at 4.2 V, an uncalibrated sensor that reads 1.2 % low would take the cells past their limit.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple


class Choice(NamedTuple):
    """A usual value, and how far a config may move it."""

    usual: float
    lowest: float
    highest: float

    def times(self, factor: float) -> "Choice":
        return Choice(*(round(factor * value, 6) for value in self))

    def up_to(self, ceiling: float) -> "Choice":
        ceiling = round(ceiling, 6)
        return Choice(min(self.usual, ceiling), self.lowest, min(self.highest, ceiling))


NEVER = Choice(0, 0, 0)


@dataclass(frozen=True)
class Chemistry:
    title: str
    is_lithium: bool
    dead_v: float  # below this it is damaged, or another battery: it is not charged
    empty_v: float
    flat_v: float  # found below this, it is pre-charged ...
    precharge_share: float  # ... and must pass it within this share of its capacity
    nominal_v: float
    restart_v: float
    full_v: float  # where another charger may leave it
    max_v: float
    trip_margin_v: float  # above the highest charging voltage
    absorption_v: Choice
    float_v: Choice
    equalize_v: Choice
    rate: Choice
    tail_rate: Choice
    compensation_mv_per_k: Choice
    coldest_degc: Choice
    hottest_degc: Choice
    ohm_ah: float  # a cell's resistance times its capacity, with its links


_AGM = Chemistry(
    title="AGM lead-acid",
    is_lithium=False,
    dead_v=1.6,
    empty_v=1.85,
    flat_v=1.95,
    precharge_share=0.25,
    nominal_v=2.0,
    restart_v=2.2,
    full_v=2.4,
    max_v=2.45,
    trip_margin_v=0.1,
    absorption_v=Choice(2.4, 2.25, 2.45),
    float_v=Choice(2.3, 2.15, 2.35),
    equalize_v=NEVER,
    rate=Choice(0.3, 0, 1),
    tail_rate=Choice(0.04, 0, 0.2),
    compensation_mv_per_k=Choice(-3, -6, 0),
    coldest_degc=Choice(-10, -30, 20),
    hottest_degc=Choice(50, 25, 55),
    ohm_ah=0.12,
)
_LIFEPO4 = Chemistry(
    title="LiFePO4",
    is_lithium=True,
    dead_v=2.0,
    empty_v=2.75,
    flat_v=3.0,
    precharge_share=0.08,
    nominal_v=3.2,
    restart_v=3.35,
    full_v=3.55,
    max_v=3.6,
    trip_margin_v=0.15,
    absorption_v=Choice(3.55, 3.35, 3.6),
    float_v=NEVER,
    equalize_v=NEVER,
    rate=Choice(0.5, 0, 1),
    tail_rate=Choice(0.1, 0.01, 0.3),
    compensation_mv_per_k=NEVER,
    coldest_degc=Choice(0, 0, 20),
    hottest_degc=Choice(50, 25, 55),
    ohm_ah=0.25,
)
_GENTLE = Choice(0.2, 0, 1)

CHEMISTRIES = {
    "flooded": replace(
        _AGM,
        title="flooded lead-acid",
        float_v=Choice(2.35, 2.15, 2.35),
        equalize_v=Choice(2.5, 2.45, 2.6),
        rate=_GENTLE,
    ),
    "agm": _AGM,
    "gel": replace(_AGM, title="gel lead-acid", rate=_GENTLE),
    "lifepo4": _LIFEPO4,
    "nmc": replace(
        _LIFEPO4,
        title="NMC lithium-ion",
        dead_v=2.5,
        empty_v=3.0,
        flat_v=3.3,
        precharge_share=0.06,
        nominal_v=3.7,
        restart_v=3.9,
        full_v=4.2,
        max_v=4.25,
        trip_margin_v=0.1,
        absorption_v=Choice(4.15, 3.8, 4.2),
        ohm_ah=0.18,
    ),
}
