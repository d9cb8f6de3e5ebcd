"""`logcov label` in a real browser."""

from bisect import bisect_right

import numpy as np
import pytest
from playwright.sync_api import expect

from logcov.actors.regions import read_arenas, read_zones
from logcov.datasets import read_table
from numbered import number_in, write_numbered
from report.conftest import AT_REST, assert_rests_on, browser  # noqa: F401

MARKUP = '<img src=x onerror="alert(1)">'


@pytest.fixture
def visit(browser):  # noqa: F811
    """A script error, a dialog, a breach of the page's policy or an outside request fails."""
    context, faults = browser.new_context(viewport={"width": 1280, "height": 900}), []
    context.on("weberror", faults.append)
    context.on("dialog", lambda dialog: (faults.append(dialog), dialog.dismiss()))
    context.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    local = ("http://127.0.0.1:", "blob:", "data:")
    context.on("request", lambda request: request.url.startswith(local) or faults.append(request))

    def visit(app):
        page = context.new_page()
        page.goto(app.server.address(once=True))
        expect(page.locator("#saved")).to_contain_text("are saved")
        return page

    yield visit
    context.close()
    assert faults == []


def at_rest(page):
    page.wait_for_function(f"() => {AT_REST}")


def drag(page, where, start, end):
    box = page.locator(where).bounding_box()
    for (across, down), then in (start, page.mouse.down), (end, page.mouse.up):
        page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"], steps=2)
        then()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def name(page, label):
    press(page, "t")
    page.keyboard.type(label)
    press(page, "Enter")


def saved(page, app):
    expect(page.locator("#saved")).to_contain_text("are saved")
    return sorted((row.start, row.end, row.label) for row in read_table(app.labels))


def test_a_sitting_from_nothing_to_a_model(serve, visit, day):
    page = visit(app := serve(day, indexed=True))
    expect(page.locator(".guess").first).to_contain_text("kind")
    for start, end, label in [(0.22, 1.82, "walk"), (2.42, 3.82, MARKUP)]:
        drag(page, "#ribbon", (start / 11.2, 0.2), (end / 11.2, 0.2))
        expect(page.locator("#bout-title")).to_contain_text(f"{start:.1f} –")
        name(page, label)
    expect(page.locator(".guess").last).to_have_text("walk")
    assert saved(page, app) == [(0.2, 1.8, "walk"), (2.4, 3.8, MARKUP)]
    assert page.locator("img").count() == 0

    # The other jump is found, and its guess is accepted.
    press(page, "f")
    expect(page.locator("#tab-like")).to_have_attribute("aria-current", "true")
    press(page, "n", "c")
    start, end, label = saved(page, app)[-1]
    assert label == MARKUP and 7.2 < (start + end) / 2 < 9.2
    expect(page.locator("#labels li", has_text=MARKUP)).to_contain_text("2 marks100%")

    page.click("#tab-next")
    press(page, "n")
    assert not page.locator("#bout-facts").inner_text().startswith("You marked")
    page.click("#tab-kinds")
    page.locator("#queue li").filter(has_not_text="✓").first.get_by_text("Name").click()
    page.fill("#answer", "wave")
    press(page, "Enter")
    expect(page.locator("#labels li")).to_have_count(3)
    page.get_by_role("button", name="Save model").click()
    expect(page.locator("#product")).to_contain_text("labels.logcov: 4 clips in 3 classes")


