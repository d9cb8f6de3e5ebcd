"""Describing masks: against the baseline, on two threads, and as the job grows."""

from functools import cache

from harness import Figure, Race, race, report  # isort: skip

import baseline
import numpy as np
from threadpoolctl import threadpool_limits

import logcov


@cache
def clips() -> list[np.ndarray]:
    return [masks for masks, _, _ in baseline.weizmann_masks()]


def describe(masks: np.ndarray, n_jobs: int = 1) -> np.ndarray:
    return logcov.describe(masks, features="silhouette", n_jobs=n_jobs).covariances


def describe_batch(n_jobs: int) -> list[np.ndarray]:
    described = logcov.describe_many(clips(), features="silhouette", n_jobs=n_jobs)
    return [segments.covariances for segments in described]


def close(ours: list[np.ndarray], theirs: list[np.ndarray], tolerance: float = 1e-6) -> bool:
    """The same segments, with each entry within `tolerance` of √(Cii·Cjj)."""
    if [len(clip) for clip in ours] != [len(clip) for clip in theirs]:
        return False
    ours, theirs = np.concatenate(ours), np.concatenate(theirs)
    spread = np.sqrt(np.einsum("nii->ni", theirs))
    return bool(np.all(abs(ours - theirs) <= tolerance * spread[:, None] * spread[..., None]))


@cache
def races() -> list[Race]:
    with threadpool_limits(1):
        return [
            race(
                "Describe the 90 Weizmann mask clips",
                "`baseline.silhouette_covariances`",
                lambda: [describe(masks) for masks in clips()],
                lambda: [baseline.silhouette_covariances(masks) for masks in clips()],
                close,
            )
        ]


def two_threads() -> list[Figure]:
    long = np.concatenate(clips() * 4)
    jobs = {
        f"one mask array of {len(long):,} frames": lambda n_jobs: [describe(long, n_jobs)],
        "the batch of 90 mask clips": describe_batch,
    }
    rows = []
    for name, job in jobs.items():
        ratio = race(
            name,
            "one thread",
            lambda job=job: job(2),
            lambda job=job: job(1),
            lambda two, one: close(two, one, tolerance=0),
            rounds=15,
        ).speedup
        rows.append(
            Figure(f"Two threads against one: {name}", f"{ratio:.2f}×", "1.75×", ratio >= 1.75)
        )
    return rows


def growth() -> list[Figure]:
    usual = np.concatenate(clips())[:2000]
    rows, columns = (np.arange(int(side * 10**0.5)) // 10**0.5 for side in usual.shape[1:])
    larger = {
        "frames": np.concatenate([usual] * 10),
        "pixels": usual.take(rows.astype(int), axis=1).take(columns.astype(int), axis=2),
    }
    results = []
    for name, masks in larger.items():
        ratio = race(
            name,
            "the usual size",
            lambda: describe(usual),
            lambda masks=masks: describe(masks),
            # Enlarged or repeated, the same silhouettes have nearly the same features.
            lambda small, large: close([large[: len(small)]], [small], tolerance=0.2),
        ).speedup
        check = f"Describing masks with ten times the {name}"
        results.append(Figure(check, f"{ratio:.1f}× as long", "about 10×", ratio <= 12))
    return results


def figures() -> list[Figure]:
    (masks,) = races()
    rate = sum(map(len, clips())) / masks.ours
    measured = f"{masks.speedup:.0f}× ({rate:,.0f} frames a second)"
    headline = Figure(f"{masks.work}, against {masks.peer}", measured, "60×", masks.speedup >= 60)
    return [headline, *two_threads(), *growth()]


if __name__ == "__main__":
    report({"Silhouettes": figures})
