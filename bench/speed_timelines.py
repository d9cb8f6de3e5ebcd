"""Timelines: against bare decoding, on two cores against one, and of ten times the length."""

import re
import tempfile
import time
from functools import cache, partial
from operator import eq
from pathlib import Path
from statistics import median

from harness import DATA, WEBCAM, Figure, Race, decode, race, report  # isort: skip

import av
from joblib.externals.loky import ProcessPoolExecutor

from logcov import Settings, timelines, video
from logcov.bouts.recording import actor_timelines
from logcov.datasets import read_dataset
from logcov.learning import model_file
from logcov.learning.model import Model

LAB = [DATA / f"lab/{name}.mp4" for name in ("flies", "mouse", "spiders", "tubes")]
WALKS = DATA / "kth/videos/walking/person01_walking_d1_uncomp.mp4"


@cache
def trained() -> Model:
    data = read_dataset(DATA / "weizmann/clips.csv")
    return Model.train(data.clips, data.labels, data.groups, Settings())


def against_decoding(path: Path, rounds: int) -> Race:
    def frames_in_timeline() -> int:
        found = timelines.timeline(trained(), path, n_jobs=1)
        return round(found.fps * found.bouts[-1].end)

    work = f"A timeline of `{path.name}`"
    return race(work, "decoding", frames_in_timeline, lambda: decode(path), int.__eq__, rounds)


def one_core() -> list[Figure]:
    rows, ratios = [], {}
    for path in (*LAB, WEBCAM):
        result, size = against_decoding(path, 2 if path in LAB else 5), video.probe(path)
        ratios[path] = ratio = result.ours / result.theirs
        most = 0.8 if path.name == "spiders.mp4" else 1.5
        measured = (
            f"{ratio:.2f} times as long as decoding; "
            f"{size.duration / result.ours:.0f} hours of footage in an hour"
        )
        work = f"{result.work}, {size.width}×{size.height}"
        rows.append(Figure(work, measured, f"at most {most} times", ratio <= most))
    middle = median(ratios[path] for path in LAB)
    check = "The median of the four lab recordings"
    return [*rows, Figure(check, f"{middle:.2f} times as long", "at most 1.1", middle <= 1.1)]


def two_cores(path: Path) -> Figure:
    two, one = (partial(timelines.timeline, trained(), path, n_jobs=jobs) for jobs in (2, 1))
    result = race(f"Two cores against one, on `{path.name}`", "one core", two, one, eq, 2)
    gain = result.speedup
    return Figure(result.work, f"{gain:.2f} times as fast", "at least 1.75", gain >= 1.75)


def two_processes(path: Path) -> Figure:
    """The most that this machine's second core can give."""
    with ProcessPoolExecutor(2) as pool:
        result = race(
            f"Decoding `{path.name}` twice, in two processes against one",
            "one process",
            lambda: list(pool.map(decode, [path] * 2)),
            lambda: [decode(path) for _ in range(2)],
            eq,
            2,
        )
    return Figure(result.work, f"{result.speedup:.2f} times as fast")


def repeat(source: Path, seconds: float, path: Path) -> None:
    """Copy the source's packets again and again, until `seconds` are filled."""
    with av.open(source) as original, av.open(path, "w") as copy:
        stream = original.streams.video[0]
        target = copy.add_stream_from_template(stream)
        for turn in range(round(seconds / (stream.duration * stream.time_base))):
            original.seek(0)
            for packet in original.demux(stream):
                if packet.size:
                    packet.pts += turn * stream.duration
                    packet.dts += turn * stream.duration
                    packet.stream = target
                    copy.mux(packet)


def cost(model: Path, recording: Path, actors: int | None) -> tuple[float, float]:
    """Return the CPU seconds for each hour of video, and this process's peak memory in MB."""
    loaded, began = model_file.load(model, 1), time.process_time()
    hours = actor_timelines(loaded, recording, actors=actors, n_jobs=1)[0].bouts[-1].end / 3600
    seconds = time.process_time() - began
    # getrusage would include the parent's memory at the time of the fork.
    peak = re.search(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text())
    return seconds / hours, int(peak[1]) / 1024


def growth(taught: Model, source: Path, what: str, short: int, actors: int | None) -> list[Figure]:
    """Compare `short` minutes of the source, repeated, with ten times as many."""
    costs = []
    with tempfile.TemporaryDirectory() as folder:
        model, recording = Path(folder, "model.logcov"), Path(folder, "recording.mp4")
        model_file.save(taught, model)
        for minutes in (short, 10 * short):
            repeat(source, 60 * minutes, recording)
            with ProcessPoolExecutor(1) as fresh:  # It does not import the other benchmarks' peers.
                costs.append(fresh.submit(cost, model, recording, actors).result())
    (short_time, short_peak), (long_time, long_peak) = costs
    return [
        Figure(
            f"Peak memory, {10 * short} minutes against {short}",
            f"{long_peak:.0f} MB against {short_peak:.0f} MB ({long_peak / short_peak - 1:+.1%})",
            "within 10%",
            long_peak <= 1.1 * short_peak,
        ),
        Figure(
            f"Time for each hour of {what}, the same two",
            f"{long_time:.1f} s against {short_time:.1f} s",
            "in proportion, within 10%",
            long_time <= 1.1 * short_time,
        ),
    ]


def figures() -> list[Figure]:
    longer = growth(trained(), WALKS, "160×120 video", 5, None)
    return [*one_core(), *map(two_cores, LAB[:2]), two_processes(LAB[1]), *longer]


if __name__ == "__main__":
    report({"Timelines": figures})
