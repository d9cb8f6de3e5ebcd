"""What every format is read into."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from logcov.base.clip import Crop

Origin: TypeAlias = Literal["person", "timeline", "review", "tool"]
"""Who wrote a file. It decides where videos are looked for, and if reserved labels may occur."""


@dataclass(frozen=True)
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
    frames: tuple[int | None, int | None] = (None, None)  # a start and an end still to be timed
    left_out: bool = False  # by a review page: the label is true, but cannot be an example
    row: int = 0  # as a spreadsheet counts; 0 for a clip in a class folder

    @property
    def place(self) -> str:
        return f"row {self.row}" if self.row else self.video


@dataclass(frozen=True)
class Contents:
    annotations: list[Annotation]
    origin: Origin = "person"
