import numpy as np
import pytest

from logcov import LogcovError, Settings


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"features": "hog"}, "features must be one of auto, silhouette, flow"),
        ({"classifier": None}, "classifier must be one of"),
        ({"metric": np.zeros(3)}, "metric must be one of"),
        ({"kind": "mask"}, "kind must be one of auto, masks, footage"),
        ({"epsilon": -0.1}, "epsilon must be at least 0 and below 1"),
        ({"epsilon": float("nan")}, "epsilon"),
        ({"epsilon": "0.04"}, "epsilon"),
        ({"segment": 0.04}, "segment must be from 0.08 to 10 seconds"),
        ({"segment": float("inf")}, "segment"),
        ({"step": 0}, "step must be from 0.04 to 10 seconds"),
        ({"step": float("nan")}, "step"),
        ({"centre": "no"}, "centre must be True or False"),
        ({"crop": (0, 0, 10)}, "a crop is four whole numbers"),
        ({"crop": (0, 0, 0, 10)}, "a crop is four whole numbers"),
        ({"crop": (0.5, 0, 10, 10)}, "a crop is four whole numbers"),
        ({"crop": "0,0,"}, "a crop is four whole numbers"),
        ({"twins": "a,b"}, "twins must be auto, none, or pairs"),
        ({"twins": None}, "twins must be"),
        ({"twins": [("a", "b"), ("c",)]}, "twins must be"),
        ({"twins": [("a", "a")]}, "only one twin"),
        ({"twins": [("a", "b"), ("b", "c")]}, "only one twin"),
        ({"background": 3}, "background must be a picture"),
        ({"background": "scene.png", "features": "flow"}, "are for silhouettes"),
        ({"background": "scene.png", "kind": "masks"}, "is for footage"),
    ],
)
def test_a_bad_setting_is_named(keywords, message):
    with pytest.raises(LogcovError, match=message):
        Settings(**keywords)


@pytest.mark.parametrize(
    ("keywords", "kind", "features"),
    [
        ({}, "masks", "silhouette"),
        ({}, "footage", "motion"),
        ({"features": "flow"}, "footage", "motion"),
        ({"thesis": True}, "footage", "flow"),
        ({"thesis": True, "features": "flow"}, "masks", "flow"),
        ({"features": "silhouette"}, "footage", "silhouette"),
        ({"background": "scene.png"}, "footage", "silhouette"),
    ],
)
def test_features_follow_the_kind(keywords, kind, features):
    assert Settings(**keywords).descriptor(kind).features == features


def test_seconds_become_whole_ticks():
    for ticks in range(2, 251):
        descriptor = Settings(segment=ticks * 0.04, step=ticks * 0.04).descriptor("masks")
        assert (descriptor.length, descriptor.step) == (ticks, ticks)


def test_the_default_step_leaves_no_gap_between_short_segments():
    assert Settings(thesis=True, segment=0.08).descriptor("masks").step == 2


def test_numpy_values_become_plain():
    settings = Settings(epsilon=np.float32(0.5), crop=np.array([1, 2, 3, 4]), centre=np.True_)
    assert repr((settings.epsilon, settings.crop, settings.centre)) == "(0.5, (1, 2, 3, 4), True)"


@pytest.mark.parametrize("given", [[["a", 2]], ("a", 2), np.array([["a", "2"]])])
def test_twins_are_pairs_of_text(given):
    assert Settings(twins=given).twins == (("a", "2"),)


def test_a_misspelt_twin_is_named():
    problems = Settings(twins=[("a", 2), ("lift", "c")]).twin_problems(["a", 2, "left", "c"])
    assert problems == ["twins names 'lift', but no clip has that label"]
