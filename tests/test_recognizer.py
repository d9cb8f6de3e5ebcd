import multiprocessing
import sys
from concurrent.futures import ThreadPoolExecutor
from enum import Enum

import numpy as np
import pytest

from clip_sets import ACTIONS, clip, labelled
from logcov import NO_MOTION, LogcovError, Recognizer, describe
from logcov.demo import draw_scene
from logcov.segments.segments import join

NEW = labelled(people=[7])[0]
EMPTY = np.zeros((20, 72, 96), bool)


@pytest.fixture(scope="module")
def model():
    return Recognizer.thesis().fit(*labelled())


@pytest.mark.parametrize(
    ("recognizer", "kind"),
    [
        (Recognizer(), "masks"),
        (Recognizer(), "footage"),
        (Recognizer.thesis("silhouette", "nearest", "logeuclid"), "masks"),
        (Recognizer.thesis("silhouette", "sparse"), "masks"),
        (Recognizer.thesis("flow", "sparse"), "footage"),
    ],
    ids=str,
)
def test_a_new_person_is_recognised(recognizer, kind):
    recognizer.fit(*labelled(masks=kind == "masks"))
    new = labelled(people=[7], masks=kind == "masks")[0]
    assert recognizer.kind_ == kind
    assert recognizer.predict(new).tolist() == list(ACTIONS)
    probabilities = recognizer.predict_proba(new)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert recognizer.classes_[probabilities.argmax(axis=1)].tolist() == list(ACTIONS)


@pytest.mark.parametrize(("metric", "values"), [("euclid", "covariances"), ("mean", "means")])
def test_the_weak_baselines_compare_plain_entries(metric, values):
    sources, labels, _ = labelled()
    rows = [getattr(describe(source), values).reshape(6, -1) for source in sources]
    query = getattr(describe(NEW[0]), values).reshape(6, 1, -1)
    nearest = np.linalg.norm(np.concatenate(rows) - query, axis=2).argmin(axis=1)
    explanation = Recognizer.thesis(metric=metric).fit(sources, labels).explain(NEW[0])
    assert explanation.segment_labels == np.repeat(labels, 6)[nearest].tolist()


def test_a_tie_is_broken_by_the_scores_and_not_by_the_order_of_labels():
    walk, jump = describe(clip("walk", 0)), describe(clip("jump", 0))
    tied = join([walk[0], describe(clip("jump", 7))[0]])
    for labels in (["a", "b"], ["b", "a"]):
        explanation = Recognizer.thesis().fit([walk, jump], labels).explain(tied)
        assert explanation.votes == {"a": 1, "b": 1}
        assert explanation.label == labels[0]


@pytest.mark.parametrize(
    "names",
    [
        ["1", "01", "None"],
        [3, -1, 2],
        [0.5, 2.0, 1.5],
        [True, False, False],
        np.array([3, 1, 2], np.uint8),
        np.array(["a", "b", "c"], object),
        np.array(list(Enum("Action", {"A": "jump", "B": "walk", "C": "wave"}, type=str)), object),
    ],
    ids=str,
)
def test_labels_come_back_in_the_type_given(names):
    sources = labelled(people=[0])[0]
    predicted = Recognizer.thesis().fit(sources, names).predict(sources)
    assert predicted.tolist() == list(names)
    assert predicted.dtype == np.asarray(names).dtype


def test_labels_may_be_a_column():
    model = Recognizer.thesis().fit(NEW, np.array([[3], [1], [2]]))
    assert model.predict(NEW).tolist() == [3, 1, 2]


def test_no_motion_stands_beside_text_and_numbers(model):
    assert model.predict([EMPTY, NEW[1]]).tolist() == [NO_MOTION, "walk"]
    assert model.predict_proba([EMPTY]).tolist() == [[1 / 3] * 3]
    assert model.explain(EMPTY).neighbours == []
    numbered = Recognizer.thesis().fit(labelled()[0], [0, 1, 2] * 3)
    assert numbered.predict([EMPTY, NEW[1]]).tolist() == [numbered.no_motion_, 1] == [-1, 1]
    assert numbered.score([EMPTY, NEW[1]], [0, 1]) == 0.5


def test_a_blank_clip_is_no_motion_for_footage_too():
    model = Recognizer.thesis().fit(*labelled(people=[0], masks=False))
    assert model.predict([np.zeros((20, 72, 96, 3), np.uint8)]).tolist() == [NO_MOTION]


def test_an_unchanging_silhouette_is_no_motion_unless_a_class_is_still(model):
    assert model.predict([clip("still", 7)]).tolist() == [NO_MOTION]
    taught = Recognizer.thesis().fit(*labelled(actions=[*ACTIONS, "still"]))
    assert taught.predict([clip("still", 7)]).tolist() == ["still"]


def test_explain_names_the_closest_training_clips(model):
    explanation = model.explain(clip("walk", 1))
    assert explanation.votes == {"walk": 6}
    first, second, *_ = explanation.neighbours
    assert (first.index, first.label, first.group) == (4, "walk", 1)
    assert first.distance == pytest.approx(0, abs=1e-5)
    assert second.label == "walk"
    assert second.distance > 0.1


