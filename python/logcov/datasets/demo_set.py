"""The synthetic files on which `logcov demo` and the manual's examples run."""

from collections.abc import Callable
from itertools import accumulate, product
from pathlib import Path

from logcov.actors.tracking import track
from logcov.base.errors import LogcovError
from logcov.datasets.drawing import ACTIONS, draw_recording
from logcov.datasets.drawing_above import draw_dish
from logcov.video import write_video

PEOPLE = 4
NEW_ACTION = "wave-left"
SCRIPT = (("walk", 3), ("wave-right", 3), ("still", 2), ("jump", 3))
UNLABELLED = {  # Each is a person of their own.
    "day1.mp4": (("walk", 4), ("wave-right", 3), ("jump", 3), ("still", 2), ("wave-left", 3)) * 2,
    "day2.mp4": (("jump", 3), ("wave-left", 4), ("walk", 5), ("wave-right", 3)) * 2,
}
DISH = {  # By the names that tracking gives, from left to right.
    "1": (("walk", 3), ("flutter", 2)) * 3,
    "2": (("flutter", 2), ("walk", 3)) * 3,
}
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


def write_extras(folder: Path) -> None:
    """Write unlabelled/, and dish.mp4 with its tracks and its table of clips."""
    (folder / "unlabelled").mkdir()
    for seed, (name, script) in enumerate(UNLABELLED.items(), PEOPLE + 1):
        write_video(folder / "unlabelled" / name, draw_recording(script, seed), _FPS)
    write_video(folder / "dish.mp4", draw_dish(DISH), _FPS)
    track(folder / "dish.mp4", len(DISH), n_jobs=1).save(folder / "dish_tracks.csv")
    table = ["video,actor,tracks,label,group,start,end"]
    for fly, script in DISH.items():
        for (action, seconds), end in zip(script, accumulate(s for _, s in script), strict=True):
            table.append(f"dish.mp4,{fly},dish_tracks.csv,{action},fly{fly},{end - seconds},{end}")
    (folder / "dish.csv").write_text("\n".join(table) + "\n")
