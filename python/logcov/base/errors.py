"""The errors that a user can cause."""

from collections.abc import Sequence


class LogcovError(ValueError):
    """Bad input. The message names the source and the cause."""


def raise_failures(results: Sequence[object], more: Sequence[str] = ()) -> None:
    """Raise one error that lists every error among a batch's results, and `more` problems."""
    problems: dict[object, str] = {problem: problem for problem in more}
    errors = [(i, result) for i, result in enumerate(results) if isinstance(result, LogcovError)]
    for index, error in errors:
        # The stretches of a failed file share one error.
        problems.setdefault(id(error), numbered(str(error), index, len(results)))
    if len(problems) == len(errors) == len(results) == 1:
        raise errors[0][1]
    if len(problems) == 1:
        raise LogcovError(*problems.values())
    if problems:
        raise LogcovError("\n  ".join([f"{len(problems)} problems:", *problems.values()]))


def numbered(message: str, index: int, total: int) -> str:
    """Add the source's place in the list, since arrays have no names that tell them apart."""
    return f"{message} (source {index + 1} of {total})" if total > 1 else message
