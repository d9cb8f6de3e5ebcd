"""Folders and tables against their videos."""

import shutil

import av
import cv2
import numpy as np
import pytest

from footage import encode, scene
from logcov import LogcovError
from logcov.datasets import read_dataset, read_table

pytestmark = pytest.mark.filterwarnings("ignore::logcov.video.AssumedRateWarning")


@pytest.fixture
def folder(tmp_path):
    """Holds a.npy and b.npy: 10 s each, 16 pixels wide and 12 high."""
    for name in "ab":
        np.save(tmp_path / f"{name}.npy", np.zeros((250, 12, 16), np.uint8))
    return tmp_path.resolve()


def read(folder, text, *arguments, **options):
    (folder / "clips.csv").write_text(text)
    return read_dataset(folder / "clips.csv", *arguments, **options)


def listed(dataset, folder):
    return [
        (clip.source.removeprefix(f"{folder}/"), label, clip.start, clip.end)
        for clip, label in zip(dataset.clips, dataset.labels, strict=True)
    ]


def place(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if name.lower().endswith(".png"):
            cv2.imwrite(str(folder / name), np.zeros((12, 16), np.uint8))
        else:
            shutil.copy(folder / "a.npy", folder / name)


def test_class_folders_hold_files_frame_folders_and_clutter(folder):
    clips = ["01/x.npy", "1/deep/er/y.npy", "1/take/1.PNG", "1/take/2.png"]
    clutter = ["1/.DS_Store", "1/._x.mp4", "1/Thumbs.db", "1/notes.txt", "__MACOSX/1/x.mp4"]
    place(folder, *(f"set/{name}" for name in [*clips, *clutter, "loose.npy"]))
    (folder / "set/01/x.odd").write_text("no video")
    notes = []
    dataset = read_dataset(folder / "set", note=notes.append)
    assert [row[:2] for row in listed(dataset, folder)] == [
        ("set/01/x.npy", "01"),
        ("set/1/deep/er/y.npy", "1"),
        ("set/1/take", "1"),
    ]
    assert dataset.groups is None
    assert len(notes) == 2 and "loose.npy" in notes[0] and "x.odd" in notes[1]


def test_all_problems_of_a_folder_are_listed(folder):
    place(
        folder, "set/big jump/x.npy", "set/Big  jump/x.npy", "set/(unknown)/x.npy", "set/no/a.txt"
    )
    (folder / "set/big jump/cut.mp4").write_bytes(b"")
    (folder / "set/big jump/loop").symlink_to(folder / "set")
    with pytest.raises(LogcovError, match="has 5 problems") as caught:
        read_dataset(folder / "set")
    for cause in ("letter case", "reserved", "no holds no video", "cut.mp4", "loop is a link"):
        assert cause in str(caught.value)


def test_all_problems_of_a_table_are_listed_in_order(folder):
    causes = {
        "a.npy,walk,0,4,p,": None,
        "missing.mp4,walk,,,p,": "missing.mp4",
        "./a.npy,run,3,5,p,": "'run' overlaps 'walk' of row 2",
        "a.npy,run,9,11,p,": "end 11 s is past the end",
        "a.npy,run,10,12,p,": "start 10 s is past the end",
        "b.npy,(no motion),0,1,p,": "reserved",
        "b.npy,walk,2,1,p,": "before",
        "b.npy,walk,2,3,,": "has no group",
        "b.npy,walk,3,4,P,": "the group 'P' differs",
        "b.npy,walk,4,5,p,8 0 9 12": "reaches outside",
        "b.npy,walk,soon,6,p,": "not a time",
    }
    with pytest.raises(LogcovError) as caught:
        read(folder, "\n".join(["video,label,start,end,group,crop", *causes]))
    title, *lines = str(caught.value).splitlines()
    assert title.endswith("clips.csv has 10 problems:")
    for number, (line, cause) in enumerate(zip(lines, [*causes.values()][1:], strict=True), 3):
        assert line.startswith(f"  row {number}: ") and cause in line


def test_too_many_classes_are_refused_before_any_video_is_opened(folder):
    with pytest.raises(LogcovError, match=r"clips\.csv: 10,001 classes are past"):
        read(folder, "video,label\n" + "".join(f"{n}.mp4,{n}\n" for n in range(10_001)))


def test_neighbours_and_other_regions_do_not_overlap(folder):
    table = "video,label,start,end,crop\na.npy,x,0,2.04,\na.npy,y,2,4,\na.npy,z,1,3,0 0 8 8\n"
    assert [clip.crop for clip in read(folder, table).clips] == [None, None, (0, 0, 8, 8)]


def test_paths_start_from_the_table_or_the_root(folder):
    place(folder, "in side/é.npy")
    expected = [("in side/é.npy", "x", None, None)]
    assert listed(read(folder, "video,label\n.\\in side\\e\u0301.npy,x"), folder) == expected
    assert listed(read(folder, "é.npy x", root=folder / "in side"), folder) == expected


def test_a_link_keeps_its_name(folder):
    (folder / "a.npy").rename(folder / "blob")
    (folder / "a.npy").symlink_to("blob")
    assert listed(read(folder, "video,label\na.npy,x"), folder) == [("a.npy", "x", None, None)]


BORIS = "Source,Time offset (s),Media duration (s),Behavior,Behavior type,Start (s),Stop (s)\n"
MICE = BORIS + "".join(f"player #1:C:\\lab\\mouse{n}\\a.npy,0,10,x,STATE,{n},5\n" for n in "12")


def test_a_boris_video_from_another_machine_is_found_beside_the_table(folder):
    table = "Behavior,Behavior type,Start (s),Stop (s),Media file name\nx,STATE,1,2,C:\\lab\\a.npy"
    assert listed(read(folder, table), folder) == [("a.npy", "x", 1, 2)]


@pytest.mark.parametrize("exports", ["", "exports"])
def test_a_boris_study_is_found_with_its_subfolders(folder, exports):
    place(folder, "mouse1/a.npy", "mouse2/a.npy", "exports/b.npy")
    assert listed(read(folder / exports, MICE), folder) == [
        ("mouse1/a.npy", "x", 1, 5),
        ("mouse2/a.npy", "x", 2, 5),
    ]


def test_two_boris_videos_of_one_name_never_become_one(folder):
    with pytest.raises(LogcovError, match="2 problems"):
        read(folder, MICE)
    place(folder, "mouse1/a.npy")
    with pytest.raises(LogcovError, match=r"row 3: .*mouse2/a\.npy: no such file"):
        read(folder, MICE)


def test_a_state_over_a_join_is_learnt_without_its_slivers(folder):
    files = "player #1:a.npy;b.npy,0,10.2;10"  # BORIS's lengths include the sound's
    for stop, rest in ((13.2, [("b.npy", "x", 0, 3)]), (10.3, [])):
        dataset = read(folder, f"{BORIS}{files},x,STATE,8,{stop}")
        assert listed(dataset, folder) == [("a.npy", "x", 8, None), *rest]


def test_a_downloaded_table_leads_from_the_models_folder(folder):
    place(folder, "downloads/b.npy")
    downloads, reviewed = folder / "downloads", "video,label,status\n{},x,corrected"
    dataset = read(downloads, reviewed.format("a.npy"), also=[folder])
    assert dataset.clips[0].source == f"{folder}/a.npy"
    with pytest.raises(LogcovError, match=r"csv: row 2: b\.npy could be .* or .*--root"):
        read(downloads, reviewed.format("b.npy"), also=[folder])
    dataset = read(downloads, reviewed.format("b.npy"), root=folder, also=[downloads])
    assert dataset.clips[0].source == f"{folder}/b.npy"
    dataset = read(downloads, "video,label\nb.npy,x", also=[folder])  # a person's own table
    assert dataset.clips[0].source == f"{downloads}/b.npy"


def test_what_a_review_page_left_out_is_true_but_not_learnt(folder):
    table = "video,label,status,left_out\na.npy,x,confirmed,\nan array,y,corrected,not a file"
    with pytest.warns(UserWarning, match="left_out cell says: 3"):
        assert read(folder, table).labels == ["x"]
    assert [mark.label for mark in read_table(folder / "clips.csv")] == ["x", "y"]


def test_a_tables_rate_is_obeyed_and_the_option_spares_a_clock_among_others(folder):
    encode(folder / "c.mp4", scene(50))
    [clip] = read(folder, "video,label,start_frame,end_frame,fps\nc.mp4,x,10,50,10").clips
    assert (clip.start, clip.end, clip.fps) == pytest.approx((1, 5, 10))
    assert read(folder, "video,label\nc.mp4,x", fps=10).clips[0].fps == 10
    notes = []
    mixed = read(
        folder, "video,label,fps\nc.mp4,x,\na.npy,x,\nb.npy,x,5", fps=10, note=notes.append
    )
    assert [clip.fps for clip in mixed.clips] == [None, 10, 5] and len(notes) == 1
    with pytest.raises(LogcovError, match="row 3: has no fps, though row 2 gives one"):
        read(folder, "video,label,start,end,fps\nc.mp4,x,0,1,10\nc.mp4,y,1,2,")


def test_whatever_is_read_when_named_is_read_in_a_class_folder(folder):
    (folder / "set/x").mkdir(parents=True)
    encode(folder / "c.mp4", scene(5)).rename(folder / "set/x/camera.dat")
    for name in ("1.tif", "2.tif"):
        cv2.imwritemulti(str(folder / "set/x" / name), np.zeros((5, 12, 16), np.uint8))
    found = [row[0] for row in listed(read_dataset(folder / "set"), folder)]
    assert found == ["set/x/1.tif", "set/x/2.tif", "set/x/camera.dat"]
    with pytest.raises(LogcovError, match="is one clip"):
        read_dataset(folder / "set/x/camera.dat")


def test_an_address_is_only_a_missing_file(folder):
    with pytest.raises(LogcovError, match=f"row 2: {folder}/http:/127.0.0.1:9/a.mp4"):
        read(folder, "video,label\nhttp://127.0.0.1:9/a.mp4,x")


def test_frames_count_from_zero_without_the_end(folder):
    table = "video,label,start_frame,end_frame,fps\na.npy,x,0,50,\na.npy,y,50,250,\nb.npy,x,5,20,10"
    expected = [(0, 2), (2, 10), (0.5, 2)]
    np.testing.assert_allclose([row[2:] for row in listed(read(folder, table), folder)], expected)
    np.testing.assert_allclose(
        [(r.start, r.end) for r in read_table(folder / "clips.csv")], expected
    )
    with pytest.raises(LogcovError, match=r"row 3: end_frame 251 is past .* 250 frames"):
        read(folder, table.replace("250", "251"))
    with pytest.raises(LogcovError, match="row 2: start is 1 s, but start_frame 50 is at 2 s"):
        read(folder, "video,label,start,start_frame\na.npy,x,1,50")


def test_frame_numbers_follow_a_variable_rate(folder):
    with av.open(folder / "uneven.mkv", "w") as container:
        stream = container.add_stream("ffv1", 25, width=16, height=16)
        for tick in (0, 1, 2, 10, 11, 30, 31):
            frame = av.VideoFrame.from_ndarray(np.full((16, 16), tick, np.uint8), "gray")
            frame.pts = tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    [clip] = read(folder, "video,label,start_frame,end_frame\nuneven.mkv,x,3,5").clips
    assert (clip.start, clip.end) == pytest.approx((10 / 25, 30 / 25))


@pytest.mark.parametrize("name", ["joined.ts", "bare.h264"])
def test_the_timestamps_give_a_length_that_is_misstated_or_missing(folder, name):
    (folder / name).write_bytes(encode(folder / name, scene(50)).read_bytes() * 2)
    dataset = read(folder, f"video,label,start,end\n{name},x,0,1\n{name},y,2.5,3", "rest")
    assert [row[2:] for row in listed(dataset, folder)] == [(0, 1), (2.5, 3), (1, 2.5), (3, None)]
    assert read(folder, f"video,label,start,end\n{name},x,3,4").clips[0].end == 4
    with pytest.raises(LogcovError, match=r"row 2: end 4\.5 s is past the end .* lasts 4 s"):
        read(folder, f"video,label,start,end\n{name},x,3,4.5")


def test_unmarked_stretches_become_a_class(folder):
    table = (
        "video,label,start,end,group\na.npy,x,5,6,p\na.npy,x,1,3,p\na.npy,y,3.2,4,p\nb.npy,y,,,q"
    )
    dataset = read(folder, table, "rest")
    assert listed(dataset, folder)[4:] == [
        ("a.npy", "rest", 0, 1),
        ("a.npy", "rest", 4, 5),
        ("a.npy", "rest", 6, None),
    ]
    assert dataset.groups == list("pppqppp")
    with pytest.raises(LogcovError, match="reserved"):
        read(folder, table, "(unknown)")
    with pytest.raises(LogcovError, match="no stretch unmarked"):
        read(folder, "video,label\na.npy,x", "rest")


def test_a_timeline_is_read_back_without_its_reserved_labels(folder, monkeypatch):
    (folder / "out").mkdir()
    monkeypatch.chdir(folder)
    table = "video,start,end,label,confidence\na.npy,0,4,(no motion),1\na.npy,4,10,'=x,0.9"
    with pytest.warns(UserWarning, match=r"\(no motion\) are left out: 1"):
        assert listed(read(folder / "out", table), folder) == [("a.npy", "=x", 4, 10)]


@pytest.mark.parametrize(
    ("table", "clips", "labels"),
    [
        ("weizmann/clips.csv", 90, 10),
        ("kth/intervals.csv", 576, 6),
        ("ucf_youtube/clips.csv", 274, 9),
    ],
)
def test_real_tables(data, table, clips, labels):
    dataset = read_dataset(data / table)
    assert (len(dataset.clips), len(set(dataset.labels))) == (clips, labels)


@pytest.mark.parametrize(
    ("pattern", "groups"),
    [("m[0-9]", ["m1", "m2"]), (r"^(\w)_m([0-9])", ["a-1", "b-2"]), ("/(cage.)/", ["cage1"] * 2)],
)
def test_a_pattern_finds_groups_in_the_names(folder, pattern, groups):
    place(folder, "set/m9/cage1/a_m1.npy", "set/x/cage1/b_m2.npy")
    assert read_dataset(folder / "set", groups=pattern).groups == groups


@pytest.mark.parametrize(("pattern", "cause"), [("m1", "no group in x/b.npy"), ("(", "regular")])
def test_a_pattern_must_find_every_group(folder, pattern, cause):
    place(folder, "set/x/m1.npy", "set/x/b.npy")
    with pytest.raises(LogcovError, match=cause):
        read_dataset(folder / "set", groups=pattern)


ACTORS = "video,actor,tracks,label,start,end\na.npy,m,{0},x,0,4\na.npy,f,{0},y,2,10\n"


def test_followed_actors_have_overlaps_and_gaps_of_their_own(folder):
    (folder / "t.csv").touch()
    for cell, tracks in (("t.csv", None), ("", folder / "t.csv")):
        data = read(folder, ACTORS.format(cell), "rest", tracks=tracks)
        assert {clip.tracks for clip in data.clips} == {str(folder / "t.csv")}
        assert [(c.actor, c.start, c.end) for c in data.clips[2:]] == [("m", 4, None), ("f", 0, 2)]


@pytest.mark.parametrize(("cell", "cause"), [("", "two actors"), ("t.csv", "t.csv are not found")])
def test_actors_in_one_view_need_their_tracks(folder, cell, cause):
    with pytest.raises(LogcovError, match=cause):
        read(folder, ACTORS.format(cell))
