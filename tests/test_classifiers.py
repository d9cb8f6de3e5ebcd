import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pyriemann.estimation import Covariances
from pyriemann.geometry.distance import pairwise_distance
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, GroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks
from sklearn.utils.validation import validate_data

from logcov import LogcovError, NearestClassifier, SparseClassifier
from matrices import METRICS, labelled, units

X, Y = labelled(1, 45, 6)
NEW, TRUTH = labelled(2, 21, 6)


@pytest.fixture(
    params=[NearestClassifier(), NearestClassifier("logeuclid"), SparseClassifier()], ids=repr
)
def classifier(request):
    return clone(request.param)


class OnTables:
    """scikit-learn's checks make tables. This turns each row into a diagonal matrix."""

    def _lift(self, X, reset=False):
        if not reset:
            self._check_fitted()
        rows = validate_data(self, X, reset=reset, dtype=np.float64)
        return np.exp(np.arcsinh(rows))[:, None] * np.eye(rows.shape[1])

    def fit(self, X, y):
        return super().fit(self._lift(X, reset=True), y)

    def predict(self, X):
        return super().predict(self._lift(X))

    def decision_function(self, X):
        return super().decision_function(self._lift(X))

    def __sklearn_tags__(self):
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = True, False
        return tags


class NearestOnTables(OnTables, NearestClassifier):
    pass


class SparseOnTables(OnTables, SparseClassifier):
    pass


