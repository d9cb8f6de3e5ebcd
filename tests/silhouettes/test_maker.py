import tracemalloc

import numpy as np
import pytest

import logcov
from logcov import LogcovError, demo, video
from logcov.actors.masks import MaskMaker
from logcov.actors.scene import median_picture
from logcov.video.blocks import Gap
from logcov.video.frames import Frames

SCENE = demo.draw_scene(1)


def film(*script, **options):
    """The footage and the true masks."""
    return [np.stack(list(demo.draw_recording(script, 1, masks=m, **options))) for m in (0, 1)]


def empty(seconds, noise=3):
    grain = np.random.default_rng(0).normal(0, noise, (round(25 * seconds), *SCENE.shape))
    return (SCENE + grain).clip(0, 255).astype(np.uint8)


def feed(maker, frames, first=0, block=1):
    for i in range(0, len(frames), block):
        times = (first + np.arange(i, min(i + block, len(frames)))) / 25
        yield from maker.push(Frames(frames[i : i + block], times, times[-1] + 0.04))


def made(frames, background=None, block=1):
    """Return a mask for each frame, and which frames lie in a gap."""
    maker, masks, blind = MaskMaker(background), [], []
    for part in [*feed(maker, frames, block=block), *maker.close()]:
        is_gap = isinstance(part, Gap)
        assert (part.start if is_gap else part.times[0]) == pytest.approx(len(masks) / 25)
        count = round(25 * part.end) - len(masks)
        masks += list(np.zeros((count, *frames.shape[1:3]), bool) if is_gap else part.pixels != 0)
        blind += [is_gap] * count
    assert len(masks) == len(blind) == len(frames)
    return np.array(masks), np.array(blind)


def masks_of(frames, background=None, block=1):
    masks, blind = made(frames, background, block)
    assert not blind.any()
    return masks


def dimmed(pixels, gain, black, noise):
    grain = np.random.default_rng(0).normal(0, noise, (*pixels.shape[:-1], 1))
    return np.rint(pixels * gain + black + grain).clip(0, 255).astype(np.uint8)


def overlap(ours, truth):
    """Intersection over union, for each frame."""
    return (ours & truth).sum((1, 2)) / (ours | truth).sum((1, 2))


WALK, WALK_MASKS = film(("walk", 2))
WAVE, WAVE_MASKS = film(("wave-left", 2))


