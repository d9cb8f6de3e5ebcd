"""An actor is described in a window of its own, wherever it goes and whoever else is there."""

from dataclasses import replace

import av
import numpy as np
import pytest

import logcov
from actors.scenes import WALL, labels, pair, people_model, placed, samples, shaded, shape
from footage import encode
from logcov import NO_MOTION, NO_SIGNAL, Clip, LogcovError, Recognizer, Tracks, _core
from logcov.actors import track_files
from logcov.actors.tracks import Samples
from logcov.actors.whereabouts import AWAY, DOUBTFUL, LOST, SEEN
from logcov.bouts.recording import actor_timelines
from logcov.features.table import MOTION
from logcov.segments.wiring import feed

either_kind = pytest.mark.parametrize("masks", [False, True])


def correlations(segments):
    spread = np.sqrt(np.einsum("nii->ni", segments.covariances))
    return segments.covariances / spread[:, None] / spread[..., None]


def speeds(segments):
    return segments.covariances[:, 0, 2] / segments.covariances[:, 2, 2]


def marked(state, start, end):
    """The pair's tracks, with both in this state for some frames."""
    tracks, times = pair()[1], np.arange(60) / 25
    states = np.where((start <= np.arange(60)) & (np.arange(60) < end), state, SEEN)
    own = {name: (times, tracks.boxes(name, times), None, states) for name in tracks.actors}
    return Tracks({name: Samples(*each) for name, each in own.items()})


@pytest.mark.parametrize("features", ["motion", "flow"])
def test_a_moving_window_keeps_the_scene_s_flow_and_travel(features):
    masks = placed(shape("walk"), 60, 40, (330, 220))
    whole = logcov.describe(shaded(masks), features)
    own = logcov.describe(Clip(shaded(masks), tracks=Tracks({"a": samples(masks)})), features)
    np.testing.assert_array_equal(own.start, whole.start)
    assert speeds(whole).min() > 0.5
    np.testing.assert_allclose(speeds(own), speeds(whole), atol=0.1)
    assert np.abs(correlations(own) - correlations(whole)).mean() < 0.05


def test_a_large_actor_is_shrunk_to_the_usual_size():
    masks = shape("walk")[:30].repeat(4, axis=1).repeat(4, axis=2)
    clip = Clip(shaded(masks), tracks=Tracks({"a": samples(masks)}))
    assert people_model().predict([clip]).tolist() == ["walk"]
    usual = logcov.describe(shaded(shape("walk")[:30]), "motion").counts.mean()
    assert 0.5 < logcov.describe(clip, "motion").counts.mean() / usual < 3


@either_kind
def test_each_actor_gets_its_own_action_from_an_ordinary_model(masks):
    frames, tracks = pair(masks)
    found = people_model(masks).timelines(frames, tracks=tracks)
    assert [(t.actor, labels(t)) for t in found] == [("waver", ["wave-left"]), ("walker", ["walk"])]
    alone = people_model(masks).timeline(Clip(frames, actor="walker", tracks=found[1].tracks))
    assert alone == found[1]


@either_kind
def test_actors_are_found_and_their_tracks_find_them_again(masks):
    walks = [placed(shape("walk", seed), 0, y, (160, 250)) for seed, y in ((7, 0), (8, 125))]
    frames = walks[0] | walks[1][:, :, ::-1]
    frames = frames.view(np.uint8) if masks else shaded(frames)
    found = people_model(masks).timelines(frames, actors=2)
    assert [(t.actor, labels(t)) for t in found] == [("1", ["walk"]), ("2", ["walk"])]
    assert people_model(masks).timelines(frames, tracks=found[0].tracks) == found


def test_a_still_actor_does_not_borrow_its_neighbour_s_motion():
    still = placed(shape("jump")[:1].repeat(60, axis=0), 0, 0, (200, 120))
    width = int(samples(still).boxes[0, 2])
    other = np.roll(placed(shape("jump"), 0, 0, (200, 120)), width + 14, axis=2)
    frames, own = shaded(still | other), {"still": samples(still)}
    assert len(logcov.describe(Clip(frames, tracks=Tracks(own)), "motion")) > 0
    clip = Clip(frames, actor="still", tracks=Tracks(own | {"other": samples(other)}))
    assert len(logcov.describe(clip, "motion")) == 0


