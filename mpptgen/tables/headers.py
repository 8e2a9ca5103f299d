"""Find the column that holds each quantity."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from mpptgen.errors import InputError
from mpptgen.tables.quantities import QUANTITIES, TIME_NAMES, TIME_PARTS
from mpptgen.tables.units import find_unit, is_unit

MAX_HEADER_LENGTH = 120

_BRACKETS = re.compile(r"\(([^()]*)\)|\[([^\[\]]*)\]")
_HEIGHT = re.compile(r"(?:\bat|@)?[ _]*(\d+(?:\.\d+)?) ?(m|ft)(?![a-z0-9/])", re.IGNORECASE)
_WORD = re.compile(r"%|[A-Z]{2,}(?=[A-Z][a-z]{2})|[A-Z]*[a-z]+\d*|[A-Z]+\d*|\d+")
_FILLERS = {"avg", "ave", "average", "mean", "tot", "measured", "instant", "raw"}
_ABOUT_A_QUANTITY = re.compile(
    r"\b(min|max|std|stdd?ev|sd|qc|units?|source|code)\b|flag|uncert|accum|cumul|clear|gust"
    r"|extra|expected|forecast|predict|model|fraction|ratio\b|index|\bangle|\bno corr"
)
_QUALIFIER = re.compile(
    r"[\d\W]*|[hin]|[ad]c|pv|raw|[a-z]+\d\d+|(?!.*(/.*\d|°)).*(cell|mod|panel|air|amb|out|glob|hor"
    r"|tilt|plane|poa|[gd][hn]i|di[fr]|mpp|calc|cor|sensor|pyra|east|west|north|south|roof"
    r"|av[eg]|mea).*"
)
"""Brackets hold one of these, or else a unit: one that is not understood must be asked about."""
_LAST_UNIT = re.compile(r"(?<=[ _])[A-Za-zμ]+/[a-z]\S*$|(?<=[ _/])([μunp][AVW]|mW_?m2)\w*$")
_STANDARD_HEIGHT_M = {"temp_air": 2, "relative_humidity": 2, "wind_speed": 10, "wind_direction": 10}


class Header(NamedTuple):
    """A column's title, taken apart."""

    name: str
    unit: str
    height_m: float | None
    derived: bool
    """A flag, an extreme or a model of the quantity, and not its measurement."""


@lru_cache(maxsize=4096)
def squashed(text: str) -> str:
    return re.sub(r"[\W_]", "", text.casefold())


@lru_cache(maxsize=4096)
def parse_header(title: str) -> Header:
    text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", title[:MAX_HEADER_LENGTH]))
    text = re.sub("\ufffd(?=[AVW])", "u", text)  # the µ of a Windows code page
    unit = text if re.fullmatch("(?i)k?wh?|mwh", text) else ""
    for found in [*_BRACKETS.finditer(text), *_LAST_UNIT.finditer(_BRACKETS.sub("", text))]:
        inside = found[0].strip("()[]")
        explains = _QUALIFIER.fullmatch(inside.lower()) or _HEIGHT.search(inside)
        if is_unit(inside) and not re.match(r"g[bd]?\(h\)", text.lower()):
            unit, text = inside, text.replace(found[0], " ")
        elif not (explains or _ABOUT_A_QUANTITY.search(inside.lower())):
            unit, text = unit or inside, text.replace(found[0], " ")
    height = _HEIGHT.search(text)
    words = [word for word in _WORD.findall(_HEIGHT.sub(" ", text)) if word.lower() not in _FILLERS]
    subscripted = "".join(words).lower() in ("ta", "gh", "gdh", "voc", "uoc")  # not A, h or °C
    for length in (4, 3, 2, 1):
        tail = "".join(words[-length:])
        if not unit and len(words) > length and is_unit(tail) and not subscripted:
            unit, words = tail, words[:-length]
    if unit and words[-1:] == ["in"]:
        words.pop()
    spaced = " ".join(words).lower()
    derived = bool(_ABOUT_A_QUANTITY.search(spaced)) or unit.lower() == "min"
    metres = float(height[1]) * (0.3048 if height[2].lower() == "ft" else 1) if height else None
    return Header(spaced.replace(" ", "").rstrip("0123456789"), unit, metres, derived)


@lru_cache(maxsize=2**14)
def fits(title: str, name: str, vaguely: bool = False) -> bool:
    """Whether a column with this title holds the quantity `name`."""
    if squashed(title) == squashed(name):
        return not vaguely
    if name not in QUANTITIES:
        return False
    header, quantity = parse_header(title), QUANTITIES[name]
    if header.derived and name not in ("ghi_clear", "v_mp", "i_mp", "p_mp"):
        return False
    pattern = quantity.vague_names if vaguely else quantity.names
    if header.height_m is not None and name == "temp_air" and not vaguely:
        pattern += "|" + quantity.vague_names
    in_doubt = header.unit == "mw" or not is_unit(header.unit)  # to be asked about, not passed over
    suits = in_doubt or find_unit(header.unit, quantity.kind)
    return bool(suits and header.name and re.fullmatch(pattern, header.name))


