import numpy as np
import pytest

import logcov
from clip_sets import assert_same_segments, clip, filmed
from logcov import Clip, LogcovError, Settings, describe
from logcov.segments.describer import Describer
from logcov.segments.segments import join
from logcov.video import Frames


def test_segments_start_every_step():
    segments = describe(clip("walk", 0))
    assert segments.covariances.shape == (6, 13, 13)
    assert segments.means.shape == (6, 13)
    assert segments.start.tolist() == [0, 0.16, 0.32, 0.48, 0.64, 0.8]
    assert segments.end.tolist() == [0.32, 0.48, 0.64, 0.8, 0.96, 1.12]
    assert segments.span == pytest.approx((0, 1.2))


def test_counts_are_the_foreground_pixels():
    masks = clip("jump", 0)
    segments = describe(masks, segment=0.4, step=0.2)
    assert segments.counts.tolist() == [masks[t : t + 10].sum() for t in range(0, 21, 5)]


def test_a_stretch_keeps_the_times_of_its_file():
    masks = clip("walk", 0)
    stretch, cut = describe(Clip(masks, 0.2, 1.0)), describe(masks[5:25])
    np.testing.assert_allclose(stretch.start, cut.start + 0.2)
    np.testing.assert_array_equal(stretch.covariances, cut.covariances)


def test_a_crop_equals_cutting_the_array_and_a_clips_own_wins():
    masks = clip("jump", 0)
    cut = describe(masks[:, 10:60, 20:80])
    assert_same_segments(describe(masks, crop=(20, 10, 60, 50)), cut)
    assert_same_segments(describe(Clip(masks, crop=(20, 10, 60, 50)), crop=(0, 0, 9, 9)), cut)


def test_footage_gets_flow(tmp_path):
    segments = describe(filmed(tmp_path / "walk.mp4", ["walk"]))
    assert (segments.descriptor.features, segments.descriptor.kind) == ("flow", "footage")
    assert segments.covariances.shape == (6, 12, 12)
    assert segments.means[:, 4].min() > 0.2  # u: the figure walks to the right


def test_flow_of_masks_does_not_depend_on_the_foregrounds_value():
    masks = clip("walk", 0)
    for level in (1, 255):
        assert_same_segments(describe(masks * np.uint8(level), "flow"), describe(masks, "flow"))


@pytest.mark.parametrize(("features", "frames"), [("silhouette", 8), ("flow", 10)])
def test_the_shortest_clip_has_one_segment(features, frames):
    source = clip("walk", 0, masks=features == "silhouette")
    assert len(describe(source[:frames], features)) == 1
    with pytest.raises(LogcovError, match=f"too short.* needs {frames / 25:.2f} s"):
        describe(source[: frames - 1], features)


@pytest.mark.parametrize(("features", "size"), [("silhouette", 13), ("flow", 12)])
def test_nothing_moving_gives_no_segments(features, size):
    assert describe(np.zeros((20, 40, 40), np.uint8), features).covariances.shape == (0, size, size)


@pytest.mark.parametrize("features", ["silhouette", "flow", "motion"])
def test_a_frame_at_a_time_equals_the_whole_array(features):
    masks = clip("jump", 1)
    whole = describe(masks, features)
    describer, parts = Describer(Clip(masks), None, Settings(), whole.descriptor), []
    for t, mask in enumerate(masks.view(np.uint8)):
        describer.push(Frames(mask[None], np.array([t / 25]), (t + 1) / 25))
        (piece,) = describer.drain()
        parts.append(piece.segments)
        assert len(join(parts)) >= (whole.start < piece.settled - 1e-9).sum()
    streamed = join([*parts, describer.finish()])
    np.testing.assert_array_equal(streamed.start, whole.start)
    np.testing.assert_allclose(streamed.covariances, whole.covariances, rtol=1e-9, atol=1e-12)


def test_segments_select_like_rows():
    segments = describe(clip("walk", 0))
    assert segments[-1].start.tolist() == [0.8]
    assert segments[segments.start > 0.5].start.tolist() == [0.64, 0.8]
    assert_same_segments(join([segments[:2], segments[2:]]), segments)
    assert len(list(segments)) == 6


def test_segments_are_a_source_for_the_settings_that_made_them():
    segments = describe(clip("walk", 0), segment=0.4)
    assert describe(segments) is segments
    with pytest.raises(LogcovError, match=r"silhouette features .* of 0\.4 s"):
        describe(segments, segment=0.32)


def test_every_public_name_resolves():
    assert all(getattr(logcov, name) is not None for name in logcov.__all__)
    assert set(logcov.__all__) <= set(dir(logcov))
    assert not hasattr(logcov, "Recogniser")