def test_arenas_equal_their_crops_in_a_file_and_in_a_stream():
    model, parts = people_model(), [shaded(shape("jump")), shaded(shape("wave-left"))]
    frames = np.concatenate(parts, axis=2)
    found = model.timelines(frames, arenas="1x2")
    assert [t.bouts for t in found] == [model.timeline(part).bouts for part in parts]
    assert [(t.actor, t.crop) for t in found] == [
        ("1", (0, 0, 160, 120)),
        ("2", (160, 0, 160, 120)),
    ]
    stream = model.stream(arenas="1x2")
    bouts = [bout for frame in frames for bout in stream.push(frame)] + stream.close()
    assert [(b.actor, b.crop, b.label) for b in bouts] == [
        (t.actor, t.crop, label) for t in found for label in labels(t)
    ]


def test_arenas_are_tracked_in_the_same_reading_and_keep_their_bouts():
    frames = np.concatenate([shaded(placed(shape("walk"), 60, 40, (330, 220)))] * 2, axis=1)
    plain, tracked = (people_model().timelines(frames, arenas="2x1", tracked=t) for t in (0, 1))
    assert [t.bouts for t in tracked] == [t.bouts for t in plain] and plain[0].tracks is None
    alone, times = logcov.track(frames, arenas="2x1"), np.arange(len(frames)) / 25
    for each in tracked:
        boxes = each.tracks.boxes(each.actor, times)
        assert np.isfinite(boxes).all()
        np.testing.assert_array_equal(boxes, alone.boxes(each.actor, times))


def test_threads_and_streams_change_no_bout():
    (frames, tracks), model = pair(), people_model().model_
    found = actor_timelines(model, frames, tracks=tracks, n_jobs=1)
    assert actor_timelines(model, frames, tracks=tracks, n_jobs=3) == found
    stream = people_model().stream(tracks=tracks)
    bouts = [bout for frame in frames for bout in stream.push(frame)]
    assert [bout.actor for bout in stream.under_way] == tracks.actors
    assert [(b.actor, b.end, b.confidence) for b in bouts + stream.close()] == [
        (t.actor, b.end, b.confidence) for t in found for b in t.bouts
    ]


def test_an_actor_that_is_away_is_still_and_one_that_is_lost_has_no_signal():
    frames, model = pair()[0], people_model()
    away = model.timelines(frames, tracks=marked(AWAY, 30, 60))[0]
    assert labels(away) == ["wave-left", NO_MOTION]
    with pytest.warns(UserWarning, match=r"from 1.20 to 2.40 s \(the actor 'waver' is lost"):
        lost = model.timelines(frames, tracks=marked(LOST, 30, 60))[0]
    assert [(b.label, b.end) for b in lost.bouts] == [("wave-left", 1.2), (NO_SIGNAL, 2.4)]
    with pytest.warns(UserWarning, match="is lost"):
        assert labels(model.timelines(frames, tracks=marked(LOST, 0, 60))[0]) == [NO_SIGNAL]
    clips = [Clip(frames, actor=name, tracks=marked(LOST, 30, 33)) for name in ("waver", "walker")]
    with pytest.raises(LogcovError, match=r"from 1.20 to 1.32 s: the actor 'waver' is lost"):
        Recognizer(skip_short=True).fit(clips, ["a", "b"])


def test_a_possible_swap_lowers_confidence_and_is_named():
    frames, tracks = pair()
    sure = people_model().timelines(frames, tracks=tracks)[0].bouts[0]
    with pytest.warns(UserWarning, match=r"waver and walker from 0.80 s to 0.96 s"):
        unsure = people_model().timelines(frames, tracks=marked(DOUBTFUL, 20, 25))[0].bouts[0]
    assert unsure.confidence == pytest.approx(sure.confidence / 2)


