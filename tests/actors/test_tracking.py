"""`track` on drawn animals, whose true positions are known."""

import cv2
import numpy as np
import pytest

from actors.films import FPS, errors, film, floor, line, times, wander, with_noise
from logcov import Clip, LogcovError, video
from logcov.actors.tracking import track
from logcov.actors.whereabouts import AWAY, DOUBTFUL, LOST, SEEN

pytestmark = pytest.mark.filterwarnings("ignore:.*taken for each other")

TWO = wander(2, 150, apart=40)
FADING = np.linspace(1, 0.3, len(TWO))[:, None, None]
TEXTURE = floor(texture=15)


def followed(frames, paths, **options):
    tracks = track(frames.astype(np.uint8), n_jobs=1, **options)
    assert len(tracks.actors) == paths.shape[1]
    return tracks.at(times(paths))


def with_clock(frames):
    frames = np.pad(frames, ((0, 0), (0, 16), (0, 0)))
    for i, frame in enumerate(frames):
        cv2.putText(frame, f"{i * 37:05}", (2, 164), cv2.FONT_HERSHEY_SIMPLEX, 0.45, 255)
    return frames


def with_droppings(frames):
    for i in range(6):
        frames[10 * i + 5 :, 20 + i * 20 : 23 + i * 20, 30 + i * 25 : 33 + i * 25] = 50
    return frames


FOOTAGE = {
    "dark": lambda: film(TWO),
    "light": lambda: 255 - film(TWO),
    "one of each": lambda: film(TWO, floor(level=128), shades=[30, 230]),
    "black and grey": lambda: film(TWO, shades=[20, 105]),
    "faint": lambda: with_noise(film(TWO, shades=150), 2),
    "noisy": lambda: with_noise(film(TWO), 20),
    "on gravel": lambda: with_noise(film(TWO, floor(texture=35)), 2),
    "tiny": lambda: with_noise(film(TWO, lengths=4), 2),
    "large and small": lambda: film(TWO, lengths=[30, 7]),
    "dimming": lambda: film(TWO) * FADING,
    "brightening": lambda: film(TWO, TEXTURE) * FADING[::-1],
    "dimming on one side": lambda: film(TWO, TEXTURE) * (1 - (1 - FADING) * np.linspace(0, 1, 200)),
    "a lamp switched off": lambda: film(TWO, TEXTURE) * np.where(FADING > 0.6, 1, 0.5),
    "with shadows": lambda: np.minimum(film(TWO), film(TWO + 6, shades=135)),
    "with droppings": lambda: with_droppings(film(TWO)),
    "with a clock": lambda: with_clock(film(TWO)),
    "masks of 0 and 1": lambda: film(TWO) < 100,
}


@pytest.mark.parametrize("kind", FOOTAGE)
def test_two_animals_are_counted_and_followed(kind):
    seen = followed(FOOTAGE[kind](), TWO)
    assert (seen.states == SEEN).all()
    assert errors(seen.boxes, TWO).max() < 6


@pytest.mark.parametrize("number", [1, 5, 20])
def test_a_group_is_counted_and_every_swap_is_doubted(number):
    paths = wander(number, 120, view=(400, 300), speed=2)
    seen = followed(film(paths, floor((400, 300))), paths)
    centres = seen.boxes[..., :2] + seen.boxes[..., 2:] / 2
    distances = np.linalg.norm(centres[:, :, None] - paths[:, None], axis=3)
    assert distances.min(axis=1).max() < 10
    nearest = distances.argmin(axis=2)
    sure = (seen.states[1:] == SEEN) & (seen.states[:-1] == SEEN)
    assert (nearest[1:] == nearest[:-1])[sure].all()


RESTS = {
    "at first": np.r_[np.zeros(130, int), :20],
    "at last": np.r_[:20, np.full(130, 20)],
    "between": np.r_[:15, np.full(120, 15), 15:30],
}


@pytest.mark.parametrize("when", RESTS)
@pytest.mark.parametrize("company", [False, True])
def test_an_animal_that_mostly_rests_is_kept(when, company):
    paths = np.stack([TWO[RESTS[when], 0], TWO[:, 1]], axis=1)[:, : 1 + company]
    assert errors(followed(with_noise(film(paths, TEXTURE), 2), paths).boxes, paths).max() < 3


