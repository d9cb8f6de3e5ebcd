"""How the time to summarise and to score grows with the table, and that the answers hold."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import Figure, report  # isort: skip

import numpy as np
import pandas as pd
from sklearn.metrics import cohen_kappa_score

import logcov

BOUTS_A_RECORDING, RATE = 334, 25
LABELS = np.array(["groom", "rear", "rest", "run", "sniff", "walk"])
LINEAR = 13  # Ten times the table, with room for a sort and for the cache.


def table(recordings: int, seed: int = 0) -> pd.DataFrame:
    """Random bouts of whole frames. No label follows itself, and all recordings are as long."""
    random, shape = np.random.default_rng(seed), (recordings, BOUTS_A_RECORDING)
    frames = random.permuted(np.broadcast_to(10 + np.arange(shape[1]) % 90, shape), axis=1)
    ends = frames.cumsum(axis=1)
    return pd.DataFrame(
        {
            "video": np.repeat([f"{number}.mp4" for number in range(recordings)], shape[1]),
            "start": (ends - frames).ravel() / RATE,
            "end": ends.ravel() / RATE,
            "label": LABELS[random.integers(1, len(LABELS), shape).cumsum(1).ravel() % len(LABELS)],
            "confidence": random.random(shape).ravel().round(3),
        }
    )


def command(*arguments: object) -> tuple[float, str]:
    """Return the processor time, which other work on the machine disturbs least, and the output."""
    began = sum(os.times()[2:4])
    words = [sys.executable, "-m", "logcov", *map(str, arguments)]
    printed = subprocess.run(words, check=True, capture_output=True, text=True).stdout
    return sum(os.times()[2:4]) - began, printed


def summary_times(recordings: int, folder: Path) -> tuple[float, float]:
    """Return the time in Python, and from file to file. Both must agree with pandas."""
    bouts = table(recordings)
    bouts.to_csv(folder / "bouts.csv", index=False)
    whole, _ = command("summary", folder / "bouts.csv", "-o", folder / "totals.csv")
    timelines = logcov.read_timelines(folder / "bouts.csv")
    began = time.process_time()
    rows = logcov.summarise(timelines, note=lambda _: None)
    alone = time.process_time() - began
    groups = bouts.assign(seconds=bouts.end - bouts.start).groupby(["video", "label"])
    expected = groups.seconds.agg(["sum", "size", "mean"]).join(groups.start.min())
    for ours in pd.DataFrame(rows), pd.read_csv(folder / "totals.csv"):
        ours = ours.set_index(["video", "label"]).loc[expected.index]
        np.testing.assert_allclose(ours[["seconds", "bouts", "mean_bout", "latency"]], expected)
    return alone, whole


def scoring(folder: Path) -> Figure:
    found, truth = table(300), table(300, seed=1)
    truth[: len(truth) // 2] = found[: len(found) // 2]
    for name, bouts in ("found.csv", found), ("truth.csv", truth):
        bouts.to_csv(folder / name, index=False)
    seconds, printed = command("score", folder / "found.csv", folder / "truth.csv", "--json")
    frames = (
        np.searchsorted(LABELS, each.label).repeat(
            ((each.end - each.start) * RATE).round().astype(int)
        )
        for each in (found, truth)
    )
    gap = abs(json.loads(printed)["kappa"] - cohen_kappa_score(*frames))
    measured = f"{seconds:.1f} s; kappa is {gap:.0e} from scikit-learn's"
    return Figure(f"`score` on {len(found):,} bouts a side", measured, "within 1e-9", gap < 1e-9)


def figures() -> list[Figure]:
    with TemporaryDirectory() as name:
        small, large = (summary_times(count, Path(name)) for count in (300, 3000))
        rows = [
            Figure(
                f"{what}: 3,000 recordings and a million bouts, against a tenth of that",
                f"{long:.1f} s, {long / short:.1f} times as long",
                f"at most {LINEAR} times",
                long / short <= LINEAR,
            )
            for what, short, long in zip(("`summarise`", "`summary`"), small, large, strict=True)
        ]
        return [*rows, scoring(Path(name))]


if __name__ == "__main__":
    report({"Results": figures})
