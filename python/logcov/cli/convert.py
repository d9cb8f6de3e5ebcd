"""`logcov convert`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from logcov.cli.console import say
from logcov.cli.groups import GroupColumn, Reading, grouped


@grouped
def convert(
    *,
    source: Annotated[
        Path,
        Argument(metavar="IN", help="A table, subtitles, or a BORIS, ELAN or Label Studio file."),
    ],
    output: Annotated[
        Path,
        Option(
            "--output", "-o", metavar="OUT", help="A .csv, .xlsx, .json, .vtt, .boris or .eaf file."
        ),
    ],
    to: Annotated[
        Literal["label-studio"] | None,
        Option(
            metavar="label-studio", help="Write the .json file as predictions for Label Studio."
        ),
    ] = None,
    fps: Annotated[
        float | None,
        Option(metavar="RATE", help="The rate of frame numbers, a table's or Label Studio's."),
    ] = None,
    group_column: GroupColumn = None,
    reading: Reading,
) -> None:
    """Write annotations in another format.

    IN is known by what it holds, and OUT by its suffix. The videos need not be at hand. A .vtt or
    .eaf file holds one recording, so several recordings get a file each.

    \b
    Examples:
      logcov convert bouts.csv -o bouts.boris
      logcov convert study.boris -o marks.xlsx --only-actor male --modifiers
      logcov convert bouts.csv -o tasks.json --to label-studio --label-studio-fps 24
    """
    from logcov.datasets import converting

    how = {"group_column": group_column, **reading.keywords}
    for path in converting.convert(
        source, output, to_label_studio=bool(to), fps=fps, note=say, **how
    ):
        say(f"Wrote {path}")
