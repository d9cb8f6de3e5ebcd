"""The timeline page in a real browser. The loop back to training is in test_correcting.py."""

import av
import numpy as np
import pytest
from playwright.sync_api import expect

from logcov import Bout, Clip, LogcovError, Timeline, report
from logcov.report import timeline_page
from report.conftest import assert_rests_on

BOUTS = [
    Bout(0, 1, "walk", 0.9),
    Bout(1, 1.6, "jump", 0.5),
    Bout(1.6, 2, "(no motion)", 1),
    Bout(2, 3, "walk", 0.7),
]


def shade(frame):
    return 20 + 3 * frame


@pytest.fixture(scope="module")
def ramp(tmp_path_factory):
    """Three seconds in FFV1, which no browser decodes. A frame's grey level gives its number."""
    path = tmp_path_factory.mktemp("ramp") / "ramp.avi"
    with av.open(path, "w") as container:
        stream = container.add_stream("ffv1", 25, width=65, height=49, pix_fmt="bgr0")
        for frame in range(75):
            rgb = np.full((49, 65, 3), shade(frame), np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(rgb, "rgb24")))
        container.mux(stream.encode(None))
    return path


@pytest.fixture
def page_of(model, visit, tmp_path):
    def page_of(*recordings):
        pairs = [
            (source, Timeline(f"take {n}", bouts)) for n, (source, bouts) in enumerate(recordings)
        ]
        assert report.write_timelines(pairs, model, tmp_path / "page.html") is None
        return visit(tmp_path / "page.html")

    return page_of


def rests_on(page, frame):
    assert_rests_on(page, frame, lambda row: round((row[9] - shade(0)) / 3))


def totals(page):
    return [" ".join(row.split()) for row in page.locator("#totals tbody tr").all_inner_texts()]


def test_a_click_plays_a_bout_from_its_first_frame_to_its_last(page_of, ramp):
    page = page_of((ramp, BOUTS))
    page.get_by_role("button", name="jump, 0:01.0 – 0:01.6").click()
    rests_on(page, 39)
    assert page.evaluate("video.played.start(0)") == pytest.approx(1, abs=0.01)
    expect(page.locator("#bout-title")).to_have_text("Bout 0:01.0 – 0:01.6")

    lane = page.locator("#totals tr", has_text="walk").locator(".lane")
    lane.click(position={"x": 0.6 * lane.bounding_box()["width"], "y": 5})
    rests_on(page, 74)


def test_a_stretch_keeps_the_times_of_its_file(page_of, ramp):
    page = page_of((Clip(ramp, 1, 2), BOUTS[1:3]))
    rests_on(page, 25)
    page.locator(".bout").last.click()
    rests_on(page, 49)


def test_free_playing_moves_through_the_bouts_but_not_under_the_editor(page_of, ramp):
    page = page_of((ramp, BOUTS))
    page.get_by_role("slider").fill("1.72")
    expect(page.locator("#label")).to_have_value("(no motion)")
    # In one step, or a slow machine would reach the next bout in between.
    page.evaluate("play.click(); document.getElementById('new-label').focus()")
    rests_on(page, 49)
    expect(page.locator("#label")).to_have_value("(no motion)")


def test_a_review_by_keyboard_alone_survives_a_reload(page_of, ramp):
    page = page_of((ramp, BOUTS))
    assert totals(page) == ["jump 0:00.6 20% 1", "walk 0:02.0 67% 2", "(no motion) 0:00.4 13% 1"]
    assert page.locator("#queue .certainty").all_inner_texts() == ["50%", "70%", "90%", "100%"]
    while not page.evaluate("document.activeElement.matches('.bout')"):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    rests_on(page, 24)
    page.keyboard.press("ArrowRight")
    rests_on(page, 39)
    expect(page.locator(".bout").nth(1)).to_be_focused()

    # The least certain, jump, becomes walk. The next is confirmed.
    for key in ["n", "l", "ArrowDown", "Escape", "n", "c"]:
        page.keyboard.press(key)
    page.reload()
    assert page.locator(".bout").all_inner_texts() == ["walk", "✓ walk", "(no motion)", "✓ walk"]
    assert totals(page) == ["walk 0:02.6 87% 2", "(no motion) 0:00.4 13% 1"]

    page.locator("#queue button").first.click()
    page.get_by_role("button", name="Reset").click()
    expect(page.locator(".bout").nth(1)).to_have_text("jump")


def test_the_review_list_spans_the_recordings(page_of, ramp):
    array = np.full((25, 16, 16), shade(60), np.uint8)
    page = page_of((ramp, BOUTS), (array, [Bout(0, 1, "jump", 0.1)]))
    page.locator("#queue button").first.click()
    rests_on(page, 60)
    expect(page.locator("#recording")).to_have_value("#2 take 1")
    expect(page.locator("#bout-facts")).to_contain_text("not a file")
    assert totals(page)[0] == "jump 0:01.0 100% 1 0:01.6"

    page.locator("#recording").select_option(index=0)
    rests_on(page, 0)


