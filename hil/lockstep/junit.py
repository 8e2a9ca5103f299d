"""HIL results as JUnit XML, for a CI server."""

import re
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from mpptgen._support.files import write_atomic
from mpptgen.hil.lockstep.loop import LockStepRun

# XML 1.0 has no way at all to hold these, so they are spelt out, as in \x1b.
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_junit(path: Path, board: str, runs: Sequence[LockStepRun], error: str | None) -> None:
    """A test case for each finished scenario, and one for the `error` that ended the run."""
    suite = ElementTree.Element(
        "testsuite",
        name=f"mpptgen hil {board}",
        tests=str(len(runs) + bool(error)),
        failures=str(sum(run.mismatches > 0 for run in runs)),
        errors=str(int(bool(error))),
        time=f"{sum(run.wall_s for run in runs):.3f}",
    )
    for run in runs:
        case = ElementTree.SubElement(
            suite, "testcase", classname=board, name=run.name, time=f"{run.wall_s:.3f}"
        )
        if run.mismatches:
            message = (
                f"{run.mismatches:,} of {run.ticks:,} ticks differ; first {run.first_mismatch}"
            )
            ElementTree.SubElement(case, "failure", message=message)
        summary = f"{run.ticks:,} ticks; the worst step took {run.worst_step_cycles:,} cycles"
        ElementTree.SubElement(case, "system-out").text = summary
    if error:
        case = ElementTree.SubElement(suite, "testcase", classname=board, name="connection")
        ElementTree.SubElement(case, "error", message=error)
    document = ElementTree.Element("testsuites")
    document.append(suite)
    ElementTree.indent(document)
    text = ElementTree.tostring(document, "unicode", xml_declaration=True)
    write_atomic(path, _NOT_IN_XML.sub(lambda found: ascii(found[0])[1:-1], text) + "\n")
