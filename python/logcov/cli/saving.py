"""What the commands that write a model say about it."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING

from logcov.base.files import locked
from logcov.cli.console import say, show

if TYPE_CHECKING:
    from logcov.learning.model import Model


def in_turn(path: Path) -> AbstractContextManager[None]:
    """Wait for any other run that changes this model, so that neither's work is lost."""
    return locked(path, lambda: say(f"Waiting for another run that is changing {path}."))


def save_and_summarise(model: "Model", path: Path) -> None:
    from logcov.learning import model_file

    for note in model.notes:
        say(note)
    model_file.save(model, path)
    show(f"Wrote {path}: {len(model.examples)} clips in {len(model.classes)} classes.")
    show_method(model)
    for line in model.check_data():
        show(line)


def show_method(model: "Model") -> None:
    show(f"It reads {model.descriptor.kind}, by {model.descriptor}.")
    if model.descriptor.view == "top":
        show("The view is from the top: the way that the actor faces is no part of an action.")
    elif not model.settings.thesis:
        show("The view is from the side: up is up, in every action.")
    for choice in model.judge.scorer.choices():
        show(choice)
