"""A trained model. It never changes, so threads can share it, and it needs no scikit-learn."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, cast

import numpy as np

from logcov.base.errors import LogcovError, raise_failures
from logcov.base.labels import NO_MOTION
from logcov.base.threads import Progress
from logcov.features.network.network import NETWORK
from logcov.learning import corrections, stillness
from logcov.learning.checkup import check_data
from logcov.learning.examples import (
    Example,
    Label,
    as_kept,
    class_problems,
    cropped,
    gather,
    group_codes,
)
from logcov.learning.explanation import Counted, Explanation, Neighbour, Prediction
from logcov.learning.judge import Assessment, Judge
from logcov.learning.training import Training
from logcov.segments.batch import Item, Source, describe_each, listed
from logcov.segments.cache import Memory
from logcov.segments.descriptor import Descriptor
from logcov.segments.segments import Segments
from logcov.segments.settings import Settings

NEIGHBOURS = 5
"""A judgement: as many as a person will look at."""


def _is_kept(now: Example, then: Example) -> bool:
    return now.segments.blocks is then.segments.blocks


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """Labelled clips and the judge that was learnt from them. Sources go in, and labels come out.

    `Recognizer` adds scikit-learn's conventions.
    """

    settings: Settings
    """As the user gave them, except that the background is the picture itself."""
    descriptor: Descriptor
    examples: tuple[Example, ...]
    classes: tuple[Label, ...]
    """Sorted. The judge knows a class by its place here."""
    judge: Judge
    notes: tuple[str, ...] = ()
    """A sentence on each clip that the last `train` or `added` left out or replaced."""
    path: Path | None = None
    """The file that it was last loaded from or saved to."""
    checksum: bytes | None = None
    """That file's, at the time."""
    edited: bool = False
    """Whether clips have been added or removed since."""

    @classmethod
    def train(
        cls,
        sources: Iterable[Source],
        labels: Iterable[Any],
        groups: Iterable[Any] | None,
        settings: Settings,
        *,
        n_jobs: int | None = None,
        **options: Any,
    ) -> "Model":
        """Describe the sources and learn from them. `options` are those of `examples.gather`."""
        found = gather(sources, labels, groups, settings, n_jobs=n_jobs, **options)
        model = cls.from_examples(found.examples, found.settings, n_jobs=n_jobs)
        return replace(model, notes=tuple(f"left out: {each}" for each in found.skipped))

    @classmethod
    def from_examples(
        cls,
        examples: Sequence[Example],
        settings: Settings,
        *,
        tuning: dict[str, Any] | None = None,
        n_jobs: int | None = None,
    ) -> "Model":
        labels = [example.label for example in examples]
        raise_failures([], class_problems(labels))
        classes = tuple(sorted(set(labels)))
        code = {label: index for index, label in enumerate(classes)}
        codes = np.array([code[label] for label in labels], np.intp)
        clips = [example.segments for example in examples]
        training = Training.of(clips, codes, group_codes(examples), classes)
        judge = Judge(training, settings, tuning, n_jobs)
        return cls(settings, clips[0].descriptor, tuple(examples), classes, judge)

    @property
    def watching(self) -> Descriptor:
        """The descriptor less the blocks that count for nothing, which timelines leave out."""
        how, needed = self.descriptor, self.judge.scorer.blocks
        blocks = tuple(block for block in how.blocks if block[0] in needed)
        return replace(how, blocks=blocks, network=how.network if NETWORK in needed else None)

    def added(
        self,
        sources: Iterable[Source],
        labels: Iterable[Any],
        groups: Iterable[Any] | None = None,
        *,
        n_jobs: int | None = None,
        **options: Any,
    ) -> "Model":
        """Return the model with these clips too. Where they cover old ones, they replace them."""
        old: Sequence[Example] = self.examples
        new = gather(sources, labels, groups, self.settings, old, n_jobs=n_jobs, **options)
        old = corrections.relocated(old, new.sources, partial(self._as_kept, n_jobs=n_jobs))
        examples, replaced = corrections.corrected(old, new.examples, new.sources)
        notes = (*(f"left out: {each}" for each in new.skipped), *replaced)
        if len(examples) == len(old) and all(map(_is_kept, examples, old)):
            return replace(self, notes=notes)
        return replace(self._retrained(examples, n_jobs), notes=notes)

    def removed(self, sources: Iterable[Source], *, n_jobs: int | None = None) -> "Model":
        """Return the model that training without these would give. The files need not exist.

        A path stands for every stretch of that video, and a Clip for those that lie within it.
        """
        describe = partial(self._as_kept, n_jobs=n_jobs)
        sources = [
            as_kept(self.settings, s) if isinstance(s, Segments) else s for s in listed(sources)
        ]
        examples = corrections.relocated(self.examples, sources, describe)
        kept = corrections.without(examples, sources, describe)
        return self._retrained(kept, n_jobs)

    def describe_each(
        self,
        sources: Iterable[Source],
        n_jobs: int | None = None,
        memory: Memory = None,
        progress: Progress | None = None,
    ) -> list[Segments | LogcovError]:
        """Return each source's segments, or the error that stopped it."""
        items: list[Any] = [self._usable(each) for each in listed(sources)]
        return describe_each(items, self.settings, self.descriptor, n_jobs, memory, progress)

    def segments(self, source: Source, n_jobs: int | None = None) -> Segments:
        results = self.describe_each([source], n_jobs)
        raise_failures(results)
        return cast(Segments, results[0])

    def predict(self, source: Source, n_jobs: int | None = None) -> Prediction:
        return self.label(self.segments(source, n_jobs), n_jobs)

    def label(self, segments: Segments, n_jobs: int | None = None) -> Prediction:
        """Name the action in segments that this model described."""
        return self._prediction(segments, self.judge.assess(segments, n_jobs))

    def _prediction(self, segments: Segments, assessment: Assessment) -> Prediction:
        acts = stillness.holds_action(stillness.acting(segments), segments.start)
        code, probabilities = self.judge.verdict(assessment, acts)
        best = zip(assessment.scores.argmax(axis=1), assessment.still, strict=True)
        labels = [NO_MOTION if still else self.classes[each] for each, still in best]
        if code is None:
            return Prediction(NO_MOTION, 1.0, probabilities, labels)
        return Prediction(self.classes[code], float(probabilities[code]), probabilities, labels)

    def explain(self, source: Source, n_jobs: int | None = None) -> Explanation:
        segments, neighbours = self.segments(source, n_jobs), []
        scorer, kept = self.judge.scorer, as_kept(self.settings, segments)  # As its neighbours are.
        embedded: Any = scorer.embedded(segments, n_jobs)
        distances = scorer.clip_distances(kept, n_jobs, embedded) if len(kept) else np.empty(0)
        closest = np.argsort(distances, kind="stable")[:NEIGHBOURS]
        for i in closest[np.isfinite(distances[closest])].tolist():
            e, distance = self.examples[i], float(distances[i])
            neighbours.append(Neighbour(e.source, e.start, e.end, e.label, e.group, i, distance))
        prediction = self._prediction(segments, self.judge.assess(embedded, n_jobs))
        opinions = {} if prediction.label == NO_MOTION else scorer.opinions(embedded, n_jobs)
        blocks = [Counted(name, weight, self.classes[c]) for name, (weight, c) in opinions.items()]
        return Explanation(
            **vars(prediction), segments=segments, neighbours=neighbours, blocks=blocks
        )

    def check_data(self) -> list[str]:
        """Return sentences on confused or scarce classes, and on doubtful or repeated clips."""
        return check_data(self.judge, [example.name for example in self.examples])

    def _usable(self, source: Source) -> Item:
        needed = self.judge.scorer.weighing.still.keys()
        if isinstance(source, Segments) and not needed <= source.blocks.keys():
            return LogcovError(
                f"{source.source}: described without its posture, which the model's still classes "
                "need. Give it the source, or use its own `describe`"
            )
        return cropped(cast(Any, source), self.settings)

    def _as_kept(self, source: Source, n_jobs: int | None) -> Segments:
        return as_kept(self.settings, self.segments(source, n_jobs))

    def _retrained(self, examples: Sequence[Example], n_jobs: int | None) -> "Model":
        model = self.from_examples(examples, self.settings, n_jobs=n_jobs)
        return replace(model, path=self.path, checksum=self.checksum, edited=True)

    def __repr__(self) -> str:
        return f"<Model of {len(self.examples)} clips in {len(self.classes)} classes>"
