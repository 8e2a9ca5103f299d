"""What is known of each image, kept in build/proofs/ by a hash of all that it depends on."""

import hashlib
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from mpptgen._support.files import write_atomic
from mpptgen.checks.verdict import Check, Finding, TickProfile, blocking
from mpptgen.project import Project
from mpptgen.toolchain.image import Image


@dataclass(frozen=True)
class Proof:
    tick: TickProfile
    checks: list[Check]
    faults: list[Finding]
    corners: list[Finding]
    runs: dict[str, list[Check]] = field(default_factory=dict)  # what failed, by command line

    @property
    def failures(self) -> list[Check]:
        """Why the image must not be flashed, by the build's checks or by those of any `run`."""
        later = (check for failed in self.runs.values() for check in failed)
        return list({check.name: check for check in (*later, *blocking(self.checks))}.values())


_PROOF = TypeAdapter(Proof)
_FOLDER = "proofs"


def has_proofs(project: Project) -> bool:
    return (project.build_dir / _FOLDER).exists()


def load_proof(project: Project, image: Image) -> Proof | None:
    try:
        return _PROOF.validate_json(_path(project, image).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def save_proof(project: Project, image: Image, proof: Proof) -> Proof:
    write_atomic(_path(project, image), _PROOF.dump_json(proof))
    return proof


def _path(project: Project, image: Image) -> Path:
    design = repr((project.config.model_dump_json(), project.panel))
    digest = hashlib.sha256(image.binary + design.encode())
    for package in ("mpptgen.checks", "mpptgen.sim"):  # found, but not imported: that takes long
        spec = find_spec(package)
        assert spec and spec.origin
        for path in sorted(Path(spec.origin).parent.rglob("*.py")):
            digest.update(path.read_bytes())
    return project.build_dir / _FOLDER / f"{digest.hexdigest()[:32]}.json"
