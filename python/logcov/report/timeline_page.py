"""The page on which timelines are watched and corrected, and a timeline in a notebook."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any
from urllib.parse import quote

from logcov.base import files
from logcov.base.clip import Clip, as_clip, source_name
from logcov.base.errors import LogcovError
from logcov.base.labels import NO_MOTION, NO_SIGNAL, RESERVED
from logcov.base.threads import give_up_if, on_threads
from logcov.base.times import TICKS_PER_SECOND
from logcov.bouts.timeline import Timeline
from logcov.formats import name_from
from logcov.learning.corrections import SAME_REGION, SHARED_FRAME
from logcov.learning.fingerprints import fingerprint
from logcov.learning.model import Model
from logcov.learning.overlaps import shared_view, simultaneous
from logcov.report import palette
from logcov.report.copies import small_copy
from logcov.report.pages import data_address, render, write_page
from logcov.segments.descriptor import Kind
from logcov.video.frames import DEFAULT_FPS, Pixels
from logcov.video.sources import opened
from logcov.video.writing import encode

# Judgements. More video than this goes into a folder beside the page, which then opens at once.
EMBEDDED_BYTES = 32 << 20
LONG_SECONDS = 600
SHORT_COPY, LONG_COPY = (640 * 360, 30), (480 * 270, 15)  # Pixels, and frames a second.


@dataclass(frozen=True)
class _Recording:
    clip: Clip
    timeline: Timeline

    @property
    def span(self) -> tuple[float, float]:
        return self.timeline.bouts[0].start, self.timeline.bouts[-1].end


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
    files.refuse_overwriting([path], [recording.clip.source for recording in shown])
    folder = Path(f"{path}.videos")
    beside: list[Path] = []
    with files.whole(path) as page, TemporaryDirectory(dir=page.parent, prefix=".logcov-") as work:
        copies = _copy_videos(shown, model.descriptor.kind, Path(work), n_jobs, progress)
        if sum(copy.stat().st_size for copy in copies) <= EMBEDDED_BYTES:
            videos = [data_address(copy.read_bytes(), "video/webm") for copy in copies]
        else:
            folder.mkdir(exist_ok=True)
            beside = [Path(shutil.move(copy, folder / _own_name(copy))) for copy in copies]
            videos = [f"{quote(os.fsencode(folder.name))}/{copy.name}" for copy in beside]
        one = Path(shown[0].timeline.source).name
        write_page(
            page,
            "timeline/page.html",
            title=f"Timeline of {one}" if len(shown) == 1 else f"{len(shown)} timelines",
            data=_data(shown, model, Path(path).parent),
            videos=videos,
            folder=folder.name if beside else None,
        )
    _remove_copies(folder, {*map(os.path.realpath, beside), *(each.clip.file for each in shown)})
    return folder if beside else None


def timeline_html(timeline: Timeline) -> str:
    """Return a lane and the totals for each label, as HTML with no script."""
    bouts = timeline.bouts
    occurred = (total for total in timeline.summary() if total.bouts)
    totals = sorted(occurred, key=lambda total: (total.label in RESERVED, str(total.label)))
    colours = palette.colours([str(total.label) for total in totals])
    lanes = [
        (total, colours[str(total.label)], [bout for bout in bouts if bout.label == total.label])
        for total in totals
    ]
    return render("timeline/cell.html", source=timeline.source, bouts=bouts, lanes=lanes)


def _recording(source: object, timeline: Timeline, model: Model) -> _Recording:
    if not timeline.bouts:
        raise LogcovError(f"{timeline.source}: the timeline has no bouts to show")
    clip = as_clip(source).within(timeline.crop or model.settings.crop)
    return _Recording(replace(clip, fps=clip.fps or timeline.given_fps), timeline)


def _copy_videos(
    shown: Sequence[_Recording],
    kind: Kind,
    folder: Path,
    n_jobs: int | None,
    progress: Callable[[float, float], None],
) -> list[Path]:
    lengths = [recording.span[1] - recording.span[0] for recording in shown]
    done, total = [0.0] * len(shown), sum(lengths)

    def pictures(index: int, stop: Event | None) -> Iterator[tuple[int, Pixels]]:
        limits = LONG_COPY if lengths[index] > LONG_SECONDS else SHORT_COPY
        for stamp, picture in small_copy(shown[index].clip, kind, shown[index].span, *limits):
            give_up_if(stop)
            yield stamp, picture
            if stamp / 1000 >= min(done[index] + 1, lengths[index]):
                done[index] = stamp / 1000
                progress(sum(done), total)

    def copy(index: int, threads: int, stop: Event | None) -> Path:
        encode(path := folder / f"{index}.webm", "webm", pictures(index, stop))
        return path

    return on_threads(copy, range(len(shown)), n_jobs)


def _own_name(video: Path) -> str:
    """A copy is named after its contents, which tells it from anybody else's file."""
    with video.open("rb") as file:
        return f"{hashlib.file_digest(file, 'sha256').hexdigest()[:16]}.webm"


