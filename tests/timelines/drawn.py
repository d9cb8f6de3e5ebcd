"""Models and a recording, from clips that logcov draws."""

from functools import cache
from itertools import accumulate, pairwise

import numpy as np
import pytest

from logcov import NO_MOTION, Settings
from logcov.demo import draw_clip, draw_recording
from logcov.learning.model import Model

ACTIONS = ("walk", "jump", "wave-left")
SCRIPT = (("jump", 2.0), ("still", 2.0), ("wave-left", 2.4), ("walk", 2.2))
LABELS = ["jump", NO_MOTION, "wave-left", "walk"]
EDGES = [0, *accumulate(seconds for _, seconds in SCRIPT)]


@cache
def trained(masks=False):
    people = range(4)
    clips = [draw_clip(action, person, masks=masks) for person in people for action in ACTIONS]
    groups = [person for person in people for _ in ACTIONS]
    return Model.train(clips, ACTIONS * len(people), groups, Settings())


@cache
def recording(masks=False, script=SCRIPT, **options):
    return np.stack(list(draw_recording(script, seed=1, masks=masks, **options)))


def assert_gapless(bouts, start, end):
    assert (bouts[0].start, bouts[-1].end) == pytest.approx((start, end), abs=1e-3)
    for bout, following in pairwise(bouts):
        assert bout.start < bout.end == following.start
        assert bout.label != following.label


def assert_follows_script(bouts, start=0):
    assert [bout.label for bout in bouts] == LABELS
    assert [bout.start - start for bout in bouts] == pytest.approx(EDGES[:-1], abs=0.35)
    assert_gapless(bouts, start, start + EDGES[-1])
