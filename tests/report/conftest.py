import os
import shutil
import time
from contextlib import closing
from pathlib import Path

import pytest

from logcov.demo import draw_clip
from logcov.learning.model import Model
from logcov.segments.settings import Settings


@pytest.fixture(scope="module")  # Playwright holds the thread's event loop while it runs.
def browser():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)  # as long as Playwright's other waits
    with sync_playwright() as playwright:
        installed = map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])
        path = next(filter(None, installed), playwright.chromium.executable_path)
        if not Path(path).exists():
            reason = "no Chromium: put one on PATH, or run `playwright install chromium`"
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
        with closing(playwright.chromium.launch(executable_path=path)) as chromium:
            yield chromium


AT_REST = """window.video?.paused && !video.seeking && video.readyState > 1
    && play.textContent == "Play" && !document.querySelector(".waiting")"""
_ROW_AT_REST = f"""() => {{
    if (!({AT_REST})) return null;
    const canvas = document.createElement("canvas").getContext("2d");
    canvas.drawImage(video, 0, 0);
    return [...canvas.getImageData(0, 8, 64, 1).data].filter((_, i) => i % 4 == 1);
}}"""


def assert_rests_on(page, frame, number_in):
    """Wait for the player to stop at a frame, whose number is read from a row of its levels.

    Chromium ends a seek on one thread, and hands over the picture on another, a little later.
    """
    deadline, shown = time.monotonic() + 30, None
    while shown != frame and time.monotonic() < deadline:
        page.wait_for_timeout(20)
        shown = (row := page.evaluate(_ROW_AT_REST)) and number_in(row)
    assert shown == frame


@pytest.fixture
def visit(browser):
    """Open a page offline. A script error, a dialog or a network request fails the test."""
    context = browser.new_context(offline=True, viewport={"width": 1280, "height": 900})
    page, faults = context.new_page(), []
    page.on("pageerror", faults.append)
    page.on("dialog", lambda dialog: (faults.append(dialog), dialog.dismiss()))
    local = ("file:", "blob:", "data:")
    page.on("request", lambda request: request.url.startswith(local) or faults.append(request))

    def visit(path):
        page.goto(path.as_uri())
        return page

    yield visit
    context.close()
    assert faults == []


@pytest.fixture(scope="session")
def model():
    """Knows "jump", "walk" and "wave-left" in footage."""
    actions = ["jump", "walk", "wave-left"] * 2
    clips = [draw_clip(action, index // 3, seconds=1.2) for index, action in enumerate(actions)]
    return Model.train(clips, actions, None, Settings(), n_jobs=1)
