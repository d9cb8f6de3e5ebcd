"""DeepLabCut's and SLEAP's poses give the boxes and headings of the animal that was drawn."""

import json

import h5py
import numpy as np
import pytest

from logcov import LogcovError
from logcov.actors.track_files import read_tracks
from logcov.actors.track_files.parts import body_axis
from logcov.actors.whereabouts import LOST, SEEN
from pose_files import MOUSE, TIMES, VIDEO, WRITERS, deeplabcut, sleap_csv, sleap_hdf5, walk

CENTRES, HEADINGS, POSES = walk()
OUTLINE = 20 * np.cos(np.linspace(0, 7, 50)) + 8j * np.sin(np.linspace(0, 7, 50))


@pytest.fixture(params=WRITERS)
def read(request, tmp_path):
    def read(actors, parts=MOUSE):
        actors = actors if isinstance(actors, dict) else {"1": actors}
        return read_tracks(request.param(tmp_path / "poses", actors, parts), VIDEO)

    return read


def assert_snug(boxes, centres=CENTRES, headings=HEADINGS):
    """Each box holds the whole body, and is at most one and a half bodies long."""
    body = centres[:, None] + np.exp(1j * headings)[:, None] * OUTLINE
    body = np.stack([body.real, body.imag], -1)
    assert (body >= boxes[:, None, :2]).all() and (
        body <= (boxes[:, :2] + boxes[:, 2:])[:, None]
    ).all()
    assert boxes[:, 2:].max() <= 60


def test_each_animal_has_its_name_box_and_heading(read):
    other, _, its = walk(y=170)
    tracks = read({"mâle": POSES, "female": its})
    assert tracks.actors == ["mâle", "female"]
    assert_snug(tracks.boxes("mâle", TIMES))
    assert_snug(tracks.boxes("female", TIMES), other)
    np.testing.assert_allclose(tracks.at(TIMES).headings.T, [HEADINGS] * 2, atol=1e-4)


def test_a_lone_animal_is_named_as_the_tracker_names_it(read):
    assert read(POSES).actors == ["1"]


@pytest.mark.parametrize("fault", ["missing", "unsure", "one point"])
def test_an_animal_that_is_not_known_is_lost(read, fault):
    poses, gone = POSES.copy(), np.r_[:5, 30:60, 90:100]
    if fault == "missing":
        poses[gone] = np.nan
    else:
        poses[gone, int(fault == "one point") :, 2] = 0.01
    expected = np.full(100, SEEN)
    expected[gone] = LOST
    np.testing.assert_array_equal(read(poses).at(TIMES).states[:, 0], expected)


def test_glimpses_far_apart_are_not_joined(read):
    poses = np.full_like(POSES, np.nan)
    poses[::30] = POSES[::30]
    assert np.flatnonzero(read(poses).at(TIMES).states == SEEN).tolist() == [0, 30, 60, 90]


@pytest.mark.parametrize("part", range(5))
@pytest.mark.parametrize("wrong", [(310, 230, 0.99), (90, 120, 0.05), (np.nan,) * 3])
def test_a_stray_or_hidden_point_changes_neither_box_nor_heading(read, part, wrong):
    poses = POSES.copy()
    poses[20:45, part] = wrong
    found, clean = read(poses).at(TIMES), read(POSES).at(TIMES)
    np.testing.assert_allclose(found.boxes, clean.boxes, atol=0.01)
    np.testing.assert_allclose(found.headings, clean.headings, atol=1e-3)


@pytest.mark.parametrize(
    "skeleton", [{"nose": 20, "tailbase": -20}, {"head": 15, "thorax": 3, "abdomen": -14}]
)
def test_a_few_points_along_the_spine_cover_the_body(read, skeleton):
    assert_snug(read(walk(skeleton)[2], skeleton).boxes("1", TIMES))


def test_an_animal_that_comes_nearer_keeps_its_points(read):
    poses = POSES.copy()
    poses[80:, :, :2] = 4 * (poses[80:, :, :2] - poses[80:, 3:4, :2]) + (160, 120)
    sizes = [read(each).boxes("1", TIMES[80:])[:, 2:] for each in (poses, POSES)]
    np.testing.assert_allclose(sizes[0], 4 * sizes[1], rtol=1e-3)


@pytest.mark.parametrize(
    "marks", [["top_left", "TopRight", "corner3", "corner4"], ["A", "B", "C", "D"]]
)
def test_the_marked_corners_of_an_arena_are_no_part_of_the_animal(read, marks):
    corners = np.tile([(5, 5, 1.0), (315, 5, 1), (5, 235, 1), (315, 235, 1)], (100, 1, 1))
    corners[..., :2] += np.random.default_rng(0).normal(0, 0.3, (100, 4, 2))
    assert_snug(read(np.hstack([POSES, corners]), [*MOUSE, *marks]).boxes("1", TIMES))


