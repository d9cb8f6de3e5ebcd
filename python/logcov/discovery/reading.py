"""Sources to Recordings. Segments are packed as they come, so a day's video needs little memory."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from os import PathLike
from threading import Event, Lock
from typing import Any

import numpy as np

from logcov import video
from logcov.base.clip import Clip, as_clip, source_name
from logcov.base.errors import LogcovError
from logcov.base.threads import give_up_if, on_threads
from logcov.base.times import Span
from logcov.bouts.recording import warn_of_trouble
from logcov.discovery.freshness import content, stamp
from logcov.discovery.packing import pack
from logcov.discovery.recordings import CHUNK, WHOLLY, Recording, kept_tracks
from logcov.features.blocks import Block
from logcov.geometry.checks import Floats
from logcov.learning.fingerprints import KnownSegments, identified
from logcov.segments.batch import portable
from logcov.segments.cache import Cache, Memory
from logcov.segments.cast import Cast, cast_of
from logcov.segments.cluster import backend_is_chosen, on_backend
from logcov.segments.describer import Describer, Piece
from logcov.segments.descriptor import Descriptor, View
from logcov.segments.segments import Segments, join
from logcov.segments.settings import Settings
from logcov.segments.views import view_of
from logcov.segments.wiring import actor_pieces
from logcov.video.sources import naming

BATCH_SECONDS = 10.0
"""Video between two reports of progress, and before the first early index. A judgement."""

GROWTH = 1.02
"""Reports grow further apart, because each copies the times so far."""
GLANCES, GLANCE_SECONDS = 3, 60
"""What the view is told from. A judgement: it is described twice."""

Outcome = list[Recording] | LogcovError


@dataclass(frozen=True)
class Reader:
    """How each source is described. `cast` has the keywords that choose actors."""

    settings: Settings
    descriptor: Descriptor
    cast: dict[str, Any]
    memory: Memory = None

    def view(self, clips: Sequence[Clip], n_jobs: int | None) -> View:
        """Tell from the first minute of a few clips whether they were filmed from above."""
        seen = []
        for clip in clips[:: -(-len(clips) // GLANCES)]:
            start = clip.start or 0
            with suppress(LogcovError):  # The whole reading will report it, if it is still so.
                cast = self._cast(as_clip(Clip(clip, start, start + GLANCE_SECONDS)), n_jobs)
                steps = actor_pieces(cast, self.settings, self.descriptor, n_jobs)
                seen += [piece.segments for _, _, pieces, _ in steps for piece in pieces]
        return view_of([each for each in seen if len(each)])

    def read(
        self,
        clips: Sequence[Clip],
        n_jobs: int | None,
        progress: Callable[[float, float], None] | None,
        early: Callable[[dict[int, list[Recording]]], None] | None,
    ) -> list[Outcome]:
        """`early` gets the recordings so far of each clip, whenever they have doubled."""
        if backend_is_chosen():
            tasks = [(portable(clip), None) for clip in clips]
            return on_backend(self._work, tasks, n_jobs, progress)
        watch = _Watch(sum(map(_duration, clips)) if progress else 0, progress, early)
        watched = [(clip, partial(watch.report, i)) for i, clip in enumerate(clips)]
        return on_threads(self._work, watched, n_jobs) if clips else []

    def _work(self, task: tuple[Clip, Any], threads: int, stop: Event | None) -> Outcome:
        clip, report = task

        def read(*_: object) -> list[Outcome]:
            try:
                for recordings in self._growing(clip, threads, stop):
                    if report is not None:
                        report(recordings)
            except LogcovError as error:
                return [error]
            return [recordings]

        purpose = self.descriptor, self.settings, request(clip, self.cast)
        return Cache(self.memory).get(purpose, [clip], read)[0]

    def _growing(self, clip: Clip, threads: int, stop: Event | None) -> Iterator[list[Recording]]:
        """Yield a recording for each actor, longer each time."""
        # Taken before the reading, so that a change during it is noticed.
        asked, dates, known = request(clip, self.cast), stamp(clip.file), content(clip)
        cast, lanes, reported = self._cast(clip, threads), dict[int, _Lane](), 0.0

        def recordings(tracks: Any) -> list[Recording]:
            found = [lanes[i].recording(known) for i in sorted(lanes)]
            return [Recording(*each, asked, dates, kept_tracks(tracks)) for each in found]

        with closing(actor_pieces(cast, self.settings, self.descriptor, threads)) as steps:
            for i, describer, pieces, has_ended in steps:
                give_up_if(stop)
                with naming(clip):
                    lanes[i] = lanes.get(i) or _Lane(describer)
                    lanes[i].take_in(pieces, has_ended)
                done = describer.now - describer.span[0]
                if i == len(cast.clips) - 1 and done >= GROWTH * reported + BATCH_SECONDS:
                    reported = done
                    yield recordings(cast.given)
        warn_of_trouble([lane.describer for lane in lanes.values()], source_name(clip))
        yield recordings(cast.tracks)

    def _cast(self, clip: Clip, n_jobs: int | None) -> Cast:
        masks = self.descriptor.kind == "masks"
        own = {} if clip.tracks else self.cast
        return cast_of(clip, self.settings, masks, **own, n_jobs=n_jobs)


def of_segments(segments: Segments) -> Recording:
    """Return the recording of what has been described already."""
    (known,) = identified([segments], [segments], 1)
    if (np.diff(known.start) <= 0).any():
        raise LogcovError(f"{known.source}: the segments are not in order of time")
    chunks = (_packed(known, first) for first in range(0, len(known), CHUNK))
    return Recording(replace(known, blocks={}), tuple(chunks), stamp=stamp(known.file))


def request(clip: Clip, cast: dict[str, Any]) -> str:
    """Return a hash of all that is asked of a source, besides the settings."""
    import joblib

    def held(tracks: Any) -> object:  # Not the object itself, which changes as it caches.
        if isinstance(tracks, str | PathLike):
            return content(Clip(tracks))
        return tracks and {name: tracks.at(tracks.times(name), [name]) for name in tracks.actors}

    asked = vars(clip) | cast | {"source": None, "tracks": held(clip.tracks or cast["tracks"])}
    return str(joblib.hash(repr([*(asked | {"tracks": joblib.hash(asked["tracks"])}).items()])))


def _packed(segments: Segments, first: int) -> bytes:
    rows = slice(first, first + CHUNK)
    return pack({name: block.rows(rows) for name, block in segments.blocks.items()})


def _duration(clip: Clip) -> float:
    return (clip.end or video.probe(clip).duration or 0) - (clip.start or 0)


@dataclass
class _Lane:
    """One actor's segments, on their way into chunks."""

    describer: Describer
    takes: dict[float, Span] = field(default_factory=dict)
    chunks: list[bytes] = field(default_factory=list)
    starts: list[Floats] = field(default_factory=list)
    ends: list[Floats] = field(default_factory=list)
    hidden: bytearray = field(default_factory=bytearray)
    waiting: list[Segments] = field(default_factory=list)
    fitted: bool = False

    def __post_init__(self) -> None:
        """Begin with no segments, which is all that an actor who is never seen will have."""
        how, clip, times = self.describer.descriptor, self.describer.clip, np.zeros(0)
        blocks = {each.name: Block.zeros(0, each.size) for each in how.sets}
        place = source_name(clip), (0, 0), clip.file, clip.crop, clip.actor
        self.waiting.append(Segments(blocks, times, times, how, *place, fps=clip.fps))

    def take_in(self, pieces: list[Piece], has_ended: bool) -> None:
        for segments, take, settled, _, hidden in pieces:
            self.hidden += np.full(len(segments), WHOLLY * hidden).round().astype("u1").tobytes()
            self.takes[take[0]], self.fitted = take, self.fitted or settled > take[0]
            self.waiting += [segments] if len(segments) else []
        while sum(map(len, self.waiting)) >= CHUNK:
            rows = join(self.waiting)
            self.chunks.append(_packed(rows, 0))
            self.starts.append(rows.start[:CHUNK])
            self.ends.append(rows.end[:CHUNK])
            self.waiting = [rows[CHUNK:]]
        if has_ended and not self.chunks and not any(map(len, self.waiting)):
            self.describer.refuse_if_blind(self.fitted)

    def recording(self, fingerprint: str) -> tuple[KnownSegments, tuple[bytes, ...], Any]:
        rest = join(self.waiting)
        start, end = np.hstack([*self.starts, rest.start]), np.hstack([*self.ends, rest.end])
        takes, span = tuple(self.takes.values()), self.describer.span
        whole = replace(rest, blocks={}, start=start, end=end, span=span, takes=takes)
        outline = KnownSegments(**vars(whole), recording=fingerprint)
        chunks, hidden = [_packed(rest, 0)] if len(rest) else [], np.array(self.hidden, np.uint8)
        return outline, (*self.chunks, *chunks), hidden if hidden.any() else None


class _Watch:
    """Adds up what the threads have read."""

    def __init__(self, total: float, progress: Any, early: Any) -> None:
        self._total, self._progress, self._early = total, progress, early
        self._found: dict[int, list[Recording]] = {}
        self._done, self._next, self._lock = dict[int, float](), BATCH_SECONDS, Lock()

    def report(self, clip: int, recordings: list[Recording]) -> None:
        with self._lock:
            self._found[clip] = recordings
            self._done[clip] = max((each.span[1] - each.span[0] for each in recordings), default=0)
            done = sum(self._done.values())
            if self._progress:
                self._progress(done, max(done, self._total))
            if self._early and done >= self._next:
                self._next = 2 * done
                self._early(self._found)
