import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from logcov import LogcovError, NearestClassifier, SparseClassifier, sparse, spd
from logcov.geometry.nearest import NearestSearch
from logcov.geometry.regulariser import Regulariser
from logcov.geometry.sparse import SparseCoder
from matrices import METRICS, covariances, labelled, seeds, sizes, units, with_eigenvalues


def padded(matrices):
    """With a second feature that is always zero."""
    return np.insert(np.insert(matrices, 1, 0, axis=1), 1, 0, axis=2)


def test_the_regulariser_leaves_sound_matrices_exactly_as_they_are():
    C = with_eigenvalues(0, [np.geomspace(1e-8, 1, 13)] * 20) * units(0, 13, 6)
    C = (C + C.swapaxes(1, 2)) / 2
    assert_array_equal(Regulariser(C)(C), C)


@given(seeds, sizes)
def test_the_regulariser_raises_eigenvalues_to_its_floor_in_any_units(seed, size):
    C, scale = covariances(seed, 6, size, samples=max(1, size // 2)), units(seed, size, 7)
    C[0] = 0
    spread = np.sqrt(C.diagonal(axis1=1, axis2=2).mean(axis=0))
    typical = np.outer(spread, spread)
    regular = Regulariser(C * scale)(C * scale)
    expected = np.maximum(np.linalg.eigvalsh(C / typical), 1e-10)
    assert_allclose(np.linalg.eigvalsh(regular / scale / typical), expected, rtol=1e-3)
    assert np.isfinite(spd.logm(regular)).all()


def test_the_regulariser_copes_with_single_precision_and_with_far_larger_queries():
    C = covariances(0, 10, 8, samples=3).astype(np.float32)
    regulariser = Regulariser(C)
    for scale in (1e-20, 1, 1e20):
        assert np.isfinite(spd.logm(regulariser(C * np.float64(scale)))).all()


def test_the_regulariser_refuses_what_is_not_a_covariance():
    with pytest.raises(LogcovError, match="matrix 1 is not a covariance"):
        Regulariser([np.eye(2)])([np.eye(2), [[1, 2], [2, 1]]])


def test_a_feature_that_is_zero_throughout_training_changes_nothing():
    (C, classes), (Q, _) = labelled(1, 30, 4), labelled(2, 6, 4)
    wider = padded(Q)
    wider[:, 1, 1] = 123
    for metric in METRICS:
        expected = NearestClassifier(metric).fit(C, classes).decision_function(Q)
        found = NearestClassifier(metric).fit(padded(C), classes).decision_function(wider)
        assert_allclose(found, expected)
    expected = SparseClassifier().fit(C, classes).residuals(Q)
    assert_allclose(
        SparseClassifier().fit(padded(C), classes).residuals(wider), expected, atol=1e-9
    )


def test_matrices_that_are_all_zero_give_finite_answers():
    zeros = np.zeros((4, 3, 3))
    assert_array_equal(
        NearestClassifier().fit(zeros, [0, 0, 1, 1]).kneighbors(zeros[:1], 2), [[[0, 0]], [[0, 1]]]
    )
    assert_array_equal(SparseClassifier().fit(zeros, [0, 0, 1, 1]).residuals(zeros[:1]), [[0, 0]])


def assert_exact(C, Q, metric, k, classes):
    C, Q = map(Regulariser(C), (C, Q))
    search, table = NearestSearch(C, metric), spd.distances(Q, C, metric)
    distances, indices = search.neighbours(Q, k)
    assert_array_equal(indices, np.argsort(table, axis=1, kind="stable")[:, :k])
    assert_array_equal(distances, np.take_along_axis(table, indices, axis=1))
    expected = [
        table[:, classes == c].min(axis=1, initial=np.inf) for c in range(classes.max() + 1)
    ]
    assert_array_equal(search.class_distances(Q, classes), np.transpose(expected))


@given(seeds, sizes, st.sampled_from(METRICS), st.integers(1, 60), st.integers(0, 4), st.booleans())
def test_the_pruned_search_gives_the_exhaustive_answers(
    seed, size, metric, count, decades, singular
):
    random = np.random.default_rng(seed)
    C = covariances(seed, count + 3, size, max(1, size - 1) if singular else None)
    C *= units(seed, size, decades) * np.exp(random.normal(size=(count + 3, 1, 1)))
    assert_exact(C[3:], C[:4], metric, random.integers(count) + 1, random.integers(0, 6, count))


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("gap", [0, 1e-12, 1e-8, 1e-5])
def test_near_ties_that_single_precision_cannot_separate(metric, gap, vector_path):
    C = np.tile(covariances(0, 10, 6), (20, 1, 1)) + gap * covariances(1, 200, 6)
    Q = np.r_[C[195:], covariances(2, 14, 6), 1e30 * C[:1], 1e-30 * C[:1]]
    assert_exact(C, Q, metric, 3, np.arange(200) % 7)


def test_residuals_follow_equation_3_10():
    (C, classes), (Q, _) = labelled(1, 90, 5), labelled(2, 9, 5)
    atoms, queries = (v / np.linalg.norm(v, axis=1)[:, None] for v in map(spd.tangent, (C, Q)))
    codes = sparse.solve(atoms, queries, 0.02).coefficients
    expected = [np.linalg.norm(queries - codes * (classes == c) @ atoms, axis=1) for c in range(3)]
    assert_allclose(
        SparseClassifier(0.02).fit(C, classes).residuals(Q), np.transpose(expected), atol=1e-9
    )


@pytest.mark.parametrize("classes", [[0, 1], [0, 1, -1], [0, 1, 10**12], [[0, 1, 2]]])
def test_class_codes_that_do_not_fit_are_refused(classes):
    C = covariances(0, 3, 2)
    with pytest.raises(LogcovError, match="class"):
        NearestSearch(C, "riemann").class_distances(C, classes)
    with pytest.raises(LogcovError, match="class"):
        SparseCoder(C[:, 0], classes, 0.04).residuals(C[:, 0])