def test_a_rest_of_ten_minutes_in_changing_light_is_kept():
    paths = TWO[np.r_[:20, np.full(600, 20), 20:40], :1]
    light = 1 - np.linspace(0, 0.5, len(paths))[:, None, None] * np.linspace(1, 0, 200)
    frames = (film(paths, TEXTURE) * light).astype(np.uint8)
    seen = track(Clip(frames, fps=1), n_jobs=1).at(np.arange(len(paths)))
    assert errors(seen.boxes, paths).max() < 3


def test_an_animal_that_never_moves_is_found_by_its_likeness_to_the_other():
    paths = np.stack([TWO[np.zeros(150, int), 0], TWO[:, 1]], axis=1)
    assert errors(followed(film(paths), paths, actors=2).boxes, paths).max() < 3


def test_a_close_up_on_a_plain_floor_is_not_taken_for_a_moving_camera():
    paths = TWO[:60, :1]
    assert (followed(film(paths, lengths=80), paths).states == SEEN).all()


def test_the_box_of_one_who_waves_in_place_holds_the_body_and_the_arm():
    frames = np.repeat(TEXTURE[None], 60, axis=0)
    hands = [(round(100 + 30 * np.cos(a)), round(60 + 30 * np.sin(a))) for a in np.sin(range(60))]
    for frame, hand in zip(frames, hands, strict=True):
        cv2.rectangle(frame, (90, 45), (104, 120), 40, -1)
        cv2.line(frame, (100, 60), hand, 40, 4)
    boxes = track(frames, n_jobs=1).boxes("1", np.arange(60) / FPS)
    for frame, (x, y, width, height) in zip(frames, boxes.round().astype(int), strict=True):
        assert np.sum(frame[y : y + height, x : x + width] == 40) == np.sum(frame == 40)
        assert width * height < 2 * np.prod(cv2.boundingRect((frame == 40).view(np.uint8))[2:])


MEETINGS = {
    "crossing": (line((30, 30), (170, 120), 80), line((30, 120), (170, 30), 80)),
    "head on": (line((30, 75), (170, 75), 80), line((170, 77), (30, 77), 80)),
    "overtaking": (line((20, 75), (180, 75), 80), line((70, 77), (130, 77), 80)),
    "turning back": (
        np.r_[line((30, 75), (93, 75), 40), line((93, 75), (30, 85), 40)],
        np.r_[line((170, 75), (107, 75), 40), line((107, 75), (170, 65), 40)],
    ),
}


@pytest.mark.parametrize("kind", MEETINGS)
def test_names_hold_through_a_contact_whose_time_is_reported(kind):
    paths = np.concatenate(MEETINGS[kind], axis=1)
    with pytest.warns(UserWarning, match=r"taken for each other: 1 and 2 from \d"):
        tracks = track(film(paths), n_jobs=1)
    assert errors(tracks.at(times(paths)).boxes, paths).max() < 6
    ((start, end, actors),) = tracks.doubts
    assert 0.8 < start < 40 / FPS < end < 2.4 and actors == ("1", "2")


def test_one_who_leaves_is_away_and_one_who_hides_is_lost():
    paths = np.r_[line((-60, 70), (260, 70), 80), line((260, 90), (-60, 90), 80)]
    x, shown = paths[:, 0, 0], paths.copy()
    shown[110:120] = np.nan
    states = followed(film(shown), paths).states[:, 0]
    assert (states[(x < -10) | (x > 210)] == AWAY).all()
    assert (states[110:120] == LOST).all()
    assert (states[(x > 10) & (x < 190) & np.isfinite(shown[:, 0, 0])] == SEEN).all()


