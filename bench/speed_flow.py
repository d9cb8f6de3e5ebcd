"""Describing footage on one core, decoding included: against the baseline, and bare decoding."""

import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

from harness import DATA, WEBCAM, Figure, Race, best_time, decode, race, report  # isort: skip

import av
import baseline
import cv2
import numpy as np
from threadpoolctl import threadpool_limits

import logcov
from logcov.segments.segments import join

CLIPS = baseline.listed_clips(DATA / "weizmann/clips.csv")
PATHS, LABELS, PEOPLE = zip(*CLIPS, strict=True)


def describe(source: object) -> logcov.Segments:
    return logcov.describe(source, features="flow", n_jobs=1)


def agree(ours: list[np.ndarray], theirs: list[np.ndarray]) -> bool:
    """The two flows differ, but the segments must not, nor the spread of x, y, t and It."""
    if [len(clip) for clip in ours] != [len(clip) for clip in theirs]:
        return False
    a, b = (np.einsum("nii->ni", np.concatenate(clips))[:, :4] for clips in (ours, theirs))
    return bool(np.median(np.abs(a / b - 1), axis=0).max() < 0.01)


def enlarge_to_1080p(path: Path) -> Path:
    with av.open(WEBCAM) as original, av.open(path, "w") as copy:
        source = original.streams.video[0]
        stream = copy.add_stream("libx264", source.average_rate, {"crf": "18"})
        stream.width, stream.height, stream.time_base = 1920, 1080, source.time_base
        stream.codec_context.time_base = source.time_base
        for frame in original.decode(source):
            large = frame.reformat(1920, 1080, "yuv420p", interpolation="BICUBIC")
            large.pict_type = av.video.frame.PictureType.NONE
            copy.mux(stream.encode(large))
        copy.mux(stream.encode())
    return path


def against_decoding(size: str, path: Path) -> Race:
    def whole(segments: logcov.Segments, frames: int) -> bool:
        return frames == decode(WEBCAM) and segments.end[-1] > segments.span[1] - 0.5

    work = f"Flow features of a {size} recording"
    return race(work, "bare decoding", lambda: describe(path), lambda: decode(path), whole, 9)


@cache
def races() -> list[Race]:
    cv2.setNumThreads(1)
    with threadpool_limits(1), tempfile.TemporaryDirectory() as folder:
        return [
            race(
                "Flow features of the 90 Weizmann videos",
                "`baseline.flow_covariances`",
                lambda: [describe(path).covariances for path in PATHS],
                lambda: [baseline.flow_covariances(baseline.grey_frames(path)) for path in PATHS],
                agree,
                rounds=3,
            ),
            against_decoding("720p", WEBCAM),
            against_decoding("1080p", enlarge_to_1080p(Path(folder, "1080p.mp4"))),
        ]


def defaults_against_thesis() -> Figure:
    def run(model: logcov.Recognizer) -> int:
        return int((model.fit(PATHS[1::2], LABELS[1::2]).predict(PATHS[::2]) == LABELS[::2]).sum())

    result = race(
        "Training on 45 Weizmann videos and predicting 45, with the defaults",
        "the thesis's flow and sparse setting",
        lambda: run(logcov.Recognizer(n_jobs=1)),
        lambda: run(logcov.Recognizer.thesis("flow", classifier="sparse", n_jobs=1)),
        lambda ours, theirs: min(ours, theirs) >= 36,
    )
    return slowdown(result, 3)


def two_threads() -> Figure:
    result = race(
        "Two threads against one: the batch of 90 videos",
        "one thread",
        lambda: logcov.describe_many(PATHS, "flow", n_jobs=2),
        lambda: logcov.describe_many(PATHS, "flow", n_jobs=1),
        lambda *runs: np.array_equal(*(join(run).covariances for run in runs)),
    )
    return Figure(result.work, f"{result.speedup:.2f}×", "1.75×", result.speedup >= 1.75)


def slowdown(result: Race, most: float) -> Figure:
    measured = f"{1 / result.speedup:.2f} times as long as {result.peer}"
    return Figure(result.work, measured, f"at most {most}", 1 / result.speedup <= most)


def growth() -> list[Figure]:
    frames = np.concatenate([baseline.grey_frames(path) for path in PATHS[::10]])
    jobs = {"frames": np.tile(frames, (10, 1, 1)), "pixels": np.tile(frames, (1, 2, 5))}
    usual = best_time(lambda: describe(frames))
    ratios = {what: best_time(lambda job=job: describe(job)) / usual for what, job in jobs.items()}
    return [
        Figure(
            f"Flow features, ten times the {what}",
            f"{ratio:.1f} times as long",
            "about 10",
            ratio < 12,
        )
        for what, ratio in ratios.items()
    ]


def start_up() -> Figure:
    def command(*arguments: object) -> float:
        line = [sys.executable, *map(str, arguments)]
        return best_time(lambda: subprocess.run(line, check=True, capture_output=True))

    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.logcov")
        logcov.Recognizer().fit(PATHS, LABELS, PEOPLE).save(model)
        ours = command("-m", "logcov", "predict", model, PATHS[0])
    ratio = ours / command("-c", "import av, numpy, typer")
    measured = f"{ratio:.1f} times as long as importing NumPy, PyAV and Typer ({ours:.2f} s)"
    return Figure("`logcov predict` on one clip, from a cold start", measured)


def figures() -> list[Figure]:
    small, *large = races()
    rate = sum(map(decode, PATHS)) / small.ours
    measured = f"{small.speedup:.1f}× {small.peer} ({rate:,.0f} frames a second)"
    return [
        Figure(small.work, measured, "20×", small.speedup >= 20),
        *(slowdown(result, 1.3) for result in large),
        defaults_against_thesis(),
        two_threads(),
        *growth(),
        start_up(),
    ]


if __name__ == "__main__":
    report({"Flow": figures})
