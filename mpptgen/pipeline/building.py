"""The one way to an image that may go on a board."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from mpptgen._support.progress import progress
from mpptgen.checks.verdict import Check, TickProfile
from mpptgen.errors import CheckFailed
from mpptgen.pipeline.outputs import image_paths, publish, withdraw
from mpptgen.pipeline.proofs import Proof, has_proofs, load_proof, save_proof
from mpptgen.project import Project
from mpptgen.toolchain.bare import compile_bare
from mpptgen.toolchain.image import BoardImage, Image, compile_image
from mpptgen.toolchain.vetting import vet_tracker


@dataclass(frozen=True)
class Build(BoardImage):
    """An image that has passed. A later build replaces its files, but never its `binary`."""

    bin: Path
    hex: Path
    tick: TickProfile
    checks: list[Check] = field(repr=False)


def build(project: Project) -> Build:
    """Emit, compile and check the firmware, and write build/<board>.elf, .bin and .hex.

    An image that fails a check, or has failed one of `run`, raises CheckFailed and is not written.
    """
    image, proof = examine(project)
    if proof.failures:
        withdraw(project, image)
        reasons = "".join(f"\n- {check}" for check in with_advice(image, proof.failures))
        raise CheckFailed(f"this firmware is not safe to flash, so no image was written:{reasons}")
    publish(project, image)
    elf, binary, intel_hex = image_paths(project, image.board.name)
    published = vars(replace(image, elf=elf))
    return Build(**published, bin=binary, hex=intel_hex, tick=proof.tick, checks=proof.checks)


def examine(project: Project, target: str = "stm32") -> tuple[Image, Proof]:
    """The project's image and what the checks find, from the cache if they have seen it."""
    try:
        with progress("Building"):
            if not has_proofs(project):
                from mpptgen.sim.compiling import compile_ahead

                compile_ahead()
            vet_tracker(project)
            image = compile_bare(project) if target == "c" else compile_image(project)
            if proof := load_proof(project, image):
                return image, proof
            from mpptgen.pipeline.proving import prove  # it loads the simulator

            return image, save_proof(project, image, prove(project, image))
    except CheckFailed:
        withdraw(project)
        raise


def with_advice(image: Image, checks: Iterable[Check]) -> list[Check]:
    """A failure of edited C is more likely the edit's than the config's."""
    if not image.own_files:
        return list(checks)
    undo = f"Correct your version of {', '.join(image.own_files)}, or delete it."
    return [
        check if check.passed else check._replace(advice=f"{undo} {check.advice}".rstrip())
        for check in checks
    ]
