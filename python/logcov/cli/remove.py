"""`logcov remove`."""

from typing import Annotated

from typer import Option

from logcov.base.clip import Clip
from logcov.base.files import refuse_overwriting
from logcov.cli.options import Jobs, ModelFile, NewModel, Sources
from logcov.cli.saving import in_turn, save_and_summarise


def remove(
    model: ModelFile,
    sources: Sources,
    start: Annotated[
        float | None, Option(metavar="SECONDS", help="Only the stretches from this time on.")
    ] = None,
    end: Annotated[
        float | None, Option(metavar="SECONDS", help="Only the stretches up to this time.")
    ] = None,
    actor: Annotated[
        str | None, Option(metavar="NAME", help="Only the stretches of this actor.")
    ] = None,
    output: NewModel = None,
    n_jobs: Jobs = None,
) -> None:
    """Take training clips out of a model.

    The videos may have been moved or deleted. `logcov info MODEL --clips` lists them.

    \b
    Examples:
      logcov remove model.logcov clips/walk/blurred.mp4
      logcov remove model.logcov monday.mp4 --start 60 --end 90
      logcov remove model.logcov pair.mp4 --actor female
    """
    from logcov.learning import model_file

    refuse_overwriting([output or model], sources)
    clips = [Clip(source, start, end, actor=actor) for source in sources]
    with in_turn(output or model):
        smaller = model_file.load(model, n_jobs).removed(clips, n_jobs=n_jobs)
        save_and_summarise(smaller, output or model)
