from mpptgen import sim
from mpptgen.codegen import predictor_sources
from mpptgen.control import controller_sources
from mpptgen.toolchain.host import HostController


def test_an_edited_tracker_is_compiled_apart_and_runs_the_same(reference_project):
    sources = predictor_sources(reference_project) | controller_sources(reference_project)
    edited = sources | {"mppt_tracker.c": sources["mppt_tracker.c"] + "/* mine */\n"}
    runs = [
        sim.run_loop(reference_project, HostController.of_sources(c), sim.constant(duration_s=1))
        for c in (sources, edited)
    ]
    assert runs[0].harvested_j == runs[1].harvested_j
