"""`logcov train`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from logcov.cli.groups import Classifying, Data, Describing, Running, grouped
from logcov.cli.saving import save_and_summarise


@grouped
def train(
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The file to write.")],
    data: Data,
    classifying: Classifying,
    describing: Describing,
    running: Running,
) -> None:
    """Learn actions from labelled clips.

    A table has the columns video and label, and optionally group, start, end, crop, fps, actor
    and tracks. A file from BORIS, ELAN or Label Studio serves as a table.

    \b
    Examples:
      logcov train clips/ -o model.logcov
      logcov train marks.xlsx -o model.logcov --unmarked other --skip-short
      logcov train study.boris -o model.logcov --only-label rear --only-label groom
      logcov train clips.csv -o thesis.logcov --thesis --features flow --classifier sparse
    """
    from logcov.learning.model import Model

    settings = describing.settings(classifying)
    found = data.read(output, describing.background)
    with running.describing() as how:
        model = Model.train(
            found.clips, found.labels, found.groups, settings, **data.allowances(found), **how
        )
    save_and_summarise(model, output)
