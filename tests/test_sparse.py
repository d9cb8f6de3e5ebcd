import numpy as np
import pytest
import scipy.optimize
import spams
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from logcov import LogcovError, sparse
from matrices import seeds


def normal(seed, *shape):
    return np.random.default_rng(seed).normal(size=shape)


def coherent(seed, count, length):
    """Unit vectors that are close to each other, as log-covariances are."""
    vectors = normal(0, length) + 0.2 * normal(seed, count, length)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def least_l1(atoms, target):
    """The least |a|_1 with a @ atoms == target, by linear programming."""
    both = np.r_[atoms, -atoms].T
    return scipy.optimize.linprog(np.ones(both.shape[1]), A_eq=both, b_eq=target).fun


def assert_optimal(atoms, queries, epsilon):
    solution = sparse.solve(atoms, queries, epsilon)
    for query, code, reached in zip(queries, solution.coefficients, solution.reached, strict=True):
        residual = query - code @ atoms
        closest = np.linalg.lstsq(atoms.T, query, rcond=1e-11)[0] @ atoms
        least = np.linalg.norm(query - closest)
        assert reached == (least <= epsilon + 1e-9)
        if np.linalg.norm(query) <= epsilon:
            assert not code.any()
        elif least < epsilon - 1e-9:
            # The residual is epsilon long, and the atoms in use are the most correlated with it.
            correlations, used = atoms @ residual, code != 0
            assert np.linalg.norm(residual) == pytest.approx(epsilon, rel=1e-8)
            largest = np.abs(correlations).max()
            assert_allclose(correlations[used], largest * np.sign(code[used]), rtol=1e-6)
        else:
            assert_allclose(code @ atoms, closest, atol=1e-9)
            assert np.abs(code).sum() == pytest.approx(least_l1(atoms, closest), rel=1e-6, abs=1e-9)


@pytest.mark.parametrize(("count", "length"), [(40, 3), (60, 30), (1500, 91)])
def test_it_agrees_with_spams(count, length, vector_path):
    atoms, queries = coherent(1, count, length), coherent(2, 6, length)
    expected = spams.lasso(queries.T, D=atoms.T, lambda1=0.04**2, mode=1, numThreads=1).toarray().T
    assert_allclose(sparse.solve(atoms, queries, 0.04).coefficients, expected, atol=1e-7)


@given(seeds, st.integers(1, 150), st.integers(1, 25), st.sampled_from([0, 1e-4, 0.1, 1, 3]))
def test_any_shape_is_solved_with_atoms_of_any_length(seed, count, length, epsilon):
    atoms = normal(seed, count, length) * np.exp(normal(seed + 1, count, 1))
    assert_optimal(atoms, normal(seed + 2, 2, length), epsilon)


@given(seeds, st.integers(2, 80), st.integers(2, 8), st.sampled_from([0, 0.04, 0.7]))
def test_small_whole_numbers_which_tie_at_every_turn(seed, count, length, epsilon):
    random = np.random.default_rng(seed)
    atoms = random.integers(-1, 2, (count, length)).astype(float)
    assert_optimal(atoms, random.integers(-2, 3, (3, length)).astype(float), epsilon)


@pytest.mark.parametrize("epsilon", [0, 0.04])
@pytest.mark.parametrize("gap", [0, 1e-15, 1e-13, 1e-12, 1e-11, 1e-9, 1e-7, 1e-4])
def test_duplicate_and_nearly_duplicate_atoms(gap, epsilon):
    atoms = coherent(1, 50, 15)
    atoms = np.r_[atoms, -atoms, atoms] + gap * normal(3, 150, 15)
    assert_optimal(atoms, coherent(2, 6, 15), epsilon)


@pytest.mark.parametrize("gap", np.geomspace(1e-13, 1e-9, 9))
def test_twins_that_differ_by_little_more_than_rounding(gap):
    atoms = np.tile(coherent(1, 30, 10), (5, 1)) + gap * normal(2, 150, 10)
    assert_optimal(atoms, coherent(3, 40, 10), 0.04)


@pytest.mark.parametrize("gap", np.geomspace(1e-13, 1e-9, 9))
def test_a_few_twins_come_as_close_as_their_originals_to_a_query_out_of_reach(gap):
    originals, queries = coherent(1, 4, 15), coherent(3, 100, 15)
    atoms = np.tile(originals, (3, 1)) + gap * normal(2, 12, 15)
    left = queries - sparse.solve(atoms, queries, 1e-4).coefficients @ atoms
    squares = np.linalg.lstsq(originals.T, queries.T)[1]
    assert (np.square(left).sum(axis=1) <= squares + 1e-8).all()


def test_of_duplicate_atoms_the_first_takes_the_whole_coefficient(vector_path):
    atoms, queries = coherent(1, 150, 12), coherent(2, 40, 12)
    codes = sparse.solve(np.tile(atoms, (3, 1)), queries, 0.04).coefficients
    assert_allclose(codes[:, :150], sparse.solve(atoms, queries, 0.04).coefficients, atol=1e-10)
    assert not codes[:, 150:].any()


