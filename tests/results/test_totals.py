import numpy as np
import pandas as pd
import pytest

from logcov import NO_SIGNAL, Bout, LogcovError, Timeline, summarise
from logcov.actors.tracks import Samples, Tracks
from logcov.bouts.frames import per_frame
from logcov.bouts.summary import transitions

RATE = 10
LABELS = ["a", "b", "c", NO_SIGNAL]


def random_frames(seed):
    """A row for each tenth of a second of two actors in two videos. "" is unmarked."""
    random, parts = np.random.default_rng(seed), []
    for video in "v", "w":
        count = random.integers(40, 200)
        for actor in "f", "m":
            label, zone = (
                random.choice(among, count).repeat(random.integers(1, 30, count))[:count]
                for among in ([*LABELS, ""], ["feeder", "nest", ""])
            )
            names = {"video": video, "actor": actor, "frame": range(count)}
            parts.append(pd.DataFrame(names | {"label": label, "zone": zone}))
    return pd.concat(parts, ignore_index=True)


def runs(frames, *columns):
    keys = frames[["video", "actor", *columns]]
    return (keys != keys.shift()).any(axis=1).cumsum()


def timelines_of(frames):
    for (video, actor), own in frames.groupby(["video", "actor"]):
        pieces = own[own.label != ""].groupby(runs(own, "label", "zone"))
        rows = pieces.agg({"frame": ["min", "max"], "label": "first", "zone": "first"}).to_numpy()
        bouts = [Bout(a / RATE, (b + 1) / RATE, label, None, z or None) for a, b, label, z in rows]
        yield Timeline(video, bouts, actor=actor, classes=tuple(LABELS), length=len(own) / RATE)


