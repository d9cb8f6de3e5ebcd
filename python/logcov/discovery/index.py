"""`Index`: recordings that are described once, and then searched and sorted without their video."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from logcov.actors.trails import trail_of
from logcov.base import files
from logcov.base.clip import Clip, as_clip, source_name
from logcov.base.errors import LogcovError, raise_failures
from logcov.base.threads import one_blas_thread
from logcov.base.times import Span
from logcov.bouts.timeline import Timeline
from logcov.discovery import index_file
from logcov.discovery.building import build
from logcov.discovery.freshness import content, require_unchanged
from logcov.discovery.kinds import MOST_KINDS, Kinds, find_all, timelines
from logcov.discovery.recordings import (
    WIDTH,
    Recording,
    Stretch,
    is_held,
    kept_tracks,
    part_of,
    without_network,
)
from logcov.discovery.search import search
from logcov.discovery.space import Space
from logcov.discovery.suggesting import Candidates, Labelled
from logcov.learning.fingerprints import KnownSegments, identified
from logcov.learning.model import Model
from logcov.segments.batch import Source, describe_each, listed
from logcov.segments.cache import Memory
from logcov.segments.cast import TrackFiles
from logcov.segments.descriptor import Descriptor
from logcov.segments.segments import Segments
from logcov.segments.settings import Settings

SLACK = 0.5
"""Seconds by which a clip may pass the ends of a recording that holds it. A judgement."""


class Index:
    """What each actor does in each of `sources`, with no labels. It never changes.

    `actors`, `arenas` and `tracks` choose the actors. The other keywords are those of `Recognizer`
    that concern describing, or else `model` says how to describe. `keep` names an index file: what
    it holds of unchanged sources is not described again, and the rest is added to it.
    `progress(done, total)` follows the work, and `early(index)` gets what has been read so far.
    `skip(error)` is told of each source that cannot be read, which is then left out.
    """

    settings: Settings
    descriptor: Descriptor
    recordings: Sequence[Recording]
    """One for each source and actor, in order."""
    space: Space | None
    """None if nothing is seen in any of them."""
    n_jobs: int | None

    def __init__(
        self,
        sources: Iterable[Source],
        *,
        actors: int | str | None = None,
        arenas: Any = None,
        tracks: Any = None,
        model: Any = None,
        keep: files.StrPath | None = None,
        n_jobs: int | None = None,
        memory: Memory = None,
        progress: Callable[[Any, Any], None] | None = None,
        early: Callable[["Index"], None] | None = None,
        skip: Callable[[LogcovError], None] | None = None,
        **describing: Any,
    ) -> None:
        sources = [without_network(s) if isinstance(s, Segments) else s for s in listed(sources)]
        if not sources:
            raise LogcovError("there are no recordings to index")
        if model is not None and describing:
            raise LogcovError(f"a model says how to describe, so {min(describing)} cannot be given")
        model = None if model is None else _model(model)
        settings = model.settings if model else Settings(**describing).loaded()
        if "network" in describing and settings.network:
            raise LogcovError("an index does not use a network: leave it out")
        cast = {"actors": actors, "arenas": arenas, "tracks": tracks}
        so_far = None if early is None else lambda found: early(self._of(found, n_jobs))
        how = (
            replace(settings, network=None),
            model and replace(model.descriptor, network=None),
            cast,
        )
        contents = build(sources, *how, keep, n_jobs, memory, progress, so_far, skip)
        vars(self).update(contents._asdict(), n_jobs=n_jobs)

    @classmethod
    def load(cls, path: files.StrPath, n_jobs: int | None = None) -> "Index":
        """Read a saved index. Its videos may be missing, but none may have changed."""
        index = cls._of(index_file.load(path), n_jobs)
        require_unchanged(index.recordings)
        return index

    def save(self, path: files.StrPath) -> None:
        """Write the index whole, or leave `path` as it was."""
        contents = self.settings, self.descriptor, self.recordings, self.space
        index_file.save(index_file.Contents(*contents), path)

    def search(self, clip: Source, count: int = 10) -> list[Stretch]:
        """Return stretches like `clip`, best first. None overlaps another, or `clip` itself."""
        _check_count("count", count)
        clip = without_network(clip) if isinstance(clip, Segments) else as_clip(clip)
        if isinstance(clip, Segments) or not self._holders(clip):
            described = describe_each([clip], self.settings, self.descriptor, self.n_jobs)
            raise_failures(described)
            (segments,) = identified([clip], described, self.n_jobs)  # type: ignore[arg-type]
            query, times = self.labelled(segments), (segments.start, segments.end)
        else:
            recording = self.recording(clip)
            require_unchanged([recording])
            span = clip.start or 0, clip.end or recording.span[1]
            rows, of = recording.rows_within(*span), recording.outline
            query = Labelled(self._same(of), span, recording.sketches[rows])
            times = of.start[rows], of.end[rows]
        if self.space is None:
            return []
        sketches = part_of(query.sketches, still := is_held(query.sketches))
        if not len(rows := np.flatnonzero(sketches.any(axis=1))):
            start, end = query.span
            raise LogcovError(f"{source_name(clip)}: nothing moves from {start:g} to {end:g} s")
        seconds = times[1][rows[-1]] - times[0][rows[0]]
        left_out = {each.part(still): query.span for each in query.recordings}
        parts = [each.part(still) for each in self.recordings]
        return search(parts, sketches[rows], seconds, count, left_out)

    @one_blas_thread()
    def discover(self, kinds: int | None = None) -> list[Timeline]:
        """Return a timeline for each recording, with bouts of "kind 1", "kind 2" and so on."""
        if kinds is None:
            return timelines(self.recordings, *self._kinds)
        _check_count("kinds", kinds, MOST_KINDS)
        return timelines(self.recordings, *find_all(self.recordings, kinds))

    @one_blas_thread()
    def suggest(self, count: int = 10, model: Any = None) -> list[Stretch]:
        """Return the stretches most worth labelling next, all different from each other.

        With no model, they begin with a typical stretch of each kind. With one, they are what it
        is unsure of or does not know, and none is among its clips.
        """
        _check_count("count", count)
        if model is None or not len(self.candidates):
            return self.candidates.best(count)
        judge = (model := _model(model)).judge
        labelled = [self.labelled(example.segments) for example in model.examples]
        seen = judge.assess(self.candidates.seen_by(model, self.n_jobs), self.n_jobs)
        return self.candidates.best(count, labelled, self.candidates.doubts(judge, seen))

    @cached_property
    @one_blas_thread()
    def candidates(self) -> Candidates:
        return Candidates(self.recordings, *self._kinds)

    def recording(self, clip: Clip) -> Recording:
        """Return the one recording that holds the clip."""
        found, whose = self._holders(clip), (clip.actor, clip.crop)
        found = [each for each in found if (each.actor, each.outline.region) == whose] or found
        if len({(each.actor, each.outline.region) for each in found}) > 1:
            names = ", ".join(dict.fromkeys(str(r.actor or r.outline.region) for r in found))
            raise LogcovError(f"{source_name(clip)}: say which actor or crop is meant: {names}")
        if not found:
            raise LogcovError(f"{source_name(clip)}: it is not in the index")
        return found[0]

    def labelled(self, segments: KnownSegments) -> Labelled:
        """Return where a clip lies, in the recordings and in the index's space."""
        same, segments = self._same(segments), without_network(segments)
        if self.space and len(segments) and segments.descriptor.comparable(self.descriptor):
            return Labelled(same, segments.span, self.space.sketch(segments, self.n_jobs))
        parts = [each.sketches[each.rows_within(*segments.span)] for each in same]
        return Labelled(same, segments.span, np.vstack([np.zeros((0, WIDTH), np.int8), *parts]))

    def __repr__(self) -> str:
        hours = sum(each.span[1] - each.span[0] for each in self.recordings) / 3600
        return f"<Index of {len(self.recordings)} recordings, {hours:.2f} hours>"

    @classmethod
    def _of(cls, contents: index_file.Contents, n_jobs: int | None) -> "Index":
        index = cls.__new__(cls)
        vars(index).update(contents._asdict(), n_jobs=n_jobs)
        return index

    @cached_property
    def _kinds(self) -> tuple[Kinds, Kinds]:
        return find_all(self.recordings, None)

    @cached_property
    def _by_video(self) -> dict[object, list[Recording]]:
        """The recordings under their file or array, and again under their fingerprint."""
        found = defaultdict[object, list[Recording]](list)
        for each in self.recordings:
            for key in each.file or id(each.array), each.outline.recording:
                found[key].append(each)
        return dict(found)

    def _same(self, of: KnownSegments) -> list[Recording]:
        """Return the recordings of the same video, except those of another actor or region."""
        return [
            each
            for each in self._by_video.get(of.recording) or self._by_video.get(of.file, [])
            if each.shows(of.actor, of.trail) and len({each.outline.region, of.region} - {None}) < 2
        ]

    def _holders(self, clip: Clip) -> list[Recording]:
        """Return the recordings that hold the clip, under its own name or as a copy."""
        found = self._by_video.get(clip.file or id(clip.source))
        found = found or self._by_video.get(content(clip), [])
        names = [each.actor for each in found if each.actor]
        if names and clip.actor not in (*names, None) and not (clip.crop or clip.tracks):
            raise LogcovError(f"{source_name(clip)}: its actors are {', '.join(names)}")
        found = [
            each
            for each in found
            if clip.crop in (each.outline.region, None)
            and clip.fps in (each.outline.fps, None)
            and all(_nearly_in(each.span, time) for time in (clip.start, clip.end))
        ]
        if clip.tracks:
            return _following(clip, [each for each in found if each.tracks])
        return [each for each in found if not each.actor or clip.actor in (each.actor, None)]


