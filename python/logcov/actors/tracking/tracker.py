"""Frames in, whereabouts out, with no delay."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from numbers import Integral

import numpy as np

from logcov import _core
from logcov.actors.arenas import Arenas, arena_boxes
from logcov.actors.tracking.sampling import Reservoir
from logcov.actors.tracking.survey import MovingCameraError, Plan, survey
from logcov.actors.whereabouts import AWAY, DOUBTFUL, Doubt, Whereabouts, note_doubts
from logcov.base.clip import Crop, as_crop
from logcov.base.errors import LogcovError
from logcov.video import Frames
from logcov.video.frames import Pixels

MAX_TOGETHER = 100
"""Actors in one view. A judgement: a larger crowd is in contact all the time."""

# Judgements, in seconds. A scene that has been gone for this long is learnt again. That is first
# tried after a few steps of a walk, and then ever more seldom.
_BLIND_SECONDS, _FIRST_TRY, _RAREST_TRY = 2.0, 2.0, 30.0
_CHECK_SECONDS = 0.2


class Tracker:
    """Follows the actors in grey frames of `region`, however the frames are blocked.

    `logcov.actors.tracking.tracker_for` makes one for a recording, and `live` for a stream.
    """

    def __init__(
        self,
        region: Crop,
        number: int,
        arenas: Mapping[str, Crop],
        plans: Sequence[Plan | None] | None = None,
    ) -> None:
        self.region, self.arenas = region, dict(arenas)
        self.actors = list(arenas) or [str(i + 1) for i in range(number)]
        self._number = 1 if arenas else number
        self._stages = [_Stage(box, region) for box in arenas.values() or [region]]
        for stage, plan in zip(self._stages, plans or (), strict=False):
            stage.plan, stage.settled = plan, plan is not None
        self._doubts: list[Doubt] = []
        self._lesson: _Lesson | None = None
        self._next_check = -np.inf
        self._met, self._unsure = np.zeros((2, len(self.actors)), bool)

    @staticmethod
    def live(
        view: tuple[int, int],
        actors: int | str | None = None,
        arenas: Arenas | None = None,
        crop: Crop | None = None,
    ) -> "Tracker":
        """Return a tracker that learns from its first seconds, in which the actors are lost.

        `view` is the width and height of the whole picture.
        """
        boxes = {} if arenas is None else arena_boxes(arenas, view, crop)
        number = number_of("auto" if boxes and actors is None else actors or 1, boxes)
        if number is None:
            raise LogcovError("the actors of a live stream cannot be counted ahead: give a number")
        return Tracker(as_crop(crop) or (0, 0, *view), number, boxes)

    @property
    def doubts(self) -> list[Doubt]:
        """The stretches so far after which actors may have each other's names, in order."""
        return sorted(self._doubts)

    def push(self, frames: Frames) -> Whereabouts:
        """Return where the actors are in these frames, which follow those before."""
        if frames.pixels.shape[1:] != self.region[:1:-1]:
            raise LogcovError("the tracker takes grey frames of its region, at their full size")
        seen = Whereabouts.lost(frames.times, len(self.actors))
        first, last = 0, len(frames.times)
        while first < last:
            if frames.times[first] >= self._next_check:
                self._check(frames.pixels[first], float(frames.times[first]))
            part = slice(first, int(np.searchsorted(frames.times, self._next_check)))
            for i, stage in enumerate(self._stages):
                if stage.plan is not None:
                    own = part, slice(i * self._number, (i + 1) * self._number)
                    seen.boxes[own], seen.states[own] = stage.follow(frames, part)
            if self._number > 1:
                self._note_returns(seen.states[part])
            first = part.stop
        if self._number > 1:
            note_doubts(self._doubts, self.actors, seen)
        return seen

    def _note_returns(self, states: Pixels) -> None:
        """After the scene has been learnt again, the names may have been dealt out differently."""
        present = states < AWAY
        for actor in np.flatnonzero(self._unsure & present.any(axis=0)):
            states[present[:, actor].argmax(), actor], self._unsure[actor] = DOUBTFUL, False
        self._met |= present.any(axis=0)

    def _check(self, frame: Pixels, time: float) -> None:
        """Learn the scene from the stream itself wherever it is unknown, or has changed."""
        for stage in self._stages:
            stage.settled &= stage.blind < _BLIND_SECONDS
        pupils = [stage for stage in self._stages if not stage.settled]
        self._next_check = time + (_CHECK_SECONDS if pupils else _BLIND_SECONDS) * 0.999
        if not pupils:
            self._lesson = None
            return
        lesson = self._lesson = self._lesson or _Lesson(time)
        lesson.reservoir.offer(time, lambda: frame)
        if time < lesson.due:
            return
        lesson.due = time + min(time - lesson.start, _RAREST_TRY)
        try:
            regions = [
                [each[stage.part] for each in lesson.reservoir.frames] for stage in self._stages
            ]
            plans = survey(regions, self._number)
        except MovingCameraError:
            self._lesson = None
            return
        for stage, plan in zip(self._stages, plans, strict=True):
            if plan is not None and not stage.settled:
                stage.plan, stage.follower, stage.settled, stage.blind = plan, None, True, 0.0
                self._unsure = self._met.copy()


def number_of(actors: object, arenas: Mapping[str, Crop]) -> int | None:
    """Return the checked number of actors in each region, or None if they are to be counted."""
    if isinstance(actors, str) and actors == "auto":
        return 1 if arenas else None
    if isinstance(actors, bool) or not isinstance(actors, Integral) or int(actors) < 1:
        raise LogcovError(f'actors must be "auto" or a whole number from 1, not {actors!r}')
    if arenas and actors not in (1, len(arenas)):
        raise LogcovError(
            f"each of the {len(arenas)} arenas holds one actor, so there are not {actors}"
        )
    if not arenas and int(actors) > MAX_TOGETHER:
        raise LogcovError(f"{actors} actors are past the limit of {MAX_TOGETHER} in one view")
    return 1 if arenas else int(actors)


def part_of(box: Crop, region: Crop) -> tuple[slice, slice]:
    """Return the rows and columns of a region's frames that a box of the whole view covers."""
    x, y = box[0] - region[0], box[1] - region[1]
    return slice(y, y + box[3]), slice(x, x + box[2])


class _Lesson:
    """The frames from which a scene is being learnt."""

    def __init__(self, start: float) -> None:
        self.start, self.due = start, start + _FIRST_TRY * 0.999
        self.reservoir = Reservoir(_CHECK_SECONDS * 0.999)


class _Stage:
    """An arena, or else the whole region."""

    def __init__(self, box: Crop, region: Crop) -> None:
        self.part, self._corner = part_of(box, region), np.array([*box[:2], 0, 0], np.float32)
        self.plan: Plan | None = None
        self.follower: _core.actors.Follower | None = None
        self.settled, self.blind = False, 0.0

    def follow(self, frames: Frames, part: slice) -> tuple[np.ndarray, Pixels]:
        assert self.plan is not None
        pixels = frames.pixels[part, *self.part]
        if pixels.strides[2] != 1:
            pixels = np.ascontiguousarray(pixels)
        self.follower = self.follower or self.plan.follower(pixels[0])
        boxes, states, self.blind = self.follower.push(pixels, frames.times[part])
        return boxes + self._corner, states
