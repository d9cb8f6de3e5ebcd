import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from logcov import Clip, Index, LogcovError, Recognizer
from logcov.discovery import reading
from logcov.discovery.index_file import FORMAT


@pytest.fixture
def here(drawn, tmp_path, monkeypatch):
    """A working folder with copies of the recordings, and the sources that get read in it."""
    shutil.copytree(drawn.folder, tmp_path / "study")
    monkeypatch.chdir(tmp_path / "study")
    read, growing = [], reading.Reader._growing

    def noted(self, clip, *rest):
        read.append(clip.source)
        return growing(self, clip, *rest)

    monkeypatch.setattr(reading.Reader, "_growing", noted)
    return read


def answers(index, model):
    return index.search(Clip("a.mp4", 5, 8)), index.discover(), index.suggest(5, model)


def test_a_moved_index_answers_the_same_without_its_video(here, tmp_path, monkeypatch):
    index = Index(["a.mp4", "b.mp4"], n_jobs=1)
    model = Recognizer().fit([Clip("a.mp4", 0, 3), Clip("a.mp4", 5, 8)], ["jump", "wave"])
    index.save("all.index")
    assert str(tmp_path).encode() not in Path("all.index").read_bytes()
    expected = answers(index, model)
    (tmp_path / "elsewhere").mkdir()
    shutil.move("all.index", tmp_path / "elsewhere")
    monkeypatch.chdir(tmp_path / "elsewhere")
    assert answers(Index.load("all.index"), model) == expected


def test_a_changed_video_is_noticed_whatever_its_date_but_a_touched_one_is_not(here):
    index = Index(["a.mp4"], keep="a.index")
    os.utime("a.mp4", (0, 0))
    Index.load("a.index")
    Path("a.mp4").write_bytes(Path("b.mp4").read_bytes())
    os.utime("a.mp4", (0, 0))
    for use in (lambda: Index.load("a.index"), lambda: index.search(Clip("a.mp4", 0, 2))):
        with pytest.raises(LogcovError, match=r"a.mp4: it has changed"):
            use()
    assert Index(["a.mp4"], keep="a.index").recordings[0].span == pytest.approx((0, 11))


def test_a_kept_index_reads_only_what_is_new_and_loses_nothing(here):
    for sources in (["a.mp4"], ["b.mp4"], ["b.mp4", "./a.mp4"], [Clip("b.mp4", 0, 5)]):
        Index(sources, keep="all.index", n_jobs=1)
    assert here == ["a.mp4", "b.mp4", "b.mp4"]
    assert [each.source for each in Index.load("all.index").recordings] == ["a.mp4", "b.mp4"]


def test_keep_overwrites_no_other_file_and_no_other_settings(here):
    Index([Clip("a.mp4", 0, 2)], keep="a.index")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for keep, options, cause in [
        ("a.mp4", {}, "overwrite an input"),
        ("b.mp4", {}, "not a logcov index"),
        ("a.index", {"segment": 1}, "other settings"),
    ]:
        with pytest.raises(LogcovError, match=cause):
            Index(["a.mp4"], keep=keep, **options)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_an_altered_array_is_refused_even_with_a_right_checksum(drawn, tmp_path):
    drawn.index.save(path := tmp_path / "a.index")
    _, header, data, _ = FORMAT.read(path)
    arrays = FORMAT.arrays(header.pop("arrays"), data)
    for name in [name for name in arrays if not name.startswith(("1.", "2."))]:
        for changed in arrays[name][1:], arrays[name].astype("i4"), arrays[name][None]:
            FORMAT.write(path, header, arrays | {name: changed})
            with pytest.raises(LogcovError, match="is damaged"):
                Index.load(path)
    FORMAT.write(path, header, arrays | {"0.chunks": np.flip(arrays["0.chunks"])})
    with pytest.raises(LogcovError, match="is damaged"):
        Index.load(path).candidates.glimpses  # noqa: B018


def test_other_processes_make_the_same_index(drawn):
    import joblib

    with joblib.parallel_config(backend="loky", n_jobs=2):
        index = Index(drawn.paths)
    assert index.discover() == drawn.index.discover()


def test_a_kept_index_learns_where_its_video_has_moved(here):
    Index(["a.mp4"], keep="a.index")
    Path("a.mp4").rename("monday.mp4")
    Index(["monday.mp4"], keep="a.index")
    assert here == ["a.mp4"]
    assert [each.source for each in Index.load("a.index").recordings] == ["monday.mp4"]
