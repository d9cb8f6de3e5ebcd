"""`logcov demo`."""

import os
import shlex
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Option

from logcov.cli.console import progress, show, show_table
from logcov.cli.options import Jobs


def demo(
    keep: Annotated[
        Path | None, Option(metavar="DIR", help="Keep the videos and the model in this new folder.")
    ] = None,
    n_jobs: Jobs = None,
) -> None:
    """Train and predict on synthetic clips.

    \b
    Examples:
      logcov demo
      logcov demo --keep demo
    """
    with TemporaryDirectory() as scratch:
        _run(keep or Path(scratch), n_jobs)
    show()
    show("Drawn figures are easy. For your own clips: logcov train clips/ -o model.logcov")
    if keep:
        from logcov.datasets.demo_set import UNLABELLED, write_extras

        write_extras(keep)
        show(f"The clips, their tables and model.logcov are in {keep}.")
        show("There are unlabelled recordings too. To label them in your browser:")
        videos = [keep / "unlabelled" / name for name in UNLABELLED]
        words = ["logcov", "label", *videos, "--labels", keep / "labels.csv"]
        show("  " + (subprocess.list2cmdline if os.name == "nt" else shlex.join)(map(str, words)))


def _run(folder: Path, n_jobs: int | None) -> None:
    from logcov.datasets import read_dataset
    from logcov.datasets.demo_set import PEOPLE, write_set
    from logcov.datasets.drawing import ACTIONS, draw_clip
    from logcov.learning import model_file
    from logcov.learning.model import Model
    from logcov.segments.settings import Settings

    with progress("Drawing") as advance:
        write_set(folder, advance)
    data = read_dataset(folder / "clips.csv")
    show(f"Drew {len(data.clips)} synthetic clips: {PEOPLE} figures do {len(ACTIONS)} actions.")
    with progress("Training") as advance:
        model = Model.train(
            data.clips, data.labels, data.groups, Settings(), n_jobs=n_jobs, progress=advance
        )
    model_file.save(model, folder / "model.logcov")

    show("Trained on them. A figure that it has not seen now does each action:")
    show()
    guesses = {action: model.predict(draw_clip(action, PEOPLE), n_jobs) for action in ACTIONS}
    rows = [(action, guess.label, f"{guess.confidence:.2f}") for action, guess in guesses.items()]
    show_table([("drawn", "predicted", "confidence"), *rows], 2)
