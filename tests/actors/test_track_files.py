"""logcov's own table and MOT, and whether tracks fit their video."""

from fractions import Fraction

import numpy as np
import openpyxl
import pytest

from footage import encode, scene, whole
from logcov import Clip, LogcovError
from logcov.actors.track_files import read_tracks
from logcov.actors.tracks import Samples, Tracks
from logcov.actors.whereabouts import AWAY, DOUBTFUL, LOST, SEEN
from logcov.base import long_tables
from pose_files import TIMES, VIDEO

TABLE = (
    "actor,time,x,y,width,height\nZoë,0,10.5,20,30,40\nZoë,0.04,11,21,30,40\nZoë,0.08,12,22,30,40\n"
)
BOXES = [(10.5, 20, 30, 40), (11, 21, 30, 40), (12, 22, 30, 40)]


@pytest.fixture
def read(tmp_path):
    def read(text, source=VIDEO, encoding="utf-8"):
        (tmp_path / "tracks.txt").write_bytes(text.encode(encoding))
        return read_tracks(tmp_path / "tracks.txt", source)

    return read


def mot(frames, actor=1):
    """A box whose x is its frame's number, from 0."""
    return "".join(f"{n + 1},{actor},{n + 1},11,20,30,1,-1,-1,-1\n" for n in frames)


def test_what_is_saved_is_read_back_without_the_video(tmp_path):
    random = np.random.default_rng(0)
    states = np.repeat([SEEN, DOUBTFUL, AWAY, SEEN, LOST], 20)
    boxes = np.where(states[:, None] < AWAY, random.uniform(5, 99, (100, 4)), np.nan)
    samples = Samples(TIMES, boxes, random.uniform(-3, 3, 100), states)
    tracks = Tracks(dict.fromkeys(("=1+1", 'Zoë, "the" 2nd', "01"), samples))
    tracks.save(tmp_path / "tracks.csv")
    again = read_tracks(tmp_path / "tracks.csv")
    assert again.actors == tracks.actors and again.doubts == tracks.doubts
    for found, saved in zip(again.at(TIMES), tracks.at(TIMES), strict=True):
        np.testing.assert_allclose(found, saved, atol=0.006)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (TABLE.replace(",", ";").replace(".", ",").replace("\n", "\r\n"), "utf-8-sig"),
        (TABLE.replace(",", "\t"), "utf-16"),
        ("My flies\n\n" + TABLE.replace("\n", ",,\n") + ",,,,,,,\n", "utf-8"),
        (TABLE.replace("actor,time", "Animal, Time (s)").replace("0.08", "0:00.08"), "utf-8"),
        ("\r".join(np.array(TABLE.splitlines())[[0, 3, 1, 0, 2]]), "utf-8"),
    ],
)
def test_a_table_as_spreadsheets_save_it(read, text, encoding):
    np.testing.assert_array_equal(read(text, encoding=encoding).boxes("Zoë", TIMES[:3]), BOXES)


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(TABLE.split()[0].split(","))
    for time, box in zip(TIMES, BOXES, strict=False):
        book.active.append([7, time, *box])
    book.save(tmp_path / "a.xlsx")
    np.testing.assert_array_equal(read_tracks(tmp_path / "a.xlsx").boxes("7", TIMES[:3]), BOXES)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not a file of tracks"),
        (TABLE.split()[0], "no actor"),
        (TABLE.replace("time", "frame"), "no column time"),
        (TABLE.replace("height", "x"), "two columns are named 'x'"),
        (TABLE.replace("11,", "eleven,"), "row 3: 'eleven' is not a number"),
        (TABLE.replace("11,", ","), "row 3 has only a part of a box"),
        (TABLE.replace("11,", "11,5,"), "row 3 has 7 cells"),
        (TABLE.replace("11,", '"1,100",'), "row 3: 1,100 is ambiguous"),
        (TABLE.replace("11,", '"11,'), "row 3 has a stray quotation mark"),
        (TABLE.replace("11,", "inf,"), "row 3 has a number that is far too large"),
        (TABLE.replace("0.04", "0"), "two rows at 0 s"),
        (TABLE.replace("0.08", "80"), "ends at 80 s, but the video ends at 4 s"),
        (TABLE.replace("12,", "400,"), "outside the 320x240 view"),
        (TABLE.split()[0] + "\na,1,0.5,0.5,0.1,0.1", "fractions"),
        (TABLE[:-5], "row 4 has 5 cells"),
        ("a,b,c,d,e,f\n" + mot(range(100)), "not a file of tracks"),
        (mot(range(150)), "has 150 frames, but the video has 100"),
        (mot([0]), "has 1 frames, but the video has 100"),
        (mot(range(-1, 99)), "row 1 needs a whole frame number, from 1"),
        (mot(range(100), actor=-1), "detections"),
        (mot([5, 5]), "two rows in frame 6"),
    ],
)
def test_refusals_name_the_file_and_the_cause(read, text, cause):
    with pytest.raises(LogcovError, match=f"tracks.txt: .*{cause}"):
        read(text)


