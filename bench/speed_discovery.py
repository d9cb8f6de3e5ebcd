"""An index's size, and how long it takes to search and to learn from marks. All on one core."""

import tempfile
from dataclasses import replace
from pathlib import Path

from harness import Figure, best_time, report  # isort: skip

import numpy as np

from accuracy_timelines import weizmann
from logcov import Clip, Index, Settings
from logcov.discovery import index_file
from logcov.discovery.learner import Learner, Mark
from logcov.segments.batch import describe_all
from logcov.segments.segments import join

HOUR, HOURS, MARKS = 3600, 100, 200


def an_hour(file: Path) -> tuple[Index, list[Mark]]:
    """Return an index of real clips, in a random order for an hour, and a mark on each."""
    frames, labels, _ = zip(*weizmann("videos"), strict=True)
    clips, parts, marks, now = describe_all(frames, Settings()), [], [], 0.0
    for i in np.random.default_rng(0).integers(len(clips), size=HOUR):
        if now < HOUR:
            parts.append(replace(clips[i], start=clips[i].start + now, end=clips[i].end + now))
            marks.append(Mark(file, None, now, now := parts[-1].start[-1] + 0.16, labels[i]))
    return Index([replace(join(parts), span=(0, now + 0.2), file=str(file))], n_jobs=1), marks


def figures() -> list[Figure]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        hour, marks = an_hour(folder / "0.mp4")
        hour.save(folder / "hour.index")
        size = (folder / "hour.index").stat().st_size / 1e6
        # Copies of one hour take as long to read and to search as different hours would.
        (one,) = hour.recordings
        copies = [
            replace(one, outline=replace(one.outline, file=f"{folder}/{k}.mp4", recording=str(k)))
            for k in range(HOURS)
        ]
        contents = index_file.Contents(hour.settings, hour.descriptor, copies, hour.space)
        index_file.save(contents, folder / "days.index")
        loading = best_time(lambda: Index.load(folder / "days.index"))
        days = Index.load(folder / "days.index", n_jobs=1)
    searching = best_time(lambda: days.search(Clip(marks[0].source, *marks[0][2:4])))
    learner = Learner(hour)
    learning = best_time(lambda: learner.learn(marks[:MARKS]).timeline(one))
    return [
        Figure("An hour of one actor", f"{size:.1f} MB", "at most 20", size <= 20),
        Figure("A search in 100 hours", f"{searching:.2f} s", "at most 2", searching <= 2),
        Figure("Loading those 100 hours", f"{loading:.1f} s"),
        Figure(
            "From 200 marks to an hour's timeline", f"{learning:.2f} s", "under 1", learning < 1
        ),
        Figure("Finding ten kinds in an hour", f"{best_time(lambda: hour.discover(10)):.1f} s"),
    ]


if __name__ == "__main__":
    report({"An index": figures})
