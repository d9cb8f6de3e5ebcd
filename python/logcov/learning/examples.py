"""Labelled clips, described: all that a model is made of."""

import math
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import compress
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logcov.base.clip import Clip, Crop
from logcov.base.errors import LogcovError, numbered, raise_failures
from logcov.base.labels import RESERVED
from logcov.base.threads import Progress
from logcov.base.times import Span
from logcov.features.table import chosen
from logcov.geometry.checks import MAX_CLASSES
from logcov.learning import stillness
from logcov.learning.fingerprints import KnownSegments, identified
from logcov.learning.overlaps import shared_view
from logcov.learning.training import Training
from logcov.segments.batch import Item, Source, describe_each, describe_first, listed, survey
from logcov.segments.cache import Memory
from logcov.segments.describer import LostError, TooShortError
from logcov.segments.descriptor import Descriptor
from logcov.segments.packing import AnySegments, packed
from logcov.segments.segments import Segments
from logcov.segments.settings import THESIS_LENGTH, Settings

Label: TypeAlias = str | int | float

# A judgement: far past what people label by hand, and within what a model's file holds.
MAX_CLIPS = 200_000


@dataclass(frozen=True, eq=False)
class Example:
    """One training clip. `start` and `end` are as given, so None means all of it."""

    start: float | None
    end: float | None
    label: Label
    group: Label | None
    segments: KnownSegments

    @property
    def source(self) -> str:
        return self.segments.source

    @property
    def crop(self) -> Crop | None:
        return self.segments.region

    @property
    def span(self) -> Span:
        return self.segments.span

    @property
    def recording(self) -> str:
        return self.segments.recording

    @property
    def is_lost(self) -> bool:
        """Whether its file is no longer where it was."""
        return not Path(self.segments.file or "").exists()

    @property
    def who(self) -> str:
        """The source, and any actor."""
        return f"{self.source} ({self.segments.actor})" if self.segments.actor else self.source

    @property
    def name(self) -> str:
        """The source, any actor and, if it is a stretch, its times."""
        if self.start is None and self.end is None:
            return self.who
        return f"{self.who} from {self.span[0]:.2f} to {self.span[1]:.2f} s"


@dataclass(frozen=True, eq=False)
class Gathered:
    """The examples, the source of each as it was given, and a sentence on each source left out."""

    settings: Settings
    """As a model keeps them."""
    examples: list[Example]
    sources: list[Source]
    skipped: list[str]


def gather(
    sources: Iterable[Source],
    labels: Iterable[Any],
    groups: Iterable[Any] | None,
    settings: Settings,
    old: Sequence[Example] = (),
    *,
    n_jobs: int | None = None,
    memory: Memory = None,
    skip_short: bool = False,
    unmarked: Label | None = None,
    progress: Progress | None = None,
) -> Gathered:
    """Describe labelled sources, after checking all that can be checked without decoding them.

    `old` are the clips of the model that these will join. A clip is an error if it is too short, or
    empty, or if nothing moves though its class is not still. It is only left out if `skip_short` is
    set or its label is `unmarked`: what lies between marked stretches is often brief or empty.
    """
    sources = listed(sources)
    count = len(sources)
    if count == 0:
        raise LogcovError("there are no clips to learn from")
    labels = column("labels", labels, count)
    groups = [None] * count if groups is None else column("groups", groups, count)
    problems = label_problems(labels) + _group_problems(groups)
    if not problems:
        check_limits([example.label for example in old] + labels)
        problems = [] if old else class_problems(labels) + settings.twin_problems(labels)
    settings, descriptor = settings.loaded(), old[0].segments.descriptor if old else None
    items, descriptor = survey(sources, settings, descriptor, n_jobs, memory)
    if not old:
        problems += _descriptor_problems(settings, descriptor)
    raise_failures([cropped(item, settings) for item in items], problems)

    keep = partial(as_kept, settings)
    if old:
        results = describe_each(items, settings, descriptor, n_jobs, memory, progress, keep)
    else:
        options = n_jobs, memory, progress, keep
        results, descriptor = describe_first(items, settings, descriptor, *options)
        settings = settings.pinned(each for each in results if isinstance(each, Segments))
    usable, skipped, failures = dict[int, Segments](), [], list[LogcovError | None]([None] * count)
    still = _still_labels(old, results, labels) - {unmarked}
    for index, result in enumerate(results):
        if isinstance(result, Segments) and labels[index] == unmarked:
            # No one has said that the stillness between marks is a behaviour.
            result = result[stillness.moving(result)]
        if (
            isinstance(result, Segments)
            and len(result)
            and (labels[index] in still or result.counts.any())
        ):
            # Given ones are not packed yet, and may differ in kind.
            usable[index] = results[index] = keep(replace(result, descriptor=descriptor))
        elif isinstance(result, LostError) and labels[index] == unmarked:
            skipped.append(numbered(str(result), index, count))
        elif not isinstance(result, Segments | TooShortError):
            failures[index] = result
        else:
            reason = result if isinstance(result, TooShortError) else _nothing_moves(result)
            if skip_short or labels[index] == unmarked:
                skipped.append(numbered(str(reason), index, count))
            else:
                failures[index] = LogcovError(f"{reason}; --skip-short (skip_short) leaves it out")
    raise_failures(failures)
    examples, described = [], identified([items[i] for i in usable], [*usable.values()], n_jobs)
    for index, segments in zip(usable, described, strict=True):
        item = items[index]
        start, end = (item.start, item.end) if isinstance(item, Clip) else segments.span
        examples.append(Example(start, end, labels[index], groups[index], segments))
    return Gathered(settings, examples, [sources[index] for index in usable], skipped)


