"""Sources to an index's contents, with whatever a kept file already holds of them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from logcov.base import files
from logcov.base.clip import Clip, as_clip, source_name
from logcov.base.errors import LogcovError, raise_failures
from logcov.base.threads import one_blas_thread
from logcov.discovery import index_file
from logcov.discovery.freshness import content, stamp
from logcov.discovery.index_file import Contents
from logcov.discovery.reading import Reader, of_segments, request
from logcov.discovery.recordings import Recording, kept_tracks
from logcov.discovery.space import fit_space
from logcov.learning.examples import cropped
from logcov.segments.batch import Source, survey
from logcov.segments.cache import Memory
from logcov.segments.descriptor import Descriptor
from logcov.segments.segments import Segments
from logcov.segments.settings import Settings

_DESCRIBING = ("features", "kind", "segment", "step", "centre", "crop", "background", "thesis")


class UnusableIndexError(LogcovError):
    """The file to keep an index in is damaged, or was made in another way."""


@one_blas_thread()
def build(
    sources: Sequence[Source],
    settings: Settings,
    descriptor: Descriptor | None,
    cast: dict[str, Any],
    keep: files.StrPath | None,
    n_jobs: int | None,
    memory: Memory,
    progress: Callable[[Any, Any], None] | None,
    early: Callable[[Contents], None] | None,
    skip: Callable[[LogcovError], None] | None,
) -> Contents:
    """The arguments are those of `Index`. Without a `descriptor`, the sources settle it."""
    clips = {i: as_clip(each) for i, each in enumerate(sources) if not isinstance(each, Segments)}
    files.refuse_overwriting([keep], [clip.file for clip in clips.values()])
    kept = _kept(keep, settings, descriptor) if keep is not None and Path(keep).exists() else None
    found = _reused(kept.recordings, clips, cast) if kept else {}
    new = {i: clip for i, clip in clips.items() if i not in found}
    given = {i: each for i, each in enumerate(sources) if isinstance(each, Segments)}

    is_open = not (kept or descriptor or given) and settings.view == "auto" and settings.can_turn
    unread: list[Source] = [*given.values(), *(replace(clip, tracks=None) for clip in new.values())]
    items, how = survey(unread, settings, kept.descriptor if kept else descriptor, n_jobs, memory)
    opened = dict(zip([*given, *new], (cropped(item, settings) for item in items), strict=True))
    _report([*opened.values()], skip)
    new = {i: clip for i, clip in new.items() if not isinstance(opened[i], LogcovError)}
    if is_open and new and Reader(settings, how, cast).view([*new.values()], n_jobs) == "top":
        how = replace(settings, view="top").descriptor(how.kind)
    settings = replace(settings, view=how.view)  # A model with these settings then fits the index.
    found |= {i: [of_segments(replace(each, descriptor=how))] for i, each in given.items()}

    def in_order(read: dict[int, list[Recording]]) -> list[Recording]:
        places = list(new)
        both = found | {places[k]: each for k, each in read.items()}
        return [_named(each, clips.get(i)) for i in sorted(both) for each in both[i]]

    def fitted(recordings: list[Recording]) -> Contents:
        if kept and [r.chunks for r in recordings] == [r.chunks for r in kept.recordings]:
            pairs = zip(recordings, kept.recordings, strict=True)
            return kept._replace(recordings=[replace(a, sketches=b.sketches) for a, b in pairs])
        if space := fit_space(recordings, n_jobs):
            recordings = [space.placed(each, n_jobs) for each in recordings]
        return Contents(settings, how, recordings, space)

    so_far = None if early is None else lambda read: early(fitted(in_order(read)))
    outcomes = Reader(settings, how, cast, memory).read([*new.values()], n_jobs, progress, so_far)
    recordings = in_order({k: each for k, each in enumerate(outcomes) if isinstance(each, list)})
    contents = fitted(recordings)
    old = kept.recordings if kept else []
    has_moved = {each.file for each in recordings} - {each.file for each in old}
    if keep is not None and recordings and (unread or has_moved):  # Before any error: lose no work.
        own = {key for each in recordings for key in (each.file, each.outline.recording) if key}
        others = [each for each in old if own.isdisjoint((each.file, each.outline.recording))]
        index_file.save(fitted(others + recordings) if others else contents, keep)
    _report(outcomes, skip)
    if not recordings:
        raise LogcovError("none of the recordings could be read")
    return contents


def _report(outcomes: Sequence[object], skip: Callable[[LogcovError], None] | None) -> None:
    if skip is None:
        raise_failures(outcomes)
    else:
        for error in (each for each in outcomes if isinstance(each, LogcovError)):
            skip(error)


def _named(recording: Recording, clip: Clip | None) -> Recording:
    """A worker, a cache or a file may know the source by another spelling of its path."""
    if clip is None:
        return recording
    outline = replace(recording.outline, source=source_name(clip), file=clip.file)
    array = clip.source if isinstance(clip.source, np.ndarray) else None
    return replace(recording, outline=outline, array=array)


def _kept(path: files.StrPath, settings: Settings, descriptor: Descriptor | None) -> Contents:
    try:
        kept = index_file.load(path)
    except LogcovError as error:
        raise UnusableIndexError(str(error)) from None
    pairs = [(getattr(kept.settings, name), getattr(settings, name)) for name in _DESCRIBING]
    fits = settings.allows(kept.descriptor) and descriptor in (None, kept.descriptor)
    if not fits or not all(np.array_equal(*pair) for pair in pairs):
        raise UnusableIndexError(f"{path}: it was made with other settings. Name a new index file")
    return kept


def _reused(
    kept: Sequence[Recording], clips: dict[int, Clip], cast: dict[str, Any]
) -> dict[int, list[Recording]]:
    """Return, by its place, the kept recordings of each clip that is unchanged or missing."""
    known = {(r.file, then): r.outline.recording for r in kept if r.file for then in (r.stamp, "")}
    by_request = defaultdict[object, dict[object, Recording]](dict)
    for each in kept:
        by_request[each.outline.recording, each.request][each.actor] = each
    found = {}
    for i, clip in clips.items():
        now = stamp(clip.file)
        video = known.get((clip.file or "", now)) or content(clip)
        if same := by_request.get((video, request(clip, cast))):
            tracks = kept_tracks(clip.tracks or cast["tracks"])  # Their file may have a new name.
            found[i] = [replace(r, stamp=now, tracks=tracks or r.tracks) for r in same.values()]
    return found
