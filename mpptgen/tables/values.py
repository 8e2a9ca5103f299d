"""Bring a column of numbers into pvlib's unit, and blank what cannot be a measurement."""

import numpy as np
from numpy.typing import NDArray

from mpptgen.errors import InputError
from mpptgen.tables.quantities import QUANTITIES
from mpptgen.tables.units import UNITS, Unit, find_unit

Floats = NDArray[np.float64]
_MISSING_CODES = (-99.0, -99.9, -99.99, -999.0, -999.9, -999.99, -6999.0, -7999.0, -9900.0, -9999.0,
                  -9999.9, -9999.99, -99999.0, -999999.0, -32768.0)  # fmt: skip
_CODES_IF_IMPOSSIBLE = (99.0, 99.9, 999.0, 999.9, 6999.0, 7999.0, 9999.0, 9999.9, 99999.0, 999999.0,
                        32767.0, 65535.0, -127.0)  # fmt: skip
_HIGHEST_MEDIAN_C = {"temp_air": 40, "temp_dew": 30, "temp_cell": 85}
_LOWEST_PEAK = {"ghi": 2, "poa_global": 2, "p_mp": 2, "power": 100}
_MOST_IMPOSSIBLE = 0.05
"""Beyond this share of impossible values, the unit or the column is wrong, and not the sensor."""


def highest(name: str, unit_name: str) -> float:
    """The highest value that a column could hold in its own unit, if that is known."""
    if name not in QUANTITIES:
        return np.inf
    quantity = QUANTITIES[name]
    if not unit_name:
        return max(quantity.high, 400)  # which leaves room for kelvins
    unit = find_unit(unit_name, quantity.kind)
    return (quantity.high - unit.offset) / unit.factor if unit and not unit.per_row else np.inf


def measured(
    name: str,
    title: str,
    raw: Floats,
    lines: NDArray[np.intp],
    unit_name: str,
    step_s: float,
    notes: list[str],
) -> Floats:
    """Convert the column `raw`. `step_s` is 0 in a table without times."""
    if name not in QUANTITIES:
        return np.where(np.isinf(raw), np.nan, raw)
    quantity, values = QUANTITIES[name], np.array(raw, np.float64)
    coded, low = np.isinf(values), values < -98
    coded[low] |= (values[low, None] == _MISSING_CODES).any(axis=1)
    values[coded] = np.nan
    unit = _unit(name, title, values, unit_name, notes)
    if unit.per_row and not step_s:
        raise InputError(f"{title!r} is an energy, and the table has no times to make it a power")
    if unit is not UNITS[quantity.kind][0]:
        values = values * (unit.factor / (step_s if unit.per_row else 1)) + unit.offset
        notes.append(f"converted {title!r} from {unit.symbol} to {UNITS[quantity.kind][0].symbol}")

    impossible = (values < quantity.low) | (values > quantity.high)
    coded[impossible] = (raw[impossible, None] == _CODES_IF_IMPOSSIBLE).any(axis=1)
    values[impossible] = np.nan
    impossible &= ~coded
    if coded.any():
        example = raw[coded.argmax()]
        notes.append(f"{name}: {coded.sum():,} missing-value codes, such as {example:g}")
    if impossible.any():
        row = int(impossible.argmax())
        example_text = f"{raw[row]:g} {unit.symbol} on line {lines[row]}"
        if impossible.sum() > max(1, _MOST_IMPOSSIBLE * np.count_nonzero(values > 0)):
            raise InputError(
                f"{title!r} cannot be {name}: {impossible.sum():,} values are impossible, such as "
                f"{example_text}. Give its unit with --unit {name}=UNIT, or another --column"
            )
        notes.append(f"{name}: left out {impossible.sum():,} impossible values ({example_text})")
    return values


def _unit(name: str, title: str, values: Floats, stated: str, notes: list[str]) -> Unit:
    """The stated unit. With none, the usual one, unless the values speak against it."""
    kind = QUANTITIES[name].kind
    if not stated:
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        hottest = _HIGHEST_MEDIAN_C.get(name, np.inf)
        stated = UNITS[kind][0].symbol
        if kind == "temperature" and low > 170:
            stated = "K"
        elif kind == "pressure" and low < 1100:
            stated = "kPa" if low < 110 else "hPa"
        elif (values > hottest).sum() > (values <= hottest).sum():
            raise _either(name, title, f"runs from {low:g} to {high:g}", "F", "C")
        elif 0 < high < _LOWEST_PEAK.get(name, 0) and (kind == "power" or low > -0.03):
            plain = stated.replace("²", "2")
            raise _either(name, title, f"peaks at {high:g}", f"k{plain}", plain)
        elif name == "power" or (name == "temp_air" and title != name):
            notes.append(f"{title!r} has no unit: taken as {stated} (or give --unit {name}=UNIT)")
    if unit := find_unit(stated, kind):
        return unit
    raise InputError(
        f"{stated!r} is no unit of {name} that is known here: give --unit {name}=UNIT, "
        f"with one of {', '.join(unit.symbol for unit in UNITS[kind])}"
    )


def _either(name: str, title: str, sign: str, first: str, second: str) -> InputError:
    return InputError(
        f"{title!r} has no unit and {sign}, which could be {first} or {second}: "
        f"give --unit {name}={first} or --unit {name}={second}"
    )


def counted(title: str, values: Floats, times_us: NDArray[np.int64]) -> Floats | None:
    """If the energies are a running total, what it gained a second since the row before.

    A counter only rises, unless it starts again from zero, as a day's yield does.
    """
    rows = np.flatnonzero(values >= 0)
    rows = rows[np.argsort(times_us[rows], kind="stable")]
    totals, gains, spans_s = values[rows], np.diff(values[rows]), np.diff(times_us[rows]) / 1e6
    restarts = totals[1:] < 0.1 * totals[:-1]
    rises, falls = (gains > 0).sum(), gains < 0
    chance_rises = 1 if rises and totals.min() > 100 * np.ptp(totals) else 8 + 4 * falls.sum()
    if rises <= chance_rises or (falls & ~restarts).sum() > 0.01 * rises:
        return None
    if spans_s.sum() < 86_400:
        raise InputError(f"{title!r} could be a running total or a morning: give a day or more")
    gains = np.where(restarts, totals[1:], gains)
    comebacks = restarts[:-1] & (totals[2:] >= totals[:-2])  # the zero was a failed reading
    gains[:-1][comebacks] = gains[1:][comebacks] = np.nan
    rates = np.full(len(values), np.nan)
    rates[rows[1:]] = gains / np.where((gains >= 0) & (spans_s > 0), spans_s, np.nan)
    return rates
