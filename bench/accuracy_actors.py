"""Several actors in one view, and actors from above, with default settings."""

from collections.abc import Iterator
from functools import cache

from harness import DATA, Figure, report  # isort: skip

import baseline
import cv2
import numpy as np

from accuracy_timelines import held_out, weizmann
from logcov import Clip, Settings, Tracks, video
from logcov.actors.track_files import read_tracks
from logcov.actors.tracks import Samples
from logcov.bouts.recording import actor_timelines, timeline
from logcov.bouts.timeline import Timeline
from logcov.datasets import read_dataset
from logcov.learning.model import Model
from logcov.video.sources import opened

ANGLES = 37, 90, 180
SIDE = 480
"""Pixels around a fly that are turned."""
ON_THE_SPOT, PASSING = ("bend", "jack", "pjump", "wave1", "wave2"), ("walk", "side", "jump")


def turned(frames: np.ndarray, times: np.ndarray, clip: Clip, tracks: Tracks, angle: int) -> Clip:
    """Turn the surroundings of the clip's actor, and put each box around its turned corners."""
    x, y, width, height = tracks.boxes(clip.actor, times).mean(axis=0)
    matrix = cv2.getRotationMatrix2D((round(x + width / 2), round(y + height / 2)), angle, 1)
    matrix[:, 2] += SIDE // 2 - np.round([x + width / 2, y + height / 2])
    samples = {}
    for actor in tracks.actors:
        boxes = tracks.boxes(actor, times)
        corners = boxes[:, None, :2] + boxes[:, None, 2:] * [[0, 0], [0, 1], [1, 0], [1, 1]]
        corners = corners @ matrix[:, :2].T + matrix[:, 2]
        boxes = np.hstack([corners.min(axis=1), np.ptp(corners, axis=1)])
        samples[actor] = Samples(np.arange(len(times)) / 25, boxes)
    pixels = np.stack([cv2.warpAffine(frame, matrix, (SIDE, SIDE)) for frame in frames])
    return Clip(pixels, actor=clip.actor, tracks=Tracks(samples))


def frames_of(clips: list[Clip]) -> Iterator[tuple[int, np.ndarray, np.ndarray]]:
    """Yield each short clip's index, frames and times, from one decode."""
    parts: dict[int, list[video.Frames]] = {}
    with opened(clips[0]) as reader:
        for i, block in video.read_stretches(reader, clips, "grey"):
            parts.setdefault(i, []).append(block)
            if block.end > clips[i].end - 1e-3:
                pixels, times = zip(*((b.pixels, b.times) for b in parts.pop(i)), strict=True)
                yield i, np.concatenate(pixels), np.concatenate(times)


def flies() -> list[Figure]:
    data = read_dataset(DATA / "lab/flies_labels.csv")
    tracks, truth = read_tracks(DATA / "lab/flies_tracks.csv"), np.array(data.labels)
    model = Model.train(data.clips, data.labels, data.groups, Settings())
    folds = {group: held_out(model, group) for group in set(data.groups)}
    said = {angle: np.empty(len(truth), object) for angle in (0, *ANGLES)}
    for i, segments in enumerate(model.describe_each(data.clips)):
        said[0][i] = folds[data.groups[i]].label(segments).label
    for i, frames, times in frames_of(data.clips):
        for angle in ANGLES:
            clip = turned(frames, times, data.clips[i], tracks, angle)
            said[angle][i] = folds[data.groups[i]].predict(clip).label

    def recall(labels: np.ndarray) -> float:
        right = labels == truth
        return float(np.mean([right[truth == label].mean() for label in set(truth)]))

    plain, view = recall(said[0]), model.descriptor.view
    lost = {angle: 100 * (plain - recall(said[angle])) for angle in ANGLES}
    return [
        Figure("Flies: the view that is chosen", view, "top", view == "top"),
        Figure("Flies, each fifth held out: mean recall", f"{plain:.3f}", "0.95", plain >= 0.95),
        *(
            Figure(f"Held-out clips turned by {angle}°: points lost", f"{n:.1f}", "3", n <= 3)
            for angle, n in lost.items()
        ),
    ]


