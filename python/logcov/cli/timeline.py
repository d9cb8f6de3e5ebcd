"""`logcov timeline`."""

from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from logcov.base.clip import Clip, source_name
from logcov.base.files import refuse_overwriting
from logcov.cli.console import progress, say, show_csv, show_json
from logcov.cli.failures import Failures
from logcov.cli.options import Fps, Jobs, Json, MinBout, ModelFile, Regions, Sources
from logcov.cli.sources import clips_of

if TYPE_CHECKING:
    from logcov.bouts.timeline import Timeline
    from logcov.formats.partial import PartialFile
    from logcov.learning.model import Model

Outputs = Annotated[
    list[Path] | None,
    Option("--output", "-o", metavar="OUT", help="A .csv, .json, .vtt or .boris file. Repeatable."),
]
Summary = Annotated[
    bool, Option("--summary", help="Print each label's total time and number of bouts.")
]
Bin = Annotated[
    float | None, Option("--bin", metavar="SECONDS", help="Print the summary in bins this long.")
]
Report = Annotated[
    Path | None, Option(metavar="HTML", help="Write a page that plays and corrects the bouts.")
]


def timeline(
    model_path: ModelFile,
    sources: Sources,
    outputs: Outputs = None,
    report: Report = None,
    json: Json = False,
    summary: Summary = False,
    every: Bin = None,
    min_bout: MinBout = None,
    crops: Regions = None,
    fps: Fps = None,
    n_jobs: Jobs = None,
) -> None:
    """List what happened, and when, in recordings of any length.

    Without -o, the bouts are printed as CSV. An interrupted run leaves them in OUT.partial.csv.
    A file that cannot be read is reported and the others go on; the exit status is then 1.

    \b
    Examples:
      logcov timeline model.logcov recording.mp4 -o bouts.csv --report bouts.html
      logcov timeline model.logcov cages.mp4 --crop 0,0,320,480 --crop 320,0,320,480 -o cages.csv
      logcov timeline model.logcov day*.mp4 --bin 600 > totals.csv
    """
    from logcov import formats
    from logcov.bouts.finder import checked_min_bout
    from logcov.bouts.timeline import check_bin
    from logcov.formats.partial import PartialFile
    from logcov.learning import model_file

    check_bin(every)
    min_bout, sources = checked_min_bout(min_bout), list(dict.fromkeys(sources))
    plan = formats.plan(outputs or [], sources)
    refuse_overwriting([*(path for path, _ in plan), report], [model_path, *sources])
    model, failures = model_file.load(model_path, n_jobs), Failures()
    clips = clips_of(sources, fps, crops)
    framed = [clip.within(model.settings.crop) for clip in clips]
    partial = PartialFile(outputs, framed, model.classes) if outputs else None

    done: dict[Clip, Timeline] = {}
    try:
        for _, group in groupby(clips, source_name):
            with failures.attempt():
                done |= _find(model, list(group), min_bout, n_jobs, partial)
        for path, wanted in plan:
            if chosen := [found for clip, found in done.items() if clip.source in wanted]:
                formats.write(chosen, path)
        if partial and not failures.count:
            partial.discard()
    finally:
        if partial and partial.path:
            say(f"The bouts found so far are in {partial.path}")

    totals = summary or every is not None
    if totals or json or not outputs:
        rows = (
            formats.summary_rows(done.values(), every)
            if totals
            else formats.bout_rows(done.values())
        )
        if json:
            show_json(rows)
        elif rows:
            show_csv(formats.csv_text(rows))
    if report is not None and done:
        from logcov.report import write_timelines

        with progress(str(report)) as bar:
            folder = write_timelines([*done.items()], model, report, n_jobs=n_jobs, progress=bar)
        if folder:
            say(f"Keep {folder} beside {report}: it holds the page's video")
    failures.finish()


def _find(
    model: "Model",
    clips: list[Clip],
    min_bout: float,
    n_jobs: int | None,
    partial: "PartialFile | None",
) -> "dict[Clip, Timeline]":
    """Return the timelines of one source's regions, and show the progress."""
    from logcov import video
    from logcov.bouts.recording import timelines

    duration = video.probe(clips[0]).duration
    with progress(source_name(clips[0])) as advance:

        def found(bouts: "Timeline", reached: float) -> None:
            if partial:
                partial.add(bouts)
            advance(reached, duration)

        results = timelines(model, clips, min_bout=min_bout, n_jobs=n_jobs, progress=found)
    return dict(zip(clips, results, strict=True))