def by_pandas(frames, width):
    """The summary, by counting frames."""
    bout, view = runs(frames, "label"), ["video", "actor", "start"]
    frames = frames.assign(
        start=frames.frame // width * width / RATE,
        begins=~bout.duplicated(),
        enters=~runs(frames, "label", "zone").duplicated(),
        whole=bout.map(bout.value_counts()) / RATE,
        seen=frames.label != NO_SIGNAL,
    )
    bins = frames.groupby(view).agg(size=("seen", "size"), seen=("seen", "sum")).reset_index()
    zones = frames.zone[frames.label != ""].unique()
    table = bins.merge(pd.Series(LABELS, name="label"), how="cross")
    table = table.merge(pd.Series([*{*zones, ""}], name="zone"), how="cross")
    keys = [*view, "label", "zone"]
    table = table.set_index(keys).sort_index()
    counts = frames.groupby(keys).agg(
        frames=("frame", "size"), bouts=("begins", "sum"), visits=("enters", "sum")
    )
    table = table.join(counts).fillna(0)
    start, label = (table.index.get_level_values(name) for name in ("start", "label"))
    return table.assign(
        end=start + table["size"] / RATE,
        seconds=table.frames / RATE,
        share=table.frames / table.seen.where(label != NO_SIGNAL, table["size"]),
        mean_bout=frames[frames.begins].groupby(keys).whole.mean(),
        latency=frames[frames.enters].groupby(keys).frame.min().reindex(table.index) / RATE - start,
    )


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("every", "zoned"), [(None, False), (0.3, False), (None, True), (5, True)])
def test_equals_pandas_on_random_tables(seed, every, zoned):
    frames = random_frames(seed) if zoned else random_frames(seed).assign(zone="")
    theirs = by_pandas(frames, round((every or 1e6) * RATE))
    ours = pd.DataFrame(summarise(timelines_of(frames), every))
    assert " ".join(ours.columns[:10]) == (
        "video actor start end label seconds share bouts mean_bout latency"
    )
    ours = ours.assign(zone=ours.zone.fillna("") if zoned else "")
    ours = ours.set_index(theirs.index.names).sort_index()
    pd.testing.assert_frame_equal(ours, theirs[ours.columns], check_dtype=False, atol=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_transitions_equal_pandas_and_a_zones_border_is_none(seed):
    frames = random_frames(seed)
    bouts = frames[frames.label != ""].groupby(runs(frames, "label")).first()
    following = bouts.assign(to=bouts.groupby(["video", "actor"]).label.shift(-1))
    rows = transitions(timelines_of(frames))
    assert len(rows) == 4 * len(LABELS) ** 2
    assert {tuple(row.values())[:4]: row["count"] for row in rows if row["count"]} == (
        following.groupby(["video", "actor", "label", "to"]).size().to_dict()
    )


def test_the_table_of_frames_gives_back_the_frames():
    frames = random_frames(0)
    ours = pd.DataFrame(per_frame(list(timelines_of(frames)), RATE)).fillna("")
    frames.loc[frames.label == "", "zone"] = ""
    pd.testing.assert_frame_equal(ours[frames.columns], frames, check_dtype=False)


def test_a_time_rounded_to_the_millisecond_keeps_its_frame():
    bouts = [Bout(round(n / 30, 3), round((n + 1) / 30, 3), n, 1) for n in range(2, 59)]
    rows = list(per_frame([Timeline("x", bouts)], 30))
    assert [row["frame"] for row in rows] == [row["label"] for row in rows] == [*range(2, 59)]


def test_overlapping_behaviours_each_keep_their_time():
    timeline = Timeline("x", [Bout(0, 3, "a"), Bout(1, 2, "b"), Bout(2, 4, "a")], length=5)
    assert [(r["share"], r["bouts"]) for r in summarise(timeline)] == [(0.8, 1), (0.2, 1)]
    assert [r["label"] for r in per_frame([timeline], 1)] == ["a", "a + b", "a", "a", None]


def test_without_the_video_the_length_is_the_last_end_of_any_actor():
    both = [Timeline("x", [Bout(1, end, "a")], actor=str(end)) for end in (2, 10)]
    with pytest.warns(UserWarning, match="x could not be found, so the last end"):
        rows = summarise(both)
    assert [(r["end"], r["share"], r["latency"]) for r in rows] == [(10, 0.1, 1), (10, 0.9, 1)]


def test_a_models_stretch_is_measured_from_its_own_start():
    (_, row) = summarise(Timeline("x", [Bout(7, 8, "a", 1), Bout(8, 11, "b", 1)], fps=25))
    assert (row["start"], row["share"], row["latency"]) == (7, 0.75, 1)


def test_a_bout_past_the_end_counts_with_the_length_seen():
    (row,) = summarise(Timeline("x", [Bout(8, 10.5, "a")], length=10))
    assert (row["seconds"], row["bouts"], row["mean_bout"]) == (2, 1, 2)
    with pytest.raises(LogcovError, match="lasts 10 s, but a bout starts at 12 s"):
        summarise(Timeline("x", [Bout(12, 13, "a")], length=10))


@pytest.mark.parametrize("work", [summarise, lambda each, rate: list(per_frame([each], rate))])
def test_a_table_past_the_limit_is_refused_at_once(work):
    with pytest.raises(LogcovError, match="the limit is"):
        work(Timeline("x", [Bout(0, 1e12, "a", 1)], length=1e12), 1)


def travelled(places, bouts, size=40):
    boxes = np.column_stack([places, np.full((len(places), 2), size)])
    tracks = Tracks({"m": Samples(np.arange(len(places)) / 25, boxes)})
    timeline = Timeline("x", bouts, length=len(places) / 25)
    return [row["distance"] for row in summarise(timeline, tracks=tracks)]


@pytest.mark.parametrize("jitter", [0, 0.5, 2])
def test_a_lap_is_its_circumference_and_jitter_is_no_travel(jitter):
    angles = np.r_[np.linspace(0, 2 * np.pi, 251), np.zeros(14749)]
    places = 300 * np.column_stack([np.cos(angles), np.sin(angles)])
    places += np.random.default_rng(0).normal(0, jitter, places.shape)
    lap, rest = travelled(places, [Bout(0, 10, "lap"), Bout(10, 600, "rest")])
    assert lap == pytest.approx(2 * np.pi * 300, rel=0.02)
    assert rest <= 10 * jitter


def test_nothing_is_travelled_while_lost_and_that_is_not_zero():
    places = np.column_stack([np.arange(151) * 5.0, np.zeros(151)])
    places[51:100] = np.nan
    bouts = [Bout(0, 2, "a"), Bout(2, 4, "b"), Bout(4, 6, "c")]
    assert travelled(places, bouts) == [250, None, 250]
