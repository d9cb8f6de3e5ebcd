"""Results to standard output; messages and progress to standard error.

Nothing here reads text as markup, and no control character in it reaches the terminal.
"""

import io
import json
import sys
import unicodedata
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO

from logcov.base.text import printable

_MOST_RATES_NAMED = 3  # A judgement: enough to show which kind of source is meant.


def use_utf8_when_redirected() -> None:
    """Windows would give a file or a pipe the local code page, which lacks most letters."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def show(line: object = "") -> None:
    """Print one line of the result."""
    _write(printable(line), sys.stdout)


def show_json(value: object, indent: int | None = 2) -> None:
    """Print the result as JSON, on one line if `indent` is None."""
    _write(json.dumps(value, indent=indent, allow_nan=False), sys.stdout)


def show_csv(text: str) -> None:
    """Print a table. Its byte-order mark is for a spreadsheet, and not for a terminal."""
    for line in (text.removeprefix("\ufeff") if sys.stdout.isatty() else text).split("\n")[:-1]:
        show(line)


def show_table(rows: Sequence[Sequence[object]], text_columns: int = 1) -> None:
    """Print aligned columns: the first `text_columns` to the left, and the others to the right."""
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
        padded = [
            cell + gap if column < text_columns else gap + cell
            for column, (cell, gap) in enumerate(zip(row, gaps, strict=True))
        ]
        show("  ".join(padded).rstrip())


def say(message: object) -> None:
    """Print a message, which may have several lines."""
    _write("\n".join(map(printable, str(message).split("\n"))), sys.stderr)


def complain(error: object) -> None:
    say(f"error: {error}")


@contextmanager
def printed_warnings() -> Iterator[None]:
    """Print each warning as a line. Those of a thousand clips with no rate must not hide others."""
    assumed = 0

    def print_one(
        message: Warning | str, category: type[Warning], *_: object, **__: object
    ) -> None:
        nonlocal assumed
        of_rate = category.__name__ == "AssumedRateWarning"  # Its module is slow to import.
        assumed += of_rate
        if not of_rate or assumed <= _MOST_RATES_NAMED:
            say(f"warning: {message}")

    with warnings.catch_warnings():
        warnings.showwarning = print_one
        try:
            yield
        finally:
            if (more := assumed - _MOST_RATES_NAMED) > 0:
                say(f"warning: the same frame rate is assumed for {more} more, for want of --fps")


@contextmanager
def progress(doing: str) -> Iterator[Callable[..., None]]:
    """Give a function `(done, total[, doing])` that moves a bar, which only a terminal shows."""
    if not sys.stderr.isatty():
        yield lambda *_: None
        return

    from rich import progress as bars
    from rich.console import Console

    with bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn(),
        console=Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as display:
        task = display.add_task(printable(doing), total=None)
        yield lambda done, total, doing=doing: display.update(
            task, completed=done, total=total, description=printable(doing)
        )


def _write(text: str, stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


def _width(text: str) -> int:
    """The terminal columns that `text` fills."""
    shown = (character for character in text if not unicodedata.combining(character))
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in shown)
