"""The scene is learnt from frames of the whole recording, without decoding all of it."""

import numpy as np
import pytest

from footage import encode
from logcov import Clip
from logcov.actors.tracking.sampling import sample
from logcov.video.files.videos import VideoReader

FRAMES = np.arange(20, 236, dtype=np.uint8)[:, None, None].repeat(32, axis=1).repeat(48, axis=2)
"""A frame's grey level tells its place."""


@pytest.mark.filterwarnings("ignore:.*states no frame rate")
@pytest.mark.parametrize("cut", [False, True])
@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("raw.h264", "libx264", {"g": "4", "bf": "2"}),
        ("broadcast.ts", "libx264", {"g": "4", "x264-params": "interlaced=1"}),
        ("disc.mpg", "mpeg2video", {"g": "6", "bf": "2"}),
    ],
)
def test_a_file_without_an_index_gives_its_key_frames(
    tmp_path, monkeypatch, name, codec, options, cut
):
    path = encode(tmp_path / name, FRAMES, codec, options=options)
    if cut:
        path.write_bytes(path.read_bytes()[:-300])
    monkeypatch.delattr(VideoReader, "frames")  # so that it cannot be read through
    frames = sample(Clip(path, crop=(8, 0, 30, 20)), "grey", 1)
    levels = np.mean(frames, axis=(1, 2))
    assert 16 <= len(frames) <= 32 and frames[0].shape == (20, 30)
    assert levels[0] < 25 and levels[-1] > 210 and np.diff(levels).min() > 0


def test_a_file_with_few_key_frames_is_read_through(tmp_path):
    frames = sample(Clip(encode(tmp_path / "short.ts", FRAMES, options={"g": "100"})), "grey", 1)
    assert len(frames) >= 16 and frames[-1].mean() > 210
