"""A closer look at a lone small actor, which would be lost when a large view is shrunk."""

from collections import deque

from logcov import _core
from logcov.actors.windows import Window, Windows, places_of
from logcov.base.clip import Crop
from logcov.video.blocks import Gap
from logcov.video.frames import Frames, Pixels
from logcov.video.preparing import Preparer


class Zoom:
    """Replaces each shrunken frame of `region` by one of the same size, closer to what changes."""

    def __init__(self, region: Crop) -> None:
        self._region, self._aim = region, _core.windows.Zoom(region[2:])
        self._places: deque[tuple[float, float, float, float]] = deque()

    def __call__(self, time: float, pixels: Pixels, preparer: Preparer) -> Pixels:
        """Take the frame that `preparer` has just made."""
        if (cut := self._aim.push(pixels, time)) is None:
            return pixels
        window, factor = Window(*cut), max(self._region[2:]) // max(pixels.shape)
        self._places.append((time, window.x, window.y, window.factor / factor))
        x, y, across, down = window.crop
        crop = self._region[0] + x, self._region[1] + y, across, down
        return preparer.closer(crop, pixels.size)

    def push(self, frames: Frames) -> list[Frames | Gap]:
        """Give the frames that it has made their places."""
        times, made = frames.times.tolist(), {}
        while self._places and self._places[0][0] <= times[-1]:
            time, *place = self._places.popleft()
            made[time] = place
        if not made:
            return [frames]
        places = places_of(frames)
        places[:, 0, :3] = [made.get(time, (0, 0, 1)) for time in times]
        return [Windows(frames.pixels, frames.times, frames.end, places)]

    def close(self) -> list[Frames | Gap]:
        return []
