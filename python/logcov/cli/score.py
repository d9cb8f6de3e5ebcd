"""`logcov score`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from logcov.cli.console import say, show, show_json, show_table
from logcov.cli.groups import Reading, grouped
from logcov.cli.options import Fps, Json

if TYPE_CHECKING:
    from logcov.bouts.scoring import Score


@grouped
def score(
    timeline: Annotated[
        Path, Argument(metavar="TIMELINE", help="Bouts by logcov, or by a second person.")
    ],
    truth: Annotated[Path, Argument(metavar="TRUTH", help="A person's marks, in any format.")],
    *,
    json: Json = False,
    unmarked: Annotated[
        str | None, Option(metavar="LABEL", help="The class that stands for unmarked time.")
    ] = None,
    fps: Fps = None,
    reading: Reading,
) -> None:
    """Measure how well two tables of bouts agree: a model's and yours, or two people's.

    It gives each behaviour's precision, recall, F1 and error in total time, and Cohen's kappa.
    Each recording gets its frame accuracy, and segmental F1 at overlaps of 0.1, 0.25 and 0.5.
    Where one table marks nothing, (no motion), (unknown) and (no signal) agree with it.

    \b
    Examples:
      logcov score bouts.csv truth.csv
      logcov score anna.boris ben.eaf --json
    """
    from logcov.estimators.agreement import score_tables, scores_to_dict

    scores = score_tables(timeline, truth, unmarked=unmarked, fps=fps, note=say, **reading.keywords)
    if json:
        show_json(scores_to_dict((name._asdict(), each) for name, each in scores.items()))
    else:
        show_scores([(str(name), each) for name, each in scores.items()])


def show_scores(scores: "list[tuple[str, Score]]", heading: str = "video") -> None:
    """Print a table of the behaviours, and then one that pools the scores of each name."""
    from logcov.bouts.scoring import OVERLAPS, Score

    named = dict[str, Score]()
    for name, each in scores:
        named[name] = named.get(name, Score()) + each
    pooled = sum(named.values(), Score())
    rows: list[list[object]] = [
        ["label", "precision", "recall", "F1", "seconds", "true seconds", "error"]
    ]
    for label, own in pooled.labels.items():
        ratios = (_ratio(own[name]) for name in ("precision", "recall", "f1"))
        times = f"{own['seconds']:.2f}", f"{own['true_seconds']:.2f}", f"{own['time_error']:+.2f}"
        rows.append([label, *ratios, *times])
    show_table(rows)
    show()
    show(f"Cohen's kappa: {_ratio(pooled.kappa)}")
    show()
    rows = [[heading, "frame accuracy", *(f"F1@{k}" for k in OVERLAPS), "bouts", "true bouts"]]
    for name, each in [*named.items(), *[("all", pooled)] * (len(named) > 1)]:
        f1 = map(_ratio, each.f1.values())
        rows.append([name, f"{each.frame_accuracy:.1%}", *f1, each.bouts, each.true_bouts])
    show_table(rows)


def _ratio(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"
