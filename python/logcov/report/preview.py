"""A video of what the method sees."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import repeat
from pathlib import Path

from logcov import video
from logcov.base import files
from logcov.base.clip import Clip
from logcov.base.errors import LogcovError
from logcov.base.labels import NO_SIGNAL
from logcov.base.text import printable
from logcov.base.times import TICKS_PER_SECOND
from logcov.bouts.recording import timeline
from logcov.learning.model import Model
from logcov.report.overlay import draw
from logcov.report.views import View, views
from logcov.segments.settings import Settings
from logcov.video.frames import Pixels

SUFFIXES = (".mp4", ".m4v", ".mov")


def write_preview(
    source: object,
    path: files.StrPath,
    method: Model | Settings | None = None,
    *,
    n_jobs: int | None = None,
    progress: Callable[[float], None] = lambda reached: None,
) -> None:
    """Write the selected pixels and their flow, or the silhouette, as an MP4 in real time.

    `method` is a model, whose labels are then shown too, or the settings that training would get.
    `progress` is given the time reached in the source.
    """
    clip = video.as_clip(source)
    model = method if isinstance(method, Model) else None
    settings = method.settings if isinstance(method, Model) else method or Settings()
    if Path(path).suffix.lower() not in SUFFIXES:
        raise LogcovError(f"{path}: a preview is an MP4 video, so its name must end in .mp4")
    files.refuse_overwriting([path], [clip.source, settings.background])
    captions = _captions(model, clip, n_jobs) if model else [(0.0, "")]
    seen = views(clip, settings.loaded(), model.descriptor if model else None, n_jobs)
    pictures = _pictures(seen, captions, progress)
    video.write_video(path, pictures, TICKS_PER_SECOND)


def _captions(model: Model, clip: Clip, n_jobs: int | None) -> list[tuple[float, str]]:
    """Return each bout's start, and what to write during it."""
    captions = []
    for bout in timeline(model, clip, n_jobs=n_jobs).bouts:
        name = f"{printable(bout.label):.36}"
        if not name.isascii():  # OpenCV may lack the letters, so the number must do.
            name = f"#{model.classes.index(bout.label) + 1} {name}"
        captions.append((bout.start, f"{name}  {bout.confidence:.0%}"))
    return captions


def _pictures(
    seen: Iterable[View], captions: Sequence[tuple[float, str]], progress: Callable[[float], None]
) -> Iterator[Pixels]:
    """Yield a picture for every tick: that of the view on show in the middle of the tick."""
    starts = [start for start, _ in captions[1:]]
    origin, written = None, 0
    for view in seen:
        origin = view.time if origin is None else origin
        due = max(1, round((view.end - origin) * TICKS_PER_SECOND)) - written
        if due > 0:
            _, caption = captions[bisect_right(starts, (view.time + view.end) / 2)]
            yield from repeat(draw(view, NO_SIGNAL if view.lost else caption), due)
            written += due
            progress(view.end)
