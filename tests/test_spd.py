import numpy as np
import pytest
import scipy.linalg
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal
from pyriemann.geometry.distance import pairwise_distance
from pyriemann.geometry.mean import gmean, mean_riemann
from pyriemann.geometry.tangentspace import tangent_space

from logcov import LogcovError, spd
from logcov.geometry.spd import TangentSpace
from matrices import METRICS, SIZES, covariances, seeds, sizes, units, with_eigenvalues

NEED_POSITIVE = [
    spd.logm,
    spd.mean,
    spd.tangent,
    lambda C: spd.distances(C, C[:1]),
    lambda C: spd.distances(C[:1], C, "logeuclid"),
]


@pytest.mark.parametrize("size", [2, 13, 26, 40])
def test_logm_and_expm_agree_with_scipy(size):
    C = covariances(size, 2, size)
    logs = np.array([scipy.linalg.logm(each) for each in C])
    assert_allclose(spd.logm(C), logs, atol=1e-11)
    assert_allclose(spd.expm(logs), scipy.linalg.expm(logs), atol=1e-11)


@pytest.mark.parametrize("size", [*SIZES[1:], 128])
def test_distances_and_tangents_agree_with_pyriemann(size, vector_path):
    A, B = covariances(1, 3, size), covariances(2, 5, size)
    for metric in METRICS:
        assert_allclose(spd.distances(A, B, metric), pairwise_distance(A, B, metric), rtol=1e-11)
    assert_allclose(spd.tangent(A, B[0]), tangent_space(A, B[0]), atol=1e-11)
    assert_allclose(spd.tangent(A), tangent_space(A, np.eye(size)), atol=1e-11)


@pytest.mark.parametrize("size", [2, 13, 40])
def test_means_agree_with_pyriemann(size):
    C = covariances(3, 20, size)
    assert_allclose(spd.mean(C), mean_riemann(C, tol=1e-12, maxiter=200), atol=1e-9)
    for metric in ("logeuclid", "euclid"):
        assert_allclose(spd.mean(C, metric), gmean(C, metric=metric), atol=1e-12)


@given(seeds, sizes)
def test_expm_undoes_logm_and_inversion_negates_it(seed, size):
    C = covariances(seed, 3, size)
    assert_allclose(spd.expm(spd.logm(C)), C, atol=1e-11)
    assert_allclose(spd.logm(np.linalg.inv(C)), -spd.logm(C), atol=1e-11)


@given(seeds, sizes)
def test_each_metric_is_a_metric(seed, size):
    C = covariances(seed, 5, size)
    for metric in METRICS:
        D = spd.distances(C, metric=metric)
        assert_allclose(D, D.T, atol=1e-11)
        assert_allclose(np.diag(D), 0, atol=1e-11)
        assert (D[:, None, :] <= D[:, :, None] + D + 1e-11).all()
        assert (D[np.triu_indices(5, 1)] > 0).all()


@given(seeds, sizes)
def test_the_affine_invariant_distance_and_mean_are_invariant(seed, size):
    C = covariances(seed, 4, size)
    W = with_eigenvalues(seed, np.linspace(0.3, 3, size))[0] @ np.linalg.cholesky(C[0])
    D = spd.distances(C)
    assert_allclose(spd.distances(W @ C @ W.T), D, atol=1e-9)
    assert_allclose(spd.distances(np.linalg.inv(C)), D, atol=1e-9)
    assert_allclose(spd.mean(W @ C @ W.T), W @ spd.mean(C) @ W.T, atol=1e-8)
    assert (spd.distances(C, metric="logeuclid") <= D + 1e-11).all()


