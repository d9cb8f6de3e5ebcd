import io

import av
import numpy as np
import pytest

from logcov import Clip
from logcov.report.copies import small_copy
from logcov.video.writing import encode


def copied(clip, kind, max_rate=30):
    span = 0, len(clip.source) / clip.fps
    encode(file := io.BytesIO(), "webm", small_copy(clip, kind, span, 10_000, max_rate))
    file.seek(0)
    with av.open(file) as container:
        return list(container.decode())


@pytest.mark.parametrize("size", [(1, 1), (33, 7)])
def test_masks_of_zeros_and_ones_become_black_and_white(size):
    masks = np.ones((2, *size), np.uint8) * np.uint8([0, 1])[:, None, None]
    frames = copied(Clip(masks, fps=25), "masks")
    levels = [frame.to_ndarray(format="rgb24").mean() for frame in frames]
    assert levels[:2] == pytest.approx([0, 255], abs=4)


@pytest.mark.parametrize(("fps", "stride"), [(10, 1), (29.97, 2), (120, 8)])
def test_fast_video_is_thinned_and_keeps_its_times(fps, stride):
    frames = copied(Clip(np.zeros((48, 8, 8, 3), np.uint8), fps=fps), "footage", max_rate=15)
    expected = np.arange(0, 49, stride) / fps  # The last marks the end.
    assert [frame.time for frame in frames] == pytest.approx(expected, abs=0.001)
