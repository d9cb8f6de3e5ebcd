from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

import logcov
from logcov import NO_MOTION, NO_SIGNAL, Clip, Index, LogcovError, Recognizer, Settings, timelines
from logcov.actors.tracks import Samples
from logcov.datasets.drawing_above import draw_dish
from logcov.demo import draw_clip
from logcov.discovery.kinds import _centres
from logcov.discovery.learner import Learner, Mark
from logcov.discovery.packing import pack, unpack
from logcov.discovery.pieces import cut
from logcov.discovery.recordings import AXES, LENGTH
from logcov.discovery.space import unit
from logcov.learning.model import Model
from logcov.segments.batch import describe_all


def overlap(a, b):
    same = (a.source, a.actor) == (b.source, b.actor)
    return same and min(a.end, b.end) > max(a.start, b.start) + 1e-6


def label_at(timeline, time):
    return next(bout.label for bout in timeline.bouts if time < bout.end)


def sketched(drawn, points):
    one, start = drawn.index.recordings[0], np.arange(len(points)) * 0.16
    outline = replace(one.outline, start=start, end=start + 0.32)
    return replace(one, outline=outline, sketches=(LENGTH * unit(points)).astype("i1"))


def marks_of(drawn, paths):
    return [Mark(p, None, *bout) for p in paths for bout in drawn.truth[p] if bout[2] != "still"]


def model_of(marks, **settings):
    clips = [Clip(mark.source, mark.start, mark.end) for mark in marks]
    return Model.train(clips, [mark.label for mark in marks], None, Settings(**settings), n_jobs=1)


@pytest.mark.parametrize("masks", [False, True])
def test_packing_keeps_each_covariance_and_its_zeros(masks):
    (segments,) = describe_all([draw_clip("walk", masks=masks)], Settings(), 1)
    for block in segments.blocks.values():
        for array in block:
            array[0] = 0
    unpacked = unpack(pack(segments.blocks), len(segments), segments.descriptor.sets)
    for block, back in zip(segments.blocks.values(), unpacked.values(), strict=True):
        spreads = np.sqrt(np.abs(block.variances)) + 1e-5
        errors = (back.covariances - block.covariances) / spreads[:, :, None] / spreads[:, None]
        assert np.abs(errors).max() < 0.15 and np.abs(errors).mean() < 0.02
        assert (np.abs(back.means - block.means) < 0.04 * (spreads + np.abs(block.means))).all()
        assert back.counts == pytest.approx(block.counts, rel=0.04)
        assert not any(array[0].any() for array in back)


def test_a_search_finds_every_other_bout_of_the_action_first_and_each_once(drawn):
    query = Clip(drawn.paths[0], 0.5, 2)
    hits = drawn.index.search(query, 20)
    jumps = {(p, bout) for p in drawn.paths for bout in drawn.truth[p] if bout[2] == "jump"}
    found = [(hit.source, drawn.under(hit.source, hit)) for hit in hits]
    first_wrong = next(i for i, each in enumerate(found) if each not in jumps)
    assert set(found[:first_wrong]) >= jumps - {(drawn.paths[0], (0, 3, "jump"))}
    assert min(hit.end - hit.start for hit in hits) > 0.6
    assert [hit.distance for hit in hits] == sorted(hit.distance for hit in hits)
    assert not any(overlap(a, b) for a, b in combinations([query, *hits], 2))


def test_a_query_may_be_new_video_or_a_copy_that_is_still_left_out(drawn, tmp_path):
    hits = drawn.index.search(draw_clip("walk", 7)[:, :, ::-1], 3)
    assert [drawn.under(hit.source, hit)[2] for hit in hits] == ["walk"] * 3
    (copy := tmp_path / "copy.mp4").write_bytes((drawn.folder / "a.mp4").read_bytes())
    assert drawn.index.search(Clip(copy, 5, 8)) == drawn.index.search(Clip(drawn.paths[0], 5, 8))


def test_a_still_query_is_refused_where_only_motion_is_seen(drawn):
    index = Index(drawn.paths[:1], thesis=True)
    with pytest.raises(LogcovError, match=r"nothing moves from 3.5 to 4.5 s"):
        index.search(Clip(drawn.paths[0], 3.5, 4.5))


def test_kinds_follow_the_action_and_stillness_is_none_of_them(drawn):
    found = drawn.index.discover(3)
    pairs = {
        (label, label_at(timeline, time))
        for timeline in found
        for start, end, label in drawn.truth[timeline.source]
        for time in np.arange(start + 0.5, end - 0.4, 0.2)
    }
    assert len(pairs) == 4 and dict(pairs)["still"] == NO_MOTION
    assert set(dict(pairs).values()) == {NO_MOTION, "kind 1", "kind 2", "kind 3"}
    for timeline, path in zip(found, drawn.paths, strict=True):
        edges = [bout.start for bout in timeline.bouts], [bout.end for bout in timeline.bouts]
        assert timeline.source == path
        assert edges[0] == [0, *edges[1][:-1]] and edges[1][-1] == drawn.truth[path][-1][1]


