"""Sources to covariances, with no model: steps 1 and 2 of the method."""

from collections.abc import Iterable
from functools import lru_cache, partial
from os import PathLike
from pathlib import Path
from typing import Any, cast

from numpy.typing import NDArray

from logcov import video
from logcov.base.clip import Clip, Crop
from logcov.segments.batch import Batch, Source, raise_failures
from logcov.segments.cache import Memory
from logcov.segments.descriptor import Kind
from logcov.segments.parallel import Progress
from logcov.segments.recipe import Recipe, kind_of
from logcov.segments.segments import Segments
from logcov.segments.settings import Settings

_PLAIN = {bool, int, float, str, type(None)}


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
    n_jobs: int | None = None,
) -> Segments:
    """Return the covariance of each segment of `source` (eq. 3.1).

    `features` is the thesis's "silhouette" or "flow", or "motion", which `Recognizer()` uses on
    footage. "auto" is silhouette for masks and flow for footage. Segments last `segment` seconds
    (0.32) and start every `step` (0.16), both rounded to ticks of 1/25 s. A segment with at most
    50 selected pixels is left out, so a clip with nothing moving gives no segments.
    """
    options: tuple[Any, ...] = features, segment, step, centre, crop, background, kind
    # Checking the same options again would add a tenth to the time for a clip of masks.
    plain = background is None and _PLAIN.issuperset(map(type, options))
    settings = _remembered_settings(*options) if plain else _settings(*options)
    if isinstance(source, Segments):
        return describe_all([source], settings)[0]
    clip = video.as_clip(source)
    recipe_for = partial(_remembered_recipe if plain else _recipe, settings)
    if kind == "auto" and features in ("flow", "motion") and _is_video_file(clip):
        # Looking at the pixels would open the file twice. Masks read as footage have the same
        # flow, unless they are too faint to have any.
        segments = recipe_for("footage").describe(clip, n_jobs)
        if len(segments) or kind_of(clip) != "masks":
            return segments
    if kind == "auto":
        kind = kind_of(clip) or "footage"
    return recipe_for(kind).describe(clip, n_jobs)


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


def describe_all(
    sources: Iterable[Source],
    settings: Settings,
    n_jobs: int | None = None,
    memory: Memory = None,
    progress: Progress | None = None,
) -> list[Segments]:
    """Describe the sources as a model with these settings would, or raise."""
    batch = Batch(sources, n_jobs, memory)
    recipe = batch.prepare(settings)
    raise_failures(batch.items)
    results = batch.describe(recipe, progress)
    raise_failures(results)
    return cast(list[Segments], results)


def _settings(*options: Any) -> Settings:
    names = "features", "segment", "step", "centre", "crop", "background", "kind"
    return Settings(True, **dict(zip(names, options, strict=True)))


def _recipe(settings: Settings, kind: str) -> Recipe:
    return Recipe.of(settings, settings.descriptor(cast(Kind, kind)))


_remembered_settings = lru_cache(16, typed=True)(_settings)
_remembered_recipe = lru_cache(16)(_recipe)


def _is_video_file(clip: Clip) -> bool:
    path = Path(clip.source) if isinstance(clip.source, str | PathLike) else Path()
    return path.suffix.lower() in (".mp4", ".mov", ".avi", ".mkv", ".webm")