@pytest.mark.parametrize("gap", [1e-10, 1e-9, 3e-9])
def test_atoms_that_are_nearly_averages_of_others(gap):
    corners = np.tile(coherent(1, 42, 14), (5, 1))
    pairs = (corners + np.random.default_rng(2).permutation(corners)) / 2
    triples = (corners + np.roll(corners, 1, 0) + np.roll(corners, 2, 0)) / 3
    atoms = np.r_[corners[:42], pairs, triples] + gap * normal(3, 462, 14)
    queries = coherent(4, 1000, 14)
    codes = sparse.solve(atoms, queries, 0.002).coefficients
    residuals = queries - codes @ atoms
    assert_allclose(np.linalg.norm(residuals, axis=1), 0.002)
    # Weak duality: no code within epsilon has a smaller norm than this.
    bounds = ((residuals * queries).sum(axis=1) - 0.002**2) / abs(residuals @ atoms.T).max(axis=1)
    assert_allclose(abs(codes).sum(axis=1), bounds, rtol=1e-4)


@pytest.mark.parametrize("epsilon", [0, 0.04])
def test_a_query_that_is_an_atom_uses_that_atom_alone(epsilon, vector_path):
    atoms = coherent(1, 300, 20)
    solution = sparse.solve(atoms, atoms[::10], epsilon)
    assert_allclose(solution.coefficients, (1 - epsilon) * np.eye(300)[::10], atol=1e-12)
    assert (np.count_nonzero(solution.coefficients, axis=1) == 1).all()
    assert solution.reached.all()


def test_a_query_that_is_an_atom_is_not_mistaken_for_its_near_twins():
    atoms = np.tile(coherent(1, 30, 12), (4, 1)) + 1e-7 * normal(2, 120, 12)
    codes = sparse.solve(atoms, atoms, 0).coefficients
    assert_allclose(codes @ atoms, atoms, atol=1e-11)
    assert np.abs(codes).sum(axis=1).max() < 1 + 1e-9


def test_epsilon_zero_recovers_a_sparse_combination():
    atoms, code = normal(0, 200, 60), np.zeros(200)
    code[[3, 50, 120, 199]] = 1, -2, 0.5, 3
    assert_allclose(sparse.solve(atoms, code @ atoms, 0).coefficients, [code], atol=1e-11)


def test_with_too_few_atoms_it_ends_at_least_squares_and_says_so():
    atoms, queries = normal(0, 5, 30), normal(1, 3, 30)
    queries[1] = atoms[0] + atoms[4]
    solution = sparse.solve(atoms, queries, 0.04)
    assert solution.reached.tolist() == [False, True, False]
    assert_allclose(solution.coefficients[::2], np.linalg.lstsq(atoms.T, queries[::2].T)[0].T)


def test_many_atoms_in_a_subspace_that_misses_the_query():
    assert_optimal(normal(0, 400, 6) @ normal(1, 6, 20), normal(2, 4, 20), 0.04)


def test_zero_atoms_zero_queries_and_orthogonal_queries():
    atoms = np.array([[0.0, 0, 0], [2, 0, 0], [0, 1, 0]])
    solution = sparse.solve(atoms, [[0, 0, 0], [0, 0, 5], [1, 0, 0]], 0)
    assert_array_equal(solution.coefficients, [[0, 0, 0], [0, 0, 0], [0, 0.5, 0]])
    assert solution.reached.tolist() == [True, False, True]
    assert not sparse.solve(np.zeros((2, 3)), np.ones(3), 0.1).reached[0]


@pytest.mark.parametrize(("of_atoms", "of_queries"), [(1e-50, 1e50), (1e50, 1e-50), (1e9, 1e9)])
def test_it_scales_nothing_itself(of_atoms, of_queries):
    atoms, queries = coherent(1, 200, 12), coherent(2, 4, 12)
    scaled = sparse.solve(atoms * of_atoms, queries * of_queries, 0.04 * of_queries).coefficients
    plain = sparse.solve(atoms, queries, 0.04).coefficients
    assert_allclose(scaled * of_atoms / of_queries, plain, atol=1e-9)


def test_a_code_depends_on_neither_its_batch_nor_the_threads():
    atoms, queries = coherent(1, 500, 21), coherent(2, 40, 21)
    together = sparse.solve(atoms, queries, 0.04, n_jobs=1).coefficients
    assert_array_equal(
        sparse.solve(atoms, queries[::-1], 0.04, n_jobs=3).coefficients, together[::-1]
    )
    assert sparse.solve(atoms, queries[:0], 0.04).coefficients.shape == (0, 500)


@pytest.mark.parametrize(
    ("atoms", "queries", "epsilon", "cause"),
    [
        ([[1, 0], [np.nan, 1]], [[1, 1]], 0, "atom 1 holds NaN"),
        (np.eye(2), [[1, 1], [1, 1], [np.inf, 1]], 0, "query 2 holds NaN or infinity"),
        (np.eye(2) * 1e200, [[1, 1]], 0, "atom 0 has a length outside"),
        (np.eye(2), [[1, 1, 1]], 0, "differ in length"),
        (np.ones((0, 2)), [[1, 1]], 0, "no atoms"),
        (np.ones((2, 2, 2)), [[1, 1]], 0, "one vector in each row"),
        (np.eye(2), [[1, 1]], -1, "epsilon"),
        (np.eye(2), [[1, 1]], np.nan, "epsilon"),
        (np.eye(2), [[1, 1]], "small", "epsilon"),
    ],
)
def test_bad_input_is_refused(atoms, queries, epsilon, cause):
    with pytest.raises(LogcovError, match=cause):
        sparse.solve(atoms, queries, epsilon)
