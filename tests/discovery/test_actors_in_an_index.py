import shutil

import numpy as np
import pytest

import logcov
from logcov import Clip, Index, Recognizer, Tracks
from logcov.actors.tracks import Samples
from logcov.datasets.drawing_above import draw_dish
from logcov.discovery.learner import Learner, Mark
from logcov.discovery.recordings import WHOLLY

SCRIPTS = {"1": (("walk", 2), ("flutter", 2)), "2": (("flutter", 2), ("walk", 2))}
TIMES = np.arange(100) / 25


@pytest.fixture(scope="module")
def dish(tmp_path_factory):
    """The video, the boxes of its two flies, and an index in which they are 1 and 2."""
    folder = tmp_path_factory.mktemp("dish")
    logcov.video.write_video(path := str(folder / "dish.mp4"), draw_dish(SCRIPTS), 25)
    (tracks := logcov.track(path, actors=2, n_jobs=1)).save(folder / "tracks.csv")
    index = Index([path], tracks=folder / "tracks.csv", view="top", n_jobs=1)
    return path, [tracks.boxes(name, TIMES) for name in "12"], index


def named(names, boxes):
    return Tracks({name: Samples(TIMES, each) for name, each in zip(names, boxes, strict=True)})


@pytest.mark.parametrize("names", [("2", "1"), ("male", "female")])
def test_a_query_means_the_same_actor_under_another_name(dish, names):
    path, boxes, index = dish
    query = Clip(path, 2, 4, actor=names[0], tracks=named(names, boxes))
    assert index.search(query) == index.search(Clip(path, 2, 4, actor="1"))


@pytest.mark.parametrize("arenas", [None, "1x2"])
def test_a_models_clips_are_not_suggested_under_another_name(dish, arenas):
    path, boxes, index = dish
    index = Index([path], arenas=arenas, view="top", n_jobs=1) if arenas else index
    left = sorted(boxes, key=lambda each: each[0, 0]) if arenas else boxes
    clips = [Clip(path, t, t + 2, actor="2", tracks=named("21", left)) for t in (0, 2)]
    model = Recognizer(view="top").fit(clips, ["first", "second"])
    assert {each.actor for each in index.suggest(20, model)} == {"2"}


def test_two_files_of_tracks_in_one_index_are_told_apart(dish, tmp_path):
    path, boxes, _ = dish
    files = [str(tmp_path / name) for name in ("a.csv", "b.csv")]
    named("12", boxes).save(files[0]), named("21", boxes).save(files[1])
    index = Index([Clip(path, 0, 1, tracks=each) for each in files], view="top", n_jobs=1)
    assert [index.recording(Clip(path, actor="1", tracks=each)).tracks for each in files] == files


def test_a_kept_index_follows_a_renamed_file_of_tracks(dish, tmp_path):
    path, boxes, _ = dish
    named("12", boxes).save(tmp_path / "old.csv")
    Index([Clip(path, 0, 1)], tracks=tmp_path / "old.csv", keep=tmp_path / "index")
    new = shutil.move(tmp_path / "old.csv", tmp_path / "new.csv")
    index = Index([Clip(path, 0, 1)], tracks=new, keep=tmp_path / "index")
    assert len(logcov.describe(index.suggest(1)[0].clip, view="top")) > 0


def test_the_learner_knows_when_an_actor_is_hidden(dish, tmp_path):
    path, (one, two), _ = dish
    passing = np.where((abs(TIMES - 3) < 0.3)[:, None], one, two)
    tracks = named("12", [one, passing])
    Index([Clip(path, actor="1", tracks=tracks)], view="top").save(tmp_path / "index")
    (recording,) = (index := Index.load(tmp_path / "index")).recordings
    middles = (recording.outline.start + recording.outline.end) / 2
    assert (recording.hidden[abs(middles - 3) < 0.3] == WHOLLY).all()
    assert not recording.hidden[abs(middles - 3) > 0.7].any()

    marks = [Mark(path, "1", 0, 2, "first"), Mark(path, "1", 2, 4, "second")]
    guessed = Learner(index).learn(marks).timeline(recording)
    assert [bout.label for bout in guessed.bouts] == ["first", "second"]
