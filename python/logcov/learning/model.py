"""A trained model. It never changes, so threads can share it, and it needs no scikit-learn."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from logcov import video
from logcov.base.clip import Clip
from logcov.base.errors import LogcovError, raise_failures
from logcov.base.labels import NO_MOTION
from logcov.base.threads import Progress
from logcov.learning.checkup import check_data
from logcov.learning.examples import Example, Label, class_problems, gather, group_codes
from logcov.learning.explanation import Explanation, Neighbour, Prediction
from logcov.learning.judge import Assessment, Judge, learn
from logcov.segments.batch import Source, describe_each, listed
from logcov.segments.cache import Memory
from logcov.segments.descriptor import Descriptor
from logcov.segments.segments import Segments
from logcov.segments.settings import Settings

NEIGHBOURS = 5


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """The training clips' covariances, and the judge that was learnt from them."""

    settings: Settings
    """As the user gave them, except that the background is the picture itself."""
    descriptor: Descriptor
    examples: tuple[Example, ...]
    classes: tuple[Label, ...]
    """Sorted. The judge knows a class by its place here."""
    judge: Judge
    skipped: tuple[str, ...] = ()
    """A sentence on each source that the last `train` or `added` was allowed to leave out."""

    @classmethod
    def train(
        cls,
        sources: Iterable[Source],
        labels: Iterable[Any],
        groups: Iterable[Any] | None,
        settings: Settings,
        *,
        n_jobs: int | None = None,
        memory: Memory = None,
        **options: Any,
    ) -> "Model":
        """Describe the sources and learn from them. `options` are those of `examples.gather`."""
        found = gather(sources, labels, groups, settings, n_jobs=n_jobs, memory=memory, **options)
        model = cls.from_examples(found.examples, found.settings, n_jobs=n_jobs)
        return replace(model, skipped=tuple(found.skipped))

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
        judge = learn(clips, codes, group_codes(examples), settings, tuning=tuning, n_jobs=n_jobs)
        return cls(settings, clips[0].descriptor, tuple(examples), classes, judge)

    def added(
        self,
        sources: Iterable[Source],
        labels: Iterable[Any],
        groups: Iterable[Any] | None = None,
        *,
        n_jobs: int | None = None,
        memory: Memory = None,
        **options: Any,
    ) -> "Model":
        """Return the model that training on the old clips and then these would give."""
        found = gather(
            sources,
            labels,
            groups,
            self.settings,
            self.descriptor,
            n_jobs=n_jobs,
            memory=memory,
            **options,
        )
        model = self.from_examples([*self.examples, *found.examples], self.settings, n_jobs=n_jobs)
        return replace(model, skipped=tuple(found.skipped))

    def removed(self, sources: Iterable[Source], *, n_jobs: int | None = None) -> "Model":
        """Return the model that training without these would give. No file is read.

        A path stands for every stretch of that file, and a Clip for those that lie within it.
        """
        gone: set[Example] = set()
        failures: list[LogcovError | None] = []
        for source in listed(sources):
            name, matches = self._matches(source, n_jobs)
            gone.update(matches)
            missing = LogcovError(f"{name}: not among the model's training clips")
            failures.append(None if matches else missing)
        raise_failures(failures)
        kept = [example for example in self.examples if example not in gone]
        return self.from_examples(kept, self.settings, n_jobs=n_jobs)

    def describe_each(
        self,
        sources: Iterable[Source],
        n_jobs: int | None = None,
        memory: Memory = None,
        progress: Progress | None = None,
    ) -> list[Segments | LogcovError]:
        """Return each source's segments, or the error that stopped it."""
        return describe_each(sources, self.settings, self.descriptor, n_jobs, memory, progress)

    def segments(self, source: Source, n_jobs: int | None = None) -> Segments:
        results = self.describe_each([source], n_jobs)
        raise_failures(results)
        return cast(Segments, results[0])

    def predict(self, source: Source, n_jobs: int | None = None) -> Prediction:
        return self.conclude(self.judge.assess(self.segments(source, n_jobs), n_jobs))

    def conclude(self, assessment: Assessment) -> Prediction:
        """Turn the judge's view of a clip's segments into the clip's label."""
        code, probabilities = self.judge.verdict(assessment)
        if code is None:
            return Prediction(NO_MOTION, 1.0, probabilities)
        return Prediction(self.classes[code], float(probabilities[code]), probabilities)

    def segment_labels(self, assessment: Assessment) -> list[Label]:
        best = zip(assessment.scores.argmax(axis=1), assessment.still, strict=True)
        return [NO_MOTION if still else self.classes[code] for code, still in best]

    def explain(self, source: Source, n_jobs: int | None = None) -> Explanation:
        segments = self.segments(source, n_jobs)
        assessment = self.judge.assess(segments, n_jobs)
        distances = self.judge.distances(segments, n_jobs) if len(segments) else np.empty(0)
        neighbours = [
            Neighbour.of(self.examples[index], int(index), float(distances[index]))
            for index in np.argsort(distances, kind="stable")[:NEIGHBOURS]
        ]
        prediction, labels = self.conclude(assessment), self.segment_labels(assessment)
        return Explanation(prediction.label, prediction.confidence, segments, labels, neighbours)

    def check_data(self) -> list[str]:
        """Return sentences on confused or scarce classes, and on doubtful or repeated clips."""
        return check_data(self.judge, [example.name for example in self.examples], self.classes)

    def _matches(self, source: Source, n_jobs: int | None) -> tuple[str, list[Example]]:
        if not isinstance(source, Segments):
            clip = video.as_clip(source)
            if (file := clip.file) is not None:
                name = video.source_name(clip)
                # The name as it was given still serves once the model is on another machine.
                same = [e for e in self.examples if e.recording == file]
                same = same or [e for e in self.examples if e.source == name]
                return name, [example for example in same if _within(example, clip)]
            # An array is known by what it describes to.
            source = self.segments(clip, n_jobs)
        wanted = source.covariances
        same = [e for e in self.examples if e.segments.covariances.shape == wanted.shape]
        return source.source, [e for e in same if np.array_equal(e.segments.covariances, wanted)]

    def __repr__(self) -> str:
        return f"<Model of {len(self.examples)} clips in {len(self.classes)} classes>"


def _within(example: Example, clip: Clip) -> bool:
    end = example.segments.span[1] if example.end is None else example.end
    return (
        (example.start or 0) >= (clip.start or 0) - 1e-6
        and (clip.end is None or end <= clip.end + 1e-6)
        and clip.crop in (None, example.crop)
    )
