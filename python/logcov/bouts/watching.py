"""The bouts of a live feed."""

from collections.abc import Iterator

from logcov.base.clip import Crop
from logcov.base.errors import LogcovError
from logcov.bouts.finder import checked_min_bout
from logcov.bouts.stream import Stream
from logcov.bouts.timeline import Bout
from logcov.learning.model import Model
from logcov.video.frames import Loss
from logcov.video.live import Feed


def watch(
    model: Model, feed: Feed, min_bout: float | None, crop: Crop | None, n_jobs: int | None
) -> Iterator[Bout]:
    """Yield each bout as it becomes final, and the open ones when the feed ends or fails."""
    min_bout = checked_min_bout(min_bout)
    stream, failure = None, None
    try:
        for time, picture in feed:
            stream = stream or Stream(model, feed.fps, min_bout=min_bout, crop=crop, n_jobs=n_jobs)
            lost = isinstance(picture, Loss)
            yield from stream.lose_signal() if lost else stream.push(picture, time)
    except LogcovError as error:
        failure = error
    if stream is not None:
        yield from stream.close(feed.end)
    if failure is not None:
        raise failure
