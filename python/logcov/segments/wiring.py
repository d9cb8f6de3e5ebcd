"""One file to segments. This is the only place where a reader meets a describer."""

from collections.abc import Generator, Sequence
from contextlib import closing
from threading import Event

import numpy as np

from logcov import video
from logcov.base.clip import Clip, source_name
from logcov.base.errors import LogcovError
from logcov.base.threads import give_up_if, thread_count
from logcov.segments.describer import Describer
from logcov.segments.descriptor import Descriptor, Kind
from logcov.segments.segments import Segments
from logcov.segments.settings import Settings
from logcov.video.blocks import Gap
from logcov.video.frames import Frames, Reader
from logcov.video.geometry import displayed_size
from logcov.video.kinds import mask_area
from logcov.video.sources import opened


def feed(
    clips: Sequence[Clip], settings: Settings, descriptor: Descriptor | None, n_jobs: int | None
) -> Generator[tuple[int, Describer, Frames | Gap | None]]:
    """Decode the clips' one source, and yield each clip's index, describer and next block.

    The caller pushes the block. After a clip's last block comes None. Without a `descriptor`, the
    settings choose one for the source.
    """
    with opened(clips[0], thread_count(n_jobs)) as reader:
        kind = kind_of(clips[0], reader, settings)
        descriptor = descriptor or settings.descriptor(kind or "footage")
        check_kind(kind, descriptor)
        view = displayed_size(reader.first)
        clips = [settings.framed(clip, view) for clip in clips]
        under_way: dict[int, Describer] = {}
        unseen = set(range(len(clips)))
        for index, block in video.read_stretches(reader, clips, *descriptor.reading):
            # A recording may have thousands of stretches, and each open one holds frames.
            start = block.start if isinstance(block, Gap) else block.times[0]
            for other in [i for i in under_way if i != index and (clips[i].end or start) < start]:
                yield other, under_way.pop(other), None
            if index in unseen:
                unseen.remove(index)
                under_way[index] = Describer(clips[index], view, settings, descriptor, n_jobs)
            yield index, under_way[index], block
        for index in [*under_way, *unseen]:
            empty = index in unseen and Describer(clips[index], view, settings, descriptor)
            yield index, empty or under_way[index], None


def describe_file(
    clips: Sequence[Clip],
    settings: Settings,
    descriptor: Descriptor | None,
    n_jobs: int | None,
    stop: Event | None = None,
) -> list[Segments | LogcovError]:
    """Describe clips of one source, decoding it once. An error stands in for each failure."""
    results: dict[int, Segments | LogcovError] = {}
    try:
        with closing(feed(clips, settings, descriptor, n_jobs)) as blocks:
            for index, describer, block in blocks:
                give_up_if(stop)
                if index in results:
                    continue
                try:
                    if isinstance(block, Gap):
                        name = source_name(clips[index])
                        results[index] = video.DamagedVideoError(block.cause, block.start, name)
                    elif block is None:
                        results[index] = describer.finish()
                    else:
                        describer.push(block)
                except LogcovError as error:
                    results[index] = type(error)(f"{clips[index].place}: {error}")
                if len(results) == len(clips):
                    break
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
