"""Frames from a camera, a URL or a pipe: reconnected when they stop, and never far behind."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress

from av import FFmpegError, VideoFrame

from logcov.base.clip import source_name
from logcov.base.errors import LogcovError
from logcov.base.threads import thread_count
from logcov.video.clock import Clock
from logcov.video.connection import POLL, Address, Connection
from logcov.video.decoding import picture_of
from logcov.video.frames import DEFAULT_FPS, Picture
from logcov.video.sources import naming

LATE = 1.0
"""A frame this many seconds behind the source is decoded, but dropped."""
VERY_LATE = 3.0
"""Then decoding alone is too slow, and packets are dropped up to the next key frame."""
RETRY_DELAYS = (0.25, 0.5, 1.0, 2.0)
_NOTICE_INTERVAL = 10.0
_CLOSEST_ARRIVALS = 1 / 60


class Feed:
    """Iterating gives (seconds from the first frame, picture), and None when the signal is lost.

    It ends with a pipe or a file, after `give_up` seconds without a signal, or on `stop()`.
    `say` is given a sentence on each loss, each return and the dropped frames.
    """

    def __init__(
        self,
        source: str,
        say: Callable[[str], None],
        *,
        fps: float | None = None,
        give_up: float | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.name = source_name(source)
        if fps is not None and not 0 < fps < math.inf:
            raise LogcovError(f"fps must be above 0, not {fps}")
        with naming(source):
            self._address = Address.of(source)
        self._say, self._given_fps, self._threads = say, fps, thread_count(n_jobs)
        self._give_up = math.inf if give_up is None else give_up
        self._stopped = False
        self._latest: tuple[float, float] | None = None  # a frame's time, and when it came
        self._noticed = -math.inf
        self.fps = fps or DEFAULT_FPS
        self.dropped = 0

    def stop(self) -> None:
        """End the iteration soon. Safe in a signal handler, since it takes no lock."""
        self._stopped = True

    def now(self) -> float:
        """Return the time that a frame would have if it came now."""
        shown, came = self._latest or (0.0, time.monotonic())
        return shown + time.monotonic() - came

    def __iter__(self) -> Iterator[tuple[float, Picture] | None]:
        failures = 0
        while not self._stopped:
            before = self._latest
            with closing(Connection(self._address, self._threads, lambda: self._stopped)) as link:
                yield from self._pictures(link)
            if self._stopped or (self._latest is not before and link.fault is None):
                break
            cause = link.fault or "it has no frames"
            if self._latest is None:
                raise LogcovError(f"{self.name}: cannot be read ({cause})")
            if not self._address.may_drop:
                raise LogcovError(f"{self.name}: cut at {self._latest[0]:.2f} s ({cause})")
            if self._latest is not before:
                failures = 0
                self._say(f"{self.name}: no signal from {self._latest[0]:.2f} s ({cause})")
                yield None
            self._wait(RETRY_DELAYS[min(failures, len(RETRY_DELAYS) - 1)], self._latest[1], cause)
            failures += 1
        if self.dropped:
            self._say(f"{self.name}: dropped {self.dropped} frames in all")

    def _wait(self, seconds: float, lost: float, cause: str) -> None:
        until = time.monotonic() + seconds
        while time.monotonic() < until and not self._stopped:
            if time.monotonic() - lost >= self._give_up:
                raise LogcovError(f"{self.name}: no signal for {self._give_up:g} s ({cause})")
            time.sleep(POLL)

    def _pictures(self, link: Connection) -> Iterator[tuple[float, Picture]]:
        offset = on_time = None
        decoder = _Decoder(link, self._given_fps, self._drop)
        for shown, frame in decoder:
            if offset is None:
                self.fps, offset = decoder.fps, 0.0
                if self._latest is not None:
                    offset = max(self.now(), self._latest[0] + 2 / self.fps)
                    self._say(f"{self.name}: the signal is back at {offset:.2f} s")
            came = time.monotonic()
            self._latest = offset + shown, came
            # Lateness counts from when no packet was overdue, so a source's own pauses add none.
            if on_time is None or link.waited or self._address.kind == "file":
                on_time = came - shown
            late = came - shown - on_time
            if late <= LATE:
                yield offset + shown, picture_of(frame, link.stream)
            else:
                decoder.skipping = late > VERY_LATE
                self._drop()

    def _drop(self) -> None:
        self.dropped += 1
        if time.monotonic() - self._noticed > _NOTICE_INTERVAL:
            self._noticed = time.monotonic()
            self._say(f"{self.name}: cannot keep up, so dropping frames ({self.dropped} so far)")


class _Decoder:
    """Gives a connection's frames, with strictly increasing times from 0."""

    def __init__(self, link: Connection, fps: float | None, drop: Callable[[], None]) -> None:
        self._link, self._given_fps, self._drop = link, fps, drop
        self._arrived, self._skipped = 0.0, 0
        self.fps = fps or DEFAULT_FPS
        self.skipping = False
        """Set it to pass over the packets up to the next key frame."""

    def __iter__(self) -> Iterator[tuple[float, VideoFrame]]:
        frames = self._frames()
        if (frame := next(frames, None)) is None:
            return
        stream, first, latest = self._link.stream, self._arrived, 0.0
        clock = Clock(stream, self._given_fps)
        clock.tick(frame)
        self.fps = clock.fps
        # A webcam's Motion JPEG has no clock, though FFmpeg may stamp it at 25 frames a second.
        clockless = "jpeg" in stream.container.format.name
        yield latest, frame
        for count, frame in enumerate(frames, start=1):
            if clockless and self._link.endless and not self._given_fps:
                latest = max(self._arrived - first, latest + _CLOSEST_ARRIVALS)
            elif clockless or not clock.stamped:
                latest = (count + self._skipped) / self.fps
            elif (shown := clock.tick(frame)) is not None:
                latest = shown
            else:
                continue
            yield latest, frame

    def _frames(self) -> Iterator[VideoFrame]:
        decoder = None
        for arrived, packet in self._link:
            self._arrived, decoder = arrived, self._link.stream.codec_context
            if self.skipping and not packet.is_keyframe:
                self._skipped += 1
                self._drop()
                continue
            if self.skipping:
                self.skipping = False
                decoder.flush_buffers()
            with suppress(FFmpegError):  # A stream is often joined between key frames.
                yield from decoder.decode(packet)
        if decoder is not None:
            with suppress(FFmpegError):
                yield from decoder.decode(None)
