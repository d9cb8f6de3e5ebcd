import csv
import json
from dataclasses import replace
from pathlib import Path

import av
import pytest

from footage import encode, scene
from logcov import LogcovError
from logcov.base.text import restore
from logcov.datasets import read_dataset, read_table
from logcov.formats import plan
from logcov.timelines import Bout, Timeline, write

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
    assert (tmp_path / "out.csv").read_text("ascii").splitlines() == [
        "video,start,end,label,confidence",
        "ward.mp4,0,4,walk,0.912",
        "ward.mp4,4,5.5,(no motion),1",
        "ward.mp4,5.5,3725.0,walk,0.5",
    ]


def test_labels_stay_text_and_read_back(tmp_path):
    write([AWKWARD_TIMELINE], tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbfvideo")  # for Excel
    with (tmp_path / "out.csv").open(newline="", encoding="utf-8-sig") as file:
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


def exported(path):
    """Write the aggregated events of a project, in the columns of BORIS 9."""
    project = json.loads(path.read_text())
    variables = [entry["label"] for entry in project["independent_variables"].values()]
    rows = [["Observation id", "Source", "Time offset (s)", "Media duration (s)", *variables]]
    rows[0] += ["Subject", "Behavior", "Behavior type", "Start (s)", "Stop (s)"]
    for title, each in project["observations"].items():
        [(video, length)] = each["media_info"]["length"].items()
        own = [each["independent_variables"].get(name, "") for name in variables]
        for start, stop in zip(each["events"][::2], each["events"][1::2], strict=True):
            state = [start[1] or "No focal subject", start[2], "STATE", start[0], stop[0]]
            rows.append([title, f"player #1:{video}", 0, length, *own, *state])
    with path.with_suffix(".tsv").open("w", newline="") as file:
        csv.writer(file, delimiter="\t").writerows(rows)
    return path.with_suffix(".tsv")


@pytest.fixture
def study(tmp_path, monkeypatch):
    """The working folder, within the home folder. Its videos/a.mp4 has 50 frames, 25 a second."""
    study = tmp_path.resolve() / "alice/study"
    for name in ("videos", "out"):
        (study / name).mkdir(parents=True)
    encode(study / "videos/a.mp4", scene(50))
    monkeypatch.chdir(study)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(study.parent))
    return study


SLOW = Timeline(
    "videos/a.mp4",
    [Bout(0, 1, "(no motion)", 1), Bout(1, 5, "walk", 0.5)],
    crop=(0, 0, 16, 16),
    given_fps=10,
)


@pytest.mark.parametrize("suffix", [".csv", ".json", ".boris"])
def test_a_file_leads_back_to_its_clips_once_the_study_has_moved(study, monkeypatch, suffix):
    other = replace(SLOW, source=str(study / SLOW.source), crop=(16, 0, 16, 16), actor="male")
    write([SLOW, other], f"out/bouts{suffix}")
    monkeypatch.chdir(study.parent)
    path = study.rename("moved") / f"out/bouts{suffix}"
    assert "alice" not in path.read_text()
    path = exported(path) if suffix == ".boris" else path
    notes = []
    data = read_dataset(path, note=notes.append)
    assert [(c.source, c.start, c.end, c.fps, c.crop) for c in data.clips] == [
        (str(study.parent / "moved/videos/a.mp4"), 1, 5, 10, each.crop) for each in (SLOW, other)
    ]
    assert data.labels == ["walk", "walk"] and "(no motion) are left out: 2" in notes[0]
    marks = {(mark.video, mark.actor) for mark in read_table(path)}
    assert marks == {("moved/videos/a.mp4", None), ("moved/videos/a.mp4", "male")}


def test_a_table_far_from_its_video_does_not_spell_out_the_home_folder(study, tmp_path):
    write([SLOW], tmp_path / "bouts.csv")
    assert "\n~/study/videos/a.mp4," in (tmp_path / "bouts.csv").read_text()
    assert read_table(tmp_path / "bouts.csv")[0].video == str(study / "videos/a.mp4")


def test_names_lead_through_linked_folders(study):
    (study / "linked").symlink_to("videos")
    (study / "out/deep").mkdir()
    (study / "results").symlink_to("out/deep")
    for table, name in (("b.csv", "linked/a.mp4"), ("results/b.csv", "../../videos/a.mp4")):
        write([replace(SLOW, source="linked/a.mp4")], table)
        assert f"\n{name}," in (study / table).read_text()
        assert (study / "videos/a.mp4").samefile(read_table(table)[0].video)


def test_subtitles_follow_the_players_clock_and_name_each_region(study):
    write([SLOW, replace(SLOW, actor="male", bouts=SLOW.bouts[1:])], "a.vtt")
    assert cues("a.vtt") == [
        (0, 0.4, "0,0,16,16: (no motion)"),
        (0.4, 2, "0,0,16,16: walk"),
        (0.4, 2, "male: walk"),
    ]


def test_other_formats_and_shared_subtitles_are_refused(tmp_path):
    with pytest.raises(LogcovError, match="must end in one of"):
        write([TIMELINE], tmp_path / "out.doc")
    with pytest.raises(LogcovError, match="one recording"):
        write([TIMELINE, AWKWARD_TIMELINE], tmp_path / "out.vtt")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("sources", "names"),
    [
        (["x/a.mp4", "y/b.mp4"], ["a", "b"]),
        (["d/mouse1/a.mp4", "d/mouse2/A.mp4"], ["mouse1-a", "mouse2-A"]),
        (["a.mp4", "a.avi"], ["a-1", "a-2"]),
    ],
)
def test_each_recording_gets_subtitles_of_its_own(sources, names):
    planned = plan([Path("o.vtt")], sources)
    assert planned == [(Path(f"o.{n}.vtt"), [s]) for n, s in zip(names, sources, strict=True)]