@pytest.mark.filterwarnings("ignore:.*(taken for each other|is lost)")
def test_a_stream_forgets_a_contact_once_it_has_lowered_the_confidence():
    (frames, tracks), times = pair(), np.arange(60) / 25
    states = np.repeat([SEEN, DOUBTFUL, SEEN, LOST, SEEN], [5, 2, 43, 2, 8])
    tracks = Tracks(
        {a: Samples(times, tracks.boxes(a, times), None, states) for a in tracks.actors}
    )
    stream = people_model().stream(tracks=tracks)
    bouts = [bout for frame in frames for bout in stream.push(frame)]
    found = people_model().timelines(frames, tracks=tracks)
    assert [b.confidence for b in bouts] == [t.bouts[0].confidence for t in found]
    assert max(b.confidence for b in bouts) <= 0.5
    assert stream._lanes[0].describer.locator.doubts == []


def test_a_window_holds_the_rivals_in_it_and_else_the_nearest():
    boxes = np.tile(np.float32([0, 0, 20, 20]), (2, 4, 1))
    boxes[..., 0] = [[100, 500, 300, np.nan], [100, 125, 300, 70]]
    framer = _core.windows.Framer(0, (0, 0, 640, 480), (640, 480), True)
    ((*_, window, places),) = framer.push([0, 0.04], boxes, np.zeros((2, 4)), np.zeros((2, 4)))
    np.testing.assert_equal(places[:, 1:, 0] + window[0], [[100, 300, np.nan], [100, 125, 70]])


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"actor": "nobody"}, "'waver', 'walker': none is 'nobody'"),
        ({}, "say which with `actor`"),
        ({"tracks": 3}, "a Tracks or a path, not int"),
    ],
)
def test_an_unclear_actor_is_refused(keywords, message):
    with pytest.raises(LogcovError, match=message):
        people_model().predict([Clip(pair()[0], **{"tracks": pair()[1]} | keywords)])


def test_a_model_knows_its_actors_through_its_file(tmp_path, monkeypatch):
    (frames, tracks), path, reads = pair(), tmp_path / "tracks.csv", []
    tracks.save(path)
    read = track_files.read_tracks
    monkeypatch.setattr(track_files, "read_tracks", lambda *a: reads.append(a) or read(*a))
    clips = [
        Clip(frames, t, t + 1.2, actor=a, tracks=path) for a in tracks.actors for t in (0, 1.2)
    ]
    Recognizer(n_jobs=1).fit(clips, ["wave", "wave", "walk", "walk"]).save(tmp_path / "model")
    assert len(reads) == 1
    model, times = logcov.load(tmp_path / "model"), np.arange(60) / 25
    # Another program calls the walker by the waver's name, and puts it a little elsewhere.
    renamed = Tracks({"waver": Samples(times, tracks.boxes("walker", times) + 2)})
    with pytest.warns(UserWarning, match="'stroll' replaces 'walk'"):
        model.add([Clip(frames, 0, 1.2, tracks=renamed)], ["stroll"])
    model.remove([Clip(frames, 1.2, actor="waver")])
    kept = [(e.segments.actor, e.label, e.start) for e in model.model_.examples]
    assert kept == [("waver", "wave", 0), ("walker", "walk", 1.2), ("waver", "stroll", 0)]


def test_a_correction_in_another_s_arena_says_nothing_of_a_followed_actor():
    frames, tracks = pair()
    clips = [Clip(frames, actor=name, tracks=tracks) for name in tracks.actors]
    model = Recognizer(n_jobs=1).fit(clips, ["wave", "walk"])
    model.add([Clip(frames, crop=(0, 100, 200, 140), actor="2")], ["walk"])
    assert model.model_.notes == ()