def test_two_hours_of_bouts_make_a_small_page_that_reaches_each(page_of):
    # One frame for every six seconds, whose level counts them in cycles.
    frames = shade(np.arange(1200) % 70).astype(np.uint8)[:, None, None] * np.ones(
        (16, 16), np.uint8
    )
    bouts = [
        Bout(1.5 * n, 1.5 * (n + 1), ["walk", "jump"][n % 2], 0.2 if n == 4601 else 0.9)
        for n in range(4800)
    ]
    page = page_of((Clip(frames, fps=1 / 6), bouts))
    assert totals(page) == ["jump 1:00:00.0 50% 2400", "walk 1:00:00.0 50% 2400"]
    page.keyboard.press("n")
    expect(page.locator(".bout[aria-current=true]")).to_have_accessible_name(
        "jump, 1:55:01.5 – 1:55:03.0, predicted"
    )
    rests_on(page, 1150 % 70)
    assert page.locator("*").count() < 400
    before = page.locator(".bout").count()
    page.get_by_role("button", name="Zoom out").click()
    assert page.locator(".bout").count() == pytest.approx(2 * before, abs=2)


def test_much_video_goes_beside_the_page(model, ramp, visit, tmp_path, monkeypatch):
    monkeypatch.setattr(timeline_page, "EMBEDDED_BYTES", 0)
    path = tmp_path / "day #1 100% é.html"
    folder = report.write_timelines([(ramp, Timeline("ramp", BOUTS))], model, path)
    (copy,) = folder.iterdir()
    assert sorted(tmp_path.rglob("*")) == [path, folder, copy]
    page = visit(path)
    page.locator(".bout").nth(2).click()
    expect(page.locator("#time")).to_have_text("0:02.0 / 0:03.0")

    copy.unlink()
    expect(visit(path).get_by_role("alert")).to_contain_text(folder.name)


def test_a_new_page_removes_only_the_old_pages_own_copies(model, ramp, tmp_path, monkeypatch):
    def write(source, seconds):
        before = set(folder.iterdir())
        pair = Clip(source, end=seconds), Timeline("", [Bout(0, seconds, "walk", 1)])
        report.write_timelines([pair], model, tmp_path / "page.html")
        return set(folder.iterdir()) - before

    (folder := tmp_path / "page.html.videos").mkdir()
    theirs = [folder / "1.webm", folder / "0123456789abcdef.webm"]
    for file in theirs:
        file.write_text("mine")
    monkeypatch.setattr(timeline_page, "EMBEDDED_BYTES", 0)
    (first,) = write(ramp, 1)
    (second,) = write(first, 0.4)
    assert set(folder.iterdir()) == {*theirs, first, second}  # The first is an input.
    monkeypatch.undo()
    write(ramp, 1)
    assert {file: file.read_text() for file in folder.iterdir()} == dict.fromkeys(theirs, "mine")


def test_two_tabs_keep_each_others_corrections(page_of, ramp):
    page = page_of((ramp, BOUTS))
    other = page.context.new_page()
    other.goto(page.url)
    page.keyboard.press("c")
    expect(other.locator(".bout").first).to_have_text("✓ walk")
    for key in "nc":
        other.keyboard.press(key)
    other.reload()
    assert other.locator(".bout").all_inner_texts() == ["✓ walk", "✓ jump", "(no motion)", "walk"]


def test_a_failure_leaves_the_old_page_and_the_input(model, ramp, tmp_path):
    path, timeline = tmp_path / "page.html", Timeline("ramp", BOUTS)
    path.write_text("old")
    with pytest.raises(LogcovError, match=r"gone\.avi"):
        report.write_timelines([(ramp, timeline), (tmp_path / "gone.avi", timeline)], model, path)
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]
    with pytest.raises(LogcovError, match="would overwrite an input"):
        report.write_timelines([(ramp, timeline)], model, ramp)


def test_a_timeline_shows_itself_in_a_notebook(visit, tmp_path):
    timeline = Timeline("<i>take</i>", [*BOUTS, Bout(3, 4, "<b>", 1), Bout(4, 5, 7, 1)])
    cell = f"<meta charset=utf-8><table id=other><td>x</table>{timeline._repr_html_()}"
    (tmp_path / "cell.html").write_text(cell, encoding="utf-8")
    page = visit(tmp_path / "cell.html")
    rows = [row.split() for row in page.locator(".logcov tbody tr").all_inner_texts()]
    assert [row[0] for row in rows] == ["7", "<b>", "jump", "walk", "(no"]
    assert rows[3] == ["walk", "0:02.0", "40%", "2"]
    lane, jump = (page.locator(part).nth(2).bounding_box() for part in (".lane", ".lane path"))
    assert (jump["x"] - lane["x"]) / lane["width"] == pytest.approx(1 / 5, abs=0.01)
    assert page.locator("b, i, script").count() == 0
    assert page.locator("#other").bounding_box()["width"] < 50  # The style stays in its cell.
    assert "No bouts" in Timeline("empty", [])._repr_html_()
