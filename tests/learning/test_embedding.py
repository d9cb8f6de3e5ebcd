"""The embedding's laws, and its forms against SciPy."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.linalg
from numpy.testing import assert_allclose, assert_array_equal

import logcov
from logcov import demo
from logcov.embedding.embedding import Embedding
from logcov.features.blocks import Block
from logcov.segments.segments import join

FORMS = pytest.mark.parametrize("form", ["gaussian", "whitened", "plain"])
MASKS = demo.draw_clip("walk", 1, masks=True)
WALK = logcov.describe(MASKS)
JUMP = logcov.describe(demo.draw_clip("jump", 2, masks=True))
BOTH = join([WALK, JUMP])


def packed(matrix):
    size = len(matrix)
    return (matrix * (np.sqrt(2) + (1 - np.sqrt(2)) * np.eye(size)))[np.triu_indices(size)]


def with_flow(segments, seen):
    """Add a second block, which saw the rows where `seen` is true."""
    block, count = Block.zeros(len(segments), 12), int(np.sum(seen))
    samples = np.random.default_rng(0).normal(size=(count, 12, 60))
    block.counts[seen], block.means[seen] = 60, samples.mean(axis=2)
    block.covariances[seen] = samples @ samples.swapaxes(1, 2) / 60
    descriptor = replace(segments.descriptor, blocks=(*segments.descriptor.blocks, ("flow", 1)))
    return replace(segments, blocks={**segments.blocks, "flow": block}, descriptor=descriptor)


def test_the_plain_form_is_the_logarithm():
    expected = [packed(scipy.linalg.logm(C)) for C in WALK.covariances]
    assert_allclose(Embedding(BOTH, form="plain")(WALK).even, expected, atol=1e-6)


def test_log_covariance_is_the_mean_logarithm_after_whitening():
    mean_log = np.mean([scipy.linalg.logm(C) for C in BOTH.covariances], axis=0)
    whiten = scipy.linalg.expm(-mean_log / 2)
    logs = [scipy.linalg.logm(whiten @ C @ whiten) for C in WALK.covariances]
    found = logcov.LogCovariance().fit([WALK, JUMP]).transform([WALK])[0]
    assert_allclose(found, packed(np.mean(logs, axis=0)), atol=1e-6)


def test_a_mirror_keeps_the_even_part_and_negates_the_odd():
    embed = Embedding(BOTH)
    plain, mirrored = embed(WALK), embed(logcov.describe(MASKS[:, :, ::-1]))
    assert np.abs(plain.odd).max() > 0.1
    assert_allclose(mirrored.even, plain.even, atol=1e-8)
    assert_allclose(mirrored.odd, -plain.odd, atol=1e-8)


@FORMS
def test_a_segment_of_no_weight_does_not_count(form):
    weights = np.repeat([1.0, 0.0], [len(WALK), len(JUMP)])
    expected = Embedding(WALK, form=form)(JUMP).even
    assert_array_equal(Embedding(BOTH, weights, form=form)(JUMP).even, expected)


@FORMS
def test_blocks_are_joined_and_unseen_rows_count_for_nothing(form):
    seen = np.arange(len(BOTH)) % 3 > 0
    two = with_flow(BOTH, seen)
    first, joined = Embedding(BOTH, form=form)(BOTH).even, Embedding(two, form=form)(two).even
    own, second = np.split(joined, [first.shape[1]], axis=1)
    assert_array_equal(own, first)
    assert_array_equal(second.any(axis=1), seen)
    without = Embedding(two[seen], form=form)(two[seen]).even
    assert_allclose(second[seen], without[:, first.shape[1] :], atol=1e-12)


@FORMS
def test_a_block_that_training_never_saw_tells_no_segments_apart(form):
    blind, seeing = (with_flow(BOTH, np.full(len(BOTH), seen)) for seen in (False, True))
    embed = Embedding(blind, form=form)
    assert_allclose(embed(seeing).even, embed(blind).even, atol=1e-9)
    assert_allclose(embed(seeing).odd, embed(blind).odd, atol=1e-9)
