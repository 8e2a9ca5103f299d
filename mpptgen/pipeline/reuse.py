"""Results of slow simulations, kept by a hash of all that they depend on."""

import hashlib
import pickle
from collections.abc import Callable
from typing import TypeVar, cast

from platformdirs import user_cache_path

from mpptgen._support.files import write_atomic
from mpptgen._support.fingerprint import package_fingerprint
from mpptgen.project import Project

Found = TypeVar("Found")
MOST_KEPT = 250  # about ten runs


class Results:
    def __init__(self, project: Project) -> None:
        # Not in the project: a pickle can run code, and a project may come from anyone.
        place = hashlib.sha256(bytes(project.build_dir.resolve())).hexdigest()[:32]
        self.folder = user_cache_path("mpptgen") / "results" / place
        self._design = repr(
            (package_fingerprint(), project.config.model_dump_json(), project.panel)
        )

    def reused(self, job: Callable[[], Found], *inputs: object) -> Found:
        """What `job` returns. The `repr` of `inputs` is all that it needs, but the design."""
        digest = hashlib.sha256((self._design + repr(inputs)).encode())
        path = self.folder / f"{digest.hexdigest()[:32]}.pickle"
        try:
            return cast(Found, pickle.loads(path.read_bytes()))
        except Exception:  # missing, or damaged in any way
            found = job()
        write_atomic(path, pickle.dumps(found))
        return found

    def prune(self) -> None:
        paths = sorted(self.folder.glob("*.pickle"), key=lambda path: -path.stat().st_mtime)
        for path in paths[MOST_KEPT:]:
            path.unlink(missing_ok=True)
