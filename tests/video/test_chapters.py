from pathlib import Path

import numpy as np
import pytest

from footage import encode, scene, sound, whole
from logcov import Clip, LogcovError, video

FRAMES = scene(150)
EDGES = (0, 70, 83, 150)


def cut_up(folder, suffix=".mp4", **options):
    """Chapters whose names are not in the order of their times."""
    return [
        encode(folder / f"{name}{suffix}", FRAMES[first:stop], **options)
        for name, first, stop in zip("cab", EDGES, EDGES[1:], strict=False)
    ]


@pytest.mark.parametrize(
    ("suffix", "options"),
    [(".mp4", {}), (".mkv", {"before": sound(4)}), (".ts", {}), (".avi", {"codec": "mpeg4"})],
)
def test_chapters_have_one_clock_wherever_they_are_entered(tmp_path, suffix, options):
    files = cut_up(tmp_path, suffix, **options)
    day = video.join_chapters(files, tmp_path / "day.chapters")
    pixels, times, end = whole(day)
    assert np.array_equal(pixels, np.concatenate([whole(file)[0] for file in files]))
    assert [*times, end] == pytest.approx(np.arange(151) / 25)
    for first, stop in (60, 90), (70, 83), (140, 150):
        part, when, _ = whole(Clip(day, first / 25, stop / 25))
        assert np.array_equal(part, pixels[first:stop])
        assert when == pytest.approx(times[first:stop])
    assert whole(Clip(day, 7.5, fps=10))[1] == pytest.approx(np.arange(75, 150) / 10)


def test_a_list_moves_with_its_files_and_may_be_typed(tmp_path):
    (old := tmp_path / "old").mkdir()
    video.join_chapters(cut_up(old), old / "day.chapters")
    new = old.rename(tmp_path / "new")
    assert video.files_of(new / "day.chapters") == [new / f"{name}.mp4" for name in "cab"]
    (new / "typed.CHAPTERS").write_text("c.mp4 \r\n\r\na.mp4", "utf-16")
    assert video.probe(new / "typed.CHAPTERS").duration == pytest.approx(83 / 25)


def test_only_the_last_chapter_may_be_cut(tmp_path):
    first, _, last = cut_up(tmp_path, ".mkv")
    last.write_bytes(last.read_bytes()[: last.stat().st_size * 3 // 4])
    with pytest.raises(video.DamagedVideoError, match=r"b\.mkv") as caught:
        whole(video.join_chapters([first, last], tmp_path / "day.chapters"))
    assert 70 / 25 < caught.value.reached < 137 / 25
    with pytest.raises(LogcovError, match=r"b\.mkv: is cut .* are unknown"):
        video.join_chapters([last, first], tmp_path / "day.chapters")


@pytest.mark.parametrize(
    ("names", "path", "cause"),
    [
        (["a.mp4", "b.mp4"], "c.mp4", "must end in .chapters"),
        (["a.mp4", "./a.mp4"], "day.chapters", "given twice"),
        (["a.mp4", "gone.mp4"], "day.chapters", "gone.mp4: no such file"),
        (["a.mp4", "small.mp4"], "day.chapters", "are 48x32, but the first's are 96x64"),
        (["p1.mp4", "p10.mp4", "p2.mp4"], "day.chapters", "p10.mp4 comes before p2.mp4"),
        ([], "day.chapters", "names no file"),
    ],
)
def test_what_is_no_recording_is_refused(tmp_path, monkeypatch, names, path, cause):
    monkeypatch.chdir(tmp_path)
    cut_up(tmp_path), encode("small.mp4", scene(5, 48, 32))
    with pytest.raises(LogcovError, match=cause):
        video.join_chapters(names, path)
    assert not Path("day.chapters").exists()
