"""Who is where in each block of frames as it passes, by given tracks or by a tracker."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from logcov import _core
from logcov.actors.logbook import Logbook
from logcov.actors.tracks import Tracks
from logcov.actors.whereabouts import Doubt, Whereabouts, note_doubts
from logcov.video.frames import Frames

if TYPE_CHECKING:
    from logcov.actors.tracking import Tracker


class Locator:
    """The actors of one stretch share it, so that each frame is searched once.

    With `keep` it remembers what it has found with a tracker.
    """

    def __init__(self, finder: "Tracks | Tracker", *, keep: bool = False) -> None:
        self.actors, self.finder = finder.actors, finder
        self.doubts: list[Doubt] = []
        """In the order of their ends."""
        self._block: Frames | None = None
        self.latest = Whereabouts.lost(np.zeros(0), len(self.actors))
        self._kept = Logbook(len(self.actors)) if keep else None

    def advance(self, block: Frames, masks: bool) -> None:
        """Make `latest` that of this block, which holds the region's frames at their full size."""
        if block is self._block:
            return
        self._block = block
        if isinstance(self.finder, Tracks):
            self.note(self.finder.at(block.times))
        else:
            self.note(self.finder.push(_grey(block, masks)))

    def note(self, latest: Whereabouts) -> None:
        self.latest = latest
        note_doubts(self.doubts, self.actors, latest)
        if self._kept:
            self._kept.add(latest)

    def found(self) -> Tracks:
        """Return what was kept."""
        assert self._kept
        return Tracks.of(self.actors, self._kept.read(), self.finder.arenas)


def _grey(block: Frames, masks: bool) -> Frames:
    if block.pixels.ndim == 4:
        return replace(block, pixels=np.stack(list(map(_core.image.luma, block.pixels))))
    return replace(block, pixels=(block.pixels != 0) * np.uint8(255)) if masks else block
