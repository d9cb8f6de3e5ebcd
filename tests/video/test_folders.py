"""The order and the times of a folder's frames."""

from datetime import datetime, timedelta

import cv2
import numpy as np
import pytest

from footage import whole
from logcov import Clip, LogcovError, video

pytestmark = pytest.mark.filterwarnings("ignore::logcov.video.AssumedRateWarning")


def levels_read(folder, stems):
    """Give each frame its place in `stems` as its grey level, and return the levels as read."""
    for level, stem in enumerate(stems):
        cv2.imwrite(str(folder / f"{stem}.png"), np.full((8, 8), level, "u1"))
    return whole(folder)[0][:, 0, 0].tolist()


@pytest.mark.parametrize(
    "stems",
    [
        [f"t{n * 4 / 100}s" for n in range(30)],
        [f"{take}.{n}" for take in (1, 2) for n in range(1, 12)],
        [f"Frame{n}" if n % 2 else f"frame{n}" for n in range(0, 60, 5)],
        ["a", "b", "c"],
    ],
    ids=["times", "takes", "every fifth", "letters"],
)
def test_frames_come_in_order(tmp_path, stems):
    assert levels_read(tmp_path, stems) == list(range(len(stems)))


def test_two_series_are_not_joined(tmp_path):
    with pytest.raises(LogcovError, match=r"depth2\.png and rgb1\.png belong to two series"):
        levels_read(tmp_path, ["rgb1", "rgb2", "depth1", "depth2"])


def test_two_series_that_differ_after_the_number(tmp_path):
    with pytest.raises(LogcovError, match="two series"):
        levels_read(tmp_path, ["1_rgb", "2_rgb", "1_depth", "2_depth"])


def test_pictures_of_flow_are_passed_over(tmp_path):
    stems = [f"{series}_{n:05d}" for series in ("img", "flow_x", "flow_y") for n in range(4)]
    assert levels_read(tmp_path, stems) == [0, 1, 2, 3]


@pytest.mark.parametrize("stride", [1, 3])
@pytest.mark.parametrize("form", ["{}", "cam2_{:04d}_z0", "take1.{:04d}"])
def test_missing_frames_leave_the_rest_in_place(tmp_path, form, stride):
    kept = np.r_[:6, 9:15]
    levels_read(tmp_path, [form.format(1 + stride * n) for n in kept])
    _, times, end = whole(Clip(tmp_path, fps=10))
    assert [*times, end] == pytest.approx([*kept / 10, 1.5])
    assert whole(Clip(tmp_path, 0.9, 1.1, fps=10))[0][:, 0, 0].tolist() == [6, 7]


def test_every_second_frame_saved(tmp_path):
    with pytest.warns(video.AssumedRateWarning, match=r"one frame in 2 .*12\.5.*--fps"):
        levels_read(tmp_path, range(0, 20, 2))
    assert whole(tmp_path)[1] == pytest.approx(np.arange(0, 20, 2) / 25)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "name",
    [
        lambda t: f"{t + 3:.2f}",
        lambda t: f"cam1_{round(t * 1000)}ms",
        lambda t: f"{1305031102.175304 + t:.6f}",
        lambda t: f"{1403636579763555584 + round(t * 1e9)}",
        lambda t: f"img_{1700000000000 + round(t * 1000)}",
        lambda t: f"{datetime(2024, 1, 31, 23, 59, 59) + timedelta(seconds=t):%Y%m%d_%H%M%S_%f}",
    ],
    ids=["seconds", "milliseconds", "TUM", "EuRoC", "Unix milliseconds", "date"],
)
def test_frames_named_by_their_times(tmp_path, name):
    times = [0, 0.1, 0.2, 0.35, 0.9, 1.0, 1.1]
    assert levels_read(tmp_path, map(name, times)) == list(range(7))
    assert whole(tmp_path)[1] == pytest.approx(times, abs=2e-6)
    assert whole(Clip(tmp_path, fps=5))[1] == pytest.approx(np.arange(7) / 5)