def test_paths_that_are_no_file(tmp_path):
    for path in (tmp_path, tmp_path / "absent", "a\0b", "x" * 999, 3, None):
        with pytest.raises(LogcovError):
            read_tracks(path)


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_CELLS", "MAX_LINE"])
def test_limits(read, monkeypatch, limit):
    monkeypatch.setattr(long_tables, limit, 20)
    with pytest.raises(LogcovError, match="limit"):
        read(TABLE)


def test_mot_counts_from_one_and_an_actor_that_it_leaves_out_is_lost(read):
    ignored = "7,3,5,5,9,9,0,8,1\n".replace(",1\n", ",1,-1\n")
    tracks = read(mot([*range(20), *range(60, 100)], actor=10) + mot(range(50), actor=2) + ignored)
    assert tracks.actors == ["2", "10"]
    expected = np.array([(n, 10, 20, 30) for n in range(100)], float)
    expected[20:60] = np.nan
    np.testing.assert_array_equal(tracks.boxes("10", TIMES), expected)
    assert tracks.at(TIMES).states[:, 0].tolist() == [SEEN] * 50 + [LOST] * 50


def test_a_box_that_coasts_out_of_the_view_is_lost(read):
    tracks = read(mot(range(99)) + "100,1,900,11,20,30,1,-1,-1,-1\n")
    assert tracks.at(TIMES[-2:]).states.tolist() == [[SEEN], [LOST]]


def test_frames_need_the_video(read):
    with pytest.raises(LogcovError, match="needs its video"):
        read(mot(range(100)), None)


def test_frames_follow_a_given_rate_and_count_from_the_start_of_the_whole_video(read):
    tracks = read(mot(range(100)), Clip(VIDEO, start=2, end=5, fps=10, crop=(50, 50, 20, 20)))
    assert tracks.boxes("1", np.arange(100) / 10)[:, 0].tolist() == list(range(100))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi", "a.h264"])
@pytest.mark.parametrize("fps", [None, 60])
@pytest.mark.filterwarnings("ignore:.*frame rate")
def test_frames_get_the_times_at_which_they_are_decoded(read, tmp_path, name, fps):
    stamps = np.cumsum(np.random.default_rng(0).integers(1, 5, 30))
    path = encode(
        tmp_path / name, scene(), stamps=stamps, tick=Fraction(1, 25), options={"bf": "2"}
    )
    clip = Clip(path, fps=fps)
    assert read(mot(range(30)), clip).boxes("1", whole(clip)[1])[:, 0].tolist() == list(range(30))


def test_stored_pixels_that_are_not_square_become_displayed_ones(read, tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    tracks = read(mot(range(30)), encode(tmp_path / "a.mp4", scene(), setup=widen))
    assert tracks.boxes("1", [0.4]).tolist() == [[20, 10, 40, 30]]


@pytest.mark.parametrize(
    ("stated", "cause"),
    [
        ("imWidth=640\nimHeight=480", "640x480, not 320x240"),
        ("frameRate=30", "30 frames a second, but the video is read at 25"),
        ("seqLength=525", "525 frames, but the video has 100"),
        ("seqLength=many", "seqinfo.ini cannot be read"),
    ],
)
def test_what_a_sequence_states_must_be_the_videos(read, tmp_path, stated, cause):
    info = tmp_path / "seqinfo.ini"
    info.write_text("[Sequence]\nframeRate=25\nseqLength=100\nimWidth=320\nimHeight=240\n")
    assert read(mot(range(100))).actors == ["1"]
    info.write_text(f"[Sequence]\n{stated}\n")
    with pytest.raises(LogcovError, match=cause):
        read(mot(range(100)))
