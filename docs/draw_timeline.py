"""Make timeline.png from synthetic clips: `python docs/draw_timeline.py`."""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from logcov.datasets.demo_set import PEOPLE
from logcov.demo import draw_recording
from logcov.video import write_video

SCRIPT = [
    ("walk", 4),
    ("wave-right", 3),
    ("sit-down", 2),
    ("stand-up", 2),
    ("jump", 4),
    ("still", 3),
    ("walk", 3),
    ("wave-right", 3),
]


def logcov(folder: str, command: str) -> None:
    subprocess.run([sys.executable, "-m", "logcov", *command.split()], cwd=folder, check=True)


with TemporaryDirectory() as folder, sync_playwright() as playwright:
    logcov(folder, "demo --keep demo")
    # A figure that the demo's model has not seen.
    write_video(Path(folder, "synthetic.mp4"), draw_recording(SCRIPT, seed=PEOPLE), 25)
    logcov(folder, "timeline demo/model.logcov synthetic.mp4 --report page.html")

    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1200, "height": 640})
    page.goto(Path(folder, "page.html").as_uri())
    page.get_by_role("slider").fill("5")
    page.keyboard.press("c")
    page.get_by_role("slider").fill("12.4")
    page.wait_for_function("video.currentTime > 12 && !video.seeking")
    page.get_by_role("slider").blur()
    page.screenshot(path=Path(__file__).with_name("timeline.png"), full_page=True)
