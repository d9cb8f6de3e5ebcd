"""Classes in which nothing moves."""

from functools import cache

import numpy as np
import pytest

import logcov
import logcov.demo
from clip_sets import clip
from logcov import NO_MOTION, LogcovError, Recognizer
from logcov.learning.stillness import keeps_still, weights_in_motion

PEOPLE = 0, 1, 2


def held(frame, seconds=1.2, seed=0):
    noise = np.random.default_rng(seed).normal(0, 1.5, (round(25 * seconds), *frame.shape))
    return np.rint(frame + noise).clip(0, 255).astype(np.uint8)


@cache
def doing(what, person):
    sitting = clip("sit-down", person, False)
    frames = {"stand": sitting[0], "sit": sitting[-1], "nobody": None}
    if what == "nobody":
        return held(np.median(clip("walk", person, False, 4), axis=0))
    return held(frames[what]) if what in frames else clip(what, person, False)


def lessons(*classes):
    pairs = [(what, person) for what in classes for person in PEOPLE]
    return [doing(*pair) for pair in pairs], [what for what, _ in pairs]


@cache
def trained(*classes):
    return Recognizer(n_jobs=1).fit(*lessons(*classes))


def test_postures_are_classes_and_an_empty_scene_is_none(tmp_path):
    model, shown = trained("walk", "stand", "sit"), ["walk", "stand", "sit", "nobody"]
    clips = [doing(what, 3) for what in shown]
    assert model.predict(clips).tolist() == [*shown[:3], NO_MOTION]
    model.save(tmp_path / "model")
    loaded = logcov.load(tmp_path / "model")
    np.testing.assert_array_equal(loaded.predict_proba(clips), model.predict_proba(clips))
    assert loaded.model_.check_data() == model.model_.check_data()


def test_a_model_may_have_only_still_classes():
    model = trained("stand", "sit")
    assert model.predict([doing("sit", 3), doing("stand", 3)]).tolist() == ["sit", "stand"]
    assert [bout.label for bout in model.timeline(doing("jump", 3)).bouts] == [logcov.UNKNOWN]


def test_without_a_still_class_stillness_is_no_motion():
    assert trained("walk", "jump").predict([doing("stand", 3)])[0] == NO_MOTION


def test_a_still_bout_begins_and_ends_on_time_in_a_file_and_a_stream():
    model, sitting = trained("sit-down", "stand", "sit"), doing("sit-down", 3)
    frames = np.concatenate([held(sitting[0], 3), sitting, held(sitting[-1], 3)])
    bouts = model.timeline(frames).bouts
    assert [bout.label for bout in bouts] == ["stand", "sit-down", "sit"]
    np.testing.assert_allclose([bout.end for bout in bouts], [3, 4.2, 7.2], atol=0.25)
    stream = model.stream()
    assert [bout for frame in frames for bout in stream.push(frame)] + stream.close() == bouts


def long_clip(what, person):
    frames = doing("sit-down", person)[:: 1 if what == "down" else -1]
    return np.concatenate([held(frames[0], 3), frames, held(frames[-1], 3)])


@pytest.mark.parametrize("postures", [(), ("stand", "sit")])
def test_a_brief_action_in_a_long_clip_is_no_still_class(postures):
    clips, labels = lessons(*postures)
    for what in ("down", "up"):
        clips, labels = clips + [long_clip(what, p) for p in (0, 1)], [*labels, what, what]
    model = Recognizer(n_jobs=1).fit(clips, labels)
    down, up = model.describe([long_clip("down", 3), long_clip("up", 3)])
    assert model.predict([down, up]).tolist() == ["down", "up"]
    assert model.explain(up).blocks[0].name == "motion"
    around = postures or (NO_MOTION, NO_MOTION)
    assert [bout.label for bout in model.timeline(down).bouts] == [around[0], "down", around[1]]


@pytest.mark.parametrize(
    ("rows", "still"),
    [
        ("." * 20 + "A" * 6 + "." * 20, False),
        ("A" * 8 + "." * 40, False),
        ("A" * 5 + "." * 40 + "A" * 5, True),
        ("....AAA....." * 4, True),
        ("." * 200 + "A" * 6 + "." * 200, True),
        ("AA.." * 5, False),
    ],
)
def test_twitches_and_loose_marks_leave_a_clip_still(rows, still):
    assert keeps_still(np.array(list(rows)) == "A", 0.16 * np.arange(len(rows))) == still


def test_a_still_bout_does_not_run_on_through_strange_motion():
    bouts = trained("walk", "stand").timeline(long_clip("down", 3)).bouts
    assert bouts[0].label == "stand"
    assert sum(b.end - b.start for b in bouts if b.label == "stand" and b.start < 4) < 3.4


def test_steps_at_the_end_of_a_loose_mark_count_for_little():
    walks = [doing("walk", person) for person in PEOPLE]
    loose = [np.concatenate([held(walk[8], 4), walk[8:28]]) for walk in walks]
    model = Recognizer(n_jobs=1).fit(loose + walks, ["stand"] * 3 + ["walk"] * 3)
    judge = model.model_.judge
    stand, walk = weights_in_motion(judge.training, judge.scorer.still_classes)
    assert (stand, walk) == (pytest.approx(2 * 0.8 / 4.8, abs=0.05), 1)  # 0.8 s of 4.8 moves.