def test_two_followed_actors_share_no_pixel_in_an_evaluation():
    frames, tracks = pair()
    clips = [
        Clip(frames, t, t + 1.2, actor=a, tracks=tracks) for a in tracks.actors for t in (0, 1.2)
    ]
    data = ["early", "late"] * 2, ["x", "x", "y", "y"]
    assert Recognizer(n_jobs=1).evaluate(clips, *data).notes == []
    with pytest.raises(LogcovError, match="fewer than two classes"):
        Recognizer(n_jobs=1).evaluate([replace(clip, tracks=None) for clip in clips], *data)


def test_the_cache_tells_actors_and_tracks_apart(tmp_path):
    frames, tracks = pair()
    swapped = Tracks({"waver": samples(placed(shape("walk"), 0, 90, (200, 240)))})
    clips = [Clip(frames, actor="waver", tracks=each) for each in (tracks, swapped)]
    describe = Recognizer(memory=tmp_path, n_jobs=1).describe
    assert [speeds(describe([clip])[0]).mean() > 0.5 for clip in clips] == [False, True]


def test_a_preview_shows_only_the_actor_s_pixels():
    masks = placed(shape("walk"), 60, 40, (330, 220))
    clip, model = Clip(shaded(masks), tracks=Tracks({"a": samples(masks)})), people_model().model_
    windows = []
    for _, describer, block in feed([clip], model.settings, model.descriptor, 1):
        if block:
            describer.push(block)
            windows += describer.described
    assert len({tuple(each.places[0, 0, :2]) for each in windows}) > 1
    forward = [np.median(each.flow[each.selected, 0]) for each in list(MOTION.sights(windows))[:-1]]
    assert len(forward) == len(masks) - 1 and min(forward) >= 0 and max(forward) < 6


def test_a_lone_small_actor_is_described_closely_in_a_file_and_in_a_stream():
    frames = np.full((40, 900, 1600), WALL, np.uint8)
    frames[:, 300:420, 500:660] = shaded(shape("wave-left")[:40])
    found, stream = people_model().timeline(frames), people_model().stream()
    assert labels(found) == ["wave-left"]
    assert [b for frame in frames for b in stream.push(frame)] + stream.close() == found.bouts
    usual = logcov.describe(frames[:, 300:420, 500:660], "motion").counts[2:]
    np.testing.assert_allclose(logcov.describe(frames, "motion").counts[2:], usual, rtol=0.2)


@pytest.mark.parametrize("crop", [None, (101, 33, 1399, 841)])
def test_a_video_s_small_actor_is_described_as_in_its_decoded_frames(tmp_path, crop):
    frames = np.full((40, 900, 1600), WALL, np.uint8)
    frames[:, 300:420, 500:660] = shaded(shape("wave-left")[:40])
    parts = frames[:34], frames[34:, ::2, ::2]  # The file changes its resolution near its end.
    files = [
        encode(tmp_path / f"{k}.h264", part, options={"bf": "0"}) for k, part in enumerate(parts)
    ]
    (path := tmp_path / "a.h264").write_bytes(b"".join(file.read_bytes() for file in files))
    found = people_model().timeline(Clip(path, crop=crop, fps=25))
    stream = people_model().stream(crop=crop)
    with av.open(path) as container:
        bouts = [bout for frame in container.decode(video=0) for bout in stream.push(frame)]
    assert bouts + stream.close() == found.bouts
    assert "wave-left" in labels(found)


def test_an_ordinary_actor_in_a_large_view_is_described_as_if_it_had_been_shrunk():
    frames = shaded(shape("walk")[:30]).repeat(2, axis=1).repeat(2, axis=2)
    large = frames.repeat(2, axis=1).repeat(2, axis=2)
    ours, theirs = (logcov.describe(each, "motion").covariances for each in (large, frames))
    np.testing.assert_array_equal(ours, theirs)


def test_a_still_mask_that_a_segmenter_misses_now_and_then_is_still():
    masks = shape("jump")[:1].repeat(60, axis=0)
    masks[::12] = False
    assert labels(people_model(True).timeline(masks)) == [NO_MOTION]
