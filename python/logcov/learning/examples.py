"""Labelled clips, described: all that a model is made of."""

import math
import zlib
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logcov.base.clip import Clip, Crop
from logcov.base.errors import LogcovError, numbered, raise_failures
from logcov.base.labels import RESERVED
from logcov.base.threads import Progress
from logcov.features.table import chosen
from logcov.segments.batch import Source, describe_each, listed, survey
from logcov.segments.cache import Memory
from logcov.segments.describer import TooShortError
from logcov.segments.descriptor import Descriptor
from logcov.segments.segments import Segments
from logcov.segments.settings import Settings

Label: TypeAlias = str | int | float

# Evenly spread, and in step with no row length.
_SAMPLE = np.arange(2048) * (math.sqrt(5) - 1) / 2 % 1


@dataclass(frozen=True, eq=False)
class Example:
    """One training clip. `start`, `end` and `crop` are as given, so None means all of it."""

    source: str
    start: float | None
    end: float | None
    crop: Crop | None
    label: Label
    group: Label | None
    segments: Segments
    recording: str
    """What the stretches of one video share: its absolute path, or a checksum of an array."""

    @property
    def name(self) -> str:
        """The source and, if it is a stretch, its times."""
        if self.start is None and self.end is None:
            return self.source
        return f"{self.source} from {self.segments.span[0]:.2f} to {self.segments.span[1]:.2f} s"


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
    descriptor: Descriptor | None = None,
    *,
    n_jobs: int | None = None,
    memory: Memory = None,
    skip_short: bool = False,
    unmarked: Label | None = None,
    progress: Progress | None = None,
) -> Gathered:
    """Describe labelled sources, after checking all that can be checked without decoding them.

    A clip that is too short or has nothing moving is an error, unless `skip_short` is set or its
    label is `unmarked`: what lies between marked stretches is often brief or empty.
    """
    sources = listed(sources)
    count = len(sources)
    if count == 0:
        raise LogcovError("there are no clips to learn from")
    labels = column("labels", labels, count)
    groups = [None] * count if groups is None else column("groups", groups, count)
    problems = label_problems(labels) + _group_problems(groups)
    if descriptor is None and not problems:
        problems = class_problems(labels)
    is_new, settings = descriptor is None, settings.loaded()
    items, descriptor = survey(sources, settings, descriptor, n_jobs, memory)
    own = chosen(settings.features, settings.thesis, descriptor.lead.of_masks)
    if is_new and settings.thesis and tuple(descriptor.sets) != own:
        problems.append(
            f"the thesis does not use {descriptor.features} features. Give it the sources or its "
            f'own `describe`, or ask for them with features="{descriptor.features}"'
        )
    raise_failures(items, problems)

    results = describe_each(items, settings, descriptor, n_jobs, memory, progress)
    if is_new:
        settings = settings.pinned(each for each in results if isinstance(each, Segments))
    gathered, failures = Gathered(settings, [], [], []), list[LogcovError | None]([None] * count)
    for index, (item, result) in enumerate(zip(items, results, strict=True)):
        if isinstance(result, Segments) and len(result):
            result = replace(result, descriptor=descriptor)  # Given ones may differ in kind.
            gathered.examples.append(_example(item, result, labels[index], groups[index]))
            gathered.sources.append(sources[index])
        elif not isinstance(result, Segments | TooShortError):
            failures[index] = result
        else:
            reason = result if isinstance(result, TooShortError) else _nothing_moves(result)
            if skip_short or labels[index] == unmarked:
                gathered.skipped.append(numbered(str(reason), index, count))
            else:
                failures[index] = LogcovError(f"{reason}; --skip-short (skip_short) leaves it out")
    raise_failures(failures)
    return gathered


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


def _nothing_moves(segments: Segments) -> str:
    start, end = segments.span
    return f"{segments.source}: nothing moves from {start:.2f} to {end:.2f} s"


def _example(item: object, segments: Segments, label: Label, group: Label | None) -> Example:
    if isinstance(item, Clip):
        start, end, crop, content = item.start, item.end, item.crop, item.source
    else:
        start, end, crop, content = *segments.span, segments.region, segments.covariances
    recording = segments.file or _checksum(np.asarray(content))
    return Example(segments.source, start, end, crop, label, group, segments, recording)


def _checksum(array: NDArray[Any]) -> str:
    """Sum up a sample, since a pass over all the pixels costs more than describing them."""
    sample = array.flat[(_SAMPLE * array.size).astype(np.intp)]
    return f"array {array.shape} {zlib.crc32(sample.tobytes()):08x}"