def as_kept(settings: Settings, segments: AnySegments) -> AnySegments:
    """Return segments as a model keeps them. They are rounded once, so a file changes nothing.

    The thesis's classifiers see the smallest eigenvalues, and version 1 must predict as it did.
    """
    how = segments.descriptor
    return (
        packed(segments)
        if settings.classifier_for(how) == "kernel" and how.version > 1
        else segments
    )


def check_limits(labels: Sequence[Label]) -> None:
    """Refuse more clips or classes than a model holds. There is one label for each clip."""
    for count, most, noun in (
        (len(labels), MAX_CLIPS, "clips"),
        (len(set(labels)), MAX_CLASSES, "classes"),
    ):
        if count > most:
            raise LogcovError(f"{count:,} {noun} are past a model's limit of {most:,}")


def cropped(source: Item, settings: Settings) -> Item:
    """Turn Segments of the whole view into an error, if the settings ask for a part of it."""
    if not isinstance(source, Segments) or source.region is not None:
        return source
    if shared_view(settings.crop, None, source.view) == 1:
        return source
    return LogcovError(
        f"{source.source}: described in the whole view, but the crop is {settings.crop}. "
        "Give the source, or use the recognizer's own `describe`"
    )


def class_problems(labels: Sequence[Label]) -> list[str]:
    """Return why no model can be learnt from clips with these labels, if there is a reason."""
    classes = list(dict.fromkeys(labels))
    texts = [label for label in classes if isinstance(label, str)]
    if 0 < len(texts) < len(classes):
        number = next(label for label in classes if not isinstance(label, str))
        return [f"the labels mix text and numbers, such as {texts[0]!r} and {number!r}"]
    if len(classes) < 2:
        found = f"there is only {classes[0]!r}" if classes else "there are no clips"
        return [f"a model needs at least two classes, but {found}"]
    return []


def group_codes(examples: Sequence[Example]) -> NDArray[np.intp]:
    """Number what is held out together: the user's groups, and otherwise each video file."""
    codes: dict[Hashable, int] = {}
    keys = [(e.recording, None) if e.group is None else (None, e.group) for e in examples]
    return np.array([codes.setdefault(key, len(codes)) for key in keys], np.intp)


def is_label(value: object) -> bool:
    return isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))


def column(name: str, values: Any, count: int) -> list[Any]:
    """Return one plain Python value for each of `count` sources."""
    is_scalar = isinstance(values, str | bytes) or getattr(values, "ndim", 1) == 0
    if is_scalar or not isinstance(values, Iterable):
        raise LogcovError(f"{name} must be a list with an entry for each source, not {values!r}")
    if getattr(values, "shape", None) == (count, 1):  # One column of a table.
        values = np.array(values).ravel()
    entries = [value.item() if isinstance(value, np.generic) else value for value in values]
    if len(entries) != count:
        raise LogcovError(f"there are {count} sources but {len(entries)} {name}")
    return entries


def label_problems(labels: Sequence[Any]) -> list[str]:
    problems = []
    for index, label in enumerate(labels):
        if not is_label(label) or (isinstance(label, str) and not label.strip()):
            problem = f"a label must be text or a finite number, not {label!r}"
        elif isinstance(label, str) and label.strip().lower() in RESERVED:
            problem = f"the label {label!r} is reserved: logcov gives it by itself"
        else:
            continue
        problems.append(numbered(problem, index, len(labels)))
    return problems


def _group_problems(groups: Sequence[Any]) -> list[str]:
    return [
        numbered(f"a group must be text or a finite number, not {group!r}", index, len(groups))
        for index, group in enumerate(groups)
        if group is not None and not is_label(group)
    ]


def _still_labels(
    old: Sequence[Example], new: Sequence[object], labels: Sequence[Label]
) -> set[Label]:
    clips: list[tuple[Segments, Label]] = [(e.segments, e.label) for e in old]
    clips += [
        (s, label)
        for s, label in zip(new, labels, strict=True)
        if isinstance(s, Segments) and len(s)
    ]
    if all(segments.counts.any() for segments, _ in clips):
        return set()  # No clip needs to know.
    codes: dict[Label, int] = {}
    classes = np.array([codes.setdefault(label, len(codes)) for _, label in clips], np.intp)
    training = Training.of([segments for segments, _ in clips], classes, 0 * classes, list(codes))
    return set(compress(codes, stillness.still_classes(training)))


def _nothing_moves(segments: Segments) -> str:
    start, end = segments.span
    what = "nothing moves" if segments.actor is None else f"{segments.actor!r} does not move"
    return f"{segments.source}: {what} from {start:.2f} to {end:.2f} s"


def _descriptor_problems(settings: Settings, descriptor: Descriptor) -> list[str]:
    """Return the settings that Segments, described earlier, would go against."""
    own = chosen(settings.features, settings.thesis, descriptor.lead.of_masks)
    if settings.thesis and [name for name, _ in descriptor.blocks] != [each.name for each in own]:
        return [
            f"the thesis does not use {descriptor.features} features. Give it the sources or its "
            f'own `describe`, or ask for them with features="{descriptor.features}"'
        ]
    is_default = descriptor.length == descriptor.lead.length != THESIS_LENGTH
    if settings.thesis and settings.segment is None and is_default:
        return [
            f"the thesis does not use {descriptor}. Give it the sources or its own `describe`, "
            "or ask for that length with `segment`"
        ]
    if settings.kind not in ("auto", descriptor.kind):
        return [f"the segments were read as {descriptor.kind}, but kind is {settings.kind}"]
    return []
