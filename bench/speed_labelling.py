"""From a key press that makes a mark to the new timeline on the screen, in `logcov label`."""

import re
import shutil
import statistics
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import Figure, report  # isort: skip

import av
from playwright.sync_api import expect, sync_playwright

from logcov.demo import draw_recording
from logcov.video import write_video

ACTIONS = ["walk", "jump", "wave-left", "wave-right", "sit-down"]
BOUT, ROUND, HOUR, MARKS, TRIALS = 3, 120, 3600, 200, 9

# The clock stops two animation frames after the new guesses arrive, when they have been painted.
TIMED_PRESS = """(digit) => new Promise((resolve) => {
    const began = performance.now();
    new PerformanceObserver((list, observer) => {
        const entries = list.getEntries().filter((each) => each.name.includes("/guesses"));
        if (!entries.some((each) => each.startTime > began)) return;
        observer.disconnect();
        const stop = () => resolve(performance.now() - began);
        requestAnimationFrame(() => requestAnimationFrame(stop));
    }).observe({ type: "resource" });
    const key = { key: digit, code: `Digit${digit}`, bubbles: true };
    document.body.dispatchEvent(new KeyboardEvent("keydown", key));
})"""


def write_recording(folder: Path, seconds: int) -> None:
    """Draw two minutes, and repeat their packets, which is far quicker than drawing an hour."""
    script = [(ACTIONS[n % len(ACTIONS)], BOUT) for n in range(ROUND // BOUT)]
    write_video(part := folder / "part.mp4", draw_recording(script, size=(96, 72)), 25)
    with av.open(folder / "hour.mp4", "w") as output:
        for start in range(0, seconds, ROUND):
            with av.open(part) as source:
                if not start:
                    stream = output.add_stream_from_template(source.streams.video[0])
                for packet in (packet for packet in source.demux() if packet.size):
                    shift = round(start / packet.time_base)
                    packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                    packet.stream = stream
                    output.mux(packet)


def delays(folder: Path) -> list[float]:
    write_recording(folder, HOUR)
    bouts = range(0, HOUR // BOUT, HOUR // BOUT // MARKS)
    rows = [f"hour.mp4,{ACTIONS[n % len(ACTIONS)]},{n * BOUT},{(n + 1) * BOUT}" for n in bouts]
    (folder / "labels.csv").write_text("\n".join(["video,label,start,end", *rows]))
    command = [sys.executable, "-m", "logcov", "label", "hour.mp4", "--labels", "labels.csv"]
    with (
        sync_playwright() as playwright,
        subprocess.Popen(
            [*command, "--no-browser"], cwd=folder, stdout=subprocess.PIPE, text=True
        ) as server,
    ):
        try:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(server.stdout.readline())
            expect(page.locator(".mark").first).to_be_visible(timeout=60_000)
            expect(page.locator("#progress")).to_be_hidden(timeout=1_200_000)
            found = []
            for trial in range(TRIALS):
                bout = 6 * trial + 2  # between two marks
                page.get_by_role("slider").fill(str(bout * BOUT + 1))
                page.wait_for_timeout(3000)
                found.append(page.evaluate(TIMED_PRESS, str(bout % len(ACTIONS) + 1)) / 1000)
            expect(page.locator("#message")).to_be_empty()
            expect(page.locator("#saved")).to_contain_text("are saved")
            expect(page.locator(".guess").first).to_have_text(re.compile("|".join(ACTIONS)))
            assert (folder / "labels.csv").read_text().count("hour.mp4") == MARKS + TRIALS
            return found
        finally:
            server.terminate()


def figures() -> list[Figure]:
    with TemporaryDirectory() as folder:
        seconds = delays(Path(folder))
    usual, worst = statistics.median(seconds), max(seconds)
    check = f"From a mark to the new timeline on the screen, with an hour indexed and {MARKS} marks"
    return [Figure(check, f"{usual:.2f} s (slowest of {TRIALS}: {worst:.2f} s)", "1 s", usual <= 1)]


if __name__ == "__main__":
    report({"Labelling": figures})
