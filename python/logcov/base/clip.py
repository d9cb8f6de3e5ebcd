"""A stretch of a source, and the checks that need no file."""

from __future__ import annotations

import math
import os
import re
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, TypeAlias

from logcov.base.errors import LogcovError

if TYPE_CHECKING:
    from numpy.typing import NDArray

Crop: TypeAlias = tuple[int, int, int, int]
"""x, y, width and height, in displayed pixels."""

Source: TypeAlias = "str | os.PathLike[str] | NDArray[Any] | Clip"

_SECRETS = (
    r"(?s)^([^/]+/+[^/:]*:).*(?=@)",  # user:password@host
    r"^([^/]+/+)[^/:@]+(?=@)",  # token@host
    r"(?i)([?&;/_](?:[a-z]*(?:pass|token|key|secret|auth|sig)[a-z]*|p|pwd?|psw)=)[^&]*",
)


@dataclass(frozen=True, eq=False)
class Clip:
    """The frames of `source` from `start` up to, but without, `end`.

    Both are seconds from the source's first frame. `fps` is the true frame rate, whatever the
    source states. `crop` keeps a region of the view. With `tracks`, which is a Tracks or a path,
    `actor` says whom to follow. Without, it only names who is in the view.
    """

    source: Source
    start: float | None = None
    end: float | None = None
    fps: float | None = None
    crop: Crop | None = None
    actor: str | None = None
    tracks: Any = None

    def within(self, crop: Crop | None) -> Clip:
        """Return the clip with `crop`, unless it has its own."""
        return self if self.crop or not crop else replace(self, crop=crop)

    @property
    def file(self) -> str | None:
        """The real path of a checked clip's file or folder, or None for an array."""
        if not (isinstance(self.source, str) or hasattr(self.source, "__fspath__")):
            return None
        path = os.fsdecode(self.source)
        return path if "\0" in path else os.path.realpath(path)

    @property
    def place(self) -> str:
        """The source's name, any actor and, if this is a stretch, its times."""
        name = f"{source_name(self)} ({self.actor})" if self.actor else source_name(self)
        if self.start is None and self.end is None:
            return name
        end = "its end" if self.end is None else f"{self.end:g} s"
        return f"{name}, from {self.start or 0:g} s to {end}"


def as_clip(source: object) -> Clip:
    """Return `source` as a checked Clip of a path or an array.

    A Clip of a Clip is the stretch that both cover, and in all else the outer one wins.
    """
    if not isinstance(source, Clip):
        if hasattr(source, "__array__") and not isinstance(source, str):  # NumPy's str has it
            return Clip(source.__array__())
        if isinstance(source, str | os.PathLike):
            return Clip(source)
        raise LogcovError(
            "a source is a video, a folder of frames, a .npy file, an array or a Clip, "
            f"not {type(source).__name__}"
        )
    inner = as_clip(source.source)
    if all(each is None for name, each in vars(source).items() if name != "source"):
        return inner
    try:
        starts = _numbers("start", source.start, inner.start)
        ends = _numbers("end", source.end, inner.end)
        rates = _numbers("fps", source.fps, inner.fps)
        start, end = max(starts, default=None), min(ends, default=None)
        if end is not None and end <= (start or 0):
            raise LogcovError(f"the end, {end:g} s, is not after the start, {start or 0:g} s")
        if rates and not 1e-3 <= rates[0] <= 1e5:
            raise LogcovError(f"fps must be from 0.001 to 100000, not {rates[0]:g}")
        crop = as_crop(source.crop) or inner.crop
        actor = inner.actor if source.actor is None else source.actor
        if not isinstance(actor, str | None):
            raise LogcovError(f"an actor is named by text, not {actor!r}")
        tracks = inner.tracks if source.tracks is None else source.tracks
        if not isinstance(tracks, str | os.PathLike | None) and not hasattr(tracks, "actors"):
            raise LogcovError(f"tracks are a Tracks or a path, not {type(tracks).__name__}")
    except LogcovError as error:
        raise LogcovError(f"{source_name(inner)}: {error}") from None
    return Clip(inner.source, start, end, rates[0] if rates else None, crop, actor, tracks)


def as_crop(crop: Any) -> Crop | None:
    """Return a checked crop of plain integers."""
    if crop is None:
        return None
    values = tuple(crop) if hasattr(crop, "__iter__") else ()
    if len(values) == 4 and all(isinstance(value, Integral) for value in values):
        x, y, width, height = map(int, values)
        if min(x, y) >= 0 and min(width, height) >= 1:
            return x, y, width, height
    raise LogcovError(
        f"a crop is four whole numbers: x and y from 0, width and height from 1, not {crop!r}"
    )


def source_name(source: object) -> str:
    """Return the name of a source for messages and models, without a URL's password."""
    if isinstance(source, Clip):
        return source_name(source.source)
    if hasattr(source, "shape") and not isinstance(source, str):
        return f"array of shape {tuple(source.shape)}"
    if not isinstance(source, str | os.PathLike):
        return type(source).__name__
    name = os.fsdecode(source)
    if re.match(r"[A-Za-z][\w+.-]+:/", name):  # Path() leaves a URL only one of its slashes
        for secret in _SECRETS:
            name = re.sub(secret, r"\1***", name)
    return name


def _numbers(name: str, *values: object) -> list[float]:
    """Return those of `values` that are given."""
    numbers = []
    for value in values:
        if value is None:
            continue
        if not isinstance(value, Real) or not 0 <= float(value) < math.inf:
            raise LogcovError(f"{name} must be a finite number, not below 0, but is {value!r}")
        numbers.append(float(value))
    return numbers
