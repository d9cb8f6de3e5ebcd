"""`Index`: recordings that are described once, and then searched and sorted without their video."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np

from logcov.base import files
from logcov.base.clip import Clip, as_clip, source_name
from logcov.base.errors import LogcovError, raise_failures
from logcov.base.times import Span
from logcov.bouts.timeline import Timeline
from logcov.discovery import index_file
from logcov.discovery.building import Reader, of_segments, stamp
from logcov.discovery.kinds import MOST_KINDS, Kinds, find_kinds, timelines
from logcov.discovery.recordings import AXES, Recording, Sketches, Stretch
from logcov.discovery.search import search
from logcov.discovery.space import Space, fit_space
from logcov.discovery.suggesting import Candidates, Labelled
from logcov.learning.examples import cropped
from logcov.learning.fingerprints import fingerprint, identified, is_fingerprint
from logcov.learning.model import Model
from logcov.segments.batch import Source, describe_each, listed, survey
from logcov.segments.cache import Memory
from logcov.segments.descriptor import Descriptor
from logcov.segments.segments import Segments
from logcov.segments.settings import Settings


class Index:
    """What each actor does in each of `sources`, with no labels. It never changes.

    `actors`, `arenas` and `tracks` choose the actors. The other keywords are those of `Recognizer`
    that concern describing, or else `model` says how to describe. `keep` names an index file: what
    it holds of unchanged sources is not described again, and the rest is added to it.
    `progress(done, total)` follows the work, and `early(index)` gets what has been read so far.
    """

    settings: Settings
    descriptor: Descriptor
    recordings: Sequence[Recording]
    """One for each source and actor, in order."""
    space: Space | None
    """None if nothing moves in any of them."""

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
        **describing: Any,
    ) -> None:
        if not (sources := listed(sources)):
            raise LogcovError("there are no recordings to index")
        if model is not None and describing:
            raise LogcovError(f"a model says how to describe, so {min(describing)} cannot be given")
        model = None if model is None else _model(model)
        settings = model.settings if model else Settings(**describing).loaded()
        kept = _kept(keep, sources, settings, model)
        descriptor = kept.descriptor if kept else model and model.descriptor
        cast = {"actors": actors, "arenas": arenas, "tracks": tracks}
        found = _reused(kept, sources, Reader(settings, kept.descriptor, cast)) if kept else {}
        new = [i for i in range(len(sources)) if i not in found]

        items, descriptor = survey([sources[i] for i in new], settings, descriptor, n_jobs, memory)
        raise_failures([cropped(item, settings) for item in items])
        clips = {i: item for i, item in zip(new, items, strict=True) if isinstance(item, Clip)}
        given = {i: item for i, item in zip(new, items, strict=True) if isinstance(item, Segments)}
        found |= {i: [of_segments(segments)] for i, segments in given.items()}

        def so_far(parts: dict[int, list[Recording]]) -> list[Recording]:
            both = found | {[*clips][k]: part for k, part in parts.items()}
            return [_named(each, sources[i]) for i in sorted(both) for each in both[i]]

        def fitted(recordings: list[Recording]) -> index_file.Contents:
            space = fit_space(recordings, n_jobs)
            placed = [space.placed(each, n_jobs) for each in recordings] if space else recordings
            return index_file.Contents(settings, descriptor, placed, space)

        outcomes = Reader(settings, descriptor, cast, memory).read_all(
            [*clips.values()],
            n_jobs,
            progress,
            early and (lambda parts: early(self._of(fitted(so_far(parts)), n_jobs))),
        )
        recordings = so_far({k: each for k, each in enumerate(outcomes) if isinstance(each, list)})
        is_kept = kept and [r.chunks for r in recordings] == [r.chunks for r in kept.recordings]
        contents = kept._replace(recordings=recordings) if kept and is_kept and not new else None
        contents = contents or fitted(recordings)
        if keep is not None and new and recordings:  # Before any error, so that no work is lost.
            own = {r.file for r in recordings} | {r.outline.recording for r in recordings}
            old = kept.recordings if kept else []
            others = [r for r in old if (r.file or r.outline.recording) not in own]
            index_file.save(fitted(others + recordings) if others else contents, keep)
        raise_failures(outcomes)
        vars(self).update(contents._asdict(), n_jobs=n_jobs)

    n_jobs: int | None

    @classmethod
    def load(cls, path: files.StrPath, n_jobs: int | None = None) -> "Index":
        """Read a saved index. Its videos may be missing, but none may have changed."""
        index = cls._of(index_file.load(path), n_jobs)
        _require_unchanged(index.recordings)
        return index

    def save(self, path: files.StrPath) -> None:
        """Write the index whole, or leave `path` as it was."""
        contents = self.settings, self.descriptor, self.recordings, self.space
        index_file.save(index_file.Contents(*contents), path)

    def search(self, clip: Source, count: int = 10) -> list[Stretch]:
        """Return stretches like `clip`, best first. None overlaps another, or `clip` itself."""
        _check_count("count", count)
        if isinstance(clip, Segments) or not self._holders(clip := as_clip(clip), whole=True):
            described = describe_each([clip], self.settings, self.descriptor, self.n_jobs)
            raise_failures(described)
            (segments,) = identified([clip], described, self.n_jobs)  # type: ignore[arg-type]
            query, times = self.labelled(segments), (segments.start, segments.end)
        else:
            recording = self.recording(clip, whole=True)
            _require_unchanged([recording])
            span = _span(clip, recording)
            rows, of = recording.rows_within(*span), recording.outline
            query = Labelled(self._same(of), span, recording.sketches[rows])
            times = of.start[rows], of.end[rows]
        if not len(moving := np.flatnonzero(query.sketches.any(axis=1))):
            start, end = query.span
            raise LogcovError(f"{source_name(clip)}: nothing moves from {start:g} to {end:g} s")
        seconds = times[1][moving[-1]] - times[0][moving[0]]
        left_out = dict.fromkeys(query.recordings, query.span)
        return search(self.recordings, query.sketches[moving], seconds, count, left_out)

    def discover(self, kinds: int | None = None) -> list[Timeline]:
        """Return a timeline for each recording, with bouts of "kind 1", "kind 2" and so on."""
        if kinds is None:
            return timelines(self.recordings, self._kinds)
        _check_count("kinds", kinds, MOST_KINDS)
        return timelines(self.recordings, find_kinds(self.recordings, kinds))

    def suggest(self, count: int = 10, model: Any = None) -> list[Stretch]:
        """Return the stretches most worth labelling next, all different from each other.

        With no model, they begin with a typical stretch of each kind. With one, they are what it
        is unsure of or does not know, and none is among its clips.
        """
        _check_count("count", count)
        if model is None or not len(self.candidates):
            return self.candidates.best(count)
        self.check_model(model := _model(model))
        seen = model.judge.assess(self.candidates.glimpses, self.n_jobs)
        labelled = [self.labelled(example.segments) for example in model.examples]
        return self.candidates.best(count, labelled, self.candidates.doubts(model.judge, seen))

    @cached_property
    def candidates(self) -> Candidates:
        return Candidates(self.recordings, self._kinds)

    def recording(self, clip: Clip, whole: bool = False) -> Recording:
        """Return the one recording of the clip's source and actor."""
        found = self._holders(clip, whole)
        if len({(each.actor, each.outline.region) for each in found}) > 1:
            names = ", ".join(dict.fromkeys(str(r.actor or r.outline.region) for r in found))
            raise LogcovError(f"{source_name(clip)}: say which actor or crop is meant: {names}")
        if not found:
            raise LogcovError(f"{source_name(clip)}: it is not in the index")
        return found[0]

    def labelled(self, segments: Any) -> Labelled:
        """Return where a clip's KnownSegments lie, in the recordings and in the index's space."""
        sketches: Sketches = np.zeros((0, AXES), np.int8)
        if self.space and len(segments):
            sketches = self.space.sketch(segments, self.n_jobs)
        return Labelled(self._same(segments), segments.span, sketches)

    def check_model(self, model: Model) -> None:
        if not model.descriptor.comparable(self.descriptor):
            raise LogcovError(
                f"the index holds {self.descriptor}, but the model uses {model.descriptor}. "
                "Make the index with model=, or train the model with the index's settings"
            )

    def __repr__(self) -> str:
        hours = sum(each.span[1] - each.span[0] for each in self.recordings) / 3600
        return f"<Index of {len(self.recordings)} recordings, {hours:.2f} hours>"

    @classmethod
    def _of(cls, contents: index_file.Contents, n_jobs: int | None) -> "Index":
        index = cls.__new__(cls)
        vars(index).update(contents._asdict(), n_jobs=n_jobs)
        return index

    @cached_property
    def _kinds(self) -> Kinds:
        return find_kinds(self.recordings, None)

    @cached_property
    def _by_video(self) -> dict[object, list[Recording]]:
        """The recordings under their file or array, and again under their fingerprint."""
        found = defaultdict(list)
        for each in self.recordings:
            for key in each.file or id(each.array), each.outline.recording:
                found[key].append(each)
        return dict(found)

    def _same(self, of: Any) -> list[Recording]:
        """Return the recordings of the same video and actor as these KnownSegments."""
        found = self._by_video.get(of.recording) or self._by_video.get(of.file, [])
        named = [r for r in found if of.actor and r.actor == of.actor]
        return (
            named
            or [r for r in found if r.outline.region == of.region and not r.tracks]
            or [r for r in found if not of.actor and not of.region]
        )

    def _holders(self, clip: Clip, whole: bool) -> list[Recording]:
        """Return the recordings that the clip could mean. If `whole`, they hold all its time."""
        found = self._by_video.get(clip.file or id(clip.source))
        found = found or self._by_video.get(fingerprint(clip), [])
        names = [each.actor for each in found if each.actor]
        if (
            names
            and clip.actor not in (*names, None)
            and not (clip.crop or getattr(clip, "tracks", None))
        ):
            raise LogcovError(f"{source_name(clip)}: its actors are {', '.join(names)}")
        return [
            each
            for each in found
            if clip.actor in (each.actor, None)
            and clip.crop in (each.outline.region, None)
            and clip.fps in (each.outline.fps, None)
            and (not whole or each.span[0] - 0.1 <= (clip.start or 0) < each.span[1])
        ]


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


