"""What all the commands share."""

import os
import pty
import subprocess
import sys

import pytest

import logcov
from logcov import _core
from logcov.cli import COMMANDS
from logcov.cli.console import show_table


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(run, command):
    result = run(command, "--help")
    assert result.status == 0
    assert f"logcov {command}" in result.out.partition("Examples:")[2]


def test_help_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "logcov", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "typer" in imported and all(name in result.stdout for name in COMMANDS)
    assert not imported & {"numpy", "sklearn", "scipy", "cv2", "matplotlib", "av"}


def test_info_names_the_version_and_the_vector_path(run, vector_path):
    assert run("info").out == f"logcov {logcov.__version__}\nVector path: {_core.active_path()}\n"


def test_a_failure_is_one_line_in_which_a_name_stays_text(run):
    result = run("info", "[bold]\x1b[2J.logcov")
    assert (result.status, result.out) == (1, "")
    assert result.err.startswith(r"error: [bold]\x1b[2J.logcov: ")
    assert result.err.count("\n") == 1


def test_bad_usage_exits_with_2(run):
    result = run("train", "clips", "more\x1b[2J", "-o", "model")
    assert result.status == 2 and "more" in result.err and "\x1b" not in result.err


@pytest.mark.parametrize(
    "arguments",
    [
        ["train", "clips", "-o", "m", "--crop", "0,0,9,9", "--crop=9,0,9,9"],
        ["train", "clips", "-o", "m", "--output", "n"],
        ["preview", "a.mp4", "-o", "b.mp4", "--start", 1, "--start", 2],
        ["predict", "m", "a.mp4", "-j1", "--n-jobs", 2],
    ],
)
def test_a_second_value_is_refused_and_never_dropped(run, arguments):
    result = run(*arguments)
    assert result.status == 2 and "is given 2 times, but takes one value" in result.err


def test_columns_align_with_wide_letters(capsys):
    show_table([("歩く", 1), ("a\tb", 100)])
    assert capsys.readouterr().out == "歩く    1\na\\tb  100\n"


def test_the_bar_goes_to_a_terminal_and_results_stay_on_standard_output():
    script = (
        "from logcov.cli.console import *\n"
        "with progress('[red]x') as advance: advance(1, 2); show('result'); say('[b]note')"
    )
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    out = subprocess.check_output([sys.executable, "-c", script], stderr=theirs, env=environment)
    os.write(theirs, b"the end")  # A terminal hands its text over in parts, in its own time.
    terminal = b""
    while not terminal.endswith(b"the end"):
        terminal += os.read(ours, 65536)
    os.close(ours)
    os.close(theirs)
    assert out == b"result\n"
    assert b"[red]x" in terminal and b"50%" in terminal and b"[b]note" in terminal
