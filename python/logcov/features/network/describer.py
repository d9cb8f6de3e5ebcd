"""What a network sees of one actor, on the grid of the other blocks' segments."""

import math
from bisect import bisect_left

import numpy as np
from numpy.typing import NDArray

from logcov import _core
from logcov.actors.locator import Locator
from logcov.actors.whereabouts import AWAY
from logcov.actors.windows import Length
from logcov.base.clip import Clip, Crop
from logcov.base.errors import LogcovError
from logcov.base.threads import on_threads
from logcov.features.blocks import Block
from logcov.features.network.network import Network
from logcov.geometry.checks import Floats
from logcov.video.frames import SAME_TIME, Frames, Picture, Pixels
from logcov.video.preparing import Preparer

INTERVAL = 0.48
"""Seconds between pictures: three steps of the default segments. A judgement: the shortest bouts
still get about one, and with DINOv2-small one core keeps up with a camera."""
_ROOM = 2.0
"""A window's side, in lengths of the actor. A judgement: it shows what is within reach."""
_DETAIL = 4
"""A region is averaged down to at most this many times the network's pixels, which is quick,
and leaves the last step a margin of detail. A judgement."""


class NetworkDescriber:
    """Shows the network a followed actor's window, or else all of the clip's region.

    It uses no later frame, so a stream gets what a file gets.
    """

    def __init__(self, network: Network, clip: Clip, view: tuple[int, int], threads: int) -> None:
        self._network, self._encoder, self._threads = network, network.encoder(), threads
        self._view, self._region = view, clip.crop or (0, 0, *view)
        self._locator: Locator | None = clip.tracks
        self._actor, self._length = clip.actor, Length()
        # A stretch keeps its recording's beat, so that the parts of one file agree with the whole.
        self._origin = 0.0 if clip.start else None
        self._slot = -math.inf
        self._times: list[float] = []
        self._vectors: list[NDArray[np.float32]] = []
        self._waiting: list[Pixels] = []
        """The pictures of the last `_times`, until there is one for each thread."""

    def push(self, frames: Frames, times: Floats) -> None:
        """Take the frames with these times, of the block that any locator has last seen."""
        if self._origin is None:
            self._origin = float(frames.times[0])
        for row, time in zip(np.searchsorted(frames.times, times), times.tolist(), strict=True):
            slot = (time - self._origin + SAME_TIME) // INTERVAL
            if slot > self._slot and (window := self._window(row)):
                self._slot = slot
                self._times.append(time)
                self._waiting.append(self._cut(frames.pictures[row], window))
            if len(self._waiting) >= self._threads:
                self._encode()

    def block(self, starts: Floats, ends: Floats, settled: float) -> Block:
        """Give each segment the mean of its pictures, or failing those the last one before it.

        No later call may ask for a segment that starts before `settled`.
        """
        stops = np.searchsorted(self._times, ends - SAME_TIME)
        firsts = np.minimum(np.searchsorted(self._times, starts - SAME_TIME), stops - 1)
        if stops.max(initial=0) > len(self._vectors):
            self._encode()
        means = np.zeros((len(starts), self._network.size))
        for row in np.flatnonzero(stops):
            means[row] = np.mean(self._vectors[firsts[row] : stops[row]], axis=0)
        past = min(max(bisect_left(self._times, settled - SAME_TIME) - 1, 0), len(self._vectors))
        del self._times[:past], self._vectors[:past]
        count, seen = len(means), (stops > 0).astype(float)
        return Block(seen, np.zeros(count), means, np.zeros((count, 0, 0)))

    def _window(self, row: int) -> Crop | None:
        """Return the part of the view to look at, or None if the actor is not there."""
        if not (self._locator and self._actor):
            return self._region
        seen, own = self._locator.latest, self._locator.actors.index(self._actor)
        box, corner, size = seen.boxes[row, own], self._region[:2], self._region[2:]
        if seen.states[row, own] >= AWAY or not np.isfinite(box).all():
            return None
        length = self._length.update(tuple(box.tolist()), INTERVAL)
        sides = np.clip(round(_ROOM * length), 1, size)
        low = np.clip(np.rint(box[:2] + (box[2:] - sides) / 2), corner, corner + (size - sides))
        x, y, width, height = map(int, (*low, *sides))
        return x, y, width, height

    def _cut(self, picture: Picture, window: Crop) -> Pixels:
        """The window is squeezed to the network's shape, since a crop could cut the actor off."""
        height, width = self._encoder.shape
        pixels = Preparer("colour", window, _DETAIL * height * width, self._view)(picture)
        return _core.image.resize(pixels, width, height)

    def _encode(self) -> None:
        waiting, self._waiting = self._waiting, []
        for vector in on_threads(lambda each, *_: self._encoder(each), waiting, self._threads):
            if vector.shape != (self._network.size,) or not np.isfinite(vector).all():
                raise LogcovError(f"the network {self._network} does not give the model's vectors")
            self._vectors.append(vector / np.float32(np.linalg.norm(vector) or 1))
