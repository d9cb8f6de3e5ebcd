"""Frames that stay in the decoder's memory must read as the copies of them would."""

import av
import numpy as np
import pytest

from footage import encode, scene
from logcov import Clip, LogcovError, video
from logcov.video.blocks import Lens
from logcov.video.planes import Planes
from logcov.video.sources import opened

CROPS = [(0, 0, 48, 64), (48, 10, 48, 30), (5, 5, 9, 7), None]


def blocks_of(clips, lens):
    with opened(clips[0]) as reader:
        found = list(video.read_stretches(reader, clips, "grey", [lens] * len(clips)))
    return [[block.pixels for i, block in found if i == index] for index in range(len(clips))]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    encode(path := tmp_path_factory.mktemp("planes") / "scene.mp4", scene(40))
    return path


@pytest.mark.parametrize(
    "key", [1, -1, np.s_[1:], np.s_[:, 2:5, 1:], np.s_[2, :3], np.s_[:, [[0], [4]], [1, 6]]]
)
def test_an_index_gives_what_it_would_of_the_array(key):
    stored = np.random.default_rng(0).integers(0, 256, (3, 6, 8), np.uint8)
    expected = stored.astype(float)
    expected[1] = (expected[1].clip(16, 235) - 16) * 255 / 219
    found = Planes(list(stored), [False, True, False])[key]
    assert found.shape == expected[key].shape
    np.testing.assert_allclose(np.asarray(found), expected[key], atol=0.7)


@pytest.mark.parametrize("lens", [Lens(lends=True), Lens(10**6)])
def test_regions_that_share_the_decoder_s_frames_get_their_own_pixels(path, lens):
    with av.open(path) as container:
        frames = list(container.decode(video=0))
    clips = [Clip(path, start, crop=crop) for crop in CROPS for start in (0, 0.4)]
    for clip, blocks in zip(clips, blocks_of(clips, lens), strict=True):
        assert all(isinstance(block, Planes) == lens.lends for block in blocks)
        expected = list(map(video.Preparer("grey", clip.crop), frames[10 if clip.start else 0 :]))
        np.testing.assert_array_equal(np.concatenate(list(map(np.asarray, blocks))), expected)


def test_a_region_outside_the_view_is_refused(path):
    with pytest.raises(LogcovError, match="reaches outside"):
        blocks_of([Clip(path, crop=(90, 0, 10, 10))], Lens(lends=True))
