"""`logcov score`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from logcov.cli.console import say, show_json, show_table
from logcov.cli.options import Fps, Json


def score(
    timeline: Annotated[
        Path, Argument(metavar="TIMELINE", help="A CSV file written by `logcov timeline`.")
    ],
    truth: Annotated[
        Path, Argument(metavar="TRUTH", help="A table with video, label, start and end.")
    ],
    json: Json = False,
    unmarked: Annotated[
        str | None, Option(metavar="LABEL", help="The class that stands for unmarked time.")
    ] = None,
    fps: Fps = None,
) -> None:
    """Compare a timeline with marked truth: frame accuracy and segmental F1.

    Where the truth marks nothing, (no motion), (unknown) and (no signal) are right.
    F1 counts only the actions, at overlaps of 0.1, 0.25 and 0.5.

    \b
    Examples:
      logcov score bouts.csv truth.csv
    """
    from logcov.bouts.scoring import OVERLAPS, Score
    from logcov.estimators.agreement import score_tables

    scores = score_tables(timeline, truth, unmarked=unmarked, fps=fps, note=say)
    pooled = sum(scores.values(), Score())
    if json:
        videos = [
            {name: value for name, value in subject._asdict().items() if value} | result.to_dict()
            for subject, result in scores.items()
        ]
        show_json(pooled.to_dict() | {"videos": videos})
        return
    rows = [["video", "frame accuracy", *(f"F1@{k}" for k in OVERLAPS), "bouts", "true bouts"]]
    for video, result in [*scores.items(), *([("all", pooled)] if len(scores) > 1 else [])]:
        f1 = (f"{value:.3f}" for value in result.f1.values())
        counts = map(str, (result.bouts, result.true_bouts))
        rows.append([str(video), f"{result.frame_accuracy:.1%}", *f1, *counts])
    show_table(rows)
