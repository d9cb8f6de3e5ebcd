"""Footage in, masks out, while streaming."""

from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from logcov.actors.scene import Scene, median_picture, travel
from logcov.actors.subtraction import Image, exposed_like, find_blobs
from logcov.base.errors import LogcovError
from logcov.video.blocks import Gap
from logcov.video.frames import Frames

# Judgements. `travel` gives the reason for 2, and the hold keeps 600 frames under 150 MB.
_SAMPLES, _FEWEST_SIGHTINGS = 15, 3
_ENOUGH_TRAVEL = 2.0
_TRY_SECONDS = 1.0
_HOLD_SECONDS, _HOLD_FRAMES = 10.0, 600
_LOST_SECONDS = 2.0

_IN_PLACE = (
    "the actor stays in place (or the camera moves), and so cannot be told from the background: "
    "give a picture of the empty scene as `background`, or use the flow features"
)
_OTHER_SCENE = "the background picture does not show the scene of this footage"
_NEW_VIEW = "the camera was moved or covered, or the light changed"


class _Shot(NamedTuple):
    pixels: Image
    time: float
    end: float
    blind: str = ""
    """Why no mask could be made."""


class MaskMaker:
    """Makes one mask for each frame of a fixed camera, in order, however the frames are blocked.

    With `background`, a picture of the empty scene prepared as the frames are, each mask comes at
    once. Without it, up to ten seconds of frames wait until the actor has travelled far enough to
    reveal the scene. If the camera is moved, the scene is found again in the same way. Frames for
    which no mask can be made come out as a Gap: an empty mask would say that nobody is there.
    """

    def __init__(self, background: NDArray[np.uint8] | None = None) -> None:
        self._shape = None if background is None else background.shape
        self._given = background
        self._scene: Scene | None = None
        self._has_worked = self._saw_fragments = self._in_place = False
        self._lost_since: float | None = None
        self._held: list[_Shot] = []
        self._next_try = 0.0

    def push(self, frames: Frames) -> list[Frames | Gap]:
        """Take RGB frames, and return the masks that are ready."""
        if self._shape not in (None, frames.pixels.shape[1:]):
            raise LogcovError("the background picture and the footage differ in size")
        ends = [*frames.times[1:].tolist(), frames.end]
        masks = []
        for shot in map(_Shot, frames.pixels, frames.times.tolist(), ends):
            masks += self._take(shot)
        return _blocks(masks)

    def close(self) -> list[Frames | Gap]:
        """Return the remaining masks. Raises if something moved but no silhouette could be made."""
        masks = self._find_scene() if self._held else []
        masks += self._give_up(len(self._held))
        if not self._has_worked and self._lost_since is not None:
            raise LogcovError(_OTHER_SCENE)
        if not self._has_worked and self._saw_fragments:
            raise LogcovError(_IN_PLACE)
        return _blocks(masks)

    def _take(self, shot: _Shot) -> list[_Shot]:
        if self._given is not None:
            self._scene, self._given = Scene(self._given, shot.pixels), None
        if self._scene is not None:
            return [self._subtract(self._scene, shot)]
        if not self._held:
            self._next_try = shot.time + _TRY_SECONDS
        self._held.append(shot._replace(pixels=shot.pixels.copy()))
        if shot.time < self._next_try - 1e-3 and len(self._held) < _HOLD_FRAMES:
            return []
        self._next_try = shot.time + _TRY_SECONDS
        masks = self._find_scene()
        stale = sum(held.time < shot.time - _HOLD_SECONDS for held in self._held)
        if len(self._held) >= _HOLD_FRAMES:
            stale = max(stale, _HOLD_FRAMES // 10)
        return masks + self._give_up(stale)

    def _subtract(self, scene: Scene, shot: _Shot) -> _Shot:
        mask = scene.mask(shot.pixels, shot.time)
        if mask is not None:
            self._has_worked, self._lost_since = True, None
            return shot._replace(pixels=mask)
        if self._lost_since is None:
            self._lost_since = shot.time
        if shot.time - self._lost_since > _LOST_SECONDS:
            if not self._has_worked:
                raise LogcovError(_OTHER_SCENE)
            self._scene = self._lost_since = None
        return shot._replace(blind=_NEW_VIEW)

    def _find_scene(self) -> list[_Shot]:
        """Try the held frames' median as the scene, and return the masks that this settles."""
        held = self._held
        picks = np.linspace(0, len(held) - 1, min(_SAMPLES, len(held))).round().astype(int)
        middle = held[len(held) // 2].pixels
        picture = median_picture([exposed_like(middle, held[i].pixels) for i in picks])
        found = [find_blobs(held[i].pixels, picture) for i in picks]
        foregrounds = [blobs for blobs in found if blobs]
        moved = len(found) - found.count([])
        self._in_place = moved >= _FEWEST_SIGHTINGS
        if not moved:
            # The newest frames stay, as a clean view for whoever comes next.
            return self._give_up(sum(shot.time < held[-1].time - _TRY_SECONDS / 2 for shot in held))
        if len(foregrounds) < _FEWEST_SIGHTINGS or travel(foregrounds) < _ENOUGH_TRAVEL:
            self._saw_fragments |= self._in_place
            return []
        scene = self._scene = Scene(picture)
        self._held = []
        return [self._subtract(scene, shot) for shot in held]

    def _give_up(self, count: int) -> list[_Shot]:
        """Let go of the oldest held frames: blind if something moves there, or else empty."""
        oldest, self._held = self._held[:count], self._held[count:]
        if self._in_place:
            return [shot._replace(blind=_IN_PLACE) for shot in oldest]
        return [shot._replace(pixels=np.zeros(shot.pixels.shape[:2], np.uint8)) for shot in oldest]


def _blocks(masks: list[_Shot]) -> list[Frames | Gap]:
    blocks: list[Frames | Gap] = []
    for cause, shots in groupby(masks, lambda shot: shot.blind):
        pixels, times, ends, _ = zip(*shots, strict=True)
        if cause:
            blocks.append(Gap(times[0], ends[-1], cause))
        else:
            blocks.append(Frames(np.stack(pixels), np.array(times), ends[-1]))
    return blocks
