"""`logcov timeline`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from logcov.base.boxes import parse_crop
from logcov.cli.console import progress, say, show, show_json
from logcov.cli.failures import Failures
from logcov.cli.options import Fps, Jobs, Json, MinBout, ModelFile, Region, Sources

if TYPE_CHECKING:
    from logcov.base.clip import Clip
    from logcov.bouts.timeline import Bout, Timeline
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
    crop: Region = None,
    fps: Fps = None,
    n_jobs: Jobs = None,
) -> None:
    """List what happened, and when, in recordings of any length.

    Without -o, the bouts are printed as CSV. An interrupted run leaves them in OUT.partial.csv.
    A file that cannot be read is reported and the others go on; the exit status is then 1.

    \b
    Examples:
      logcov timeline model.logcov recording.mp4 -o bouts.csv --report bouts.html
      logcov timeline model.logcov recording.mp4 -o recording.vtt
      logcov timeline model.logcov day*.mp4 --bin 600 > totals.csv
    """
    from logcov.base.clip import Clip
    from logcov.base.files import refuse_overwriting
    from logcov.bouts.finder import checked_min_bout
    from logcov.bouts.timeline import check_bin
    from logcov.formats import outputs as formats
    from logcov.formats.partial import PartialFile
    from logcov.learning import model_file

    check_bin(every)
    min_bout, outputs = checked_min_bout(min_bout), outputs or []
    clips = [Clip(source, fps=fps, crop=parse_crop(crop)) for source in dict.fromkeys(sources)]
    plan = formats.plan(outputs, list(dict.fromkeys(sources)))
    partial, failures = PartialFile(outputs[0] if outputs else None), Failures()
    refuse_overwriting([*(path for path, _ in plan), report, partial.path], [model_path, *sources])
    model = model_file.load(model_path, n_jobs)

    done: dict[Clip, Timeline] = {}
    try:
        for clip in clips:
            with failures.attempt():
                done[clip] = _find(model, clip, min_bout, n_jobs, partial)
        for path, wanted in plan:
            if chosen := [found for clip, found in done.items() if clip.source in wanted]:
                formats.write(chosen, path)
        if not failures.count:
            partial.discard()
    finally:
        if partial.begun:
            say(f"The bouts found so far are in {partial.path}")

    if summary or every is not None:
        _print(formats.summary_rows(done.values(), every), json)
    elif json or not outputs:
        _print(formats.bout_rows(done.values()), json)
    if report is not None and done:
        from logcov.report import write_timelines

        with progress(str(report)) as bar:
            folder = write_timelines([*done.items()], model, report, n_jobs=n_jobs, progress=bar)
        if folder:
            say(f"Keep {folder} beside {report}: it holds the page's video")
    failures.finish()


def _find(
    model: "Model", clip: "Clip", min_bout: float, n_jobs: int | None, partial: "PartialFile"
) -> "Timeline":
    from logcov import video
    from logcov.bouts import recording

    name, duration = video.source_name(clip), video.probe(clip).duration
    with progress(name) as advance:

        def found(bouts: "list[Bout]", reached: float) -> None:
            partial.add(name, bouts)
            advance(reached, duration)

        return recording.timeline(model, clip, min_bout=min_bout, n_jobs=n_jobs, progress=found)


def _print(rows: list[dict[str, object]], json: bool) -> None:
    from logcov.formats.outputs import csv_line

    if json:
        show_json(rows)
    elif rows:
        show(csv_line(rows[0]))
        for row in rows:
            show(csv_line(row.values()))
