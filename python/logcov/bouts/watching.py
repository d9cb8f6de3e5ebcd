"""The bouts of a live feed."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any, Literal, NamedTuple

from logcov.base.errors import LogcovError
from logcov.base.labels import NO_SIGNAL
from logcov.bouts.finder import checked_min_bout
from logcov.bouts.onsets import Onsets
from logcov.bouts.stream import Stream
from logcov.bouts.timeline import Bout
from logcov.learning.model import Model
from logcov.video.frames import Loss
from logcov.video.live import Feed


class Event(NamedTuple):
    kind: Literal["start", "end"]
    bout: Bout
    """For a start, the best guess so far."""
    time: datetime
    began: datetime
    """Counted back from `time`, so that a camera's clock cannot drift away from the computer's."""


def watch(
    model: Model, feed: Feed, *, onsets: bool = False, min_bout: float | None = None, **options: Any
) -> Iterator[Event]:
    """Yield each bout as it becomes final, and the open ones when the feed ends or fails.

    With `onsets`, each is also yielded as it starts. `options` are those of a `Stream`.
    """
    min_bout = checked_min_bout(min_bout)
    stream, failure, now = None, None, 0.0
    actors = defaultdict[object, Onsets](Onsets)

    def event(kind: Literal["start", "end"], bout: Bout) -> Event:
        time = datetime.now(UTC)
        began = time - timedelta(seconds=max(now, bout.end) - bout.start)
        return Event(kind, bout, time.astimezone(), began.astimezone())

    def ends(bouts: list[Bout]) -> Iterator[Event]:
        for bout in bouts:
            if onsets and actors[_actor(bout)].missed(bout):
                yield event("start", bout)
            yield event("end", bout)

    if model.descriptor.rough:  # as a file is
        feed.roughen()
    try:
        for now, picture in feed:
            stream = stream or Stream(model, feed.fps, min_bout=min_bout, **options)
            if isinstance(picture, Loss):
                yield from ends(final := stream.lose_signal())
                for actor, last in {_actor(bout): bout for bout in final if onsets}.items():
                    lost = replace(last, start=last.end, label=NO_SIGNAL, confidence=1.0)
                    if actors[actor].starts(lost, wait=0):  # No frame will come to confirm it.
                        yield event("start", lost)
            else:
                yield from ends(stream.push(picture, now))
                for guess in stream.under_way if onsets else []:
                    if actors[_actor(guess)].starts(guess):
                        yield event("start", guess)
    except LogcovError as error:
        failure = error
    if stream is not None:
        yield from ends(stream.close(feed.end))
    if failure is not None:
        raise failure


def _actor(bout: Bout) -> str | None:
    return getattr(bout, "actor", None)