@given(seeds, sizes)
def test_units_that_span_sixteen_decades_cost_no_accuracy(seed, size):
    C, scale = covariances(seed, 3, size), units(seed, size, 8)
    D = spd.distances(C)
    assert_allclose(spd.distances(C * scale), D, atol=1e-10)
    assert_allclose(spd.mean(C * scale) / scale, spd.mean(C), atol=1e-9)
    lengths = np.linalg.norm(spd.tangent(C * scale, C[0] * scale), axis=1)
    assert_allclose(lengths, D[0], atol=1e-9)
    # The inverse's large eigenvalues are this matrix's small ones.
    assert_allclose(spd.logm(np.linalg.inv(C) / scale), -spd.logm(C * scale), atol=1e-10)


@pytest.mark.parametrize("size", [5, 13, 40])
def test_generalized_eigenvalues_that_span_thirty_decades_are_resolved(size, vector_path):
    C = covariances(0, 6, size)
    C[::2] *= units(0, size, 8)
    lengths = np.linalg.norm(spd.logm(C), axis=(1, 2))
    assert_allclose(spd.distances(np.eye(size), C)[0], lengths, rtol=1e-11)
    assert_allclose(spd.distances(C, np.eye(size))[:, 0], lengths, rtol=1e-11)


@pytest.mark.parametrize("scale", [1e-140, 1e-25, 1e-12, 1e25, 1e140])
@pytest.mark.parametrize("size", [13, 33])
def test_an_overall_scale_only_shifts_the_logarithm(size, scale):
    C, shift = covariances(0, 2, size), np.log(scale)
    assert_allclose(spd.logm(C * scale), spd.logm(C) + shift * np.eye(size), atol=1e-10)
    assert_allclose(np.diag(spd.distances(C * scale, C)), abs(shift) * size**0.5, rtol=1e-12)
    assert_allclose(np.diag(spd.distances(C * scale, C / scale)), 2 * abs(shift) * size**0.5)


@pytest.mark.parametrize("gap", [0, 1e-14, 1e-10, 1e-7, 1e-4])
def test_clustered_eigenvalues(gap, vector_path):
    values = np.repeat([0.5, 2, 7], [5, 4, 4]) * (1 + gap * np.arange(13))
    C = with_eigenvalues(0, [values] * 20)
    assert_allclose(spd.logm(C), with_eigenvalues(0, [np.log(values)] * 20), atol=1e-12)
    assert_allclose(spd.distances(np.eye(13), C), np.linalg.norm(np.log(values)), rtol=1e-12)


@pytest.mark.parametrize("size", [1, 13, 40])
def test_the_distance_between_close_matrices_keeps_its_digits(size, vector_path):
    logs = np.geomspace(1e-12, 1, 25)[:, None] * np.cos(np.arange(size))
    distances = spd.distances(np.eye(size), with_eigenvalues(0, np.exp(logs)))[0]
    assert_allclose(distances, np.linalg.norm(logs, axis=1), rtol=1e-14, atol=2e-14)


def test_matrices_with_exact_zeros_and_ties(vector_path):
    ring = 3 * np.eye(6) + np.roll(np.eye(6), 1, 0) + np.roll(np.eye(6), 1, 1)
    blocks = np.kron(np.eye(3), [[2, 1], [1, 2]])
    C = np.array([np.eye(6), np.diag([4, 1, 4, 2, 1, 9]), ring, blocks, np.eye(6) + 1])
    assert_allclose(spd.distances(C), pairwise_distance(C, C), atol=1e-12)
    assert_array_equal(spd.logm(C)[0], 0)


def test_the_mean_of_widely_spread_matrices_is_where_their_tangents_cancel():
    C = with_eigenvalues(0, 10.0 ** np.random.default_rng(0).uniform(-4, 4, (12, 6)))
    assert_allclose(spd.tangent(C, spd.mean(C)).mean(axis=0), 0, atol=1e-8)


