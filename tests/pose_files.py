"""A drawn animal's poses, written as each program writes them."""

import h5py
import numpy as np

FRAMES, WIDTH, HEIGHT = 100, 320, 240
VIDEO = np.broadcast_to(np.zeros((HEIGHT, WIDTH), np.uint8), (FRAMES, HEIGHT, WIDTH))
TIMES = np.arange(FRAMES) / 25
MOUSE = {"snout": 20, "leftear": 12 - 5j, "rightear": 12 + 5j, "bodyCentre": 0, "tail_base": -20}
"""Its body is an ellipse of 40 by 16 pixels, which faces along x."""


def walk(skeleton=MOUSE, y=80, frames=FRAMES):
    """Return the centres, the headings and (frames, parts, 3) x, y and score of a turning walk."""
    steps = np.arange(frames)
    centres, headings = 60 + 2 * (steps % 100) + 1j * y, np.linspace(-3, 3, frames)
    points = centres[:, None] + np.exp(1j * headings)[:, None] * list(skeleton.values())
    return centres, headings, np.stack([points.real, points.imag, np.full(points.shape, 0.95)], -1)


def _write(path, rows):
    cells = (["" if cell != cell else str(cell) for cell in row] for row in rows)
    path.write_text("".join(",".join(row) + "\n" for row in cells), encoding="utf-8")
    return path


def deeplabcut(path, actors, parts=MOUSE):
    columns = [(a, p, c) for a in actors for p in parts for c in ("x", "y", "likelihood")]
    owners, names, coords = zip(*columns, strict=True)
    rows = [
        ["scorer", *["DLC_resnet50"] * len(columns)],
        ["bodyparts", *names],
        ["coords", *coords],
    ]
    if list(actors) != ["1"]:
        rows.insert(1, ["individuals", *owners])
    table = np.hstack([points.reshape(len(points), -1) for points in actors.values()]).round(4)
    return _write(path, rows + [[i, *row] for i, row in enumerate(table)])


def sleap_csv(path, actors, parts=MOUSE):
    header = [f"{part}.{coord}" for part in parts for coord in ("x", "y", "score")]
    rows = [
        [name * (list(actors) != ["1"]), frame, 0.9, *pose.ravel().round(4)]
        for name, points in actors.items()
        for frame, pose in enumerate(points)
        if np.isfinite(pose[:, 0]).any()
    ]
    rows.sort(key=lambda row: row[1])
    return _write(path, [["track", "frame_idx", "instance.score", *header], *rows])


def sleap_hdf5(path, actors, parts=MOUSE):
    table = np.stack(list(actors.values())).transpose(0, 3, 2, 1)
    with h5py.File(path, "w") as file:
        file["track_names"] = [] if list(actors) == ["1"] else np.char.encode(list(actors), "utf-8")
        file["node_names"] = np.char.encode(list(parts), "utf-8")
        file.create_dataset("tracks", data=table[:, :2], compression="gzip")
        file["point_scores"] = table[:, 2]
    return path


WRITERS = (deeplabcut, sleap_csv, sleap_hdf5)
