"""`logcov timeline`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from logcov.base.boxes import parse_crop
from logcov.base.clip import source_name
from logcov.base.files import refuse_overwriting
from logcov.cli.cast import Cast
from logcov.cli.console import progress, say, show_csv, show_json
from logcov.cli.failures import Failures
from logcov.cli.groups import grouped
from logcov.cli.options import End, Fps, Jobs, Json, MinBout, ModelFile, Regions, Scheduler, Start

if TYPE_CHECKING:
    from logcov.bouts.timeline import Timeline

Recordings = Annotated[
    list[str],
    Argument(metavar="SOURCE...", help="Recordings, folders of them, or tables that list them."),
]
Outputs = Annotated[
    list[Path] | None,
    Option(
        "--output",
        "-o",
        metavar="OUT",
        help="A .csv, .xlsx, .json, .vtt, .eaf or .boris file. Repeatable.",
    ),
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
ZonesFile = Annotated[
    Path | None, Option(metavar="FILE", help="Split the bouts by the zones in this table.")
]
Join = Annotated[
    Path | None,
    Option(
        metavar="NAME.chapters",
        help="The SOURCEs are one recording, in this order. List them in this file, as its name.",
    ),
]


@grouped
def timeline(
    model_path: ModelFile,
    sources: Recordings,
    *,
    outputs: Outputs = None,
    report: Report = None,
    json: Json = False,
    summary: Summary = False,
    every: Bin = None,
    cast: Cast,
    zones: ZonesFile = None,
    join: Join = None,
    start: Start = None,
    end: End = None,
    min_bout: MinBout = None,
    crops: Regions = None,
    fps: Fps = None,
    n_jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """List what happened, and when, in recordings of any length.

    Without -o, the bouts are printed as CSV. With it, an interrupted run leaves them in
    OUT.partial.csv, and the same command then keeps the recordings that were finished.
    A file that cannot be read is reported and the others go on; the exit status is then 1.

    \b
    Examples:
      logcov timeline model.logcov recording.mp4 -o bouts.csv --report bouts.html
      logcov timeline model.logcov videos/ --start 60 --end 660 --zones zones.csv -o bouts.csv
      logcov timeline model.logcov tubes.mp4 --arenas 10x2 -o flies.csv
      logcov timeline model.logcov GX01.mp4 GX02.mp4 --join monday.chapters -o monday.csv
      logcov timeline model.logcov day*.mp4 --bin 600 > totals.csv
    """
    from logcov import formats, video
    from logcov.actors.regions import read_zones
    from logcov.bouts.finder import checked_min_bout
    from logcov.bouts.tally import check_bin
    from logcov.datasets.recordings import files_behind, find_recordings
    from logcov.estimators.study import Method, Study, without_gaps
    from logcov.learning import model_file
    from logcov.segments.cluster import dask_cluster

    check_bin(every)
    model, failures = model_file.load(model_path, n_jobs), Failures()
    regions = [region for crop in crops or [] if (region := parse_crop(crop))]
    sources = [str(video.join_chapters(sources, join))] if join else sources
    clips = find_recordings(sources, fps=fps, crops=regions, start=start, end=end, note=say)
    names = list(dict.fromkeys(map(source_name, clips)))
    places = read_zones(zones) if zones else None
    method = Method(model, cast.keywords(len(names)), places, checked_min_bout(min_bout))
    plan = formats.plan(outputs or [], names)
    inputs = [model_path, zones, *cast.files, *sources, *files_behind(clips)]
    refuse_overwriting([*(path for path, _ in plan), report], inputs)

    study = Study(method, clips, outputs or [], n_jobs)
    try:
        with dask_cluster(scheduler):
            for recording in study.recordings:
                with failures.attempt(), progress(source_name(recording[0])) as bar:
                    study.score(recording, bar)
        found = [each for _, each in study.done]
        for path, wanted in plan:
            if chosen := [each for each in found if each.source in wanted]:
                formats.write(without_gaps(chosen), path)
        if (totals := summary or every is not None) or json or not outputs:
            _show(found if totals else without_gaps(found), totals, every, json)
        if report is not None and found:
            from logcov.report import write_timelines

            with progress(str(report)) as bar:
                folder = write_timelines(study.done, model, report, n_jobs=n_jobs, progress=bar)
            if folder:
                say(f"Keep {folder} beside {report}: it holds the page's video")
        if not failures.count:
            study.discard()
    finally:
        for remark in study.remarks():
            say(remark)
    failures.finish()


def _show(found: "list[Timeline]", totals: bool, every: float | None, json: bool) -> None:
    from logcov import formats

    rows = formats.summary_rows(found, every) if totals else formats.bout_rows(found)
    if json:
        show_json(rows)
    elif rows:
        show_csv(formats.csv_text(rows))
