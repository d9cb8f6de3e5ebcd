import os

import joblib
import numpy as np
import pytest

from clip_sets import ACTIONS, assert_same_segments, clip, filmed, labelled, saved
from logcov import Clip, LogcovError, describe, describe_many, video


@pytest.fixture
def reads(monkeypatch):
    """The number of clips in each pass over a source."""
    passes = []
    read_stretches = video.read_stretches

    def counted(reader, clips, *arguments, **options):
        passes.append(len(clips))
        return read_stretches(reader, clips, *arguments, **options)

    monkeypatch.setattr(video, "read_stretches", counted)
    return passes


@pytest.mark.parametrize("n_jobs", [1, 2, 5])
def test_a_batch_equals_one_at_a_time(n_jobs):
    sources, calls = labelled()[0], []
    batch = describe_many(sources, n_jobs=n_jobs, progress=lambda *call: calls.append(call))
    for segments, source in zip(batch, sources, strict=True):
        assert_same_segments(segments, describe(source, n_jobs=1))
    assert len(calls) == 9
    assert calls[-1] == (9, 9)


@pytest.mark.parametrize("backend", [pytest.param("loky", marks=pytest.mark.slow), "sequential"])
def test_the_chosen_joblib_backend_gives_the_same(backend, reads):
    sources = labelled(people=[0])[0]
    with joblib.parallel_config(backend=backend):
        batch = describe_many(sources, n_jobs=2)
    assert len(reads) == (0 if backend == "loky" else 3)  # loky reads in other processes
    for segments, source in zip(batch, sources, strict=True):
        assert_same_segments(segments, describe(source))


@pytest.mark.parametrize("on_disk", [True, False])
def test_a_recording_is_read_once_for_all_its_stretches(tmp_path, reads, on_disk):
    recording = np.concatenate([clip(action, 0) for action in ACTIONS])
    recording = filmed(tmp_path / "long.mp4", ACTIONS) if on_disk else recording
    stretches = [
        Clip(recording, 2.4),
        Clip(recording, 0, 1.2),
        Clip(recording, 0.5, 2.0, crop=(8, 0, 80, 72)),
        Clip(recording),
    ]
    batch = describe_many(stretches)
    assert reads == [4]
    for segments, stretch in zip(batch, stretches, strict=True):
        assert_same_segments(segments, describe(stretch))


def test_every_bad_source_is_listed_before_any_is_described(tmp_path, reads):
    (tmp_path / "text.mp4").write_text("not a video")
    sources = [clip("walk", 0), tmp_path / "gone.mp4", tmp_path / "text.mp4", np.zeros(5)]
    with pytest.raises(LogcovError, match="3 problems") as raised:
        describe_many(sources)
    lines = str(raised.value).splitlines()
    assert "gone.mp4" in lines[1]
    assert "text.mp4" in lines[2]
    assert lines[3].endswith("(source 4 of 4)")
    assert reads == []


def test_a_batch_looks_for_each_sources_kind_once(monkeypatch):
    looks, holds_masks = [], video.holds_masks
    monkeypatch.setattr(video, "holds_masks", lambda each: looks.append(each) or holds_masks(each))
    batch = describe_many([clip(action, 0) * np.uint8(255) for action in ACTIONS])
    assert [segments.descriptor.kind for segments in batch] == ["masks"] * len(ACTIONS)
    assert len(looks) == len(ACTIONS)


def test_every_short_stretch_is_listed():
    masks = clip("walk", 0)
    with pytest.raises(LogcovError, match="2 problems") as raised:
        describe_many([Clip(masks, 0, 0.2), Clip(masks, 0.2, 0.8), Clip(masks, 0.8, 1)])
    assert str(raised.value).count("too short") == 2


def test_masks_among_footage_are_refused():
    footage = labelled(people=[0], masks=False)[0]
    with pytest.raises(LogcovError, match=r"holds masks.*source 4 of 4"):
        describe_many([*footage, clip("walk", 0)])


@pytest.mark.parametrize("source", ["walk.mp4", clip("walk", 0), clip("walk", 0, False)])
def test_one_source_is_not_taken_for_a_list(source):
    with pytest.raises(LogcovError, match="put it in a list"):
        describe_many(source)


def test_memory_reads_only_what_it_has_not_seen(tmp_path, reads):
    (path,) = saved(tmp_path, [clip("walk", 0)])
    first, second, third = Clip(path, 0, 0.6), Clip(path, 0.4, 1), Clip(path, 0.6, 1.2)
    describe_many([first, second], memory=tmp_path / "cache")
    kept = describe_many([second, third, first], memory=tmp_path / "cache")
    assert reads == [2, 1]
    for segments, stretch in zip(kept, [second, third, first], strict=True):
        assert_same_segments(segments, describe(stretch))


def test_memory_tells_settings_apart(tmp_path):
    sources, memory = [clip("walk", 0)], joblib.Memory(tmp_path, verbose=0)
    for options in ({}, {"segment": 0.4}, {"crop": (0, 0, 50, 50)}, {"centre": True}):
        (kept,) = describe_many(sources, memory=memory, **options)
        assert_same_segments(kept, describe(sources[0], **options))


def test_memory_notices_a_changed_file_of_the_same_size_and_date(tmp_path):
    (path,) = saved(tmp_path, [clip("walk", 0)])
    describe_many([path], memory=tmp_path / "cache")
    before = path.stat()
    np.save(path, clip("jump", 0))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    (kept,) = describe_many([path], memory=tmp_path / "cache")
    assert_same_segments(kept, describe(clip("jump", 0)))


def test_without_memory_nothing_is_kept(tmp_path, reads):
    paths = saved(tmp_path, [clip("walk", 0)])
    describe_many(paths)
    describe_many(paths)
    assert reads == [1, 1]
    assert list(tmp_path.iterdir()) == paths
