"""Matrix functions and classifiers: against their peers, on two threads, and as the job grows."""

from collections.abc import Callable
from functools import cache, partial

from harness import Figure, Race, race, report  # isort: skip

import baseline
import numpy as np
from pyriemann.geometry.base import invsqrtm
from pyriemann.geometry.distance import pairwise_distance
from threadpoolctl import threadpool_limits

from logcov import NearestClassifier, SparseClassifier, sparse, spd
from logcov.geometry.regulariser import Regulariser
from logcov.geometry.spd import TangentSpace

EPSILON = 0.04
REQUIRED = (50, 18, 6, 3.5)  # In the order of `races`.


@cache
def weizmann() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The covariance, label and person of each segment of the 90 mask clips."""
    clips = [(baseline.silhouette_covariances(m), *rest) for m, *rest in baseline.weizmann_masks()]
    rows = [(matrix, label, person) for matrices, label, person in clips for matrix in matrices]
    return tuple(np.array(column) for column in zip(*rows, strict=True))


def folds(rows: np.ndarray) -> list[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """The training rows, their labels and the held-out rows, for each person."""
    _, labels, people = weizmann()
    return [(rows[people != p], labels[people != p], rows[people == p]) for p in np.unique(people)]


def enlarged(matrices: np.ndarray, count: int) -> np.ndarray:
    """Repeat the matrices, each estimated again from 300 samples, so that no two are equal."""
    factors = np.linalg.cholesky(np.resize(matrices, (count, 13, 13)))
    random = np.random.default_rng(0)
    noise = np.tril(random.normal(size=factors.shape), -1)  # Bartlett's decomposition.
    noise += np.sqrt(random.chisquare(300 - np.arange(13), (count, 13)))[:, None] * np.eye(13)
    roots = factors @ noise
    return roots @ roots.swapaxes(1, 2) / 300


def within(tolerance: float) -> Callable[[list, list], bool]:
    return lambda ours, theirs: all(
        np.allclose(a, b, rtol=0, atol=tolerance) for a, b in zip(ours, theirs, strict=True)
    )


def equal(ours: list, theirs: list) -> bool:
    return all(np.array_equal(a, b) for a, b in zip(ours, theirs, strict=True))


def numpy_logm(matrices: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eigh(matrices)
    return (vectors * np.log(values)[:, None]) @ vectors.swapaxes(1, 2)


@cache
def races() -> list[Race]:
    matrices = weizmann()[0]
    of_matrices = folds(matrices)
    of_vectors = folds(baseline.unit_rows(baseline.log_vectors(matrices)))
    first, second, many = matrices[:300], matrices[-300:], enlarged(matrices, 10_000)
    nearest = NearestClassifier(n_jobs=1)
    with threadpool_limits(1):
        return [
            race(
                "Affine-invariant nearest neighbour, nine folds with fitting",
                "`baseline.nearest_riemann`",
                lambda: [nearest.fit(train, y).predict(held) for train, y, held in of_matrices],
                lambda: [baseline.nearest_riemann(*fold) for fold in of_matrices],
                equal,
                rounds=3,
            ),
            race(
                "Affine-invariant distances, 300 by 300 matrices of 13×13",
                "pyRiemann",
                lambda: spd.distances(first, second, n_jobs=1),
                lambda: pairwise_distance(first, second, metric="riemann"),
                within(1e-8),
            ),
            race(
                "Logarithms of 10,000 matrices of 13×13",
                "batched `numpy.linalg.eigh`",
                lambda: spd.logm(many, n_jobs=1),
                lambda: numpy_logm(many),
                within(1e-8),
                rounds=9,
            ),
            race(
                "Sparse codes on the Weizmann dictionary, nine folds",
                "SPAMS",
                lambda: [
                    sparse.solve(a, q, EPSILON, n_jobs=1).coefficients for a, _, q in of_vectors
                ],
                lambda: [baseline.sparse_codes(a, q, EPSILON) for a, _, q in of_vectors],
                within(1e-5),
            ),
        ]


def other_sizes() -> list[Figure]:
    """The default classifier's step for each segment, and the same past 32 features."""
    rows = []
    for size, count in [(9, 16), (13, 16), (25, 16), (25, 1000), (64, 64)]:
        points = np.random.default_rng(0).normal(size=(count, size, 2 * size))
        matrices = points @ points.swapaxes(1, 2)
        with threadpool_limits(1):
            times = whitened_logarithms(matrices)
        measured = f"{times.speedup:.1f}× ({times.ours / count * 1e6:.1f} µs each)"
        rows.append(Figure(f"{times.work}, against {times.peer}", measured))
    return rows


