"""LABELS.csv, through the server's requests."""

import shutil
import subprocess
import sys

import httpx
import pytest

from logcov import Clip, LogcovError
from logcov.datasets import read_dataset, read_table

THEIRS = """\
Scored by Zoë
notes;Behaviour;video;start;end;group
"a; b";walk;videos/day.mp4;0:00,5;2;ann
=A1;jump;videos/day.mp4;2;4;ann
far;walk;other.mp4;;;bob
"""


def rows(path):
    return [(row.start, row.end, row.label) for row in read_table(path)]


def test_marks_make_an_ordinary_table_that_moves_with_its_videos(serve, day, tmp_path_factory):
    app = serve(Clip(str(day), fps=50, crop=(2, 4, 150, 110)))
    app.change(add=[(0, 1 / 1.5, "=walk"), (1, 2, 'a,"b" é')]).raise_for_status()
    assert app.labels.read_text(encoding="utf-8-sig").splitlines()[:2] == [
        "video,label,start,end,group,crop,fps",
        'videos/day.mp4,\'=walk,0,0.666667,videos/day.mp4,"2,4,150,110",50',
    ]
    moved = shutil.copytree(app.labels.parent, tmp_path_factory.mktemp("to") / "study")
    data = read_dataset(moved / "labels.csv")
    assert data.labels == ["=walk", 'a,"b" é']
    assert data.clips[0].file == str(moved / "videos/day.mp4")

    resumed = serve(day)  # The rate and the region need not be given again.
    (view,) = resumed.sitting.views
    assert (view.clip.fps, view.clip.crop) == (50, (2, 4, 150, 110))
    assert resumed.change(remove=[(1, 2, 'a,"b" é')]).status_code == 200
    with pytest.raises(LogcovError, match="another frame rate"):
        serve(Clip(str(day), fps=25))


def test_other_peoples_rows_columns_and_spelling_are_kept(serve, day, tmp_path):
    (tmp_path / "labels.csv").write_text(THEIRS, encoding="utf-8-sig")
    app = serve(day)
    app.change([(0.5, 2, "walk")], [(0.5, 1.125, "walk"), (1.125, 2, "run")]).raise_for_status()
    app.change([(2, 4, "jump")]).raise_for_status()
    app.change(add=[(5, 6, "wave")]).raise_for_status()
    app.change(add=[(2, 4, "jump")]).raise_for_status()  # An undo brings back the note.
    assert app.labels.read_text(encoding="utf-8-sig").splitlines() == [
        *THEIRS.splitlines()[:2],
        '"a; b";walk;videos/day.mp4;0:00,5;1,125;ann',
        '"a; b";run;videos/day.mp4;1,125;2;ann',
        "far;walk;other.mp4;;;bob",
        ";wave;videos/day.mp4;5;6;ann",
        "=A1;jump;videos/day.mp4;2;4;ann",
    ]


def test_a_change_never_undoes_one_made_elsewhere(serve, day):
    app, other = serve(day), serve(day)
    app.change(add=[(0, 2, "walk")]).raise_for_status()
    other.change(add=[(2, 4, "jump")]).raise_for_status()
    app.labels.write_text(app.labels.read_text().replace("walk", "run"))
    for remove, add in [([(0, 2, "walk")], []), ([], [(3, 5, "walk")]), ([], [(5, 6, "RUN")])]:
        assert app.change(remove, add).status_code == 400
    assert app.change(add=[(5, 6, "walk")]).json()["marks"][0]["label"] == "run"
    assert rows(app.labels) == [(0, 2, "run"), (2, 4, "jump"), (5, 6, "walk")]

    app.labels.write_text(spoilt := app.labels.read_text().replace(",2,4,", ",2,four,"))
    assert "four" in app.post("state", edition="").json()["problem"]
    assert app.change(add=[(7, 8, "walk")]).status_code == 400
    assert app.labels.read_text() == spoilt


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"video,start,end,label,confidence\na.mp4,0,1,walk,0.9\n", "a model's guess"),
        (b"video,start,end,label,status\na.mp4,0,1,walk,predicted\n", "a model's guess"),
        (b"video,label,start_frame,end_frame\na.mp4,walk,0,9\n", "in seconds"),
        (b"video,label,notes\na.mp4,walk,caf\xe9\n", "not UTF-8"),
        (b"my thesis\n", "not a CSV table"),
    ],
)
def test_a_file_that_marks_would_spoil_is_refused(run, day, tmp_path, content, cause):
    (labels := tmp_path / "labels.csv").write_bytes(content)
    result = run("label", day, "--labels", labels, "--no-browser")
    assert result.status == 1 and cause in result.err
    assert labels.read_bytes() == content


def test_killing_the_command_loses_nothing(serve, day, tmp_path):
    mark = serve(day).mark(0, 2, "walk")
    command = [sys.executable, "-m", "logcov", "label", day, "--no-browser", "-j1"]
    command += ["--labels", tmp_path / "labels.csv"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            address = httpx.URL(process.stdout.readline().strip()).copy_with(path="/change")
            httpx.post(address, json={"remove": [], "add": [mark]}, trust_env=False, timeout=60)
        finally:
            process.kill()
    assert serve(day).post("state", edition="").json()["marks"] == [mark]
