"""`logcov add`."""

from logcov.cli.console import say
from logcov.cli.groups import Data, Running, grouped
from logcov.cli.options import ModelFile, NewModel
from logcov.cli.summary import save_and_summarise


@grouped
def add(model: ModelFile, data: Data, running: Running, output: NewModel = None) -> None:
    """Add clips, of old classes or new ones, to a model.

    The old videos are not read again. The result is what training on all the clips would give.

    \b
    Examples:
      logcov add model.logcov corrected.csv
      logcov add model.logcov more-clips/ -o bigger.logcov
    """
    from logcov.datasets.adding import as_known, note_overlaps
    from logcov.learning import model_file

    old = model_file.load(model, running.n_jobs)
    found = data.read(output or model)
    labels = as_known("label", found.labels, old.classes)
    groups = found.groups and as_known("group", found.groups, (e.group for e in old.examples))
    note_overlaps(found, old.examples, say)
    with running.describing() as how:
        new = old.added(found.clips, labels, groups, **data.allowances, **how)
    save_and_summarise(new, output or model)
