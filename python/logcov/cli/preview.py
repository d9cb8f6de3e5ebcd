"""`logcov preview`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from logcov.base.errors import LogcovError
from logcov.base.files import refuse_overwriting
from logcov.cli.cast import Cast
from logcov.cli.console import progress, say
from logcov.cli.groups import Classifying, Describing, grouped
from logcov.cli.options import End, Fps, Jobs, OneSource, Start


@grouped
def preview(
    source: OneSource,
    *,
    output: Annotated[Path, Option("--output", "-o", metavar="OUT.mp4", help="The file to write.")],
    model: Annotated[
        Path | None, Option(metavar="MODEL", help="See as this model does, and show its labels.")
    ] = None,
    start: Start = None,
    end: End = None,
    cast: Cast,
    actor: Annotated[
        str | None, Option(metavar="NAME", help="Whose pixels to show. Default: the first actor's.")
    ] = None,
    zones: Annotated[Path | None, Option(metavar="FILE", help="Draw this table's zones.")] = None,
    thesis: Annotated[bool, Option("--thesis", help="See as `train --thesis` does.")] = False,
    describing: Describing,
    fps: Fps = None,
    n_jobs: Jobs = None,
) -> None:
    """Write a video of what the method sees. Run it first when results are poor.

    It shows the selected pixels and their flow, or the silhouette. They should cover the actor
    and little else. With actors, arenas, tracks or zones, it draws them on the whole view too.

    \b
    Examples:
      logcov preview new.mp4 -o seen.mp4
      logcov preview recording.mp4 -o seen.mp4 --model model.logcov --start 60 --end 90
      logcov preview tubes.mp4 -o seen.mp4 --arenas 10x2 --actor 7 --end 10
      logcov preview new.mp4 -o seen.mp4 --features silhouette --background empty.png
    """
    from logcov import video
    from logcov.actors.regions import read_zones
    from logcov.base.clip import Clip
    from logcov.learning import model_file
    from logcov.report import write_preview

    if model and (thesis or describing != Describing(crop=describing.crop)):
        raise LogcovError(f"{model}: a model fixes how video is described. Only --crop may differ")
    refuse_overwriting([output], [model, zones, *cast.files])
    if actor and not cast:
        raise LogcovError("--actor chooses among those of --actors, --arenas or --tracks")
    drawn: dict[str, Any] = cast.keywords() | {"zones": read_zones(zones) if zones else None}
    settings = describing.settings(Classifying(thesis=thesis))
    method = model_file.load(model, n_jobs) if model else settings
    clip = Clip(source, start, end, fps, settings.crop, actor)
    last = end or video.probe(clip).duration
    with progress("Drawing") as advance:
        write_preview(
            clip, output, method, **drawn, n_jobs=n_jobs, progress=lambda at: advance(at, last)
        )
    say(f"Wrote {output}")
