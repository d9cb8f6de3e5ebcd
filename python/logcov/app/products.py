"""What a sitting saves beside its labels: the model, and the corrected timeline."""

import hashlib
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from threading import Lock

from logcov import formats
from logcov.app.label_file import SLIVER, Mark
from logcov.app.sitting import Sitting
from logcov.base import files
from logcov.base.clip import source_name
from logcov.base.errors import LogcovError
from logcov.bouts.timeline import Bout
from logcov.datasets import read_dataset
from logcov.learning import model_file
from logcov.learning.model import Model
from logcov.segments.settings import Settings


class Products:
    """A file is replaced only if this sitting wrote it, and nobody has changed it since."""

    def __init__(self, sitting: Sitting) -> None:
        self._sitting, self._lock = sitting, Lock()
        self._written: dict[Path, bytes] = {}

    def model(self) -> str:
        """Train on the whole table, as `logcov train` or, with a model, `logcov add` would."""
        sitting, notes = self._sitting, list[str]()
        if not sitting.labels.rows():
            raise LogcovError("Mark some bouts first")
        if sitting.teacher:  # A mark that was left out may have become part of a still class.
            sitting.labels.leave_out(sitting.teacher.obstacles(sitting.labels.rows()))
        data = read_dataset(sitting.labels.path, note=notes.append)
        given, jobs = (data.clips, data.labels, data.groups), sitting.n_jobs
        if sitting.model:
            model = replace(sitting.model.added(*given, n_jobs=jobs, skip_short=True), path=None)
        else:
            settings = sitting.teacher.index.settings if sitting.teacher else Settings()
            model = Model.train(*given, settings, n_jobs=jobs, skip_short=True)
        path = self._save("logcov", lambda path: model_file.save(model, path))
        learnt = f"{len(model.examples)} clips in {len(model.classes)} classes"
        return " ".join(f"{line}." for line in [f"Saved {path}: {learnt}", *notes, *model.notes])

    def timeline(self) -> str:
        """Write the marks over the guesses. The column `status` tells them apart."""
        sitting = self._sitting
        teacher, marked, rows = sitting.teacher, sitting.labels.rows(), []
        if not (teacher and teacher.whole):
            raise LogcovError("The recordings have not all been read yet")
        timelines, unread = [], teacher.unread
        for place, view in enumerate(teacher.views):
            if view in unread:
                continue
            if not (guessed := teacher.timeline(place, marked)):
                raise LogcovError("Mark two labels first, so that the model can tell the rest")
            marks = [row.mark for row in marked if row.mark.view == view.key]
            bouts = sorted(_corrected(guessed.bouts, marks), key=lambda each: each[0].start)
            rows += [status for _, status in bouts]
            own = {"source": source_name(view.clip), "tracks": view.clip.tracks}
            timelines.append(replace(guessed, bouts=[bout for bout, _ in bouts], **own))
        table = formats.bout_rows(timelines, sitting.labels.path.parent)
        text = formats.csv_text([row | {"status": s} for row, s in zip(table, rows, strict=True)])

        def write(path: Path) -> None:
            with files.whole(path) as temporary:
                temporary.write_bytes(text.encode(errors="backslashreplace"))

        names = dict.fromkeys(source_name(view.clip) for view in unread)
        lacking = "".join(f" It lacks {name}, which could not be read." for name in names)
        return f"Saved {self._save('timeline.csv', write)}: {len(table)} bouts.{lacking}"

    def _save(self, suffix: str, write: Callable[[Path], object]) -> Path:
        with self._lock:
            names = (self._sitting.beside(f"{n}.{suffix}" if n > 1 else suffix) for n in count(1))
            path = next(name for name in names if self._is_free(name))
            write(path)
            self._written[path] = _digest(path)
        return path

    def _is_free(self, path: Path) -> bool:
        if path in self._written and path.is_file():
            return _digest(path) == self._written[path]
        return not (path.exists() or path.is_symlink())


def _corrected(guesses: Sequence[Bout], marks: Sequence[Mark]) -> Iterator[tuple[Bout, str]]:
    """Yield each mark, and what is left of the guesses between them."""
    reached, ends = 0.0, [guess.end for guess in guesses]

    def guessed(start: float, end: float) -> Iterator[tuple[Bout, str]]:
        for guess in guesses[bisect_right(ends, start) : bisect_right(ends, end) + 1]:
            rest = replace(guess, start=max(guess.start, start), end=min(guess.end, end))
            if rest.duration > SLIVER:
                yield rest, "predicted"

    for mark in sorted(marks, key=lambda mark: mark.start):
        yield from guessed(reached, mark.start)
        if mark.end > reached:
            yield Bout(max(mark.start, reached), mark.end, mark.label, 1.0), "marked"
            reached = mark.end
    yield from guessed(reached, ends[-1])


def _digest(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes()).digest()
