"""`logcov evaluate`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from logcov.base.clip import Clip, source_name
from logcov.cli.console import say, show, show_json, show_table
from logcov.cli.groups import Classifying, Data, Describing, Running, grouped
from logcov.cli.options import Json
from logcov.cli.score import show_scores

if TYPE_CHECKING:
    from logcov.estimators.evaluation import Evaluation


@grouped
def evaluate(
    *,
    json: Json = False,
    report: Annotated[
        Path | None, Option(metavar="HTML", help="Write a page that shows each mistake.")
    ] = None,
    timelines: Annotated[
        bool, Option("--timelines", help="Also score the timeline of each held-out recording.")
    ] = False,
    data: Data,
    classifying: Classifying,
    describing: Describing,
    running: Running,
) -> None:
    """Measure accuracy on clips that training did not see.

    Whole groups are held out: give a table whose group column names the person or the session.
    Without groups, whole video files are held out, and the figure may flatter.
    Clips are easier than whole recordings, so add --timelines if you will measure time.

    \b
    Examples:
      logcov evaluate clips.csv --report report.html
      logcov evaluate marks.csv --unmarked other --timelines --report report.html
      logcov evaluate clips.csv --thesis --features flow --classifier sparse --json
    """
    from logcov.estimators import evaluation

    settings = describing.settings(classifying)
    found = data.read(report, describing.background)
    with running.describing() as how:
        result = evaluation.evaluate(
            found.clips if data.data.is_absolute() else list(map(_from_here, found.clips)),
            found.labels,
            found.groups,
            settings,
            timelines=timelines,
            fold_progress=lambda done, total: how["progress"](done, total, "Testing"),
            **data.allowances(found),
            **how,
        )
    for reason in result.skipped:
        say(f"left out: {reason}")
    if json:
        show_json(result.to_dict())
    else:
        _show_figures(result)
    for note in result.notes:
        say(note)
    if report:
        from logcov.report import write_evaluation

        write_evaluation(result, report, n_jobs=running.n_jobs)
        say(f"Wrote {report}")


def _from_here(clip: Clip) -> Clip:
    """Name a clip from the working folder, so that the results can be shared."""
    from logcov.formats import name_from

    name = name_from(".", source_name(clip))
    return clip if name.startswith("~/") else replace(clip, source=name)


def _show_figures(result: "Evaluation") -> None:
    figures = result.to_dict()
    held_out = "groups" if result.grouped else "video files"
    how = result.outcomes[0].example.segments.descriptor
    show(f"{result.clips} clips of {how.kind}, by {how}.")
    show(f"Whole {held_out} were held out, in {result.folds} folds.")
    right = f"{result.clips_correct} of {result.clips}"
    show(f"Clip accuracy:     {figures['clip_accuracy']:.1%} ({right})")
    show(f"Segment accuracy:  {result.segment_accuracy:.1%}")
    show(f"Mean recall:       {figures['mean_recall']:.1%}")
    show()
    show("Confusion: a row is the true class, and a column the predicted one.")
    numbers = range(1, len(result.classes) + 1)
    rows = [
        [f"{number:>{len(str(numbers[-1]))}} {label}", f"{recall:.0%}", *(n or "." for n in counts)]
        for number, (label, recall), counts in zip(
            numbers, result.recall.items(), result.confusion.tolist(), strict=True
        )
    ]
    show_table([["class", "recall", *numbers], *rows])
    if still := result.clips - int(result.confusion.sum()):
        show(f"Taken for (no motion): {still}")
    if result.timelines:
        show()
        show("Timelines of the held-out recordings, over the time that the clips mark.")
        show_scores(
            [
                (each.timeline.name if each.group is None else str(each.group), each.score)
                for each in result.timelines
            ],
            "held out",
        )
