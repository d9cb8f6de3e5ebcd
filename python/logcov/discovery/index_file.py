"""An index as one file, in the same container as a model. See docs/discovery.md."""

import os
from collections.abc import Sequence
from dataclasses import asdict, fields, replace
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from msgspec import Meta, Struct, to_builtins

from logcov.actors.tracks import Samples, Tracks
from logcov.actors.whereabouts import State
from logcov.base import files
from logcov.base.container import Container
from logcov.base.errors import LogcovError
from logcov.base.times import TICKS_PER_SECOND
from logcov.discovery.packing import unpack
from logcov.discovery.recordings import AXES, CHUNK, POSE_AXES, WIDTH, Recording
from logcov.discovery.space import Frame, Space
from logcov.embedding.embedding import TYPICAL_SEGMENTS
from logcov.learning.fingerprints import KnownSegments
from logcov.learning.model_header import Arrays, Count, Offset
from logcov.segments.descriptor import Descriptor
from logcov.segments.segments import Segments
from logcov.segments.settings import MAX_TICKS, Settings

FORMAT = Container("index", b"\x89LOGIDX\n", version=1)

Time = Annotated[float, Meta(ge=0, le=1e10)]
_FRAMES = {"moving": AXES, "still": POSE_AXES - 1}
_OF_OUTLINE = ("recording", "span", "takes", "region", "actor", "view", "fps")
_SETTINGS = [field.name for field in fields(Settings) if field.name != "background"]


class Contents(NamedTuple):
    settings: Settings
    descriptor: Descriptor
    recordings: Sequence[Recording]
    space: Space | None


class _Record(Struct, omit_defaults=True):
    source: str
    is_file: bool
    recording: str
    request: str
    stamp: str
    span: tuple[Time, Time]
    chunks: list[Count]
    takes: tuple[tuple[Time, Time], ...] | None = None
    region: tuple[Offset, Offset, Count, Count] | None = None
    actor: str | None = None
    view: tuple[Count, Count] | None = None
    fps: Annotated[float, Meta(ge=1e-3, le=1e5)] | None = None
    tracks: str | None = None


class _Header(Struct):
    settings: dict[str, Any]
    descriptor: Descriptor
    recordings: Annotated[list[_Record], Meta(min_length=1)]
    typical: Annotated[int, Meta(ge=0, le=2 * TYPICAL_SEGMENTS)] = 0
    still_below: Annotated[float, Meta(ge=0, le=1)] = 0


def save(index: Contents, path: files.StrPath) -> None:
    """Write the index whole, or leave `path` as it was."""
    files.refuse_overwriting([path], [each.file for each in index.recordings])
    folder, arrays, records = Path(os.path.realpath(path)).parent, Arrays(), []
    for i, each in enumerate(index.recordings):
        of, tracks = each.outline, each.tracks
        arrays |= {f"{i}.start": of.start, f"{i}.sketches": each.sketches}
        arrays[f"{i}.chunks"] = np.frombuffer(b"".join(each.chunks), np.uint8)
        if each.hidden is not None:
            arrays[f"{i}.hidden"] = each.hidden
        if isinstance(tracks, Tracks):
            seen = tracks.at(_ticks(of), [of.actor or ""])
            arrays[f"{i}.track"] = np.c_[seen.boxes[:, 0], seen.headings, seen.states].astype("f4")
        records.append(
            _Record(
                files.name_from(folder, of.file) if of.file else of.source,
                bool(of.file),
                request=each.request,
                stamp=each.stamp,
                chunks=list(map(len, each.chunks)),
                tracks=files.name_from(folder, tracks) if isinstance(tracks, str) else None,
                **{key: getattr(of, key) for key in _OF_OUTLINE},
            )
        )
    header: dict[str, Any] = {
        "settings": {name: getattr(index.settings, name) for name in _SETTINGS},
        "descriptor": asdict(index.descriptor),
        "recordings": to_builtins(records, enc_hook=float),
    }
    if index.settings.background is not None:
        arrays["background"] = np.asarray(index.settings.background)
    if space := index.space:
        header |= {"typical": len(space.typical), "still_below": space.still_below}
        for name, frame in zip(_FRAMES, space.frames, strict=True):
            arrays |= {f"{name}.centre": frame.centre, f"{name}.axes": frame.axes}
        arrays["typical"] = np.frombuffer(space.packed, np.uint8)
    with files.locked(path):
        FORMAT.write(Path(path), header, {key: a for key, a in arrays.items() if a.size})