def whitened_logarithms(matrices: np.ndarray) -> Race:
    count, size, _ = matrices.shape
    regularise, space = Regulariser(matrices, 1), TangentSpace(matrices.mean(axis=0))
    root, (i, j) = invsqrtm(matrices.mean(axis=0)), np.triu_indices(size)
    return race(
        f"Regularised and whitened logarithms of {count:,} matrices of {size}×{size}",
        "batched `numpy.linalg.eigh`",
        lambda: space(regularise(matrices, 1), 1),
        lambda: numpy_logm(root @ matrices @ root)[:, i, j] * np.where(i == j, 1, 2**0.5),
        within(1e-10),
    )


def two_threads() -> list[Figure]:
    train, labels, held = folds(weizmann()[0])[0]
    many = enlarged(held, 20_000)

    def classify(kind: type, queries: np.ndarray, n_jobs: int) -> np.ndarray:
        return kind(n_jobs=n_jobs).fit(train, labels).predict(queries)

    jobs = {
        "20,000 logarithms": partial(spd.logm, many),
        "300 by 1,000 distances": partial(spd.distances, train[:300], many[:1000]),
        "5,000 nearest neighbours": partial(classify, NearestClassifier, many[:5000]),
        "2,000 sparse codes": partial(classify, SparseClassifier, many[:2000]),
    }
    rows = []
    for name, job in jobs.items():
        two, one = partial(job, n_jobs=2), partial(job, n_jobs=1)
        ratio = race(name, "one thread", two, one, np.array_equal, rounds=7).speedup
        rows.append(
            Figure(f"Two threads against one: {name}", f"{ratio:.2f}×", "1.7×", ratio >= 1.7)
        )
    return rows


def growth() -> list[Figure]:
    """Each job fits a classifier and scores one person's segments for every class."""
    train, labels, held = folds(weizmann()[0])[0]
    matrices = enlarged(train, 100_000)
    actions = np.resize(np.unique(labels, return_inverse=True)[1], 100_000)

    def classify(kind: type, count: int, classes: int) -> np.ndarray:
        """More than ten classes are made by splitting each action."""
        codes = actions[:count] + 10 * (np.arange(count) % (classes // 10))
        fitted = kind(n_jobs=1).fit(matrices[:count], codes)
        return fitted.decision_function(held).argmax(axis=1) % 10

    steps = {
        "10,000 training segments against 1,000": ((1000, 10), (10_000, 10)),
        "100,000 training segments against 10,000": ((10_000, 10), (100_000, 10)),
        "100 classes against 10": ((10_000, 10), (10_000, 100)),
    }
    rows = []
    for kind in (NearestClassifier, SparseClassifier):
        for name, (usual, larger) in steps.items():
            times = race(
                name,
                "the usual size",
                partial(classify, kind, *usual),
                partial(classify, kind, *larger),
                lambda small, large: np.mean(small == large) > 0.8,
                rounds=3,
            )
            measured = f"{times.speedup:.1f}× as long ({times.theirs:.2f} s)"
            rows.append(
                Figure(f"`{kind.__name__}`, {name}", measured, "about 10×", times.speedup <= 12)
            )
    return rows


def figures() -> list[Figure]:
    headlines = [
        Figure(
            f"{it.work}, against {it.peer}",
            f"{it.speedup:.1f}× ({it.ours * 1000:.0f} ms)",
            f"{required}×",
            it.speedup >= required,
        )
        for it, required in zip(races(), REQUIRED, strict=True)
    ]
    return [*headlines, *other_sizes(), *two_threads(), *growth()]


if __name__ == "__main__":
    report({"Matrices and classifiers": figures})
