"""A labelled clip as a table or a folder gives it, and what was found wrong on the way."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from logcov.base.clip import Crop
from logcov.base.errors import LogcovError
from logcov.base.text import printable

MAX_PROBLEMS = 1000


@dataclass(frozen=True)
class Row:
    number: int  # as a spreadsheet counts its rows; 0 for a clip in a class folder
    video: str
    label: str
    start: float | None = None
    end: float | None = None
    group: str | None = None
    crop: Crop | None = None
    fps: float | None = None
    frames: tuple[int | None, int | None] = (None, None)  # start_frame and end_frame

    @property
    def place(self) -> str:
        return f"row {self.number}" if self.number else self.video


class Findings:
    """Problems, which stop the reading once all are known, and notes, which do not."""

    def __init__(self, source: object, listener: Callable[[str], object]) -> None:
        self.source = printable(source)
        self.problems: list[tuple[int, str]] = []
        self._listener = listener

    def problem(self, number: int, cause: object) -> None:
        self.problems.append((number, _located(number, cause)))
        if len(self.problems) >= MAX_PROBLEMS:
            self.stop_if_any()

    def note(self, number: int, remark: str) -> None:
        self._listener(f"{self.source}: {_located(number, remark)}")

    @contextmanager
    def at(self, number: int) -> Iterator[None]:
        """Record a `LogcovError` from the block as this row's problem, and go on after it."""
        try:
            yield
        except LogcovError as error:
            self.problem(number, error)

    def sound(self, rows: list[Row]) -> list[Row]:
        """The rows with no problem so far: one mistake should give one message."""
        faulty = {number for number, _ in self.problems if number}
        return [row for row in rows if row.number not in faulty]

    def stop_if_any(self) -> None:
        lines = [line for _, line in sorted(self.problems, key=lambda problem: problem[0])]
        if len(lines) == 1:
            raise LogcovError(f"{self.source}: {lines[0]}")
        if lines:
            count = f"at least {len(lines)}" if len(lines) >= MAX_PROBLEMS else len(lines)
            raise LogcovError("\n  ".join([f"{self.source} has {count} problems:", *lines]))


def _located(number: int, text: object) -> str:
    return printable(f"row {number}: {text}" if number else text)
