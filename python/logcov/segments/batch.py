"""Many sources at once: checked first, each file decoded once, and every failure reported."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from threading import Event
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from logcov import video
from logcov.base.clip import Clip
from logcov.base.errors import LogcovError
from logcov.segments.cache import Cache, Memory
from logcov.segments.descriptor import Descriptor, Kind
from logcov.segments.parallel import Progress, on_threads, spread
from logcov.segments.recipe import Recipe, kind_of
from logcov.segments.segments import Segments
from logcov.segments.settings import Settings
from logcov.segments.stream import file_of

Source: TypeAlias = str | PathLike[str] | NDArray[Any] | Clip | Segments


class Batch:
    """A list of sources on its way to being described.

    `items` holds a Clip for each source that is still to be read, and otherwise its Segments or
    the error that stopped it.
    """

    def __init__(
        self, sources: Iterable[Source], n_jobs: int | None = None, memory: Memory = None
    ) -> None:
        self.sources = listed(sources)
        self.items = [_item(source) for source in self.sources]
        self._n_jobs, self._cache = n_jobs, Cache(memory)
        self._kinds: dict[int, Kind] = {}

    def prepare(self, settings: Settings, recipe: Recipe | None = None) -> Recipe:
        """Check every source against `recipe`, or else the one that suits them, and return it."""
        self._survey(settings)
        recipe = recipe or Recipe.of(settings, self._choose_descriptor(settings))
        self._refuse_misfits(recipe.descriptor)
        return recipe

    def describe(
        self, recipe: Recipe, progress: Progress | None = None
    ) -> list[Segments | LogcovError]:
        """Do the long work, and return each source's segments or error."""
        tasks = self._by_file()
        results: list[Any] = list(self.items)
        work = partial(_describe, self._cache, recipe)
        sent = [[_portable(clip) for clip in task.values()] for task in tasks]
        for task, found in zip(tasks, spread(work, sent, self._n_jobs, progress), strict=True):
            for index, result in zip(task, found, strict=True):
                if isinstance(result, Segments) and result.file is not None:  # Named as given.
                    result = replace(result, source=video.source_name(task[index]))
                results[index] = result
        return results

    def _survey(self, settings: Settings) -> None:
        """Open every file, which is cheap beside decoding it, and see what kind it is."""
        # An array of bool needs no look, and the least work here holds up every thread.
        tasks = []
        for task in self._by_file():
            source = next(iter(task.values())).source
            if not (isinstance(source, np.ndarray) and source.dtype == bool):
                tasks.append(task)
            elif settings.kind == "auto":
                self._kinds.update(dict.fromkeys(task, "masks"))
        work = partial(_survey, self._cache, settings.kind == "auto")
        for task, kind in zip(tasks, on_threads(work, tasks, self._n_jobs), strict=True):
            for index in task:
                if isinstance(kind, LogcovError):
                    self.items[index] = kind
                elif kind is not None:
                    self._kinds[index] = kind

    def _choose_descriptor(self, settings: Settings) -> Descriptor:
        """Adopt the descriptor of any Segments given, or else go by the kind of most sources."""
        for item in self.items:
            if isinstance(item, Segments):
                if not settings.allows(item.descriptor):
                    raise LogcovError(
                        f"{item.source}: described by {item.descriptor}, "
                        "which is not what the settings ask for"
                    )
                return item.descriptor
        kinds = list(self._kinds.values())
        masks = settings.kind == "masks" or 2 * kinds.count("masks") > len(kinds)
        return settings.descriptor("masks" if masks else "footage")

    def _refuse_misfits(self, descriptor: Descriptor) -> None:
        """Turn sources of the wrong kind, and Segments described in another way, into errors."""
        for index, item in enumerate(self.items):
            try:
                if isinstance(item, Segments):
                    check_segments(item, descriptor)
                elif isinstance(item, Clip):
                    check_kind(item, self._kinds.get(index), descriptor)
            except LogcovError as error:
                self.items[index] = error

    def _by_file(self) -> list[dict[int, Clip]]:
        files: dict[tuple[object, object], dict[int, Clip]] = {}
        for index, item in enumerate(self.items):
            if isinstance(item, Clip):
                key = file_of(item) or id(item.source), item.fps
                files.setdefault(key, {})[index] = item
        return list(files.values())


