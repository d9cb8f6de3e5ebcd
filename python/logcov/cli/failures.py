"""A batch goes on past a bad file, and fails at the end."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import typer

from logcov.base.errors import LogcovError
from logcov.cli.console import complain

Source = TypeVar("Source")
Result = TypeVar("Result")


class Failures:
    def __init__(self) -> None:
        self.count = 0

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Report a `LogcovError` from the block, and go on after it."""
        try:
            yield
        except LogcovError as error:
            complain(error)
            self.count += 1

    def successes(
        self, sources: Sequence[Source], results: Sequence[Result | LogcovError]
    ) -> Iterator[tuple[Source, Result]]:
        """Pair the sources with their results, and report the results that are errors."""
        for source, result in zip(sources, results, strict=True):
            if isinstance(result, LogcovError):
                complain(result)
                self.count += 1
            else:
                yield source, result

    def finish(self) -> None:
        """Exit with status 1 if an attempt failed. Call it once the results are written."""
        if self.count:
            raise typer.Exit(1)
