"""Bring a column of numbers into pvlib's unit, and blank what cannot be a measurement."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from mpptgen.errors import InputError
from mpptgen.tables.headers import parse_header, quantity_named
from mpptgen.tables.quantities import QUANTITIES
from mpptgen.tables.units import UNITS, Unit, find_unit

_MISSING_CODES = (-99.0, -99.9, -99.99, -999.0, -999.9, -999.99, -6999.0, -7999.0, -9900.0, -9999.0,
                  -9999.9, -9999.99, -99999.0, -999999.0, -32768.0)  # fmt: skip
_CODES_IF_IMPOSSIBLE = (99.0, 99.9, 999.0, 999.9, 6999.0, 7999.0, 9999.0, 9999.9, 99999.0, 999999.0,
                        32767.0, 65535.0, -127.0)  # fmt: skip
_HIGHEST_MEDIAN_C = {"temp_air": 40, "temp_dew": 30, "temp_cell": 85}
_LOWEST_PEAK = {"ghi": 2, "poa_global": 2, "p_mp": 2, "power": 100}
_MOST_IMPOSSIBLE = 0.05
"""Beyond this share of impossible values, the unit or the column is wrong, and not the sensor."""


def highest(title: str, in_other_units: Collection[str]) -> float:
    """The most that a column could hold, if that is known: 21,500 °C has a decimal comma."""
    if (name := quantity_named(title)) is None or name in in_other_units:
        return np.inf
    quantity, stated = QUANTITIES[name], parse_header(title).unit
    if not stated:
        return max(quantity.high, 400)  # which leaves room for kelvins
    unit = find_unit(stated, quantity.kind)
    return (quantity.high - unit.offset) / unit.factor if unit and not unit.per_row else np.inf


def measured(name: str, raw: pd.Series, stated: str, step_s: float, notes: list[str]) -> pd.Series:
    """Convert the column `raw` from its `stated` unit. `step_s` is 0 in a table without times."""
    if name not in QUANTITIES:
        return raw.mask(np.isinf(raw))
    quantity, title = QUANTITIES[name], str(raw.name)
    coded = np.isinf(cells := raw.to_numpy()) | np.isin(cells, _MISSING_CODES)
    unit = _unit(name, title, values := np.where(coded, np.nan, cells), stated, notes)
    if unit.per_row and not step_s:
        raise InputError(f"{title!r} is an energy, and the table has no times to make it a power")
    if unit is not UNITS[quantity.kind][0]:
        values = values * (unit.factor / (step_s if unit.per_row else 1)) + unit.offset
        notes.append(f"converted {title!r} from {unit.symbol} to {UNITS[quantity.kind][0].symbol}")

    impossible = (values < quantity.low) | (values > quantity.high)
    values[impossible] = np.nan
    coded[impossible] |= np.isin(cells[impossible], _CODES_IF_IMPOSSIBLE)
    if coded.any():
        notes.append(f"{name}: {coded.sum():,} missing-value codes, such as {cells[coded][0]:g}")
    if len(wrong := np.flatnonzero(impossible & ~coded)):
        example = f"{cells[wrong[0]]:g} {unit.symbol} on line {raw.index[wrong[0]]}"
        if len(wrong) > max(1, _MOST_IMPOSSIBLE * (values > 0).sum()):
            raise InputError(
                f"{title!r} cannot be {name}: {len(wrong):,} values are impossible, such as "
                f"{example}. Give its unit with --unit {name}=UNIT, or another --column"
            )
        notes.append(f"{name}: left out {len(wrong):,} impossible values ({example})")
    return pd.Series(values, raw.index, copy=False)


def _unit(name: str, title: str, values: np.ndarray, stated: str, notes: list[str]) -> Unit:
    """The stated unit. With none, the usual one, unless the values speak against it."""
    kind = QUANTITIES[name].kind
    if not stated:
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        too_hot = 2 * (values > _HIGHEST_MEDIAN_C.get(name, np.inf)).sum() > pd.notna(values).sum()
        too_low = 0 < high < _LOWEST_PEAK.get(name, 0) and (kind == "power" or low > -0.03)
        stated = UNITS[kind][0].symbol
        if kind == "temperature" and low > 170:
            stated = "K"
        elif kind == "pressure" and low < 1100:
            stated = "kPa" if low < 110 else "hPa"
        elif too_hot or too_low:
            other, usual = ("F", "C") if too_hot else (f"k{stated}", stated)
            advice = f"--unit {name}={other} or --unit {name}={usual}".replace("²", "2")
            span = f"from {low:g} to {high:g}"
            raise InputError(f"{title!r} has no unit and runs {span}: give {advice}")
        elif name == "power" or (name == "temp_air" and title != name):
            notes.append(f"{title!r} has no unit: taken as {stated} (or give --unit {name}=UNIT)")
    if unit := find_unit(stated, kind):
        return unit
    raise InputError(
        f"{stated!r} is no unit of {name} that is known here: give --unit {name}=UNIT, "
        f"with one of {', '.join(unit.symbol for unit in UNITS[kind])}"
    )


def counted(energies: pd.Series, times: pd.Series) -> pd.Series | None:
    """If the energies are a running total, what it gained a second since the row before.

    A counter only rises, unless it starts again from zero, as a day's yield does.
    """
    times = times[(energies >= 0) & times.index.is_unique].sort_values(kind="stable")
    totals, spans_s = energies[times.index], times.diff().dt.total_seconds()
    gains, restarts = totals.diff(), totals < 0.1 * totals.shift()
    rises, falls = (gains > 0).sum(), gains < 0
    chance_rises = 1 if rises and totals.min() > 100 * np.ptp(totals) else 8 + 4 * falls.sum()
    if rises <= chance_rises or (falls & ~restarts).sum() > 0.01 * rises:
        return None
    if spans_s.sum() < 86_400:
        advice = "could be a running total or a morning: give a day or more"
        raise InputError(f"{energies.name!r} {advice}")
    failed = restarts & (totals.shift(-1) >= totals.shift())  # the total comes back after a zero
    gains = gains.mask(restarts, totals).mask(failed | failed.shift(fill_value=False))
    rates: pd.Series = gains.where((gains >= 0) & (spans_s > 0)) / spans_s
    return rates.reindex_like(energies).rename(str(energies.name))
