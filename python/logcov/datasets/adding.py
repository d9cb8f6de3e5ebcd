"""A table's text against the clips that a model already has."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress

from logcov.base.clip import Clip
from logcov.base.errors import LogcovError
from logcov.datasets.checks import folded
from logcov.learning.examples import Example, Label


def check_clocks(clips: Iterable[Clip], examples: Iterable[Example]) -> None:
    """If the model has a video at a given rate, times with no rate could be on either clock."""
    rates = defaultdict(set)
    for example in examples:
        rates[example.segments.file].add(example.segments.fps)
    for file in dict.fromkeys(clip.file for clip in clips if not clip.fps):
        if rates[file] and None not in rates[file]:
            raise LogcovError(
                f"{file}: the model has it at {max(filter(None, rates[file])):g} frames a second. "
                "Say at which rate these times count, with --fps or a column fps"
            )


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
