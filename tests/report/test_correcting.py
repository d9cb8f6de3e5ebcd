"""Score, correct in the browser, download, retrain."""

import csv
import shutil
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect

from logcov import NO_MOTION, Bout, Clip, Timeline, report
from logcov.actors.tracks import Samples, Tracks
from logcov.base.text import protect
from logcov.datasets import read_dataset, read_table
from logcov.datasets.drawing_above import draw_dish
from logcov.demo import draw_recording, draw_scene
from logcov.learning import model_file
from logcov.learning.model import Model
from logcov.segments.packing import packed
from logcov.video import write_video

SCRIPT = [("walk", 2), ("still", 1.2), ("wave-right", 2), ("jump", 2)]
AWKWARD = [
    "<b>",
    "</script><script>alert(1)</script>",
    "=SUM(A1)",
    "'@x",
    'a,"b";c',
    "__proto__",
    "挥手",
]


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    path = tmp_path_factory.mktemp("videos") / "day 1, 100% é.mp4"
    write_video(path, draw_recording(SCRIPT, seed=0), 25)
    return path


def download(page, button, folder):
    with page.expect_download() as started:
        page.get_by_role("button", name=button).click()
    path = folder / "Downloads" / started.value.suggested_filename
    started.value.save_as(path)
    return path


def name_label(page, bout, text):
    page.locator(".bout").nth(bout).click()
    page.get_by_label("A new label").fill(text)
    page.keyboard.press("Enter")


def test_a_corrected_table_teaches_a_new_class(run, model, recording, visit, tmp_path, monkeypatch):
    old, new, page_path = tmp_path / "old.logcov", tmp_path / "new.logcov", tmp_path / "page.html"
    model_file.save(model, old)
    monkeypatch.chdir(recording.parent)
    assert run("timeline", old, recording.name, "--report", page_path).status == 0
    monkeypatch.chdir(tmp_path)

    page = visit(page_path)
    page.get_by_role("slider").fill("4.2")
    expect(page.locator("#time")).to_contain_text("0:04.2 /")
    page.get_by_label("A new label").fill("wave-right")
    page.get_by_role("button", name="Apply").click()
    everything = download(page, "Download all", tmp_path)
    reviewed = download(page, "Only 1 reviewed", tmp_path)

    assert run("train", everything, "-o", new).status == 0
    assert {"jump", "walk", "wave-right"} <= set(model_file.load(new).classes)
    assert run("add", old, reviewed).status == 0
    corrected = model_file.load(old)
    assert len(corrected.examples) == len(model.examples) + 1
    assert corrected.predict(Clip(recording, 3.4, 5)).label == "wave-right"


def test_naming_stillness_teaches_a_still_class(run, model, recording, visit, tmp_path):
    saved = model_file.save(model, tmp_path / "model.logcov")
    write_video(empty := tmp_path / "empty.mp4", [draw_scene()] * 30, 25)
    bouts = {recording: Bout(2.2, 3, NO_MOTION, 1), empty: Bout(0, 1.2, NO_MOTION, 1)}
    for number, (video, bout) in enumerate(bouts.items()):
        pair = Clip(video, bout.start, bout.end), Timeline("day", [bout], 25)
        report.write_timelines([pair], saved, tmp_path / f"{number}.html")
        name_label(page := visit(tmp_path / f"{number}.html"), 0, "rest")
        result = run("add", saved.path, download(page, "Only 1 reviewed", tmp_path))
        assert result.status == 0 and ("left out" in result.err) == (video is empty)
    taught = model_file.load(saved.path)
    assert [taught.predict(each).label for each in (Clip(recording, 2.2, 3), empty)] == [
        "rest",
        NO_MOTION,
    ]


