"""Units as headers spell them, and their conversion to the units of pvlib."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple


class Unit(NamedTuple):
    """A value in this unit is `value * factor + offset` in the first unit of its kind."""

    symbol: str
    spellings: str
    factor: float = 1.0
    offset: float = 0.0
    per_row: bool = False
    """An energy, which gives a power once divided by the seconds between rows."""


_AREA = "(m2?|sqm|qm|metersquared)"
_DEGREES = "(deg(rees?)?|grad|o)?"

UNITS = {
    "irradiance": (
        Unit("W/m²", f"w(atts?)?(per)?{_AREA}"),
        Unit("kW/m²", f"kw{_AREA}|suns?", 1e3),
        Unit("mW/cm²", "mwcm2?", 10),
        Unit("Wh/m²", f"whr?{_AREA}", 3600, per_row=True),
        Unit("kWh/m²", f"kwhr?{_AREA}", 3.6e6, per_row=True),
        Unit("J/m²", f"j{_AREA}", per_row=True),
        Unit("J/cm²", "jcm2?", 1e4, per_row=True),
        Unit("kJ/m²", f"kj{_AREA}", 1e3, per_row=True),
        Unit("MJ/m²", f"mj{_AREA}", 1e6, per_row=True),
    ),
    "temperature": (
        Unit("°C", f"{_DEGREES}c(elsius)?"),
        Unit("°F", f"{_DEGREES}f(ahrenheit)?", 5 / 9, -160 / 9),
        Unit("K", f"{_DEGREES}k(elvin)?", 1, -273.15),
        Unit("m°C", "mdegc", 1e-3),
    ),
    "power": (
        Unit("W", "w(atts?|ac|dc|p)?"),
        Unit("kW", "(kw|kilowatts?)(ac|dc|p)?", 1e3),
        Unit("MW", "megawatts?", 1e6),
        Unit("mW", "milliwatts?", 1e-3),
        Unit("Wh", "wh", 3600, per_row=True),
        Unit("kWh", "kwh", 3.6e6, per_row=True),
        Unit("MWh", "mwh", 3.6e9, per_row=True),
    ),
    "voltage": (Unit("V", "v(olts?)?"), Unit("mV", "mv", 1e-3)),
    "current": (Unit("A", "a|amp(ere)?s?"), Unit("mA", "ma", 1e-3), Unit("µA", "ua", 1e-6)),
    "speed": (
        Unit("m/s", "m(eters?)?(ps|s1?|(per)?sec(ond)?)"),
        Unit("km/h", "kmh[r1]?|km?ph", 1 / 3.6),
        Unit("mph", "mph", 0.44704),
        Unit("knots", "kn(ots?)?|kts?", 1852 / 3600),
    ),
    "pressure": (
        Unit("Pa", "pa"),
        Unit("hPa", "hpa|mb(ar)?", 100),
        Unit("kPa", "kpa", 1e3),
        Unit("inHg", "inhg", 3386.389),
        Unit("mmHg", "mmhg", 133.3224),
    ),
    "depth": (
        Unit("mm", "mm|kgm2"),
        Unit("0.1mm", "01mm", 0.1),
        Unit("cm", "cm", 10),
        Unit("in", "in(ch(es)?)?", 25.4),
    ),
    "column": (Unit("cm", "cm"), Unit("mm", "mm", 0.1)),
    "share": (
        Unit("%", "%|pct|percent"),
        Unit("tenths", "tenths", 10),
        Unit("okta", "oktas?", 12.5),
    ),
    "angle": (Unit("°", "deg(rees?)?"),),
    "duration": (
        Unit("s", "s(ec(ond)?s?)?"),
        Unit("ms", "ms|millis(econds)?", 1e-3),
        Unit("min", "min(ute)?s?", 60),
        Unit("h", "h(ou)?rs?|h", 3600),
    ),
    "light": (Unit("lx", "k?lu?x"),),  # known only so that it is never taken for irradiance
}

_BY_CASE = {"MW": "megawatt", "mW": "milliwatt", "°": "deg"}
_ANY_UNIT = re.compile("|".join(unit.spellings for kind in UNITS.values() for unit in kind) + "|mw")


@lru_cache(maxsize=1024)
def _plain(text: str) -> str:
    text = unicodedata.normalize("NFKC", _BY_CASE.get(text.strip(), text)).lower()
    return re.sub(r"[^\w%]|_", "", re.sub("μ|\ufffd(?=a)", "u", text))


def is_unit(text: str) -> bool:
    return _ANY_UNIT.fullmatch(_plain(text)) is not None


@lru_cache(maxsize=1024)
def find_unit(text: str, kind: str) -> Unit | None:
    """The unit of this kind that `text` spells, in any letter case."""
    plain = _plain(text)
    return next((unit for unit in UNITS[kind] if re.fullmatch(unit.spellings, plain)), None)