def test_the_wrong_kind_of_source_is_refused(model):
    with pytest.raises(LogcovError, match="holds footage, but the model is for masks"):
        model.predict([clip("walk", 0, False)])
    with pytest.raises(LogcovError, match="holds masks, but the model is for footage"):
        Recognizer.thesis().fit(*labelled(people=[0], masks=False)).predict(NEW)
    with pytest.raises(LogcovError, match="described by flow features"):
        model.predict([describe(NEW[0], "flow")])


def test_kind_overrides_what_the_pixels_suggest():
    sources, labels, _ = labelled()
    shaded = [source * np.arange(1, 97, dtype=np.uint8) for source in [*sources, *NEW]]
    model = Recognizer.thesis(kind="masks").fit(shaded[:9], labels)
    assert model.predict(shaded[9:]).tolist() == list(ACTIONS)


def test_a_picture_of_the_empty_scene_selects_silhouettes():
    sources, labels, _ = labelled(people=[0], masks=False)
    model = Recognizer.thesis(background=draw_scene(0, (96, 72))).fit(sources, labels)
    assert model.model_.descriptor.features == "silhouette"
    assert model.predict([describe(clip(action, 0)) for action in ACTIONS]).tolist() == labels


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (["a", "a", "a"], "at least two classes, but there is only 'a'"),
        (["a", "b"], "3 sources but 2 labels"),
        (["a", "b", "(No motion)"], "reserved"),
        (["a", "b", "(unknown)"], "reserved"),
        (["a", "b", " "], "must be text or a finite number"),
        ([1, 2, float("nan")], "must be text or a finite number"),
        ([1, 2, None], "source 3 of 3"),
        ([1, 2, "1"], "mix text and numbers"),
        ("abc", "must be a list"),
    ],
)
def test_bad_labels_are_named(labels, message):
    with pytest.raises(LogcovError, match=message):
        Recognizer.thesis().fit(NEW, labels)


@pytest.mark.parametrize(
    ("recognizer", "message"),
    [
        (Recognizer.thesis(), "the thesis does not use motion features"),
        (Recognizer(kind="masks"), "read as footage, but kind is masks"),
        (Recognizer(crop=(0, 0, 50, 50)), "described in the whole view"),
        (Recognizer(segment=1), "not what the settings ask for"),
    ],
)
def test_segments_that_go_against_a_keyword_are_refused(recognizer, message):
    described = Recognizer().describe(labelled(people=[0], masks=False)[0])
    with pytest.raises(LogcovError, match=message):
        recognizer.fit(sources=described, labels=ACTIONS)


def test_the_thesis_takes_the_defaults_longer_segments_only_if_asked():
    described = Recognizer().describe(NEW)
    with pytest.raises(LogcovError, match=r"the thesis does not use .* 0.48 s"):
        Recognizer.thesis().fit(described, ACTIONS)
    assert Recognizer.thesis(segment=0.48).fit(described, ACTIONS).score(NEW, ACTIONS) == 1


def test_no_keyword_is_ignored_after_training():
    model = Recognizer(crop=(0, 0, 90, 72)).fit(NEW, ACTIONS)
    with pytest.raises(LogcovError, match="described in the whole view"):
        model.predict(sources=Recognizer().describe(NEW))
    with pytest.raises(LogcovError, match="classifier has changed"):
        model.set_params(classifier="nearest").add([clip("walk", 0)], ["walk"])


@pytest.mark.parametrize("method", ["fit", "add", "evaluate"])
@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (range(10_001), "classes are past .* 10,000"),
        ([0, 1] * 100_001, "clips are past .* 200,000"),
    ],
    ids=["classes", "clips"],
)
def test_too_many_are_refused_before_any_video_is_opened(model, method, labels, message):
    with pytest.raises(LogcovError, match=message):
        getattr(model, method)(["missing.mp4"] * len(labels), labels)


def test_no_clip_is_left_out_in_silence():
    sources, labels = [*NEW, NEW[0][:5], EMPTY], [*ACTIONS, "jump", "walk"]
    with pytest.raises(LogcovError, match=r"2 problems:\n.*too short.*\n.*nothing moves"):
        Recognizer.thesis().fit(sources, labels)
    with pytest.warns(UserWarning, match="left out") as warned:
        model = Recognizer.thesis(skip_short=True).fit(sources, labels)
    assert len(warned) == 2
    assert len(model.model_.examples) == 3


def test_timeline_and_stream_use_the_model(model):
    masks = clip("walk", 7)
    assert [bout.label for bout in model.timeline(masks).bouts] == ["walk"]
    stream = model.stream(fps=25)
    bouts = [bout for mask in masks for bout in stream.push(mask)] + stream.close()
    assert [(bout.label, bout.end) for bout in bouts] == [("walk", pytest.approx(1.2))]


def test_threads_can_share_a_model():
    model = Recognizer().fit(*labelled())
    with ThreadPoolExecutor(6) as pool:
        answers = list(pool.map(model.predict_proba, [NEW] * 12))
    np.testing.assert_array_equal(answers, [model.predict_proba(NEW)] * 12)


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_can_train_and_predict():
    def work():
        model = Recognizer(n_jobs=2).fit(*labelled())
        assert model.predict(NEW).tolist() == list(ACTIONS)

    work()
    child = multiprocessing.get_context("fork").Process(target=work, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0
