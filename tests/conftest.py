import importlib.util
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

from logcov import _core, cli
from timelines import clock

SHARED = Path(__file__).resolve().parents[2] / "shared"

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=40,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],  # It goes by the wall clock.
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real video, which is not part of the project."""
    if not (SHARED / "data").is_dir():
        pytest.skip("../shared/data is not there")
    return SHARED / "data"


@pytest.fixture(scope="session")
def baseline(data):
    """The method in plain NumPy: an independent answer."""
    spec = importlib.util.spec_from_file_location("baseline", SHARED / "baseline.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture(params=_core.available_paths())
def vector_path(request):
    """Run the test once on each instruction set."""
    before = _core.active_path()
    _core.use_path(request.param)
    yield request.param
    _core.use_path(before)


@pytest.fixture
def steady_clock(monkeypatch):
    """Keep this machine's stalls from live sources, which would take them for their own."""
    clock.install(monkeypatch.setattr)


@pytest.fixture
def run(capsys):
    """Run the command line in this process, and give its .status, .out and .err."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stopped:
            cli.main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=stopped.value.code, out=out, err=err)

    return run