def test_one_segment_of_a_posture_does_not_stand_for_every_posture():
    clips = [held(doing("stand", 0)[0], 0.44), doing("walk", 0)]
    model = Recognizer(n_jobs=1).fit(clips, ["stand", "walk"])
    assert model.predict([doing("stand", 3), doing("sit", 3)]).tolist() == ["stand", NO_MOTION]


def test_vectors_are_of_the_motion_alone():
    vectors = logcov.LogCovariance(n_jobs=1).fit([doing("walk", 0), doing("jump", 0)])
    assert len(vectors.get_feature_names_out()) == 24 * 25 // 2
    with pytest.raises(LogcovError, match="nothing moves"):
        vectors.transform([doing("stand", 0)])


def test_a_stray_still_clip_is_refused_or_skipped():
    clips, labels = lessons("walk", "jump")
    clips, labels = [*clips, doing("stand", 0)], [*labels, "jump"]
    with pytest.raises(LogcovError, match="nothing moves"):
        Recognizer(n_jobs=1).fit(clips, labels)
    with pytest.warns(UserWarning, match="nothing moves"):
        model = Recognizer(n_jobs=1, skip_short=True).fit(clips, labels)
    assert model.predict([doing("stand", 3)])[0] == NO_MOTION


def test_still_gaps_between_marks_make_no_still_class():
    clips, labels = lessons("walk", "stand")
    gaps = [*clips, doing("jump", 0)], [*labels, "stand"]
    model = logcov.learning.model.Model.train(*gaps, None, logcov.Settings(), unmarked="stand")
    assert len(model.notes) == len(PEOPLE)
    assert model.predict(doing("stand", 3)).label == NO_MOTION


def test_adding_a_still_class_equals_training_afresh():
    added = Recognizer(n_jobs=1).fit(*lessons("walk", "jump")).add(*lessons("sit"))
    clips = [doing(what, 3) for what in ("walk", "sit")]
    expected = trained("walk", "jump", "sit").predict_proba(clips)
    np.testing.assert_array_equal(added.predict_proba(clips), expected)


def test_a_still_clip_is_explained_by_its_posture():
    why = trained("walk", "stand", "sit").explain(doing("sit", 3))
    assert (why.blocks[0].name, why.blocks[0].label) == ("posture", "sit")
    assert sum(block.weight for block in why.blocks) == pytest.approx(1)
    assert [each.label for each in why.neighbours[:3]] == ["sit"] * 3


def test_segments_with_more_or_fewer_blocks_are_taken():
    model, new = trained("walk", "jump"), doing("jump", 3)
    plain = logcov.describe(new, "motion")
    np.testing.assert_allclose(model.predict_proba([plain]), model.predict_proba([new]))
    clips, labels = lessons("walk", "jump")
    nearest = Recognizer(classifier="nearest", n_jobs=1)
    expected = nearest.fit(clips, labels).predict_proba([new])
    found = nearest.fit(model.describe(clips), labels).predict_proba(model.describe([new]))
    np.testing.assert_allclose(found, expected)
    with pytest.raises(LogcovError, match="without its posture"):
        trained("walk", "stand", "sit").predict([plain])


def test_an_object_in_an_empty_scene_is_no_still_actor():
    """It has the very shape of one, but it stays put while someone comes and goes."""
    statue = logcov.demo.draw_clip("still", 3, seconds=0.04, size=(160, 120))[0, ..., 1]
    walker = logcov.demo.draw_clip("walk", 4, seconds=1.6, size=(160, 120), masks=True) != 0
    scene = np.pad(statue, ((0, 120), (0, 0)), mode="reflect")
    scene[120:] = np.median(statue)
    visit = np.where(np.pad(walker, ((0, 0), (120, 0), (0, 0))), 30, scene)
    frames = np.concatenate([held(scene, 2), visit.astype(np.uint8), held(scene, 3, seed=1)])
    model = trained("walk", "stand", "sit")
    assert model.predict([frames[:50]])[0] == "stand"
    first, *_, last = model.timeline(frames).bouts
    assert (first.label, last.label) == (NO_MOTION, NO_MOTION)
    stream = model.stream()
    bouts = [bout for frame in frames for bout in stream.push(frame)] + stream.close()
    assert (bouts[-1].label, bouts[-1].start) == (NO_MOTION, last.start)


def test_a_slow_cameras_last_pictures_are_not_still():
    slow = clip("walk", 3, False, 3)[:70:7].repeat(7, axis=0)
    model = trained("walk", "stand", "sit")
    assert model.describe([slow])[0].counts.all()
    assert not {NO_MOTION, "stand", "sit"} & {bout.label for bout in model.timeline(slow).bouts}


def test_a_picture_that_never_changes_is_described_to_its_end():
    frozen = doing("sit", 3)[:1].repeat(75, axis=0)
    model = trained("walk", "stand", "sit")
    assert model.describe([frozen])[0].end[-1] > 2.5
    assert [bout.label for bout in model.timeline(frozen).bouts] == ["sit"]
