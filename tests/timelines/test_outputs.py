import csv
import json

import av
import pytest

from logcov import LogcovError
from logcov.base.text import restore
from logcov.formats.outputs import write
from logcov.timelines import Bout, Timeline, Total

TIMELINE = Timeline(
    "ward.mp4",
    [
        Bout(0, 4, "walk", 0.91234),
        Bout(4, 5.5, "(no motion)", 1),
        Bout(5.5, 3725.0004, "walk", 0.5),
    ],
    fps=25,
)
AWKWARD = ["=SUM(A1)", "<b>&", "a --> b", 'say "hi", twice', "two\n\nlines", "01", "NA", "走る"]
AWKWARD_TIMELINE = Timeline("-x.mp4", [Bout(i, i + 1, text, 1) for i, text in enumerate(AWKWARD)])


def test_csv(tmp_path):
    write([TIMELINE], tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().splitlines() == [
        "video,start,end,label,confidence",
        "ward.mp4,0,4,walk,0.912",
        "ward.mp4,4,5.5,(no motion),1",
        "ward.mp4,5.5,3725.0,walk,0.5",
    ]


def test_labels_stay_text_and_read_back(tmp_path):
    write([AWKWARD_TIMELINE], tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert (rows[0]["label"], rows[0]["video"]) == ("'=SUM(A1)", "'-x.mp4")
    assert [restore(row["label"]) for row in rows] == AWKWARD
    write([AWKWARD_TIMELINE], tmp_path / "out.json")
    assert [row["label"] for row in json.loads((tmp_path / "out.json").read_text())] == AWKWARD


def cues(path):
    """Return (start, end, text) for each cue, as FFmpeg's player reads it."""
    with av.open(path) as container:
        return [
            (packet.pts / 1000, (packet.pts + packet.duration) / 1000, cue.dialogue.decode())
            for packet in container.demux()
            if packet.size
            for cue in packet.decode()
        ]


def test_a_player_reads_the_subtitles(tmp_path):
    write([TIMELINE], tmp_path / "out.vtt")
    assert cues(tmp_path / "out.vtt") == [
        (0, 4, "walk"),
        (4, 5.5, "(no motion)"),
        (5.5, 3725, "walk"),
    ]


def test_a_player_shows_labels_as_text(tmp_path):
    write([AWKWARD_TIMELINE], tmp_path / "out.vtt")
    shown = [text for _, _, text in cues(tmp_path / "out.vtt")]
    assert len(shown) == len(AWKWARD)
    assert shown[:4] + shown[5:] == AWKWARD[:4] + AWKWARD[5:]


def test_boris_events_pair_up_into_the_bouts(tmp_path):
    write([TIMELINE, AWKWARD_TIMELINE], tmp_path / "out.boris")
    project = json.loads((tmp_path / "out.boris").read_text("ascii"))
    behaviours = {entry["code"]: entry["type"] for entry in project["behaviors_conf"].values()}
    assert behaviours == dict.fromkeys(["walk", "(no motion)", *AWKWARD], "State event")
    observation = project["observations"]["ward.mp4"]
    assert [(event[0], event[2]) for event in observation["events"]] == [
        (0, "walk"),
        (3.999, "walk"),
        (4, "(no motion)"),
        (5.499, "(no motion)"),
        (5.5, "walk"),
        (3725, "walk"),
    ]
    (video,) = observation["file"]["1"]
    assert observation["media_info"]["fps"] == {video: 25}


def test_other_formats_and_shared_subtitles_are_refused(tmp_path):
    with pytest.raises(LogcovError, match="must end in one of"):
        write([TIMELINE], tmp_path / "out.doc")
    with pytest.raises(LogcovError, match="one recording"):
        write([TIMELINE, AWKWARD_TIMELINE], tmp_path / "out.vtt")
    assert not list(tmp_path.iterdir())


def test_summary_of_the_whole():
    assert TIMELINE.summary() == [
        Total(0, 3725.0004, "walk", 3723.5004, 2),
        Total(0, 3725.0004, "(no motion)", 1.5, 1),
    ]


def test_summary_shares_time_among_bins_and_counts_a_bout_once():
    timeline = Timeline(
        "x", [Bout(0, 0.3, "a", 1), Bout(0.3, 0.45, "b", 1), Bout(0.45, 0.5, "a", 1)]
    )
    assert timeline.summary(0.1)[2:] == [
        Total(0.2, 0.3, "a", 0.1, 0),
        Total(0.3, 0.4, "b", 0.1, 1),
        Total(0.4, 0.5, "b", 0.05, 0),
        Total(0.4, 0.5, "a", 0.05, 1),
    ]
    with pytest.raises(LogcovError, match="time bin"):
        timeline.summary(0)
