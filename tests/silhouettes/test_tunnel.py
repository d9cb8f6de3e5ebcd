import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import logcov
from logcov import _core, demo

WALK = demo.draw_clip("walk", 1, masks=True)


def gap(ours, theirs):
    """The largest difference, in units of the root of Cii * Cjj."""
    assert ours.shape == theirs.shape
    spread = np.sqrt(np.einsum("nii->ni", theirs))
    return np.max(np.abs(ours - theirs) / (spread[:, :, None] * spread[:, None]))


def describe(source, **options):
    return logcov.describe(source, features="silhouette", **options)


def sliding_box(fps, seconds=1.2):
    """A box that moves two pixels a tick."""
    masks = np.zeros((round(seconds * fps), 30, 100), bool)
    for i, mask in enumerate(masks):
        mask[5:25, round(50 * i / fps) :][:, :12] = True
    return logcov.Clip(masks, fps=fps)


def test_real_masks_agree_with_the_baseline(baseline):
    for masks, _, _ in baseline.weizmann_masks()[::7]:
        assert gap(describe(masks).covariances, baseline.silhouette_covariances(masks)) < 1e-9


@pytest.mark.parametrize(("length", "step"), [(8, 4), (20, 3), (3, 5)])
def test_any_grid_agrees_with_the_baseline(baseline, vector_path, length, step):
    ours = describe(WALK, segment=length / 25, step=step / 25).covariances
    assert gap(ours, baseline.silhouette_covariances(WALK, length, step)) < 1e-9


def test_pixels_that_outlast_the_longest_segments_agree_with_the_baseline(baseline, vector_path):
    masks = np.random.default_rng(0).random((500, 5, 20)) < 0.6
    masks[:, 1:3, 4:9] = True
    ours = describe(masks, segment=10, step=5, n_jobs=1).covariances
    assert gap(ours, baseline.silhouette_covariances(masks, 250, 125)) < 1e-9


def test_the_place_in_the_view_changes_only_the_mean():
    here, there = describe(WALK), describe(np.pad(WALK, ((0, 0), (70, 0), (900, 3))))
    assert gap(there.covariances, here.covariances) < 1e-9
    moved = (there.means - here.means) * np.sqrt(here.counts)[:, None]
    np.testing.assert_allclose(moved, np.tile([900, 70] + [0] * 11, (len(here), 1)), atol=1e-9)


def test_twice_the_size_is_nearly_the_same():
    large = WALK.repeat(2, axis=1).repeat(2, axis=2)
    assert gap(describe(large).covariances, describe(WALK).covariances) < 0.08


@pytest.mark.parametrize("fps", [30, 50, 60, 240])
def test_a_higher_rate_gives_each_tick_its_own_mask(fps):
    fast = WALK[np.rint(np.arange(2 * fps) * 25 / fps).astype(int).clip(max=49)]
    assert np.array_equal(
        describe(logcov.Clip(fast, fps=fps)).covariances, describe(WALK).covariances
    )


@pytest.mark.parametrize("fps", [5, 10, 12.5])
def test_a_lower_rate_keeps_steady_travel_steady(fps):
    slow, usual = describe(sliding_box(fps)), describe(sliding_box(25))
    assert np.array_equal(slow.start, usual.start)
    # The last mask has no successor to move towards.
    assert gap(slow.covariances[:-1], usual.covariances[:-1]) < 1e-9


def test_a_silhouette_that_is_replaced_by_another_does_not_slide_to_it():
    masks = np.zeros((2, 30, 200), bool)
    masks[0, 5:25, :10] = masks[1, 5:25, -10:] = True
    held = masks[[0, 0, 0, 1, 1, 1, 1, 1, 1, 1]]
    assert np.array_equal(
        describe(logcov.Clip(masks, fps=5)).covariances, describe(held).covariances
    )


def test_centring_takes_out_the_travel():
    moving = sliding_box(25).source
    standing = np.broadcast_to(moving[0], moving.shape)
    assert gap(describe(moving, centre=True).covariances, describe(standing).covariances) < 1e-9


@pytest.mark.parametrize("centre", [False, True])
def test_change_is_zero_only_for_an_unchanging_silhouette(centre):
    moving = sliding_box(25).source
    assert not describe(np.broadcast_to(moving[0], moving.shape), centre=centre).changes.any()
    assert describe(moving, centre=centre).changes.min() > 0.3


def test_segments_of_fifty_pixels_are_left_out():
    masks = np.zeros((16, 60, 60), bool)
    masks[0, 0, :50] = masks[15, 0, :51] = True
    assert describe(masks).start.tolist() == [0.32]


@given(
    st.lists(st.sampled_from([0.001, 0.02, 0.04, 0.05, 0.3, 7.0]), min_size=50, max_size=50),
    st.lists(st.integers(0, 50), max_size=8),
    st.integers(2, 12),
    st.integers(1, 14),
)
def test_blocks_do_not_matter_at_any_timing(intervals, cuts, length, step):
    times, pixels = np.cumsum(intervals), WALK.view(np.uint8)

    def run(cuts):
        describer, parts, settled = _core.silhouette.Describer(length, step, False), [], 0
        for block in zip(np.split(pixels, cuts), np.split(times, cuts), strict=True):
            before, settled = settled, describer.push(*block, 2)
            parts += describer.take(np.inf)
            assert all(before <= start < settled for start in parts[-1][0])
        describer.close(times[-1] + 0.04)
        parts += describer.take(np.inf)
        return [np.concatenate(field) for field in zip(*parts, strict=True)]

    for whole, in_blocks in zip(run([]), run(sorted(cuts)), strict=True):
        assert np.array_equal(whole, in_blocks)
