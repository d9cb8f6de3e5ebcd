"""Tracking and a timeline for each actor on one core: against bare decoding, and as they grow."""

import tempfile
import warnings
from functools import cache, partial
from pathlib import Path

from harness import DATA, Figure, best_time, decode, race, report  # isort: skip

import av
import cv2
import numpy as np

from logcov import Clip, Settings
from logcov.bouts.recording import actor_timelines
from logcov.datasets import read_dataset
from logcov.learning.model import Model
from speed_timelines import growth

LAB = DATA / "lab"
TUBES = Clip(LAB / "tubes.mp4", crop=(40, 140, 1160, 650))
JOBS = [
    ("Two flies", Clip(LAB / "flies.mp4"), {"actors": 2}, 1.5),
    ("20 tubes", TUBES, {"arenas": "10x2"}, 2),
    ("20 tubes, with their tracks", TUBES, {"arenas": "10x2", "tracked": True}, 2),
]
CELL, LAP = 64, 100
"""Pixels of floor for each drawn animal, and the frames in which it walks once round them."""


@cache
def trained() -> Model:
    data = read_dataset(LAB / "flies_labels.csv")
    return Model.train(data.clips, data.labels, data.groups, Settings(view="top"), skip_short=True)


def timelines(model: Model, source: object, **who: object) -> list:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return actor_timelines(model, source, n_jobs=1, **who)


def frames_covered(source: Clip, who: dict) -> int:
    (count,) = {round(t.fps * t.bouts[-1].end) for t in timelines(trained(), source, **who)}
    return count


def against_decoding() -> list[Figure]:
    figures = []
    trained()
    for work, clip, who, most in JOBS:
        ours, theirs = partial(frames_covered, clip, who), partial(decode, clip.source)
        result = race(work, "bare decoding", ours, theirs, int.__eq__, rounds=2)
        ratio = result.ours / result.theirs
        measured = f"{ratio:.2f} times as long as {result.peer}"
        figures.append(Figure(work, measured, f"at most {most}", ratio <= most))
    return figures


def crowd(rows: int, columns: int) -> np.ndarray:
    """One lap of so many animals, in one view."""
    frames = np.full((LAP, rows * CELL, columns * CELL), 200, np.uint8)
    for step, row, column in np.ndindex(LAP, rows, columns):
        angle = 2 * np.pi * step / LAP + row + 2 * column
        x, y = CELL * (column + 0.5 + np.cos(angle) / 4), CELL * (row + 0.5 + np.sin(angle) / 4)
        cv2.ellipse(frames[step], ((x, y), (8, 20), np.degrees(angle)), 40, -1, cv2.LINE_AA)
    return frames


def more_actors() -> list[Figure]:
    figures, shapes = [], ((2, 5), (10, 10))
    views = [crowd(*shape) for shape in shapes]
    for kind, choices in (("actors", (10, 100)), ("arenas", ("2x5", "10x10"))):
        few, many = (
            best_time(partial(timelines, trained(), view, **{kind: choice}))
            for view, choice in zip(views, choices, strict=True)
        )
        check, measured = f"Time for 100 {kind} against 10", f"{many / few:.1f} times"
        figures.append(Figure(check, measured, "at most 12", many <= 12 * few))
    return figures


def more_minutes() -> list[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        with av.open(lap := Path(folder, "lap.mp4"), "w") as file:
            stream = file.add_stream("libx264", 25, {"g": "13"}, width=2 * CELL, height=CELL)
            for frame in crowd(1, 2):
                file.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "gray")))
            file.mux(stream.encode())
        return growth(trained(), lap, "two drawn animals", 1, actors=2)


def figures() -> list[Figure]:
    return against_decoding() + more_actors() + more_minutes()


if __name__ == "__main__":
    report({"Actors": figures})
