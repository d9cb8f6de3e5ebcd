"""The synthetic files on which `logcov demo` and the manual's examples run."""

from collections.abc import Callable
from itertools import accumulate, product
from pathlib import Path

from logcov.base.errors import LogcovError
from logcov.datasets.drawing import ACTIONS, draw_recording
from logcov.video import write_video

PEOPLE = 4
NEW_ACTION = "wave-left"
SCRIPT = (("walk", 3), ("wave-right", 3), ("still", 2), ("jump", 3))
_FPS = 25


def write_set(folder: Path, progress: Callable[[int, int], None]) -> None:
    """Write clips/, clips.csv and, of one more person, new.mp4, recording.mp4 and truth.csv."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise LogcovError(f"{folder}: is in use. Name a new or empty folder")
    table = ["video,label,group"]
    for done, (action, seed) in enumerate(product(ACTIONS, range(PEOPLE))):
        progress(done, len(ACTIONS) * PEOPLE)
        person = f"person{seed + 1}"
        clip = f"clips/{action}/{person}.mp4"
        (folder / clip).parent.mkdir(parents=True, exist_ok=True)
        write_video(folder / clip, draw_recording([(action, 2)], seed), _FPS)
        table.append(f"{clip},{action},{person}")
    (folder / "clips.csv").write_text("\n".join(table) + "\n")

    write_video(folder / "new.mp4", draw_recording([(NEW_ACTION, 2)], PEOPLE), _FPS)
    write_video(folder / "recording.mp4", draw_recording(SCRIPT, PEOPLE), _FPS)
    ends = accumulate(seconds for _, seconds in SCRIPT)
    truth = [
        f"recording.mp4,{action},person{PEOPLE + 1},{end - seconds},{end}\n"
        for (action, seconds), end in zip(SCRIPT, ends, strict=True)
        if action != "still"
    ]
    (folder / "truth.csv").write_text("video,label,group,start,end\n" + "".join(truth))
