"""`logcov summary`."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Option

from logcov.base.bulk import in_bulk
from logcov.base.errors import LogcovError
from logcov.base.files import refuse_overwriting, whole
from logcov.cli.console import say, show_csv, show_json
from logcov.cli.groups import Reading, grouped
from logcov.cli.options import Json

if TYPE_CHECKING:
    from logcov.bouts.timeline import Timeline

TABLES, FIGURES = (".csv", ".xlsx"), (".png", ".svg", ".pdf")


@grouped
@in_bulk()
def summary(
    tables: Annotated[
        list[Path], Argument(metavar="BOUTS...", help="Tables of bouts, or annotation files.")
    ],
    *,
    outputs: Annotated[
        list[Path] | None,
        Option(
            "--output",
            "-o",
            metavar="OUT",
            help="A .csv or .xlsx table, or a .png, .svg or .pdf figure. Repeatable.",
        ),
    ] = None,
    every: Annotated[
        float | None, Option("--bin", metavar="SECONDS", help="Give rows for each bin this long.")
    ] = None,
    subjects: Annotated[
        Path | None, Option(metavar="TABLE", help="Add your own columns, by video or actor.")
    ] = None,
    tracks: Annotated[
        Path | None, Option(metavar="FILE", help="Add the distance travelled, in pixels.")
    ] = None,
    transitions: Annotated[
        bool, Option("--transitions", help="Instead, count how often each label follows each.")
    ] = False,
    per_frame: Annotated[
        bool, Option("--per-frame", help="Instead, give a row for each frame, with its label.")
    ] = False,
    fps: Annotated[
        float | None,
        Option(metavar="RATE", help="Rows a second for --per-frame. Default: the video's frames."),
    ] = None,
    json: Json = False,
    reading: Reading,
) -> None:
    """Turn bouts into a table or a figure of the time spent on each behaviour.

    There is a row for every recording, actor, bin and label, with its seconds, share, bouts, mean
    bout and latency. Without -o, the table is printed as CSV. The videos are not needed.

    \b
    Examples:
      logcov summary bouts.csv --subjects animals.csv -o totals.xlsx -o figure.pdf
      logcov summary bouts.csv --bin 600 --tracks tracks.csv -o totals.csv
      logcov summary project.boris --per-frame --fps 25 -o frames.csv
    """
    from logcov.bouts import frames
    from logcov.bouts import summary as rows_of
    from logcov.bouts.tally import check_bin
    from logcov.datasets.subjects import groups_of, read_subjects, with_subjects
    from logcov.formats import csv_text, workbook_bytes

    outputs = outputs or []
    if transitions + per_frame + (every is not None or tracks is not None) > 1:
        raise BadParameter("choose one: --transitions, --per-frame, or totals by --bin or --tracks")
    if fps is not None and not per_frame:
        raise BadParameter("--fps is for --per-frame. A table's own rate goes in its column fps")
    if odd := [path for path in outputs if path.suffix.lower() not in TABLES + FIGURES]:
        raise LogcovError(f"{odd[0]}: the name must end in one of {', '.join(TABLES + FIGURES)}")
    check_bin(every)
    refuse_overwriting(outputs, [*tables, subjects, tracks])
    timelines = _read(tables, reading)
    refuse_overwriting(outputs, [name for t in timelines for name in (t.source, t.tracks)])
    timelines = rows_of.measured(timelines, say)
    cells = read_subjects(subjects, timelines, say) if subjects else {}

    totals = cache(lambda: rows_of.summarise(timelines, every, tracks=tracks, note=say))

    def table() -> Iterator[dict[str, Any]]:
        if per_frame:
            return with_subjects(frames.per_frame(timelines, fps), cells)
        return with_subjects(rows_of.transitions(timelines) if transitions else totals(), cells)

    for path in outputs:
        if (suffix := path.suffix.lower()) in FIGURES:
            from logcov.report.figure import write_figure

            write_figure(timelines, path, groups_of(timelines, cells))
        else:
            with whole(path) as file:
                file.write_bytes(
                    workbook_bytes(table())
                    if suffix == ".xlsx"
                    else csv_text(table()).encode(errors="backslashreplace")
                )
        say(f"Wrote {path}")
    if json:
        show_json(list(table()))
    elif not outputs:
        show_csv(csv_text(table()))


def _read(tables: list[Path], reading: Reading) -> "list[Timeline]":
    from logcov.datasets.timelines import read_timelines

    timelines, homes = [], dict[str, Path]()
    for table in {path.resolve(): path for path in tables}.values():
        for timeline in read_timelines(table, note=say, **reading.keywords):
            if (home := homes.setdefault(timeline.name, table)) != table:
                raise LogcovError(
                    f"{home} and {table} both have {timeline.name}, and their rows could not be "
                    "told apart. Summarise them one at a time"
                )
            timelines.append(timeline)
    if not timelines:
        raise LogcovError(f"{tables[0]}: has no bouts")
    return timelines
