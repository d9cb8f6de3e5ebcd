"""What the benchmarks share: the real data, the baseline, and a fair race."""

import os
import sys
import time
import timeit
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av

SHARED = Path(__file__).resolve().parents[2] / "shared"
DATA = SHARED / "data"
WEBCAM = DATA / "awkward/webcam_720p_15fps.mp4"
sys.path.insert(0, str(SHARED))

# These slow the peers' BLAS, and are read when NumPy is first imported.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)


def decode(path: Path) -> int:
    """Decode on one thread and do nothing else. Return the number of frames."""
    with av.open(path) as container:
        container.streams.video[0].codec_context.thread_count = 1
        return sum(1 for _ in container.decode(video=0))


@dataclass(frozen=True)
class Race:
    """The best times of logcov and of a peer on one job, in seconds."""

    work: str
    peer: str
    ours: float
    theirs: float

    @property
    def speedup(self) -> float:
        return self.theirs / self.ours


def race(
    work: str,
    peer: str,
    ours: Callable[[], Any],
    theirs: Callable[[], Any],
    agree: Callable[[Any, Any], bool],
    rounds: int = 5,
) -> Race:
    """Alternate the two, and report their best times only if `agree(ours(), theirs())`."""
    best, answers = [float("inf")] * 2, [None] * 2
    for _ in range(rounds):
        for side, run in enumerate((ours, theirs)):
            began = time.perf_counter()
            answers[side] = run()
            best[side] = min(best[side], time.perf_counter() - began)
    if not agree(*answers):
        raise SystemExit(f"{work}: logcov and {peer} disagree")
    return Race(work, peer, *best)


@dataclass(frozen=True)
class Figure:
    """One measured row of a table, beside what is required of it."""

    check: str
    measured: str
    required: str = ""
    met: bool = True


def report(tables: dict[str, Callable[[], list[Figure]]]) -> None:
    """Measure and print each table in Markdown, and exit with status 1 if a figure was missed."""
    missed = []
    for title, measure in tables.items():
        figures = measure()
        print(f"\n## {title}\n\n| Check | Measured | Required |\n|---|---|---|")
        for figure in figures:
            miss = "" if figure.met else " **(missed)**"
            print(f"| {figure.check} | {figure.measured}{miss} | {figure.required} |", flush=True)
        missed += [figure.check for figure in figures if not figure.met]
    if missed:
        raise SystemExit("\n  ".join(["Missed:", *missed]))


def best_time(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, number=1, repeat=3))
