"""The page on which timelines are watched and corrected."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any
from urllib.parse import quote

from logcov.actors.tracks import Tracks
from logcov.base import files
from logcov.base.clip import Clip, as_clip, source_name
from logcov.base.errors import LogcovError
from logcov.base.labels import NO_MOTION, NO_SIGNAL, UNKNOWN
from logcov.base.threads import give_up_if, on_threads
from logcov.base.times import TICKS_PER_SECOND, Span
from logcov.bouts.timeline import Timeline
from logcov.formats import name_from
from logcov.learning.corrections import SAME_REGION, SHARED_FRAME
from logcov.learning.fingerprints import fingerprint
from logcov.learning.model import Model
from logcov.learning.overlaps import shared_view
from logcov.report import palette
from logcov.report.copies import Shown, frames_of, write_piece
from logcov.report.following import aim, enclosing, sampled
from logcov.report.pages import data_address, write_page
from logcov.segments.cast import TrackFiles
from logcov.segments.descriptor import Kind
from logcov.video.frames import DEFAULT_FPS, SAME_TIME
from logcov.video.sources import opened

# Judgements. More video than this goes into a folder beside the page, which then opens at once.
EMBEDDED_BYTES = 32 << 20
LONG_SECONDS = 600
SHORT_COPY, LONG_COPY = (640 * 360, 30), (480 * 270, 15)  # Pixels, and frames a second.
ZOOMED = 5  # Times as many pixels, where the page zooms to an actor.


@dataclass(frozen=True)
class _Recording:
    clip: Clip
    timeline: Timeline
    tracks: Tracks | None

    @property
    def span(self) -> Span:
        return self.timeline.bouts[0].start, self.timeline.bouts[-1].end

    @property
    def film(self) -> tuple[object, ...]:
        """What the actors who share a copy of the video have in common."""
        clip = self.clip
        region = "of actors" if clip.actor else clip.crop
        return clip.file or id(clip.source), clip.fps, self.span, region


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
    known = TrackFiles()
    shown = [_recording(source, timeline, model, known) for source, timeline in recordings]
    if not shown:
        raise LogcovError(f"{path}: there are no timelines to show")
    files.refuse_overwriting([path], [recording.clip.source for recording in shown])
    keys = list(dict.fromkeys(each.film for each in shown))
    casts = [[each for each in shown if each.film == key] for key in keys]
    folder = Path(f"{path}.videos")
    beside: list[Path] = []
    with files.whole(path) as page, TemporaryDirectory(dir=page.parent, prefix=".logcov-") as work:
        films = _copy_videos(casts, model.descriptor.kind, Path(work), n_jobs, progress)
        copies = [Path(work, f"{index}.webm") for index in range(len(films))]
        if sum(copy.stat().st_size for copy in copies) <= EMBEDDED_BYTES:
            videos = [data_address(copy.read_bytes(), "video/webm") for copy in copies]
        else:
            folder.mkdir(exist_ok=True)
            beside = [Path(shutil.move(copy, folder / _own_name(copy))) for copy in copies]
            videos = [f"{quote(os.fsencode(folder.name))}/{copy.name}" for copy in beside]
        saved = {t: _tracks_file(t, Path(path)) for t in {each.clip.tracks for each in shown} if t}
        named = [replace(e, clip=replace(e.clip, tracks=saved.get(e.clip.tracks))) for e in shown]
        described = [_described(each, keys.index(each.film), model, Path(path)) for each in named]
        one = Path(shown[0].timeline.source).name
        write_page(
            page,
            "timeline/page.html",
            title=f"Timeline of {one}" if len(films) == 1 else f"{len(shown)} timelines",
            data=_data(films, described, model),
            videos=videos,
            folder=folder.name if beside else None,
        )
    _remove_copies(folder, {*map(os.path.realpath, beside), *(each.clip.file for each in shown)})
    return folder if beside else None


def _recording(source: object, timeline: Timeline, model: Model, known: TrackFiles) -> _Recording:
    if not timeline.bouts:
        raise LogcovError(f"{timeline.source}: the timeline has no bouts to show")
    clip = as_clip(source)
    given = timeline.tracks or clip.tracks
    clip = replace(
        clip,
        fps=clip.fps or timeline.given_fps,
        crop=timeline.crop or clip.crop or model.settings.crop,
        actor=timeline.actor or clip.actor,
        tracks=given,
    )
    followed = known.resolved(clip)
    return _Recording(replace(clip, actor=followed.actor), timeline, followed.tracks)


def _copy_videos(
    casts: Sequence[Sequence[_Recording]],
    kind: Kind,
    folder: Path,
    n_jobs: int | None,
    progress: Callable[[float, float], None],
) -> list[dict[str, Any]]:
    """Write one copy for the actors of each film, and return what the player must know of it."""
    lengths = [cast[0].span[1] - cast[0].span[0] for cast in casts]
    done, total = [0.0] * len(casts), sum(lengths)

    def copy(index: int, threads: int, stop: Event | None) -> dict[str, Any]:
        cast = casts[index]
        clip, span = cast[0].clip, cast[0].span
        region = enclosing([each.clip.crop for each in cast], clip)
        pixels, rate = LONG_COPY if lengths[index] > LONG_SECONDS else SHORT_COPY
        pixels *= ZOOMED if len(cast) > 1 or cast[0].tracks else 1

        def frames() -> Iterator[Shown]:
            for frame in frames_of(replace(clip, crop=region), kind, pixels):
                give_up_if(stop)
                yield frame
                if frame[1] - span[0] >= min(done[index] + 1, lengths[index] - SAME_TIME):
                    done[index] = min(frame[1] - span[0], lengths[index])
                    progress(sum(done), total)

        piece = write_piece(folder / f"{index}.webm", frames(), span, rate)
        tracks = sampled({each.clip.actor: each.tracks for each in cast}, span, piece["times"])
        return piece | {"index": index, "region": region, "seconds": None, "tracks": tracks}

    return on_threads(copy, range(len(casts)), n_jobs)


def _own_name(copy: Path) -> str:
    """A copy is named after its contents, which tells it from anybody else's file."""
    with copy.open("rb") as file:
        return f"{hashlib.file_digest(file, 'sha256').hexdigest()[:16]}{copy.suffix}"


