"""A model's clips are rounded once and held once, and stay what they were for every purpose."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from clip_sets import clip, labelled
from logcov import Clip, LogcovError, Recognizer, describe, load
from logcov.features.blocks import Block
from logcov.learning.copies import find_originals
from logcov.learning.training import Training
from logcov.segments import wiring
from logcov.segments.chaining import chained
from logcov.segments.packing import Packed, packed
from logcov.segments.segments import join
from model_bytes import SAMPLES, opened


def made_of(covariances, means=None, masks=False):
    like, count = describe(clip("walk", 0, masks)), len(covariances)
    means = np.zeros(covariances.shape[:2]) if means is None else means
    block = Block(np.full(count, 100.0), np.ones(count), means, covariances)
    start = np.arange(count) / 5
    return replace(like, blocks={like.descriptor.features: block}, start=start, end=start + 1)


@pytest.mark.parametrize(("masks", "error"), [(False, 0.02), (True, 1e-4)])
@pytest.mark.parametrize("samples", [1, 5, 500])
def test_numbers_of_any_scale_and_rank_come_back(samples, masks, error):
    rng = np.random.default_rng(0)
    units, points = np.logspace(-2, 5, 12), rng.standard_normal((600, samples, 12))
    points = points @ rng.standard_normal((12, 12)) * units
    given = made_of(points.transpose(0, 2, 1) @ points, points[:, 0], masks)
    kept = packed(given)
    np.testing.assert_allclose(kept.means, given.means, rtol=5e-4, atol=1e-9)
    was, now = (np.sqrt(np.einsum("nii->ni", each.covariances)) for each in (given, kept))
    np.testing.assert_allclose(now, was, rtol=5e-4, atol=1e-9)
    before = given.covariances / was[:, None] / was[..., None]
    after = kept.covariances / now[:, None] / now[..., None]
    if samples > 1:  # With one, some spreads are no more than the rounding of the others.
        assert np.abs(after - before).max() < error
    assert np.linalg.eigvalsh(after).min() > -1e-12
    np.testing.assert_array_equal(kept[[599, 3]].covariances, kept.covariances[[599, 3]])


def test_blank_rows_and_features_that_never_vary_stay_zero():
    covariances = np.stack([np.zeros((3, 3)), np.diag([4, 0, -1e-9])])
    kept = packed(made_of(covariances, np.array([[0, 0, 0], [0, 0, 5.0]]))).covariances
    assert np.count_nonzero(kept) == 1 and kept[1, 0, 0] == pytest.approx(4, rel=1e-3)


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[1, 2], [2, 1]], "negative"),
        ([[1, 0], [0.5, 1]], "symmetric"),
        ([[1e30, 0], [0, 1]], "large"),
    ],
)
def test_what_cannot_be_kept_is_refused(matrix, message):
    with pytest.raises(LogcovError, match=message):
        packed(made_of(np.array([matrix], float)))


def test_a_block_may_be_only_a_vector():
    segments = describe(clip("walk", 0))
    vectors = np.random.default_rng(0).standard_normal((len(segments), 384))
    block = Block.zeros(len(segments), 384, vector=True)._replace(means=vectors)
    kept = packed(replace(segments, blocks=segments.blocks | {"network": block})).blocks["network"]
    np.testing.assert_allclose(kept.means, vectors, rtol=5e-4)
    assert kept.covariances.shape == (len(segments), 0, 0) and kept.codes.shape[1] == 8 + 2 * 384


@pytest.mark.parametrize("keep", [packed, lambda each: each], ids=["packed", "whole"])
@pytest.mark.parametrize("rows", [[], [0], [-1, 2, 3, 0, 9], slice(None)], ids=str)
def test_chained_clips_give_the_rows_that_joined_ones_do(keep, rows):
    clips = [keep(describe(each)) for each in labelled([0])[0]]
    ours, theirs = chained(clips)[rows], join(clips)[rows]
    for name in ("covariances", "means", "counts", "changes", "start"):
        np.testing.assert_array_equal(getattr(ours, name), getattr(theirs, name))


@pytest.mark.parametrize("cached", [False, True])
def test_each_stretch_of_a_file_is_packed_as_it_ends(cached, monkeypatch, tmp_path):
    held, real = [], wiring.describe_file

    def watched(*arguments):
        held.extend(results := real(*arguments))
        return results

    monkeypatch.setattr("logcov.segments.batch.describe_file", watched)
    frames = np.concatenate(labelled([0])[0])
    stretches = [Clip(frames, *times) for times in pairwise([0, 1.2, 2.4, 3.6])]
    model = Recognizer(memory=tmp_path if cached else None).fit(stretches, ["a", "b", "c"])
    assert [type(each.blocks["silhouette"]) for each in held] == [Packed] * 3
    exact = Recognizer().describe(stretches)[0].covariances
    np.testing.assert_array_equal(model.describe(stretches)[0].covariances, exact)


def test_only_the_default_classifier_of_todays_features_is_rounded(tmp_path):
    old = load(SAMPLES / "v1-default.logcov").add([clip("walk", 3, False)], ["walk"])
    models = [Recognizer(classifier=name).fit(*labelled()) for name in ("kernel", "nearest")]
    for model, rounded in zip([*models, old], [True, False, False], strict=True):
        model.save(tmp_path / "model")
        names = opened((tmp_path / "model").read_bytes())[0]["arrays"]
        assert any(name.endswith(".packed") for name in names) == rounded


def test_still_clips_are_copies_only_of_the_very_same_numbers():
    def still(action):
        segments = describe(clip(action, 0))
        blank = {"silhouette": Block.zeros(len(segments), 13)}
        return replace(segments, blocks=blank | {"posture": segments.blocks["silhouette"]})

    walk = describe(clip("walk", 0))
    walk = replace(walk, blocks=walk.blocks | {"posture": walk.blocks["silhouette"]})
    clips = [still("jump"), walk, still("walk"), still("jump"), walk]
    training = Training.of(clips, np.arange(5), np.arange(5), range(5))
    assert find_originals(training).tolist() == [0, 1, 2, 0, 1]