def test_the_body_of_a_still_animal_is_not_taken_for_marks(read):
    poses = np.repeat(POSES[50:51], 100, axis=0)
    poses[::3, 0, :2] = 310, 230
    boxes = read(poses, list("ABCDE")).boxes("1", TIMES)
    assert_snug(boxes, CENTRES[[50]], HEADINGS[[50]])


def test_names_that_tell_no_axis_give_no_heading(read):
    found = read(POSES, list("ABCDE")).at(TIMES)
    assert np.isnan(found.headings).all() and (found.states == SEEN).all()


@pytest.mark.parametrize(
    ("parts", "back", "front"),
    [
        ("head thorax abdomen wingL eyeL", [2], [0]),
        ("Snout Front_Paw_R Hind_Paw_L Butt/Proximal_Tail", [3], [0]),
        ("nose tail_tip TailBase", [2], [0]),
        ("L_ear R_ear tail", [2], [0, 1]),
        ("head_centre centre", [1], [0]),
        ("left_shoulder right_shoulder left_hip right_hip forearm", [2, 3], [0, 1]),
    ],
)
def test_the_axis_by_the_parts_names(parts, back, front):
    assert body_axis(parts.split()) == (back, front)


@pytest.mark.parametrize("parts", ["leftear rightear", "tailbase tailtip", "nose rear_paw"])
def test_parts_that_give_no_axis(parts):
    assert body_axis(parts.split()) is None


def test_one_point_gives_no_size(read):
    with pytest.raises(LogcovError, match="no frame has two body points"):
        read(POSES[:, :1], ["nose"])


def test_deeplabcuts_unique_parts_are_no_animal(tmp_path):
    path = deeplabcut(tmp_path / "a.csv", {"a": POSES, "single": POSES})
    assert read_tracks(path, VIDEO).actors == ["a"]


def test_deeplabcuts_training_labels_are_refused(tmp_path):
    (path := tmp_path / "a.csv").write_text(
        "scorer,me,me\nbodyparts,nose,nose\ncoords,x,y\nlabeled-data/a/img0.png,1,2\n"
    )
    with pytest.raises(LogcovError, match="training labels"):
        read_tracks(path, VIDEO)


def test_deeplabcut_has_a_row_for_every_frame_so_half_are_too_few(tmp_path):
    with pytest.raises(LogcovError, match="has 50 frames, but the video has 100"):
        read_tracks(deeplabcut(tmp_path / "a.csv", {"1": POSES[::2]}), VIDEO)


def test_untracked_animals_are_refused(tmp_path):
    path = sleap_csv(tmp_path / "a.csv", {"1": POSES})
    path.write_text(path.read_text().replace("\n,1,", "\n,0,"))
    with pytest.raises(LogcovError, match="no tracks"):
        read_tracks(path, VIDEO)


def test_points_that_a_person_placed_have_no_score_and_are_sure(tmp_path):
    path = sleap_csv(tmp_path / "a.csv", {"1": POSES * (1, 1, np.nan)})
    assert_snug(read_tracks(path, VIDEO).boxes("1", TIMES))


def test_hdf5_in_the_order_that_its_dims_state(tmp_path):
    with h5py.File(path := sleap_hdf5(tmp_path / "a.h5", {"a": POSES}), "a") as file:
        del file["tracks"], file["point_scores"]
        file["tracks"], file["point_scores"] = POSES[:, None, :, :2], POSES[:, None, :, 2]
        file["tracks"].attrs["dims"] = json.dumps(["frame", "track", "node", "xy"])
    assert_snug(read_tracks(path, VIDEO).boxes("a", TIMES))


@pytest.mark.parametrize("way", ["link", "soft link", "virtual", "external", "huge"])
def test_hdf5_leads_to_no_other_file_and_unpacks_within_the_limit(tmp_path, way):
    other, shape = sleap_hdf5(tmp_path / "other.h5", {"a": POSES}), (1, 2, 5, 100)
    with h5py.File(path := sleap_hdf5(tmp_path / "a.h5", {"a": POSES}), "a") as file:
        del file["tracks"]
        if way == "link":
            file["tracks"] = h5py.ExternalLink(other, "tracks")
        elif way == "soft link":
            file["out"], file["tracks"] = (
                h5py.ExternalLink(other, "/"),
                h5py.SoftLink("/out/tracks"),
            )
        elif way == "virtual":
            layout = h5py.VirtualLayout(shape, "f8")
            layout[:] = h5py.VirtualSource(other, "tracks", shape)
            file.create_virtual_dataset("tracks", layout)
        elif way == "external":
            file.create_dataset("tracks", shape, "f8", external=[(other, 0, 8000)])
        else:
            file.create_dataset("tracks", (1, 2, 5, 10**9), "f8", chunks=shape)
    with pytest.raises(LogcovError, match="limit" if way == "huge" else "another file"):
        read_tracks(path, VIDEO)
