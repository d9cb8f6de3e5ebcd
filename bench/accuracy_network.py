"""The YouTube clips with a pretrained network. Only the first run describes them."""

from pathlib import Path

from harness import DATA, Figure, report  # isort: skip

import logcov
from logcov.datasets import read_dataset

NETWORK = "facebook/dinov2-small"
MEMORY = Path(__file__).resolve().parents[1] / "build/network-memory"


def figures() -> list[Figure]:
    data = read_dataset(DATA / "ucf_youtube/clips.csv")
    model = logcov.Recognizer(network=NETWORK, memory=MEMORY)
    result = model.evaluate(data.clips, data.labels, data.groups)
    measured = f"{result.clips_correct} of {result.clips}"
    return [Figure(f"YouTube clips, with {NETWORK}", measured, "258", result.clips_correct >= 258)]


if __name__ == "__main__":
    report({"With a network": figures})
