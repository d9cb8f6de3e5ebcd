"""Marks to timelines, recall and suggestions, quickly enough to follow each key press.

This is the model's own judge. It is quick because it keeps the index's embedding, where a model
fits one to its clips, and because it learns from fewer segments.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np

from logcov.base.clip import Clip, Source, as_clip
from logcov.base.errors import LogcovError
from logcov.base.threads import one_blas_thread
from logcov.base.times import TICKS_PER_SECOND
from logcov.bouts.evidence import Evidence
from logcov.bouts.timeline import Timeline
from logcov.discovery import smoothing
from logcov.discovery.index import Index
from logcov.discovery.recordings import WHOLLY, Recording, Stretch, part_of, without_network
from logcov.discovery.suggesting import Labelled
from logcov.embedding.embedding import Embedded, evenly
from logcov.learning.examples import Example, Label, class_problems, group_codes
from logcov.learning.judge import Judge
from logcov.learning.model import Model
from logcov.learning.stillness import still_classes
from logcov.learning.training import Training
from logcov.segments.segments import Segments
from logcov.video.frames import SAME_TIME

MOST_SEGMENTS, MOST_OF_A_MARK = 1500, 64
"""How many segments it learns from. Judgements: bench/speed_discovery.py times the result."""
KEPT_RECORDINGS, KEPT_MARKS, READY_SEGMENTS = 20, 2000, 100_000
"""What stays embedded, and what is embedded at the start: 30 MB an hour. Judgements."""
TOO_SHORT, NOTHING_MOVES = "it is too short", "nothing moves"
"""How the two causes begin that lie in a mark itself."""


class Mark(NamedTuple):
    source: Source
    actor: str | None
    start: float
    end: float
    label: Label
    group: Label | None = None


class _Taught(NamedTuple):
    example: Example
    embedded: Embedded
    labelled: Labelled


class Learner:
    """Learns from marks on the recordings of `index`, and from the clips of any `model`."""

    def __init__(self, index: Index, model: Model | None = None) -> None:
        self.index = index
        self.embedded = lru_cache(KEPT_RECORDINGS)(lambda each: self._embed(each.unpacked()))
        self._taught = lru_cache(KEPT_MARKS)(self._teach)
        self._given = []
        if model is not None and index.space is not None:
            if not replace(model.descriptor, network=None).comparable(index.descriptor):
                raise LogcovError("the index was not made with this model's settings")
            examples = [replace(e, segments=without_network(e.segments)) for e in model.examples]
            self._given = [self._example(e, index.labelled(e.segments)) for e in examples]
        sizes = np.cumsum([len(each.outline) for each in index.recordings])
        for each in index.recordings[: int((sizes <= READY_SEGMENTS).sum())][:KEPT_RECORDINGS]:
            if each.chunks:
                self.embedded(each)

    def learn(self, marks: Iterable[Mark]) -> "Lesson":
        usable, unused, marked = [], {}, []
        for mark in marks:
            try:
                recording = self.index.recording(
                    as_clip(Clip(mark.source, *mark[2:4], actor=mark.actor))
                )
                rows = recording.rows_within(mark.start, mark.end)
                marked.append(Labelled([recording], mark[2:4], recording.sketches[rows]))
                example, embedded, _ = self._taught(recording, mark.start, mark.end)
            except LogcovError as error:
                unused[mark] = str(error)
                continue
            example = replace(example, label=mark.label, group=mark.group)
            usable.append((mark, _Taught(example, embedded, marked[-1])))
        taught, still = list(self._given), _still_labels(self._given + [t for _, t in usable])
        for mark, each in usable:
            # The example has only some of the mark's segments, and the sketches are of all.
            moves = (
                each.example.segments.counts.any() or part_of(each.labelled.sketches, False).any()
            )
            if moves or mark.label in still:
                taught.append(each)
            else:
                unused[mark] = NOTHING_MOVES
        labels = [each.example.label for each in taught]
        judge = None if class_problems(labels) else self._judge(taught)
        return Lesson(self, judge, labels, [t.labelled for t in self._given] + marked, unused)

    @cached_property
    def glimpses(self) -> Embedded:
        return self._embed([self.index.candidates.glimpses])

    def _teach(self, recording: Recording, start: float, end: float) -> _Taught:
        if end - start < (needed := self.index.descriptor.shortest(0)) - SAME_TIME:
            raise LogcovError(f"{TOO_SHORT}: one segment needs {needed:.2f} s")
        if not len(rows := recording.rows_within(start, end + 1 / TICKS_PER_SECOND)):
            raise LogcovError(NOTHING_MOVES)
        segments = recording.segments(rows[evenly(np.ones(len(rows)), MOST_OF_A_MARK)])
        example = Example(start, end, "", None, segments)  # type: ignore[arg-type]
        return self._example(example, Labelled([], (start, end), recording.sketches[rows]))

    def _example(self, example: Example, labelled: Labelled) -> _Taught:
        return _Taught(example, self._embed([example.segments]), labelled)

    def _embed(self, parts: Iterable[Segments]) -> Embedded:
        assert self.index.space is not None  # There is one wherever there are segments.
        embed, n_jobs = self.index.space.embed, self.index.n_jobs
        return Embedded.join([embed.each(part, n_jobs, dtype=np.float32) for part in parts])

    def _judge(self, taught: Sequence[_Taught]) -> Judge:
        embedded = Embedded.join([each.embedded for each in taught])
        training = replace(_training(taught), embedded=embedded)
        settings = replace(self.index.settings, classifier="kernel")
        return Judge(training.subset(training.sample(MOST_SEGMENTS)), settings, n_jobs=1)


def _training(taught: Sequence[_Taught]) -> Training:
    examples = [each.example for each in taught]
    classes = sorted(
        {example.label for example in examples}, key=lambda it: (isinstance(it, str), it)
    )
    codes = np.array([classes.index(example.label) for example in examples])
    return Training.of([e.segments for e in examples], codes, group_codes(examples), classes)


def _still_labels(taught: Sequence[_Taught]) -> set[object]:
    if not taught:
        return set()
    training = _training(taught)
    return set(compress(training.labels, still_classes(training)))


@dataclass(frozen=True)
class Lesson:
    """What one set of marks teaches. With fewer than two classes there is no `judge`."""

    learner: Learner
    judge: Judge | None
    labels: list[Label]
    labelled: list[Labelled]
    unused: dict[Mark, str]
    """The marks that could not be learnt from, and why."""

    @cached_property
    def recall(self) -> dict[Label, float | None]:
        """The share of each class's marks that were named rightly when held out, if any were."""
        found: dict[Label, float | None] = dict.fromkeys(self.labels)
        if self.judge is not None:
            tested = self.judge.validation
            truth = self.judge.training.clip_classes[tested.clips]
            for code in np.unique(truth):
                right = tested.support[truth == code].argmax(axis=1) == code
                found[self.labels[tested.clips[truth == code][0]]] = float(right.mean())
        return found

    def timeline(self, recording: Recording) -> Timeline | None:
        if self.judge is None:
            return None
        classes = self.judge.training.labels
        evidence = Evidence(self.judge, len(classes))
        rows = evidence.still_row[None][:0]
        if recording.chunks:
            hidden = 0.0 if recording.hidden is None else recording.hidden / WHOLLY
            seen = self.judge.assess(self.learner.embedded(recording))
            rows = evidence.of_segments(seen, hidden)
        return smoothing.timeline(recording, evidence, rows, classes)

    @one_blas_thread()
    def suggest(self, count: int = 10) -> list[Stretch]:
        """Return the stretches most worth marking next. None has been marked."""
        candidates, doubts = self.learner.index.candidates, None
        if self.judge is not None and len(candidates):
            doubts = candidates.doubts(self.judge, self.judge.assess(self.learner.glimpses))
        return candidates.best(count, self.labelled, doubts)
