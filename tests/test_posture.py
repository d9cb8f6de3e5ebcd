"""The figure, and its posture and travel, against drawn bodies whose shape and motion are known."""

import cv2
import numpy as np
import pytest

from logcov import Clip, Recognizer, Settings, Tracks, _core
from logcov.actors.tracks import Samples
from logcov.features.blocks import Block, BlockDescriber
from logcov.features.figure import POSTURE, TRAVEL
from logcov.features.motion import MOTION
from logcov.segments.wiring import describe_file
from logcov.video.frames import Frames

WIDTH, HEIGHT = 128, 96
ASPECT, TILT = 4, 5
VX, VY, SPEED, TURN, STRETCH, GROWTH, NEARNESS, BEARING_X, BEARING_Y, ASIDE, BELOW = range(11)
UPRIGHT = np.pi / 2


def body(x, y=48.0, angle=UPRIGHT, length=40.0, limb=False):
    """How much of each pixel an egg covers. Its blunt end points at `angle`."""
    rows, columns = np.mgrid[:HEIGHT, :WIDTH]
    place = (columns - x + 1j * (rows - y)) * np.exp(-1j * angle) / (length / 2)
    outside = np.hypot(place.real, place.imag / (0.3 + 0.15 * place.real.clip(-1, 1))) - 1
    if limb:
        outside = np.minimum(
            outside, np.hypot((place.real - 0.3) / 0.2, (place.imag - 0.5) / 0.5) - 1
        )
    return (0.5 - outside * length / 8).clip(0, 1)


def floor(seed=0, texture=6):
    noise = cv2.GaussianBlur(np.random.default_rng(seed).normal(size=(HEIGHT, WIDTH)), (0, 0), 1.5)
    return 140 + texture * noise / noise.std()


def cluttered():
    """Four objects stand out as much as the actor does."""
    objects = (24, 14, 0, 30), (20, 82, 0.3, 30), (108, 18, UPRIGHT, 24), (100, 82, 0, 30)
    return floor() - 100 * sum(body(*each) for each in objects)


def film(covers, scene=None, coat=40, noise=1.0):
    covers, scene = np.array(covers), floor() if scene is None else scene
    frames = scene + covers * (coat - scene)
    frames += np.random.default_rng(1).normal(0, noise, frames.shape)
    return np.rint(frames).clip(0, 255).astype(np.uint8)


def walk(count=20, speed=2.0, **shape):
    return [body(30 + speed * i, **shape) for i in range(count)]


def described(frames, top=False, sets=(POSTURE, TRAVEL), cuts=(), fps=25):
    describer = BlockDescriber(sets, 8, 4, False, top)
    times, parts = np.arange(len(frames)) / fps, []
    for rows in np.split(np.arange(len(frames)), cuts):
        describer.push(Frames(frames[rows], times[rows], times[rows[-1]] + 1 / fps), 1)
        parts.append(describer.drain())
    describer.close(len(frames) / fps)
    ticks, blocks = zip(*parts, describer.drain(), strict=True)
    joined = [zip(*(each[features.name] for each in blocks), strict=True) for features in sets]
    return np.concatenate(ticks), *(Block(*map(np.concatenate, arrays)) for arrays in joined)


def posture(frames, top=False):
    return described(frames, top)[1].means[-1]


def last_figure(frames):
    finder = _core.figure.Finder()
    return [finder.find(frame[None], 0.08) for frame in frames[::2]][-1] > 0.5


def overlap(figure, cover):
    return (figure & (cover > 0.5)).sum() / (figure | (cover > 0.5)).sum()


def from_clip(clip):
    return describe_file([clip], Settings(), None, 1)[0]


def test_a_still_actor_has_a_posture_and_an_empty_scene_has_none():
    _, motion, still, travel = described(film([body(60)] * 20), sets=(MOTION, POSTURE, TRAVEL))
    assert motion.counts.tolist() == [0, 0, 0]
    np.testing.assert_allclose(still.counts, 8 * body(60).sum(), rtol=0.15)
    assert np.abs(travel.means).max() < 0.15
    for scene in (floor(), floor(texture=0), floor(texture=20), cluttered()):
        assert not len(described(film([0 * body(0)] * 20, scene))[0])


