"""The closed-loop simulator. It meets a controller through samples and duty alone."""

from mpptgen.sim.controller import Controller, PythonController, Sample
from mpptgen.sim.loop import run_loop
from mpptgen.sim.offgrid import OffGrid, daily_load, off_grid, plot_off_grid
from mpptgen.sim.plant.catalog import (
    AGED,
    CAREFUL,
    HOBBY,
    IDEAL,
    MODERN,
    NOMINAL,
    PLANTS,
    find_plant,
    random_plant,
)
from mpptgen.sim.plant.parameters import Plant, Sensor
from mpptgen.sim.plant.source import IvCurve, curve_at
from mpptgen.sim.python_tracker import Reading
from mpptgen.sim.scenarios.catalog import SCENARIOS, find_scenario, weather_scenario
from mpptgen.sim.scenarios.en50530 import en50530
from mpptgen.sim.scenarios.families import (
    FAMILIES,
    clouds,
    families,
    ramps,
    shade,
    spots,
    static,
    steps,
    still,
)
from mpptgen.sim.scenarios.files import read_scenario
from mpptgen.sim.scenarios.records import day, record
from mpptgen.sim.scenarios.sampling import sampled
from mpptgen.sim.scenarios.scenario import Event, Scenario, Suite, constant, replay
from mpptgen.sim.scores.plots import plot_overlay, plot_ranking, plot_result, plot_runs
from mpptgen.sim.scores.repeats import Repeats
from mpptgen.sim.scores.result import Result
from mpptgen.sim.scores.run import Run, Trace, Trip
from mpptgen.sim.suite import run_suite, run_suites
from mpptgen.sim.trackers import rank_trackers, repeat, simulate

__all__ = [
    "AGED", "CAREFUL", "FAMILIES", "HOBBY", "IDEAL", "MODERN", "NOMINAL", "PLANTS", "SCENARIOS",
    "Controller", "Event", "IvCurve", "OffGrid", "Plant", "PythonController", "Reading", "Repeats",
    "Result", "Run", "Sample", "Scenario", "Sensor", "Suite", "Trace", "Trip", "clouds", "constant",
    "curve_at", "daily_load", "day", "en50530", "families", "find_plant", "find_scenario",
    "off_grid", "plot_off_grid", "plot_overlay", "plot_ranking", "plot_result", "plot_runs",
    "ramps", "random_plant", "rank_trackers", "read_scenario", "record", "repeat", "replay",
    "run_loop", "run_suite", "run_suites", "sampled", "shade", "simulate", "spots", "static",
    "steps", "still", "weather_scenario",
]  # fmt: skip
