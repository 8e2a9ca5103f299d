"""All that a run finds out, before it is judged or drawn."""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from mpptgen._support.progress import progress
from mpptgen.codegen import predictor_sources
from mpptgen.control import chosen_tracker, controller_settings, controller_sources, tracker_names
from mpptgen.errors import CheckFailed, InputError
from mpptgen.hardware.boards import wire
from mpptgen.hardware.stages import stage_of
from mpptgen.hil import HilResult
from mpptgen.losses import Assessment, assess
from mpptgen.margins import LoopMeasurement, measure_loops
from mpptgen.pipeline.building import examine
from mpptgen.pipeline.emulation import emulating
from mpptgen.pipeline.model import model_for
from mpptgen.pipeline.proofs import Proof
from mpptgen.pipeline.quantization import Quantization, measure_quantization
from mpptgen.pipeline.reuse import Results
from mpptgen.pipeline.suites import en50530_suite, ranking_suite
from mpptgen.project import Project
from mpptgen.sim import Plant, Result, find_plant, run_suite
from mpptgen.sim.compiling import compile_ahead
from mpptgen.tolerances import MonteCarlo, monte_carlo
from mpptgen.toolchain.host import HostController
from mpptgen.toolchain.image import Image
from mpptgen.training import Model

UNRANKED = ("pso", "gwo", "cs", "fuzzy")  # far behind the best rivals, and so left to `sim`


@dataclass(frozen=True)
class EarlyEvidence:
    """What is known while the long simulations still run."""

    project: Project
    target: str  # "stm32", or "c" for a chip that has no port
    tracker: str
    seed: int
    plant_name: str
    full: bool  # whether the test after EN 50530 ran at its whole length
    model: Model
    model_origin: str
    quantization: Quantization
    image: Image
    proof: Proof  # what the build's own checks found
    assessment: Assessment
    loops: list[LoopMeasurement]
    monte_carlo: MonteCarlo

    @property
    def command(self) -> str:
        options = " --full" * self.full + " --target c" * (self.target == "c")
        return f"mpptgen run --plant {self.plant_name} --seed {self.seed}{options}"

    @property
    def plant(self) -> Plant:
        return find_plant(self.plant_name, self.seed)

    @property
    def judged_loops(self) -> list[LoopMeasurement]:
        return [found for found in self.loops if found.point.is_judged]


@dataclass(frozen=True)
class Evidence(EarlyEvidence):
    en50530: Result
    ranking: Mapping[str, Result]  # the best first
    hil: HilResult | CheckFailed  # the failure, if the run did not reach its end


def gather(
    project: Project,
    target: str,
    full: bool,
    plant: str,
    seed: int,
    on_step: Callable[[str], object],
    meanwhile: Callable[[EarlyEvidence], list[Callable[[], object]]] = lambda early: [],
) -> Evidence:
    """The simulator leaves Python free, so the jobs that `meanwhile` lists run beside it."""
    compile_ahead()
    _refuse_bad_input(project, target, plant, seed)
    plant, tracker, results = plant.strip().lower(), chosen_tracker(project), Results(project)
    rivals = [name for name in tracker_names(project) if name not in (*UNRANKED, tracker)]
    on_step("Preparing the net")
    model, model_origin = model_for(project)
    what = "portable C" if target == "c" else f"firmware for the {project.config.board.name}"
    families = ranking_suite(project, seed)

    def rank(kind: HostController, code: object, workers: int | None) -> Result:
        job = partial(run_suite, project, kind.twin, families, plant, seed=seed, workers=workers)
        return results.reused(job, "ranking", code, plant, seed)

    def rank_rival(name: str, built: Future[HostController]) -> Result:
        code = name, predictor_sources(project), controller_sources(project, name)
        return rank(built.result(), code, workers=1)

    with _another_thread() as behind, _another_thread() as beside:
        # The rivals need no image. They are all built before one waits for the simulator's kernels.
        built = {name: behind.submit(HostController, project, name) for name in rivals}
        ranking = {name: behind.submit(rank_rival, name, built[name]) for name in rivals}
        on_step(f"Building and checking the {what}")
        image, proof = examine(project, target)
        code = sorted(image.controller_code.items())
        controller = HostController.of_sources(image.controller_code)

        def early_evidence() -> EarlyEvidence:
            return EarlyEvidence(
                *(project, target, tracker, seed, plant, full, model, model_origin),
                quantization=measure_quantization(project, model),
                image=image,
                proof=proof,
                assessment=assess(stage_of(project.config, project.panel)),
                loops=results.reused(lambda: measure_loops(project, controller), "loops", code),
                monte_carlo=results.reused(
                    lambda: monte_carlo(project, controller, seed), "tolerances", code, seed
                ),
            )

        def standard_test() -> Result:
            suite = en50530_suite(project, full)
            return run_suite(project, controller.twin, suite, plant, seed=seed)

        on_step("Starting the emulated HIL, the loops' margins and the Monte Carlo")
        early = beside.submit(early_evidence)
        jobs = beside.submit(lambda: [beside.submit(job) for job in meanwhile(early.result())])
        with emulating(project, image, controller, seed, results) as running:
            on_step(f"Simulating the {'whole' if full else 'shortened'} test after EN 50530")
            en50530 = results.reused(standard_test, "en50530", code, plant, seed, full)
            on_step("Ranking the trackers")
            with progress("Ranking"):
                own = rank(controller, code, workers=None)
                ranked = {name: job.result() for name, job in ranking.items()} | {tracker: own}
            hil = running.result()
        for job in jobs.result():
            job.result()
    results.prune()
    best_first = dict(sorted(ranked.items(), key=lambda item: -item[1].efficiency))
    return Evidence(**vars(early.result()), en50530=en50530, ranking=best_first, hil=hil)


@contextmanager
def _another_thread() -> Iterator[ThreadPoolExecutor]:
    """Leaving the block drops the jobs that have not begun."""
    pool = ThreadPoolExecutor(1)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _refuse_bad_input(project: Project, target: str, plant: str, seed: int) -> None:
    """At once, and before any file is touched: later steps would find the same."""
    if seed < 0:
        raise InputError(f"the seed must be 0 or more, not {seed}")
    find_plant(plant, seed)
    if target == "stm32":
        wire(project.config)
    for tracker in (project.config.tracker.name, *tracker_names(project)):
        controller_settings(project, tracker)