def _remove_copies(folder: Path, kept: Collection[object]) -> None:
    """Remove the copies that an earlier page of this name left, and nothing else."""
    for file in folder.glob("?" * 16 + ".webm"):
        if os.path.realpath(file) not in kept and file.is_file() and file.name == _own_name(file):
            file.unlink()


def _data(shown: Sequence[_Recording], model: Model, folder: Path) -> dict[str, Any]:
    recordings = [_described(index, each, model, folder) for index, each in enumerate(shown)]
    return {
        # The browser files corrections under this key, so they never meet other bouts.
        "key": "logcov " + hashlib.sha256(json.dumps(recordings).encode()).hexdigest(),
        "recordings": recordings,
        "classes": [str(label) for label in model.classes],
        "palette": palette.PALETTE,
        "reserved": list(palette.RESERVED_PAINTS.items()),
        "blank": [NO_MOTION, NO_SIGNAL],
    }


def _described(index: int, recording: _Recording, model: Model, folder: Path) -> dict[str, Any]:
    clip, timeline = recording.clip, recording.timeline
    frame = 1 / min(timeline.fps or TICKS_PER_SECOND, TICKS_PER_SECOND)
    # Nobody knows where the browser saves the table, but `add` knows where the model is.
    start = model.path.parent if model.path else Path()
    return {
        "index": index,
        "name": name_from(folder, timeline.source),
        "path": clip.file and name_from(start, source_name(clip)),
        "crop": clip.crop,
        "fps": clip.fps,
        "actor": timeline.actor,
        "disputed": _disputed(recording, model),
        "shortest": model.descriptor.shortest(frame) + frame - 1e-6,  # A stretch can lose a frame.
        "bouts": [[b.start, b.end, str(b.label), b.confidence] for b in timeline.bouts],
    }


def _disputed(recording: _Recording, model: Model) -> list[int]:
    """Return the places of the bouts that, given to `add`, would replace another label."""
    clip, timeline, content = recording.clip, recording.timeline, fingerprint(recording.clip)
    taught = [
        example
        for example in model.examples
        if (example.recording == content or (clip.file and example.segments.file == clip.file))
        and shared_view(example.crop, clip.crop, example.segments.view) >= SAME_REGION
    ]
    with opened(clip) as reader:
        own = reader.own_fps or DEFAULT_FPS
    speeds = [(example.segments.fps or own) / (clip.fps or own) for example in taught]
    marks = [("", e.span[0] * k, e.span[1] * k) for e, k in zip(taught, speeds, strict=True)]
    pairs = simultaneous([("", b.start, b.end) for b in timeline.bouts], marks, SHARED_FRAME)
    return sorted({i for i, j in pairs if timeline.bouts[i].label != taught[j].label})
