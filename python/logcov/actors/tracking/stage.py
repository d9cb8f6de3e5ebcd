"""One arena, or a whole region without arenas, and the plan by which its actors are followed."""

import numpy as np
from numpy.typing import NDArray

from logcov import _core
from logcov.actors.tracking.survey import Plan
from logcov.actors.whereabouts import AWAY, DOUBTFUL
from logcov.base.clip import Crop
from logcov.video.frames import Pixels
from logcov.video.planes import planes_of

_BLIND_SECONDS = 1.0
"""A judgement: a scene that has been gone for this long may have gone for good."""
_TRIAL_SECONDS = 30.0
"""A judgement: for so long, a plan that was learnt from a stream may give way to a better one."""
_OTHER_KIND = 2.0
"""A judgement: actors of so many times the area or contrast are not those that were planned for."""


def part_of(box: Crop, region: Crop) -> tuple[slice, slice]:
    """Return the rows and columns of a region's frames that a box of the whole view covers."""
    x, y = box[0] - region[0], box[1] - region[1]
    return slice(y, y + box[3]), slice(x, x + box[2])


class Stage:
    def __init__(self, box: Crop, region: Crop, number: int, plan: Plan | None) -> None:
        self.part, self.plan = part_of(box, region), plan
        self._first = plan
        self._corner = np.array([*box[:2], 0, 0], np.float32)
        self._follower: _core.actors.Follower | None = None
        self._blind, self._trial_ends = 0.0, -np.inf
        self._order = np.arange(number)  # which of the follower's actors has each name
        self._last = np.full((number, 4), np.nan, np.float32)
        self._missing, self._unsure = np.zeros((2, number), bool)

    @property
    def is_blind(self) -> bool:
        return self._blind >= _BLIND_SECONDS

    def wants_plan(self, time: float) -> bool:
        on_trial = time < self._trial_ends or (self._trial_ends > -np.inf and self._missing.any())
        return self.plan is None or self.is_blind or bool(on_trial)

    def offer(self, plan: Plan, time: float) -> None:
        """Take a plan that was learnt from the stream, if there is none or it is clearly better."""
        old, number = self.plan, len(self._order)
        if self._first is not None and _unlikeness(plan, self._first) > _OTHER_KIND**2:
            return  # the recording's own actors are known, and these are others
        if old is not None and not self.is_blind:
            finds_more = min(plan.found, number) > min(old.found, number)
            clearer = max(plan.area / old.area, plan.contrast / old.contrast) > _OTHER_KIND
            unlike = _unlikeness(plan, old) > _OTHER_KIND
            if not (clearer or (self._missing.any() and (finds_more or unlike))):
                return
        self.plan, self._follower = plan, None
        self._blind, self._trial_ends = 0.0, time + _TRIAL_SECONDS

    def follow(
        self, pixels: Pixels, times: NDArray[np.float64]
    ) -> tuple[NDArray[np.float32], Pixels]:
        """Return the boxes and states in these frames of the region. There must be a plan."""
        pixels = pixels[:, *self.part]
        fresh = self._follower is None
        if self._follower is None:
            assert self.plan is not None
            self._follower = self.plan.follower(pixels[0])
        boxes, states, self._blind = self._follower.push(*planes_of(pixels), times)
        if len(self._order) > 1:
            boxes, states = self._named(boxes, states, fresh)
        self._missing = states[-1] >= AWAY
        return boxes + self._corner, states

    def _named(
        self, boxes: NDArray[np.float32], states: Pixels, fresh: bool
    ) -> tuple[NDArray[np.float32], Pixels]:
        """Under a new plan, each name goes to whoever is nearest to where it was, with a doubt."""
        if fresh and np.isfinite(self._last).any():
            from scipy.optimize import linear_sum_assignment  # slow to import

            distances = np.linalg.norm(self._last[:, None] - boxes[0], axis=2)
            self._order = linear_sum_assignment(np.nan_to_num(distances, nan=1e6))[1]
            self._unsure = np.isfinite(self._last[:, 0])
        boxes, states = boxes[:, self._order], states[:, self._order]
        present = states < AWAY
        seen = np.flatnonzero(present.any(axis=0))
        self._last[seen] = boxes[len(boxes) - 1 - present[::-1, seen].argmax(axis=0), seen]
        for actor in seen[self._unsure[seen]]:
            states[present[:, actor].argmax(), actor], self._unsure[actor] = DOUBTFUL, False
        return boxes, states


def _unlikeness(plan: Plan, other: Plan) -> float:
    return max(plan.area / other.area, other.area / plan.area)
