"""Knowing a recording by its content, whatever it is called and wherever it lies."""

import hashlib
import math
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logcov import video
from logcov.base.clip import Clip, as_clip
from logcov.base.errors import LogcovError
from logcov.base.threads import on_threads
from logcov.segments.packing import Packed
from logcov.segments.segments import Segments
from logcov.video.arrays import load_array
from logcov.video.sources import local_path

# Judgements: reading this much takes about a second on a disk, in about a thousand pieces.
MOST_BYTES = 256 << 20
PIECE_BYTES = 256 << 10
# Its multiples spread evenly between whole numbers, and are in step with no frame's size.
_GOLDEN = (math.sqrt(5) - 1) / 2


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class KnownSegments(Segments):
    """Segments that can be told to be of the same video as others, wherever that is now."""

    recording: str
    """What the stretches of one video share: its fingerprint, or a stand-in for that."""


def fingerprint(clip: Clip) -> str | None:
    """Return a hash of the clip's whole recording, or None if that cannot be read."""
    checksum = hashlib.sha256()
    with suppress(OSError, ValueError, LogcovError):
        for piece in _content(clip):
            checksum.update(piece)
        return f"content {checksum.hexdigest()[:32]}"
    return None


def is_fingerprint(recording: str) -> bool:
    """Whether `recording` is more than a stand-in, for a video that was not at hand."""
    return recording.startswith("content ")


def stand_in(segments: Segments) -> str:
    """Return a hash of what a clip was described to. Packing changes it."""
    checksum = hashlib.sha256()
    for block in segments.blocks.values():
        checksum.update((block.codes if isinstance(block, Packed) else block.covariances).tobytes())
    checksum.update(segments.start.tobytes())
    return f"segments {checksum.hexdigest()[:32]}"


def format_1_checksum(array: NDArray[Any]) -> str:
    """Return the stand-in that format 1 has for an array."""
    sample = array.flat[(np.arange(2048) * (math.sqrt(5) - 1) / 2 % 1 * array.size).astype(np.intp)]
    return f"array {array.shape} {zlib.crc32(sample.tobytes()):08x}"


def identified(
    sources: Sequence[object], described: Sequence[Segments], n_jobs: int | None
) -> list[KnownSegments]:
    """Return each source's segments with their recording. Each video is read once."""
    clips = [
        Clip(each.file or "") if isinstance(source, Segments) else as_clip(source)
        for source, each in zip(sources, described, strict=True)
    ]
    keys = [each.file or id(clip.source) for clip, each in zip(clips, described, strict=True)]
    rows = list(zip(keys, clips, described, strict=True))
    videos = {key: clip for key, clip, each in rows if not isinstance(each, KnownSegments)}
    hashes = on_threads(lambda clip, *_: fingerprint(clip), list(videos.values()), n_jobs)
    found = dict(zip(videos, hashes, strict=True))
    return [
        KnownSegments(**{"recording": found.get(key) or stand_in(each), **vars(each)})
        for key, _, each in rows
    ]


def _content(clip: Clip) -> Iterator[Any]:
    """Yield the recording's sizes, and its bytes: all, or `MOST_BYTES` from all over it."""
    source: Any = clip.source if clip.file is None else local_path(clip.source)
    if isinstance(source, Path) and source.is_file() and source.suffix.lower() == ".npy":
        source = load_array(source)
    if isinstance(source, np.ndarray):
        yield repr((source.shape, source.dtype.str)).encode()
        yield from map(np.ascontiguousarray, _spread(np.atleast_1d(source), source.nbytes))
        return
    paths = video.files_of(source)
    if not paths or not all(path.is_file() for path in paths):
        raise LogcovError("no recording")
    sizes = {path: path.stat().st_size for path in paths}
    yield repr(list(sizes.values())).encode()
    pieces = [(path, at) for path, size in sizes.items() for at in range(0, size, PIECE_BYTES)]
    for path, at in _spread(pieces, sum(sizes.values())):
        with path.open("rb") as file:
            file.seek(at)
            yield file.read(PIECE_BYTES)


def _spread(pieces: Any, size: int) -> Iterator[Any]:
    return (piece for i, piece in enumerate(pieces) if i * _GOLDEN % 1 * size < MOST_BYTES)
