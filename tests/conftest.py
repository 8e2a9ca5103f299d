import dataclasses
import os
import shutil
import signal
from pathlib import Path
from types import SimpleNamespace

import pytest

from mpptgen.config import Config
from mpptgen.project import Project

# A shell's background job ignores Ctrl-C, and the programs that the tests stop would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

DATA_DIR = Path(os.environ.get("MPPTGEN_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def shared_data():
    if not DATA_DIR.is_dir():
        pytest.skip("the public data sets are absent: point MPPTGEN_DATA at them")
    return DATA_DIR


@pytest.fixture(scope="session")
def reference_project(tmp_path_factory):
    """The reference design, trained once. Tests that write files take `project`."""
    from mpptgen.training import current_model

    project = Project.from_config(Config(), tmp_path_factory.mktemp("reference"))
    current_model(project)
    return project


@pytest.fixture
def project(reference_project, tmp_path):
    build_dir = tmp_path / "build"
    build_dir.mkdir(exist_ok=True)
    shutil.copy(reference_project.build_dir / "model.json", build_dir)
    return dataclasses.replace(reference_project, build_dir=build_dir)


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    """Run a command line in this process, in the test's own folder."""
    from mpptgen.cli.main import run_command

    monkeypatch.chdir(tmp_path)

    def run(*args):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            run_command([str(arg) for arg in args])
        stdout, stderr = capsys.readouterr()
        return SimpleNamespace(exit_code=stop.value.code or 0, stdout=stdout, stderr=stderr)

    return run