@parametrize_with_checks([NearestOnTables(), SparseOnTables()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("size", [2, 13, 33, 128])
def test_it_follows_pyriemanns_covariances_in_a_pipeline(classifier, size):
    labels = np.arange(16) % 2
    signals = np.random.default_rng(0).normal(size=(16, size, 30 * size + 100))
    signals[labels == 0, ::2] *= 3
    signals[labels == 1, 1::2] *= 3
    pipeline = make_pipeline(Covariances(), classifier).fit(signals[:10], labels[:10])
    assert_array_equal(pipeline.predict(signals[10:]), labels[10:])


def test_searches_and_grouped_validation():
    groups = np.arange(45) // 9
    assert cross_val_score(SparseClassifier(), X, Y, groups=groups, cv=GroupKFold(5)).min() == 1
    # So large an epsilon needs no atom, and then every class ties.
    search = GridSearchCV(SparseClassifier(), {"epsilon": [2, 0.04]}, cv=3).fit(X, Y)
    assert search.best_params_ == {"epsilon": 0.04}


@pytest.mark.parametrize(
    "names",
    [
        np.array(["1", "01", "NA"]),
        np.array(["b", "a", "c"], object),
        np.array([7, -2, 30], np.int8),
        np.array([7, -2, 30], object),
        np.array([2.0, 1.0, 0.0]),
    ],
)
def test_labels_keep_their_type(classifier, names):
    predicted = classifier.fit(X, names[Y]).predict(NEW)
    assert_array_equal(predicted, names[TRUTH], strict=True)


def test_kneighbors_and_scores_agree_with_pyriemann():
    table, nearest = pairwise_distance(NEW, X), NearestClassifier().fit(X, Y)
    distances, indices = nearest.kneighbors(NEW, n_neighbors=4)
    assert_allclose(distances, np.sort(table)[:, :4])
    assert_array_equal(indices, np.argsort(table)[:, :4])
    assert_array_equal(nearest.kneighbors(NEW, return_distance=False), indices[:, :1])
    assert_allclose(nearest.decision_function(NEW)[:, 1], -table[:, Y == 1].min(axis=1))


def test_residuals_are_in_the_order_of_the_classes():
    names = np.array(["c", "a", "b"])
    fitted = SparseClassifier().fit(X, names[Y])
    assert_array_equal(fitted.classes_[fitted.residuals(NEW).argmin(axis=1)], names[TRUTH])


def test_singular_matrices_are_ordinary_input(classifier):
    copy_first = np.eye(6)[[0, 0, 1, 2, 3, 4, 5]]
    train, new = (copy_first @ C @ copy_first.T for C in (X, NEW))
    assert classifier.fit(train, Y).score(new, TRUTH) == 1


def test_units_do_not_change_affine_invariant_neighbours_of_singular_matrices():
    (train, labels), (new, _) = labelled(1, 40, 6, samples=4), labelled(2, 20, 6, samples=4)
    scale = units(0, 6, 6)
    plain = NearestClassifier().fit(train, labels).kneighbors(new)
    scaled = NearestClassifier().fit(train * scale, labels).kneighbors(new * scale)
    assert_allclose(scaled, plain, rtol=1e-4)


def few_samples(counts, mixer=None, size=24):
    """Covariances of two classes, of which one has more power in the first half of the channels."""
    random, labels = np.random.default_rng(0), np.arange(80) % 2
    gains = np.where(np.arange(size) < size / 2, [[1], [3]], 1)
    signals = [
        random.normal(size=(n, size)) * gains[c]
        for c, n in zip(labels, np.broadcast_to(counts, 80), strict=True)
    ]
    mixer = np.eye(size) if mixer is None else mixer
    return np.array([np.cov(mixer @ each.T) for each in signals]), labels


AVERAGE_REFERENCE = np.eye(24) - 1 / 24
EVERY_CLASSIFIER = [*map(NearestClassifier, METRICS), SparseClassifier()]


@pytest.mark.parametrize("estimator", EVERY_CLASSIFIER, ids=repr)
@pytest.mark.parametrize("precision", [np.float64, np.float32, partial(np.round, decimals=6)])
@pytest.mark.parametrize(
    ("count", "mixer"), [(4, None), (12, None), (24, None), (12, AVERAGE_REFERENCE)]
)
def test_fewer_samples_than_channels(estimator, precision, count, mixer):
    C, labels = few_samples(count, mixer)
    C = precision(C)
    assert clone(estimator).fit(C[:40], labels[:40]).score(C[40:], labels[40:]) > 0.9


@pytest.mark.parametrize("metric", METRICS)
@pytest.mark.parametrize("mixer", [None, AVERAGE_REFERENCE])
@pytest.mark.parametrize("counts", [(200, 12), (12, 200)])
def test_short_and_long_windows_can_be_compared(metric, mixer, counts):
    C, labels = few_samples(np.repeat(counts, 40), mixer)
    assert NearestClassifier(metric).fit(C[:40], labels[:40]).score(C[40:], labels[40:]) > 0.9


def test_a_repeated_feature_changes_no_distance():
    copy_first = np.eye(6)[[0, 0, 1, 2, 3, 4, 5]]
    train, new = (copy_first @ C @ copy_first.T for C in (X, NEW))
    expected = np.sort(pairwise_distance(NEW, X))[:, :1]
    assert_allclose(NearestClassifier().fit(train, Y).kneighbors(new)[0], expected, rtol=1e-4)


def test_too_many_classes_are_refused(classifier):
    with pytest.raises(LogcovError, match="10,001 classes, and the limit is 10,000"):
        classifier.fit(np.ones((10_001, 1, 1)), np.arange(10_001))


def test_pickling_threads_and_later_changes_to_the_input_keep_the_answers(classifier):
    train = X.copy()
    expected = classifier.set_params(n_jobs=1).fit(train, Y).decision_function(NEW)
    train[:] = 0
    restored = pickle.loads(pickle.dumps(classifier)).set_params(n_jobs=3)
    with ThreadPoolExecutor(4) as pool:
        for scores in pool.map(restored.decision_function, [NEW] * 12):
            assert_array_equal(scores, expected)
    assert restored.predict(NEW[:0]).shape == (0,)


def spoilt(entry):
    matrices = X.copy()
    matrices[17, 0, 1] = entry
    return matrices


@pytest.mark.parametrize(
    ("matrices", "labels", "cause"),
    [
        (spoilt(np.nan), Y, "matrix 17 holds NaN"),
        (spoilt(99), Y, "matrix 17 is not symmetric"),
        (-X, Y, "matrix 0 is not a covariance"),
        (X.reshape(45, 36), Y, r"shape \(n, d, d\)"),
        (X, Y[1:], "45 matrices but 44 labels"),
        (X, Y * 0, "two classes"),
        (X[:0], [], "two classes"),
        (X[:2], [1, "1"], "labels"),
        (X[:2], [1, np.nan], "NaN"),
        (X[:2], ["a", None], "labels"),
    ],
)
def test_bad_training_data_is_refused(classifier, matrices, labels, cause):
    with pytest.raises(LogcovError, match=cause):
        classifier.fit(matrices, labels)


def test_bad_queries_are_refused(classifier):
    with pytest.raises(NotFittedError) as caught:
        classifier.predict(X)
    assert isinstance(caught.value, LogcovError)
    with pytest.raises(LogcovError, match="matrix 17 holds NaN"):
        classifier.fit(X, Y).predict(spoilt(np.nan))
    with pytest.raises(LogcovError, match="are 5x5, but the training ones are 6x6"):
        classifier.predict(X[:, 1:, 1:])


def test_bad_settings_are_refused():
    with pytest.raises(LogcovError, match="metric"):
        NearestClassifier("cosine").fit(X, Y)
    with pytest.raises(LogcovError, match="epsilon"):
        SparseClassifier(-1).fit(X, Y)
    with pytest.raises(LogcovError, match="from 1 to 45, not 46"):
        NearestClassifier().fit(X, Y).kneighbors(NEW, 46)
