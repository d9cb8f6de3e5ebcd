"""How the default classifier's time grows with the training set."""

from dataclasses import replace

from harness import Figure, best_time, report  # isort: skip

import baseline
import numpy as np

import logcov
from logcov.segments.segments import join

SEGMENTS_A_CLIP = 50


def cost(real: logcov.Segments, segments: int, classes: int) -> tuple[float, float]:
    """Return the time to train on rescaled copies of real segments, and to label 1,000 more."""
    random = np.random.default_rng(0)

    def clip() -> logcov.Segments:
        part = real[random.integers(len(real), size=SEGMENTS_A_CLIP)]
        units = random.uniform(0.9, 1.1, part.means.shape)
        ((name, block),) = part.blocks.items()
        scaled = block.covariances * units[:, :, None] * units[:, None]
        return replace(part, blocks={name: block._replace(covariances=scaled)})

    clips, queries = (
        [clip() for _ in range(segments // SEGMENTS_A_CLIP)],
        [clip() for _ in range(20)],
    )
    model, labels = logcov.Recognizer(n_jobs=1), np.arange(len(clips)) % classes
    return best_time(lambda: model.fit(clips, labels)), best_time(lambda: model.predict(queries))


def figures() -> list[Figure]:
    real = join([logcov.describe(masks) for masks, _, _ in baseline.weizmann_masks()])
    usual = cost(real, 10_000, 10)
    larger = {
        "100,000 segments against 10,000": (100_000, 10),
        "100 classes against 10": (10_000, 100),
    }
    rows = []
    for what, size in larger.items():
        training, labelling = np.divide(cost(real, *size), usual)
        measured = f"{training:.1f} times as long to train, {labelling:.1f} to predict"
        rows.append(Figure(what, measured, "at most 10", max(training, labelling) <= 10))
    return rows


if __name__ == "__main__":
    report({"The default classifier": figures})
