"""Where the power goes, by the equations of docs/sign-off.md."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from mpptgen.losses.datasheet import PartValues
from mpptgen.losses.period import Values, Waveform, rated_point

CORE_EXPONENT = 2.2  # Steinmetz's, of the flux's swing: 2 to 2.5 in powder and ferrite


class Loss(NamedTuple):
    part: str
    cause: str  # conduction, switching, gate, core or dead time
    keys: tuple[str, ...]  # of [parts], that it rests on
    watts: Values


def losses(period: Waveform, parts: PartValues) -> list[Loss]:
    """Losses are taken as small: they do not change the currents that cause them."""
    return [*_conduction(period, parts), *_switching(period, parts)]


def total_w(budget: Iterable[Loss]) -> Values:
    return np.asarray(sum(loss.watts for loss in budget))


def efficiency(period: Waveform, parts: PartValues) -> Values:
    return np.maximum(1 - total_w(losses(period, parts)) / period.power_w, 0)


def _conduction(p: Waveform, parts: PartValues) -> Iterator[Loss]:
    converter = p.stage.config.converter
    flowing_a, driven = p.rms_a(p.main + p.rectifier), p.is_driven
    diode_w = converter.diode_drop_v * p.middle_a * p.rectifier * ~driven
    for part, key, rms_a, more_w in (
        ("switch", "switch_mohm", p.rms_a(p.main), 0),
        ("rectifier", "rectifier_mohm", p.rms_a(p.rectifier), diode_w),
        ("inductor", "inductor_mohm", flowing_a, 0),
        ("Cin", "c_in_esr_mohm", p.capacitor_rms_a(0), 0),
        ("Cout", "c_out_esr_mohm", p.capacitor_rms_a(1), 0),
    ):
        yield Loss(part, "conduction", (key,), rms_a**2 * getattr(parts, key) / 1000 + more_w)
    wiring_mohm = max(converter.resistance_mohm - parts.switch_mohm - parts.inductor_mohm, 0)
    keys = ("switch_mohm", "inductor_mohm")
    yield Loss("wiring and shunt", "conduction", keys, flowing_a**2 * wiring_mohm / 1000)


def _switching(p: Waveform, parts: PartValues) -> Iterator[Loss]:
    converter = p.stage.config.converter
    per_ns = 1e-9 * converter.switching_hz * (p.main > 0)  # and likewise per nC
    # At turn-on the switch charges the rectifier's capacitance, and empties its own.
    charge_nc = parts.output_charge_nc + parts.recovery_nc * (p.valley_a > 0)
    switching_w = per_ns * p.switched_v * (p.middle_a * parts.edge_ns + charge_nc)
    yield Loss("switch", "switching", ("edge_ns", "output_charge_nc", "recovery_nc"), switching_w)
    if converter.synchronous:
        dead_w = per_ns * converter.dead_time_ns * converter.diode_drop_v * 2 * p.middle_a
        yield Loss("rectifier", "dead time", (), dead_w * p.is_driven)
    gate_w = per_ns * parts.gate_charge_nc * parts.gate_v * (1 + p.is_driven)
    yield Loss("gate driver", "gate", ("gate_charge_nc", "gate_v"), gate_w)
    rated_a = max(rated_point(p.stage).ripple_a.item(), 1e-9)
    core_w = parts.core_loss_w * (p.ripple_a / rated_a) ** CORE_EXPONENT
    yield Loss("inductor", "core", ("core_loss_w",), core_w)
