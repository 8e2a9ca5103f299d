"""The config that `mpptgen init --board` writes."""

import os
from pathlib import Path

from mpptgen.config import CONFIG_FILE, Config, starter_text, write_starter
from mpptgen.config.board import BoardConfig, board_keys_for
from mpptgen.config.writing import toml_value
from mpptgen.hardware.boards.board import board_of

_SHORT = """\
# The board brings its stage, sensors and pins, and the limits follow. Any other key may be added.
[panel]
name = "{panel}"  # `mpptgen panel NAME` finds yours

[site]
coldest_degc = {coldest_degc:g}  # of a cell in sunlight; it sets the highest Voc

[battery]  # put your own here
chemistry = "lifepo4"  # flooded, agm, gel, lifepo4 or nmc
cells = {cells}  # in series: 12 V is 6 of lead, or 4 of LiFePO4
capacity_ah = 100

[board]
{board}
arm_at_power_up = false  # true, once it has passed its first power-up
"""


def write_board_starter(name_or_file: str, path: Path = CONFIG_FILE) -> Path:
    """A short config for a board that brings its stage, and else the whole reference design."""
    keys, reference = board_keys_for(name_or_file), Config()
    board = board_of(Config(board=BoardConfig(**keys)))
    if "file" in keys:
        keys = {"file": Path(os.path.relpath(keys["file"], path.parent)).as_posix()}
    ((key, value),) = keys.items()
    line = f"{key} = {toml_value(value)}"
    if "converter" not in board.design:
        default = f'name = "{reference.board.name}"'
        return write_starter(path, starter_text().replace(default, line, 1))
    cells = 4 if board.design["converter"].get("topology") == "buck" else 16
    text = _SHORT.format(
        panel=reference.panel.name,
        coldest_degc=reference.site.coldest_degc,
        cells=cells,
        board=line,
    )
    return write_starter(path, text)