def test_every_edit_reaches_the_file_and_the_other_tab(serve, visit, day):
    page, other = visit(app := serve(day)), visit(app)

    def go(time):
        page.get_by_role("slider").fill(str(time))
        at_rest(page)

    go(1), press(page, "i"), go(4), name(page, "walk")
    go(2), press(page, "s"), name(page, "jump")
    assert saved(page, app) == [(1, 2, "walk"), (2, 4, "jump")]
    drag(page, "#ribbon", (2 / 11.2, 0.2), (3.02 / 11.2, 0.2))
    expect(page.locator("#bout-title")).to_have_text("Bout 0:03.0 – 0:04.0")
    assert saved(page, app) == [(1, 3, "walk"), (3, 4, "jump")]
    go(1.4), press(page, "m")
    assert saved(page, app) == [(1, 4, "walk")]
    press(page, "Delete")
    assert saved(page, app) == []
    press(page, "z", "z", "z", "y")
    assert saved(page, app) == [(1, 3, "walk"), (3, 4, "jump")]
    go(6), press(page, "i"), go(7), press(page, "o", "2")
    page.get_by_role("button", name="Rename jump").click()
    page.fill("#answer", "WALK")
    press(page, "Enter")
    expect(page.locator("#labels li")).to_have_count(1)
    assert saved(page, app) == [(1, 3, "walk"), (3, 4, "walk"), (6, 7, "walk")]
    expect(other.locator(".mark")).to_have_text(["✓ walk"] * 3)

    # An undo must not bring back what a spreadsheet has changed since.
    app.labels.write_text(app.labels.read_text().replace("walk,6", "run,6"))
    press(page, "z")
    expect(page.locator("#message")).to_contain_text("changed")
    expect(page.locator(".mark")).to_have_text(["✓ walk", "✓ walk", "✓ run"])


def test_a_click_counts_though_news_comes_while_the_button_is_down(serve, visit, day):
    app = serve(day)
    app.change(add=[(0, 2, "walk")]).raise_for_status()
    page = visit(app)
    page.get_by_role("button", name="Rename walk").hover()
    page.mouse.down()
    app.change(add=[(2, 4, "walk")]).raise_for_status()
    expect(page.locator(".mark")).to_have_count(2)
    page.mouse.up()
    expect(page.locator("#asked")).to_contain_text("Rename “walk”")
    expect(page.locator("#labels li")).to_contain_text("2 marks")


def test_the_frame_on_show_is_the_one_that_logcov_means(serve, visit, tmp_path):
    times = np.cumsum([0, *([0.021, 0.05, 0.033] * 40), 5, *([0.04] * 60)])
    write_numbered(tmp_path / "uneven.mkv", times)
    page = visit(serve(tmp_path / "uneven.mkv"))

    for time in (10.2, 2.4, 0.04, 6):
        page.get_by_role("slider").fill(str(time))
        assert_rests_on(page, bisect_right(times, time + 1e-9) - 1, number_in)
    for key, frame in zip("..,,,", [121, 122, 121, 120, 119], strict=True):
        press(page, key)
        assert_rests_on(page, frame, number_in)

    # At full speed, across several pieces, a bout plays to its last frame and no further.
    press(page, "i")
    page.get_by_role("slider").fill("10.2")
    at_rest(page)
    press(page, "o", ">", ">", ">", "p")
    assert_rests_on(page, bisect_right(times, 10.2 + 1e-9) - 2, number_in)
    assert page.evaluate("video.playbackRate") == 8


def test_drawn_arenas_become_actors_with_the_view_zoomed_to_each(serve, visit, day, tmp_path):
    page = visit(app := serve(day))
    whole = page.locator("#picture").bounding_box()["width"]
    page.get_by_role("button", name="Arenas and zones").click()
    for count, (kind, left, text) in enumerate(
        [("arena", 0, "a"), ("arena", 0.5, "b"), ("zone", 0.25, "nest")]
    ):
        page.get_by_role("radio", name=kind).check()
        drag(page, "#canvas", (left + 0.05, 0.1), (left + 0.45, 0.6))
        page.fill("#answer", text)
        press(page, "Enter")
        expect(page.locator("#shapes li")).to_have_count(count + 1)
    assert read_arenas(tmp_path / "labels.arenas.csv") == {
        "a": (8, 12, 64, 60),
        "b": (88, 12, 64, 60),
    }
    assert list(read_zones(tmp_path / "labels.zones.csv")) == ["nest"]

    page.click("#use-arenas")
    page.locator("#actors button", has_text="b").click()
    at_rest(page)
    assert page.locator("#picture").bounding_box()["width"] == pytest.approx(2 * whole, abs=1)
    name(page, "walk")
    saved(page, app)
    assert [(row.actor, row.crop) for row in read_table(app.labels)] == [("b", (88, 12, 64, 60))]