def _following(clip: Clip, followed: list[Recording]) -> list[Recording]:
    """Return the recordings of the clip's actor, who may have another name in other tracks."""
    tracks = kept_tracks(clip.tracks)
    if (own := [each for each in followed if each.tracks == tracks]) or not followed:
        return [each for each in own if clip.actor in (each.actor, None)]
    clip = TrackFiles().resolved(clip)
    span = clip.start or 0, clip.end or followed[0].span[1]
    trail = trail_of(clip.tracks, clip.actor, span)  # type: ignore[arg-type]
    same = [each for each in followed if trail and each.shows(clip.actor, trail)]
    return [each for each in same if each.actor == clip.actor] or same[:1]


def _nearly_in(span: Span, time: float | None) -> bool:
    """A span begins and ends with a frame, which a typed time need not."""
    return time is None or span[0] - SLACK <= time <= span[1] + SLACK


def _model(model: Any) -> Model:
    """Take a Recognizer's model. That layer lies above this one, so it is known by its shape."""
    found = getattr(model, "model_", model)
    if not isinstance(found, Model):
        raise LogcovError(f"model must be a trained Recognizer, not {model!r}")
    return found


def _check_count(name: str, value: object, most: float = np.inf) -> None:
    if not isinstance(value, Integral) or not 1 <= int(value) <= most:
        limit = f" to {most}" if most < np.inf else ""
        raise LogcovError(f"{name} must be a whole number from 1{limit}, not {value!r}")
