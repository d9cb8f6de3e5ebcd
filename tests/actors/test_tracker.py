"""The tracker that timelines and streams feed a block at a time."""

from itertools import pairwise

import numpy as np
import pytest

from actors.films import FPS, VIEW, errors, film, floor, line, times, wander, with_noise
from logcov import LogcovError
from logcov.actors.tracking import Tracker, tracker_for
from logcov.actors.whereabouts import DOUBTFUL, LOST, SEEN, Whereabouts
from logcov.video import Frames

TEXTURE = floor(texture=15)


def pushed(tracker, frames, size=32):
    stamps, edges = times(frames), [*range(0, len(frames), size), len(frames)]
    parts = [tracker.push(Frames(frames[a:b], stamps[a:b], b / FPS)) for a, b in pairwise(edges)]
    return Whereabouts(*map(np.concatenate, zip(*parts, strict=True)))


@pytest.mark.parametrize("live", [False, True])
def test_the_size_of_the_blocks_changes_nothing(live):
    frames = with_noise(film(wander(6, 130, speed=2), TEXTURE), 2)
    trackers = [Tracker.live(VIEW, 6) if live else tracker_for(frames, 6) for _ in range(3)]
    one, *others = map(pushed, trackers, [frames] * 3, [1, 7, 130])
    assert (one.states == DOUBTFUL).any()
    for other in others:
        np.testing.assert_equal(tuple(other), tuple(one))


def test_a_stream_is_lost_while_it_is_learnt_and_then_followed():
    paths = wander(2, 150, apart=40)
    seen = pushed(Tracker.live(VIEW, 2), with_noise(film(paths, TEXTURE), 2))
    assert (seen.states[:50] == LOST).all() and (seen.states[50:] == SEEN).all()
    assert errors(seen.boxes[50:], paths[50:]).max() < 3


def test_a_stream_finds_an_animal_that_wakes_late_and_is_unlike_the_other():
    paths = wander(2, 200, apart=40)
    paths[:, 0] = paths[np.r_[np.zeros(100, int), :100], 0]
    frames = film(paths, floor(level=128), shades=[230, 30])
    seen = pushed(Tracker.live(VIEW, 2), frames)
    assert sorted(seen.states[90]) == [SEEN, LOST]
    assert errors(seen.boxes[130:], paths[130:]).max() < 3


def test_a_thing_gives_up_its_name_to_an_animal_that_travels():
    paths = np.concatenate([line((20, 110), (180, 110), 100), line((60, 30), (60, 30), 100)], 1)
    tracker = tracker_for(film(paths[:, :1]))
    paths[:10, 0] = np.nan
    assert errors(pushed(tracker, film(paths)).boxes[40:], paths[40:, :1]).max() < 3


def test_a_stream_needs_a_number_and_frames_of_its_region():
    with pytest.raises(LogcovError, match="give a number"):
        Tracker.live(VIEW, "auto")
    with pytest.raises(LogcovError, match="whole number from 1"):
        Tracker.live(VIEW, 0)
    with pytest.raises(LogcovError, match="frames of its region"):
        pushed(Tracker.live(VIEW, arenas="1x2", crop=(0, 0, 100, 50)), film(wander(1, 2)))
