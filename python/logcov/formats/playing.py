"""Marks on their way to a tool that plays the video, and back.

Such a tool has no place for a crop, a given rate or tracks. They travel beside the marks as a
`View`, in whatever the format has for the user's own text.
"""

import json
import os
from bisect import bisect_right
from dataclasses import replace
from functools import partial
from itertools import groupby, pairwise
from math import inf
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec

from logcov.base.clip import Clip, Crop, as_crop
from logcov.base.errors import LogcovError
from logcov.base.times import Span
from logcov.bouts.timeline import SLACK, Timeline
from logcov.formats.annotation import Annotation, split
from logcov.formats.results import name_from
from logcov.video import is_clip
from logcov.video.sources import opened

_LEAST_UNSEEN = 0.5  # Seconds. A judgement: a file's sound often outlasts its frames by less.


class View(msgspec.Struct, omit_defaults=True):
    """What the marks of one actor in one video have in common."""

    video: str = ""
    actor: str | None = None
    crop: Crop | None = None
    fps: Annotated[float, msgspec.Meta(ge=1e-3, le=1e5)] | None = None  # as for a Clip
    speed: Annotated[float, msgspec.Meta(ge=1e-8, le=1e8)] = 1.0  # the ratio of two such rates
    tracks: str | None = None
    changes: list[tuple[float, str | None, str | None]] = []
    """From each time on, the group and the zone. That outlasts a correction of the marks."""
    seen: Span | None = None
    """The true times that a model was shown, if not the whole video."""

    def text(self) -> str:
        """JSON in ASCII, with nothing that would end a subtitle's note."""
        return json.dumps(msgspec.to_builtins(self)).replace(">", "\\u003e")

    @staticmethod
    def parse(text: str | None) -> "View":
        try:
            return msgspec.convert(json.loads(text or "{}"), View)
        except (ValueError, msgspec.ValidationError, RecursionError) as error:
            raise LogcovError(f"what logcov noted in this file has been changed: {error}") from None

    def restore(self, mark: Annotation) -> Annotation:
        """Give a mark, timed by the player, its true times and what the tool could not hold."""
        start, end = mark.span
        index = bisect_right(self.changes, (start + end) / 2, key=lambda change: change[0])
        _, group, zone = self.changes[max(0, index - 1)] if self.changes else (0, None, None)
        return replace(
            slowed(mark, self.speed),
            group=mark.group or group,
            zone=mark.zone or zone,
            crop=as_crop(self.crop),
            fps=self.fps,
            tracks=self.tracks,
            seen=self.seen,
        )


class Player(NamedTuple):
    """A video as a player shows it. A player knows of no given rate."""

    speed: float = 1.0  # its seconds for each true second
    length: float | None = None
    rate: float | None = None


def player(video: str, fps: float | None) -> Player:
    if not os.path.exists(video):  # noqa: PTH110 (a name may be too long)
        return Player()
    try:
        with opened(Clip(video, fps=fps)) as reader:
            speed = fps / reader.own_fps if fps and reader.own_fps else 1.0
            return Player(speed, reader.duration and reader.duration * speed, reader.own_fps)
    except LogcovError:  # Its marks can be converted all the same.
        return Player()


def slowed(mark: Annotation, speed: float) -> Annotation:
    start, end = (time and round(time / speed, 6) for time in (mark.start, mark.end))
    return replace(mark, start=start, end=end)


def views(marks: list[Annotation], folder: Path) -> list[tuple[View, list[Annotation]]]:
    """Return each view, with its marks in order and timed by the player."""
    found, name = [], partial(name_from, folder)
    for own in split(marks, lambda m: (m.video, m.actor, m.crop, m.fps, m.tracks)):
        first, whole = own[0], any(mark.end is None for mark in own)
        speed, length, _ = player(first.video, first.fps) if first.fps or whole else Player()
        if whole and not length:
            raise LogcovError(f"{first.video}: its length is not known. Give every row an end")
        played = [slowed(mark, 1 / speed) for mark in own]
        played = [replace(m, start=m.start or 0.0, end=m.end or length) for m in played]
        runs = groupby(played, lambda mark: (mark.group, mark.zone))
        changes = [(next(run).span[0], *key) for key, run in runs]
        changes = changes if any(mark.group or mark.zone for mark in own) else []
        tracks = first.tracks and name(first.tracks)
        view = View(name(first.video), first.actor, first.crop, first.fps, speed, tracks, changes)
        view.seen = part_seen(own)
        found.append((view, played))
    return found


def part_seen(marks: list[Annotation]) -> Span | None:
    """Return the stretch that one actor's marks account for, if a model saw no more of the video.

    It grows to hold any mark that a person has added.
    """
    spans, first = sorted(mark.span for mark in marks), marks[0]
    start, end = spans[0][0], max(span[1] for span in spans)
    if end < inf and (noted := [mark.seen for mark in marks if mark.seen]):
        return min(start, *(each[0] for each in noted)), max(end, *(each[1] for each in noted))
    if any(mark.confidence is None for mark in marks) or any(
        abs(after[0] - before[1]) > SLACK for before, after in pairwise(spans)
    ):
        return None
    speed, length, _ = player(first.video, first.fps)
    return (start, end) if length and length / speed - (end - start) > _LEAST_UNSEEN else None


def part_covered(timeline: Timeline) -> Span | None:
    """Return the time that a timeline covers, if that is not all of its video."""
    if timeline.start is None or not timeline.length:
        return None
    speed, length, _ = player(timeline.source, timeline.given_fps)
    unseen = timeline.start + (length / speed - timeline.length if length else 0)
    return timeline.span if unseen > _LEAST_UNSEEN else None


def video_beside(path: Path) -> str:
    """A file that names no video belongs to the one with its own name."""
    alike = [each for each in path.parent.glob("*.*") if each.stem == path.stem and each != path]
    clips = [each.name for each in alike if each.suffix != ".vtt" and is_clip(each)]
    return clips[0] if len(clips) == 1 else path.stem
