"""Timelines with default settings and the person held out. Each video is described once."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from harness import DATA, Figure, report  # isort: skip

import baseline
import numpy as np

from logcov import UNKNOWN, Clip, Settings, timelines, video
from logcov.bouts.timeline import Timeline
from logcov.datasets import read_dataset
from logcov.learning.examples import Example
from logcov.learning.model import Model
from logcov.segments.describer import Describer
from logcov.segments.segments import Segments
from logcov.timelines import Score

DAY = 24 * 3600


@dataclass(frozen=True)
class Recording:
    person: str
    segments: Segments
    truth: list[tuple[float, float, str]]


def held_out(model: Model, person: str, label: str | None = None) -> Model:
    kept = [e for e in model.examples if e.group != person and e.label != label]
    return Model.from_examples(kept, model.settings)


def weizmann(kind: str) -> list[tuple[np.ndarray, str, str]]:
    """Return (frames, label, person) for the 90 clips."""
    if kind == "masks":
        return baseline.weizmann_masks()
    return [
        (np.concatenate([block.pixels for block in video.read(path, "grey")]), label, person)
        for path, label, person in baseline.listed_clips(DATA / "weizmann/clips.csv")
    ]


def joined(model: Model, clips: list[tuple[np.ndarray, str, str]], seed: int) -> list[Recording]:
    """Put each person's ten clips end to end, in a shuffled order."""
    random, recordings = np.random.default_rng(seed), []
    for person in sorted({person for _, _, person in clips}):
        own = [clip for clip in clips if clip[2] == person]
        frames, labels, _ = zip(*(own[i] for i in random.permutation(len(own))), strict=True)
        edges = np.cumsum([0, *map(len, frames)]) / 25
        truth = list(zip(edges[:-1], edges[1:], labels, strict=True))
        recordings.append(Recording(person, model.segments(np.concatenate(frames)), truth))
    return recordings


def kth() -> tuple[Model, list[Recording]]:
    """Train on the intervals of all six actions, and describe the whole walks and runs."""
    data = read_dataset(DATA / "kth/intervals.csv")
    model = Model.train(data.clips, data.labels, data.groups, Settings())
    marks = defaultdict(list)
    for clip, label, person in zip(data.clips, data.labels, data.groups, strict=True):
        if label in ("walking", "running"):
            marks[clip.source, person].append((clip.start or 0, clip.end, label))
    described = model.describe_each([path for path, _ in marks])
    return model, [
        Recording(person, segments, truth)
        for ((_, person), truth), segments in zip(marks.items(), described, strict=True)
    ]


def found_in(model: Model, recordings: list[Recording]) -> Iterator[tuple[Recording, Timeline]]:
    for person in sorted({recording.person for recording in recordings}):
        others = held_out(model, person)
        for recording in recordings:
            if recording.person == person:
                yield recording, timelines.timeline(others, recording.segments)


def scored(model: Model, recordings: list[Recording]) -> Score:
    pairs = found_in(model, recordings)
    return sum((timelines.score(found, recording.truth) for recording, found in pairs), Score())


def mostly_unknown(model: Model, example: Example) -> bool:
    bouts = timelines.timeline(model, example.segments).bouts
    unknown = sum(bout.duration for bout in bouts if bout.label == UNKNOWN)
    return unknown > (bouts[-1].end - bouts[0].start) / 2


def unknown_shares(model: Model) -> tuple[float, float]:
    """Leave out each class with each person, and judge that person's clips."""
    flagged = defaultdict(list)
    for person in sorted({example.group for example in model.examples}):
        own = [example for example in model.examples if example.group == person]
        for label in model.classes:
            others = held_out(model, person, label)
            for example in own:
                flagged[example.label == label].append(mostly_unknown(others, example))
    return float(np.mean(flagged[True])), float(np.mean(flagged[False]))


def drift_after_a_day(model: Model, frames: np.ndarray) -> float:
    """Return the largest change, relative to sqrt(Cii Cjj), when a stream sees a clip again."""
    describer = Describer(Clip(frames), None, model.settings, model.descriptor)
    mode, max_pixels = model.descriptor.reading
    for later in (0, DAY):
        for block in video.read(frames, mode, max_pixels=max_pixels):
            describer.push(replace(block, times=block.times + later, end=block.end + later))
    segments = describer.finish()
    second = segments[segments.start >= DAY]
    first = segments[np.searchsorted(segments.start, second.start - DAY - 1e-6)]
    spread = np.sqrt(np.einsum("nii->ni", first.covariances))
    scale = np.maximum(spread[:, :, None] * spread[:, None, :], 1e-300)
    return float((np.abs(second.covariances - first.covariances) / scale).max())


def weizmann_figures(kind: str) -> list[Figure]:
    clips = weizmann(kind)
    model = Model.train(*zip(*clips, strict=True), Settings())
    score = scored(model, [one for seed in range(3) for one in joined(model, clips, seed)])
    accuracy, f1 = score.frame_accuracy, score.f1[0.5]
    left_out, known = unknown_shares(model)
    drift = drift_after_a_day(model, clips[0][0])
    rows = [
        ("joined in three orders: frames right", f"{accuracy:.1%}", "90%", accuracy >= 0.9),
        ("joined in three orders: F1@0.5", f"{f1:.3f}", "0.90", f1 >= 0.9),
        ("left-out clips mostly `(unknown)`", f"{left_out:.1%}", "60%", left_out >= 0.6),
        ("known clips mostly `(unknown)`", f"{known:.1%}", "at most 5%", known <= 0.05),
        ("covariances 24 hours later differ by", f"{drift:.1e}", "at most 1e-9", drift <= 1e-9),
    ]
    return [Figure(f"Weizmann {kind}, {check}", *rest) for check, *rest in rows]


def kth_figures() -> list[Figure]:
    model, recordings = kth()
    score, seconds = Score(), Counter[object]()
    for recording, found in found_in(model, recordings):
        score += timelines.score(found, recording.truth)
        for bout in found.bouts:
            seconds[bout.label] += bout.duration
    f1 = score.f1[0.25]
    rows = [("F1@0.25", f"{f1:.3f}", "0.90", f1 >= 0.9)]
    for label in ("walking", "running"):
        marks = [end - start for r in recordings for start, end, name in r.truth if name == label]
        error = seconds[label] / sum(marks) - 1
        rows.append((f"error in the time of {label}", f"{error:+.1%}", "10%", abs(error) <= 0.1))
    rows.append(("seconds of `(unknown)`", f"{seconds[UNKNOWN]:.0f} of {seconds.total():.0f}"))
    return [Figure(f"Whole KTH walks and runs: {check}", *rest) for check, *rest in rows]


def figures() -> list[Figure]:
    return [*weizmann_figures("masks"), *weizmann_figures("videos"), *kth_figures()]


if __name__ == "__main__":
    report({"Timelines": figures})
