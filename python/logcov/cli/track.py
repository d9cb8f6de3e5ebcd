"""`logcov track`."""

import warnings
from pathlib import Path
from typing import Annotated

from typer import Option

from logcov.base.boxes import parse_crop
from logcov.base.clip import Clip, as_clip
from logcov.base.errors import LogcovError
from logcov.base.files import refuse_overwriting
from logcov.cli.cast import Actors, Arenas, Cast
from logcov.cli.console import progress, show, show_table
from logcov.cli.options import End, Fps, Jobs, OneSource, Region, Start


def track(
    source: OneSource,
    output: Annotated[
        Path, Option("--output", "-o", metavar="TRACKS.csv", help="The table to write.")
    ],
    actors: Actors = None,
    arenas: Arenas = None,
    crop: Region = None,
    start: Start = None,
    end: End = None,
    fps: Fps = None,
    n_jobs: Jobs = None,
) -> None:
    """Follow each actor before a fixed camera, and write where it is in every frame.

    Without --actors or --arenas, the actors are counted first. It lists the times at which they
    may have been swapped. Check those with `logcov preview SOURCE --tracks TRACKS.csv`.

    \b
    Examples:
      logcov track dish.mp4 -o tracks.csv --actors 2
      logcov track tubes.mp4 -o tracks.csv --arenas 10x2 --crop 40,20,600,440
    """
    from logcov import video
    from logcov.actors import tracking

    if output.suffix.lower() != ".csv":
        raise LogcovError(f"{output}: tracks are a CSV table, so the name must end in .csv")
    cast = Cast(actors, arenas)
    refuse_overwriting([output], [source, *cast.files])
    clip, who = as_clip(Clip(source, start, end, fps, parse_crop(crop))), cast.keywords()
    last = end or video.probe(clip).duration
    with progress("Tracking") as advance, warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*taken for each other")  # They are listed below.
        tracks = tracking.track(clip, **who, n_jobs=n_jobs, progress=lambda at: advance(at, last))
    tracks.save(output)
    count = len(tracks.actors)
    show(f"Wrote {output}: {count} actor{'s' * (count != 1)}.")
    if tracks.doubts:
        show("They may have been swapped at these times:")
        rows = [(", ".join(d.actors), f"{d.start:.2f}", f"{d.end:.2f}") for d in tracks.doubts]
        show_table([("actors", "start", "end"), *rows])
    elif count > 1 and not arenas:
        show("No contact left a doubt about who is who.")
