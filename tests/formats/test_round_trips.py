"""What is written in any format is read back, to the millisecond or the frame."""

import itertools
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from footage import encode, scene
from logcov import Bout, Timeline, read_timelines
from logcov.datasets import read_dataset, read_table
from logcov.formats import write

SUFFIXES = [".csv", ".xlsx", ".json", ".vtt", ".boris", ".boris.gz", ".eaf", ".studio.json"]
LABELS = ["=SUM(A1)", "'=x", "<b>&amp;", "a --> b", 'say "hi", twice', "two\n\nlines", "01", "1"]
LABELS += ["NA", "#N/A", "走る", "a: b", "x|y;z", "(no motion)", "NOTE logcov {", "timelinelabels"]


def options(suffix):
    return {"label_studio_fps": 24} if suffix == ".studio.json" else {}


@st.composite
def timelines(draw):
    """One recording's actors, whose bouts may touch, leave gaps or overlap."""
    found = []
    names = st.sampled_from(["male", "1", "-x", "default", "é & <b>"])
    for actor in draw(st.just([None]) | st.lists(names, min_size=1, max_size=3, unique=True)):
        start, bouts = draw(st.integers(0, 400_000_000)), []
        zones = draw(st.sampled_from([[None], [None, "feeder", "=nest; zone 2"]]))
        for label in draw(st.lists(st.sampled_from(LABELS), min_size=1, max_size=6, unique=True)):
            length, zone = draw(st.integers(100, 90_000)), draw(st.sampled_from(zones))
            bouts.append(Bout(start / 1000, (start + length) / 1000, label, None, zone))
            start += length + draw(st.sampled_from([0, 0, 2, 777] + [-50] * (zones == [None])))
        crop = draw(st.sampled_from([None, (0, 8, 16, 16)]))
        tracks = draw(st.sampled_from([None, "t 1.csv"]))
        found.append(Timeline("day 1/é#.mp4", bouts, None, crop, actor, tracks=tracks))
    return found


@pytest.mark.parametrize("suffix", SUFFIXES)
@settings(max_examples=25)
@given(timelines())
@example([Timeline("a.mp4", [Bout(n, n + 1, text) for n, text in enumerate(LABELS)])])
@example([Timeline("a.mp4", [Bout(0, 1, "x"), Bout(1, 2, "x"), Bout(2, 3, "x")], given_fps=12.5)])
def test_every_format_round_trips(suffix, written):
    with tempfile.TemporaryDirectory() as folder:
        write(written, path := Path(folder, f"out{suffix}"), **options(suffix))
        read = {t.actor: t for t in read_timelines(path, note=str, **options(suffix))}
    assert len(read) == len(written)
    slack = 0.5 / 24 + 1e-6 if options(suffix) else 1e-6
    for ours in written:
        back = read[ours.actor]
        for name in ("source", "crop", "tracks", "given_fps"):
            assert getattr(back, name) == getattr(ours, name)
        for one, other in zip(ours.bouts, back.bouts, strict=True):
            assert (other.label, other.zone) == (one.label, one.zone)
            assert abs(other.start - one.start) <= slack and abs(other.end - one.end) <= slack


@pytest.fixture
def study(tmp_path, monkeypatch):
    """The working folder. Its a.mp4 has 100 frames, 25 a second."""
    encode(tmp_path / "a.mp4", scene(100))
    (tmp_path / "t.csv").touch()
    (tmp_path / "out").mkdir()
    monkeypatch.chdir(tmp_path)
    return tmp_path.resolve()


TABLE = """video,actor,tracks,label,group,start,end,fps
a.mp4,male,t.csv,walk,p1,0,2.5,10
a.mp4,male,t.csv,sing,p2,5,7.5,10
a.mp4,female,t.csv,rest,p1,1.25,10,10
"""


def clips(path, **options):
    data = read_dataset(path, note=str, **options)
    return sorted(
        (label, group, c.source, c.actor, c.tracks, c.fps, round(c.start, 3), round(c.end, 3))
        for c, label, group in zip(data.clips, data.labels, data.groups, strict=True)
    )


def test_a_chain_of_conversions_trains_on_the_same_clips(study, run):
    Path("first.csv").write_text(TABLE)
    names = ["first.csv", *(f"out/x{suffix}" for suffix in SUFFIXES), "last.csv"]
    for source, output in itertools.pairwise(names):
        to = ["--to", "label-studio"] * bool(studio := options(output.removeprefix("out/x")))
        rate = ["--fps", 24] * bool(studio or "studio" in source)
        assert run("convert", source, "-o", output, *to, *rate).status == 0
        assert clips(output, **studio) == clips("first.csv")


@pytest.mark.parametrize("suffix", [".vtt", ".boris", ".eaf", ".studio.json"])
def test_a_tool_times_by_the_videos_own_clock(study, suffix):
    write([Timeline("a.mp4", [Bout(1, 2, "x")])], path := f"x{suffix}", **options(suffix))
    [clip] = read_dataset(path, fps=10, note=str, **options(suffix)).clips
    [mark] = read_table(path, 10, note=str, **options(suffix))
    assert (clip.start, clip.end, clip.fps) == (mark.start, mark.end, mark.fps) == (2.5, 5, 10)


