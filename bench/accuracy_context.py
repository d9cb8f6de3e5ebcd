"""A behaviour that alternates two actions, which are classes too, with the person held out."""

from harness import Figure, report  # isort: skip

import numpy as np

from accuracy_postures import filmed
from accuracy_timelines import held_out, weizmann
from logcov import Settings
from logcov.bouts.recording import timeline
from logcov.learning.model import Model

BOTH, FRAMES = "both", 150
PATTERNS = [
    ("wave2", "jack", 25),
    ("wave1", "bend", 38),
    ("pjump", "wave1", 19),
    ("stand", "jack", 25),
]
"""The two actions, and the frames of each turn."""
ORDER = "A", "walk", BOTH, "run", "B", "A", "side", "B"
"""The last but one change is from one of the actions straight to the other."""


def alternating(a: np.ndarray, b: np.ndarray, turn: int) -> np.ndarray:
    frames = np.arange(FRAMES)
    own = frames // (2 * turn) * turn + frames % turn
    return np.where((frames // turn % 2 == 0)[:, None, None], a[own % len(a)], b[own % len(b)])


def pattern(clips: dict[tuple[str, str], np.ndarray], a: str, b: str, turn: int) -> Figure:
    people, names = sorted({person for person, _ in clips}), {"A": a, "B": b}
    order = [names.get(label, label) for label in ORDER]
    both = {(p, BOTH): alternating(clips[p, a], clips[p, b], turn) for p in people}
    clips = {key: frames for key, frames in (clips | both).items() if key[1] in order}
    groups, labels = zip(*clips, strict=True)
    model = Model.train(clips.values(), labels, groups, Settings())
    found, false = 0.0, 0
    for person in people:
        parts = [clips[person, label] for label in order]
        start = sum(map(len, parts[: order.index(BOTH)])) / 25
        for bout in timeline(held_out(model, person), np.concatenate(parts)).bouts:
            shared = min(bout.end, start + FRAMES / 25) - max(bout.start, start)
            found += max(shared, 0) * (bout.label == BOTH)
            false += bout.label == BOTH and shared <= 0
    share = found / (len(people) * FRAMES / 25)
    check = f"{a} and {b} in turns of {turn / 25:.1f} s, for 6 s: its time found; false bouts"
    return Figure(check, f"{share:.1%}; {false}", "85%; 0", share >= 0.85 and false == 0)


def figures() -> list[Figure]:
    clips = {(person, label): frames for frames, label, person in weizmann("footage")}
    random = np.random.default_rng(0)
    for person in sorted({person for person, _ in clips}):
        clips[person, "stand"] = filmed(clips[person, "bend"][:1].repeat(75, axis=0), random)
    return [pattern(clips, *each) for each in PATTERNS]


if __name__ == "__main__":
    report({"Context": figures})
