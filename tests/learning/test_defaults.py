"""What the default classifier promises, on drawn clips."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import logcov
from logcov import demo
from logcov.features.table import feature_set
from logcov.segments.segments import join

BOTH = pytest.mark.parametrize("features", ["silhouette", "motion"])


@cache
def described(action, person, features, facing=1):
    frames = demo.draw_clip(action, person, masks=features == "silhouette", facing=facing)
    return logcov.describe(frames, features)


def examples(features, actions=demo.ACTIONS, people=(1, 2, 3)):
    rows = [(described(a, p, features), a, p) for p in people for a in actions]
    return [list(column) for column in zip(*rows, strict=True)]


@cache
def trained(features):
    return logcov.Recognizer().fit(*examples(features))


@BOTH
def test_sides_and_the_direction_of_time_stay_apart(features):
    clips, labels, _ = examples(features, people=(4, 5))
    assert list(trained(features).predict(clips)) == labels
    assert trained(features).model_.judge.scorer.twins == [("wave-left", "wave-right")]


@BOTH
def test_walking_left_is_known_from_walking_right(features):
    clips = [described("walk", person, features, facing=-1) for person in (4, 5)]
    assert list(trained(features).predict(clips)) == ["walk", "walk"]


@BOTH
def test_two_directions_can_be_two_classes(features):
    rows = [(described("walk", p, features, side), side, p) for p in (1, 2) for side in (1, -1)]
    model = logcov.Recognizer().fit(*zip(*rows, strict=True))
    assert list(model.predict([described("walk", 4, features, side) for side in (1, -1)])) == [
        1,
        -1,
    ]


@pytest.mark.parametrize("features", ["silhouette", "flow", "motion"])
def test_the_table_of_symmetries_is_what_a_mirror_does(features):
    """The flow is only nearly symmetric, so the table must beat every table with one sign wrong."""
    frames = [demo.draw_clip(a, 1, masks=features == "silhouette") for a in ("walk", "wave-left")]
    plain, mirrored = (
        np.concatenate(
            [logcov.describe(clip[:, :, ::side], features).covariances for clip in frames]
        )
        for side in (1, -1)
    )
    spreads = np.sqrt(np.einsum("nii->ni", mirrored))

    def errors(mirror):
        differences = (mirror @ plain @ mirror.T - mirrored) / spreads[:, None] / spreads[..., None]
        return np.abs(differences).mean(axis=(0, 1))

    mirror = feature_set(features, 1).mirror()
    assert errors(mirror).max() < (1e-9 if features == "silhouette" else 0.05)
    for feature, signs in enumerate(1 - 2 * np.eye(len(mirror))):
        assert errors(mirror)[feature] < 0.6 * errors(mirror * signs)[feature], feature


@pytest.mark.parametrize("excess", ["many clips", "one long clip"])
def test_a_large_class_does_not_swallow_the_others(excess):
    clips, labels, people = examples("silhouette", people=(1, 2))
    more = [described("sit-down", person, "silhouette") for person in range(10, 28)]
    extra = more if excess == "many clips" else [join(more * 5)]
    model = logcov.Recognizer().fit(
        clips + extra, labels + ["sit-down"] * len(extra), people + [9] * len(extra)
    )
    held, truth, _ = examples("silhouette", people=(4, 5))
    assert list(model.predict(held)) == truth
    # The labels alone would be right with no balance at all, so the scores are compared too.
    judge = model.model_.judge
    shares = judge.training.weights @ judge.assess(judge.training.segments).scores
    np.testing.assert_allclose(shares, 0, atol=0.002)


@BOTH
def test_an_untaught_action_is_strange_and_a_taught_one_is_not(features):
    judge = logcov.Recognizer().fit(*examples(features, ("jump", "wave-left"))).model_.judge
    assert np.median(judge.assess(described("walk", 4, features)).strangeness) > 1
    assert np.median(judge.assess(described("jump", 4, features)).strangeness) < 1


@pytest.mark.parametrize("classifier", ["kernel", "nearest", "sparse"])
def test_confidence_is_low_when_the_labels_mean_nothing(classifier):
    clips = [described("sit-down", person, "silhouette") for person in range(10, 28)]
    model = logcov.Recognizer(classifier=classifier).fit(clips[:14], ["a", "b"] * 7)
    assert model.predict_proba(clips[14:]).max(axis=1).mean() < 0.7
    sure = logcov.Recognizer(classifier=classifier).fit(*examples("silhouette", ("walk", "jump")))
    jump, walk = sure.predict_proba([described("walk", 4, "silhouette")])[0]
    # Six clips were held out, and all were right: Laplace's rule gives 7 in 8, not certainty.
    assert (jump, walk) == pytest.approx((1 / 8, 7 / 8), abs=0.05)


def test_a_segment_scores_the_same_alone_as_in_a_batch():
    judge, clip = trained("motion").model_.judge, described("walk", 4, "motion")
    alone = [judge.assess(clip[row]).scores[0] for row in range(len(clip))]
    np.testing.assert_array_equal(alone, judge.assess(clip).scores)


def test_clean_data_passes_the_check():
    assert trained("motion").model_.check_data() == [
        "Held out in turn, 18 of 18 training clips are recognised."
    ]


def test_the_check_names_what_is_wrong():
    clips, labels, people = examples("silhouette", ("walk", "jump", "sit-down"), range(1, 7))
    clips[0], labels[0] = replace(clips[0], source="wrong.mp4"), "jump"
    clips[4] = replace(clips[4], source="first.mp4")
    clips += [replace(clips[4], source="again.mp4"), described("wave-left", 1, "silhouette")]
    model = logcov.Recognizer().fit(clips, [*labels, "jump", "wave"], [*people, 2, 1]).model_
    assert [line.replace(" from 0.00 to 2.00 s", "") for line in model.check_data()[1:]] == [
        "Too few examples: wave has 1. Give it 3 or more.",
        "Perhaps mislabelled: wrong.mp4 is labelled jump, but looks like walk.",
        "Perhaps duplicated: again.mp4 looks like a copy of first.mp4.",
    ]


def test_the_check_names_classes_that_get_confused():
    clips, labels, people = examples("silhouette", ("walk", "jump"), range(1, 7))
    labels = [f"walk{p % 2}" if a == "walk" else a for a, p in zip(labels, people, strict=True)]
    lines = logcov.Recognizer().fit(clips, labels, people).model_.check_data()
    assert sorted(line.split(" in ")[0] for line in lines if line.startswith("Confused")) == [
        "Confused: walk0 is taken for walk1",
        "Confused: walk1 is taken for walk0",
    ]
    assert not any("jump" in line for line in lines)


@BOTH
@pytest.mark.parametrize("step", [1, -1], ids=["copied", "mirrored"])
def test_copies_are_named_and_leave_known_actions_known(features, step):
    actions, masks = ("walk", "jump", "sit-down"), features == "silhouette"
    clips, labels, _ = examples(features, actions)
    frames = [demo.draw_clip(a, p, masks=masks, facing=1) for p in (1, 2, 3) for a in actions]
    copies = [logcov.describe(clip[:, :, ::step], features) for clip in frames]
    judge = logcov.Recognizer().fit(clips + copies, labels * 2).model_.judge
    assert judge.originals.tolist() == list(range(9)) * 2
    assert np.median(judge.assess(described("jump", 4, features)).strangeness) < 1


def test_half_a_clip_is_not_called_held_out():
    model = logcov.Recognizer().fit(*examples("silhouette", ("walk", "jump"), [1])).model_
    assert model.check_data() == [
        f"Too few examples: {label} has 1. Give it 3 or more." for label in ("jump", "walk")
    ]


@BOTH
@pytest.mark.parametrize("action", ["wave-left", "wave-right"])
def test_a_twin_is_not_the_nearest_neighbour(features, action):
    neighbours = trained(features).explain(described(action, 4, features)).neighbours
    assert [neighbour.label for neighbour in neighbours[:3]] == [action] * 3


def test_a_still_silhouette_with_a_flickering_edge_is_no_motion():
    masks = demo.draw_clip("jump", 4, masks=True)[:1].repeat(30, axis=0)
    y, x = np.argwhere(masks[0])[0]
    masks[::2, y, x : x + 2] = False
    assert trained("silhouette").predict([masks])[0] == logcov.NO_MOTION
