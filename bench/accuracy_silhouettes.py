"""Silhouettes made from the Weizmann videos, and Weizmann's own masks at other frame rates."""

from collections.abc import Callable

from harness import DATA, Figure, report  # isort: skip

import baseline
import numpy as np

import logcov
from logcov import video
from logcov.actors.masks import MaskMaker
from logcov.features.silhouette import SILHOUETTE

CROSSING = {"walk", "run", "skip", "side", "jump"}
Change = Callable[[np.ndarray], np.ndarray]


def made_masks(path: object, change: Change) -> np.ndarray | None:
    """None if logcov says that the actor stays in place."""
    maker, blocks = MaskMaker(), []
    for frames in video.read(path, "colour", max_pixels=SILHOUETTE.working_pixels):
        blocks += maker.push(video.Frames(change(frames.pixels), frames.times, frames.end))
    try:
        blocks += maker.close()
    except logcov.LogcovError:
        return None
    return np.concatenate([block.pixels for block in blocks]) != 0


def overlap(made: np.ndarray | None, truth: np.ndarray) -> float:
    """A clip's mean intersection over union. A refused clip scores 0."""
    if made is None:
        return 0.0
    made, truth = made[: len(truth)], truth[: len(made)]
    return float(np.mean((made & truth).sum((1, 2)) / (made | truth).sum((1, 2))))


def from_footage(masks: list[tuple[np.ndarray, str, str]]) -> list[Figure]:
    truths = {(label, person): truth for truth, label, person in masks}
    videos = baseline.listed_clips(DATA / "weizmann/clips.csv")
    random = np.random.default_rng(0)

    def noisy(pixels: np.ndarray) -> np.ndarray:
        return (pixels + random.normal(0, 5, pixels.shape)).round().clip(0, 255).astype(np.uint8)

    def crossing(condition: str, change: Change, required: float = 0) -> Figure:
        scores = [
            overlap(made_masks(path, change), truths[label, person])
            for path, label, person in videos
            if label in CROSSING
        ]
        mean = np.mean(scores)
        check = f"Mean IoU on the {len(scores)} clips that cross the view{condition}"
        measured = f"{mean:.3f} (worst clip {min(scores):.2f})"
        return Figure(check, measured, str(required or ""), mean >= required)

    refused = [
        made_masks(path, np.asarray) is None for path, label, _ in videos if label not in CROSSING
    ]
    return [
        crossing("", np.asarray, 0.85),
        crossing(", at half the contrast", lambda pixels: pixels // 2 + 64),
        crossing(", with noise of σ = 5", noisy),
        Figure(
            "Clips whose actor stays in place, reported as such",
            f"{sum(refused)} of {len(refused)}",
            "all",
            all(refused),
        ),
    ]


def at_other_rates(masks: list[tuple[np.ndarray, str, str]]) -> list[Figure]:
    def shown_at(clip: np.ndarray, fps: int) -> logcov.Clip:
        nearest = np.rint(np.arange(len(clip) * fps // 25) * 25 / fps).astype(int)
        return logcov.Clip(clip[nearest.clip(max=len(clip) - 1)], fps=fps)

    right = dict.fromkeys((25, 10, 15, 30, 60), 0)
    for held in sorted({person for _, _, person in masks}):
        model = logcov.Recognizer().fit(
            *zip(*(row for row in masks if row[2] != held), strict=True)
        )
        clips, labels, _ = zip(*(row for row in masks if row[2] == held), strict=True)
        for fps in right:
            right[fps] += sum(model.predict([shown_at(clip, fps) for clip in clips]) == labels)
    least = right[25] - 4
    return [
        Figure(
            f"Trained on masks at 25 frames a second, held-out people at {fps}",
            f"{count} of {len(masks)}",
            "" if fps == 25 else str(least),
            count >= least,
        )
        for fps, count in right.items()
    ]


def figures() -> list[Figure]:
    masks = baseline.weizmann_masks()
    return [*from_footage(masks), *at_other_rates(masks)]


if __name__ == "__main__":
    report({"Silhouettes": figures})
