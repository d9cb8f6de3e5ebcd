"""BORIS's exports, and the lists of MMAction2 and UCF-101, with their own columns and spacing."""

import pytest

from logcov import LogcovError
from logcov.datasets import read_table
from logcov.formats import Annotation

BORIS_8 = (
    "Observation id|Observation type|Source|Time offset (s)|Media duration (s)|FPS (frame/s)|"
    "Subject|Behavior|Behavior type|Start (s)|Stop (s)|Duration (s)|Media file name"
)
BORIS_7 = "Observation id|Media file|Total length|FPS|Behavior|Behavior type|Start (s)|Stop (s)"


@pytest.fixture
def read(tmp_path):
    def read(*lines, **options):
        path = tmp_path / "list.txt"
        path.write_text("".join(line.replace("|", "\t") + "\r\n" for line in lines))
        return [(r.video, r.label, r.start, r.end, r.group) for r in read_table(path, **options)]

    return read


def event(start, stop, kind="STATE", files="a.mp4", lengths="60.000", offset="0.0"):
    return (
        f"day 1|Media file|player #1:{files}|{offset}|{lengths}|25.000|No focal subject|rear|"
        f"{kind}|{start:.3f}|{stop:.3f}|NA|{files.split(';')[0]}"
    )


def test_boris_states_are_read_and_its_points_are_listed(read):
    notes = []
    rows = read(BORIS_8, event(1.8, 8.125), event(9, 9, "POINT"), note=notes.append)
    assert rows == [("a.mp4", "rear", 1.8, 8.125, None)]
    assert (
        read(BORIS_8, event(1.8, 8.125, files="a.mp4;b", lengths="9;9").replace(" ", "\xa0"))
        == rows
    )
    assert len(notes) == 1 and "row 3: the point event 'rear' at 9.000 s" in notes[0]


def test_an_old_boris_export_needs_its_offset_stated(read):
    line = "day 1|a.mp4|60|25|rear|STATE|11.800|18.125"
    with pytest.raises(LogcovError, match=r"before 8\.22\.17.*--time-offset"):
        read(BORIS_7, line)
    assert read(BORIS_7, line, time_offset=10) == [("a.mp4", "rear", 1.8, 8.125, None)]
    assert read(f"{BORIS_7}|Time offset (s)", f"{line}|10") == [("a.mp4", "rear", 1.8, 8.125, None)]


@pytest.mark.parametrize(
    "name",
    [
        "End",
        "Start",
        "Stop (s)",
        "Behavior",
        "Behavior type",
        "Subject",
        "fps",
        "crop",
        "Source",
        "Media file",
        "Media file name",
        "Time offset (s)",
        "Media duration (s)",
        "video",
        "label",
        "start_frame",
        "Duration",
    ],
)
def test_a_users_own_boris_variable_takes_over_no_column(read, tmp_path, name):
    header = BORIS_8.replace("|Subject", f"|{name}|group|Subject")
    read(header, event(1, 2, offset="0.5").replace("|No focal subject", "|7|cage 1|male"))
    assert read_table(tmp_path / "list.txt") == [
        Annotation("a.mp4", "rear", 0.5, 1.5, actor="male", group="cage 1", row=2)
    ]


def test_a_boris_state_is_shared_among_the_files_that_it_spans(read):
    playlist = {"files": "a.mp4;b.mp4;c.mp4", "lengths": "60.000;30.000;9.000", "offset": "2"}
    rows = read(BORIS_8, event(52, 95, **playlist), event(3, 62, **playlist))
    assert [(video, start, end) for video, _, start, end, _ in rows] == [
        ("a.mp4", 50, 60),
        ("b.mp4", 0, 30),
        ("c.mp4", 0, 3),
        ("a.mp4", 1, 60),
    ]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"offset": "10.0"}, ("a.mp4", 60, 65)),
        ({"offset": "-10.0"}, ("a.mp4", 80, 85)),
        ({"files": "a.mp4;b.mp4", "lengths": "60.000;30.000"}, ("b.mp4", 10, 15)),
        ({"files": "a.mp4;b.mp4", "lengths": "68.000;30.000", "offset": "9"}, ("a.mp4", 61, 66)),
        ({"files": "a.mp4;b.mp4", "lengths": "70.000;30.000"}, ("b.mp4", 0, 5)),
        ({"files": "a;b.mp4"}, ("a;b.mp4", 70, 75)),
    ],
)
def test_boris_times_become_times_in_the_file(read, options, expected):
    [(video, _, start, end, _)] = read(BORIS_8, event(70, 75, **options))
    assert (video, start, end) == expected


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (
            [f"{BORIS_7}|Time offset (s)", "d|a.mp4|9|25|x|STATE|1|2|0", "d|b|9|25|x|STATE|7|8|0"],
            "several media files",
        ),
        ([BORIS_8, event(1, 9, offset="5")], "starts before its video"),
        ([BORIS_8, "d|Live observation|NA|0|NA|NA|s|x|STATE|1|2|1|NA"], "no media file"),
        (["Behavior|Behavior type|Time|Media file name", "x|START|1|a.mp4"], "do not pair up"),
        (["a.mp4 1", "b.mp4 1 3 5"], "row 2: has several labels"),
        (["frames/a 163 1", "frames/b 12 163 3"], "row 2: has several labels or a frame offset"),
    ],
)
def test_what_cannot_be_placed_is_refused(read, lines, cause):
    with pytest.raises(LogcovError, match=cause):
        read(*lines)


def test_mmaction2_lists_of_videos_and_of_frame_folders(read):
    rows = read("some/path/000.mp4 1", "my clips/take 2.MP4\t01", "some/directory-1 163 2")
    assert [row[:2] for row in rows] == [
        ("some/path/000.mp4", "1"),
        ("my clips/take 2.MP4", "01"),
        ("some/directory-1", "2"),
    ]


def test_ucf101_lists_get_class_names_and_groups(read, tmp_path):
    clips = ["Archery/v_Archery_g08_c01.avi", "YoYo/v_YoYo_g25_c04.avi"]
    named = [(clips[0], "Archery", None, None, "g08"), (clips[1], "YoYo", None, None, "g25")]
    assert read(*clips) == named
    assert [row[1] for row in read(f"{clips[0]} 1", f"{clips[1]} 2")] == ["1", "2"]
    (tmp_path / "classInd.txt").write_text("1 Archery\r\n2 YoYo\r\n")
    assert read(f"{clips[0]} 1", f"{clips[1]} 2") == named
    with pytest.raises(
        LogcovError, match=r"in the folder 'YoYo', but classInd\.txt says 'Archery'"
    ):
        read(f"{clips[1]} 1")