@pytest.mark.parametrize("size", [3, 13, 26, 40])
def test_a_result_depends_on_neither_its_batch_nor_the_threads(size, vector_path):
    C = covariances(0, 70, size)
    C[::3] *= units(0, size, 3)
    C[1::4] *= units(1, size, 0.7)
    C[2::5] = covariances(1, 1, size) + 0.01 * C[2::5]
    C[::7] = np.eye(size)
    order = np.random.default_rng(0).permutation(70)

    def distances(C, n_jobs):
        return spd.distances(covariances(1, 1, size), C, n_jobs=n_jobs)[0]

    whitened = TangentSpace(covariances(1, 1, size))
    for function in (spd.logm, spd.tangent, whitened, distances):
        together = function(C, n_jobs=1)
        assert_array_equal(function(C[order], n_jobs=3), together[order])
        assert_array_equal([function(each[None], n_jobs=1)[0] for each in C[:9]], together[:9])
    assert_array_equal(spd.mean(C, "logeuclid", n_jobs=1), spd.mean(C, "logeuclid", n_jobs=3))


def test_one_matrix_no_matrices_and_other_layouts():
    C = covariances(0, 4, 3)
    assert_array_equal(spd.logm(C[1]), spd.logm(C)[1])
    assert_array_equal(spd.tangent(C[1]), spd.tangent(C)[1])
    assert_array_equal(spd.logm(np.asfortranarray(C)[::2]), spd.logm(C)[::2])
    assert_allclose(spd.logm(C.astype(np.float32)), spd.logm(C), atol=1e-5)
    assert_allclose(spd.logm([[1, 0], [0, 4]]), np.diag([0, np.log(4)]), atol=1e-15)
    assert spd.logm(C[:0]).shape == (0, 3, 3)
    assert spd.tangent(C[:0]).shape == (0, 6)
    assert spd.distances(C[:0], C).shape == (0, 4)
    assert spd.distances(C, C[:0]).shape == (4, 0)


@pytest.mark.parametrize("function", NEED_POSITIVE)
@pytest.mark.parametrize(
    ("matrix", "cause"),
    [
        (np.zeros((3, 3)), "singular"),
        (np.ones((3, 3)), "singular"),
        (np.diag([1, -1, 1]), "singular or not positive"),
        (np.diag([1, np.nan, 1]), "NaN"),
        (np.eye(3) + np.diag([np.inf], -2), "infinity"),
        (np.eye(3) * 1e200, "beyond"),
        (np.eye(3) + 0.01 * np.eye(3, k=1), "not symmetric"),
    ],
)
def test_the_first_bad_matrix_is_refused_by_its_index(function, matrix, cause):
    C = covariances(0, 200, 3)
    C[[77, 150]] = matrix
    with pytest.raises(LogcovError, match=f"matrix 77 .*{cause}"):
        function(C)


@given(seeds, sizes.filter(lambda size: size > 1))
def test_a_matrix_that_only_rounding_keeps_from_singular_is_refused(seed, size):
    with pytest.raises(LogcovError, match="singular"):
        spd.logm(covariances(seed, 1, size, samples=size - 1) * units(seed, size, 3))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: spd.logm(np.ones((2, 3, 4))), r"\(n, d, d\), not \(2, 3, 4\)"),
        (lambda: spd.logm(np.broadcast_to(1.0, (10**5, 10**5))), "to 512x512"),
        (lambda: spd.logm(np.eye(2) * 1j), "real numbers"),
        (lambda: spd.logm([[1, 2], [3]]), "real numbers"),
        (lambda: spd.expm(np.diag([1, 800])), "matrix 0 .* overflows"),
        (lambda: spd.mean(np.ones((0, 2, 2))), "at least one"),
        (lambda: spd.mean(np.eye(2), "cosine"), "riemann, logeuclid, euclid"),
        (lambda: spd.distances(np.eye(2), np.eye(3)), "differ in size"),
        (lambda: spd.distances(np.eye(2), np.ones((2, 2))), "B: matrix 0"),
        (lambda: spd.tangent(np.eye(2), np.eye(3)), "same size"),
        (lambda: spd.tangent(np.eye(2), np.ones((2, 2))), "reference matrix 0 is singular"),
    ],
)
def test_misuse_is_refused(call, cause):
    with pytest.raises(LogcovError, match=cause):
        call()
