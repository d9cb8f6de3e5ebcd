"""Sources to covariances, with no model: steps 1 and 2 of the method."""

from collections.abc import Iterable
from os import PathLike
from typing import Any

from numpy.typing import NDArray

from logcov.base.clip import Crop, as_clip
from logcov.base.errors import LogcovError
from logcov.base.threads import Progress
from logcov.segments.batch import Source, describe_all
from logcov.segments.cache import Memory
from logcov.segments.segments import Segments
from logcov.segments.settings import Settings
from logcov.segments.wiring import describe_file


def describe(
    source: Source,
    features: str = "auto",
    segment: float | None = None,
    step: float | None = None,
    *,
    centre: bool = False,
    crop: Crop | None = None,
    background: str | PathLike[str] | NDArray[Any] | None = None,
    kind: str = "auto",
    view: str = "side",
    n_jobs: int | None = None,
) -> Segments:
    """Return the covariance of each segment of `source` (eq. 3.1).

    `features` is the thesis's "silhouette" or "flow", or "motion", which `Recognizer()` uses on
    footage. "auto" is silhouette for masks and flow for footage. Segments last `segment` seconds
    (0.32) and start every `step` (0.16), both rounded to ticks of 1/25 s. A segment with at most
    50 selected pixels is left out, so a clip with nothing moving gives no segments. With
    `view="top"` the flow is measured in the actor's own axes.
    """
    settings = Settings(
        True,
        features,
        segment=segment,
        step=step,
        centre=centre,
        crop=crop,
        background=background,
        kind=kind,
        view=view,
    )
    if isinstance(source, Segments):
        return describe_all([source], settings)[0]
    (result,) = describe_file([as_clip(source)], settings.loaded(), None, n_jobs)
    if isinstance(result, LogcovError):
        raise result
    return result


def describe_many(
    sources: Iterable[Source],
    features: str = "auto",
    segment: float | None = None,
    step: float | None = None,
    *,
    n_jobs: int | None = None,
    memory: Memory = None,
    progress: Progress | None = None,
    **options: Any,
) -> list[Segments]:
    """Describe sources of one kind in parallel, with the options of `describe`.

    Each file is decoded once, however many stretches of it are given. One error lists every
    source that failed.
    """
    settings = Settings(True, features, segment=segment, step=step, **options)
    return describe_all(sources, settings, n_jobs, memory, progress)