@lru_cache(maxsize=4096)
def quantity_named(title: str) -> str | None:
    """The quantity that a header or a typed name stands for: `ac_power` gives `power`."""
    exact = (name for name in QUANTITIES if squashed(name) == squashed(title))
    usual = (name for vaguely in (False, True) for name in QUANTITIES if fits(title, name, vaguely))
    return next(exact, None) or next(usual, None)


def time_part(title: str) -> str | None:
    """A key of `TIME_PARTS`, or `count` for any other title of a time."""
    header = parse_header(title)
    seconds = header.name == "t" and find_unit(header.unit, "duration")  # or else a temperature
    parts = (part for part, names in TIME_PARTS.items() if re.fullmatch(names, squashed(title)))
    return next(parts, "count" if seconds or re.fullmatch(TIME_NAMES, header.name) else None)


def is_title(cell: str) -> bool:
    units = re.findall(r".[(\[](.*)[)\]]", cell[:MAX_HEADER_LENGTH])
    return bool(time_part(cell) or quantity_named(cell) or any(map(is_unit, units)))


def columns_titled(titles: Sequence[str], typed: str) -> list[int]:
    """The columns that a user means by `typed`: a title, with or without its unit, or a number."""
    for spelling in (str.strip, squashed, lambda title: squashed(_BRACKETS.sub("", title))):
        if found := [at for at, title in enumerate(titles) if spelling(title) == spelling(typed)]:
            return found
    return [int(typed) - 1] if typed.isdecimal() and 0 < int(typed) <= len(titles) else []


def column_titled(titles: Sequence[str], typed: str) -> int:
    found = columns_titled(titles, typed)
    if not found:
        raise InputError(f"there is no column {typed!r}; the columns are {listing(titles)}")
    if len(found) > 1:
        numbers = " and ".join(str(at + 1) for at in found)
        raise InputError(f"columns {numbers} are all called {typed!r}: give the column's number")
    return found[0]


def listing(titles: Sequence[str], most: int = 24) -> str:
    shown = ", ".join(repr(title[:MAX_HEADER_LENGTH]) for title in titles[:most])
    return shown + (f" and {len(titles) - most} more" if len(titles) > most else "")


def candidates(
    titles: Sequence[str],
    wanted: Sequence[str],
    chosen: Mapping[str, str],
    unfit: Collection[int] = (),
) -> dict[str, list[int]]:
    """The columns that could hold each wanted quantity, given the titles that the user chose."""
    named = {name: column_titled(titles, chosen[name]) for name in wanted if chosen.get(name)}
    taken = {*unfit, *named.values()}
    free = {at: title for at, title in enumerate(titles) if at not in taken}
    found = {name: [at] for name, at in named.items()}
    for name in [name for name in wanted if name not in chosen and name not in QUANTITIES]:
        found[name] = [at for at, title in free.items() if fits(title, name)]
        free = {at: title for at, title in free.items() if at not in found[name]}
    free = {at: title for at, title in free.items() if quantity_named(title)}
    vague = {at for at, title in free.items() if not fits(title, quantity_named(title))}
    for name in [name for name in QUANTITIES if name in wanted and name not in chosen]:
        found[name] = [at for at, title in free.items() if fits(title, name)]
        # Beside a power, a bare kWh is some other column.
        if not found[name] or QUANTITIES[name].kind in ("irradiance", "temperature"):
            found[name] = sorted(found[name] + [at for at in vague if fits(free[at], name, True)])
            vague -= {*found[name]}
    if found.get("poa_global") == [] and "ghi" not in wanted:
        found["poa_global"] = [at for at, title in free.items() if fits(title, "ghi")]
    return {name: columns for name, columns in found.items() if columns}


def only_column(titles: Sequence[str], name: str, columns: list[int], notes: list[str]) -> int:
    """Settle on one of several candidates where a convention does, and ask otherwise."""
    if len(columns) == 1:
        if name in ("ghi", "temp_air") and not fits(titles[columns[0]], name):
            notes.append(f"took {titles[columns[0]]!r} as {name}")
        return columns[0]
    heights = [parse_header(titles[at]).height_m or 0.0 for at in columns]
    if name in _STANDARD_HEIGHT_M and all(heights) and len(set(heights)) == len(heights):
        misses = [abs(height - _STANDARD_HEIGHT_M[name]) for height in heights]
        nearest = columns[misses.index(min(misses))]
        notes.append(f"{name} is {titles[nearest]!r}, the nearest to the standard height")
        return nearest
    raise choice(name, [titles[at] for at in columns], columns[0] + 1)


def choice(name: str, titles: list[str], number: int | None = None) -> InputError:
    """`number` is that of the first column, for when two have the same title."""
    first = number if titles.count(titles[0]) > 1 and number else titles[0]
    return InputError(f'{name} could be {listing(titles)}: choose with --column "{name}={first}"')
