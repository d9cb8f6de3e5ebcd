"""What goes into the preparation of frames, and what comes out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias

import numpy as np
from av import VideoFrame
from numpy.typing import NDArray

from logcov import _core
from logcov.base.errors import LogcovError

Mode: TypeAlias = Literal["grey", "mask", "colour"]
Pixels: TypeAlias = NDArray[np.uint8]
Margins: TypeAlias = tuple[int, int, int, int]
"""Stored pixels at the left, top, right and bottom."""

DEFAULT_FPS = 25.0  # that of PAL television, which FFmpeg assumes too
MAX_FRAME_PIXELS = 8192 * 8192  # a judgement: twice an 8K frame
SAME_TIME = 1e-6
"""Seconds within which two times are equal: 0.12 and 3 * 0.04 name the same frame."""


@dataclass(frozen=True)
class Frames:
    """A block of consecutive frames. Every block of a clip has the same height and width."""

    pixels: Pixels
    """(n, height, width), or (n, height, width, 3) in RGB. In a mask, non-zero is foreground."""
    times: NDArray[np.float64]
    """Strictly increasing seconds from the source's first frame."""
    end: float
    """When the last frame stops being shown."""
    pictures: Sequence["Picture"] = field(default=(), kw_only=True)
    """The same frames as the source stores them, if the reader was asked for those too."""
    passed: int = field(default=0, kw_only=True)
    """How many more frames were shown meanwhile, and were passed over."""


class Picture(NamedTuple):
    """A frame as its source stores it."""

    data: VideoFrame | NDArray[Any]
    lossy: bool = False
    pixel_aspect: float = 1.0
    margins: Margins = (0, 0, 0, 0)
    """What the file says is not to be shown."""
    any_range: bool = False
    """Whether the values are a sensor's own, which need not keep to an array's limits."""


class Loss(NamedTuple):
    """In place of a picture: nothing can be seen from its time until the next picture."""

    cause: str


class Skipped(NamedTuple):
    """In place of a frame that was not decoded. It is not lost: it keeps its place in time."""

    pts: int
    dts: None = None


Timed: TypeAlias = tuple[float, Picture | Loss | Skipped]


class Pictures(Protocol):
    seekable: bool
    end: float
    """When the last frame stops being shown. It is known once `pictures` has run out."""

    def pictures(self, start: float) -> Iterator[Timed]:
        """Yield the frames with their times, beginning no later than the first from `start`."""


class Reader(Pictures, Protocol):
    """An open source."""

    first: Picture
    """The first picture that is not spoilt."""

    @property
    def duration(self) -> float | None:
        """What the source states, in seconds."""

    @property
    def own_fps(self) -> float | None:
        """The rate by the source's own clock, whatever rate was given. None if it has no clock."""

    def pictures(self, start: float) -> Iterator[tuple[float, Picture | Loss]]: ...

    def frame_times(self) -> NDArray[np.float64]:
        """Return the time of each frame, spoilt or not, decoding none if that can be avoided."""

    def close(self) -> None: ...


def check_size(width: int, height: int) -> None:
    if min(width, height) < 1:
        raise LogcovError(f"a frame of {width}x{height} has no pixels")
    if max(width, height) > _core.image.MAX_SIDE or width * height > MAX_FRAME_PIXELS:
        raise LogcovError(
            f"a frame of {width}x{height} is past the limit of {_core.image.MAX_SIDE} pixels "
            f"a side and {MAX_FRAME_PIXELS:,} in all"
        )
