"""A table's text against the clips that a model already has."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from logcov.base.errors import LogcovError
from logcov.datasets.checks import folded
from logcov.learning.examples import Label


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
