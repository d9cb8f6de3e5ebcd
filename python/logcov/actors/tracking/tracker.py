"""Frames in, whereabouts out, with no delay."""

from collections.abc import Mapping, Sequence
from numbers import Integral

import numpy as np

from logcov.actors.arenas import SMALLEST_SIDE, Arenas, arena_boxes
from logcov.actors.tracking.sampling import Reservoir
from logcov.actors.tracking.stage import Stage
from logcov.actors.tracking.survey import MovingCameraError, Plan, survey
from logcov.actors.whereabouts import Whereabouts
from logcov.base.clip import Crop, as_crop
from logcov.base.errors import LogcovError
from logcov.video import Frames
from logcov.video.frames import SAME_TIME, Pixels

MAX_TOGETHER = 100
"""Actors in one view. A judgement: a larger crowd is in contact all the time."""

# Judgements, in seconds. A scene is first learnt from a stream after a few steps of a walk, and
# then ever more seldom. Frames are sampled often meanwhile; otherwise blocks are seldom cut.
_FIRST_TRY, _RAREST_TRY, _LONGEST_LESSON = 2.0, 30.0, 300.0
_SAMPLE_SECONDS, _CHECK_SECONDS = 0.2, 1.0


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
        boxes = list(arenas.values()) or [region]
        self._stages = [
            Stage(box, region, self._number, plan)
            for box, plan in zip(boxes, plans or [None] * len(boxes), strict=True)
        ]
        self._lesson: _Lesson | None = None
        self._next_check = -np.inf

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
        number = number_of(1 if actors is None else actors, boxes)
        if number is None:
            raise LogcovError("the actors of a live stream cannot be counted ahead: give a number")
        return Tracker(region_of(view, crop), number, boxes)

    def push(self, frames: Frames) -> Whereabouts:
        """Return where the actors are in these frames, which follow those before."""
        if frames.pixels.shape[1:] != self.region[:1:-1]:
            raise LogcovError("the tracker takes grey frames of its region, at their full size")
        seen = Whereabouts.lost(frames.times, len(self.actors))
        first, last = 0, len(frames.times)
        while first < last:
            if frames.times[first] >= self._next_check:
                self._check(frames.pixels[first : first + 1], float(frames.times[first]))
            part = slice(first, int(np.searchsorted(frames.times, self._next_check)))
            pixels, times = frames.pixels[part], frames.times[part]
            for i, stage in enumerate(self._stages):
                if stage.plan is not None:
                    own = part, slice(i * self._number, (i + 1) * self._number)
                    seen.boxes[own], seen.states[own] = stage.follow(pixels, times)
            first = part.stop
        return seen

    def _check(self, block: Pixels, time: float) -> None:
        """Learn the scene from the stream itself wherever it is unknown, or has changed."""
        wanted = any(stage.wants_plan(time) for stage in self._stages)
        self._next_check = time + (_SAMPLE_SECONDS if wanted else _CHECK_SECONDS) - SAME_TIME
        if not wanted:
            self._lesson = None
            return
        blind = all(stage.is_blind for stage in self._stages)
        lesson = self._lesson
        if lesson is None or blind > lesson.blind or time > lesson.start + _LONGEST_LESSON:
            lesson = self._lesson = _Lesson(time, blind)
        lesson.blind = blind
        lesson.reservoir.offer(time, lambda: block[0])
        if time < lesson.due - SAME_TIME:
            return
        lesson.due = time + min(time - lesson.start, _RAREST_TRY)
        regions = [[each[s.part] for each in lesson.reservoir.frames] for s in self._stages]
        try:
            plans = survey(regions, self._number)
        except MovingCameraError:
            self._lesson = None
            return
        for stage, plan in zip(self._stages, plans, strict=True):
            if plan is not None and stage.wants_plan(time):
                stage.offer(plan, time)


class _Lesson:
    """The frames from which a scene is being learnt."""

    def __init__(self, start: float, blind: bool) -> None:
        self.start, self.due, self.blind = start, start + _FIRST_TRY, blind
        self.reservoir = Reservoir(_SAMPLE_SECONDS)


def region_of(view: tuple[int, int], crop: Crop | None) -> Crop:
    """Return the checked part of a view that is tracked."""
    region = as_crop(crop) or (0, 0, *view)
    if min(region[2:]) < SMALLEST_SIDE:
        raise LogcovError(f"a view of {region[2]}x{region[3]} pixels is too small to track in")
    return region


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
