import json

import numpy as np
import pytest

from clip_sets import ACTIONS, clip, labelled, saved
from logcov import Clip, LogcovError, Recognizer, Settings, evaluate
from logcov.estimators.splits import split
from logcov.learning.model import Model

THESIS = Settings(thesis=True)


def test_the_figures_follow_from_one_mislabelled_clip():
    sources, labels, groups = labelled(people=range(4))
    # One person's second walk, marked as a jump.
    extra = sources[1][::2]
    evaluation = evaluate([*sources, extra], [*labels, "jump"], [*groups, 0], THESIS)
    assert (evaluation.clips, evaluation.clips_correct, evaluation.folds) == (13, 12, 4)
    assert evaluation.confusion.tolist() == [[4, 1, 0], [0, 4, 0], [0, 0, 4]]
    assert evaluation.recall == {"jump": 0.8, "walk": 1, "wave-left": 1}
    assert (evaluation.grouped, evaluation.notes) == (True, [])
    mistake = evaluation.outcomes[-1]
    assert mistake.clip is extra
    assert labels[mistake.nearest] == "walk"
    assert groups[mistake.nearest] != 0
    summary = json.loads(json.dumps(evaluation.to_dict(), allow_nan=False))
    assert summary["predictions"][-1]["predicted"] == "walk"


def test_segment_accuracy_is_that_of_models_trained_without_the_group():
    sources, labels, groups = labelled(actions=["sit-down", "stand-up", "jump"])
    recognizer, right = Recognizer.thesis(metric="mean"), 0
    for index, source in enumerate(sources):
        others = [i for i in range(9) if groups[i] != groups[index]]
        recognizer.fit([sources[i] for i in others], [labels[i] for i in others])
        right += recognizer.explain(source).votes.get(labels[index], 0)
    assert 0 < right < 54
    assert recognizer.evaluate(sources, labels, groups).segment_accuracy == right / 54


@pytest.mark.parametrize("on_disk", [True, False])
def test_without_groups_whole_recordings_are_held_out(tmp_path, on_disk):
    recordings = [np.concatenate(labelled(people=[person])[0]) for person in range(3)]
    recordings = saved(tmp_path, recordings) if on_disk else recordings
    stretches = [Clip(each, start, start + 1.2) for each in recordings for start in (0, 1.2, 2.4)]
    evaluation = evaluate(stretches, ACTIONS * 3, None, THESIS)
    assert (evaluation.grouped, evaluation.folds) == (False, 3)
    assert "may flatter" in evaluation.notes[0]
    folds = split([outcome.example for outcome in evaluation.outcomes])
    assert [fold.held for fold in folds] == [[0, 1, 2], [3, 4, 5], [6, 7, 8]]


def test_many_files_make_ten_folds_that_share_out_each_class():
    sources, labels, _ = labelled(people=range(10))
    folds = split(Model.train(sources, labels, None, THESIS).examples)
    assert [sorted(labels[i] for i in fold.held) for fold in folds] == [list(ACTIONS)] * 10
    assert all(sorted(fold.training + fold.held) == list(range(30)) for fold in folds)


def test_a_file_listed_under_two_groups_is_never_on_both_sides(tmp_path):
    arrays, labels, groups = labelled()
    paths = saved(tmp_path, arrays)
    evaluation = evaluate([*paths, paths[0]], [*labels, "jump"], [*groups, 1], THESIS)
    folds = split([outcome.example for outcome in evaluation.outcomes])
    assert [fold.training for fold in folds[:2]] == [[3, 4, 5, 6, 7, 8], [1, 2, 6, 7, 8]]
    assert "share frames" in evaluation.notes[0]


@pytest.mark.parametrize(("left", "shared"), [(96, False), (90, True)])
def test_regions_of_one_video_share_frames_only_where_they_overlap(left, shared):
    arenas = [(0, 0, 96, 72), (left, 0, 96, 72)]
    others, labels, groups = labelled(people=[2])
    for action in ACTIONS:
        both = np.concatenate([clip(action, 0), clip(action, 1)], axis=2)
        others += [Clip(both, crop=arena) for arena in arenas]
        labels, groups = [*labels, action, action], [*groups, 0, 1]
    folds = split(Model.train(others, labels, groups, THESIS).examples)
    assert sorted(len(fold.training) for fold in folds) == ([3, 3, 6] if shared else [6, 6, 6])


def test_a_class_from_one_group_counts_as_missed_and_is_noted():
    sources, labels, groups = labelled()
    evaluation = evaluate(sources, [*labels[:-1], "rare"], groups, THESIS)
    assert evaluation.recall["rare"] == 0
    assert "'rare'" in evaluation.notes[0]


@pytest.mark.parametrize(
    ("groups", "message"),
    [([0] * 6, "all the clips are from one group"), ([0, 1] * 3, "fewer than two classes")],
)
def test_groups_that_allow_no_evaluation_are_refused(groups, message):
    sources, labels, _ = labelled(actions=ACTIONS[:2])
    with pytest.raises(LogcovError, match=message):
        evaluate(sources, labels, groups, THESIS)
