"""`logcov preview`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from logcov.base.errors import LogcovError
from logcov.base.files import refuse_overwriting
from logcov.cli.console import progress, say
from logcov.cli.groups import Classifying, Describing, grouped
from logcov.cli.options import Fps, Jobs


@grouped
def preview(
    source: Annotated[
        str, Argument(metavar="SOURCE", help="A video, a folder of frames or a .npy file.")
    ],
    *,
    output: Annotated[Path, Option("--output", "-o", metavar="OUT.mp4", help="The file to write.")],
    model: Annotated[
        Path | None, Option(metavar="MODEL", help="See as this model does, and show its labels.")
    ] = None,
    start: Annotated[float | None, Option(metavar="SECONDS", help="Begin here.")] = None,
    end: Annotated[float | None, Option(metavar="SECONDS", help="Stop here.")] = None,
    thesis: Annotated[bool, Option("--thesis", help="See as `train --thesis` does.")] = False,
    describing: Describing,
    fps: Fps = None,
    n_jobs: Jobs = None,
) -> None:
    """Write a video of what the method sees. Run it first when results are poor.

    It shows the selected pixels and their flow, or the silhouette. They should cover the actor
    and little else.

    \b
    Examples:
      logcov preview new.mp4 -o seen.mp4
      logcov preview recording.mp4 -o seen.mp4 --model model.logcov --start 60 --end 90
      logcov preview new.mp4 -o seen.mp4 --features silhouette --background empty.png
    """
    from logcov import video
    from logcov.base.clip import Clip
    from logcov.learning import model_file
    from logcov.report import write_preview

    if model and (thesis or describing != Describing(crop=describing.crop)):
        raise LogcovError(f"{model}: a model fixes how video is described. Only --crop may differ")
    refuse_overwriting([output], [model])
    settings = describing.settings(Classifying(thesis=thesis))
    method = model_file.load(model, n_jobs) if model else settings
    clip = Clip(source, start, end, fps, settings.crop)
    last = end or video.probe(clip).duration
    with progress("Drawing") as advance:
        write_preview(clip, output, method, n_jobs=n_jobs, progress=lambda at: advance(at, last))
    say(f"Wrote {output}")
