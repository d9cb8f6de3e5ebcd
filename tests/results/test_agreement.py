import json

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score, precision_recall_fscore_support

from clip_sets import ACTIONS, clip, labelled
from logcov import NO_MOTION, UNKNOWN, Clip, LogcovError, Recognizer, describe, evaluate, score
from logcov.estimators import held_out
from logcov.learning.model import Model

RATE = 25


def random_pair(seed, ours, theirs):
    """Two labels for each frame, alike for some of the time. "" is unmarked."""
    random = np.random.default_rng(seed)
    found, truth = (
        random.choice(among, 400).repeat(random.integers(1, 20, 400))[:400].astype(object)
        for among in (ours, theirs)
    )
    alike = np.isin(truth, ours) & (np.arange(400) < 200)
    found[alike] = truth[alike]
    found[[0, -1]] = "a"
    return found, truth


def rows(frames):
    return [(n / RATE, (n + 1) / RATE, label) for n, label in enumerate(frames) if label]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("ours", "theirs", "background"),
    [
        (["a", "b", ""], ["a", "b", "c", ""], []),
        (["a", "b", NO_MOTION, UNKNOWN], ["a", "b", ""], [NO_MOTION, UNKNOWN]),
        (["a", "b", NO_MOTION, UNKNOWN], ["a", "b", NO_MOTION], []),
    ],
)
def test_pooled_figures_equal_scikit_learns(seed, ours, theirs, background):
    pairs = [random_pair(seed + offset, ours, theirs) for offset in (0, 10)]
    first, second = (score(rows(found), rows(truth)) for found, truth in pairs)
    result, (found, truth) = first + second, np.hstack(pairs)
    found[np.isin(found, background)] = ""
    assert result.kappa == pytest.approx(cohen_kappa_score(found, truth), abs=1e-12)
    assert result.frame_accuracy == pytest.approx((found == truth).mean())
    labels = [label for label in "abc" if label in theirs]
    figures = precision_recall_fscore_support(truth, found, labels=labels, zero_division=np.nan)
    assert list(result.labels) == labels
    for label, precision, recall, f1, frames in zip(labels, *figures, strict=True):
        seconds = (found == label).sum() / RATE
        assert result.labels[label] == pytest.approx(
            {
                "precision": None if np.isnan(precision) else precision,
                "recall": recall,
                "f1": f1,
                "seconds": seconds,
                "true_seconds": frames / RATE,
                "time_error": seconds - frames / RATE,
            }
        )


def test_it_does_not_matter_which_table_comes_first():
    found, truth = map(rows, random_pair(0, ["a", "b", NO_MOTION], ["a", "b", ""]))
    one, other = score(found, truth), score(truth, found)
    assert (one.kappa, one.frame_accuracy) == pytest.approx((other.kappa, other.frame_accuracy))


def test_one_label_throughout_has_no_kappa():
    result = score([(0, 1, "a")], [(0, 1, "a")])
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["kappa"] is None


@pytest.fixture(scope="module")
def recordings():
    return [np.concatenate(labelled(people=[person])[0]) for person in range(3)]


def marks(recordings, spans):
    return [Clip(each, start, end) for each in recordings for start, end in spans]


def test_held_out_timelines_are_those_of_models_without_the_group(recordings, monkeypatch):
    spans, groups = [(0, 1.2), (1.2, 2.4), (2.4, 3.6)], np.repeat(["x", "y", "y"], 3)
    clips, labels, calls, real = (
        marks(recordings, spans),
        ACTIONS * 3,
        [],
        held_out.describe_each,
    )
    monkeypatch.setattr(
        held_out, "describe_each", lambda *a, **k: calls.append(len(a[0])) or real(*a, **k)
    )
    result = evaluate(clips, labels, groups, timelines=True, n_jobs=1)
    assert (calls, result.notes) == ([3], [])
    truth = [(*span, label) for span, label in zip(spans, ACTIONS, strict=True)]
    for recording, own in zip(recordings, result.timelines, strict=True):
        others = np.flatnonzero(groups != own.group)
        taught = [clips[i] for i in others], [labels[i] for i in others], groups[others]
        expected = score(Recognizer(n_jobs=1).fit(*taught).timeline(recording), truth)
        assert own.score.confusion == pytest.approx(expected.confusion)
    assert result.to_dict()["timelines"]["seconds"] == pytest.approx(10.8)
    assert result._repr_html_().count("<circle") == 9


def test_only_marked_time_is_scored_and_a_skipped_clip_is_still_truth(recordings):
    clips = marks(recordings, [(0, 1.2), (1.2, 2.4), (3, 3.1)])
    result = evaluate(clips, ACTIONS * 3, timelines=True, skip_short=True, n_jobs=1)
    assert len(result.skipped) == 3
    assert result.score.seconds == pytest.approx(7.5)
    assert result.score.labels["wave-left"]["true_seconds"] == pytest.approx(0.3)
    assert result.score.labels["wave-left"]["recall"] == 0
    assert "No clip marks 31% of" in result.notes[-1]


def test_the_parts_of_one_recording_are_scored_by_their_own_folds(recordings, monkeypatch):
    clips = [
        Clip(whole, 1.2 * n, 1.2 * n + 1.2) for whole in [np.vstack(recordings)] for n in range(9)
    ]
    taught, find = [], held_out.timeline

    def spy(model: Model, segments, n_jobs):
        taught.append({example.group for example in model.examples})
        return find(model, segments, n_jobs=n_jobs)

    monkeypatch.setattr(held_out, "timeline", spy)
    result = evaluate(clips, ACTIONS * 3, np.repeat([0, 1, 2], 3), timelines=True, n_jobs=1)
    assert taught == [{0, 1, 2} - {each.group} for each in result.timelines]
    assert [each.score.seconds for each in result.timelines] == pytest.approx([3.6] * 3)
    assert "several groups" in result.notes[-1]


def test_segments_hold_no_recording():
    with pytest.raises(LogcovError, match="need the recordings"):
        evaluate([describe(clip("walk", 0))], ["walk"], timelines=True)
