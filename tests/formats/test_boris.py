"""BORIS's projects and exports, laid out as its own source writes them."""

import gzip
import json

import numpy as np
import pytest
from openpyxl import Workbook

from logcov import LogcovError, read_timelines
from logcov.base import sheets
from logcov.datasets import read_dataset, read_table

pytestmark = pytest.mark.filterwarnings("ignore::logcov.video.AssumedRateWarning")

KINDS = {"rear": "State event", "groom": "State event with coding map", "bite": "Point event"}


def observation(*events, files=("a.npy",), offset=0.0, **more):
    return {
        "type": "MEDIA",
        "file": {"1": list(files), "2": ["other camera.mp4"]},
        "time offset": offset,
        "independent_variables": {"Cage": 7},
        "media_info": {"length": dict.fromkeys(files, 60.0)} | more.pop("media_info", {}),
        "events": [[*event, "", ""][:5] for event in events],
    } | more


def state(start, stop, subject="", code="rear", modifier=""):
    return [(time, subject, code, modifier) for time in (start, stop)]


@pytest.fixture
def project(tmp_path):
    def project(**observations):
        conf = {str(n): {"code": c, "type": kind} for n, (c, kind) in enumerate(KINDS.items())}
        whole = {"project_format_version": "7.0", "behaviors_conf": conf}
        (tmp_path / "study.boris").write_text(json.dumps(whole | {"observations": observations}))
        return tmp_path / "study.boris"

    return project


def marks(path, **options):
    rows = read_table(path, **{"note": str} | options)
    return [(m.video, m.actor, m.label, m.start, m.end) for m in rows]


def test_states_pair_by_subject_behaviour_and_modifier(project):
    events = [*state(1, 4, "m"), *state(2, 3, "f"), *state(3, 5, "m", "groom", "head|None|fast")]
    path = project(day=observation(*sorted(events), (6, "f", "bite")))
    assert marks(path) == [
        ("a.npy", "m", "rear", 1, 4),
        ("a.npy", "f", "rear", 2, 3),
        ("a.npy", "m", "groom", 3, 5),
    ]
    assert marks(path, only_labels=["groom"], modifiers=True) == [
        ("a.npy", "m", "groom (head, fast)", 3, 5)
    ]
    assert marks(path, only_actors=["f"], point_length=0.5)[1:] == [("a.npy", "f", "bite", 6, 6.5)]
    for column, groups in (("cage", "777"), ("Subject", "mfm"), ("Observation id", ["day"] * 3)):
        assert [m.group for m in read_table(path, group_column=column, note=str)] == [*groups]


@pytest.mark.parametrize("offset", [0, -10.5, 1_700_000_000.123])
def test_offsets_may_be_negative_or_a_date(project, offset):
    path = project(day=observation(*state(offset + 1.5, offset + 62), files="ab", offset=offset))
    assert marks(path) == [("a", None, "rear", 1.5, 60), ("b", None, "rear", 0, 2)]


def test_each_file_may_count_from_its_own_date(project):
    dates = {"media_creation_time": {"a": 1_700_000_000, "b": 1_700_000_500}}
    dated = {"media_creation_date_as_offset": True, "media_info": dates, "files": "ab"}
    path = project(day=observation(*state(1_700_000_503.25, 1_700_000_506), offset=2, **dated))
    assert marks(path) == [("b", None, "rear", 1.25, 4)]


def test_what_has_no_length_or_no_video_is_named_and_left_out(project):
    pictures = observation((float("nan"), "", "bite"), type="IMAGES")
    events = [*state(1, 1), *state(2, 3), (4, "", "bite"), (5, "", "gone")]
    path = project(
        day=observation(*events),
        live=observation(*state(1, 2), type="LIVE", file=[]),
        stills=pictures,
        new=observation(),
    )
    notes = []
    assert marks(path, note=notes.append) == [("a.npy", None, "rear", 2, 3)]
    for words in ("state 'rear' at 1.000", "--point-length", "'live', 'stills'", "'gone'", "'new'"):
        assert sum(words in note for note in notes) == 1


def test_an_unpaired_state_is_refused_unless_it_is_not_chosen(project):
    path = project(day=observation(*state(1, 2), (3, "", "groom")))
    with pytest.raises(LogcovError, match=r"'day' at 3\.000 s: .* 'groom' do not pair up"):
        marks(path)
    assert len(marks(path, only_labels=["rear"])) == 1


def test_a_project_may_be_one_long_line_or_packed_within_the_limit(project, monkeypatch):
    path = project(day=observation(*state(1, 2), description="x" * 2**20))
    path.write_bytes(gzip.compress(path.read_bytes()))
    assert marks(path) == [("a.npy", None, "rear", 1, 2)]
    monkeypatch.setattr(sheets, "MAX_BYTES", 2**20)
    with pytest.raises(LogcovError, match="unpacks to more than the limit"):
        marks(path)


@pytest.mark.parametrize(
    ("second", "advice", "choice"),
    [
        (state(2, 4, "m", "groom"), "--only-label", {"only_labels": ["rear"]}),
        (state(2, 4, "f"), "--tracks or a crop, or choose with --only-actor", {"only_actors": "m"}),
    ],
)
def test_an_overlap_says_how_to_choose(project, tmp_path, second, advice, choice):
    np.save(tmp_path / "a.npy", np.zeros((250, 8, 8), np.uint8))
    path = project(day=observation(*state(1, 3, "m"), *second))
    with pytest.raises(LogcovError, match=f"overlaps 'rear' of the observation 'day'.*{advice}"):
        read_dataset(path)
    assert read_dataset(path, **choice).labels == ["rear"]


