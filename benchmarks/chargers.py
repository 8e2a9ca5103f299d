"""The two open chargers, each with the config that `init --board` writes: the energy lost over
the seven families on the careful plant, with the board's stage, sensors and filters, on seed 11.
At 12 V the 2420 HC's 18 A clip the reference panel in full sun, so it is also scored with a
36-cell panel, and at 24 V. A buck is scored against the best power that it can reach.
"""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Row
from mpptgen import sim
from mpptgen.hardware.boards.starter import write_board_starter
from mpptgen.project import Project
from mpptgen.toolchain.host import HostController

SMALL_PANEL = {"name": "Canadian_Solar_Inc__CS5C_80M"}
CASES = {
    "2420 HC, 80 W into 12 V": ("libresolar-2420-hc", {"panel": SMALL_PANEL}),
    "2420 HC, 250 W into 24 V": (
        "libresolar-2420-hc",
        {"battery": {"cells": 8}},
    ),
    "2420 HC, 250 W into 12 V": ("libresolar-2420-hc", {}),
    "Open-SEC, 250 W into 48 V": ("open-sec-b80", {}),
}


def measure() -> Iterable[Row]:
    for case, (board, changes) in CASES.items():
        with TemporaryDirectory() as scratch:
            config = write_board_starter(board, Path(scratch, "mpptgen.toml"))
            project = Project.open(config, scratch).changed(**changes)
            suite = sim.find_scenario(project, "families", seed=11)
            result = sim.run_suite(
                project, lambda p=project: HostController(p), suite, sim.CAREFUL, seed=11
            )
        lost, trips = 1 - result.efficiency, len(result.trips)
        yield Row(f"{case}: lost", f"{lost:.3%}, {trips} trips")