@pytest.mark.parametrize("count", [1, 2, 5, 15])
def test_the_median_is_numpys(count):
    frames = np.random.default_rng(count).integers(0, 256, (count, 6, 7, 3), np.uint8)
    assert np.array_equal(median_picture(list(frames)), np.sort(frames, axis=0)[count // 2])


@pytest.mark.parametrize(
    "footage",
    [
        WALK,
        WALK // 4 + 100,
        film(("walk", 2), noise=6)[0],
        (WALK * np.linspace(1, 0.6, 50)[:, None, None, None]).astype(np.uint8),
    ],
    ids=["clean", "faint", "noisy", "dimming"],
)
def test_a_walker_needs_no_picture(footage):
    assert overlap(masks_of(footage), WALK_MASKS).mean() > 0.8


@pytest.mark.parametrize("levels", [(0.12, 3, 1.5), (0.06, 2, 0.5), (0.12, 150, 1.5)], ids=str)
def test_dark_and_hazy_footage(levels):
    scene = dimmed(SCENE, *levels[:2], 0)
    assert overlap(masks_of(dimmed(WALK, *levels)), WALK_MASKS).mean() > 0.7
    assert overlap(masks_of(dimmed(WAVE, *levels), scene), WAVE_MASKS).mean() > 0.7
    for background in (None, scene):
        assert not masks_of(dimmed(empty(2), *levels), background).any()


def test_blocks_do_not_matter():
    assert np.array_equal(masks_of(WALK), masks_of(WALK, block=17))


def test_a_camera_may_reuse_its_buffer():
    maker, buffer, blocks = MaskMaker(), np.empty_like(WALK[:1]), []
    for i, frame in enumerate(WALK):
        buffer[0] = frame
        blocks += feed(maker, buffer, first=i)
    masks = np.concatenate([block.pixels for block in blocks + maker.close()])
    assert np.array_equal(masks, masks_of(WALK))


@pytest.mark.parametrize("action", ["wave-left", "jump", "sit-down"])
def test_an_actor_who_stays_in_place_is_named(action):
    with pytest.raises(LogcovError, match=r"array.*stays in place.*background"):
        logcov.describe(demo.draw_clip(action, 1), features="silhouette")


def test_a_moving_camera_is_not_taken_for_an_empty_scene():
    wall = np.random.default_rng(0).integers(0, 256, (60, 200, 3), np.uint8)
    with pytest.raises(LogcovError, match="camera moves"):
        masks_of(np.stack([wall[:, i : i + 80] for i in range(50)]))


def test_a_picture_gives_an_actor_in_place_at_once():
    (first,) = feed(MaskMaker(SCENE), WAVE[:1])
    assert overlap(first.pixels != 0, WAVE_MASKS[:1]) > 0.8
    made = logcov.describe(WAVE, features="silhouette", background=SCENE)
    assert np.array_equal(made.covariances, logcov.describe(masks_of(WAVE, SCENE)).covariances)


@pytest.mark.parametrize("background", [None, SCENE], ids=["learnt", "given"])
@pytest.mark.parametrize("noise", [0, 8])
def test_an_empty_scene_has_no_silhouette(background, noise):
    assert not masks_of(empty(2.5, noise), background).any()


def test_an_empty_scene_is_not_held_back():
    assert sum(len(block.times) for block in feed(MaskMaker(), empty(4))) >= 100 - 1.5 * 25


def test_an_actor_who_walks_in_and_pauses_is_kept_whole():
    footage, truth = film(("walk", 2), ("still", 14), ("wave-left", 2))
    masks = masks_of(np.concatenate([empty(2), footage]))
    assert not masks[:50].any()
    assert overlap(masks[50:], truth).min() > 0.75


def test_a_stream_outlives_an_actor_who_starts_in_place():
    footage, truth = film(("wave-left", 12), ("walk", 8))
    masks, blind = made(footage)
    assert blind[:25].all()
    assert np.array_equal(blind, ~masks.any(axis=(1, 2)))
    assert overlap(masks[-200:], truth[-200:]).mean() > 0.8


def test_a_thing_left_behind_is_not_part_of_the_actor():
    footage, truth = film(("wave-left", 4))
    footage[:, 90:115, 2:22] = 30
    masks = masks_of(footage, SCENE)
    assert masks[0, 100, 10]
    assert overlap(masks[60:], truth[60:]).min() > 0.8


def test_a_thing_left_behind_becomes_scenery():
    frame = SCENE.copy()
    frame[90:115, 2:22] = 30
    times = np.arange(130.0)
    (masks,) = MaskMaker(SCENE).push(Frames(np.stack([frame] * 130), times, 130))
    assert masks.pixels.any(axis=(1, 2)).tolist() == [True] * 121 + [False] * 9


def test_the_scene_is_found_again_after_the_camera_is_moved():
    footage, truth = film(("walk", 7))
    footage[50:, :, :, 0] //= 3
    masks, blind = made(footage)
    assert blind[50:100].all() and not blind[:50].any()
    assert overlap(masks[110:], truth[110:]).mean() > 0.75


@pytest.mark.parametrize("seconds", [1, 3])
def test_a_picture_of_another_scene_is_refused(seconds):
    other = np.random.default_rng(0).integers(0, 256, SCENE.shape, np.uint8)
    with pytest.raises(LogcovError, match="does not show the scene"):
        masks_of(empty(seconds), other)


def test_a_picture_of_another_size_is_refused():
    with pytest.raises(LogcovError, match="differ in size"):
        masks_of(WALK, SCENE[:100])


@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (300, 2)])
def test_slivers_are_ordinary_input(shape):
    assert not masks_of(np.full((30, *shape, 3), 90, np.uint8)).any()


def test_memory_is_bounded_while_nobody_travels():
    maker = MaskMaker()
    tracemalloc.start()
    for first in range(0, 1500, 50):
        list(feed(maker, WAVE, first, block=50))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 400 * WAVE[0].nbytes


def test_real_footage_matches_its_published_masks(data, baseline):
    for truth, label, person in baseline.weizmann_masks():
        if person == "daria" and label in ("walk", "run", "skip", "side", "jump"):
            path = data / f"weizmann/videos/{label}/daria_{label}.avi"
            footage = np.concatenate([block.pixels for block in logcov.video.read(path, "colour")])
            assert overlap(masks_of(footage)[: len(truth)], truth).mean() > 0.85


@pytest.mark.parametrize("slope", [0, 12])
def test_a_depth_picture_is_matched_to_the_grey_curve_of_its_clip(slope):
    room = 3000 + slope * np.indices(WAVE_MASKS.shape[1:])[0]
    grain = np.random.default_rng(0).normal(0, 8, WAVE_MASKS.shape)
    depth = (np.where(WAVE_MASKS, 1500, room) + grain).astype("u2")
    frames = np.concatenate([block.pixels for block in video.read(depth, "colour")])
    picture = video.read_picture((room - grain[0]).astype("u2"), "colour")
    assert overlap(masks_of(frames, picture), WAVE_MASKS).min() > 0.9
