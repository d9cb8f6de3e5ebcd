"""Whole recordings, scored by models that never saw their groups."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

from logcov.base.clip import Clip, as_clip
from logcov.base.errors import LogcovError, raise_failures
from logcov.bouts.recording import timeline
from logcov.bouts.scoring import Score, score
from logcov.bouts.timeline import Timeline
from logcov.learning.examples import Gathered, Label
from logcov.learning.model import Model
from logcov.segments.batch import Source, describe_each
from logcov.segments.describer import TooShortError
from logcov.segments.segments import Segments


@dataclass(frozen=True, eq=False)
class HeldOut:
    """A recording's timeline, and its score over the time that one group's clips mark."""

    timeline: Timeline
    group: Label | None
    score: Score


class Recordings:
    """The recordings that the clips come from, each described once, however many folds there are.

    Every clip is truth, even one that was too short or still to learn from. Time that no clip
    marks is not scored: a table of examples does not say that nothing happened there.
    """

    def __init__(
        self,
        sources: Sequence[Source],
        labels: Sequence[Label],
        groups: Sequence[Label | None],
        found: Gathered,
        unmarked: Label | None,
        **describing: Any,
    ) -> None:
        self._unmarked, self._crop = unmarked, found.settings.crop
        self._marks = defaultdict[Hashable, dict[Hashable, Any]](lambda: defaultdict(list))
        """For each unit that is held out, the marks of each of its views and groups."""
        wholes: dict[Hashable, Clip | Segments] = {}
        for clip, label, group in zip(map(as_clip, sources), labels, groups, strict=True):
            view = self._view(clip)
            wholes[view] = replace(clip, start=None, end=None)
            self._marks[_unit(clip, group)][view, group].append((clip.start, clip.end, label))
        self._units = []
        for clip, example in zip(map(as_clip, found.sources), found.examples, strict=True):
            self._units.append(_unit(clip, example.group))
            if clip.start is None and clip.end is None:
                wholes[self._view(clip)] = example.segments
        descriptor = found.examples[0].segments.descriptor
        described = describe_each([*wholes.values()], found.settings, descriptor, **describing)
        usable = {
            view: each
            for view, each in zip(wholes, described, strict=True)
            if not isinstance(each, TooShortError)  # It is listed among the clips left out.
        }
        raise_failures([*usable.values()])
        self._segments = cast(dict[Hashable, Segments], usable)

    def scored(self, model: Model, held: Sequence[int], n_jobs: int | None) -> Iterator[HeldOut]:
        """Score the groups of the examples at `held`, and any that no model has learnt from."""
        learnt = set(self._units).difference(self._units[index] for index in held)
        for unit in [unit for unit in self._marks if unit not in learnt]:
            for (view, group), marks in cast(Any, self._marks.pop(unit)).items():
                if (segments := self._segments.get(view)) is None:
                    continue
                found, (first, last) = timeline(model, segments, n_jobs=n_jobs), segments.span
                truth = [
                    (start or first, min(end or last, last), name) for start, end, name in marks
                ]
                try:
                    result = score(found, truth, unmarked=self._unmarked, only_marked=True)
                except LogcovError as error:
                    raise LogcovError(f"{found.name}: {error}") from None
                yield HeldOut(found, group, result)

    def caveats(self, results: Sequence[HeldOut]) -> Iterator[str]:
        whole = sum(each.span[1] - each.span[0] for each in self._segments.values())
        if (share := 1 - sum(each.score.seconds for each in results) / whole) >= 0.005:
            hint = " If nothing of interest happens there, give --unmarked LABEL (unmarked)."
            yield (
                f"No clip marks {share:.0%} of the recordings' time, so the timelines' figures "
                "count no false alarm there." + hint * (self._unmarked is None)
            )
        if len(results) > len(self._segments):
            yield (
                "Some recordings hold several groups. Each group's part was scored by a model that "
                "had learnt from the other parts, which may flatter."
            )

    def _view(self, clip: Clip) -> Hashable:
        return _unit(clip, None), clip.fps, clip.crop or self._crop, clip.actor, clip.tracks


def _unit(clip: Clip, group: Label | None) -> Hashable:
    return (clip.file or id(clip.source), None) if group is None else (None, group)
