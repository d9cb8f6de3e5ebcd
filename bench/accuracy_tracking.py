"""Tracking with default settings, on real lab footage and on people pasted into one scene."""

import csv
import warnings

from harness import DATA, Figure, report  # isort: skip

import motmetrics
import numpy as np

from logcov.actors.tracking import track

LAB = DATA / "lab"


def centres(boxes: np.ndarray) -> np.ndarray:
    return boxes[..., :2] + boxes[..., 2:] / 2


def columns(name: str, *keys: str, **only: str) -> np.ndarray:
    with (LAB / name).open() as file:
        rows = [row for row in csv.DictReader(file) if only.items() <= row.items()]
    return np.array([[float(row[key]) for key in keys] for row in rows])


def flies() -> list[Figure]:
    tracks = track(LAB / "flies.mp4")
    truth = np.full((3000, 2, 2), np.nan)
    for i, actor in enumerate(("male", "female")):
        given = columns("flies_tracks.csv", "time", "x", "y", "width", "height", actor=actor)
        truth[np.rint(given[:, 0] * 25).astype(int), i] = centres(given[:, 1:])
    matches = motmetrics.MOTAccumulator(auto_id=True)
    for theirs, ours in zip(truth, centres(tracks.at(np.arange(3000) / 25).boxes), strict=True):
        there, here = (np.flatnonzero(np.isfinite(each[:, 0])) for each in (theirs, ours))
        distances = motmetrics.distances.norm2squared_matrix(theirs[there], ours[here], 40**2)
        matches.update(there, here, distances)
    idf1 = motmetrics.metrics.create().compute(matches, metrics=["idf1"])["idf1"].item()
    return [Figure("Two flies: IDF1 against SLEAP's tracks", f"{idf1:.3f}", "0.98", idf1 >= 0.98)]


def near_tracktor(boxes: np.ndarray, given: np.ndarray) -> float:
    return float(np.mean(np.linalg.norm(centres(boxes) - given[:, 1:], axis=1) <= 15))


def mouse() -> list[Figure]:
    given = columns("mouse_positions.csv", "frame", "pos_x", "pos_y")
    share = near_tracktor(track(LAB / "mouse.mp4").boxes("1", (given[:, 0] - 1) / 30), given)
    check = "A mouse: frames within 15 pixels of Tracktor's position"
    return [Figure(check, f"{share:.1%}", "97%", share >= 0.97)]


def tubes() -> list[Figure]:
    tracks = track(LAB / "tubes.mp4", arenas="10x2", crop=(40, 140, 1160, 650))
    boxes = tracks.at(np.arange(1200) / 20).boxes
    right = 0
    for name, along in zip(tracks.actors, centres(boxes)[..., 0].T, strict=True):
        along = along[np.isfinite(along)]
        travels = len(along) > 0 and np.ptp(along) > 25  # a fly's length
        right += len(along) > 0 and travels == (name not in ("5", "8", "13"))
    boxed = np.isfinite(boxes[..., 0]).mean()
    return [
        Figure("Flies in tubes: which travel", f"{right} of 20", "20 of 20", right == 20),
        Figure("Flies in tubes: frames in which a fly has a box", f"{boxed:.1%}"),
    ]


def fish() -> list[Figure]:
    tracks = track(LAB / "fish.avi")
    count = len(tracks.actors)
    share = np.isfinite(tracks.at(np.arange(501) / 28.07).boxes).all(axis=(1, 2)).mean()
    return [
        Figure("Zebrafish: the number worked out", str(count), "8", count == 8),
        Figure("Zebrafish: frames with all of them", f"{share:.1%}", "95%", share >= 0.95),
    ]


def spiders() -> list[Figure]:
    tracks, figures = track(LAB / "spiders.mp4"), []
    for actor, theirs, size in (("1", "A", "large"), (tracks.actors[-1], "B", "tiny")):
        given = columns("spiders_positions.csv", "frame", "pos_x", "pos_y", id=theirs)
        boxes = tracks.boxes(actor, (given[:, 0] - 1) / 60)
        offsets = given[:, 1:] - boxes[:, :2]
        share = ((offsets >= 0) & (offsets <= boxes[:, 2:])).all(axis=1).mean()
        figures.append(
            Figure(f"The {size} spider: boxes that hold Tracktor's position", f"{share:.1%}")
        )
    return [Figure("Spiders: the number worked out", f"{len(tracks.actors)} (of 2)"), *figures]


def figures() -> list[Figure]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*may have been taken for each other")
        return [figure for each in (flies, mouse, tubes, fish, spiders) for figure in each()]


if __name__ == "__main__":
    report({"Tracking": figures})