def load(path: files.StrPath) -> Contents:
    real = Path(os.path.realpath(path))
    try:
        _, stored, data, _ = FORMAT.read(real)
        header, arrays = FORMAT.checked(stored, _Header), FORMAT.arrays(stored.get("arrays"), data)
        how = header.descriptor
        FORMAT.require(2 <= how.length <= MAX_TICKS and 1 <= how.step <= MAX_TICKS, "descriptor")
        FORMAT.require(0 < len(how.blocks) == len(dict(how.blocks)) and how.sets, "descriptor")
        FORMAT.require(how.network is None, "descriptor")
        FORMAT.require(set(header.settings) <= set(_SETTINGS), "settings")
        views = FORMAT.checked(
            header.settings.pop("crop_views", ()), tuple[tuple[Count, Count], ...]
        )
        settings = Settings(
            **header.settings, crop_views=views, background=arrays.get("background")
        )
        recordings = [
            _recording(record, i, arrays, how, real.parent)
            for i, record in enumerate(header.recordings)
        ]
        FORMAT.require(bool(header.typical) == any(each.chunks for each in recordings), "arrays")
        return Contents(settings, how, recordings, _space(header, arrays))
    except OSError as error:
        raise LogcovError(f"{path}: cannot read the index: {error.strerror}") from None
    except LogcovError as error:
        raise LogcovError(f"{path}: {error}") from None


def _recording(record: _Record, i: int, arrays: Arrays, how: Descriptor, folder: Path) -> Recording:
    start, edges = _array(arrays, f"{i}.start", "f8", -1), np.cumsum([0, *record.chunks])
    times = np.r_[record.span[0] - 1, start, record.span[1]]
    FORMAT.require((np.diff(times) > 0).all() and record.span[0] < record.span[1], "times")
    FORMAT.require(len(record.chunks) == -(-len(start) // CHUNK), "segments")
    file = _located(folder, record.source) if record.is_file else None
    name = files.name_from(os.curdir, file) if file else record.source
    place = {key: getattr(record, key) for key in _OF_OUTLINE}
    tracks: Tracks | str | None = record.tracks and _located(folder, record.tracks)
    end = start + how.length / TICKS_PER_SECOND
    outline = KnownSegments({}, start, end, how, name, file=file, **place)
    if f"{i}.track" in arrays:
        track = _array(arrays, f"{i}.track", "f4", int(_tick_count(outline)), 6)
        FORMAT.require(np.isin(track[:, 5], list(State)).all(), "tracks")
        samples = Samples(_ticks(outline), track[:, :4], track[:, 4], track[:, 5])
        tracks = Tracks({record.actor or "": samples})
    packed = _array(arrays, f"{i}.chunks", "u1", edges[-1])
    chunks = tuple(packed[a:b].tobytes() for a, b in pairwise(edges))
    sketches = _array(arrays, f"{i}.sketches", "i1", len(start), WIDTH)
    hidden = _array(arrays, f"{i}.hidden", "u1", len(start)) if f"{i}.hidden" in arrays else None
    return Recording(outline, chunks, hidden, record.request, record.stamp, tracks, None, sketches)


def _space(header: _Header, arrays: Arrays) -> Space | None:
    if not header.typical:
        return None
    packed, times = _array(arrays, "typical", "u1", -1).tobytes(), np.zeros(header.typical)
    blocks = unpack(packed, header.typical, header.descriptor.sets)
    typical = Segments(blocks, times, times, header.descriptor, "the index", (0, 0))
    space, frames = Space(typical, packed, header.still_below), []
    for name, count in _FRAMES.items():
        size = space.vectors(typical[0], name == "still", 1).shape[1]
        centre = _array(arrays, f"{name}.centre", "f8", size)
        frames.append(Frame(centre, _array(arrays, f"{name}.axes", "f8", size, count)))
        FORMAT.require(all(np.isfinite(each).all() for each in frames[-1]), "numbers")
    return replace(space, frames=frames)


def _array(arrays: Arrays, name: str, dtype: str, *shape: int) -> Any:
    """An empty array is not stored. A length of -1 stands for any."""
    found = arrays.get(name, np.zeros((0, *shape[1:]), dtype))
    fits = found.ndim and found.shape[1:] == shape[1:] and shape[0] in (-1, len(found))
    FORMAT.require(fits and found.dtype == dtype, "arrays")
    return np.array(found)  # A copy is aligned, and lets go of the file's bytes.


def _tick_count(of: Segments) -> int:
    return int((of.span[1] - of.span[0]) * TICKS_PER_SECOND) + 1


def _ticks(of: Segments) -> Any:
    return of.span[0] + np.arange(_tick_count(of)) / TICKS_PER_SECOND


def _located(folder: Path, name: str) -> str:
    FORMAT.require("\0" not in name, "file name")
    return os.path.realpath(folder / os.path.expanduser(name))  # noqa: PTH111
