import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from logcov.demo import draw_clip
from logcov.learning.model import Model
from logcov.segments.settings import Settings


@pytest.fixture(scope="module")  # Playwright holds the thread's event loop while it runs.
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        installed = map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])
        path = next(filter(None, installed), playwright.chromium.executable_path)
        if not Path(path).exists():
            reason = "no Chromium: put one on PATH, or run `playwright install chromium`"
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
        with closing(playwright.chromium.launch(executable_path=path)) as chromium:
            yield chromium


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
