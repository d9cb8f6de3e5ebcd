from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

import logcov
from logcov import LogcovError, report
from logcov.demo import draw_clip
from logcov.report.clip_map import flattened
from logcov.report.interval import accuracy_interval

LABELS = {"walk": "<b>", "jump": "</script><script>alert(1)</script>", "wave-left": "$x^2$ =A1"}
WALK, JUMP, WAVE = LABELS.values()


@pytest.fixture(scope="module")
def evaluation(tmp_path_factory):
    """Four people's masks, and as the last clip a jump that was filed as a wave."""
    folder = tmp_path_factory.mktemp("set") / "clips"
    folder.mkdir()
    rows = [(action, person, label) for person in range(4) for action, label in LABELS.items()]
    rows.append(("jump", 4, WAVE))
    paths = [folder / f"{action}{person}.npy" for action, person, _ in rows]
    for path, (action, person, _) in zip(paths, rows, strict=True):
        np.save(path, draw_clip(action, person, seconds=5 if person == 4 else 2, masks=True))
    groups = [f"<i>{min(person, 3)}" for _, person, _ in rows]
    found = logcov.evaluate(paths, [row[2] for row in rows], groups, n_jobs=1)
    # The others' outcomes are set right, so that the page's figures do not rest on the defaults.
    right = [replace(outcome, predicted=outcome.example.label) for outcome in found.outcomes[:-1]]
    return replace(found, outcomes=[*right, found.outcomes[-1]])


@pytest.fixture(scope="module")
def written(evaluation, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "evaluation.html"
    report.write_evaluation(evaluation, path)
    assert list(path.parent.iterdir()) == [path]
    return path


def cells(page, table):
    rows = page.locator(f"{table} tbody tr").all()
    return [[text for text in row.locator("th, td").all_inner_texts() if text] for row in rows]


CONFUSION = [[WAVE, "4", "1", "0"], [JUMP, "0", "4", "0"], [WALK, "0", "0", "4"]]


def test_the_figures_are_right_and_labels_stay_text(written, visit):
    page = visit(written)
    low, high = accuracy_interval([3, 3, 3, 3], [3, 3, 3, 4])
    figures = page.locator(".figure").all_inner_texts()
    assert figures[:3] == ["92.3%", f"{low:.1%} to {high:.1%}", "93.3%"]
    assert cells(page, ".confusion") == CONFUSION
    assert cells(page, "#classes")[:2] == [
        [WAVE, "80%", "4 of 5", "100%"],
        [JUMP, "100%", "4 of 4", "80%"],
    ]
    assert cells(page, "#groups")[:2] == [["<i>3", "75%", "3 of 4"], ["<i>0", "100%", "3 of 3"]]
    assert page.locator("#map title").first.text_content() == f"clips/walk0.npy: {WALK}"
    assert page.locator(".legend li").all_inner_texts() == [WAVE, JUMP, WALK]
    assert page.locator("i, :not(h3) > b").count() == 0


def test_a_mistake_moves_beside_the_clip_it_was_taken_for(written, visit):
    page = visit(written)
    page.locator(".confusion a").focus()
    page.keyboard.press("Enter")
    mistake = page.locator("article:target")
    expect(mistake.locator("h3")).to_contain_text(f"{WAVE} taken for {JUMP}")
    held, training = mistake.locator("figcaption").all_inner_texts()
    assert "clips/jump4.npy" in held
    assert "clips/jump" in training
    assert "<i>3" not in training

    videos = "[...document.querySelectorAll('video')]"
    page.wait_for_function(f"{videos}.every(video => video.currentTime > 0.1)")
    assert page.evaluate(f"{videos}.map(v => v.duration)") == pytest.approx([4, 2], abs=0.05)
    page.get_by_role("button", name="Pause").click()
    assert page.evaluate(f"{videos}.map(video => video.paused)") == [True, True]


def test_the_map_puts_a_misfiled_clip_with_its_like(written, visit):
    page = visit(written)
    boxes = [marker.bounding_box() for marker in page.locator("#map path").all()]
    points = np.array([[box["x"], box["y"]] for box in boxes])
    assert np.linalg.norm(points[:-1] - points[-1], axis=1).argmin() % 3 == 1  # a jump
    page.locator("#map a").click()
    expect(page.locator("article:target")).to_be_in_viewport()


@pytest.mark.parametrize("vectors", [np.eye(4), np.eye(2).repeat(3, axis=0), np.ones((5, 3))])
def test_few_or_equal_clips_still_lie_on_the_map(vectors):
    points = flattened(vectors)
    assert points.shape == (len(vectors), 2)
    assert (np.abs(points - 0.5) < 0.5001).all()


def test_the_page_names_no_home_folder(evaluation, tmp_path, monkeypatch):
    home = Path(evaluation.outcomes[0].example.source).parent
    monkeypatch.setenv("HOME", str(home))
    noted = replace(evaluation, notes=[f"{home / 'a.mp4'} is a copy"])
    report.write_evaluation(noted, tmp_path / "page.html")
    text = (tmp_path / "page.html").read_text()
    assert "~/a.mp4 is a copy" in text and "walk0.npy" in text and f"{home.name}/" not in text


def test_clips_with_no_pictures_say_so(evaluation, visit, tmp_path):
    outcomes = [replace(o, clip=o.example.segments) for o in evaluation.outcomes]
    outcomes[0] = replace(outcomes[0], predicted="(no motion)", nearest=None)
    outcomes[-1] = replace(outcomes[-1], clip=tmp_path / "moved.npy")
    report.write_evaluation(replace(evaluation, outcomes=outcomes), tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    reasons = page.locator(".absent").all_inner_texts()
    assert sorted("segments" if "segments" in text else text for text in reasons) == [
        "no such file or folder",
        "segments",
        "segments",
    ]
    assert cells(page, ".confusion")[2] == [WALK, "0", "0", "3", "1"]


def test_the_page_never_replaces_a_clip(evaluation):
    with pytest.raises(LogcovError, match="would overwrite an input"):
        report.write_evaluation(evaluation, evaluation.outcomes[0].clip)


def test_an_evaluation_shows_itself_in_a_notebook(evaluation, visit, tmp_path):
    cell = replace(evaluation, notes=["It may <u>flatter</u>."])._repr_html_()
    (tmp_path / "cell.html").write_text(f"<meta charset=utf-8>{cell}", encoding="utf-8")
    page = visit(tmp_path / "cell.html")
    assert cells(page, ".confusion") == CONFUSION
    assert page.locator(".caveat").inner_text() == "It may <u>flatter</u>."
    assert page.locator("b, script").count() == 0