def _remove_copies(folder: Path, kept: Collection[object]) -> None:
    """Remove the copies that an earlier page of this name left, and nothing else."""
    for file in folder.glob("?" * 16 + ".webm"):
        if os.path.realpath(file) not in kept and file.is_file() and file.name == _own_name(file):
            file.unlink()


def _data(films: list[Any], recordings: list[dict[str, Any]], model: Model) -> dict[str, Any]:
    return {
        # The browser files corrections under this key, so they never meet other bouts.
        "key": "logcov " + hashlib.sha256(json.dumps(recordings).encode()).hexdigest(),
        "recordings": [each | {"key": index} for index, each in enumerate(recordings)],
        "slack": SHARED_FRAME,
        **editor_data(films, model.classes),
        **_stillness(model),
    }


def _stillness(model: Model) -> dict[str, Any]:
    """Return the guesses that no label makes an example, and the labels that need motion."""
    how, moving = model.descriptor, ~model.judge.scorer.still_classes
    if not (how.lead.of_masks or "posture" in dict(how.blocks)):
        return {"blank": [NO_MOTION, NO_SIGNAL], "moving": []}
    labels = [] if how.lead.of_masks else compress(model.classes, moving)
    return {"blank": [NO_SIGNAL], "moving": list(map(str, labels))}


def editor_data(films: list[dict[str, Any]], classes: Sequence[object]) -> dict[str, Any]:
    """Return what the editor needs beside its recordings."""
    return {
        "films": films,
        "classes": [str(label) for label in classes],
        "palette": palette.PALETTE,
        "reserved": list(palette.RESERVED_PAINTS.items()),
        "still": NO_MOTION,
        "unknown": UNKNOWN,
    }


def _described(recording: _Recording, film: int, model: Model, page: Path) -> dict[str, Any]:
    clip, timeline, tracks = recording.clip, recording.timeline, recording.tracks
    frame = 1 / min(timeline.fps or TICKS_PER_SECOND, TICKS_PER_SECOND)
    # Nobody knows where the browser saves the table, but `add` knows where the model is.
    start = model.path.parent if model.path else Path()
    return {
        "film": film,
        "name": name_from(page.parent, timeline.source),
        "path": clip.file and name_from(start, source_name(clip)),
        "crop": clip.crop,
        "fps": clip.fps,
        "tracks": clip.tracks and name_from(start, str(clip.tracks)),
        "start": recording.span[0],
        "end": recording.span[1],
        "taught": _taught(clip, model),
        "shortest": model.descriptor.shortest(frame) + frame - 1e-6,  # A stretch can lose a frame.
        "bouts": [[b.start, b.end, str(b.label), b.confidence] for b in timeline.bouts],
        **aim(clip, tracks, recording.span),
    }


def _tracks_file(tracks: Any, page: Path) -> str:
    """Tracks that are in no file get one beside the page, so that its table can name them."""
    if not isinstance(tracks, Tracks):
        return os.fsdecode(tracks)
    with TemporaryDirectory(dir=page.parent, prefix=".logcov-") as work:
        tracks.save(file := Path(work, "tracks.csv"))
        return str(file.replace(page.with_name(f"{page.stem}.tracks-{_own_name(file)}")))


def _taught(clip: Clip, model: Model) -> list[tuple[float, float, str]]:
    """Return the model's own clips of this actor, which a row given to `add` would replace."""
    content = fingerprint(clip)
    taught = [
        example
        for example in model.examples
        if (example.recording == content or (clip.file and example.segments.file == clip.file))
        and (
            example.segments.actor in (None, clip.actor)
            if clip.tracks
            else shared_view(example.crop, clip.crop, example.segments.view) >= SAME_REGION
        )
    ]
    with opened(clip) as reader:
        own = reader.own_fps or DEFAULT_FPS
    speeds = [(example.segments.fps or own) / (clip.fps or own) for example in taught]
    return [
        (e.span[0] * k, e.span[1] * k, str(e.label)) for e, k in zip(taught, speeds, strict=True)
    ]
