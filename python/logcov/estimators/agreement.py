"""Scoring a table of bouts against a table of marked stretches."""

import filecmp
import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cache
from pathlib import Path, PurePath
from typing import Any, NamedTuple, TypeAlias

from logcov.base.bulk import in_bulk
from logcov.base.clip import Crop
from logcov.base.errors import LogcovError
from logcov.base.files import StrPath
from logcov.bouts.scoring import Score, score, within
from logcov.bouts.travel import tracks_of
from logcov.datasets import read_table
from logcov.formats import Annotation
from logcov.formats.choices import Choices
from logcov.formats.playing import part_seen


class Subject(NamedTuple):
    """What one timeline is about."""

    video: str
    crop: Crop | None
    actor: str | None

    def __str__(self) -> str:
        crop = " [{},{},{},{}]".format(*self.crop) if self.crop else ""
        return self.video + crop + (f" ({self.actor})" if self.actor else "")


_Subjects: TypeAlias = dict[Subject, list[Annotation]]
_Videos: TypeAlias = dict[str, _Subjects]
_Note: TypeAlias = Callable[[str], object]


@in_bulk()
def score_tables(
    timeline: StrPath,
    truth: StrPath,
    *,
    unmarked: str | None = None,
    fps: float | None = None,
    only_labels: Collection[str] | None = None,
    note: _Note = lambda sentence: None,
    **reading: Any,
) -> dict[Subject, Score]:
    """Return the score of each timeline that both tables have. `reading` is for `read_table`.

    A mark without times covers all of its timeline.
    """
    bouts = read_table(timeline, fps, note=note, **reading)
    if not bouts:
        raise LogcovError(f"{timeline}: has no bouts")
    if untimed := [bout for bout in bouts if bout.start is None or bout.end is None]:
        raise LogcovError(f"{timeline}: {untimed[0].place}: a bout needs a start and an end")
    if len(rates := {bout.fps for bout in bouts}) == 1:  # The truth's frames count at that rate.
        fps = fps or rates.pop()
    truths = read_table(truth, fps, note=note, **reading)
    found, marked = _by_video(bouts), _by_video(truths)
    try:
        # Labels are chosen last, so that false alarms count where the truth has none of them.
        choices = Choices(only_labels=only_labels, modifiers=reading.get("modifiers", False))
        chosen = {row.label for row in choices.applied(bouts + truths)}
        pairs = _paired(found, marked, note)
    except LogcovError as error:
        raise LogcovError(f"{truth}: {error}") from None

    scores, wanted, partial = {}, set(), None
    for theirs, ours in pairs.items():
        own, marks = found[ours.video][ours], marked[theirs.video][theirs]
        last = max(bout.end or 0 for bout in own)
        sides = [[(m.start or 0, m.end or last, m.label) for m in side] for side in (own, marks)]
        span = min(min(side)[0] for side in sides), max(last, *(row[1] for row in sides[1]))
        for rows, times in zip((own, marks), sides, strict=True):
            reach = min(times)[0], max(row[1] for row in times)
            if span != reach and (part := part_seen(rows)):
                span = max(span[0], part[0]), min(span[1], part[1])
                partial = f"{ours} is scored from {span[0]:g} to {span[1]:g} s"
        if span[0] >= span[1]:
            raise LogcovError(f"{ours}: the two tables cover different stretches of it")
        sides = [[*within(side, span)] for side in sides]
        sides = [[row for row in side if row[2] in chosen] for side in sides]
        wanted |= {row[2] for row in sides[1]}
        try:
            scores[ours] = score(sides[0], sides[1], unmarked=unmarked, span=span)
        except LogcovError as error:
            raise LogcovError(f"{ours}: {error}") from None
    if partial:
        note(f"Time that a timeline does not cover is left out: {partial}")
    if left := [each for video in found.values() for each in video if each not in scores]:
        more = f" and {len(left) - 1} more, which are" if len(left) > 1 else ", which is"
        note(f"{truth}: has no rows for {left[0]}{more} left out")
    if videos := len(marked) - len(used := {theirs.video for theirs in pairs}):
        note(f"{truth}: {videos} of its videos have no timeline, and are left out")
    if others := sum(len(marked[video]) for video in used) - len(pairs):
        note(f"{truth}: {others} of its regions or actors have no timeline, and are left out")
    if absent := wanted - {bout.label for bout in bouts}:
        note(f"{truth}: no bout has the label {' or '.join(map(repr, sorted(absent)))}")
    return scores


