"""What `add` and `remove` do to a model's clips. No old video is read."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from pathlib import PureWindowsPath
from typing import cast

import numpy as np
from numpy.linalg import norm

from logcov.base.clip import Clip, Crop, as_clip, source_name
from logcov.base.errors import LogcovError, raise_failures
from logcov.base.times import Span
from logcov.geometry.checks import Floats
from logcov.learning.examples import Example
from logcov.learning.fingerprints import (
    KnownSegments,
    fingerprint,
    format_1_checksum,
    identified,
    is_fingerprint,
    stand_in,
)
from logcov.learning.overlaps import same_actor, shared_view, simultaneous
from logcov.segments.batch import Source
from logcov.segments.segments import Segments
from logcov.video.frames import DEFAULT_FPS
from logcov.video.sources import opened

SHARED_FRAME = 0.05
"""Seconds. Neighbouring marks often share the frame between them, which lasts 0.04 s or less."""
SAME_REGION = 0.8
"""A judgement: an arena that is drawn twice overlaps itself this much, and its neighbour not."""
_SAME_NUMBERS = 0.01
"""A judgement: processors round the flow differently, but other footage differs far more."""
_ROUNDING = 1e-6


def corrected(
    old: Sequence[Example], new: Sequence[Example], sources: Sequence[Source]
) -> tuple[list[Example], list[str]]:
    """Return the clips with `new` in place of what they cover, and a sentence on each change."""
    old, new = _unified(old, new, sources)
    speed = _speeds(old, new)
    stretches = [[(e.recording, *_scaled(e.span, speed(e))) for e in of] for of in (old, new)]
    covering, known, notes = defaultdict[int, list[int]](list), set[int](), list[str]()
    for i, j in simultaneous(stretches[0], stretches[1], SHARED_FRAME):
        if _same_subject(old[i].segments, new[j].segments.region, new[j].segments):
            covering[i].append(j)
            if new[j].group is None:  # It is still the same person.
                new[j] = replace(new[j], group=old[i].group)
        elif _is_part(old[i].segments, new[j].segments) and old[i].label != new[j].label:
            notes.append(
                f"{new[j].name} is {new[j].label!r}, and {old[i].name} stays {old[i].label!r}: "
                "one is a part of the other's view. If they disagree, remove the old one"
            )
    kept = []
    for i, example in enumerate(old):
        repeats = [j for j in covering[i] if _repeats(new[j], example)]
        known.update(repeats)
        if repeats or not covering[i]:
            kept.append(example)
            continue
        marks = [new[j] for j in covering[i]]
        holes = [_scaled(mark.span, speed(mark) / speed(example)) for mark in marks]
        kept += _outside(example, sorted(holes))
        notes += [
            f"{mark.who} from {max(start, example.span[0]):.2f} to "
            f"{min(end, example.span[1]):.2f} s: {mark.label!r} replaces {example.label!r}"
            for mark, (start, end) in zip(marks, holes, strict=True)
            if mark.label != example.label
        ]
    return kept + [example for j, example in enumerate(new) if j not in known], notes


def without(
    examples: Sequence[Example], sources: Sequence[Source], describe: Callable[[Clip], Segments]
) -> list[Example]:
    """Return the clips that none of `sources` stands for. Each must stand for some."""
    index = defaultdict[str | None, list[Example]](list)
    for example in sorted(examples, key=_start):
        for key in {example.recording, example.source, *_clues(example)}:
            index[key].append(example)
    videos: dict[object, list[Example]] = {}
    unsure = not all(is_fingerprint(example.recording) for example in examples)
    gone, failures = set[Example](), list[LogcovError | None]()
    for source in sources:
        cause = "not among the model's training clips"
        if isinstance(source, Segments):
            name, clip = source.source, Clip("", *source.span, None, source.region, source.actor)
            recording = identified([source], [source], 1)[0].recording
            found = index[stand_in(source)] or _within(index[recording], clip)
        else:
            name, clip = source_name(source), as_clip(source)
            if (whole := clip.file or id(clip.source)) not in videos:
                videos[whole] = sorted(_of_video(clip, index), key=_start)
            found = _within(videos[whole], clip)
            if unsure and not found:
                with suppress(LogcovError):
                    found = index[stand_in(describe(clip))]
            if index[clip.file] and not videos[whole]:
                cause += ". It learnt another video of that name: to remove that, rename this one"
        gone.update(found)
        failures.append(None if found else LogcovError(f"{name}: {cause}"))
    raise_failures(failures)
    return [example for example in examples if example not in gone]


def relocated(
    examples: Sequence[Example], sources: Sequence[Source], describe: Callable[[Clip], Segments]
) -> list[Example]:
    """Return the clips, with the lost videos that have no fingerprint found among `sources`.

    A video is found if it has the same name, and one of its clips is described to the same numbers.
    """
    lost = {e.recording: e for e in examples if not is_fingerprint(e.recording) and e.is_lost}
    given = [s if isinstance(s, Segments) else as_clip(s) for s in sources] if lost else []
    found: dict[str, str] = {}
    for file, e in product({each.file for each in given if each.file}, lost.values()):
        if PureWindowsPath(file).name == PureWindowsPath(e.segments.file or "").name:
            with suppress(LogcovError):
                now = _numbers(describe(Clip(file, e.start, e.end, e.segments.fps, e.crop)))
                then = _numbers(e.segments)
                if now.shape == then.shape and norm(now - then) < _SAME_NUMBERS * norm(then):
                    found[e.recording] = file
    return [
        replace(e, segments=replace(e.segments, file=found[e.recording]))
        if e.recording in found
        else e
        for e in examples
    ]


def _numbers(segments: Segments) -> Floats:
    return np.concatenate([block.covariances.ravel() for block in segments.blocks.values()])


def _of_video(clip: Clip, index: dict[str | None, list[Example]]) -> list[Example]:
    """Find a video's clips by its content, or by its name where either side has no fingerprint."""
    recording = fingerprint(clip)
    if isinstance(clip.source, np.ndarray):
        return index[recording] + index[format_1_checksum(clip.source)] if clip.source.size else []
    named = index[clip.file] or index[source_name(clip)]
    if recording is None:
        return named
    same = index[recording] + [e for e in named if not is_fingerprint(e.recording)]
    if not any(e.segments.file == clip.file for e in same):
        return same
    # A copy that was learnt too, and is still there, stays: that is how a duplicate is removed.
    return [e for e in same if e.segments.file == clip.file or e.is_lost]