@pytest.mark.parametrize("count", range(9, 19))
def test_a_moving_actor_has_the_same_segments_in_each_block(count):
    _, *blocks = described(film(walk(count)), sets=(MOTION, POSTURE, TRAVEL))
    assert [np.count_nonzero(each.counts) for each in blocks] == [(count - 6) // 4] * 3


def test_the_means_show_aspect_and_tilt():
    upright, lying, tilted = (posture(film([body(60, angle=a)] * 10)) for a in (UPRIGHT, 0, 0.8))
    assert upright[ASPECT] < -0.5 < 0.5 < lying[ASPECT]
    assert max(abs(upright[TILT]), abs(lying[TILT]), abs(tilted[ASPECT])) < 0.05
    assert tilted[TILT] > 0.5


@pytest.mark.parametrize(
    "change",
    [
        lambda: film([body(60, limb=True)] * 10, coat=240),
        lambda: film([body(60, limb=True)] * 10, floor(seed=5, texture=3) - 30),
        lambda: film([body(60, limb=True)] * 10) // 2,
        lambda: film([body(41.3, 52.6, limb=True)] * 10),
        lambda: film([body(60, length=64, limb=True)] * 10),
    ],
    ids=["coat", "scene", "light", "place", "size"],
)
def test_posture_changes_far_less_with_the_circumstances_than_with_a_limb(change):
    usual, without = (posture(film([body(60, limb=limb)] * 10)) for limb in (True, False))
    assert np.linalg.norm(posture(change()) - usual) < np.linalg.norm(without - usual) / 3


@pytest.mark.parametrize("top", [False, True])
def test_a_mirror_only_changes_signs(top):
    frames = film([body(40 + 2 * i, 40 + i / 2, 0.5 + i / 30, limb=True) for i in range(20)])
    plain, mirrored = (described(each, top)[1:] for each in (frames, frames[:, :, ::-1].copy()))
    for features, ours, theirs in zip((POSTURE, TRAVEL), plain, mirrored, strict=True):
        M = features.mirror()
        np.testing.assert_allclose(theirs.means, ours.means @ M, atol=0.02)
        np.testing.assert_allclose(theirs.covariances, M @ ours.covariances @ M, atol=0.02)
        assert np.abs(ours.means - ours.means @ M).max() > 0.04


@pytest.mark.parametrize("angle", [1.0, 2.5, 4.0])
def test_from_the_top_the_heading_does_not_matter(angle):
    def going(a):
        path = (64 + 48j + np.exp(1j * a) * (np.arange(22) - 11)).tolist()
        return described(film([body(z.real, z.imag, a, limb=True) for z in path]), True)[1:]

    for ours, theirs in zip(going(0), going(angle), strict=True):
        np.testing.assert_allclose(ours.means[-1], theirs.means[-1], atol=0.12)
    assert going(angle)[1].means[0, VY] < -1.5  # It goes forwards, which is up.


@pytest.mark.parametrize(
    ("speed", "length", "fps"), [(0.2, 40, 25), (1, 40, 25), (4, 60, 25), (1, 40, 60), (4, 40, 5)]
)
def test_speed_is_in_body_lengths_a_second(speed, length, fps):
    travel = described(film(walk(20 + fps // 3, speed, length=length)[: int(80 / speed)]), fps=fps)[
        2
    ]
    # The length is that of a rod with the spread of the body's fully covered pixels.
    rod = np.sqrt(12) * np.nonzero(body(60, length=length) > 0.7)[0].std()
    expected = speed * fps / rod
    np.testing.assert_allclose(0.15 * np.sinh(travel.means[1:, [VX, SPEED]]), expected, rtol=0.1)


def test_repeated_frames_do_not_change_the_speed():
    frames = film(walk(30))
    plain, jerky = (described(each)[2] for each in (frames, frames[np.arange(30) // 4 * 4]))
    np.testing.assert_allclose(jerky.means[:, SPEED], plain.means[:, SPEED], atol=0.05)


def test_rocking_is_no_headway_and_a_limb_is_no_travel():
    rocking = described(film([body(60 + 2 * (i // 2 % 2)) for i in range(20)]))[2]
    assert rocking.means[:, SPEED].max() < 0.3
    assert rocking.variances[:, VX].min() > 2
    reaching = described(film([body(60, limb=i > 4) for i in range(10)]))[2]
    assert reaching.means[0, SPEED] < 0.3


@pytest.mark.parametrize("down", [1, -1])
def test_a_limb_that_moves_is_placed_on_the_body(down):
    """It lies towards the blunt end, and reaches out by half of the body's length."""
    waving = [body(60, angle=down * UPRIGHT, limb=i // 2 % 2) for i in range(20)]
    aside, below = described(film(waving))[2].means[1:, [ASIDE, BELOW]].mean(axis=0)
    assert 0.1 < aside < 0.5
    assert 0.02 < down * below < 0.2
    assert np.abs(described(film([body(60)] * 20))[2].means[:, [ASIDE, BELOW]]).max() < 0.01


def test_a_fall_goes_down_turns_and_loses_height():
    fall = [body(60, 40 + 2 * i, UPRIGHT + i / 10) for i in range(10)]
    (means,) = described(film(fall))[2].means
    assert min(means[VY], means[TURN], -means[GROWTH]) > 1


def test_pushes_and_other_blocks_change_nothing():
    frames = film(walk(30))
    _, whole, travel = described(frames)
    for cuts in ([1, 2, 9, 10, 23], range(1, 30)):
        np.testing.assert_equal(described(frames, cuts=list(cuts))[1:], (whole, travel))
    np.testing.assert_equal(described(frames, sets=(POSTURE,))[1], whole)
    np.testing.assert_equal(described(frames, sets=(TRAVEL,))[1], travel)


def test_an_actor_that_stops_in_clutter_stays_for_minutes_while_the_light_fades():
    arriving = film([body(x) for x in range(-10, 62, 3)], cluttered())
    finder, resting = _core.figure.Finder(), film([body(60)] * 7, cluttered())
    for frame in arriving:
        finder.find(frame[None], 0.08)
    for i, light in enumerate(np.linspace(1, 0.6, 600)):
        figure = finder.find((resting[i % 7] * light).astype(np.uint8)[None], 0.3)
    assert overlap(figure > 0.5, body(60)) > 0.8


def test_an_actor_that_leaves_is_gone_and_so_is_its_ghost():
    path = [body(x) for x in range(60, 150, 2)]
    for scene in (floor(), cluttered()):
        frames = film(path + [path[-1]] * 6, scene)
        assert overlap(last_figure(frames[:11]), path[10]) > 0.7
        assert not last_figure(frames).any()


def test_cuts_between_scenes_are_followed():
    scenes = [np.roll(floor(texture=8), shift, 1) for shift in (0, 3, 40, 0)]
    covers = [body(40), 0 * body(0), body(80, angle=0), body(50)]
    frames = np.concatenate([film([c] * 10, s) for c, s in zip(covers, scenes, strict=True)])
    assert not last_figure(frames[:20]).any()
    for part in (0, 2, 3):
        assert overlap(last_figure(frames[: 10 * part + 10]), covers[part]) > 0.7


def test_a_panning_camera_is_no_travel():
    wide = film([body(64)] * 20, floor(texture=12), coat=0)
    frames = np.stack([frame[:, i : i + 100] for i, frame in enumerate(wide)])
    travel = described(frames)[2]
    assert len(travel.means) == 3
    assert travel.means[:, SPEED].max() < 0.5  # With the pan it would be 2.3.


def test_a_still_stretch_finds_its_actor_by_the_rest_of_the_recording():
    leaving = [body(x, length=28) for x in range(50, 150, 4)]
    frames = film(leaving[:1] * 75 + leaving + [leaving[-1]] * 25, cluttered())
    assert not len(from_clip(Clip(frames[:25])))
    resting = from_clip(Clip(frames, start=0.4, end=1.4))
    np.testing.assert_allclose(
        resting.blocks["posture"].means[0], posture(film(leaving[:1] * 10)), atol=0.06
    )
    assert not len(from_clip(Clip(frames, start=4.0)))


def test_tracks_give_each_actor_its_own_posture_and_company():
    frames = film([body(50) + body(80, angle=0)] * 10, cluttered())
    boxes = {"upright": (42, 28, 16, 40), "lying": (60, 40, 40, 16)}
    tracks = Tracks({k: Samples(np.arange(10) / 25, np.tile(b, (10, 1))) for k, b in boxes.items()})
    for actor, side in (("upright", 1), ("lying", -1)):
        blocks = from_clip(Clip(frames, actor=actor, tracks=tracks)).blocks
        assert -side * blocks["posture"].means[0, ASPECT] > 0.5
        nearness, *bearing = blocks["travel"].means[0, NEARNESS:ASIDE]
        np.testing.assert_allclose(bearing, [side * nearness, 0], atol=0.01)
        assert 0.35 < nearness < 0.6


def test_classes_that_each_had_their_own_scene_and_coat_are_known_when_these_are_swapped():
    looks = {"scene": floor(1, 8) + 30, "coat": 40}, {"scene": floor(2, 3) - 60, "coat": 220}

    def clips(order, lengths):
        poses = zip((UPRIGHT, 0.2), order, strict=True)
        return [
            film([body(60, angle=a, length=n)] * 14, **look) for a, look in poses for n in lengths
        ]

    model = Recognizer(n_jobs=1).fit(clips(looks, (34, 40, 46)), ["up"] * 3 + ["down"] * 3)
    assert model.predict(clips(looks[::-1], [43])).tolist() == ["up", "down"]


def test_only_the_default_classifier_on_motion_gets_the_blocks():
    assert Settings().descriptor("footage").sets == [MOTION, POSTURE, TRAVEL]
    for options in ({"thesis": True}, {"classifier": "sparse"}, {"metric": "riemann"}):
        assert Settings(features="motion", **options).descriptor("footage").sets == [MOTION]
    assert len(Settings().descriptor("masks").sets) == 1
