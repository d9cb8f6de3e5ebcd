"""Still classes, in recordings made from Weizmann frames. The person is always held out."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from harness import DATA, Figure, report  # isort: skip

import baseline
import cv2
import numpy as np

from accuracy_actors import each_frame
from accuracy_timelines import held_out, weizmann
from logcov import NO_MOTION, Clip, Settings
from logcov.bouts.recording import timeline
from logcov.learning.model import Model

STATES = "standing", "bent", "moving", NO_MOTION
WAYS = "cut together", "pasted"
HELD_FRAMES, NOISE = 75, 3
SHIFT, DIMMING = 4, 0.85


class Recording(NamedTuple):
    person: str
    frames: np.ndarray
    bouts: list[tuple[float, float, str]]

    @property
    def truth(self) -> np.ndarray:
        return np.concatenate([[label] * round(25 * (b - a)) for a, b, label in self.bouts])


@cache
def footage() -> dict[tuple[str, str], tuple[np.ndarray, np.ndarray]]:
    """Return the frames and the masks of each person's actions."""
    masks = {(person, label): each != 0 for each, label, person in baseline.weizmann_masks()}
    return {
        (person, label): (frames[: len(masks[person, label])], masks[person, label][: len(frames)])
        for frames, label, person in weizmann("footage")
    }


def people() -> list[str]:
    return sorted({person for person, _ in footage()})


def deepest(masks: np.ndarray) -> int:
    return int(masks.any(axis=2).argmax(axis=1).argmax())


@cache
def parts(person: str, way: str) -> dict[str, np.ndarray]:
    """Return the frames of each state. Cut together, each keeps the scene of its own clip."""
    (bend, bend_masks), (walk, walk_masks) = footage()[person, "bend"], footage()[person, "walk"]
    empty = np.median(walk, axis=0).astype(np.uint8)
    lowest = deepest(bend_masks)
    if way == "pasted":
        bend, walk = np.where(bend_masks, bend, empty), np.where(walk_masks, walk, empty)
    standing, bent, nobody = ([each] * HELD_FRAMES for each in (bend[0], bend[lowest], empty))
    return dict(zip(STATES, map(np.array, (standing, bent, walk, nobody)), strict=True))


def filmed(frames: np.ndarray, random: np.random.Generator, changed: bool = False) -> np.ndarray:
    """Add sensor noise. A changed view is also shifted and darker."""
    if changed:
        margins = (0, 0), (SHIFT, 0), (SHIFT, 0)
        frames = np.pad(frames, margins, "edge")[:, :-SHIFT, :-SHIFT] * np.float32(DIMMING)
    noisy = frames + NOISE * random.standard_normal(frames.shape, np.float32)
    return np.rint(noisy).clip(0, 255).astype(np.uint8)


def recordings(way: str, seed: int, changed: bool = False) -> Iterator[Recording]:
    """Yield one for each person, with each state twice, in a shuffled order."""
    random = np.random.default_rng(seed)
    for person in people():
        order = random.permutation(STATES).tolist()
        order += [order[i] for i in (1, 0, 3, 2)]
        frames = [parts(person, way)[state] for state in order]
        edges = (np.cumsum([0, *map(len, frames)]) / 25).tolist()
        bouts = list(zip(edges[:-1], edges[1:], order, strict=True))
        yield Recording(person, filmed(np.concatenate(frames), random, changed), bouts)


def examples(way: str, stretches: bool) -> list[tuple[np.ndarray | Clip, str, str]]:
    """Return (source, label, person): stretches of recordings, or clips of their own."""
    if stretches:
        return [
            (Clip(each.frames, start=start, end=end), label, each.person)
            for each in recordings(way, seed=0)
            for start, end, label in each.bouts
            if label != NO_MOTION
        ]
    random = np.random.default_rng(0)
    return [(filmed(parts(p, way)[s], random), s, p) for p in people() for s in STATES[:3]]


def staged(person: str, state: str, scene: np.ndarray, light_coat: bool) -> np.ndarray:
    """Paste a person's state on a scene, in their own clothes or in the negative of them."""
    frames, masks = footage()[person, "walk" if state == "moving" else "bend"]
    if state != "moving":
        rows = [deepest(masks) if state == "bent" else 0] * 25
        frames, masks = frames[rows], masks[rows]
    return np.where(masks, 255 - frames // 2 if light_coat else frames, scene)


def swapped() -> list[Figure]:
    """Each class has its own scene, or its own coat, and the test gives it another class's."""
    wall = parts(people()[0], "pasted")[NO_MOTION][0]
    grass = baseline.grey_frames(DATA / "kth/videos/running/person01_running_d1_uncomp.mp4")[0]
    scenes = [wall, cv2.resize(grass, wall.shape[::-1]), np.full_like(wall, 170)]
    random, found = np.random.default_rng(0), []
    for what, sets in (
        ("scene", [(scene, False) for scene in scenes]),
        ("coat", [(wall, light) for light in (False, True, False)]),
    ):
        taught, shown = (
            [
                (filmed(staged(person, state, *sets[(k + turn) % 3]), random), state, person)
                for person in people()
                for k, state in enumerate(STATES[:3])
            ]
            for turn in (0, 1)
        )
        model = Model.train(*zip(*taught, strict=True), Settings())
        right = sum(held_out(model, who).predict(clip).label == state for clip, state, who in shown)
        check = f"Each class in its own {what}, and then swapped: clips right"
        found.append(Figure(check, f"{right} of {len(shown)}", "25", right >= 25))
    return found


def figures() -> list[Figure]:
    found = []
    for way, stretches in zip(WAYS, (False, True), strict=True):
        model = Model.train(*zip(*examples(way, stretches), strict=True), Settings())
        models = {person: held_out(model, person) for person in people()}
        for changed in (False, True):
            right = [
                each_frame(timeline(models[each.person], each.frames), len(each.frames))
                == each.truth
                for each in recordings(way, 1, changed)
            ]
            share = np.concatenate(right).mean()
            check = (
                f"Actors {way}, learnt from {'stretches' if stretches else 'clips'}"
                f"{', 4 pixels off and 15% darker' if changed else ''}: frames right"
            )
            found.append(Figure(check, f"{share:.1%}", "92%", share >= 0.92))
    return found + swapped()


if __name__ == "__main__":
    report({"Postures": figures})
