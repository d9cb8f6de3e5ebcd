"""Search, discovery and suggestions, on each Weizmann person's clips joined into a recording."""

from collections.abc import Sequence
from dataclasses import replace

from harness import DATA, Figure, report  # isort: skip

import numpy as np
from sklearn.metrics import normalized_mutual_info_score, recall_score

from accuracy_timelines import weizmann
from logcov import NO_MOTION, Clip, Index, Settings, Timeline, read_tracks, timelines
from logcov.datasets import read_dataset
from logcov.discovery.learner import Learner, Mark
from logcov.discovery.recordings import Stretch
from logcov.learning.model import Model
from logcov.segments.batch import describe_all

Truth = list[tuple[float, float, str]]
MARKS, SEEDS = 20, 10


class Joined:
    """An index of the nine recordings. They may be played slowly, or with each clip looped."""

    def __init__(self, clips: list, seed: int = 0, slower: float = 1, loops: int = 1) -> None:
        random, self.fps = np.random.default_rng(seed), 25 / slower
        self.videos, self.truths = list[np.ndarray](), list[Truth]()
        for person in sorted({person for _, _, person in clips}):
            own = [clip for clip in clips if clip[2] == person]
            frames, labels, _ = zip(*(own[i] for i in random.permutation(len(own))), strict=True)
            frames = [np.concatenate([f] * random.integers(1, loops + 1)) for f in frames]
            edges = np.cumsum([0, *map(len, frames)]) / self.fps
            self.videos.append(np.concatenate(frames))
            self.truths.append(list(zip(edges[:-1], edges[1:], labels, strict=True)))
        self.index = Index([Clip(video, fps=self.fps) for video in self.videos])

    def bout_under(self, stretch: Stretch) -> tuple[int, tuple[float, float, str]]:
        """Return the number of the stretch's recording, and the true bout that has most of it."""
        k = next(k for k, video in enumerate(self.videos) if video is stretch.clip.source)
        return k, max(
            self.truths[k], key=lambda b: min(b[1], stretch.end) - max(b[0], stretch.start)
        )

    def frames(self, found: Sequence[Timeline]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return each frame's true label, its found label, and the number of its true bout."""
        columns, before = [], 0
        for video, truth, timeline in zip(self.videos, self.truths, found, strict=True):
            times = (np.arange(len(video)) + 0.5) / self.fps
            bouts = np.searchsorted([end for _, end, _ in truth], times)
            true = np.array([label for _, _, label in truth])[bouts]
            columns.append((true, labels_at(timeline, times), bouts + before))
            before += len(truth)
        return tuple(map(np.concatenate, zip(*columns, strict=True)))


def labels_at(timeline: Timeline, times: np.ndarray) -> np.ndarray:
    labels = np.array([bout.label for bout in timeline.bouts])
    return labels[np.searchsorted([bout.end for bout in timeline.bouts[:-1]], times)]


def search_precision(joined: Joined) -> float:
    right = []
    for k, (video, truth) in enumerate(zip(joined.videos, joined.truths, strict=True)):
        for start, end, label in truth:
            hits = map(joined.bout_under, joined.index.search(Clip(video, start, end), 10))
            right += [bout[2] == label for other, bout in hits if other != k][:5]
    return float(np.mean(right))


def mutual_information(joined: Joined, kinds: int | None) -> tuple[float, int]:
    found = joined.index.discover(kinds)
    return normalized_mutual_info_score(*joined.frames(found)[:2]), len(found[0].classes)


def trained(clips: Sequence[tuple[Clip, str]]) -> Model | None:
    sources, labels = [clip for clip, _ in clips], [label for _, label in clips]
    if len(set(labels)) < 2:
        return None
    return Model.train(sources, labels, None, Settings(), skip_short=True)


def simulated_user(joined: Joined) -> list[Figure]:
    """The models are trained on the video, as a user's would be."""
    every = [
        Mark(video, None, *bout)
        for video, truth in zip(joined.videos, joined.truths, strict=True)
        for bout in truth
    ]
    places = [(k, bout) for k, truth in enumerate(joined.truths) for bout in truth]
    clips = [Clip(mark.source, mark.start, mark.end) for mark in every]
    first = trained([(clips[0], "a"), (clips[1], "b")])
    described, wholes = first.describe_each(clips), first.describe_each(joined.videos)

    def model_of(chosen: Sequence[int]) -> Model | None:
        return trained([(described[i], every[i].label) for i in chosen])

    def right(chosen: Sequence[int]) -> tuple[float, np.ndarray]:
        model = model_of(chosen)
        true, found, bouts = joined.frames([timelines.timeline(model, each) for each in wholes])
        return float((true == found)[~np.isin(bouts, chosen)].mean()), found

    chosen: list[int] = []
    while len(chosen) < MARKS:
        model = trained([(clips[i], every[i].label) for i in chosen])
        offered = (places.index(joined.bout_under(s)) for s in joined.index.suggest(30, model))
        chosen.append(next(i for i in offered if i not in chosen))
    ours, saved = right(chosen)
    chance = [right(draw)[0] for draw in draws(len(every))]
    lesson = Learner(joined.index).learn([every[i] for i in chosen])
    agreed = (joined.frames([*map(lesson.timeline, joined.index.recordings)])[1] == saved).mean()
    return [
        Figure("20 suggestions marked: frames right", f"{ours:.1%}", "88%", ours >= 0.88),
        Figure(
            "20 random bouts marked, over ten seeds",
            f"{np.mean(chance):.1%}, and at best {max(chance):.1%}",
            "less",
            np.mean(chance) < ours,
        ),
        Figure("Frames on which the quick learner and the model agree", f"{agreed:.1%}"),
    ]


def flies() -> list[Figure]:
    """Not all of the time has a label. The user passes over a suggestion that has none."""
    data, lab = read_dataset(DATA / "lab/flies_labels.csv"), DATA / "lab"
    tracks, labels = read_tracks(lab / "flies_tracks.csv", lab / "flies.mp4"), np.array(data.labels)
    index = Index([lab / "flies.mp4"], tracks=tracks)
    clips = [replace(clip, tracks=tracks) for clip in data.clips]
    described = describe_all(clips, index.settings)

    def under(stretch: Stretch) -> int | None:
        shared = [
            (min(clip.end, stretch.end) - max(clip.start, stretch.start))
            * (clip.actor == stretch.actor)
            for clip in clips
        ]
        return int(np.argmax(shared)) if max(shared) > 0 else None

    def model_of(chosen: Sequence[int]) -> Model | None:
        return trained([(described[i], labels[i]) for i in chosen if len(described[i])])

    def recall(chosen: Sequence[int]) -> float:
        model, rest = model_of(chosen), np.setdiff1d(range(len(clips)), chosen)
        found = [model.label(described[i]).label if model else NO_MOTION for i in rest]
        found = ["stand" if label == NO_MOTION else label for label in found]
        return recall_score(labels[rest], found, average="macro")

    chosen: list[int] = []
    while len(chosen) < MARKS:
        offered = map(under, index.suggest(len(clips), model_of(chosen)))
        chosen.append(next(i for i in offered if i not in (None, *chosen)))
    ours, chance = recall(chosen), np.mean([recall(draw) for draw in draws(len(clips))])
    return [
        Figure("Flies, 20 suggestions marked: mean recall", f"{ours:.3f}", "0.85", ours >= 0.85),
        Figure("Flies, 20 random stretches, over ten seeds", f"{chance:.3f}"),
    ]


def draws(count: int) -> list[np.ndarray]:
    return [np.random.default_rng(seed).permutation(count)[:MARKS] for seed in range(SEEDS)]


def discovery(joined: Joined, name: str) -> list[Figure]:
    hits, (told, _) = search_precision(joined), mutual_information(joined, 10)
    left, count = mutual_information(joined, None)
    return [
        Figure(f"{name}: right among the first five hits", f"{hits:.3f}", "0.92", hits >= 0.92),
        Figure(f"{name}: mutual information, ten kinds", f"{told:.3f}", "0.80", told >= 0.8),
        Figure(
            f"{name}: with the number left to it", f"{left:.3f} ({count})", "0.75", left >= 0.75
        ),
    ]


def figures() -> list[Figure]:
    clips = weizmann("videos")
    joined = Joined(clips)
    return [
        *discovery(joined, "Weizmann"),
        *discovery(Joined(clips, 1, slower=3), "Three times as slow"),
        *discovery(Joined(clips, 2, loops=5), "Looped up to five times"),
        *simulated_user(joined),
        *flies(),
    ]


if __name__ == "__main__":
    report({"Discovery": figures})
