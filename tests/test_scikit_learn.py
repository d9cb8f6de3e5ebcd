import pickle

import numpy as np
import pytest
from sklearn import config_context
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, LeaveOneGroupOut, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from clip_sets import ACTIONS, labelled, saved
from logcov import LogCovariance, LogcovError, Recognizer, video

NEW = labelled(people=[7])[0]


# The other checks feed rows of numbers, which are no sources.
@pytest.mark.parametrize(
    "check",
    [
        "check_estimator_cloneable",
        "check_estimator_repr",
        "check_estimator_tags_renamed",
        "check_valid_tag_types",
        "check_mixin_order",
        "check_no_attributes_set_in_init",
        "check_do_not_raise_errors_in_init_or_set_params",
        "check_parameters_default_constructible",
        "check_get_params_invariance",
        "check_set_params",
    ],
)
@pytest.mark.parametrize("estimator", [Recognizer(), LogCovariance()], ids=repr)
def test_estimator_checks(estimator, check):
    getattr(estimator_checks, check)(type(estimator).__name__, estimator)


def test_a_clone_of_the_thesis_is_the_thesis_untrained():
    copy = clone(Recognizer.thesis("flow", "sparse", epsilon=0.1).fit(*labelled(people=[0])))
    assert (copy.preset, copy.epsilon) == ("thesis", 0.1)
    with pytest.raises(NotFittedError) as raised:
        copy.predict(NEW)
    assert isinstance(raised.value, LogcovError)


@pytest.mark.parametrize("classifier", ["auto", "nearest", "sparse"])
def test_pickling_keeps_the_answers(classifier):
    model = Recognizer(classifier=classifier).fit(*labelled())
    before = model.predict_proba(NEW)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict_proba(NEW), before)


@pytest.mark.parametrize("form", ["arrays", "stacked", "segments"])
def test_cross_val_score_agrees_with_evaluate(form):
    arrays, labels, groups = labelled(actions=["sit-down", "stand-up", "jump"])
    sources = {"arrays": list, "stacked": np.stack, "segments": Recognizer.thesis().describe}[form]
    model = Recognizer.thesis(metric="mean")
    scores = cross_val_score(model, sources(arrays), labels, groups=groups, cv=LeaveOneGroupOut())
    assert 3 * scores.sum() == pytest.approx(model.evaluate(arrays, labels, groups).clips_correct)


@pytest.mark.parametrize("scoring", [None, "accuracy", "f1_micro"])
@pytest.mark.parametrize("names", [[0, 1, 2], [-1, 0, 1], np.uint8([0, 1, 255]), ACTIONS], ids=str)
def test_a_still_clip_counts_as_a_miss_with_any_scorer(scoring, names):
    sources, labels = [*NEW, *NEW[:2], np.zeros((20, 72, 96), bool)], np.tile(names, 2)
    how = {"cv": [([0, 1, 2], [3, 4, 5])], "scoring": scoring, "error_score": "raise"}
    scores = cross_val_score(Recognizer.thesis(), sources, labels, **how)
    assert scores == pytest.approx([2 / 3])


def test_with_routing_a_search_gives_the_groups_to_fit():
    sources, labels, groups = labelled()
    search = GridSearchCV(
        Recognizer(), {"step": [0.32]}, cv=LeaveOneGroupOut(), error_score="raise"
    )
    with config_context(enable_metadata_routing=True):
        search.fit(sources, labels, groups=groups)
    assert [example.group for example in search.best_estimator_.model_.examples] == groups


def test_a_search_with_memory_reads_each_video_once(tmp_path, monkeypatch):
    arrays, labels, groups = labelled()
    paths, reads, read = np.array(saved(tmp_path, arrays)).astype(str), [], video.read_stretches
    monkeypatch.setattr(
        video, "read_stretches", lambda *a, **k: reads.append(a[0]) or read(*a, **k)
    )
    grid = {"classifier": ["nearest", "sparse"], "epsilon": np.array([0.02, 0.04])}
    model = Recognizer.thesis(memory=str(tmp_path / "cache"))
    search = GridSearchCV(model, grid, cv=LeaveOneGroupOut(), error_score="raise")
    search.fit(paths, labels, groups=groups)
    assert len(reads) == 9
    assert search.predict(NEW).tolist() == list(ACTIONS)


def test_log_covariance_feeds_any_classifier():
    sources, labels, _ = labelled()
    pipeline = make_pipeline(LogCovariance(), LogisticRegression()).fit(sources, labels)
    assert pickle.loads(pickle.dumps(pipeline)).predict(NEW).tolist() == list(ACTIONS)
    assert len(pipeline[0].get_feature_names_out()) == 91


def test_log_covariance_has_no_vector_for_a_clip_without_motion():
    with pytest.raises(LogcovError, match=r"nothing moves.*source 2 of 2"):
        LogCovariance().fit(NEW).transform([NEW[0], np.zeros((20, 72, 96), bool)])
