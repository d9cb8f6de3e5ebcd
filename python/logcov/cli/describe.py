"""`logcov describe`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from logcov.base.files import refuse_overwriting, whole
from logcov.cli.cast import Cast
from logcov.cli.console import say, show
from logcov.cli.failures import Failures
from logcov.cli.groups import Classifying, Describing, Running, grouped
from logcov.cli.options import Fps, Sources
from logcov.cli.sources import actors_of, clips_of


@grouped
def describe(
    sources: Sources,
    *,
    output: Annotated[Path, Option("--output", "-o", metavar="OUT.npz", help="The file to write.")],
    describing: Describing,
    cast: Cast,
    fps: Fps = None,
    running: Running,
) -> None:
    """Write each segment's covariance, for use elsewhere.

    The arrays have a row for each segment: covariances, means, start, end, source and any actor.
    The features are the thesis's: silhouette for masks and flow for footage.

    \b
    Examples:
      logcov describe new.mp4 -o new.npz
      logcov describe masks/*.npy -o all.npz --features silhouette --segment 0.64
    """
    import numpy as np

    from logcov.segments.batch import describe_each, survey
    from logcov.segments.segments import join

    settings, failures = describing.settings(Classifying(thesis=True)), Failures()
    refuse_overwriting([output], [*sources, describing.background, *cast.files])
    clips = actors_of(clips_of(sources, fps), cast, settings, failures, running.n_jobs)
    with running.describing() as how:
        items, descriptor = survey(clips, settings, None, how["n_jobs"], how["memory"])
        results = describe_each(items, settings, descriptor, **how)
    described = list(failures.successes(clips, results))
    if described:
        kept, parts = zip(*described, strict=True)
        joined = join(parts)
        arrays = {name: getattr(joined, name) for name in ("covariances", "means", "start", "end")}
        for column in ["source", "actor"] if cast else ["source"]:
            arrays[column] = np.repeat([getattr(c, column) for c in kept], list(map(len, parts)))
        with whole(output) as temporary, temporary.open("wb") as file:
            np.savez(file, **arrays)
        for clip in (clip for clip, part in described if not len(part)):
            name = f"{clip.source}, actor {clip.actor}" if cast else clip.source
            say(f"{name}: nothing moves in it, so it has no segments")
        show(f"Wrote {output}: {len(joined)} segments, by {parts[0].descriptor}.")
    failures.finish()
