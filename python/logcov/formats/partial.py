"""The bouts found so far, kept on disk so that even a kill does not lose them."""

from collections.abc import Iterable
from pathlib import Path

from logcov.bouts.timeline import Bout
from logcov.formats.outputs import COLUMNS, bout_row, csv_line


class PartialFile:
    """OUT.partial.csv for the output OUT, if there is one. It begins with the first bout."""

    def __init__(self, output: Path | None) -> None:
        self.path = output.with_suffix(".partial.csv") if output else None
        self.begun = False

    def add(self, video: str, bouts: Iterable[Bout]) -> None:
        records = [bout_row(video, bout).values() for bout in bouts]
        if self.path is None or not records:
            return
        lines = [csv_line(record) for record in (records if self.begun else [COLUMNS, *records])]
        with self.path.open("ab" if self.begun else "wb") as file:
            file.write("".join(f"{line}\n" for line in lines).encode(errors="backslashreplace"))
        self.begun = True

    def discard(self) -> None:
        """Remove the table, and so any that an earlier run left, once the result is whole."""
        if self.path is not None:
            self.path.unlink(missing_ok=True)
        self.begun = False