def test_other_peoples_subtitles_belong_to_the_video_of_their_name(study):
    cues = "1\n00:01.000 --> 00:02.500 line:0\n<v.loud Ann><i>sit</i>\nup\n\nNOTE later\n"
    Path("a.vtt").write_bytes(f"\ufeffWEBVTT - mine\n\n{cues}".replace("\n", "\r\n").encode())
    [mark] = read_table("a.vtt")
    assert (mark.video, mark.actor, mark.label, mark.span) == ("a.mp4", "Ann", "sit up", (1, 2.5))


@pytest.mark.filterwarnings("ignore:BORIS will not find")
@pytest.mark.parametrize("suffix", [".csv", ".vtt", ".boris", ".eaf", ".studio.json"])
def test_no_format_spells_out_the_home_folder(study, tmp_path_factory, monkeypatch, suffix):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(study))
    path = tmp_path_factory.mktemp("far") / f"x{suffix}"
    write([Timeline(str(study / "a.mp4"), [Bout(1, 2, "x")])], path, **options(suffix))
    assert study.name not in path.read_text()
    assert read_table(path, note=str, **options(suffix))[0].video == str(study / "a.mp4")


def test_a_workbook_holds_text_as_text(tmp_path):
    write([Timeline("a", [Bout(0, 1.5, text, 1) for text in LABELS])], tmp_path / "x.xlsx")
    _, *rows = load_workbook(tmp_path / "x.xlsx").active.rows
    assert {(row[2].value, row[3].data_type) for row in rows} == {(1.5, "s")}
    assert rows[0][3].value == "=SUM(A1)"


def test_convert_gives_each_recording_its_elan_file_and_a_whole_clip_its_length(study, run):
    Path("t.tsv").write_text("video\tlabel\tstart\tend\na.mp4\tx\t\t\nb.mp4\ty\t1\t2\n")
    assert run("convert", "t.tsv", "-o", "x.eaf").status == 0
    assert [read_table(f"x.{name}.eaf")[0].span for name in "ab"] == [(0, 4), (1, 2)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-o", "first.csv"], "would overwrite an input"),
        (["-o", "t.csv"], "would overwrite an input"),
        (["-o", "x.doc"], "must end in one of"),
        (["-o", "x.json", "--fps", 24], "add --to label-studio"),
        (["-o", "x.json", "--to", "label-studio"], "--label-studio-fps"),
        (["-o", "x.eaf", "--to", "label-studio", "--fps", 24], "must end in .json"),
        (["-o", "x.csv", "--only-actor", "Male"], "no actor 'Male'. It has 'female', 'male'"),
        (["-o", "x.csv", "--group-column", "cage"], "no column 'cage'"),
        (["-o", "x.csv", "--point-length", "nan"], "point length must be from"),
    ],
)
def test_convert_refuses(study, run, arguments, cause):
    Path("first.csv").write_text(TABLE)
    result = run("convert", "first.csv", *arguments)
    assert result.status == 1 and cause in result.err
    assert not list(study.glob("x.*")) and Path("first.csv").read_text() == TABLE


def test_a_timeline_keeps_gaps_and_overlaps_and_takes_its_videos_length(study):
    rows = ["a.mp4,rear,2,3", "a.mp4,sniff,0.5,2.5", "a.mp4,rear,2.5,5.5", "gone.mp4,dig,1,2"]
    Path("m.csv").write_text("\n".join(["video,label,start,end", *rows]))
    here, gone = read_timelines("m.csv")
    assert here.bouts == [Bout(0.5, 2.5, "sniff"), Bout(2, 5.5, "rear")]
    assert (here.length, gone.length, here.classes) == (4, None, ("dig", "rear", "sniff"))
    here, gone = read_timelines("m.csv", only_labels=["sniff"], note=str)
    assert (len(here.bouts), gone.bouts, gone.span, here.classes) == (1, [], (0, 2), ("sniff",))


def test_choosing_labels_keeps_the_time_that_a_model_looked_at(study):
    part = Timeline("a.mp4", [Bout(1, 2, "x", 1), Bout(2, 3, "y", 1)])
    write([part, replace(part, actor="b")], "m.csv")
    assert read_timelines("m.csv")[0].span == (1, 3)
    chosen = read_timelines("m.csv", only_labels=["x"])[0]
    assert chosen.bouts == [Bout(1, 2, "x", 1)] and chosen.span == (1, 3)
    gapped = replace(part, actor="b", bouts=[Bout(0, 1, "x", 1), Bout(2, 3, "x", 1)])
    write([replace(part, bouts=part.bouts[:1]), gapped], "m.csv")  # as if rows had been deleted
    with pytest.warns(UserWarning, match="has gaps, so each recording counts from its start"):
        assert [each.span for each in read_timelines("m.csv")] == [(0, 4), (0, 4)]
