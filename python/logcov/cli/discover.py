"""`logcov discover`."""

from itertools import groupby
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from logcov.base.clip import source_name
from logcov.base.files import refuse_overwriting
from logcov.cli.console import progress, say, show_csv
from logcov.cli.groups import grouped
from logcov.cli.indexing import Indexing
from logcov.cli.timeline import Outputs

Recordings = Annotated[
    list[str] | None,
    Argument(
        metavar="SOURCE...",
        help="Recordings, folders of them, or tables that list them. Default: all of --index.",
    ),
]
Kinds = Annotated[
    int | None,
    Option(min=1, max=200, metavar="N", help="The number of kinds. Default: the footage decides."),
]
Report = Annotated[
    Path | None, Option(metavar="HTML", help="Write a page that plays examples of each kind.")
]


@grouped
def discover(
    sources: Recordings = None,
    *,
    outputs: Outputs = None,
    kinds: Kinds = None,
    report: Report = None,
    indexing: Indexing,
) -> None:
    """Sort what happens in unlabelled recordings into kinds of action.

    The result is a table of bouts, labelled "kind 1", "kind 2" and so on, the commonest first.
    Without -o, it is printed as CSV.

    \b
    Examples:
      logcov discover videos/ -o kinds.csv --report kinds.html --index videos.index
      logcov discover --index videos.index --kinds 8 -o kinds.csv
      logcov discover tubes.mp4 --arenas 10x2 -o kinds.csv
    """
    from logcov import formats
    from logcov.estimators.study import with_saved_tracks

    outputs = outputs or []
    clips = indexing.clips(sources or [], [*outputs, report])
    formats.plan(outputs, list(dict.fromkeys(map(source_name, clips))))  # It checks the formats.
    index = indexing.indexed(clips)
    plan = formats.plan(outputs, list(dict.fromkeys(each.source for each in index.recordings)))
    refuse_overwriting([*dict(plan), report], [each.file for each in index.recordings])
    found = index.discover(kinds)
    say(f"Kinds found: {len(found[0].classes)}")
    if outputs:
        folder, sharing = outputs[0].with_suffix(".tracks"), groupby(found, lambda t: t.tracks)
        found = [each for _, own in sharing for each in with_saved_tracks([*own], folder)]
    else:
        show_csv(formats.csv_text(formats.bout_rows(found)))
    for path, wanted in plan:
        formats.write([each for each in found if each.source in wanted], path)
    if report is not None:
        from logcov.report.kinds_page import write_kinds

        with progress(str(report)) as bar:
            write_kinds(index, found, report, progress=bar)
