"""A view in which nothing can be seen is no still scene."""

import numpy as np
import pytest

from logcov import NO_MOTION, NO_SIGNAL, LogcovError
from logcov.bouts.stream import Stream
from logcov.timelines import timeline
from timelines.drawn import assert_follows_script, recording, trained


@pytest.mark.parametrize(("level", "noise"), [(0, 0), (8, 2), (128, 6), (29, 0), (255, 0)])
def test_a_view_that_goes_blank_is_no_signal(level, noise):
    frames = recording().copy()
    frames[115:165] = np.random.default_rng(0).normal(level, noise, frames[115:165].shape).clip(0)
    frames[:, 2:10, 5:60:2] = 200  # the camera's caption
    with pytest.warns(UserWarning, match="the picture is blank"):
        bouts = timeline(trained(), frames).bouts
    (lost,) = [bout for bout in bouts if bout.label == NO_SIGNAL]
    assert (lost.start, lost.end) == pytest.approx((4.8, 6.6))
    assert [bout.label for bout in bouts[:2]] == ["jump", NO_MOTION]
    assert bouts[-1].label == "walk"
    stream = Stream(trained(), 25)
    assert [bout for frame in frames for bout in stream.push(frame)] + stream.close() == bouts


def test_a_view_that_is_dimmed_is_still_described():
    frames = recording().copy()
    frames[60:] //= 6
    assert NO_SIGNAL not in [bout.label for bout in timeline(trained(), frames).bouts]


def test_one_black_frame_costs_nothing():
    frames = recording().copy()
    frames[25] = 0
    assert_follows_script(timeline(trained(), frames).bouts)


def test_a_dark_field_that_the_actor_has_left_is_still():
    frames = (recording(True) != 0) * np.uint8(150) + np.arange(4, dtype=np.uint8).repeat(40) + 5
    frames[115:] = 5
    assert timeline(trained(), frames).bouts[-1].label == NO_MOTION


def test_masks_with_the_actor_as_zero_are_refused():
    with pytest.raises(LogcovError, match="the actor must be non-zero"):
        timeline(trained(True), recording(True) == 0)
