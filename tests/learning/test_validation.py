from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from logcov import LogcovError
from logcov.learning.calibration import Calibration, fit_sharpness
from logcov.learning.folds import NEVER_HELD_OUT, assign_folds
from logcov.learning.training import Training

CLIPS = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 6), st.integers(1, 40)), min_size=1)


def training_of(clips):
    classes, groups, lengths = np.array(clips).T
    codes = np.unique(classes, return_inverse=True)[1]
    owners = np.repeat(np.arange(len(clips)), lengths)
    return Training(None, owners, codes, groups, range(codes.max() + 1), None)


@given(CLIPS)
def test_no_fold_holds_a_whole_class(clips):
    training = training_of(clips)
    folds = assign_folds(training, np.arange(len(training.clip_classes)))
    for fold in set(folds) - {NEVER_HELD_OUT}:
        assert set(training.classes[folds != fold]) == set(training.classes)


def test_groups_stay_whole():
    training = training_of([(label, group, 5) for label in range(3) for group in range(9)])
    folds, groups = (
        assign_folds(training, np.arange(len(training.clip_classes))),
        training.clip_groups[training.owners],
    )
    assert len(set(zip(groups, folds, strict=True))) == 9
    assert len(set(folds)) == 5


@given(CLIPS)
def test_classes_weigh_the_same_in_any_sample(clips):
    training = training_of(clips)
    sample = replace(training, owners=training.owners[training.sample(20)])
    np.testing.assert_allclose(np.bincount(sample.classes, sample.weights), 1 / sample.class_count)
    assert len(sample.owners) <= 20 + 2 * len(clips)


@given(CLIPS)
def test_a_bounded_sample_does_not_grow_with_the_clips(clips):
    training = training_of(clips * 9)
    sample = replace(
        training, owners=training.owners[rows := training.sample(20, every_clip=False)]
    )
    np.testing.assert_allclose(np.bincount(sample.classes, sample.weights), 1 / sample.class_count)
    assert len(set(rows)) == len(rows) <= 20


@given(CLIPS)
def test_a_sample_keeps_to_the_eligible_rows(clips):
    training = training_of(clips)
    among = np.arange(len(training.owners)) % 7 > 3
    assert among[rows := training.sample(20, among)].all()
    assert set(training.owners[rows]) == set(training.owners[among])
    np.testing.assert_array_equal(training.sample(9000, among), np.flatnonzero(among))


def test_the_sharpness_that_made_the_labels_is_recovered():
    random = np.random.default_rng(0)
    scores = random.standard_normal((20000, 4))
    classes = (3 * scores + random.gumbel(size=scores.shape)).argmax(axis=1)
    assert fit_sharpness(scores, classes, np.ones(20000), 20000) == pytest.approx(3, rel=0.05)


@pytest.mark.parametrize("value", [0.0, -1.0, float("nan"), float("inf"), "1", None])
def test_a_stored_calibration_is_checked(value):
    with pytest.raises(LogcovError, match="calibration"):
        Calibration.from_json(
            {"version": 1, "clip_sharpness": value, "segment_sharpness": 1.0, "unknown_above": 1.0}
        )
