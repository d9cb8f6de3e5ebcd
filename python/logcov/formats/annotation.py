"""What every format is read into, and written from."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from math import inf
from typing import Literal, TypeAlias

from logcov.base.clip import Crop
from logcov.base.times import Span

Origin: TypeAlias = Literal["person", "timeline", "review", "tool"]
"""Who wrote a file. It decides where videos are looked for, and if reserved labels may occur.

A tool plays the video, so its times are by the video's own clock, whatever the true rate is.
"""


@dataclass(frozen=True, slots=True)
class Annotation:
    """A label on a stretch of a video. A time of None is the video's own start or end."""

    video: str
    label: str
    start: float | None = None
    end: float | None = None
    actor: str | None = None
    group: str | None = None
    crop: Crop | None = None
    fps: float | None = None
    confidence: float | None = None
    tracks: str | None = None
    zone: str | None = None
    frames: tuple[int | None, int | None] = (None, None)  # a start and an end still to be timed
    left_out: bool = False  # by a review page: the label is true, but cannot be an example
    row: int = 0  # as a spreadsheet counts, or from `Findings.name`; 0 in a class folder
    layer: str | None = field(default=None, compare=False)  # an observation, tier or annotator
    mean_fps: float | None = field(default=None, compare=False)  # of the frames that were seen
    seen: Span | None = field(default=None, compare=False)  # if a model saw only part of the video

    @property
    def place(self) -> str:
        return f"row {self.row}" if self.row else self.video

    @property
    def span(self) -> Span:
        return self.start or 0.0, inf if self.end is None else self.end


@dataclass(frozen=True)
class Contents:
    annotations: list[Annotation]
    origin: Origin = "person"
    lengths: dict[str, float] = field(default_factory=dict)  # that videos must have, if in doubt
    rate: float | None = None  # at which a tool counted its frames


def split(
    marks: Iterable[Annotation], key: Callable[[Annotation], Hashable]
) -> list[list[Annotation]]:
    """Return the marks that share each key, in order of time."""
    parts = defaultdict(list)
    for mark in marks:
        parts[key(mark)].append(mark)
    return [sorted(part, key=lambda mark: mark.span) for part in parts.values()]


def merged(marks: list[Annotation]) -> list[Annotation]:
    """Join those of one actor's marks, given in order of time, that overlap and say the same."""
    kept: list[Annotation] = []
    latest: dict[Hashable, int] = {}
    for mark in marks:
        index = latest.get((mark.label, mark.zone))
        if index is None or kept[index].span[1] <= mark.span[0]:
            latest[mark.label, mark.zone] = len(kept)
            kept.append(mark)
        elif mark.span[1] > kept[index].span[1]:
            kept[index] = replace(kept[index], end=mark.end)
    return kept