def _span(clip: Clip, recording: Recording) -> Span:
    return clip.start or 0, clip.end or recording.span[1]


def _named(recording: Recording, source: Source) -> Recording:
    """A worker, a cache or a file may know the source by another spelling of its path."""
    if isinstance(source, Segments):
        return recording
    clip = as_clip(source)
    outline = replace(recording.outline, source=source_name(clip), file=clip.file)
    return replace(recording, outline=outline, array=None if clip.file else clip.source)  # type: ignore[arg-type]


def _kept(
    path: files.StrPath | None, sources: list[Source], settings: Settings, model: Model | None
) -> index_file.Contents | None:
    if path is None:
        return None
    paths = [as_clip(each).file for each in sources if not isinstance(each, Segments)]
    files.refuse_overwriting([path], paths)
    if not Path(path).exists():
        return None
    kept = index_file.load(path)
    for name in ("features", "kind", "segment", "step", "centre", "crop", "background", "view"):
        own, asked = (getattr(each, name, None) for each in (kept.settings, settings))
        if not np.array_equal(own, asked) or (model and model.descriptor != kept.descriptor):
            raise LogcovError(f"{path}: it was made with other settings. Name a new index file")
    return kept


def _reused(
    kept: index_file.Contents, sources: list[Source], reader: Reader
) -> dict[int, list[Recording]]:
    """Return, by its place, the kept recordings of each source that has not changed."""
    contents = {
        (r.file, known): r.outline.recording for r in kept.recordings for known in (r.stamp, "")
    }
    by_request = defaultdict[object, dict[Any, Recording]](dict)
    for each in kept.recordings:
        by_request[each.outline.recording, each.request][each.actor] = each
    found = {}
    for i, clip in ((i, as_clip(s)) for i, s in enumerate(sources) if not isinstance(s, Segments)):
        now = stamp(clip.file)
        content = (clip.file and contents.get((clip.file, now))) or fingerprint(clip)
        if same := by_request.get((content, reader.request(clip))):
            found[i] = [replace(each, stamp=now) for each in same.values()]
    return found


def _require_unchanged(recordings: Iterable[Recording]) -> None:
    """A file with new dates, as after a copy, is told by its content. A missing one is no fault."""
    videos = {(r.file, r.stamp, r.outline.recording): r.source for r in recordings if r.file}
    changed = [
        f"{name}: it has changed since it was indexed. Index it again"
        for (file, then, content), name in videos.items()
        if stamp(file) not in (then, "") and is_fingerprint(content)
        if fingerprint(Clip(file)) != content
    ]
    raise_failures([], changed)
