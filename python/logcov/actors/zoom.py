"""A closer look at a lone small actor, which would be lost when a large view is shrunk."""

from collections import deque
from dataclasses import replace

import numpy as np

from logcov import _core
from logcov.actors.windows import Window, Windows, places_of
from logcov.base.clip import Crop
from logcov.video.blocks import Gap
from logcov.video.frames import Frames, Pixels
from logcov.video.geometry import shrink_factor
from logcov.video.preparing import Preparer


class Zoom:
    """Replaces each shrunken frame of `region` by one of the same size, closer to what changes."""

    def __init__(self, region: Crop, view: tuple[int, int], max_pixels: int) -> None:
        self._region, self._aim = region, _core.windows.Zoom(region[2:])
        self._factor = shrink_factor(*region[2:], max_pixels)
        self._lender = Preparer("grey", region, None, view)
        self._preparer = Preparer("grey", region, max_pixels, view)
        self._places: deque[tuple[float, tuple[int, ...]]] = deque()

    def __call__(self, time: float, pixels: Pixels, preparer: Preparer) -> Pixels:
        """Take the frame that `preparer` has just made."""
        if (cut := self._aim.push(pixels, time)) is None:
            return pixels
        self._places.append((time, cut))
        x, y, across, down = Window(*cut).crop
        crop = self._region[0] + x, self._region[1] + y, across, down
        return preparer.closer(crop, pixels.size)

    def shrink(self, frames: Frames) -> Frames:
        """Give its pixels to a block that has only the decoder's pictures. Others have theirs."""
        if frames.pixels.size:
            return frames
        times, lent = frames.times.tolist(), list(map(self._lender.lend, frames.pictures))
        if all(lent):
            planes, limited = zip(*filter(None, lent), strict=True)
            pixels, cuts = self._aim.shrink(planes, limited, times, self._factor)
            self._places.extend((time, cut) for time, cut in zip(times, cuts, strict=True) if cut)
        else:  # The file has changed its resolution or its format.
            preparer, timed = self._preparer, zip(times, frames.pictures, strict=True)
            pixels = np.stack([self(time, preparer(each), preparer) for time, each in timed])
        return replace(frames, pixels=pixels)

    def push(self, frames: Frames) -> list[Frames | Gap]:
        """Give the frames that it has made their places."""
        times, made = frames.times.tolist(), {}
        while self._places and self._places[0][0] <= times[-1]:
            time, (x, y, _, _, factor) = self._places.popleft()
            made[time] = x, y, factor / self._factor
        if not made:
            return [frames]
        places = places_of(frames)
        places[:, 0, :3] = [made.get(time, (0, 0, 1)) for time in times]
        return [Windows(frames.pixels, frames.times, frames.end, places)]

    def close(self) -> list[Frames | Gap]:
        return []
