import cProfile
import io
import json
import pstats
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
import openpyxl
import pandas as pd
import pytest

from logcov import Bout, Timeline
from logcov.report import palette
from logcov.report.figure import write_figure

ROWS = ["mon/a.mp4,f,=A1,1,4", "mon/a.mp4,m,007,2,10", "tue/a.mp4,f,=A1,0,5"]


@pytest.fixture(autouse=True)
def bouts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("bouts.csv", "video,actor,label,start,end", *ROWS)


def write(name, *lines):
    Path(name).write_text("\n".join(lines))


def test_a_table_is_summarised_without_its_videos_and_says_so(run):
    result = run("summary", "bouts.csv")
    assert result.out.splitlines()[:3] == [
        "video,actor,start,end,label,seconds,share,bouts,mean_bout,latency",
        "mon/a.mp4,f,0.0,10.0,007,0.0,0.0,0,,",
        "mon/a.mp4,f,0.0,10.0,'=A1,3.0,0.3,1,3.0,1.0",
    ]
    assert result.err.count("the last end stands for the length") == 1


def test_the_video_gives_the_length_and_the_frames(run):
    from logcov.video import write_video

    write_video("v.mp4", np.zeros((40, 16, 16, 3), np.uint8), 10)
    write("marks.csv", "video,label,start,end", "v.mp4,a,1,2")
    result = run("summary", "marks.csv", "--json")
    assert (json.loads(result.out)[0]["share"], result.err) == (0.25, "")
    frames = pd.read_csv(io.StringIO(run("summary", "marks.csv", "--per-frame").out))
    assert (len(frames), frames.frame[frames.label == "a"].tolist()) == (40, [*range(10, 20)])


def test_a_workbook_has_numbers_as_numbers_and_text_as_text(run):
    write("who.csv", "Video;Actor;id;weight;start", "mon/a;;007;-2.5;=1+1", r"C:\x\tue\a.mp4;f;8;;")
    assert run("summary", "bouts.csv", "--subjects", "who.csv", "-o", "out.xlsx").status == 0
    header, _, row, *_, last = openpyxl.load_workbook("out.xlsx").active.rows
    assert [cell.value for cell in header[10:]] == ["id", "weight", "subject_start"]
    assert [cell.value for cell in row[4:]] == ["=A1", 3, 0.3, 1, 3, 1, "007", -2.5, "=1+1"]
    assert {cell.data_type for cell in row} == {"s", "n"}
    assert last[10].value == 8


def test_a_subject_with_no_row_is_named(run):
    write("who.csv", "subject,sex", "f,female")
    result = run("summary", "bouts.csv", "--subjects", "who.csv", "--json")
    assert [row["sex"] for row in json.loads(result.out)[::2]] == ["female", None, "female"]
    assert "has no row for mon/a.mp4 (m)" in result.err


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["video,g", "a.mp4,x"], "could be mon/a.mp4 or tue/a.mp4"),
        (["video,g", "mon/a.mp4,x", "mon/a.mp4,y"], "rows 2 and 3 both fit"),
        (["video,g", "wed/a.mp4,x"], "has no row for"),
        (["video,g,g", "mon/a.mp4,x,y"], "the same name"),
        (["animal,g", "1,x"], "has no header row"),
    ],
)
def test_doubtful_subjects_are_refused(run, lines, cause):
    write("who.csv", *lines)
    result = run("summary", "bouts.csv", "--subjects", "who.csv")
    assert result.status == 1 and cause in result.err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["-o", "bouts.csv"], "bouts.csv"),
        (["-o", "out.doc"], "must end in"),
        (["--per-frame"], "--fps"),
        (["--per-frame", "--fps", "0"], "fps must be"),
        (["--per-frame", "--bin", "5"], "choose one"),
        (["--tracks", "copy.csv"], "of one recording"),
        (["copy.csv"], "both have mon/a.mp4 (f)"),
    ],
)
def test_what_cannot_be_done_is_refused(run, options, cause):
    before = Path("bouts.csv").read_text()
    write("copy.csv", before)
    result = run("summary", "bouts.csv", *options)
    assert result.status and cause in result.err and not result.out
    assert Path("bouts.csv").read_text() == before


def test_each_actor_travels_its_own_track(run):
    write("bouts.csv", "video,actor,label,start,end", *ROWS[:2])
    steps = [(actor, n / 10, n * pace) for actor, pace in (("f", 2), ("m", 5)) for n in range(101)]
    write("t.csv", "actor,time,x,y,width,height", *(f"{a},{t},{x},0,9,9" for a, t, x in steps))
    rows = json.loads(run("summary", "bouts.csv", "--tracks", "t.csv", "--json").out)
    assert [row["distance"] for row in rows] == [0, 60, 400, 0]


def test_the_work_grows_in_step_with_the_table(run):
    def calls(recordings):
        rows = (f"{n}.mp4,{'ab'[t % 2]},{t},{t + 1}" for n in range(recordings) for t in range(8))
        write("bouts.csv", "video,label,start,end", *rows)
        write("who.csv", "video,g", *(f"{n}.mp4,x" for n in range(recordings)))
        with cProfile.Profile() as profile:
            assert run("summary", "bouts.csv", "--subjects", "who.csv", "--bin", 4).status == 0
        return pstats.Stats(profile).total_calls

    calls(1)  # The first run also imports.
    assert calls(120) < 4.2 * calls(30)


def test_a_figure_keeps_labels_as_text(run):
    labels = ["$x$", "_a", r"$\bad{$", "<b>&"]
    write(
        "odd.csv", "video,label,start,end", *(f"$v$,{a},{n},{n + 1}" for n, a in enumerate(labels))
    )
    assert run("summary", "odd.csv", "-o", "f.svg", "-o", "f.pdf").status == 0
    texts = [each.text for each in ElementTree.parse("f.svg").iterfind(".//{*}text")]
    assert [texts.count(label) for label in labels] == [2] * 4
    assert Path("f.pdf").read_bytes().startswith(b"%PDF")


def test_a_labels_ink_in_the_ethogram_is_its_share_of_the_time():
    timelines = [Timeline(f"{n}", [Bout(0, n, "a", 1), Bout(n, 8, "b", 1)]) for n in (1, 2, 3)]
    write_figure(timelines, "f.png")
    picture = cv2.imread("f.png")[..., ::-1]
    a, b = (
        (picture == list(bytes.fromhex(colour[1:]))).all(axis=2).sum(axis=1)
        for colour in map(palette.colours("ab").get, "ab")
    )
    rows = (a > 0) & (b > 0)  # A bar of the time budget has one colour.
    assert a[rows].sum() / (a + b)[rows].sum() == pytest.approx(0.25, abs=0.01)
