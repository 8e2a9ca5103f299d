"""One chip: its family's data, with the pins and sizes that modm-devices has from ST's CubeMX."""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from threading import Lock
from typing import Any

from mpptgen.errors import InputError
from mpptgen.hardware.chips.family import FAMILY_NAMES, Family, family_of

FLASH_ORIGIN, RAM_ORIGIN = 0x0800_0000, 0x2000_0000
_NAME_LETTERS = len("STM32G474RE")  # what follows names the package and the temperature range
_LINE_LETTERS = len("STM32G474")
_PARSING = Lock()  # lxml fails if two threads load their first schema at once


@dataclass(frozen=True)
class Microcontroller:
    name: str
    family: Family
    chip_id: int  # as ST's bootloader reports it
    flash_bytes: int
    ram_bytes: int
    peripherals: frozenset[str]
    irqs: dict[str, int]  # by ST's name for the vector
    signals: dict[str, dict[str, int]]  # of each pin: "TIM1_CH1" and its alternate function
    pads: dict[str, str]  # of each pin; a small package bonds several pins to one
    has_reference_pin: bool

    def pins_of(self, pattern: str) -> dict[str, str]:
        """Each pin that has a signal of this pattern, with the signal's name."""
        return {
            pin: signal
            for pin, signals in self.signals.items()
            for signal in signals
            if re.fullmatch(pattern, signal)
        }

    def adc_channels(self, adc: str) -> dict[str, int]:
        inputs = self.pins_of(rf"{adc}_IN\d+")
        return {pin: int(signal.partition("_IN")[2]) for pin, signal in inputs.items()}

    def irq_of(self, peripheral: str) -> int:
        """Of a USART or an ADC. Some share a vector, as in USART3_4_LPUART1."""
        kind, number = peripheral[:-1], peripheral[-1]
        pattern = rf"{kind}(_\D.*|(\d_)*{number}(_.*)?)?"
        return next(irq for name, irq in self.irqs.items() if re.fullmatch(pattern, name))

    @property
    def page_bytes(self) -> tuple[int, ...]:
        """Every erase unit."""
        first, size = self.family.first_pages, self.family.page_bytes
        return (*first, *[size] * ((self.flash_bytes - sum(first)) // size))

    @property
    def record_addresses(self) -> list[int]:
        """Two pages that lie at the same addresses whatever the bank option says."""
        banks = 2 if self.family.has_bank_option else 1
        end = min(self.flash_bytes // banks, self.family.records_below)
        pages = list(self.page_bytes)
        while sum(pages) > end:
            pages.pop()
        return [FLASH_ORIGIN + sum(pages[: -banks * count]) for count in (2, 1)]


@cache
def load_chip(name: str) -> Microcontroller:
    """As "STM32G474CE", with the pins that all its packages have, or as "STM32G474CEU6"."""
    if (family := family_of(name[:_LINE_LETTERS])) is None:
        lines = ", ".join(sorted({known[5:_LINE_LETTERS] for known in chip_names()}))
        raise InputError(
            f"chip: the ports do not serve the {name!r}. They serve the STM32 {lines}; "
            "for any other chip, use `--target c`"
        )
    parts = [
        part for part in _parts(name[:_LINE_LETTERS]) if part.partname.startswith(name.lower())
    ]
    if not parts or len(name) < _NAME_LETTERS:
        alike = (known for known in chip_names() if known.startswith(name[:_LINE_LETTERS]))
        raise InputError(f"chip: there is no {name!r}; choose from {', '.join(alike)}")
    packages = {(part.identifier["package"], part.identifier["variant"]): part for part in parts}
    plainest, *others = (packages[key] for key in sorted(packages, key=lambda key: key[::-1]))
    properties = plainest.properties
    drivers = {driver["name"]: driver for driver in properties["driver"]}
    pads = _pads(drivers["gpio"])
    for other in map(_pads, (part.get_driver("gpio") for part in others)):
        pads = {pin: pad for pin, pad in pads.items() if pin in other}
    gpios = {f"P{gpio['port'].upper()}{gpio['pin']}": gpio for gpio in drivers["gpio"]["gpio"]}
    memories = {int(m["start"], 16): int(m["size"]) for m in drivers["core"]["memory"]}
    return Microcontroller(
        name[:_NAME_LETTERS],
        family,
        int(properties["die"].removeprefix("DIE"), 16),
        memories[FLASH_ORIGIN],
        _ram_bytes(memories),
        frozenset(
            _peripherals(properties["driver"]) | {f"GPIO{pin[1]}" for pin in pads if pin in gpios}
        ),
        {vector["name"]: int(vector["position"]) for vector in drivers["core"]["vector"]},
        {pin: _signals(gpio) for pin, gpio in gpios.items() if pin in pads},
        pads,
        "VREF+" in pads,
    )


def chip_names() -> list[str]:
    names = {
        part.partname[:_NAME_LETTERS].upper() for name in FAMILY_NAMES for part in _parts(name)
    }
    return sorted(name for name in names if family_of(name[:_LINE_LETTERS]))


def _parts(prefix: str) -> list[Any]:
    """Of a family or a line. modm-devices names a file after its lines, as stm32g4-74_84.xml."""
    from modm_devices.parser import DeviceParser

    family, line = prefix[:7].lower(), prefix[7:].lower()
    folder = files("modm_devices") / "resources" / "devices" / "stm32"
    names = [f.name for f in folder.iterdir() if re.match(rf"{family}-(\w\w_)*{line}", f.name)]
    with _PARSING:
        return [part for n in names for part in DeviceParser().parse(str(folder / n)).get_devices()]


def _pads(gpio: dict[str, Any]) -> dict[str, str]:
    """Without the reset pin, the ports past H, and the pins that only a remapping brings out."""
    return {
        found[0]: pad["position"]
        for pad in gpio["package"][0]["pin"]
        if (found := re.match(r"P[A-H]\d+|VREF\+$", pad["name"]))
        and pad.get("variant") != "remap"
        and "NRST" not in pad["name"]
    }


def _peripherals(drivers: list[dict[str, Any]]) -> set[str]:
    return {f"{d['name'].upper()}{n}" for d in drivers for n in d.get("instance", [])}


def _signals(gpio: dict[str, Any]) -> dict[str, int]:
    signals = {}
    for signal in gpio.get("signal", []):
        name = "bkin" if signal["name"] == "bk" else signal["name"]
        owner = signal.get("driver", "") + signal.get("instance", "")
        signals[f"{owner}_{name}".upper()] = int(signal.get("af", 0))
    return signals


def _ram_bytes(memories: dict[int, int]) -> int:
    """The block that starts at RAM_ORIGIN, less the ninth that a G0 loses to its parity option."""
    size = 0
    while RAM_ORIGIN + size in memories:
        size += memories[RAM_ORIGIN + size]
    return size // 9 * 8 if size % 9 == 0 else size