def _within(examples: Sequence[Example], clip: Clip) -> list[Example]:
    """Return those of one video's clips, sorted by `_start`, that lie within `clip`."""
    start, end = (clip.start or 0) - _ROUNDING, (clip.end or math.inf) + _ROUNDING
    first, stop = (bisect_left(examples, time, key=_start) for time in (start, end))
    return [
        e
        for e in examples[first:stop]
        if min(e.end or math.inf, e.span[1]) <= end
        and _same_subject(e.segments, clip.crop or e.crop, clip)
    ]


def _start(example: Example) -> float:
    """The time as given and the first frame's may differ by a frame, and either may be typed."""
    return max(example.start or 0, example.span[0])


def _same_subject(ours: Segments, region: Crop | None, theirs: Segments | Clip) -> bool:
    if isinstance(theirs, Segments) and (same := same_actor(ours, theirs)) is not None:
        return same
    view = ours.view or getattr(theirs, "view", None)
    shared = shared_view(ours.region, region, view)
    followed = ours.trail or (theirs.tracks if isinstance(theirs, Clip) else theirs.trail)
    if followed and ours.actor == theirs.actor:  # It is described wherever it goes.
        return shared > 0
    return shared >= SAME_REGION and (
        ours.actor == theirs.actor or None in (ours.actor, theirs.actor)
    )


def _is_part(a: Segments, b: Segments) -> bool:
    return (a.region is None) != (b.region is None) and not (a.trail or b.trail)


def _repeats(new: Example, old: Example) -> bool:
    ours, theirs = new.segments, old.segments
    return (
        (new.label, new.group, len(ours)) == (old.label, old.group, len(theirs))
        and math.dist(new.span, old.span) < _ROUNDING
        and (ours.trail or ours.actor in (None, theirs.actor))
        and bool(ours.trail) == bool(theirs.trail)
        and shared_view(ours.region, theirs.region, ours.view) == 1
    )


def _outside(example: Example, holes: Sequence[Span]) -> Iterator[Example]:
    """Yield each stretch between the sorted holes that still holds a whole segment."""
    segments, (start, last) = example.segments, example.span
    for end, resume in [*holes, (last, last)]:
        first = np.searchsorted(segments.start, start - _ROUNDING)
        stop = np.searchsorted(segments.end, end + _ROUNDING) if end < last else len(segments)
        if first < stop:
            rest = replace(cast(KnownSegments, segments[first:stop]), span=(start, end), takes=None)
            yield replace(example, start=start, end=end, segments=rest)
        start = max(start, resume)


def _scaled(span: Span, factor: float) -> Span:
    return span[0] * factor, span[1] * factor


def _clues(example: Example) -> list[str]:
    """Return what a clip can be known by, short of a fingerprint."""
    return [stand_in(example.segments), *filter(None, [example.segments.file])]


def _unified(
    old: Sequence[Example], new: Sequence[Example], sources: Sequence[Source]
) -> tuple[list[Example], list[Example]]:
    """Where a clip has no fingerprint, give it the recording of one that is evidently the same."""
    unsure = [e for e in (*old, *new) if not is_fingerprint(e.recording)]
    if not unsure:
        return list(old), list(new)
    ranked = sorted((*new, *old), key=lambda e: is_fingerprint(e.recording))
    best = {clue: e.recording for e in ranked for clue in _clues(e)}
    names = {e.recording: best[c] for e in unsure for c in _clues(e) if best[c] != e.recording}
    for example, source in zip(new, sources, strict=True):
        if not isinstance(source, Segments) and example.segments.file is None:
            names[format_1_checksum(np.asarray(as_clip(source).source))] = example.recording

    def renamed(e: Example) -> Example:
        name = names.get(e.recording)
        return replace(e, segments=replace(e.segments, recording=name)) if name else e

    return list(map(renamed, old)), list(map(renamed, new))


def _speeds(old: Sequence[Example], new: Sequence[Example]) -> Callable[[Example], float]:
    """Return what turns a clip's times into its video's own, where rates were given that differ."""
    rates, own = defaultdict[str, set[float | None]](set), dict[str, float]()
    for example in (*old, *new):
        rates[example.recording].add(example.segments.fps)
    for example in new:
        if len(rates[example.recording]) > 1 and example.recording not in own:
            own[example.recording] = DEFAULT_FPS
            if example.segments.file and not example.is_lost:
                with opened(Clip(example.segments.file, fps=example.segments.fps)) as reader:
                    own[example.recording] = reader.own_fps or DEFAULT_FPS

    def speed(example: Example) -> float:
        given, stated = example.segments.fps, own.get(example.recording)
        return given / stated if given and stated else 1

    return speed
