"""The defaults on the Weizmann people, who are held out whole, and the twins among them."""

from itertools import combinations

import numpy as np
import pytest

import logcov
from logcov.learning.judge import Judge
from logcov.learning.training import Training
from logcov.segments.settings import Settings

PEOPLE = ("daria", "denis", "eli", "ido", "ira", "lena", "lyova", "moshe", "shahar")


class Clips(dict):
    """Described when first asked for, by (person, action, side). Side -1 is the mirror image."""

    def __init__(self, frames):
        self.frames = frames

    def __missing__(self, key):
        frames = np.ascontiguousarray(self.frames(*key[:2])[:, :, :: key[2]])
        self[key] = logcov.Recognizer(n_jobs=1).describe([frames])[0]
        return self[key]

    def heading(self, person, action, way):
        """The clip, turned so that the person goes right (1) or left (-1)."""
        travel = self[person, action, 1].covariances[:, 0, 2].mean()
        return self[person, action, way if travel > 0 else -way]


@pytest.fixture(scope="module", params=["masks", "video"])
def clips(request, data, baseline):
    if request.param == "masks":
        masks = {(person, action): each for each, action, person in baseline.weizmann_masks()}
        return Clips(lambda *key: masks[key])
    paths = {(p, a): path for path, a, p in baseline.listed_clips(data / "weizmann/clips.csv")}
    return Clips(lambda *key: np.asarray(baseline.grey_frames(paths[key]), np.uint8))


def learnt(*classes, labels="abcd", twins="auto", tuning=None):
    """A judge of classes that are each a dict from a person to a clip."""
    rows = [
        (c, code, PEOPLE.index(p)) for code, each in enumerate(classes) for p, c in each.items()
    ]
    segments, codes, groups = zip(*rows, strict=True)
    training = Training.of(segments, np.array(codes), np.array(groups), labels[: len(classes)])
    return Judge(training, Settings(twins=twins), tuning, n_jobs=1)


def codes(judge, segments):
    return [judge.verdict(judge.assess(each, 1))[0] for each in segments]


def test_accuracy_on_new_people(clips):
    actions = ("bend", "jack", "jump", "pjump", "run", "side", "skip", "walk", "wave1", "wave2")
    right, segments = [], []
    for held in (PEOPLE[:3], PEOPLE[3:6], PEOPLE[6:]):
        judge = learnt(
            *({p: clips[p, a, 1] for p in PEOPLE if p not in held} for a in actions), labels=actions
        )
        assert judge.scorer.twins == []
        for code, action in enumerate(actions):
            for seen in (judge.assess(clips[person, action, 1], 1) for person in held):
                right.append(judge.verdict(seen)[0] == code)
                segments.extend(seen.scores.argmax(axis=1) == code)
    # Measured: 88 clips and 96.9% of segments on the masks, and 90 and 98.0% on the videos.
    least = (88, 0.96) if clips["daria", "run", 1].descriptor.kind == "masks" else (89, 0.97)
    assert sum(right) >= least[0]
    assert np.mean(segments) >= least[1]


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize(("old", "new"), [("run", "skip"), ("skip", "jump"), ("walk", "side")])
def test_a_new_class_that_goes_the_other_way_is_no_twin(clips, old, new, count):
    known = {person: clips.heading(person, old, 1) for person in PEOPLE[:3]}
    for first in (0, 3, 6):
        added = {p: clips.heading(p, new, -1) for p in PEOPLE[first : first + count]}
        assert learnt(known, added).scorer.twins == []


@pytest.mark.parametrize("other", ["daria", "denis", "eli", "ido"])
def test_one_wave_with_each_arm_makes_two_classes(clips, other):
    judge = learnt({"daria": clips["daria", "wave1", 1]}, {other: clips[other, "wave1", -1]})
    for code, side in enumerate((1, -1)):
        assert codes(judge, [clips[p, "wave1", side] for p in PEOPLE[4:]]) == [code] * 5


def test_two_peoples_waves_with_opposite_arms_are_twins(clips):
    pairs = combinations(PEOPLE, 2)
    judges = (learnt({p: clips[p, "wave1", 1]}, {q: clips[q, "wave1", -1]}) for p, q in pairs)
    assert [judge.scorer.twins for judge in judges] == [[("a", "b")]] * 36


def test_names_and_the_setting_decide_where_the_clips_cannot(clips):
    walks = [{p: clips.heading(p, "walk", way)} for p, way in (("daria", 1), ("ido", -1))]
    unsure = learnt(*walks)
    assert (unsure.scorer.twins, unsure.scorer.doubts) == ([], [(0, 1)])
    new = [clips.heading("moshe", "walk", way) for way in (1, -1)]
    assert codes(learnt(*walks, twins=[("b", "a")]), new) == [0, 1]
    assert codes(learnt(*walks, labels=["Right turn", "Left turn"]), new) == [0, 1]
    assert learnt(*walks, labels=["right", "left"], twins="none").scorer.twins == []


def test_a_model_of_version_1_keeps_its_twins_when_saved_again(clips):
    classes = [
        {p: clips.heading(p, action, way) for p in PEOPLE[1:4]}
        for action, way in (("run", 1), ("skip", -1))
    ]
    new = learnt(*classes)
    assert new.scorer.twins == []
    old = learnt(*classes, tuning=new.tuning | {"version": 1})  # logcov 0.1 pairs these.
    assert learnt(*classes, tuning=old.tuning).scorer.twins == old.scorer.twins == [("a", "b")]
