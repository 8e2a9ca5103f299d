"""The whole firmware of each board, emulated, in closed loop through its registers: plant, ADC,
interrupt, compare register, plant. The aged plant is at 800 W/m² and 40 °C, with noise, for 2 s,
of which the second is scored. Beside it is the bare controller in the simulator, with the same
steps of duty. The speed includes starting the emulator's process.
"""

import time
from collections.abc import Iterable
from tempfile import TemporaryDirectory

from benchmarks.harness import Row
from mpptgen import sim
from mpptgen.config import Config
from mpptgen.hil.emulator import run_register_loop
from mpptgen.project import Project
from mpptgen.toolchain.host import HostController
from mpptgen.toolchain.image import compile_image
from tests.support.bench import NUCLEOS


def measure() -> Iterable[Row]:
    scenario = sim.constant(800, 40, duration_s=2, settle_s=1)
    with TemporaryDirectory() as scratch:
        reference = Project.from_config(Config(), scratch)
        for board in NUCLEOS:
            project = reference.changed(board={"name": board})
            bare = sim.run_loop(project, HostController(project), scenario)
            elf = compile_image(project).elf
            start_s = time.perf_counter()
            run = run_register_loop(project, elf, scenario)
            ticks_per_s = run.ticks / (time.perf_counter() - start_s)
            yield Row(
                f"{board}: static efficiency",
                f"{run.efficiency:.3%}",
                f"{bare.efficiency:.3%} (bare controller)",
            )
            yield Row(f"{board}: emulated ticks a second", f"{ticks_per_s:,.0f}")
