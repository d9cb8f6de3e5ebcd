import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from logcov import LogcovError
from logcov.bouts.scoring import score
from logcov.timelines import Bout, Timeline

STILL = "(no motion)"


def runs_of(frames):
    """Return (label, set of frame numbers) for each run."""
    runs = itertools.groupby(range(len(frames)), key=frames.__getitem__)
    return [(label, set(numbers)) for label, numbers in runs]


def f1_by_frames(found, truth, overlap):
    """The literature's procedure: each predicted run claims its best match, once."""
    found, truth = ([run for run in runs_of(side) if run[0] != STILL] for side in (found, truth))
    claimed, false = set(), 0
    for label, frames in found:
        overlaps = [
            (label == other) * len(frames & its) / len(frames | its) for other, its in truth
        ]
        best = overlaps.index(max(overlaps)) if overlaps else None
        if best is not None and overlaps[best] >= overlap and best not in claimed:
            claimed.add(best)
        else:
            false += 1
    if not claimed:
        return float(not found and not truth)
    precision, recall = len(claimed) / (len(claimed) + false), len(claimed) / len(truth)
    return 2 * precision * recall / (precision + recall)


def stretches(frames):
    return [(min(its) / 25, (max(its) + 1) / 25, label) for label, its in runs_of(frames)]


frame_labels = st.lists(
    st.tuples(st.sampled_from(["a", "b", STILL]), st.integers(1, 12)), min_size=1, max_size=14
).map(lambda runs: ([label for label, n in runs for _ in range(n)] + [STILL] * 60)[:60])


@given(frame_labels, frame_labels)
def test_equals_the_frame_wise_definitions(found, truth):
    result = score(stretches(found), [row for row in stretches(truth) if row[2] != STILL])
    right = sum(a == b for a, b in zip(found, truth, strict=True))
    assert result.frame_accuracy == pytest.approx(right / 60)
    assert result.f1 == pytest.approx({k: f1_by_frames(found, truth, k) for k in (0.1, 0.25, 0.5)})


def test_a_split_action_matches_once():
    bouts = [Bout(0, 4, "a", 1), Bout(4, 5, "b", 1), Bout(5, 10, "a", 1)]
    result = score(Timeline("x", bouts), [(0, 10, "a")])
    assert result.frame_accuracy == 0.9
    assert result.f1 == {0.1: 0.5, 0.25: 0.5, 0.5: 0.5}


def test_touching_marks_of_one_label_are_one_bout():
    assert score([(0, 4, "a")], [(2, 4, "a"), (0, 2, "a")]).f1[0.5] == 1


def test_truth_past_the_timeline_counts_as_missed():
    result = score([(0, 2, "a")], [(0, 2, "a"), (2, 4, "b")])
    assert (result.frame_accuracy, result.f1[0.5]) == (0.5, 2 / 3)


def test_an_unmarked_class_is_background():
    found, truth = [(0, 1, "rest"), (1, 2, "a")], [(1, 2, "a")]
    assert score(found, truth).frame_accuracy == 0.5
    result = score(found, truth, unmarked="rest")
    assert (result.frame_accuracy, result.f1[0.5]) == (1, 1)


def test_recordings_are_pooled_by_their_counts():
    pooled = score([(0, 3, "a")], [(0, 3, "a")]) + score([(0, 1, "a")], [(0, 1, "b")])
    assert (pooled.frame_accuracy, pooled.f1[0.1]) == (0.75, 0.5)


@pytest.mark.parametrize(
    ("truth", "cause"),
    [
        ([(0, 2, "a"), (1, 3, "b")], "both 'a' and 'b' at 1 s"),
        ([(2, 1, "a")], "does not end after it starts"),
        ([(0, float("nan"), "a")], "does not end after it starts"),
        ([("a", 1)], "rows of"),
    ],
)
def test_bad_truth_is_refused(truth, cause):
    with pytest.raises(LogcovError, match=cause):
        score([(0, 1, "a")], truth)