@cache
def people() -> tuple[Model, dict[tuple[str, str], np.ndarray]]:
    clips = weizmann("footage")
    model = Model.train(*zip(*clips, strict=True), Settings())
    return model, {(person, label): frames for frames, label, person in clips}


def each_frame(found: Timeline, count: int) -> np.ndarray:
    ends = [bout.end for bout in found.bouts]
    places = np.searchsorted(ends, (np.arange(count) + 0.5) / 25)
    return np.array([bout.label for bout in found.bouts])[places]


def tiled() -> list[Figure]:
    model, clips = people()
    names = sorted({person for person, _ in clips})[:4]
    model = Model.from_examples([e for e in model.examples if e.group not in names], model.settings)
    joined = [np.concatenate([v for (who, _), v in clips.items() if who == p]) for p in names]
    count = min(map(len, joined))
    a, b, c, d = alone = [frames[:count] for frames in joined]
    together = actor_timelines(model, np.block([[a, b], [c, d]]), arenas="2x2")
    agree = np.mean(
        [
            each_frame(found, count) == each_frame(timeline(model, frames), count)
            for found, frames in zip(together, alone, strict=True)
        ]
    )
    check = "Four Weizmann recordings tiled 2×2, against each alone: frames that agree"
    return [Figure(check, f"{agree:.1%}", "97%", agree >= 0.97)]


def paste(scene: np.ndarray, frames: np.ndarray, masks: np.ndarray) -> Samples:
    """Lay an actor over the scene, and return its boxes."""
    np.copyto(scene, frames, where=masks)
    boxes = [cv2.boundingRect(mask.view(np.uint8)) for mask in masks]
    return Samples(np.arange(len(scene)) / 25, boxes)


def pasted() -> list[Figure]:
    """One person acts on the spot, and another passes in front. Both are held out."""
    model, clips = people()
    masks = {(person, label): frames for frames, label, person in baseline.weizmann_masks()}
    names = sorted({person for person, _ in clips})
    right: dict[tuple[str, str], list[np.ndarray]] = {}
    for i, pair in enumerate(zip(names, np.roll(names, 1), strict=True)):
        known = [e for e in model.examples if e.group not in pair]
        trained = Model.from_examples(known, model.settings)
        for j in (i, i + 2):
            keys = list(zip(pair, (ON_THE_SPOT[j % 5], PASSING[j % 3]), strict=True))
            count = min(len(each[key]) for key in keys for each in (clips, masks))
            empty = np.median(clips[pair[1], "run"], axis=0).astype(np.uint8)
            scene = np.repeat(empty[None], count, axis=0)
            boxes = {k[0]: paste(scene, clips[k][:count], masks[k][:count] != 0) for k in keys}
            tracks = Tracks({str(name): each for name, each in boxes.items()})
            for how, keywords in (("given", {"tracks": tracks}), ("found", {"actors": 2})):
                found = actor_timelines(trained, scene, **keywords)
                found.sort(
                    key=lambda t: np.nanvar(t.tracks.boxes(t.actor, np.arange(count) / 25)[:, 0])
                )
                for who, each, (_, label) in zip(("stays", "passes"), found, keys, strict=True):
                    right.setdefault((how, who), []).append(each_frame(each, count) == label)
    shares = {key: np.concatenate(marks).mean() for key, marks in right.items()}
    return [
        Figure(
            f"Two pasted actors, tracks {how}: frames right for the one who {who}",
            f"{share:.1%}",
            "85%",
            share >= 0.85,
        )
        for (how, who), share in shares.items()
    ]


def figures() -> list[Figure]:
    return flies() + tiled() + pasted()


if __name__ == "__main__":
    report({"Actors": figures})
