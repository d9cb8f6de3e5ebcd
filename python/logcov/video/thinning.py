"""Passing over the frames of fast video that the flow has no use for."""

import math
from bisect import bisect

from logcov.video.frames import SAME_TIME

SHORTEST_INTERVAL = 0.026 - SAME_TIME / 2
"""Seconds. The core's FramePicker, which counts whole microseconds, thins to this too."""
_REMEMBERED = 32  # more than a decoder holds back: 16 reordered frames and 8 threads


class Pace:
    """Takes the first frame from `due` on, and then each that is `interval` after the last."""

    def __init__(self, due: float = -math.inf, interval: float = SHORTEST_INTERVAL) -> None:
        self.due, self.interval = due, interval

    def takes(self, time: float) -> bool:
        if time < self.due:
            return False
        self.due = time + self.interval
        return True


class Foresight:
    """Tells from the packets' stamps, in the order of decoding, which frames `pace` will not take.

    A frame to which no other refers comes after all those that are shown before it, so for such a
    frame the answer is right. The others must be decoded whatever the answer is.
    """

    def __init__(self, closest: float) -> None:
        """Stamps that go back, or are under `closest` apart, do not tell the frames' times."""
        self.pace: Pace | None = None
        """In ticks of the stream. Until it is set, every frame is wanted."""
        self._closest = closest
        self._past = -math.inf  # the latest stamp to have left `_recent`, or inf after an odd one
        self._recent: list[int] = []

    def spares(self, stamp: int | None) -> bool:
        """Take the next packet's stamp, and return whether its frame will be passed over."""
        recent, place = self._recent, bisect(self._recent, stamp or 0)
        near = recent[max(place - 1, 0) : place + 1]
        if stamp is None or stamp < self._past or any(abs(stamp - x) < self._closest for x in near):
            self._past = math.inf
            return False
        recent.insert(place, stamp)
        if len(recent) > _REMEMBERED:
            self._past = recent.pop(0)
        if self.pace is None:
            return False
        self.pace.takes(self._past)
        return stamp not in filter(Pace(self.pace.due, self.pace.interval).takes, recent)
