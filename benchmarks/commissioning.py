"""`commission` on hidden plants with every effect drawn at random, on seeds that it was not tuned
on. An error is against the plant's true value, so it includes the sensors' gain errors of up to
2 % each. A lag is scored where it is over a tick. No meter is used.

The simulator and the switched plant, which shares no code with it, run the host build of the link
and the controller: each of the four stages with each of the seven choices of current sensors. The
emulated board runs the whole image, with one choice for each stage. The faults are swapped
voltages, each current reversed, and each divider 20 % high or low, in those 28 designs. The current
is the inductor's peak, over its limit.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations, product
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.harness import Row
from mpptgen import hil
from mpptgen.config import Config
from mpptgen.hil.commissioning.levels import BenchLevels
from mpptgen.hil.emulator.hidden import HiddenHardware
from mpptgen.project import Project
from tests.support.powered_host import on_simulator, on_switched_plant
from tests.support.stages import STAGES, on_stage
from tests.support.switched.boards import drawn_board

FIRST_SEED = 1000
CURRENTS = [c for n in (1, 2, 3) for c in combinations(("panel", "inductor", "output"), n)]
NAMES = {
    "inductance_uh": "L", "c_in_uf": "Cin", "v_filter_us": "voltage's lag",
    "i_filter_us": "current's lag", "cell_tau_ms": "panel's capacitance",
}  # fmt: skip


def measure() -> Iterable[Row]:
    runs, peaks, caught = defaultdict(list), defaultdict(list), []
    with TemporaryDirectory() as scratch:
        reference = Project.from_config(Config(), scratch)
        for seed, design in enumerate(product(STAGES, CURRENTS), FIRST_SEED):
            project, plant = on_stage(reference, *design), f"random:{seed}"
            levels, hidden = BenchLevels(project), HiddenHardware.parse(plant)
            limit_a, board = levels.stage.inductor_limit_a, drawn_board(seed)
            host = on_simulator(project, hidden)
            runs["simulator"].append((host.commission(), _of_plant(levels, hidden.plant)))
            peaks["sound boards"].append(host.run.peak_i_inductor / limit_a)
            host = on_switched_plant(project, board)
            runs["switched plant"].append((host.commission(), _of_board(levels, board)))
            peaks["sound boards"].append(host.run.peak_i_inductor / limit_a)
            if design[1] == CURRENTS[STAGES.index(design[0])]:
                result = hil.commission(project, meter={}, hidden=hidden)
                runs["emulated board"].append((result, _of_plant(levels, hidden.plant)))
            for fault in _faults(levels):
                host = on_simulator(project, HiddenHardware.parse(plant, [fault]))
                caught.append(not host.commission().passed)
                peaks["faults"].append(host.run.peak_i_inductor / limit_a)

    for where, results in runs.items():
        passed = sum(result.passed for result, _ in results)
        yield Row(f"{where}: sound boards that pass", f"{passed} of {len(results)}")
        for key, name in NAMES.items():
            pairs = [
                (result.measured.get(key), true[key]) for result, true in results if key in true
            ]
            errors = [abs(value / true - 1) for value, true in pairs if value is not None]
            withheld = f"; {len(pairs) - len(errors)} withheld" * (len(errors) < len(pairs))
            figures = f"{median(errors):.1%}, {max(errors):.1%}{withheld}"
            yield Row(f"{where}: {name}, median and worst error", figures)
    yield Row("Faults that stop it", f"{sum(caught)} of {len(caught)}")
    for which, shares in peaks.items():
        yield Row(f"Highest current, {which}", f"{max(shares):.0%}")


def _faults(levels):
    dividers = [f"{name}.gain={gain}" for name in ("v_pv", "v_out") for gain in (0.8, 1.2)]
    return ["swap=v_pv,v_out", *dividers, *(f"{name}.gain=-1" for name in levels.currents)]


def _of_plant(levels, plant):
    sensors = plant.v_pv, getattr(plant, levels.currents[0])
    return _truth(levels, plant.inductance_scale, plant.c_in_scale, plant.cell_tau_ms, sensors)


def _of_board(levels, board):
    return _truth(levels, board.inductance, board.c_in, board.tau_ms, (board.v_pv, board.current))


def _truth(levels, inductance_scale, c_in_scale, tau_ms, sensors):
    converter = levels.config.converter
    lags_us = zip(("v_filter_us", "i_filter_us"), sensors, strict=True)
    lags_us = {key: sensor.filter_us * sensor.filter_scale for key, sensor in lags_us}
    return {
        "inductance_uh": converter.inductance_uh * inductance_scale,
        "c_in_uf": converter.c_in_uf * c_in_scale,
        "cell_tau_ms": tau_ms,
        **{key: us for key, us in lags_us.items() if us > 1e6 / converter.tick_hz},
    }
