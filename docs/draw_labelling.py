"""Make labelling.png from the synthetic demo: `python docs/draw_labelling.py`."""

import io
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import expect, sync_playwright

LOGCOV = [sys.executable, "-m", "logcov"]
MARKS = """video,label,start,end
unlabelled/day1.mp4,walk,0,4
unlabelled/day1.mp4,wave,4,7
unlabelled/day1.mp4,jump,7,10
unlabelled/day2.mp4,jump,0,3
unlabelled/day2.mp4,wave,3,7
unlabelled/day2.mp4,walk,7,12
"""

expect.set_options(timeout=120_000)
with TemporaryDirectory() as folder, sync_playwright() as playwright:
    subprocess.run([*LOGCOV, "demo", "--keep", folder], check=True)
    Path(folder, "labels.csv").write_text(MARKS)
    command = "label unlabelled/day1.mp4 unlabelled/day2.mp4 --labels labels.csv --no-browser"
    with subprocess.Popen(
        [*LOGCOV, *command.split()], cwd=folder, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1200, "height": 640})
            page.goto(server.stdout.readline())
            expect(page.locator(".guess").first).to_have_text("walk")
            expect(page.locator("#progress")).to_be_hidden()
            expect(page.locator("#queue .name", has_text="not marked")).to_have_count(0)
            page.get_by_role("slider").fill("20.6")
            page.get_by_role("slider").blur()
            page.wait_for_timeout(3000)
            picture = Image.open(io.BytesIO(page.screenshot(full_page=True))).convert("RGB")
            # A palette makes the file a third of the size.
            picture = picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1)
            picture.save(Path(__file__).with_name("labelling.png"), optimize=True)
        finally:
            server.terminate()