@pytest.mark.parametrize("cycle, bout", [(4, 20), (16, 80), (4, 300)])
def test_the_footage_sets_the_time_scale(drawn, cycle, bout):
    """Each action has a cycle that is as large as the difference between two actions."""
    random, time = np.random.default_rng(0), np.arange(12 * bout)
    points = np.eye(AXES)[time // bout % 4] + random.normal(0, 0.05, (len(time), AXES))
    points[:, -2:] += (
        0.7 * np.c_[np.sin(time * 2 * np.pi / cycle), np.cos(time * 2 * np.pi / cycle)]
    )
    pieces = cut([sketched(drawn, points)])
    assert pieces.firsts == pytest.approx(np.arange(12) * bout, abs=cycle / 2)


def test_a_short_bout_among_long_ones_is_cut_out(drawn):
    lengths, random = [300, 12, 300, 300, 12, 300, 300], np.random.default_rng(0)
    actions = np.repeat(np.arange(len(lengths)) % 4, lengths)
    points = np.eye(AXES)[actions] + random.normal(0, 0.1, (len(actions), AXES))
    assert cut([sketched(drawn, points)]).counts == pytest.approx(lengths, abs=1)


def test_lost_signal_is_no_kind_and_no_stillness():
    (segments,) = describe_all([draw_clip("jump", seconds=6)], Settings(), 1)
    seen = segments[(segments.end < 1.9) | (segments.start >= 4)]
    (found,) = Index([replace(seen, takes=((0, 2), (4, 6)))]).discover(1)
    assert [(b.end, b.label) for b in found.bouts] == [(2, "kind 1"), (4, NO_SIGNAL), (6, "kind 1")]


@pytest.mark.parametrize("masks", [False, True])
def test_an_index_of_stillness_has_no_kinds(masks, tmp_path):
    still = draw_clip("still", masks=masks)
    Index([still], kind="masks" if masks else "footage").save(tmp_path / "still.index")
    index = Index.load(tmp_path / "still.index")
    assert [bout.label for bout in index.discover()[0].bouts] == [NO_MOTION]
    assert index.suggest() == []
    assert index.search(draw_clip("walk", masks=masks)) == []


def test_suggestions_begin_with_each_kind_and_do_not_overlap(drawn):
    offered = drawn.index.suggest(8)
    kinds = dict(zip(drawn.paths, drawn.index.discover(), strict=True))
    labels = [label_at(kinds[each.source], (each.start + each.end) / 2) for each in offered]
    classes = kinds[drawn.paths[0]].classes
    assert set(labels[: len(classes)]) == set(classes) and NO_MOTION not in labels
    assert not any(overlap(a, b) for a, b in combinations(offered, 2))


@pytest.mark.parametrize("settings", [{}, {"segment": 0.4}], ids=["alike", "described otherwise"])
def test_a_model_is_offered_what_it_does_not_know_and_none_of_its_clips(drawn, settings):
    marks = [mark for mark in marks_of(drawn, drawn.paths[:2]) if mark.label != "wave-left"]
    offered = drawn.index.suggest(20, model_of(marks, **settings))
    assert drawn.under(offered[0].source, offered[0])[2] == "wave-left"
    assert not any(overlap(mark, each) for mark in marks for each in offered)


def test_the_learner_shows_what_the_saved_model_will(drawn):
    marks = marks_of(drawn, drawn.paths[:2])
    lesson, model = Learner(drawn.index).learn(marks), model_of(marks)
    assert lesson.recall == {"jump": 1, "wave-left": 1, "walk": 1}
    for recording in drawn.index.recordings:
        shown, saved = lesson.timeline(recording), timelines.timeline(model, recording.source)
        times = np.arange(0, recording.span[1], 0.04)
        assert np.mean([label_at(shown, t) == label_at(saved, t) for t in times]) > 0.9
    assert {each.source for each in lesson.suggest(3)} == {drawn.paths[2]}


def test_the_learner_says_which_marks_it_could_not_use(drawn):
    path = drawn.paths[0]
    marks = [Mark(path, None, *times, "x") for times in ((0, 3), (1, 1.1), (3.5, 4.5), (50, 60))]
    lesson = Learner(drawn.index).learn(marks)
    assert set(lesson.unused) == set(marks[1:])
    for mark, cause in zip(marks[1:], ["short", "moves", "not in"], strict=True):
        assert cause in lesson.unused[mark]
    assert lesson.recall == {"x": None} and lesson.timeline(drawn.index.recordings[0]) is None


def test_an_early_index_is_the_beginning_of_the_whole_one(drawn, monkeypatch):
    monkeypatch.setattr("logcov.discovery.reading.BATCH_SECONDS", 2)
    monkeypatch.setattr("logcov.discovery.reading.CHUNK", 16)
    monkeypatch.setattr("logcov.discovery.recordings.CHUNK", 16)
    video, early, steps = drawn.paths[1], [], []
    whole = Index([video], early=early.append, progress=lambda *done: steps.append(done), n_jobs=1)
    (direct,) = Index(describe_all([video], Settings(), 1)).recordings
    assert whole.recordings[0].chunks == direct.chunks
    assert steps == sorted(steps) and steps[-1] == pytest.approx((11, 11))
    first = early[0].recordings[0]
    assert first.span[1] < 8
    assert early[0].discover(2)[0].bouts[-1].end == pytest.approx(first.span[1])
    assert np.array_equal(first.outline.start, direct.outline.start[: len(first.outline)])


def test_each_actor_has_its_own_recording_and_keeps_its_track(tmp_path):
    scripts = {"1": (("walk", 3), ("flutter", 3)), "2": (("flutter", 3), ("walk", 3))}
    logcov.video.write_video(path := str(tmp_path / "dish.mp4"), draw_dish(scripts), 25)
    Index([path], actors=2, view="top", n_jobs=1).save(tmp_path / "dish.index")
    index = Index.load(tmp_path / "dish.index")
    one, two = index.discover(2)
    assert (one.actor, two.actor) == ("1", "2")
    assert label_at(one, 1.5) == label_at(two, 4.5) != label_at(one, 4.5) == label_at(two, 1.5)
    (hit,) = index.search(Clip(path, 3, 6, actor="1"), 1)
    assert hit.actor == "2" and hit.end < 3.5
    assert len(logcov.describe(hit.clip)) > 0
    with pytest.raises(LogcovError, match="which actor"):
        index.search(Clip(path, 3, 6))


def test_an_actor_who_is_never_found_has_no_signal_throughout(drawn, tmp_path):
    times = np.arange(75) / 25
    boxes = {"there": (0, 0, 160, 120), "lost": (np.nan,) * 4}
    tracks = logcov.Tracks({name: (Samples(times, [box] * 75)) for name, box in boxes.items()})
    with pytest.warns(UserWarning, match="lost"):
        Index([Clip(drawn.paths[0], 0, 3)], tracks=tracks).save(tmp_path / "a.index")
    there, lost = Index.load(tmp_path / "a.index").discover(1)
    assert [(b.start, b.end, b.label) for b in lost.bouts] == [(0, 3, NO_SIGNAL)]
    assert label_at(there, 1.5) == "kind 1"


@pytest.mark.parametrize("seconds", [0.44, 0.6, 1.2])
def test_a_very_short_recording_has_a_kind_and_a_suggestion(seconds):
    index = Index([draw_clip("walk", seconds=seconds)])
    for kinds in None, 10:
        assert index.discover(kinds)[0].bouts[0].label.startswith("kind")
    assert index.suggest(1)[0].end <= seconds


@pytest.mark.parametrize(
    "call, cause",
    [
        (lambda index: Index([]), "no recordings"),
        (lambda index: Index("a.mp4"), "put it in a list"),
        (lambda index: index.discover(0), "kinds must be"),
        (lambda index: index.discover(2.5), "kinds must be"),
        (lambda index: index.suggest(-1), "count must be"),
        (lambda index: index.suggest(model=Recognizer()), "trained"),
    ],
)
def test_bad_arguments_are_named(drawn, call, cause):
    with pytest.raises(LogcovError, match=cause):
        call(drawn.index)


def test_the_suggestions_in_one_short_action_do_not_overlap():
    offered = Index([draw_clip("jump", seconds=3)]).suggest(20)
    assert len(offered) > 1
    assert all(a.end <= b.start or b.end <= a.start for a, b in combinations(offered, 2))


def test_many_kinds_are_found_only_where_they_are_distinct():
    kinds, counts = np.repeat(np.arange(16), [60] * 8 + [4] * 8), np.ones(512, int)
    noise = np.random.default_rng(0).normal(size=(512, AXES))
    assert len(_centres(unit(np.eye(AXES)[kinds] + 0.02 * noise), counts, None)) == 16
    assert len(_centres(unit(noise * (np.arange(AXES) < 10)), counts, None)) <= 12
