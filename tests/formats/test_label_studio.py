"""Label Studio's timelines: frames count from 1, and a range includes its end."""

import json

import pytest

from logcov import Bout, LogcovError, Timeline
from logcov.datasets import read_table
from logcov.formats import write


def work(start, end, **more):
    value = {"ranges": [{"start": start, "end": end}], "timelinelabels": ["rear"]}
    return {"result": [{"type": "timelinelabels", "value": value}, {"type": "relation"}]} | more


def task(video="a.mp4", *annotations, **more):
    return {"data": {"video": video}, "annotations": annotations or [work(1, 1)]} | more


@pytest.fixture
def read(tmp_path):
    def read(tasks, **options):
        (tmp_path / "x.json").write_text(json.dumps(tasks))
        options = {"label_studio_fps": 20, "note": str} | options
        return [(m.video, m.start, m.end) for m in read_table(tmp_path / "x.json", **options)]

    return read


def test_frames_become_times(read):
    works = [work(21, 40), work(41, 41), work(61, None), work(None, 5)]
    guessed = task("b.mp4", annotations=[], predictions=[work(1, 9), 17])
    assert read([task("a.mp4", *works, work(1, 9, was_cancelled=True)), guessed]) == [
        ("a.mp4", 1, 2),
        ("a.mp4", 2, 2.05),
        ("a.mp4", 3, None),
    ]
    assert read({"annotation": work(21, 40), "task": {"data": {"video": "a"}}}) == [("a", 1, 2)]


def test_the_rate_is_never_guessed_nor_taken_from_the_videos(read):
    with pytest.raises(LogcovError, match=r"frameRate.*--label-studio-fps"):
        read([task()], label_studio_fps=None, fps=25)


@pytest.mark.parametrize(
    ("urls", "names"),
    [
        (["/data/upload/3/0a1b2c3d-a.mp4"], ["a.mp4"]),
        (["/data/local-files/?d=day%201/a.mp4"], ["day 1/a.mp4"]),
        (["https://me:secret@host/v/a.mp4?signature=secret", "s3://b/c.mp4"], ["v/a.mp4", "c.mp4"]),
        ([f"/data/upload/3/0a1b2c3{n}-a.mp4" for n in "12"], None),
    ],
)
def test_addresses_become_names(read, urls, names):
    assert [video for video, _, _ in read(list(map(task, urls)))] == (names or urls)


def test_one_annotator_can_be_chosen(read):
    both = task("a", work(1, 20, completed_by=1), work(1, 40, completed_by={"email": "b@lab"}))
    assert read([both], only_layers=["b@lab"]) == [("a", 0, 2)]


def test_the_short_export_is_not_taken_for_a_table(read):
    with pytest.raises(LogcovError, match="full JSON export"):
        read([{"video": "a.mp4", "label": [work(1, 2)["result"][0]["value"]]}])


def test_predictions_tile_the_frames(tmp_path):
    bouts = [Bout(0, 1.01, "a", 0.5), Bout(1.01, 1.02, "b", 1), Bout(1.02, 2, "c", 1)]
    with pytest.warns(UserWarning, match="under a frame are left out: 1"):
        write([Timeline("a.mp4", bouts)], tmp_path / "x.json", label_studio_fps=24)
    [written] = json.loads((tmp_path / "x.json").read_text())
    assert [(r["value"], r["score"]) for r in written["predictions"][0]["result"]] == [
        ({"ranges": [{"start": 1, "end": 24}], "timelinelabels": ["a"]}, 0.5),
        ({"ranges": [{"start": 25, "end": 48}], "timelinelabels": ["c"]}, 1),
    ]
