"""What a board with a power stage brings to a design, and what it refuses."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mpptgen.config import Config, validate
from mpptgen.config.board import board_keys_for
from mpptgen.hardware.boards.board import board_of, load_board
from mpptgen.hardware.boards.file import read_board
from mpptgen.panel import Panel

_FIXED_KEYS = ("topology", "synchronous")


def with_board(config: Config, config_dir: Path = Path()) -> Config:
    """`config` with its board read, and with that board's value for each key that it left out."""
    if config.board.resolved:
        return config
    file = config.board.file
    board = read_board(config_dir / file) if file else load_board(config.board.name)
    values, brought = config.model_dump(exclude_unset=True), set()
    for section, keys in (board.design | ({"board": {"name": board.name}} if file else {})).items():
        stated = values.get(section, {})
        values[section] = keys | stated
        brought |= {(section, key) for key in keys.keys() - stated.keys()}
    whole = validate(Config, values, board.name) if brought else config
    sections = {name: getattr(whole, name) for name, _ in brought}
    keys = sections.get("board", config.board).resolved_to(board, brought)
    return config.model_copy(update=sections | {"board": keys})


def own_values(config: Config) -> dict[str, Any]:
    """What the config itself states."""
    values = config.model_dump(exclude_unset=True)
    for section, key in config.board.brought:
        del values[section][key]
    return values


def on_one_board(keys: dict[str, Any], changes: dict[str, Any], current: str) -> dict[str, Any]:
    """`keys` of `[board]`, in which a changed name or file takes the place of the other."""
    if "name" in changes and str(changes["name"]).lower() != current:
        chosen = board_keys_for(str(changes["name"]))
    elif "file" in changes:
        chosen = {"file": changes["file"]}
    else:
        return keys
    return {key: value for key, value in keys.items() if key not in ("name", "file")} | chosen


def rating_faults(config: Config, panel: Panel) -> Iterator[str]:
    board, battery, limits = board_of(config), config.battery, config.limits
    the_board, own = f"the {board.name}", board.design.get("converter", {})
    for key in _FIXED_KEYS:
        if own.get(key, stated := getattr(config.converter, key)) != stated:
            yield f"converter.{key} is not that of {the_board}'s stage: leave it out"
    if config.converter.dead_time_ns < own.get("dead_time_ns", 0):
        yield f"converter.dead_time_ns is under the {own['dead_time_ns']:g} of {the_board}"
    if not (ratings := board.ratings):
        return
    cold_v_oc, i_mp = panel.highest_v_oc(config.site.coldest_degc), float(panel.key_points().i_mp)
    if config.converter.topology == "buck":  # its switch holds a larger panel at the limit
        i_mp = min(i_mp, ratings.i_pv_a)
    lowest_v, highest_v = ratings.v_out_v
    for what, value, rating, unit in [
        ("the panel's Voc at site.coldest_degc", cold_v_oc, ratings.v_pv_v, "V"),
        ("the panel's current at its peak", i_mp, ratings.i_pv_a, "A"),
        ("battery.max_v", battery.max_v, highest_v, "V"),
        ("limits.v_out_trip_v", limits.v_out_trip_v, ratings.most("v_out_trip_v"), "V"),
        *(
            (f"limits.{key}", getattr(limits, key), ratings.most(key), "A")
            for key in ("i_pv_limit_a", "i_pv_trip_a", "i_out_limit_a", "i_out_trip_a")
        ),
    ]:
        if value > rating:
            yield f"{what} is {value:.4g} {unit}, and {the_board} allows {rating:.4g} {unit}"
    if battery.min_v < lowest_v:
        yield f"battery.min_v is {battery.min_v:g} V, and {the_board} needs {lowest_v:g} V"
