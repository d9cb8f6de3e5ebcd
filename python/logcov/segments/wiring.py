"""One file to segments. This is the only place where a reader meets a describer."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from threading import Event

import numpy as np

from logcov import video
from logcov.actors.locator import Locator
from logcov.actors.tracks import Tracks
from logcov.actors.zoom import Zoom
from logcov.base.clip import Clip, source_name
from logcov.base.errors import LogcovError
from logcov.base.threads import give_up_if, thread_count
from logcov.segments.cast import Cast, TrackFiles
from logcov.segments.cluster import backend_is_chosen, in_waves
from logcov.segments.describer import Describer, Piece
from logcov.segments.descriptor import Descriptor, Kind
from logcov.segments.elsewhen import Elsewhen, needs_elsewhen
from logcov.segments.segments import Segments
from logcov.segments.settings import Settings
from logcov.video.blocks import Gap, Lens
from logcov.video.files.videos import VideoReader
from logcov.video.frames import Frames, Reader
from logcov.video.geometry import displayed_size
from logcov.video.kinds import mask_area
from logcov.video.sharing import read_shared
from logcov.video.sources import naming, opened

DRAIN_SECONDS = 2.5, 10.0
"""Segments are handed on this far apart, at first and later. That spreads Python's cost, and
changes no result. Judgements."""


def feed(
    clips: Sequence[Clip],
    settings: Settings,
    descriptor: Descriptor | None,
    n_jobs: int | None,
    watcher: Clip | None = None,
    exact: bool = False,
    elsewhen: Elsewhen | None = None,
) -> Generator[tuple[int, Describer, Frames | Gap | None]]:
    """Decode the clips' one source, and yield each clip's index, describer and next block.

    The caller pushes the block. After a clip's last block comes None. Without a `descriptor`, the
    settings choose one for the source. `watcher` is a Cast's. `exact` is for frames to be shown.
    """
    clips = list(map(TrackFiles().resolved, clips))
    threads = thread_count(n_jobs)
    may_skip = not exact and not isinstance(clips[0].source, np.ndarray)
    rough = may_skip and (descriptor or settings.descriptor("footage")).rough
    with opened(clips[0], threads, rough) as reader:
        kind = kind_of(clips[0], reader, settings)
        how = descriptor or settings.descriptor(kind or "footage")
        check_kind(kind, how)
        view, (mode, max_pixels) = displayed_size(reader.first), how.reading
        # The actors that are followed through one stretch share its frames.
        sharing: dict[object, dict[int, Clip]] = {}
        stretches, zooms, lenses = [], [], []
        for index, given in enumerate(clips):
            clip, followed = settings.framed(given, view), bool(given.tracks)
            key = (clip.tracks, clip.start, clip.end, clip.crop) if followed else index
            if key not in sharing:
                stretches.append(clip)
                zooms.append(zoom := zoom_for(clip, view, how))
                most = None if followed else max_pixels
                lenses.append(Lens(most, zoom, bool(how.network), followed or bool(zoom)))
            sharing.setdefault(key, {})[index] = clip
        unseen = dict(enumerate(sharing.values()))
        if watcher:
            stretches, lenses = [*stretches, watcher], [*lenses, Lens(lends=True)]

        # Decoding large frames keeps most of the cores busy, and more threads only get in its way.
        decodes = any(zooms) and isinstance(reader, VideoReader) and not how.network
        jobs = max(threads // 2, 1) if decodes else threads

        def begin(k: int) -> dict[int, Describer]:
            group, tracks = unseen.pop(k), stretches[k].tracks
            if isinstance(tracks, Tracks):
                locator = Locator(tracks)
                group = {i: replace(clip, tracks=locator) for i, clip in group.items()}
            others = elsewhen.frames(stretches[k].crop, how) if elsewhen else None
            return {
                i: Describer(clip, view, settings, how, jobs, zoom=zooms[k], others=others)
                for i, clip in group.items()
            }

        under_way: dict[int, dict[int, Describer]] = {}
        blocks = None
        if len(stretches) == 1 and n_jobs != 1 and backend_is_chosen():
            blocks = read_shared(reader, stretches[0], mode, lenses[0], in_waves)
        blocks = blocks or video.read_stretches(reader, stretches, mode, lenses, threads > 1)
        try:
            for k, block in blocks:
                if k == len(sharing):
                    if isinstance(block, Frames):
                        stretches[k].tracks.advance(block, how.kind == "masks")
                    continue
                # A recording may have thousands of stretches, and each open one holds frames.
                start = block.start if isinstance(block, Gap) else block.times[0]
                for other in list(under_way):
                    if other != k and (stretches[other].end or start) < start:
                        yield from ((*each, None) for each in under_way.pop(other).items())
                if k in unseen:
                    under_way[k] = begin(k)
                if (zoom := zooms[k]) and isinstance(block, Frames):
                    block = zoom.shrink(block)
                for index, describer in under_way[k].items():
                    yield index, describer, block
        finally:
            blocks.close()
        for describers in [*under_way.values(), *map(begin, list(unseen))]:
            for index, describer in describers.items():
                yield index, describer, None


def zoom_for(clip: Clip, view: tuple[int, int], descriptor: Descriptor) -> Zoom | None:
    """Return a zoom if the clip has one actor, in a region that will be shrunk."""
    region, lead = clip.crop or (0, 0, *view), descriptor.lead
    shrinks = region[2] * region[3] > lead.working_pixels and min(region[2:]) > 1
    return (
        Zoom(region, view, lead.working_pixels)
        if lead.zooms and shrinks and not clip.tracks
        else None
    )


def actor_pieces(
    cast: Cast,
    settings: Settings,
    descriptor: Descriptor | None,
    n_jobs: int | None,
    at_rest: bool = False,
) -> Generator[tuple[int, Describer, list[Piece], bool]]:
    """Every few seconds, yield an actor's index, its describer, new pieces, and if it has ended.

    What could not be seen is in the describer's gaps. A file that is cut yields all that it holds
    before it raises. `at_rest` says that an actor who is still at the start must be known.
    """
    first, elsewhen = cast.clips[0], None
    if at_rest and not (first.tracks or first.actor):  # What stands out in an arena is its actor.
        with suppress(LogcovError):  # The reading itself will say what is wrong with the file.
            elsewhen = Elsewhen(first, thread_count(n_jobs))
    blocks = feed(cast.clips, settings, descriptor, n_jobs, cast.watcher, elsewhen=elsewhen)
    drained: dict[int, float] = {}
    under_way: dict[int, Describer] = {}
    try:
        with closing(blocks):
            for index, describer, block in blocks:
                under_way[index] = describer
                with naming(describer.clip):
                    describer.push(block) if block else under_way.pop(index).lose_signal()
                wait = DRAIN_SECONDS[describer.shown > DRAIN_SECONDS[1]]
                if not block or describer.now - drained.get(index, 0.0) >= wait:
                    drained[index] = describer.now
                    yield index, describer, describer.drain(), not block
    except video.DamagedVideoError:
        for index, describer in under_way.items():
            with suppress(LogcovError):
                describer.lose_signal()
            yield index, describer, describer.drain(), True
        raise


def describe_file(
    clips: Sequence[Clip],
    settings: Settings,
    descriptor: Descriptor | None,
    n_jobs: int | None,
    stop: Event | None = None,
    done: Callable[[int, Segments], Segments] = lambda index, segments: segments,
) -> list[Segments | LogcovError]:
    """Describe clips of one source, decoding it once. An error stands in for each failure.

    Stretches that are too still to show who their actor is are then read again, beside frames
    from the rest of the source.
    """
    again: list[int] = []

    def first(index: int, segments: Segments) -> Segments:
        if not needs_elsewhen(clips[index], segments):
            return done(index, segments)
        again.append(index)
        return segments[:0]

    results = _described(clips, feed(clips, settings, descriptor, n_jobs), stop, first)
    if again:
        stills = [clips[index] for index in again]
        elsewhen = Elsewhen(stills[0], thread_count(n_jobs))
        blocks = feed(stills, settings, descriptor, n_jobs, elsewhen=elsewhen)
        found = _described(stills, blocks, stop, lambda k, segments: done(again[k], segments))
        for index, result in zip(again, found, strict=True):
            results[index] = result
    return results


def _described(
    clips: Sequence[Clip],
    blocks: Generator[tuple[int, Describer, Frames | Gap | None]],
    stop: Event | None,
    done: Callable[[int, Segments], Segments],
) -> list[Segments | LogcovError]:
    results: dict[int, Segments | LogcovError] = {}
    try:
        with closing(blocks):
            for index, describer, block in blocks:
                give_up_if(stop)
                if index in results:
                    continue
                try:
                    if isinstance(block, Gap):
                        name = source_name(clips[index])
                        results[index] = video.DamagedVideoError(block.cause, block.start, name)
                    elif block is None:
                        results[index] = done(index, describer.finish())
                    else:
                        describer.push(block)
                except LogcovError as error:
                    results[index] = type(error)(f"{clips[index].place}: {error}")
                if block is not None and len(results) == len(clips):
                    break  # Every clip has failed.
    except LogcovError as error:
        return [results.get(index, error) for index in range(len(clips))]
    return [results[index] for index in range(len(clips))]


def kind_of(clip: Clip, reader: Reader, settings: Settings) -> Kind | None:
    """Tell masks from footage, unless the settings say. Blank frames could be either."""
    if settings.kind != "auto":
        return "masks" if settings.kind == "masks" else "footage"
    if isinstance(reader.first.data, np.ndarray) and reader.first.data.dtype == bool:
        return "masks"
    # One frame of footage settles it, and the open reader has that frame already.
    masks = mask_area(reader.first) is not None and video.holds_masks(clip)
    return None if masks is None else "masks" if masks else "footage"


def check_kind(kind: Kind | None, descriptor: Descriptor) -> None:
    if kind not in (None, descriptor.kind):
        raise LogcovError(
            f"holds {kind}, but the model is for {descriptor.kind}. "
            "If that is a misreading, set kind when training"
        )
