"""LABELS.csv, which is the only record of the marks, and which others may edit meanwhile.

A change is made to the file as it is at that moment, cell by cell. So it keeps other people's
rows, columns and notes, and is refused if it would undo what they did.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import RLock

import msgspec

from logcov.app.grid import Grid
from logcov.app.views import view_key
from logcov.base import files, sheets
from logcov.base.errors import LogcovError
from logcov.base.text import protect
from logcov.datasets import read_table
from logcov.formats import Annotation

SLIVER = 2e-3  # Seconds that neighbours may share, as in the page.
TOO_SHORT, STILL = REASONS = "it is too short to describe", "it has no motion to learn from"
_ENDLESS = 1e9  # The end of a row that gives none, in a video that is not open here.


class Mark(msgspec.Struct, frozen=True):
    view: str
    start: float
    end: float
    label: str

    def shared(self, other: "Mark") -> float:
        both = min(self.end, other.end) - max(self.start, other.start)
        return both if self.view == other.view else 0


@dataclass(frozen=True)
class Row:
    mark: Mark
    annotation: Annotation
    reason: str  # why it is left out of training


class LabelFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.lengths: dict[str, float] = {}  # of the views that are open
        self._lock = RLock()
        self._content: bytes | None = None
        self._rows: list[Row] = []
        self._deleted: dict[Mark, list[tuple[str, str]]] = {}  # so that undoing restores the notes

    def open_views(self, lengths: Mapping[str, float]) -> None:
        with self._lock:
            self.lengths, self._content = dict(lengths), None

    def rows(self) -> list[Row]:
        """Return the rows as they are on disk. It is the same list until the file changes."""
        with self._lock:
            if (content := self._bytes()) != self._content:
                self._rows, self._content = self._parse(self.path) if content else [], content
            return self._rows

    def change(
        self, remove: Sequence[Mark], add: Sequence[Mark], cells: Callable[[Mark], dict[str, str]]
    ) -> None:
        """Replace marks. `cells` gives those of a row that follows from no other."""
        with self._lock, files.locked(self.path):
            rows, grid, wanted = self.rows(), Grid(self.path), set(remove)
            gone = {row.mark: grid.rows[row.annotation.row] for row in rows if row.mark in wanted}
            kept = [row.mark for row in rows if row.mark not in wanted]
            places = {(mark.view, mark.start, mark.end): mark for mark in gone}
            moved = [mark for mark in add if (mark.view, mark.start, mark.end) not in places]
            if len(gone) < len(wanted) or any(a.shared(b) > SLIVER for a in moved for b in kept):
                raise LogcovError(
                    f"Those marks were changed in another tab or in {self.path.name}. "
                    "They are now shown as they are there, and your change was not made"
                )
            heirs: dict[Mark | None, list[list[str]]] = {}
            for mark in add:
                old = places.get((mark.view, mark.start, mark.end)) or max(
                    (each for each in gone if mark.shared(each) > 0), key=mark.shared, default=None
                )
                if mark in self._deleted and (old is None or len(add) > len(remove)):
                    before = dict(self._deleted[mark])
                    row = [before.get(heading, "") for heading in grid.header]
                else:
                    row = _row_for(mark, old, gone[old] if old else cells(mark), grid)
                heirs.setdefault(old, []).append(row)
            self._deleted |= {
                m: list(zip(grid.header, row, strict=False)) for m, row in gone.items()
            }
            # A changed row keeps its place, and new rows go last.
            marks: dict[object, Mark] = {row.annotation.row: row.mark for row in rows}
            ordered = [
                heir
                for number, row in grid.rows.items()
                for heir in (heirs.pop(marks[number], []) if marks.get(number) in gone else [row])
            ]
            grid.rows = dict(enumerate(ordered + heirs.get(None, [])))
            self._write(grid)

    def leave_out(self, reasons: Mapping[Mark, str]) -> None:
        """Say which marks cannot be examples, so that `train` skips them. Others' reasons stay."""

        def stale(rows: list[Row]) -> list[Row]:
            mine = (row for row in rows if row.reason in ("", *REASONS))
            return [row for row in mine if reasons.get(row.mark, row.reason) != row.reason]

        if not stale(self.rows()):
            return
        with self._lock, files.locked(self.path):
            rows, grid = self.rows(), Grid(self.path)
            for cells in grid.rows.values():  # Readers heed `left_out` only beside a status.
                grid.set(cells, "status", grid.get(cells, "status") or "marked")
            for row in stale(rows):
                grid.set(grid.rows[row.annotation.row], "left_out", reasons[row.mark])
            self._write(grid)

    def _write(self, grid: Grid) -> None:
        content = grid.text().encode(errors="backslashreplace")
        with files.whole(self.path) as temporary:
            temporary.write_bytes(content)
            try:
                rows = self._parse(temporary)  # What cannot be read back must not be kept.
            except LogcovError as error:
                raise LogcovError(str(error).replace(str(temporary), self.path.name)) from None
            if self._bytes() != self._content:
                raise LogcovError(f"{self.path.name} was being saved by another program. Try again")
        self._rows, self._content = rows, content

    def _bytes(self) -> bytes:
        return sheets.read_bytes(self.path) if self.path.exists() else b""

    def _parse(self, path: Path) -> list[Row]:
        grid, rows = Grid(path), []
        for each in read_table(path, note=lambda _: None) if grid.rows else []:
            cells, view = grid.rows[each.row], view_key(each.video, each)
            status = grid.get(cells, "status")
            if status == "predicted" or (each.confidence is not None and not status):
                raise LogcovError(
                    f"{path}: row {each.row} is a model's guess, and would pass for a mark of "
                    "yours. Give a table that holds only marks, or a new name"
                )
            end = self.lengths.get(view, _ENDLESS) if each.end is None else each.end
            mark = Mark(view, each.start or 0.0, end, each.label)
            rows.append(Row(mark, each, grid.get(cells, "left_out")))
        return rows


def _row_for(
    mark: Mark, old: Mark | None, cells: list[str] | dict[str, str], grid: Grid
) -> list[str]:
    """Return a new row, or a copy of the old one in which only what has changed is written."""
    row = [*cells] if isinstance(cells, list) else []
    texts = {
        "label": protect(mark.label),
        "start": grid.time(mark.start),
        "end": grid.time(mark.end),
    }
    if isinstance(cells, dict):
        texts |= cells
    for part, text in texts.items():
        if not old or getattr(old, part) != getattr(mark, part):
            grid.set(row, part, text)
    if (
        old
        and old.end - old.start != mark.end - mark.start
        and grid.get(row, "left_out") in REASONS
    ):
        grid.set(row, "left_out", "")
    if "status" in grid.columns:
        grid.set(row, "status", grid.get(row, "status") or "marked")
    return row
