import importlib.util
import sys
from pathlib import Path

import pytest


@pytest.fixture
def harness(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr("os.environ", {})
    path = Path(__file__).parents[1] / "bench/harness.py"
    spec = importlib.util.spec_from_file_location("harness", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def test_a_missed_figure_fails_the_run_after_every_table_is_printed(harness, capsys):
    met, missed = harness.Figure("quick", "9×", "5×"), harness.Figure("slow", "2×", "5×", False)
    harness.report({"Fine": lambda: [met]})
    with pytest.raises(SystemExit, match="slow"):
        harness.report({"First": lambda: [missed], "Second": lambda: [met]})
    assert "## Second" in capsys.readouterr().out
