import json
import shutil
from pathlib import Path

import pytest

import logcov


@pytest.fixture(autouse=True)
def here(drawn, tmp_path, monkeypatch):
    shutil.copytree(drawn.folder, tmp_path / "videos")
    monkeypatch.chdir(tmp_path)


def test_discover_writes_an_ordinary_table_and_a_page(run, drawn):
    Path("videos/c.mp4").rename("videos/c&lt;.mp4")
    result = run("discover", "videos", "--kinds", 3, "-o", "k.csv", "--report", "k.html")
    assert result.status == 0, result.err
    for read, found in zip(logcov.read_timelines("k.csv"), drawn.index.discover(3), strict=True):
        assert [(b.start, b.label) for b in read.bouts] == [(b.start, b.label) for b in found.bouts]
    page = Path("k.html").read_text()
    assert page.count('data-src="data:video/webm') >= 9 and "c&amp;lt;.mp4" in page


def test_both_commands_answer_from_an_index_alone(run):
    query = "search", "videos/a.mp4", "--start", 8, "--end", 11, "--json", "--index", "v.index"
    first = run(*query, "--in", "videos/a.mp4", "videos/b.mp4")
    assert {hit["source"] for hit in json.loads(first.out)} == {"videos/a.mp4", "videos/b.mp4"}
    kinds = run("discover", "videos/a.mp4", "videos/b.mp4").out
    shutil.rmtree("videos")
    assert run(*query).out == first.out
    assert run("discover", "--index", "v.index", "--report", "k.html").out == kinds


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ("discover", "give the recordings"),
        ("discover videos -o k.csv --index k.csv", "two outputs"),
        ("discover videos --report videos/a.mp4", "overwrite an input"),
        ("search videos/a.mp4 videos/b.mp4", "put --in before"),
        ("search videos/a.mp4 --actor male", "to find 'male' in it, give --actors"),
        ("search videos/a.mp4 --start 3 --end 2", "not after"),
    ],
)
def test_mistakes_are_named(run, arguments, cause):
    result = run(*arguments.split())
    assert result.status == 1 and cause in result.err
