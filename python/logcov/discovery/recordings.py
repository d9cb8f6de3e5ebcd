"""What an index keeps of one actor in one source, and a stretch of that."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logcov.actors.tracks import Tracks
from logcov.actors.trails import Trail, coincide, trail_of
from logcov.base.clip import Clip, Crop
from logcov.base.errors import LogcovError
from logcov.base.times import Span
from logcov.discovery.packing import unpack
from logcov.learning.fingerprints import KnownSegments
from logcov.learning.stillness import is_still
from logcov.learning.training import Codes
from logcov.segments.cast import TrackFiles
from logcov.segments.packing import AnySegments
from logcov.segments.segments import Segments, join
from logcov.video.frames import SAME_TIME

Sketches: TypeAlias = NDArray[np.int8]

AXES, LENGTH = 32, 127
"""A sketch's numbers, chosen as `space.RIDGE` was, and its length, which fills their bytes."""
POSE_AXES = 8
"""The further numbers, which only a still actor has. A judgement: postures vary in few ways."""
WIDTH = AXES + POSE_AXES
WHOLLY = 255
CHUNK = 256
"""Segments that are packed together. A judgement: fewer pack worse, and more are slow to reach."""


def kept_tracks(tracks: Any) -> Any:
    """Return tracks as a Recording keeps them: a file by its real path."""
    return Clip(tracks).file if isinstance(tracks, str | PathLike) else tracks


def without_network(segments: AnySegments) -> AnySegments:
    """An index runs no network, which would take many times as long as all the rest."""
    blocks = {name: segments.blocks[name] for name, _ in segments.descriptor.blocks}
    return replace(segments, blocks=blocks, descriptor=replace(segments.descriptor, network=None))


def part_of(sketches: Sketches, still: bool) -> Sketches:
    return sketches[:, AXES:] if still else sketches[:, :AXES]


def is_held(sketches: Sketches) -> bool:
    """Whether a stretch is mostly at rest."""
    moving, held = (part_of(sketches, still).any(axis=1).sum() for still in (False, True))
    return bool(held and is_still(moving, moving + held))


@dataclass(frozen=True)
class Stretch:
    """What `actor` does in `source` from `start` up to `end`, in seconds."""

    source: str
    actor: str | None
    start: float
    end: float
    distance: float
    """From the query, or for a suggestion from what is labelled: 1 or more is unrelated."""
    crop: Crop | None = None
    clip: Clip | None = field(default=None, compare=False, repr=False)
    """The stretch as a source to train on, unless the index has no way back to its video."""


@dataclass(frozen=True, eq=False, repr=False)
class Recording:
    outline: KnownSegments
    """Its segments without their blocks, which are in `chunks`."""
    chunks: tuple[bytes, ...]
    hidden: NDArray[np.uint8] | None = None
    """How far a passer-by spoils each segment, up to `WHOLLY`. None if nobody ever does."""
    request: str = ""
    """A hash of the stretch, region and actors that were asked for."""
    stamp: str = ""
    """A hash of the file's size and dates. While it holds, the file need not be read again."""
    tracks: Tracks | str | None = None
    """Where the actor was followed, or the real path of the file that says so."""
    array: NDArray[np.generic] | None = None
    """The source, if that was an array. No file keeps it."""
    sketches: Sketches = field(default_factory=lambda: np.zeros((0, WIDTH), np.int8))
    """Each segment's place in the index's `Space`. All zeros if nobody is seen."""

    @property
    def source(self) -> str:
        return self.outline.source

    @property
    def file(self) -> str | None:
        return self.outline.file

    @property
    def actor(self) -> str | None:
        return self.outline.actor

    @property
    def span(self) -> Span:
        return self.outline.span

    @cached_property
    def sketched(self) -> Codes:
        """The rows whose sketch is not all zeros."""
        return np.flatnonzero(self.sketches.any(axis=1))

    def part(self, still: bool) -> "Recording":
        """Return the recording with the sketches of only its still segments, or only the others."""
        return self._parts[still]

    @cached_property
    def _parts(self) -> list["Recording"]:
        return [replace(self, sketches=part_of(self.sketches, still)) for still in (False, True)]

    def shows(self, actor: str | None, trail: Trail) -> bool:
        """Whether this is that actor. Names differ between files of tracks, so its place counts."""
        named = len({self.actor, actor} - {None}) < 2
        if not (trail and self.actor):
            return named
        if self._followed:
            own = trail_of(self._followed, self.actor, (trail[0][0], trail[-1][0] + SAME_TIME))
            return bool(own) and coincide(own, trail, named)
        if self.tracks or not self.outline.region:
            return named
        corner, size = np.reshape(self.outline.region, (2, 2))
        place = np.median(trail, axis=0)[1:3] - corner
        return bool(((place >= 0) & (place < size)).all())

    @cached_property
    def _followed(self) -> Tracks | None:
        if not isinstance(self.tracks, str):
            return self.tracks
        with suppress(LogcovError):  # The file may be gone, and then only the name is known.
            if clip := self.clip():
                return TrackFiles().read(clip)
        return None

    def rows_within(self, start: float, end: float) -> Codes:
        """Return the segments that lie within these times, or else the one at their middle."""
        starts, ends = self.outline.start, self.outline.end
        first = np.searchsorted(starts, start - SAME_TIME)
        last = np.searchsorted(ends, end + SAME_TIME)
        if first < last:
            return np.arange(first, last)
        middle = (start + end) / 2
        around = np.arange(np.searchsorted(ends, middle), np.searchsorted(starts, middle))
        return around[len(around) // 2 :][:1]

    def chunk(self, number: int) -> Segments:
        rows, of = slice(number * CHUNK, (number + 1) * CHUNK), self.outline
        blocks = unpack(self.chunks[number], len(of.start[rows]), of.descriptor.sets)
        return replace(of, blocks=blocks, start=of.start[rows], end=of.end[rows])

    def unpacked(self) -> Iterator[Segments]:
        return map(self.chunk, range(len(self.chunks)))

    def segments(self, rows: Codes) -> Segments:
        """Return one or more of its segments."""
        numbers, places = np.divmod(rows, CHUNK)
        found = join([self.chunk(k)[places[numbers == k]] for k in np.unique(numbers)])
        return found[np.argsort(np.argsort(numbers, kind="stable"))]

    def clip(self, start: float | None = None, end: float | None = None) -> Clip | None:
        of, source = self.outline, self.file or self.array
        if source is None:
            return None
        return Clip(source, start, end, of.fps, of.region, of.actor, self.tracks)

    def stretch(self, start: float, end: float, distance: float) -> Stretch:
        start, end, distance = (round(float(each), 6) for each in (start, end, max(distance, 0)))
        region = self.outline.region
        return Stretch(self.source, self.actor, start, end, distance, region, self.clip(start, end))

    def __repr__(self) -> str:
        return f"<Recording of {f'{self.actor} in ' if self.actor else ''}{self.source}>"
