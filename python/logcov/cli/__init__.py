"""The command line: one module a command, whose function has the module's name.

A command imports what it needs inside its function, so that `--help` loads no heavy library.
"""

import atexit
import gc
import sys
from collections.abc import Sequence
from importlib import import_module

import typer

from logcov.base.errors import LogcovError
from logcov.cli.console import complain, printed_warnings, use_utf8_when_redirected
from logcov.cli.parsing import Command

COMMANDS = [
    "demo",
    "discover",
    "search",
    "label",
    "train",
    "predict",
    "evaluate",
    "track",
    "timeline",
    "watch",
    "summary",
    "score",
    "add",
    "remove",
    "convert",
    "preview",
    "describe",
    "info",
]

ABOUT = """Show it a few labelled clips, and it names the actions in new video.

\b
Examples:
  logcov demo
  logcov label recordings/*.mp4 --labels labels.csv
  logcov train clips/ -o model.logcov
  logcov predict model.logcov new.mp4
  logcov timeline model.logcov recording.mp4 -o bouts.csv
"""


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command and exit: 0 for success, 1 for bad input, 2 for bad usage, 130 for Ctrl-C."""
    arguments = sys.argv[1:] if arguments is None else arguments
    use_utf8_when_redirected()
    atexit.register(gc.freeze)  # Python's last searches for cycles take a tenth of a short run.
    try:
        with printed_warnings():
            _application(arguments)(arguments, prog_name="logcov")
    except LogcovError as error:
        complain(error)
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else error)
    except MemoryError:
        complain("out of memory")
    sys.exit(1)


def _application(arguments: Sequence[str]) -> typer.Typer:
    application = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    application.callback(help=ABOUT)(lambda: None)
    # Building a command's options takes time, so build only the one that runs.
    for name in [name for name in COMMANDS if name in arguments[:1]] or COMMANDS:
        application.command(name, cls=Command)(getattr(import_module(f"logcov.cli.{name}"), name))
    return application
