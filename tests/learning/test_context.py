"""Context, and the weights of the blocks."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import logcov
from clip_sets import clip, labelled
from logcov import LogcovError, Recognizer, _core
from logcov.bouts.finder import MIN_BOUT, BoutFinder
from logcov.embedding.context import LONGEST_BREAK, windows
from logcov.learning.model import Model
from logcov.learning.stillness import pausing
from logcov.learning.weighing import Weighing

A, B = "jump", "wave-left"


def doing(what, person):
    if what != "both":
        return clip(what, person, False, 3)
    a, b = doing(A, person), doing(B, person)
    return np.concatenate([each[k : k + 25] for k in (0, 25, 50) for each in (a, b)])


@cache
def trained():
    pairs = [(what, person) for what in (A, B, "both") for person in range(4)]
    return Recognizer(n_jobs=1).fit([doing(*pair) for pair in pairs], *zip(*pairs, strict=True))


@cache
def recording():
    return np.concatenate([doing(what, 4) for what in (B, "both", A, B)])


def test_moments_are_the_weighted_means_of_outer_products():
    random = np.random.default_rng(0)
    series, weights = random.normal(size=(9, 3)), random.uniform(1, 2, 9)
    found = _core.covariance.window_moments(series, weights, np.array([0, 4]), np.array([1, 8]))
    rows = np.column_stack([series[4:8], [-0.75, -0.25, 0.25, 0.75], np.ones(4)])
    assert_allclose(found[1], (rows.T * weights[4:8]) @ rows / weights[4:8].sum(), atol=1e-12)
    assert_allclose(found[0], np.outer(*[[*series[0], 0, 1]] * 2))
    with pytest.raises(LogcovError, match="window"):
        _core.covariance.window_moments(series, weights, np.array([4]), np.array([10]))


@pytest.mark.parametrize("seed", range(5))
def test_windows_cover_every_row_and_stay_inside_a_clip_and_a_run(seed):
    random = np.random.default_rng(seed)
    start = np.cumsum(0.16 * random.choice([1, 2, 9], 200, p=[0.9, 0.05, 0.05]))
    owners = np.cumsum(random.random(200) < 0.03)
    first, last = windows(start, 1.28, owners)
    assert (np.diff(first) > 0).all()
    assert (np.diff(last) > 0).all()
    assert {row for a, b in zip(first, last, strict=True) for row in range(a, b)} == set(range(200))
    for a, b in zip(first, last, strict=True):
        assert owners[a] == owners[b - 1]
        assert start[b - 1] - start[a] < 1.28 - 1e-6
        assert np.diff(start[a:b]).max(initial=0) <= LONGEST_BREAK


def test_an_alternation_is_one_bout_and_a_single_change_is_not():
    bouts = trained().timeline(recording()).bouts
    assert [bout.label for bout in bouts] == [B, "both", A, B]
    assert_allclose([bout.end for bout in bouts[:2]], [3, 9], atol=0.5)
    assert bouts[2].end == pytest.approx(12, abs=0.2)


@pytest.mark.parametrize("size", [1, 7])
def test_how_the_segments_are_cut_changes_no_bout(size):
    model = trained().model_
    segments = model.segments(recording())
    finder, bouts = BoutFinder(model, 0, MIN_BOUT, 1), []
    for first in range(0, len(segments), size):
        part = segments[first : first + size]
        bouts += finder.push(part, part.start[-1] + 0.01)
    assert bouts + finder.close(segments.span[1]) == trained().timeline(segments).bouts


def test_a_stream_equals_the_file_and_is_late_by_no_more_than_the_context():
    stream, told = trained().stream(), []
    for index, frame in enumerate(recording()):
        told += [(bout, index / 25) for bout in stream.push(frame)]
        if index == 25:  # A guess does not wait.
            assert stream.current.label == B
    assert [bout for bout, _ in told] + stream.close() == trained().timeline(recording()).bouts
    seconds = trained().model_.judge.scorer.weighing.seconds
    assert max(when - bout.end for bout, when in told) < seconds + 2


def test_the_weights_are_stored_and_told(tmp_path):
    trained().save(tmp_path / "model")
    loaded, both = logcov.load(tmp_path / "model"), doing("both", 4)
    assert_array_equal(loaded.predict_proba([both]), trained().predict_proba([both]))
    assert loaded.timeline(recording()).bouts == trained().timeline(recording()).bouts
    assert any("context (" in line for line in loaded.model_.judge.scorer.choices())
    counted = {block.name: block for block in loaded.explain(both).blocks}
    assert counted["context"].label == "both"
    assert sum(block.weight for block in counted.values()) == pytest.approx(1)


def standing(person, frames):
    return clip("sit-down", person, False)[:1].repeat(frames, axis=0)


def test_a_still_class_may_alternate_with_a_moving_one():
    def shown(what, person):
        if what != "both":
            return standing(person, 75) if what == "stand" else doing(A, person)
        return np.concatenate([doing(A, person)[:25], standing(person, 25)] * 3)

    pairs = [(what, person) for what in (A, "stand", "both") for person in range(3)]
    model = Recognizer(n_jobs=1).fit([shown(*pair) for pair in pairs], *zip(*pairs, strict=True))
    order = ["stand", "both", "stand", A, "stand"]
    frames = np.concatenate([shown(what, 4) for what in order])
    bouts, stream = model.timeline(frames).bouts, model.stream()
    assert [bout.label for bout in bouts] == order
    assert 4.5 < bouts[1].duration < 7
    assert [bout for frame in frames for bout in stream.push(frame)] + stream.close() == bouts


def test_what_follows_a_movement_can_name_it():
    """Each clip sinks once and rises once. Only the posture in which it waits differs."""

    def shown(what, person):
        there = clip("sit-down", person, False)[:: 1 if what == "sits" else -1]
        return np.concatenate([there, there[-1:].repeat(50, axis=0), there[::-1]])

    pairs = [(what, person) for what in ("sits", "stands") for person in range(3)]
    model = Recognizer(n_jobs=1).fit([shown(*pair) for pair in pairs], *zip(*pairs, strict=True))
    new = model.describe([shown(what, person) for person in (4, 5) for what in ("sits", "stands")])
    assert model.predict(new).tolist() == ["sits", "stands"] * 2
    assert model.explain(new[0]).votes.keys() == {"sits", logcov.NO_MOTION}


@pytest.mark.parametrize(("unmarked", "expected"), [(None, [True, True]), (B, [False, False])])
def test_pauses_count_for_no_class_if_one_has_lost_its_own(unmarked, expected):
    clips = [np.concatenate([doing(what, 0), doing(what, 0)[[-1] * 40]]) for what in (A, B)]
    model = Model.train(clips, [A, B], None, logcov.Settings(), n_jobs=1, unmarked=unmarked)
    assert pausing(model.judge.training).tolist() == expected


def test_a_block_that_finds_a_clip_strange_is_said_to_count_less():
    model, own = trained(), trained().describe([doing(A, 4)])[0]
    tuning = model.model_.judge.tuning | {"moving": {"motion": 0.5, "travel": 0.5}}
    even = Model.from_examples(model.model_.examples, logcov.Settings(), tuning=tuning, n_jobs=1)
    travel = own.blocks["travel"]
    strange = replace(own, blocks=own.blocks | {"travel": travel._replace(means=travel.means + 3)})
    usual, doubted = ({b.name: b.weight for b in even.explain(s).blocks} for s in (own, strange))
    assert doubted["travel"] < usual["travel"] / 4
    assert sum(doubted.values()) == pytest.approx(1)


def test_plain_actions_need_no_context():
    model = Recognizer(n_jobs=1).fit(*labelled(masks=False)).model_
    assert model.judge.scorer.weighing.context == 0


def test_a_block_counts_where_only_it_tells_the_classes_apart():
    def mixed(label, person):
        """The motion of a walk, whatever the label."""
        walk, own = trained().describe([clip(each, person, False) for each in ("walk", label)])
        return replace(own, blocks=own.blocks | {"motion": walk.blocks["motion"]})

    pairs = [(label, person) for label in (A, B) for person in range(5)]
    model = Recognizer(n_jobs=1).fit([mixed(*pair) for pair in pairs], *zip(*pairs, strict=True))
    assert model.model_.judge.scorer.weighing.moving["motion"] < 0.8
    assert model.predict([mixed(A, 5), mixed(B, 5)]).tolist() == [A, B]


@pytest.mark.parametrize(
    "stored",
    [
        {"moving": {"posture": 1.0}},
        {"moving": {"motion": 0.5, "colour": 0.5}},
        {"moving": {"motion": -1.0}},
        {"still": {"motion": 1.0}},
        {"context": 0.5},
        {"context": "\ud800"},
        {"context": 0.5, "seconds": 1e9},
    ],
)
def test_weights_that_make_no_sense_are_refused(stored):
    with pytest.raises(LogcovError, match="is damaged: invalid"):
        Weighing.from_json(stored, ["motion", "posture"])


@pytest.mark.parametrize("margin", [0, 5])
def test_bouts_have_the_margin_that_the_marks_have(margin):
    def padded(frames, count):
        return np.concatenate([frames[:1]] * count + [frames] + [frames[-1:]] * count)

    clips, labels, groups = labelled(masks=False)
    model = Recognizer(n_jobs=1).fit([padded(each, margin) for each in clips], labels, groups)
    bouts = model.timeline(padded(clip(A, 3, False), 48)).bouts
    assert [bout.label for bout in bouts] == [logcov.NO_MOTION, A, logcov.NO_MOTION]
    assert bouts[1].duration == pytest.approx(1.2 + 2 * margin / 25, abs=0.2)