@pytest.mark.parametrize("cover", [np.s_[:, :], np.s_[5:145, 30:120]], ids=["dark", "a hand"])
def test_covered_animals_are_lost_and_come_back_in_doubt(cover):
    paths = np.concatenate([line((40, 40), (110, 40), 100), line((110, 110), (40, 110), 100)], 1)
    frames = film(paths, TEXTURE)
    frames[40:55, *cover] = 0
    seen = followed(frames, paths)
    assert (seen.states[40:55] == LOST).all() and (seen.states[55] == DOUBTFUL).all()
    assert errors(seen.boxes, paths)[np.r_[:40, 55:100]].max() < 3


def test_after_the_camera_is_knocked_the_animals_are_lost_until_the_scene_is_known_again():
    paths, shifts = wander(2, 300, apart=40), np.where(np.arange(300) < 160, 0, 9)
    wide = film(paths, floor((220, 170), texture=25))
    frames = np.stack(
        [each[s : s + 150, s : s + 200] for s, each in zip(shifts, wide, strict=True)]
    )
    paths = paths - shifts[:, None, None]
    seen = followed(frames, paths)
    assert (seen.states[160:180] == LOST).all() and (seen.states[-10:] == SEEN).all()
    centres = seen.boxes[..., :2] + seen.boxes[..., 2:] / 2
    assert np.nanmax(np.linalg.norm(centres[:, :, None] - paths[:, None], axis=3).min(axis=2)) < 6


def test_a_moving_camera_and_an_empty_scene_are_refused():
    wide = film(TWO, floor((300, 150), texture=25))
    with pytest.raises(LogcovError, match="the camera moves"):
        track(np.stack([each[:, i // 2 : i // 2 + 200] for i, each in enumerate(wide)]))
    with pytest.raises(LogcovError, match="no actor can be found"):
        track(with_noise(film(TWO * np.nan, TEXTURE), 5))


def test_a_view_of_one_row_is_refused():
    with pytest.raises(LogcovError, match="200x1 pixels is too small"):
        track(film(TWO[:5]), crop=(0, 0, 200, 1))


def test_arenas_give_boxes_in_the_whole_view_and_an_empty_one_is_lost():
    ends = [((30, 45), (90, 45)), ((170, 45), (120, 50)), ((80, 105), (30, 110))]
    paths = np.concatenate([line(*each, 60) for each in ends], axis=1)
    tracks = track(with_noise(film(paths), 2), arenas="2x2", crop=(10, 20, 180, 110), n_jobs=1)
    seen = tracks.at(times(paths))
    assert tracks.arenas["4"] == (100, 75, 90, 55)
    assert np.abs(seen.boxes[:, :3, :2] + seen.boxes[:, :3, 2:] / 2 - paths).max() < 2
    assert (seen.states[:, 3] == LOST).all()


def test_a_stretch_of_a_file_is_tracked_with_what_the_whole_shows(tmp_path):
    paths = TWO[RESTS["at first"], :1]
    video.write_video(tmp_path / "rest.mp4", film(paths, TEXTURE), FPS)
    reached = []
    tracks = track(Clip(tmp_path / "rest.mp4", 1, 2), n_jobs=1, progress=reached.append)
    seen = tracks.at(times(paths))
    assert errors(seen.boxes[25:50], paths[25:50]).max() < 3
    assert (np.delete(seen.states, np.s_[25:50]) == LOST).all()
    assert reached[-1] == pytest.approx(2)


@pytest.mark.filterwarnings("ignore:.*states no frame rate")
def test_tracking_goes_on_past_spoilt_frames(tmp_path):
    for i, frame in enumerate(film(TWO[:60])):
        cv2.imwrite(str(tmp_path / f"{i:02}.png"), frame)
    (tmp_path / "30.png").write_bytes((tmp_path / "30.png").read_bytes()[:60])
    with pytest.warns(UserWarning, match=r"nothing can be seen from 1\.20 s to 1\.24 s"):
        states = track(tmp_path, n_jobs=1).at(times(TWO[:60])).states
    assert (states[30] == LOST).all() and (np.delete(states, 30, axis=0) == SEEN).all()


@pytest.mark.parametrize("actors", [0, -1, 2.5, "two", True, None, 101])
def test_a_bad_number_of_actors_is_refused(actors):
    with pytest.raises(LogcovError, match="actors"):
        track(film(TWO[:5]), actors)
