"""Many sources at once: checked first, each file decoded once, and every failure reported."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from threading import Event
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from logcov.base.clip import Clip, as_clip, source_name
from logcov.base.errors import LogcovError, raise_failures
from logcov.base.threads import Progress, on_threads
from logcov.segments.cache import Cache, Memory
from logcov.segments.cast import TrackFiles
from logcov.segments.cluster import backend_is_chosen, on_backend
from logcov.segments.conforming import conformed
from logcov.segments.descriptor import Descriptor, Kind
from logcov.segments.segments import Segments
from logcov.segments.settings import Settings
from logcov.segments.views import view_of
from logcov.segments.wiring import check_kind, describe_file, kind_of
from logcov.video.sources import opened

Source: TypeAlias = str | PathLike[str] | NDArray[Any] | Clip | Segments
Item: TypeAlias = Clip | Segments | LogcovError
"""A source that is still to be read, or its Segments, or the error that stopped it."""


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


def survey(
    sources: Iterable[Source],
    settings: Settings,
    descriptor: Descriptor | None = None,
    n_jobs: int | None = None,
    memory: Memory = None,
) -> tuple[list[Item], Descriptor]:
    """Open every file, which is cheap beside decoding it, and check it against `descriptor`.

    Without one, adopt that of any Segments given, or else go by the kind of most sources.
    """
    items, kinds = _items(sources), dict[int, Any]()
    files = _by_file(items, _spelling)  # A second look at a file is rare, and real paths are slow.
    work = partial(_kind, Cache(memory), settings)
    # A look at an array is all Python, which threads would only slow down.
    in_memory = all(isinstance(getattr(item, "source", None), np.ndarray) for item in items)
    seen = [work(file, 1, None) for file in files] if in_memory else on_threads(work, files, n_jobs)
    for file, kind in zip(files, seen, strict=True):
        kinds |= dict.fromkeys(file, kind)
    given = next((item for item in items if isinstance(item, Segments)), None)
    if descriptor is None and given is not None:
        descriptor = given.descriptor
        if settings.classifier_for(descriptor) != "kernel" or settings.thesis:
            descriptor = replace(descriptor, blocks=descriptor.blocks[:1])
        if not settings.allows(descriptor):
            raise LogcovError(
                f"{given.source}: described by {descriptor}, which is not what the settings ask for"
            )
    if descriptor is None:
        masks = settings.kind == "masks" or seen.count("masks") > seen.count("footage")
        descriptor = settings.descriptor("masks" if masks else "footage")
    return [_checked(item, descriptor, kinds.get(i)) for i, item in enumerate(items)], descriptor


def describe_each(
    sources: Iterable[Source] | list[Item],
    settings: Settings,
    descriptor: Descriptor,
    n_jobs: int | None = None,
    memory: Memory = None,
    progress: Progress | None = None,
    keep: Callable[[Segments], Segments] | None = None,
    surveyed: bool = False,
) -> list[Segments | LogcovError]:
    """Do the long work, and return each source's segments or error.

    `keep` exchanges each clip's segments for what is to be held, as soon as they are made.
    `surveyed` sources are as `survey` returned them, so their kind is not looked for again.
    """
    items: list[Any] = (
        list(sources) if surveyed else [_checked(each, descriptor) for each in _items(sources)]
    )
    files = _by_file(items, lambda clip: clip.file or id(clip.source))
    if files and descriptor.network and not backend_is_chosen():
        descriptor.network.encoder()  # One error if it cannot be had, and not one for each file.
    cache, settings = Cache(memory), settings.loaded()
    purpose = descriptor, settings.kind, settings.crop, settings.background
    settings = replace(settings, kind=descriptor.kind) if surveyed else settings
    work = partial(_describe, cache, purpose, settings, descriptor, keep)
    tasks = [list(file.values()) for file in files]
    if backend_is_chosen():
        results = on_backend(work, [list(map(portable, task)) for task in tasks], n_jobs, progress)
    else:  # joblib's own threads are polled every 10 ms, and run on after Ctrl-C.
        results = on_threads(work, tasks, n_jobs, progress)
    for file, found in zip(files, results, strict=True):
        result: Any
        for (index, clip), result in zip(file.items(), found, strict=True):
            # A worker or the cache may know the file by another spelling of its path.
            renamed = (
                isinstance(result, Segments) and result.file and result.source != source_name(clip)
            )
            items[index] = replace(result, source=source_name(clip)) if renamed else result
    return items


def describe_first(
    items: list[Item], settings: Settings, descriptor: Descriptor, *options: Any
) -> tuple[list[Segments | LogcovError], Descriptor]:
    """Describe what `survey` returned for a new model, and settle its view if that is open.

    `options` are those of `describe_each`. Only clips from above are described twice.
    """
    describe = partial(describe_each, items, settings, surveyed=True)
    results = describe(descriptor, *options)
    is_open = settings.view == "auto" and settings.can_turn and not settings.thesis
    is_open &= not any(isinstance(item, Segments) for item in items)
    if is_open and view_of([each for each in results if isinstance(each, Segments)]) == "top":
        descriptor = replace(settings, view="top").descriptor(descriptor.kind)
        results = describe(descriptor, *options)
    return results, descriptor


def describe_all(
    sources: Iterable[Source],
    settings: Settings,
    n_jobs: int | None = None,
    memory: Memory = None,
    progress: Progress | None = None,
    like: Descriptor | None = None,
) -> list[Segments]:
    """Describe the sources as a model with these settings would, or raise.

    `like` is what such a model has settled on. It is used for sources of its kind.
    """
    items, descriptor = survey(sources, settings, None, n_jobs, memory)
    raise_failures(items)
    if like and like.kind == descriptor.kind and not any(isinstance(i, Segments) for i in items):
        results = describe_each(items, settings, like, n_jobs, memory, progress, surveyed=True)
    else:
        results, _ = describe_first(items, settings, descriptor, n_jobs, memory, progress)
    raise_failures(results)
    return cast(list[Segments], results)


def _items(sources: Iterable[Any]) -> list[Item]:
    files = TrackFiles()

    def item(source: object) -> Item:
        try:
            described = isinstance(source, (Segments, LogcovError))
            return cast(Item, source) if described else files.resolved(as_clip(source))
        except LogcovError as error:
            return error

    return [item(source) for source in listed(sources)]


def _spelling(clip: Clip) -> object:
    return fspath(clip.source) if isinstance(clip.source, (str, PathLike)) else id(clip.source)


def _by_file(items: Sequence[Item], file_of: Callable[[Clip], object]) -> list[dict[int, Clip]]:
    files: dict[tuple[object, object], dict[int, Clip]] = {}
    for index, item in enumerate(items):
        if isinstance(item, Clip):
            files.setdefault((file_of(item), item.fps), {})[index] = item
    return list(files.values())


def _checked(item: Item, descriptor: Descriptor, kind: Kind | LogcovError | None = None) -> Item:
    """Turn a source of the wrong kind, and Segments described in another way, into errors."""
    if isinstance(kind, LogcovError):
        return kind
    try:
        check_kind(kind, descriptor)
    except LogcovError as error:
        return LogcovError(f"{source_name(item)}: {error}")
    if not isinstance(item, Segments):
        return item
    if not descriptor.comparable((item := conformed(item, descriptor)).descriptor):
        return LogcovError(
            f"{item.source}: described by {item.descriptor}, "
            f"but the model uses {descriptor}. Give it the source, or use its own `describe`"
        )
    if not all(np.isfinite(array).all() for block in item.blocks.values() for array in block):
        return LogcovError(f"{item.source}: the segments contain NaN or infinity")
    if not np.all(sum(block.counts for block in item.blocks.values())):
        return LogcovError(f"{item.source}: a segment has no selected pixels")
    return item


def portable(clip: Clip) -> Clip:
    """Make the path absolute: a worker in another process has its own working directory."""
    if isinstance(clip.source, np.ndarray | Clip):
        return clip
    return replace(clip, source=Path(clip.source).absolute())


def _kind(
    cache: Cache, settings: Settings, file: dict[int, Clip], threads: int, stop: Event | None
) -> Kind | LogcovError | None:
    first = next(iter(file.values()))
    whole = Clip(first.source, fps=first.fps)

    def look(*_: object) -> list[Kind | LogcovError | None]:
        try:
            with opened(whole) as reader:
                return [kind_of(whole, reader, settings)]
        except LogcovError as error:
            return [error]

    if isinstance(whole.source, np.ndarray):  # Hashing it for the cache takes longer than the look.
        return look()[0]
    return cache.get(("kind", settings.kind), [whole], look)[0]


def _describe(
    cache: Cache,
    purpose: object,
    settings: Settings,
    descriptor: Descriptor,
    keep: Callable[[Segments], Segments] | None,
    clips: list[Clip],
    threads: int,
    stop: Event | None,
) -> list[Segments | LogcovError]:
    def fits(segments: Segments) -> bool:
        return not settings.crop_views or segments.view in settings.crop_views

    def describe(new: Sequence[Clip], done: Any) -> list[Segments | LogcovError]:
        return describe_file(new, settings, descriptor, threads, stop, done)

    return cache.get(purpose, clips, describe, fits, keep or (lambda segments: segments))
