"""Staged falls against daily activities, from two dozen clips, with the person held out.

Weizmann's people are pasted into a cluttered room. A fall goes down and stays there. The daily
activities hold the same movements, so only their order and what follows tell the classes apart.
"""

from collections.abc import Iterator

from harness import WEBCAM, Figure, report  # isort: skip

import baseline
import cv2
import numpy as np

import logcov
from accuracy_postures import deepest, filmed, footage, people

SIZE, FEET = (192, 128), (96, 112)
PASTIMES = "wave1", "wave2", "pjump", "jack", "walk"
DESCENTS = "bend", "slump", "topple"
PEOPLE = 4

Sprite = list[np.ndarray]
"""Frames of two channels: the actor's grey levels, and how much of each pixel it covers."""


def sprite(person: str, action: str) -> Sprite:
    """Return the action, moved so that it ends at `FEET`."""
    frames, masks = footage()[person, action]
    count = len(masks) // 2 if action == "walk" else len(masks)
    rows, columns = np.nonzero(masks[count - 1])
    move = np.array([[1, 0, FEET[0] - columns.mean()], [0, 1, FEET[1] - rows.max()]]).round()
    layers = np.stack([frames, 255 * masks], axis=-1).astype(np.uint8)
    return [cv2.warpAffine(each, move, SIZE) for each in layers[:count]]


def descent(person: str, kind: str, random: np.random.Generator) -> Sprite:
    bend, lowest = sprite(person, "bend"), deepest(footage()[person, "bend"][1])
    angle, frames = random.choice([-1, 1]) * random.uniform(65, 90), []
    for done in np.linspace(0, 1, random.integers(18, 36)):
        move = cv2.getRotationMatrix2D(FEET, angle * done**2 * (kind == "topple"), 1)
        if kind == "slump":
            move[1] = 0, 1 - done / 2, FEET[1] * done / 2
        frames.append(cv2.warpAffine(bend[round(done * lowest) * (kind != "topple")], move, SIZE))
    return frames


def staged(person: str, random: np.random.Generator) -> Iterator[tuple[Sprite, str]]:
    def pastime() -> Sprite:
        return sprite(person, random.choice(PASTIMES))[-random.integers(25, 60) :]

    def held(frames: Sprite, least: int = 30, most: int = 70) -> Sprite:
        return frames + frames[-1:] * random.integers(least, most)

    def down(kind: str) -> Sprite:
        return held(pastime(), 5, 25) + descent(person, kind, random)

    for kind in DESCENTS:
        yield held(down(kind)), "fall"
    stoop, rise, _ = map(down, random.permutation(DESCENTS))
    yield held(held(stoop, 0, 12) + stoop[:-36:-1], 10, 40), "daily"
    yield held(rise)[::-1], "daily"
    yield held(held(pastime(), 5, 25) + pastime()), "daily"


def clips(seed: int) -> list[tuple[logcov.Clip, str, str]]:
    """Each person has a corner of the room, and the camera takes 12.5 frames a second."""
    random, room, found = np.random.default_rng(seed), baseline.grey_frames(WEBCAM)[0], []
    room = cv2.resize(room, (320, 180), interpolation=cv2.INTER_AREA) // 2 + 90
    for person in people():
        x, y = random.integers(0, [320 - SIZE[0], 180 - SIZE[1]])
        scene = room[y : y + SIZE[1], x : x + SIZE[0]]
        for frames, label in staged(person, random):
            layers = np.array(frames[::2])
            pasted = np.where(layers[..., 1] > 127, layers[..., 0], scene)
            pasted = pasted[..., :: random.choice([-1, 1])]
            found.append((logcov.Clip(filmed(pasted, random), fps=12.5), label, person))
    return found


def figures() -> list[Figure]:
    sources, labels, groups = map(np.array, zip(*clips(0), strict=True))
    described, right = logcov.Recognizer().describe(list(sources)), []
    for first in range(len(people())):
        own = np.flatnonzero(np.isin(groups, np.roll(people(), -first)[:PEOPLE]))
        result = logcov.Recognizer().evaluate([described[i] for i in own], labels[own], groups[own])
        right += [outcome.correct for outcome in result.outcomes]
    share = np.mean(right)
    check = f"Staged falls, in nine sets of {len(own)} clips: clips right"
    return [Figure(check, f"{share:.1%}", "78%", share >= 0.78)]


if __name__ == "__main__":
    report({"Falls": figures})
