"""Behaviours in which nothing moves are searched for, discovered, suggested and learnt."""

import numpy as np
import pytest

from logcov import NO_MOTION, Clip, Index, LogcovError, Settings, timelines
from logcov.demo import draw_recording, draw_scene
from logcov.discovery.learner import Learner, Mark
from logcov.learning.model import Model

SIZE = 96, 72
TRUTH = {"walk": (0, 2), "stand": (2.2, 4.8), "sit": (6.2, 8.8)}
EMPTY = 10.4, 11.8


def filmed(person, masks):
    script = ("walk", 2), ("still", 3), ("sit-down", 1), ("stand-up", 1)
    frames = np.stack(list(draw_recording(script, person, masks=masks, size=SIZE, noise=0)))
    empty = np.zeros_like(frames[0]) if masks else draw_scene(person, SIZE)
    frames = np.concatenate([frames[:150], [frames[150]] * 75, frames[150:], [empty] * 50])
    noise = np.random.default_rng(person).normal(0, 1.5, (*frames.shape[:3], 1))
    return frames if masks else np.rint(frames + noise).astype(np.uint8)


@pytest.fixture(scope="module", params=[True, False], ids=["masks", "footage"])
def index(request):
    return Index([filmed(person, request.param) for person in range(3)], view="side", n_jobs=1)


def label_in(timeline, span):
    return next(bout.label for bout in timeline.bouts if np.mean(span) < bout.end)


def marks_of(index, *labels):
    return [Mark(r.array, None, *TRUTH[key], key) for r in index.recordings[:2] for key in labels]


@pytest.mark.parametrize("posture", ["stand", "sit"])
def test_a_search_finds_the_same_posture_in_the_others(index, posture, tmp_path):
    index.save(tmp_path / "index")
    start, end = TRUTH[posture]
    query = Clip(index.recordings[0].array, start, end)
    for each in index, Index.load(tmp_path / "index"):
        hits = each.search(query, 2)
        assert [start < (hit.start + hit.end) / 2 < end for hit in hits] == [True, True]


def test_an_empty_scene_is_no_query(index):
    with pytest.raises(LogcovError, match="nothing moves"):
        index.search(Clip(index.recordings[0].array, *EMPTY))


@pytest.mark.parametrize("count", [None, 4])
def test_each_held_posture_is_one_kind_in_everybody(index, count):
    found = index.discover(count)
    (walk,), (stand,), (sit,), (empty,) = (
        {label_in(each, span) for each in found} for span in (*TRUTH.values(), EMPTY)
    )
    assert len({walk, stand, sit, empty}) == 4 and empty == NO_MOTION
    assert len(found[0].classes) <= (count or 26)


def test_both_postures_are_suggested_and_the_empty_scene_is_not(index):
    middles = [(each.start + each.end) / 2 for each in index.suggest(30)]
    assert all(any(start < time < end for time in middles) for start, end in TRUTH.values())
    assert max(middles) < EMPTY[0]


def test_still_marks_teach_the_learner_what_they_teach_a_model(index):
    marks, new = marks_of(index, *TRUTH), index.recordings[2]
    clips = [Clip(mark.source, mark.start, mark.end) for mark in marks]
    model = Model.train(clips, [mark.label for mark in marks], None, Settings(view="side"))
    for found in Learner(index).learn(marks).timeline(new), timelines.timeline(model, new.array):
        assert [label_in(found, span) for span in (*TRUTH.values(), EMPTY)] == [*TRUTH, NO_MOTION]
