"""One sitting: the views, their labels' file, and the work that goes on in the background."""

from collections.abc import Sequence
from concurrent.futures import CancelledError
from functools import partial
from pathlib import Path
from threading import Event, Thread
from typing import Any

from logcov.actors.regions import read_arenas
from logcov.actors.tracking import track
from logcov.app.label_file import LabelFile, Mark
from logcov.app.pieces import PLAIN_PIXELS, ZOOMED_PIXELS, Pieces
from logcov.app.teacher import Teacher, teach
from logcov.app.views import Film, View, at_marked_rate, rows_of, tracks_path, views_of
from logcov.base.clip import Clip, source_name
from logcov.base.errors import LogcovError
from logcov.base.labels import RESERVED
from logcov.datasets.checks import folded
from logcov.formats import name_from
from logcov.formats.table import cell_text
from logcov.learning.model import Model


class Sitting:
    """`cast` has `actors`, `arenas` or `tracks`, or nothing. `scratch` is for video."""

    def __init__(
        self,
        clips: Sequence[Clip],
        labels: Path,
        scratch: Path,
        cast: dict[str, Any],
        model: Model | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.labels, self.model, self.n_jobs = LabelFile(labels), model, n_jobs
        self._scratch, self._stop, self._thread = scratch, Event(), Thread()
        marked, crop = self._marked(), model.settings.crop if model else None
        self.films = [Film.of(at_marked_rate(clip, marked).within(crop)) for clip in clips]
        if not cast and self.beside("arenas.csv").exists():
            # Drawn arenas must not hide marks that were made without them.
            arenas = read_arenas(self.beside("arenas.csv"))
            own = [row for film in self.films for row in rows_of(film.clip, marked)]
            if not own or any(row.crop in arenas.values() for row in own):
                cast = {"arenas": arenas}
        self.layout = 0  # Counts the times that the views have changed.
        self.recast(cast)

    def beside(self, suffix: str) -> Path:
        return self.labels.path.with_name(f"{self.labels.path.stem}.{suffix}")

    def recast(self, cast: dict[str, Any]) -> None:
        """Begin again with other actors."""
        views = self._views(cast)
        self.close()
        self.teacher: Teacher | None = None
        self.doing, self.share, self.problem = "Reading the recordings", 0.0, ""
        self.tracking = "actors" in cast
        self._show(views)
        self._stop = Event()
        self._thread = Thread(target=self._work, args=[cast])
        self._thread.start()

    def close(self) -> None:
        self._stop.set()
        if self._thread.is_alive():
            self._thread.join()

    def change(self, remove: Sequence[Mark], add: Sequence[Mark]) -> None:
        if self.tracking:
            raise LogcovError("The actors are still being found. Marking can start after that")
        places = {(mark.view, mark.start, mark.end) for mark in remove}
        for mark in add:
            if folded(mark.label) in ("", *RESERVED):
                raise LogcovError(f"{mark.label!r} cannot be a label")
            if (mark.view, mark.start, mark.end) not in places:
                length = self.labels.lengths.get(mark.view, -1)
                ends = [length, *(each.end for each in remove if each.view == mark.view)]
                if length < 0 or not 0 <= mark.start < mark.end <= max(ends):
                    raise LogcovError("That mark is not within these recordings")
        self.labels.change(remove, add, self._cells)

    def _cells(self, mark: Mark) -> dict[str, str]:
        """Return the cells that say whose mark it is. Each actor of each film is a group."""
        clip = next(view.clip for view in self.views if view.key == mark.view)
        folder, rows = self.labels.path.parent, self.labels.rows()
        video = name_from(folder, source_name(clip))
        own = (row.annotation.group for row in rows if row.mark.view == mark.view)
        group = next(own, " ".join(filter(None, [video, clip.actor])))
        cells = {
            "video": video,
            # Either every row has a group, or none has.
            "group": group if not rows or any(row.annotation.group for row in rows) else None,
            "actor": clip.actor,
            "tracks": clip.tracks and name_from(folder, str(clip.tracks)),
            "crop": clip.crop,
            "fps": clip.fps,
        }
        return {part: cell_text(value) for part, value in cells.items()}

    def _marked(self) -> list[Any]:
        return [row.annotation for row in self.labels.rows()]

    def _views(self, cast: dict[str, Any]) -> list[View]:
        return [view for film in self.films for view in views_of(film, cast, self._marked())]

    def _show(self, views: list[View]) -> None:
        zoomed = {
            view.film for view in views if view.tracks or view.clip.crop != view.film.clip.crop
        }
        self.pieces = [
            Pieces(film, ZOOMED_PIXELS if film in zoomed else PLAIN_PIXELS, self._scratch)
            for film in self.films
        ]
        self.labels.open_views({view.key: view.film.duration for view in views})
        self.views, self.layout = views, self.layout + 1

    def _work(self, cast: dict[str, Any]) -> None:
        try:
            if self.tracking:
                self._show(
                    [view for film in self.films for view in self._tracked(film, cast["actors"])]
                )
                self.tracking = False
            self.doing, self.share = "Reading the recordings", 0.0
            # A model may describe in its own way, and so has an index of its own.
            way = f".{self.model.checksum.hex()[:8]}" if self.model and self.model.checksum else ""
            keep = self.labels.path.with_name(f".{self.labels.path.name}{way}.index")
            options = {"n_jobs": self.n_jobs, "progress": self._progress, "skip": self._skip}
            teach(self.views, self.labels.rows(), self.model, self._adopt, keep, **options)
            self.doing = ""
            for pieces in self.pieces:
                pieces.make_all(self._stop)
        except CancelledError:
            pass
        except Exception as error:
            self.doing, self.problem = "", self.problem + str(error)
            if not isinstance(error, LogcovError):
                raise

    def _tracked(self, film: Film, actors: int | str) -> list[View]:
        """Marks name the tracks that they were made on, so those are used again if they fit."""
        marked = [view for view in views_of(film, {}, self._marked()) if view.tracks]
        if marked and actors in ("auto", len(marked)):
            return marked
        if not (path := tracks_path(film, actors, self.labels.path)).exists():
            self.doing = f"Finding the actors in {Path(source_name(film.clip)).name}"
            progress = partial(self._progress, total=film.duration)
            track(film.clip, actors, n_jobs=self.n_jobs, progress=progress).save(path)
        return views_of(film, {"tracks": str(path)}, [])

    def _skip(self, error: LogcovError) -> None:
        self.problem += f"Left out {error}. "

    def _adopt(self, teacher: Teacher) -> None:
        self.teacher = teacher

    def _progress(self, done: float, total: float | None) -> None:
        if self._stop.is_set():
            raise CancelledError
        self.share = done / total if total else 0.0
