"""What the method sees in each frame, from the same reader, size and code as the describers."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from logcov import _core, video
from logcov.base.clip import Clip
from logcov.base.errors import LogcovError
from logcov.features import flow
from logcov.report.pictures import singly, white_masks
from logcov.segments.recipe import Recipe
from logcov.segments.stream import reading
from logcov.video import Frames
from logcov.video.frames import Pixels


@dataclass(frozen=True)
class View:
    """One frame at the working size, shown from `time` until `end`."""

    time: float
    end: float
    picture: Pixels
    selected: NDArray[np.bool_]
    flow: NDArray[np.float32] | None = None
    """(height, width, 2) in pixels a tick. Silhouette features use none."""


def views(clip: Clip, recipe: Recipe, n_jobs: int | None) -> Iterator[View]:
    descriptor = recipe.descriptor
    mode, max_pixels = reading(descriptor)
    blocks = video.read(clip, mode, crop=recipe.crop, max_pixels=max_pixels, n_jobs=n_jobs)
    if mode == "mask":
        blocks = white_masks(blocks)
    if descriptor.features != "silhouette":
        return _flow_views(blocks, extended=descriptor.features == "motion")
    if descriptor.needs_mask_maker:
        return _made_silhouettes(blocks, recipe.empty_scene(clip), video.source_name(clip))
    return (View(time, end, mask, mask != 0) for time, end, mask in singly(blocks))


def _flow_views(blocks: Iterable[Frames], extended: bool) -> Iterator[View]:
    picker, end = _core.flow.FramePicker(), 0.0
    last: tuple[float, Pixels] | None = None
    for block in blocks:
        end = block.end
        for index in np.flatnonzero(picker.picks(block.pixels, block.times)):
            now, picture = float(block.times[index]), block.pixels[index]
            if last is not None:
                then, before = last
                yield View(then, now, before, *flow.seen(before, picture, now - then, extended))
            last = now, picture
    if last is not None:  # It has no later frame to move towards.
        then, before = last
        nothing = np.zeros(before.shape, bool), np.zeros((*before.shape, 2), np.float32)
        yield View(then, end, before, *nothing)


def _made_silhouettes(
    blocks: Iterable[Frames], empty_scene: Pixels | None, name: str
) -> Iterator[View]:
    from logcov.actors.masks import MaskMaker

    maker = MaskMaker(empty_scene)
    waiting: deque[Pixels] = deque()  # The masks come later than their frames.

    def paired(make: Callable[..., list[Frames]], *frames: Frames) -> Iterator[View]:
        try:
            masks = make(*frames)
        except LogcovError as error:
            raise LogcovError(f"{name}: {error}") from None
        return (View(time, end, waiting.popleft(), mask != 0) for time, end, mask in singly(masks))

    for block in blocks:
        waiting.extend(block.pixels)
        yield from paired(maker.push, block)
    yield from paired(maker.close)
