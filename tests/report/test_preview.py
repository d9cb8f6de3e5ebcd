from dataclasses import replace

import numpy as np
import pytest

import logcov
from logcov import Clip, Settings, report, video
from logcov.actors.tracks import Samples, Tracks
from logcov.demo import draw_clip, draw_scene
from logcov.learning import model_file
from logcov.learning.model import Model
from logcov.report import overlay
from logcov.report.views import View, views


def seen(source, kind="footage", fps=None, **keywords):
    settings = Settings(**keywords)
    return list(views(Clip(source, fps=fps), settings.loaded(), settings.descriptor(kind), 1))


def decoded(path):
    return np.concatenate([frames.pixels for frames in video.read(path, "colour")])


@pytest.mark.parametrize(
    ("features", "drawn", "repeats", "crop"),
    [
        ("flow", {}, 1, None),
        ("flow", {"size": (480, 360)}, 1, (10, 20, 440, 300)),
        ("flow", {"fps": 60}, 1, None),
        ("flow", {"masks": True}, 1, None),
        ("motion", {"fps": 12.5}, 2, None),
        ("silhouette", {"masks": True}, 1, (10, 20, 140, 90)),
    ],
)
def test_it_shows_the_very_pixels_that_are_described(features, drawn, repeats, crop):
    frames = draw_clip("jump", seconds=0.8, **drawn).repeat(repeats, axis=0)
    fps, kind = drawn.get("fps", 25) * repeats, "masks" if "masks" in drawn else "footage"
    segment = logcov.describe(Clip(frames, fps=fps), features, crop=crop)[0]
    shown = seen(frames, kind, fps, thesis=True, features=features, crop=crop)
    inside = [view for view in shown if view.time < 0.301]  # Nearest to ticks 0 to 7.
    assert sum(view.selected.sum() for view in inside) == segment.counts[0]
    if features == "flow":
        velocities = np.concatenate([view.flow[view.selected] for view in inside])
        assert velocities.mean(axis=0) == pytest.approx(segment.means[0, 4:6], abs=1e-4)


@pytest.mark.parametrize("background", [None, draw_scene(0)])
def test_made_silhouettes_lie_on_their_own_frames(background):
    frames, truth = draw_clip("walk"), draw_clip("walk", masks=True)
    shown = seen(frames, features="silhouette", background=background)
    assert np.array_equal([view.picture for view in shown], frames)
    masks = np.array([view.selected for view in shown])
    assert (masks & truth).sum() / (masks | truth).sum() > 0.8


def test_arrows_point_the_way_of_the_flow():
    selected, flow = np.zeros((120, 120), bool), np.zeros((120, 120, 2), np.float32)
    selected[60, 60], flow[60, 60] = True, (2, -1)
    picture = overlay.draw(View(0, 1, np.zeros((120, 120), np.uint8), selected, flow), "")
    y, x = np.nonzero(picture[overlay.BAR : -overlay.BAR, overlay.PANEL_WIDTH :].min(axis=2) > 100)
    reach = 4 * overlay.ARROW_TICKS  # The panel is four times the frame.
    assert (x.max(), y.min()) == pytest.approx((242 + 2 * reach, 242 - reach), abs=2)


@pytest.mark.parametrize("fps", [10, 60])
def test_the_video_runs_in_real_time(fps, tmp_path):
    source = Clip(draw_clip("jump", seconds=1, fps=fps, size=(81, 21)), start=0.2, fps=fps)
    report.write_preview(source, tmp_path / "seen.mp4")
    assert video.probe(tmp_path / "seen.mp4").duration == pytest.approx(0.8, abs=0.01)


def test_a_model_adds_its_label(run, model, tmp_path):
    source, output = tmp_path / "jump.npy", tmp_path / "seen.mp4"
    np.save(source, draw_clip("jump", seconds=0.8))
    model_file.save(model, tmp_path / "model")
    assert run("preview", source, "-o", output, "--model", tmp_path / "model").status == 0

    view = seen(np.load(source))[10]
    word = np.s_[-overlay.BAR :, overlay.PANEL_WIDTH : overlay.PANEL_WIDTH + 50]
    written = decoded(output)[10][word].astype(int)
    errors = {
        label: np.abs(overlay.draw(view, label)[word] - written).mean()
        for label in ["", *model.classes]
    }
    assert min(errors, key=errors.get) == "jump"


def test_labels_that_the_font_lacks_still_differ(model, tmp_path):
    clip, bars = draw_clip("jump", seconds=0.6), []
    for name in "一三":  # These sort before and after the other two labels.
        labels = {"jump": name, "walk": "丁", "wave-left": "七"}
        examples = [replace(example, label=labels[example.label]) for example in model.examples]
        renamed = Model.from_examples(examples, model.settings)
        report.write_preview(clip, tmp_path / "seen.mp4", renamed)
        bars.append(
            decoded(tmp_path / "seen.mp4")[0, -overlay.BAR :, overlay.PANEL_WIDTH :][:, :40]
        )
    assert np.abs(bars[0].astype(int) - bars[1]).max() > 100


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["in.mp4", "-o", "in.mp4"], "would overwrite an input"),
        (["in.mp4", "-o", "out.gif"], "must end in .mp4"),
        (["gone.mp4", "-o", "out.mp4"], "gone.mp4: no such file"),
        (["in.mp4", "-o", "out.mp4", "--start", "9"], "in.mp4: the stretch starts at 9 s"),
        (["in.mp4", "-o", "out.mp4", "--model", "m", "--features", "flow"], "a model fixes"),
        (["in.mp4", "-o", "out.mp4", "--features", "silhouette"], "in.mp4: the actor stays"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(run, arguments, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    video.write_video("in.mp4", draw_clip("wave-left", seconds=0.6), 25)
    result = run("preview", *arguments)
    assert result.status == 1
    assert cause in result.err
    assert [path.name for path in tmp_path.iterdir()] == ["in.mp4"]


def test_boxes_and_zones_are_drawn_where_they_are_as_a_window_grows(tmp_path):
    times = np.arange(20) / 25
    boxes = np.column_stack(np.broadcast_arrays(20 + 50 * times, 10, 20, 20 + 100 * times))
    tracks = Tracks({"a": Samples(times, boxes), "b": Samples(times, boxes * np.nan)})
    frames, zones = draw_clip("jump", seconds=0.8)[..., 1], {"nest": (100, 60, 50, 40)}
    report.write_preview(frames, tmp_path / "seen.mp4", tracks=tracks, zones=zones)
    whole = decoded(tmp_path / "seen.mp4")[10, overlay.BAR : overlay.BAR + 720].astype(int)
    warm = whole[..., 0] - whole[..., 2] > 50  # The scene is grey, and enlarged six times.
    for part, expected in (np.s_[:500], (40, 60, 70)), (np.s_[500:], (100, 150, 100)):
        alone = np.zeros_like(warm)
        alone[:, part] = warm[:, part]
        y, x = np.nonzero(alone)
        assert (x.min() / 6, x.max() / 6, y.max() / 6) == pytest.approx(expected, abs=1)


def test_arenas_are_drawn_even_if_they_are_empty(run, tmp_path):
    np.save(source := tmp_path / "empty.npy", np.stack([draw_scene(0)] * 15))
    command = "preview", source, "-o", tmp_path / "seen.mp4", "--arenas", "1x2"
    assert "no actor '3', only '1', '2'" in run(*command, "--actor", 3).err
    assert run(*command).status == 0
    across = decoded(tmp_path / "seen.mp4")[5, 200:600].mean(axis=(0, 2))
    assert 400 + across[400:560].argmax() == 480
