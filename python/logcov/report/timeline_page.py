"""The page on which timelines are watched and corrected, and a timeline in a notebook."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any
from urllib.parse import quote

from logcov import video
from logcov.base import files
from logcov.base.clip import Clip
from logcov.base.errors import LogcovError
from logcov.base.labels import NO_MOTION, NO_SIGNAL, RESERVED
from logcov.base.threads import give_up_if, on_threads
from logcov.base.times import TICKS_PER_SECOND
from logcov.bouts.timeline import Timeline
from logcov.learning.model import Model
from logcov.report import palette
from logcov.report.pages import data_address, render, write_page
from logcov.report.pictures import viewable
from logcov.report.webm import write_webm
from logcov.segments.descriptor import Kind

EMBEDDED_BYTES = 32 << 20
"""More video than this goes into a folder beside the page, which then still opens at once."""
LONG_SECONDS = 600
# (pixels, frames a second) of the copy.
SHORT_COPY, LONG_COPY = (640 * 360, 30), (480 * 270, 15)


@dataclass(frozen=True)
class _Recording:
    clip: Clip
    timeline: Timeline

    @property
    def seconds(self) -> float:
        return self.timeline.bouts[-1].end - self.timeline.bouts[0].start


def write_timelines(
    recordings: Sequence[tuple[object, Timeline]],
    model: Model,
    path: files.StrPath,
    *,
    n_jobs: int | None = None,
    progress: Callable[[float, float], None] = lambda done, total: None,
) -> Path | None:
    """Write the page for pairs of a source and the timeline that `model` gave it.

    Returns the folder of videos that must stay beside the page, or None if they are inside it.
    `progress` is given the seconds of video that have been copied, and their total.
    """
    shown = [_recording(source, timeline, model) for source, timeline in recordings]
    if not shown:
        raise LogcovError(f"{path}: there are no timelines to show")
    inputs = [recording.clip.source for recording in shown]
    files.refuse_overwriting([path], inputs)
    with files.whole(path) as page, TemporaryDirectory(dir=page.parent, prefix=".logcov-") as work:
        copies = _copy_videos(shown, model.descriptor.kind, Path(work), n_jobs, progress)
        folder = None
        if sum(copy.stat().st_size for copy in copies) <= EMBEDDED_BYTES:
            videos = [data_address(copy.read_bytes(), "video/webm") for copy in copies]
        else:
            folder = Path(f"{path}.videos")
            videos = _move_beside(copies, folder, inputs)
        one = Path(shown[0].timeline.source).name
        write_page(
            page,
            "timeline/page.html",
            title=f"Timeline of {one}" if len(shown) == 1 else f"{len(shown)} timelines",
            data=_data(shown, model),
            videos=videos,
            folder=folder and folder.name,
        )
    return folder


def timeline_html(timeline: Timeline) -> str:
    """Return a lane and the totals for each label, as HTML with no script."""
    bouts = timeline.bouts
    totals = sorted(
        (t for t in timeline.summary() if t.bouts),
        key=lambda t: (t.label in RESERVED, str(t.label)),
    )
    colours = palette.colours([str(total.label) for total in totals])
    lanes = [
        (total, colours[str(total.label)], [bout for bout in bouts if bout.label == total.label])
        for total in totals
    ]
    return render("timeline/cell.html", source=timeline.source, bouts=bouts, lanes=lanes)


def _recording(source: object, timeline: Timeline, model: Model) -> _Recording:
    if not timeline.bouts:
        raise LogcovError(f"{timeline.source}: the timeline has no bouts to show")
    clip = video.as_clip(source)
    return _Recording(replace(clip, crop=clip.crop or model.settings.crop), timeline)


def _copy_videos(
    shown: Sequence[_Recording],
    kind: Kind,
    folder: Path,
    n_jobs: int | None,
    progress: Callable[[float, float], None],
) -> list[Path]:
    done, total = [0.0] * len(shown), sum(recording.seconds for recording in shown)

    def copy(index: int, threads: int, stop: Event | None) -> Path:
        recording, path = shown[index], folder / f"{index + 1}.webm"
        max_pixels, rate = LONG_COPY if recording.seconds > LONG_SECONDS else SHORT_COPY

        def blocks() -> Iterator[video.Frames]:
            for frames in viewable(recording.clip, kind, max_pixels):
                give_up_if(stop)
                yield frames
                done[index] = frames.end - recording.timeline.bouts[0].start
                progress(sum(done), total)

        write_webm(path, blocks(), rate)
        return path

    return on_threads(copy, range(len(shown)), n_jobs)


def _move_beside(copies: list[Path], folder: Path, inputs: Sequence[object]) -> list[str]:
    """Move the videos into `folder`, and return their addresses relative to the page."""
    folder.mkdir(exist_ok=True)
    files.refuse_overwriting([folder / copy.name for copy in copies], inputs)
    for copy in copies:
        with files.whole(folder / copy.name) as target:
            shutil.move(copy, target)
    return [f"{quote(os.fsencode(folder.name))}/{copy.name}" for copy in copies]


def _data(shown: Sequence[_Recording], model: Model) -> dict[str, Any]:
    recordings = [_described(index, recording, model) for index, recording in enumerate(shown)]
    return {
        # The browser files corrections under this key, so they never meet other bouts.
        "key": "logcov " + hashlib.sha256(json.dumps(recordings).encode()).hexdigest(),
        "recordings": recordings,
        "classes": [str(label) for label in model.classes],
        "palette": palette.PALETTE,
        "reserved": list(palette.RESERVED_PAINTS.items()),
        "blank": [NO_MOTION, NO_SIGNAL],
    }


def _described(index: int, recording: _Recording, model: Model) -> dict[str, Any]:
    clip, timeline = recording.clip, recording.timeline
    frame = 1 / min(timeline.fps or TICKS_PER_SECOND, TICKS_PER_SECOND)
    return {
        "index": index,
        "name": timeline.source,
        "path": clip.file,  # Absolute, since nobody knows where the browser saves the table.
        "crop": clip.crop,
        "fps": clip.fps,
        "shortest": model.descriptor.shortest(frame) + frame - 1e-6,  # A stretch can lose a frame.
        "bouts": [[b.start, b.end, str(b.label), b.confidence] for b in timeline.bouts],
    }
