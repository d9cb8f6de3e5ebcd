from pathlib import Path

import cv2
import numpy as np
import pytest

from footage import encode, scene
from logcov import LogcovError
from logcov.datasets.recordings import find_recordings


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make(*names):
    for path in map(Path, names):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.suffix in (".png", ".jpg"):
            cv2.imwrite(str(path), scene(1)[0])
        else:
            path.write_bytes(encode(Path("scratch.mp4"), scene(5)).read_bytes())


def names(*sources):
    return [Path(clip.source).as_posix() for clip in find_recordings(sources, note=print)]


def test_a_folder_of_recordings_is_searched_at_any_depth():
    videos = [f"study/day{n:02}.MP4" for n in range(12)]
    make(*videos, *(name.replace(".MP4", ".jpg") for name in videos), "study/background1.png")
    make("study/m2/a.avi", *(f"study/m3/{n}.png" for n in range(10)), "study/shots/1.png")
    make("study/._day00.MP4", "study/day00.LRV", "study/page.html.videos/0.webm")
    Path("study/bouts.csv").write_text("video,label\n")
    Path("study/m2/loop").symlink_to("..")
    assert names("study", "./study/day03.MP4") == [*videos, "study/m2/a.avi", "study/m3"]


def test_a_folder_of_frames_is_one_recording(capsys):
    make(*(f"frames/{n}.png" for n in range(10)), "frames/seen.mp4", "few/1.png", "few/2.png")
    assert names("frames/", "few") == ["frames", "few"]
    assert "without seen.mp4" in capsys.readouterr().out


def test_a_table_gives_each_recording_its_own_stretch_and_more():
    make("study/a.mp4", "study/b 1.mp4")
    np.save("study/c.npy", scene(5))
    Path("study/all.csv").write_text(
        "Video;Start;End;Crop;FPS;Tracks;Label;Genotype\n"
        "a.mp4;0:02;9,5;0,0,8,8;;;;wt\nb 1.mp4;;;;;b.csv;;ko\nc.npy;;;;10;;;wt\n",
        "utf-8-sig",
    )
    clips = find_recordings(["study/all.csv"], crops=[(1, 1, 9, 9)], start=1, end=20)
    assert [(Path(c.source).name, c.start, c.end, c.crop, c.fps) for c in clips] == [
        ("a.mp4", 2, 9.5, (0, 0, 8, 8), None),
        ("b 1.mp4", 1, 20, (1, 1, 9, 9), None),
        ("c.npy", 1, 20, (1, 1, 9, 9), 10),
    ]
    assert [c.tracks and Path(c.tracks).resolve() for c in clips] == [
        None,
        Path("study/b.csv").resolve(),
        None,
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name\na.mp4\n", "the column video"),
        ("video\n", "has no recordings"),
        ("video,start,end\na.mp4,5,2\n", "row 2"),
        ("video,start,end\na.mp4,4,9\n./a.mp4,0,5\n", "from 4 s to 9 s: overlaps"),
        ("video,t0\na.mp4,5\n", "may hold times"),
    ],
)
def test_a_bad_table_is_refused_with_the_cause(text, cause):
    Path("all.csv").write_text(text)
    with pytest.raises(LogcovError, match=cause):
        names("all.csv")