def listed(sources: Iterable[Source]) -> list[Source]:
    """Return the sources as a list, refusing what is itself one source."""
    is_video = isinstance(sources, np.ndarray) and (
        sources.ndim in (0, 3) or (sources.ndim == 4 and sources.shape[-1] == 3)
    )
    if is_video or isinstance(sources, str | bytes | PathLike | Clip | Segments):
        raise LogcovError("expected a list of sources, but got one source: put it in a list")
    if not isinstance(sources, Iterable):
        raise LogcovError(f"expected a list of sources, not {type(sources).__name__}")
    return list(sources)


def raise_failures(results: Sequence[object], more: Sequence[str] = ()) -> None:
    """Raise one error that lists every error among a batch's results, and `more` problems."""
    problems: dict[object, str] = {problem: problem for problem in more}
    errors = [(i, result) for i, result in enumerate(results) if isinstance(result, LogcovError)]
    for index, error in errors:
        # The stretches of a failed file share one error.
        problems.setdefault(id(error), numbered(str(error), index, len(results)))
    if len(problems) == len(errors) == len(results) == 1:
        raise errors[0][1]
    if len(problems) == 1:
        raise LogcovError(*problems.values())
    if problems:
        raise LogcovError("\n  ".join([f"{len(problems)} problems:", *problems.values()]))


def numbered(message: str, index: int, total: int) -> str:
    """Add the source's place in the list, since arrays have no names that tell them apart."""
    return f"{message} (source {index + 1} of {total})" if total > 1 else message


def check_kind(clip: Clip, kind: Kind | None, descriptor: Descriptor) -> None:
    if kind not in (None, descriptor.kind):
        raise LogcovError(
            f"{video.source_name(clip)}: holds {kind}, but the model is for {descriptor.kind}. "
            "If that is a misreading, set kind when training"
        )


def check_segments(segments: Segments, descriptor: Descriptor) -> None:
    if not descriptor.comparable(segments.descriptor):
        raise LogcovError(
            f"{segments.source}: described by {segments.descriptor}, "
            f"but the model uses {descriptor}. Give it the source, or use its own `describe`"
        )
    if not (np.isfinite(segments.covariances).all() and np.isfinite(segments.means).all()):
        raise LogcovError(f"{segments.source}: the segments contain NaN or infinity")


def _item(source: Source) -> Clip | Segments | LogcovError:
    try:
        return source if isinstance(source, Segments) else video.as_clip(source)
    except LogcovError as error:
        return error


def _portable(clip: Clip) -> Clip:
    """Make the path absolute: a worker in another process has its own working directory."""
    if isinstance(clip.source, np.ndarray | Clip):
        return clip
    return replace(clip, source=Path(clip.source).absolute())


def _survey(
    cache: Cache, find_kind: bool, task: dict[int, Clip], threads: int, stop: Event | None
) -> Kind | LogcovError | None:
    def look(clips: Sequence[Clip]) -> list[Kind | LogcovError | None]:
        try:
            if find_kind:
                return [kind_of(clips[0])]
            video.probe(clips[0])
        except LogcovError as error:
            return [error]
        return [None]

    first = next(iter(task.values()))
    return cache.get(("kind", find_kind), [Clip(first.source, fps=first.fps)], look)[0]


def _describe(
    cache: Cache, recipe: Recipe, clips: list[Clip], threads: int, stop: Event | None
) -> list[Segments | LogcovError]:
    compute = partial(recipe.describe_stretches, n_jobs=threads, stop=stop)
    return cache.get(recipe, clips, compute)
