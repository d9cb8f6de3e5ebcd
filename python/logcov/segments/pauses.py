"""Telling a frame that was held, because nothing moved, from frames that were lost."""

from bisect import bisect_right
from collections.abc import Iterator

import numpy as np

from logcov import _core
from logcov.base.times import TICKS_PER_SECOND
from logcov.segments.blindness import Blindness
from logcov.video.blocks import Gap
from logcov.video.frames import SAME_TIME, Frames, Pixels

LONGEST_INTERVAL: float = _core.flow.LONGEST_GAP
"""Seconds between frames beyond which there is a pause. The core bridges anything shorter."""
_PAUSE = LONGEST_INTERVAL + SAME_TIME
LONGEST_HOLD = 30.0
"""A file may hold one frame this long, as screen recorders do. A judgement."""
NO_FRAMES = "it has no frames there"
# The thesis's setting has the same two numbers for a pixel that changes, and for too few of them.
_CHANGED_LEVELS, _FEW_PIXELS = 10, 50


class Pauses:
    """Puts a Gap in each pause, unless it is a hold: the picture goes on from where it stopped."""

    def __init__(self, longest_hold: float, masks: bool) -> None:
        self._longest_hold, self._masks = longest_hold, masks
        self._recent: list[tuple[list[float], Pixels]] = []
        """The last two times and frames, of each of the last two blocks."""
        self._blindness = Blindness(masks)

    def restart(self) -> None:
        self._recent = []

    def split(self, block: Frames) -> list[Frames | Gap]:
        """Frames that show nothing become a Gap too."""
        pixels, times = block.pixels, block.times
        stamps: list[float] = times.tolist()
        earlier, self._recent = self._recent, [*self._recent[-1:], (stamps[-2:], pixels[-2:])]
        parts, first = [], 0
        for index, pause in _pauses(stamps, earlier[-1][0][-1] if earlier else stamps[0]):
            pieces = *earlier, (stamps[:index][-2:], pixels[:index][-2:])
            before = [each for piece in pieces for each in zip(*piece, strict=True)][-2:]
            if pause <= self._longest_hold and self._goes_on(before, pixels[index]):
                continue
            shown = before[-1][0] - before[0][0] or 1 / TICKS_PER_SECOND
            end = before[-1][0] + min(shown, LONGEST_INTERVAL / 2)
            if index > first:
                parts += self._blindness.split(Frames(pixels[first:index], times[first:index], end))
            parts.append(Gap(end, stamps[index], NO_FRAMES))
            first = index
        rest = Frames(pixels[first:], times[first:], block.end) if first else block
        return parts + self._blindness.split(rest)

    def _goes_on(self, before: list[tuple[float, Pixels]], after: Pixels) -> bool:
        """Whether the pause changed the picture no more than twice as much as one frame did."""
        (then, older), (now, newer) = before[0], before[-1]
        usual = self._changed(older, newer) if now - then <= LONGEST_INTERVAL else 0
        return self._changed(newer, after) <= max(2 * usual, _FEW_PIXELS)

    def _changed(self, a: Pixels, b: Pixels) -> int:
        if self._masks:
            return int(np.count_nonzero((a != 0) != (b != 0)))
        return int(np.count_nonzero(np.maximum(a, b) - np.minimum(a, b) > _CHANGED_LEVELS))


def _pauses(times: list[float], previous: float) -> Iterator[tuple[int, float]]:
    """Yield the index of each frame that ends a pause, and the pause's length."""
    index = 0
    while (beyond := bisect_right(times, previous + _PAUSE, index)) < len(times):
        if beyond == index:
            yield index, times[index] - previous
            beyond += 1
        index, previous = beyond, times[beyond - 1]