def test_the_table_loses_no_label_and_training_accepts_it(run, model, recording, visit, tmp_path):
    bouts = [
        Bout(0, 0.44, "walk", 1),  # The shortest that is offered.
        Bout(0.44, 0.76, "jump", 1),
        Bout(0.76, 2, "(unknown)", 1),
        Bout(2, 3.2, "(no motion)", 1),
        Bout(3.2, 5.2, "(unknown)", 1),
        Bout(5.2, 7.2, "jump", 1),
    ]
    clip = Clip(recording, crop=(2, 4, 150, 110))
    report.write_timelines([(clip, Timeline("day", bouts, 25))], model, tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    name_label(page, 1, "hop")
    name_label(page, 2, "  WALK ")
    name_label(page, 3, "jump")
    assert "no motion to learn from" in page.locator("#bout-facts").inner_text()
    name_label(page, 4, "(No Motion)")

    table = download(page, "Download all 6", tmp_path)
    reviewed = download(page, "Only 4 reviewed", tmp_path)
    labelled = ["hop", "walk", "jump", "(no motion)"]
    assert [row.label for row in read_table(reviewed)] == labelled
    assert [row.label for row in read_table(table)] == ["walk", *labelled, "jump"]
    dataset = read_dataset(table, note=(notes := []).append)
    assert "3, 5, 6" in "".join(notes)
    assert dataset.labels == ["walk", "walk", "jump"]
    assert [(c.start, c.end, c.crop) for c in dataset.clips] == [
        (0, 0.44, clip.crop),
        (0.76, 2, clip.crop),
        (5.2, 7.2, clip.crop),
    ]
    assert run("train", table, "-o", tmp_path / "new.logcov").status == 0
    model_file.save(model, tmp_path / "old.logcov")
    assert run("add", tmp_path / "old.logcov", reviewed).status == 0


def test_a_project_moves_and_its_page_names_no_home(
    run, model, recording, visit, tmp_path, monkeypatch
):
    home = tmp_path / "alice"
    monkeypatch.setenv("HOME", str(home))
    for name in ("models", "videos", "pages"):
        (home / "study" / name).mkdir(parents=True)
    model_file.save(model, old := home / "study/models/m.logcov")
    sources = [shutil.copy(recording, home / "study/videos/a.mp4"), shutil.copy(recording, home)]
    assert run("timeline", old, *sources, "--report", home / "study/pages/p.html").status == 0
    assert "alice" not in (home / "study/pages/p.html").read_text()

    moved = (home / "study").rename(tmp_path / "elsewhere")
    page = visit(moved / "pages/p.html")
    page.keyboard.press("c")
    table = download(page, "Only 1 reviewed", tmp_path)
    assert '"../videos/a.mp4"' in table.read_text()
    assert run("add", moved / "models/m.logcov", table).status == 0


@pytest.mark.parametrize(("fps", "kept"), [(None, [0, 4]), (50, [0, 2])])
def test_an_unchecked_guess_never_replaces_a_taught_label(
    model, recording, visit, tmp_path, fps, kept
):
    taught = model.added([Clip(recording, 2 if fps else 1, 3 if fps else 4, fps)], ["walk"], None)
    bouts = [Bout(0, 2, "walk", 1), Bout(2, 4, "jump", 1), Bout(4, 6, "jump", 1)]
    report.write_timelines([(recording, Timeline("", bouts))], taught, tmp_path / "p.html")
    page = visit(tmp_path / "p.html")
    assert [row.start for row in read_table(download(page, "Download all", tmp_path))] == kept
    name_label(page, 2 if fps else 1, "jump")
    assert len(read_table(download(page, "Download all", tmp_path))) == 3


def test_labels_stay_text_in_the_page_and_the_table(model, recording, visit, tmp_path):
    renamed = [replace(e, label=AWKWARD[n % 3]) for n, e in enumerate(model.examples)]
    bouts = [Bout(n, n + 1, AWKWARD[n % 3], 0.5) for n in range(len(AWKWARD))]
    pairs = [(recording, Timeline("<i>{{ 1 }}<!--", bouts))]
    report.write_timelines(pairs, Model.from_examples(renamed, model.settings), tmp_path / "p.html")
    page = visit(tmp_path / "p.html")
    for place in range(3, len(AWKWARD)):
        name_label(page, place, AWKWARD[place])

    assert page.locator("h1").inner_text() == "Timeline of <i>{{ 1 }}<!--"
    assert sorted(page.locator("#totals .name").all_inner_texts()) == sorted(AWKWARD)
    assert page.locator("b, i").count() == 0
    table = download(page, "Download all", tmp_path)
    with table.open(encoding="utf-8-sig", newline="") as file:
        assert [row["label"] for row in csv.DictReader(file)] == list(map(protect, AWKWARD))
    assert read_dataset(table).labels == AWKWARD


def test_a_split_a_boundary_and_a_new_name_reach_the_table(model, recording, visit, tmp_path):
    bouts = [Bout(0, 4, "walk", 0.6), Bout(4, 6, "(unknown)", 0.9), Bout(6, 7.2, "walk", 0.8)]
    report.write_timelines([(recording, Timeline("", bouts, 25))], model, tmp_path / "p.html")
    page = visit(tmp_path / "p.html")
    assert page.locator("#queue .name").all_inner_texts() == ["(unknown)", "walk", "walk"]
    page.get_by_role("slider").fill("2")
    for key in "s1":
        page.keyboard.press(key)
    box = page.locator("#ribbon").bounding_box()
    for time, then in (4, page.mouse.down), (5.02, page.mouse.up):
        page.mouse.move(box["x"] + box["width"] * time / 7.2, box["y"] + 9, steps=2)
        then()
    expect(page.locator("#bout-title")).to_have_text("Bout 0:02.0 – 0:05.0")
    page.get_by_role("button", name="Rename walk").click()
    page.fill("#answer", "stroll")
    page.keyboard.press("Enter")
    expect(page.locator(".bout").first).to_have_text("stroll")
    page.reload()
    with download(page, "Download all", tmp_path).open(encoding="utf-8-sig") as file:
        rows = [(r["start"], r["end"], r["label"], r["status"]) for r in csv.DictReader(file)]
    assert rows == [
        ("0", "2", "stroll", "predicted"),
        ("2", "5", "jump", "corrected"),
        ("6", "7.2", "stroll", "predicted"),
    ]


@pytest.mark.parametrize("followed", [False, True])
def test_actors_share_a_video_and_a_correction_teaches_the_right_one(
    run, model, visit, tmp_path, followed
):
    scripts = {"1": [("walk", 2)], "2": [("flutter", 2)]}
    write_video(dish := tmp_path / "dish.mp4", draw_dish(scripts), 25)
    boxes = {"1": (0, 0, 160, 200), "2": (160, 0, 160, 200)}
    tracks = Tracks(
        {
            name: Samples(np.arange(50) / 25, [(x + 35, 125, 40, 30)] * 50)
            for name, (x, *_) in boxes.items()
        }
    )
    whose = [
        {"actor": name} | ({"tracks": tracks} if followed else {"crop": box})
        for name, box in boxes.items()
    ]
    pairs = [(dish, Timeline("dish.mp4", [Bout(0, 2, "walk", 1)], 25, **each)) for each in whose]
    saved = model_file.save(model, tmp_path / "model.logcov")
    report.write_timelines(pairs, saved, tmp_path / "p.html")
    assert (tmp_path / "p.html").read_text().count("data:video/webm") == 1

    page = visit(tmp_path / "p.html")
    page.locator("#actors button", has_text="2").click()
    ring, screen = page.locator(".ring[aria-current=true]"), page.locator("#screen")
    expect(ring).to_have_text("2")
    expect(ring).to_be_in_viewport(ratio=0.98)
    if followed:  # The view is 3.5 of its lengths high.
        assert ring.bounding_box()["width"] == pytest.approx(
            screen.bounding_box()["height"] / 3.5, abs=2
        )
    name_label(page, 0, "flutter")
    assert run("add", saved.path, download(page, "Only 1 reviewed", tmp_path)).status == 0
    taught = model_file.load(saved.path)
    assert taught.predict(Clip(dish, **whose[1])).label == "flutter"
    own = taught.segments(Clip(dish, **whose[1]))
    np.testing.assert_allclose(
        taught.examples[-1].segments.means, packed(own).means, rtol=1e-4, atol=1e-6
    )