def test_two_observers_are_not_added_up(project):
    path = project(ann=observation(*state(1, 3)), bob=observation(*state(2, 5)))
    with pytest.raises(LogcovError, match=r"'ann' and 'bob' both mark 'rear'.*--only-layer"):
        read_timelines(path)
    assert [bout.end for bout in read_timelines(path, only_layers=["bob"])[0].bouts] == [5]


@pytest.fixture
def export(tmp_path):
    def export(*lines):
        (tmp_path / "x.tsv").write_text("\n".join(lines).replace("~", "\t"))
        return tmp_path / "x.tsv"

    return export


TABULAR_7 = [
    *("Observation id~day", "", "Media file(s)", "Player #1~a.npy", "Time offset (s)~-2.0"),
    *("independent variables", "variable~value", "group~cage 1", ""),
    "Time~Media file path~Total length~FPS~Subject~Behavior~Modifier 1~Comment~Status",
    *(f"{t}~a.npy~60~25~m~rear~high~~{s}" for t, s in ((-1, "START"), (0, "POINT"), (3, "STOP"))),
]
TABULAR_9 = [
    "Observation id~Observation type~Source~Time offset (s)~Media duration (s)~FPS~group~Subject~"
    "Behavior~Modifier #1~Behavior type~Time~Media file name~Image index~Comment",
    *(
        f"day~Media file(s)~player #1:a.npy|player #2:z~-2~60|9~25~cage 1~m~rear~high~{s}~{t}~z~~"
        for t, s in ((-1, "START"), (3, "STOP"))
    ),
]


@pytest.mark.parametrize("lines", [TABULAR_7, TABULAR_9])
def test_tabular_exports_old_and_new(export, lines):
    assert marks(export(*lines), modifiers=True) == [("a.npy", "m", "rear (high)", 1, 5)]
    assert read_table(export(*lines), note=str)[0].group == "cage 1"
    with pytest.raises(LogcovError, match="do not pair up"):
        marks(export(*lines, lines[-1]))


def test_a_workbook_may_have_a_sheet_for_each_observation(tmp_path):
    book = Workbook()
    for name in ("mon", "tue"):
        sheet = book.create_sheet(name)
        for line in TABULAR_9:
            sheet.append(line.replace("day", name).replace("a.npy", name).split("~"))
    book.save(tmp_path / "x.xlsx")
    assert marks(tmp_path / "x.xlsx") == [(name, "m", "rear", 1, 5) for name in ("mon", "tue")]


def old(*states, files="a.npy"):
    """Aggregated events from BORIS 8.21: each state is a start, a stop and a frame index."""
    lengths, rates = (";".join([text] * len(files.split(";"))) for text in ("60.000", "25.000"))
    return [
        "Observation id~Observation type~Source~Media duration (s)~FPS (frame/s)~Subject~Behavior~"
        "Behavior type~Start (s)~Stop (s)~Media file name~Image index start",
        *(
            f"day~Media file~player #1:{files}~{lengths}~{rates}~m~rear~STATE~{a}~{b}~a.npy~{frame}"
            for a, b, frame in states
        ),
    ]


@pytest.mark.parametrize(
    ("lines", "first"),
    [
        (old((2.013, 3, 50), (8, 9, 201)), ("a.npy", 2.013)),
        (old((12.013, 13, 50), (18, 19, 200)), ("a.npy", 2.013)),
        (old((-0.5, 1, 50)), ("a.npy", 2)),
        (old((72, 73, 50), (18, 19, 200), files="a.npy;b.npy"), ("b.npy", 2)),
        (old((100, 130, "NA"), (140, 160, "NA")), ("a.npy", 0)),
    ],
    ids=["none", "whole seconds", "negative", "two files", "filled"],
)
def test_an_old_export_may_show_its_offset(export, lines, first):
    video, _, _, start, _ = marks(export(*lines))[0]
    assert (video, start) == first


@pytest.mark.parametrize(
    ("lines", "hint"),
    [
        (old((12, 13, "NA")), "0 unless you set one"),
        (old((12, 13, 50), (18, 19, 100)), "0 unless you set one"),
        (old((12, 65, "NA")), "from 5.000 to 12.000 s"),
    ],
)
def test_an_offset_that_does_not_show_is_asked_for(export, lines, hint):
    with pytest.raises(LogcovError, match=f"--time-offset SECONDS. That is {hint}"):
        marks(export(*lines))
    assert marks(export(*lines), time_offset=10)[0][3] == 2


def test_the_project_beside_an_export_gives_its_offset_and_files(export, project):
    header = "Observation id~Media file~Total length~Behavior~Behavior type~Start (s)~Stop (s)"
    path = export(header, "day~b.npy~120~rear~STATE~75~76")
    project(day=observation(*state(75, 76), files=["a.npy", "b.npy"], offset=10))
    assert marks(path) == [("b.npy", None, "rear", 5, 6)]
    project(day=observation(*state(65, 66), files=["a.npy", "b.npy"]))  # shifted since
    with pytest.raises(LogcovError, match="--time-offset"):
        marks(path)
    np.save(path.with_name("b.npy"), np.zeros((2000, 8, 8), np.uint8))
    with pytest.raises(LogcovError, match="only part of an observation"):
        read_dataset(path, time_offset=0)
