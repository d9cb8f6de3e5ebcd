"""Indexes the views in the background, and learns from the marks on whatever is indexed so far."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import count
from pathlib import Path
from threading import Lock
from typing import Any

from logcov.app.label_file import REASONS, STILL, TOO_SHORT, Mark, Row
from logcov.app.views import View, view_key
from logcov.base.clip import Clip, Crop, source_name
from logcov.base.errors import LogcovError
from logcov.bouts.timeline import Bout, Timeline
from logcov.discovery import learner as learning
from logcov.discovery.building import UnusableIndexError
from logcov.discovery.index import Index
from logcov.discovery.recordings import Recording, Stretch
from logcov.learning.model import Model

LISTED = 8  # Suggestions or matches. A judgement: what fits beside the video.
EXAMPLES = 3  # Of each kind. A judgement: enough to see what they have in common.
_REASONS = {learning.TOO_SHORT: TOO_SHORT, learning.NOTHING_MOVES: STILL}
_NUMBERS = count()


class Teacher:
    """Answers from one Index, which may hold only the first part of the recordings."""

    def __init__(
        self, index: Index, views: Sequence[View], model: Model | None, whole: bool
    ) -> None:
        self.index, self.views, self.whole = index, views, whole
        self._learner, self._lock = learning.Learner(index, model), Lock()
        self._learn: Callable[[Any], learning.Lesson] = lru_cache(1)(self._learner.learn)
        self._recordings = {i: found for i, view in enumerate(views) if (found := self._find(view))}
        self._places = {
            (r.source, r.actor, r.outline.region): i for i, r in self._recordings.items()
        }
        # What lies in recordings that are not on the page is of no use, so ask for more.
        self._asked = LISTED * min(len(index.recordings) // max(len(self._recordings), 1), 10) * 2
        self.kinds: dict[int, Timeline] = {}
        self.number = next(_NUMBERS)

    def discover(self) -> None:
        found = dict(zip(self.index.recordings, self.index.discover(), strict=True))
        self.kinds = {i: found[recording] for i, recording in self._recordings.items()}

    @property
    def unread(self) -> list[View]:
        return [view for i, view in enumerate(self.views) if i not in self._recordings]

    def timeline(self, view: int, rows: Sequence[Row]) -> Timeline | None:
        recording = self._recordings.get(view)
        return self._lesson(rows)[0].timeline(recording) if recording else None

    def advice(self, rows: Sequence[Row]) -> dict[str, Any]:
        lesson, _ = self._lesson(rows)
        recall = [(str(label), share) for label, share in lesson.recall.items()]
        return {"recall": recall, "suggestions": self._listed(lesson.suggest(self._asked))}

    def obstacles(self, rows: Sequence[Row]) -> dict[Mark, str]:
        """Return why each mark cannot be an example, or "" if it can. Some cannot be told yet."""
        lesson, marks = self._lesson(rows)
        found = {}
        for mark, given in marks.items():
            cause = lesson.unused.get(given, "")
            reason = _REASONS.get(cause.partition(":")[0], "")
            if reason == TOO_SHORT or (self.whole and (reason or not cause)):
                found[mark] = reason
        return found

    def like(self, view: int, start: float, end: float) -> list[list[Any]]:
        query = replace(self.views[view].clip, start=start, end=end)
        return self._listed(self.index.search(query, self._asked))

    def examples(self) -> list[dict[str, Any]]:
        """Return each kind's time, and its most typical bouts."""
        kinds: dict[str, list[tuple[int, Bout]]] = {}
        for view, timeline in self.kinds.items():
            for bout in timeline.bouts:
                if bout.label in timeline.classes:
                    kinds.setdefault(bout.label, []).append((view, bout))
        listed = [
            {
                "kind": kind,
                "seconds": sum(bout.duration for _, bout in bouts),
                "examples": [
                    (view, bout.start, bout.end)
                    for view, bout in sorted(bouts, key=lambda each: -(each[1].confidence or 0))[
                        :EXAMPLES
                    ]
                ],
            }
            for kind, bouts in kinds.items()
        ]
        return sorted(listed, key=lambda each: (len(each["kind"]), each["kind"]))

    def _lesson(self, rows: Sequence[Row]) -> tuple[learning.Lesson, dict[Mark, learning.Mark]]:
        marks = {
            row.mark: learning.Mark(
                _clip_of(row),
                row.annotation.actor,
                row.mark.start,
                row.mark.end,
                row.mark.label,
                row.annotation.group,
            )
            for row in rows
            if row.reason in ("", *REASONS)
        }
        with self._lock:  # The page asks for several things at once, which share one lesson.
            return self._learn(tuple(marks.values())), marks

    def _find(self, view: View) -> Recording | None:
        try:
            return self.index.recording(view.clip)
        except LogcovError:  # It has not been read yet.
            return None

    def _listed(self, stretches: Sequence[Stretch]) -> list[list[Any]]:
        places = [self._places.get((each.source, each.actor, each.crop)) for each in stretches]
        return [
            [i, s.start, s.end] for i, s in zip(places, stretches, strict=True) if i is not None
        ][:LISTED]


def teach(
    views: Sequence[View],
    rows: Sequence[Row],
    model: Model | None,
    adopt: Callable[[Teacher], None],
    keep: Path,
    **options: Any,
) -> None:
    """Index the views, and then any others that `rows` mark. `adopt` each Teacher."""

    def offer(index: Index, whole: bool = False) -> None:
        adopt(teacher := Teacher(index, views, model, whole))
        teacher.discover()

    clips = {view.key: view.clip for view in views}
    for row in rows:
        if Path(row.annotation.video).exists():
            clips.setdefault(row.mark.view, _clip_of(row))
    sources, arenas = _together(list(clips.values()))
    build = partial(Index, sources, arenas=arenas, model=model, keep=keep, early=offer, **options)
    try:
        index = build()
    except UnusableIndexError:  # The file only saves time.
        keep.unlink(missing_ok=True)
        index = build()
    offer(index, whole=True)


def _together(clips: Sequence[Clip]) -> tuple[list[Clip], dict[str | None, Crop | None] | None]:
    """Return sources and arenas that stand for these actors, so that a film is decoded once."""
    fixed = [clip for clip in clips if not clip.tracks]
    arenas = {clip.actor: clip.crop for clip in fixed}
    shared = len(arenas) > 1 and all(
        c.actor and c.crop and arenas[c.actor] == c.crop for c in fixed
    )
    sources: dict[object, Clip] = {}
    for clip in clips:
        if clip.tracks or shared:
            clip = replace(clip, actor=None, crop=clip.crop if clip.tracks else None)
        sources.setdefault(view_key(source_name(clip), clip), clip)
    return list(sources.values()), arenas if shared else None


def _clip_of(row: Row) -> Clip:
    each = row.annotation
    return _clip(each.video, None, None, each.fps, each.crop, each.actor, each.tracks)


_clip = lru_cache(10_000)(
    Clip
)  # Clips are compared by identity, and a lesson is kept by its marks.
