"""`mpptgen build` on the reference design, for each board. RAM includes the deepest stack that the
call graph allows, with every interrupt handler on top. The tick is one `mppt_step`, counted on the
emulated core over a closed-loop run with start-up, shade, weak light and faults.
"""

from collections.abc import Iterable
from tempfile import TemporaryDirectory

from benchmarks.harness import Row
from mpptgen.config import Config
from mpptgen.pipeline import build
from mpptgen.project import Project
from tests.support.bench import NUCLEOS


def measure() -> Iterable[Row]:
    with TemporaryDirectory() as scratch:
        project = Project.from_config(Config(), scratch)
        for board in NUCLEOS:
            image = build(project.changed(board={"name": board}))
            for what, value in (
                ("flash, bytes", image.flash_bytes),
                ("RAM with stack, bytes", image.ram_bytes),
                ("worst tick, instructions", image.tick.worst),
            ):
                yield Row(f"{board}: {what}", f"{value:,}")
