"""The default settings beside the thesis's, with whole groups held out."""

from dataclasses import dataclass
from functools import cache

from harness import DATA, Figure, report  # isort: skip

import baseline
import numpy as np

import logcov
from changes import CHANGES
from logcov.datasets import read_dataset
from logcov.segments.batch import describe_all

TABLES = {
    "Weizmann videos": "weizmann/clips.csv",
    "KTH intervals": "kth/intervals.csv",
    "YouTube clips": "ucf_youtube/clips.csv",
}
MASKS = "Weizmann masks"


@dataclass(frozen=True)
class Described:
    clips: np.ndarray
    labels: np.ndarray
    groups: np.ndarray
    thesis: bool

    def recognizer(self) -> logcov.Recognizer:
        return logcov.Recognizer.thesis(classifier="sparse") if self.thesis else logcov.Recognizer()

    def fit(self, chosen: np.ndarray) -> logcov.Recognizer:
        return self.recognizer().fit(
            list(self.clips[chosen]), self.labels[chosen], self.groups[chosen]
        )


@cache
def described(name: str, thesis: bool) -> Described:
    if name == MASKS:
        sources, labels, groups = zip(*baseline.weizmann_masks(), strict=True)
    else:
        data = read_dataset(DATA / TABLES[name])
        sources, labels, groups = data.clips, data.labels, data.groups
    clips = np.empty(len(sources), object)
    for index, clip in enumerate(describe_all(sources, logcov.Settings(thesis))):
        clips[index] = clip
    return Described(clips, np.array(labels), np.array(groups), thesis)


@cache
def held_out(name: str, thesis: bool) -> logcov.Evaluation:
    data = described(name, thesis)
    return data.recognizer().evaluate(list(data.clips), data.labels, data.groups)


def accuracy(name: str, clips: int, recall: float = 0) -> Figure:
    def summary(result: logcov.Evaluation) -> str:
        text = (
            f"{result.clips_correct} of {result.clips}, {result.segment_accuracy:.1%} of segments"
        )
        return f"{text}, {result.mean_recall:.1%} mean recall" if recall else text

    ours = held_out(name, False)
    measured = f"{summary(ours)} (thesis: {summary(held_out(name, True))})"
    required = f"{clips}, {recall:.0%} mean recall" if recall else str(clips)
    return Figure(
        name, measured, required, ours.clips_correct >= clips and ours.mean_recall >= recall
    )


def one_person() -> Figure:
    def share(data: Described) -> float:
        trained = [data.groups == person for person in np.unique(data.groups)]
        return float(
            np.mean([data.fit(t).score(list(data.clips[~t]), data.labels[~t]) for t in trained])
        )

    ours, thesis = (share(described("Weizmann videos", thesis)) for thesis in (False, True))
    check = "Weizmann videos, trained on one person and tested on eight"
    return Figure(check, f"{ours:.1%} (thesis: {thesis:.1%})", "93%", ours >= 0.93)


def calibration(name: str) -> Figure:
    def error(result: logcov.Evaluation) -> float:
        confidence, right = np.array([(o.confidence, o.correct) for o in result.outcomes]).T
        bins = np.minimum(10 * confidence, 9).astype(int)
        return float(np.abs(np.bincount(bins, confidence - right)).sum() / result.clips)

    ours, thesis = (error(held_out(name, thesis)) for thesis in (False, True))
    check = f"{name}, expected calibration error in ten bins"
    return Figure(check, f"{ours:.3f} (thesis: {thesis:.3f})", "at most 0.10", ours <= 0.1)


def changed_footage() -> list[Figure]:
    sets = [described("Weizmann videos", thesis) for thesis in (False, True)]
    models = [
        {person: data.fit(data.groups != person) for person in set(data.groups)} for data in sets
    ]
    right = {change: np.zeros(2, int) for change in CHANGES}
    for path, label, person in baseline.listed_clips(DATA / TABLES["Weizmann videos"]):
        frames = baseline.grey_frames(path)
        for change, apply in CHANGES.items():
            changed, fps = apply(frames)
            clip = logcov.Clip(changed, fps=fps)
            right[change] += [each[person].predict([clip])[0] == label for each in models]
    least = held_out("Weizmann videos", False).clips_correct - 4
    return [
        Figure(change, f"{ours} of 90 (thesis: {thesis})", str(least), ours >= least)
        for change, (ours, thesis) in right.items()
    ]


def figures() -> list[Figure]:
    return [
        accuracy(MASKS, 89),
        accuracy("Weizmann videos", 90),
        accuracy("KTH intervals", 565, recall=0.88),
        accuracy("YouTube clips", 225),
        one_person(),
        *map(calibration, TABLES),
        *changed_footage(),
    ]


if __name__ == "__main__":
    report({"The defaults": figures})
