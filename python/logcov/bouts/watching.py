"""The bouts of a live feed."""

from collections.abc import Iterator

from logcov.base.errors import LogcovError
from logcov.bouts.finder import checked_min_bout
from logcov.bouts.stream import Stream
from logcov.bouts.timeline import Bout
from logcov.learning.model import Model
from logcov.video.live import Feed


def watch(model: Model, feed: Feed, min_bout: float | None, n_jobs: int | None) -> Iterator[Bout]:
    """Yield each bout as it becomes final, and the open ones when the feed ends or fails."""
    min_bout = checked_min_bout(min_bout)
    stream, lost, failure = None, False, None
    try:
        for item in feed:
            stream = stream or Stream(model, feed.fps, min_bout=min_bout, n_jobs=n_jobs)
            lost = item is None
            yield from stream.lose_signal() if item is None else stream.push(item[1], item[0])
    except LogcovError as error:
        failure = error
    if stream is not None:
        yield from stream.close(feed.now() if lost else None)
    if failure is not None:
        raise failure
