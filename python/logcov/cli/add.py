"""`logcov add`."""

from logcov.cli.console import show
from logcov.cli.groups import Data, Running, grouped
from logcov.cli.options import ModelFile, NewModel
from logcov.cli.saving import in_turn, save_and_summarise


@grouped
def add(model: ModelFile, data: Data, running: Running, output: NewModel = None) -> None:
    """Add clips, of old classes or new ones, to a model.

    A new label replaces an older one where they overlap. The old videos are not read again.

    \b
    Examples:
      logcov add model.logcov corrected.csv
      logcov add model.logcov more-clips/ -o bigger.logcov
    """
    from logcov.datasets.adding import as_known, check_clocks
    from logcov.learning import model_file

    with in_turn(output or model):
        old = model_file.load(model, running.n_jobs)
        found = data.read(output or model, also=[model.resolve().parent])
        check_clocks(found.clips, old.examples)
        labels = as_known("label", found.labels, old.classes)
        groups = found.groups and as_known("group", found.groups, (e.group for e in old.examples))
        with running.describing() as how:
            new = old.added(found.clips, labels, groups, **data.allowances(found), **how)
        if not new.edited:
            show("Nothing is new: the model has these clips already.")
        save_and_summarise(new, output or model)
