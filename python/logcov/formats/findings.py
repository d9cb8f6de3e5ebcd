"""What was found wrong with a table or a folder, so that one message can list it all."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from logcov.base import sheets
from logcov.base.errors import LogcovError
from logcov.base.text import printable
from logcov.formats.annotation import Annotation

MAX_PROBLEMS = 1000  # a judgement: nobody reads further


class Findings:
    """Problems, which stop the reading once all are known, and notes, which do not."""

    def __init__(self, source: object, listener: Callable[[str], object]) -> None:
        self.source = printable(source)
        self.problems: list[tuple[int, str]] = []
        self._listener = listener
        self._names: list[str] = []

    def name(self, place: str) -> int:
        """Return a number that stands for a place in a file that has no rows."""
        if len(self._names) >= sheets.MAX_ROWS:
            raise sheets.too_many(sheets.MAX_ROWS, "events")
        self._names.append(place)
        return len(self._names)

    def place(self, mark: Annotation) -> str:
        return self._row(mark.row) if mark.row else mark.video

    def problem(self, number: int, cause: object) -> None:
        self.problems.append((number, self._located(number, cause)))
        if len(self.problems) >= MAX_PROBLEMS:
            self.stop_if_any()

    def note(self, number: int, remark: str) -> None:
        self._listener(f"{self.source}: {self._located(number, remark)}")

    @contextmanager
    def at(self, number: int) -> Iterator[None]:
        """Record a `LogcovError` from the block as this row's problem, and go on after it."""
        try:
            yield
        except LogcovError as error:
            self.problem(number, error)

    def sound(self, marks: list[Annotation]) -> list[Annotation]:
        """The marks with no problem so far: one mistake should give one message."""
        faulty = {number for number, _ in self.problems if number}
        return [mark for mark in marks if mark.row not in faulty]

    def stop_if_any(self) -> None:
        lines = [line for _, line in sorted(self.problems, key=lambda problem: problem[0])]
        if len(lines) == 1:
            raise LogcovError(f"{self.source}: {lines[0]}")
        if lines:
            count = f"at least {len(lines)}" if len(lines) >= MAX_PROBLEMS else len(lines)
            raise LogcovError("\n  ".join([f"{self.source} has {count} problems:", *lines]))

    def _row(self, number: int) -> str:
        return self._names[number - 1] if self._names else f"row {number}"

    def _located(self, number: int, text: object) -> str:
        return printable(f"{self._row(number)}: {text}" if number else text)
