"""The thesis's method on Weizmann, one person held out at a time."""

import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import DATA, Figure, report  # isort: skip

import baseline
import numpy as np

import logcov

TABLE = DATA / "weizmann/clips.csv"


def agreement() -> Figure:
    worst, same = 0.0, True
    for masks, _, _ in baseline.weizmann_masks():
        ours = logcov.describe(masks, features="silhouette").covariances
        theirs = baseline.silhouette_covariances(masks)
        if same := same and ours.shape == theirs.shape:
            spread = np.sqrt(np.einsum("nii->ni", theirs))
            worst = max(worst, (abs(ours - theirs) / spread[:, None] / spread[..., None]).max())
    measured = f"the same segments, within {worst:.0e}" if same else "other segments"
    check = "Silhouette covariances against the baseline's, relative to √(Cii·Cjj)"
    return Figure(check, measured, "1e-6", same and worst <= 1e-6)


def held_out(masks: str, **settings: str) -> logcov.Evaluation:
    clips = zip(*baseline.weizmann_masks(masks), strict=True)
    return logcov.Recognizer.thesis("silhouette", **settings).evaluate(*clips)


def scores(segments: float, clips: int) -> str:
    return f"{segments:.1%} of segments, {clips} of 90 clips"


def silhouettes() -> list[Figure]:
    metrics = ("riemann", "logeuclid", "euclid", "mean")
    nearest = {metric: held_out("aligned_masks", metric=metric) for metric in metrics}
    sparse = held_out("original_masks", classifier="sparse")
    riemann, logeuclid = nearest["riemann"], nearest["logeuclid"]
    ceiling = min(riemann.segment_accuracy, logeuclid.segment_accuracy) - 0.1

    def row(check: str, result: logcov.Evaluation, required: str = "", met: bool = True) -> Figure:
        return Figure(check, scores(result.segment_accuracy, result.clips_correct), required, met)

    met = riemann.segment_accuracy >= 0.96 and riemann.clips_correct >= 89
    weak = {"euclid": "Euclidean distance between covariances", "mean": "mean feature vector"}
    return [
        row("Aligned masks, nearest, affine-invariant", riemann, "96%, 89", met),
        row("Aligned masks, nearest, log-Euclidean", logeuclid),
        *(
            row(
                f"Aligned masks, nearest, {name}",
                nearest[metric],
                "10 points behind both metrics",
                nearest[metric].segment_accuracy <= ceiling,
            )
            for metric, name in weak.items()
        ),
        row("Original masks, sparse", sparse, "86", sparse.clips_correct >= 86),
    ]


def command(*arguments: object, folder: str | None = None) -> str:
    line = [sys.executable, "-m", "logcov", *map(str, arguments)]
    return subprocess.run(line, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def flow() -> Figure:
    options = "--thesis", "--features", "flow", "--classifier", "sparse", "--json"
    result = json.loads(command("evaluate", TABLE, *options))
    measured = scores(result["segment_accuracy"], result["clips_correct"])
    return Figure("Videos, flow, sparse", measured, "85", result["clips_correct"] >= 85)


def ninth_person() -> Figure:
    rows = baseline.listed_clips(TABLE)
    ninth = max(person for _, _, person in rows)
    videos, labels, _ = zip(*(row for row in rows if row[2] == ninth), strict=True)
    with tempfile.TemporaryDirectory() as folder:
        with Path(folder, "eight.csv").open("w", newline="") as file:
            eight = [row for row in rows if row[2] != ninth]
            csv.writer(file).writerows([("video", "label", "group"), *eight])
        command("train", "eight.csv", "-o", "model", folder=folder)
        answers = json.loads(command("predict", "model", *videos, "--json", folder=folder))
    right = sum(answer["label"] == label for answer, label in zip(answers, labels, strict=True))
    check = "`logcov train` on eight people, `logcov predict` on the ninth"
    return Figure(check, f"{right} of {len(labels)}", "8", right >= 8)


def figures() -> list[Figure]:
    return [agreement(), *silhouettes(), flow(), ninth_person()]


if __name__ == "__main__":
    report({"The thesis on Weizmann": figures})