def scores_to_dict(scores: Iterable[tuple[dict[str, Any], Score]]) -> dict[str, Any]:
    """Return the pooled figures and, as "videos", each score's own after the cells that name it."""
    scores = list(scores)
    videos = [{k: v for k, v in name.items() if v is not None} | s.to_dict() for name, s in scores]
    return sum((each for _, each in scores), Score()).to_dict() | {"videos": videos}


def _by_video(rows: Iterable[Annotation]) -> _Videos:
    """Each video has the first of its spellings."""
    videos: _Videos = defaultdict(lambda: defaultdict(list))
    spellings: dict[str, str] = {}
    real = cache(os.path.realpath)
    for row in rows:
        video = spellings.setdefault(real(row.video), row.video)
        videos[video][Subject(video, row.crop, row.actor)].append(row)
    return videos


def _paired(found: _Videos, marked: _Videos, note: _Note) -> dict[Subject, Subject]:
    """Return the timeline's subject for each subject of the truth that has one."""
    names = defaultdict(list)
    for name in marked:
        for key in _keys(name):
            names[key].append(name)
    pairs: dict[Subject, Subject] = {}
    for video, subjects in found.items():
        alike = next((names[key] for key in _keys(video) if key in names), [])
        if len(alike) > 1:
            raise LogcovError(f"{video} could be {alike[0]} or {alike[1]}")
        if not alike or _differ(video, alike[0]):
            continue
        actors = _actors_by_place(subjects, marked[alike[0]], note)
        for ours in subjects:
            if ours.actor not in actors and ours.actor in actors.values():
                continue  # The truth's actor of this name is another of ours.
            like = Subject(alike[0], ours.crop, actors.get(ours.actor or "", ours.actor))
            theirs = _same_subject(like, marked[alike[0]])
            if theirs and pairs.setdefault(theirs, ours) != ours:
                raise LogcovError(f"{theirs} could be {pairs[theirs]} or {ours}")
    if not pairs:
        raise LogcovError(f"has no rows for {next(each for v in found.values() for each in v)}")
    return pairs


def _actors_by_place(ours: _Subjects, theirs: _Subjects, note: _Note) -> dict[str, str]:
    """Return the truth's names for our actors, where the tables found them in different ways."""
    files = [{row.tracks for rows in side.values() for row in rows} for side in (ours, theirs)]
    if files[0] == files[1] or max(map(len, files)) > 1:
        return {}
    from logcov.actors.counterparts import counterparts  # Late: few runs need it.

    places: list[Any] = []
    for side in ours, theirs:
        row = next(iter(side.values()))[0]
        arenas = {each.actor: each.crop for each in side if each.actor and each.crop}
        try:
            places.append(tracks_of(row.tracks, row.video, row.fps) if row.tracks else arenas)
        except LogcovError as error:
            note(f"{row.video}: its actors are matched by name alone: {error}")
            return {}
    if not all(places):
        return {}
    if isinstance(places[1], dict):
        names = {our: their for their, our in counterparts(places[1], places[0]).items()}
    else:
        names = counterparts(*places)
    if other := [f"{our!r} is {their!r}" for our, their in names.items() if our != their]:
        note(f"{row.video}: by where they are, the timeline's {', and '.join(other)} in the truth")
    return names


def _keys(name: str) -> list[str | tuple[str, ...]]:
    """The file itself and then, as tables get moved, each end of its path, the longest first."""
    parts = PurePath(name).parts
    return [os.path.realpath(name), *(parts[first:] for first in range(len(parts)))]


def _differ(*names: str) -> bool:
    """Cameras give one name to many recordings. Where both files are at hand, look."""
    ours, theirs = map(Path, names)
    both = os.path.isfile(ours) and os.path.isfile(theirs)  # noqa: PTH113 (a name may be too long)
    return both and not ours.samefile(theirs) and not filecmp.cmp(ours, theirs, shallow=False)


def _same_subject(ours: Subject, marked: Collection[Subject]) -> Subject | None:
    """A crop or an actor that only one side states need not match, if no doubt remains."""
    if ours in marked:
        return ours
    fitting = [
        theirs
        for theirs in marked
        if all(a is None or b is None or a == b for a, b in zip(ours, theirs, strict=True))
    ]
    if len(fitting) > 1:
        raise LogcovError(f"{ours} could be {fitting[0]} or {fitting[1]}")
    return fitting[0] if fitting else None
