from pathlib import Path

import numpy as np
import pytest

from logcov import Clip, LogcovError
from logcov.base.clip import as_clip, source_name


def test_a_clip_of_a_clip_is_what_both_cover():
    clip = as_clip(Clip(Clip("a.mp4", 2, 6, 30, (0, 0, 9, 9)), 1, 4, crop=np.arange(1, 5)))
    assert vars(clip) == vars(Clip("a.mp4", 2, 4, 30, (1, 2, 3, 4)))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"start": 3, "end": 2}, "not after the start"),
        ({"end": 0}, "not after the start"),
        ({"start": -1}, "start must be"),
        ({"start": "1"}, "start must be"),
        ({"end": float("nan")}, "end must be"),
        ({"fps": 0}, "fps must be"),
        ({"crop": (0, 0, 0, 5)}, "a crop is"),
        ({"crop": (0, 0, 5.5, 5)}, "a crop is"),
        ({"crop": 4}, "a crop is"),
    ],
)
def test_bad_clips(options, cause):
    with pytest.raises(LogcovError, match=f"a.mp4: .*{cause}"):
        as_clip(Clip("a.mp4", **options))


@pytest.mark.parametrize("source", [None, 3, ["a.mp4"]])
def test_what_is_no_source(source):
    with pytest.raises(LogcovError, match="a source is"):
        as_clip(source)


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("rtsp://me:p@ss/word@camera.invalid/1", "rtsp://me:***@camera.invalid/1"),
        (Path("rtsp://me:word@camera.invalid/1"), "rtsp:/me:***@camera.invalid/1"),
        ("https://word@camera.invalid/1", "https://***@camera.invalid/1"),
        ("http://camera.invalid:81/?pwd=word&n=1", "http://camera.invalid:81/?pwd=***&n=1"),
        (
            "rtsp://camera.invalid/user=me_password=word",
            "rtsp://camera.invalid/user=me_password=***",
        ),
        ("clips/12:30@lab.mp4", "clips/12:30@lab.mp4"),
        (np.str_("a.mp4"), "a.mp4"),
        (np.zeros((2, 3, 4)), "array of shape (2, 3, 4)"),
    ],
)
def test_names_show_no_password(source, name):
    assert source_name(Clip(source, 1, 2)) == name
