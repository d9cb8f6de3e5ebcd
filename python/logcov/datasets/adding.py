"""A table's text against the clips that a model already has."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from math import inf

from logcov.base.clip import source_name
from logcov.base.errors import LogcovError
from logcov.datasets.checks import OVERLAP_ALLOWED, folded
from logcov.datasets.reading import Dataset
from logcov.learning.examples import Example, Label


def as_known(column: str, texts: Sequence[str], known: Iterable[Label | None]) -> list[Label]:
    """Return labels or groups as the model has them: it may have been given numbers in Python."""
    values = {str(value): value for value in known if value is not None}
    spellings = {folded(text): text for text in values}
    numeric = bool(values) and not any(isinstance(value, str) for value in values.values())
    for text in dict.fromkeys(texts):
        if text in values:
            continue
        if folded(text) in spellings:
            raise LogcovError(
                f"the {column} {text!r} differs from the model's {spellings[folded(text)]!r} only "
                "in letter case or spaces. Spell them alike, or name them apart"
            )
        values[text] = text
        with suppress(ValueError):
            if numeric and str(int(text)) == text:
                values[text] = int(text)
    return [values[text] for text in texts]


def note_overlaps(
    dataset: Dataset, examples: Iterable[Example], note: Callable[[str], object]
) -> None:
    """Say which new clips cover a stretch that the model has already."""
    by_view: dict[object, list[Example]] = defaultdict(list)
    for example in examples:
        by_view[example.recording, example.crop].append(example)
    for clip in dataset.clips:
        labels = {
            repr(old.label)
            for old in by_view[clip.file, clip.crop]
            if min(old.end or inf, clip.end or inf) - max(old.start or 0, clip.start or 0)
            > OVERLAP_ALLOWED
        }
        if labels:
            note(
                f"{source_name(clip)} from {clip.start or 0:g} s: overlaps what the model has as "
                f"{', '.join(sorted(labels))}. "
                "Both are kept: to replace a clip, `logcov remove` it first"
            )
