"""Frames from a camera, a URL or a pipe: reconnected when they stop, and never far behind."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path

from av import FFmpegError, VideoFrame

from logcov.base.clip import source_name
from logcov.base.errors import LogcovError
from logcov.base.threads import thread_count
from logcov.video.address import Address
from logcov.video.clock import Clock
from logcov.video.connection import SILENCE, Connection, wall_time
from logcov.video.decoding import picture_of
from logcov.video.frames import DEFAULT_FPS, Loss, Picture
from logcov.video.sources import naming
from logcov.video.tunnel import POLL

# These are all judgements, in seconds.
LATE = 1.0
"""A frame this far behind the source is decoded, but dropped."""
VERY_LATE = 3.0
"""Then decoding alone is too slow, and packets are dropped up to the next key frame."""
RETRY_DELAYS = (0.25, 0.5, 1.0, 2.0)
_NOTICE_INTERVAL = 10.0
_CLOSEST_ARRIVALS = 1 / 60


class Feed:
    """Iterating gives (seconds from the first frame, a picture or the start of a loss).

    It ends with a pipe or a file, after `give_up` seconds without a picture, or on `stop()`.
    `say` is given a sentence on each loss, each return and the dropped frames.
    """

    def __init__(
        self,
        source: str,
        say: Callable[[str], None],
        *,
        fps: float | None = None,
        give_up: float | None = None,
        trust: Path | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.name = source_name(source)
        if fps is not None and not 0 < fps < math.inf:
            raise LogcovError(f"fps must be above 0, not {fps}")
        with naming(source):
            self._address = Address(source, trust)
        self._say: Callable[[str], None] = lambda text: say(f"{self.name}: {text}")
        self._given_fps, self._threads = fps, thread_count(n_jobs)
        self._give_up = math.inf if give_up is None else give_up
        self._stopped = self._live = False
        self._shown, self._came = -math.inf, 0.0  # the latest frame's time and arrival
        self._zero = math.inf  # the wall time of the first frame
        self._loss: Loss | None = None
        self._noticed = -math.inf
        self._reached = 0.0
        self.fps = fps or DEFAULT_FPS
        self.dropped = 0

    def stop(self) -> None:
        """End the iteration soon. Safe in a signal handler, since it takes no lock."""
        self._stopped = True

    @property
    def end(self) -> float | None:
        """The time that a loss has reached, if the signal is lost now."""
        if not self._loss:
            return None
        return self._shown + wall_time() - self._came if self._live else self._reached

    def __iter__(self) -> Iterator[tuple[float, Picture | Loss]]:
        failures, self._came = 0, wall_time() + SILENCE  # A first key frame takes a while.
        while not self._stopped:
            before = self._shown
            with closing(Connection(self._address, self._threads, lambda: self._stopped)) as link:
                yield from self._pictures(link)
            if self._stopped or (self._shown >= 0 and link.fault is None):
                break
            cause = link.fault or "it has no frames"
            if self._shown < 0:
                raise LogcovError(f"{self.name}: cannot be read ({cause})")
            if not self._live:
                raise LogcovError(f"{self.name}: cut at {self._shown:.2f} s ({cause})")
            yield from self._lose(Loss(cause))
            failures = failures + 1 if self._shown == before else 0
            until = wall_time() + RETRY_DELAYS[min(failures, len(RETRY_DELAYS) - 1)]
            while wall_time() < until and not self._stopped:
                self._check_patience(cause)
                time.sleep(POLL)
        if self.dropped:
            self._say(f"dropped {self.dropped} frames in all")

    def _pictures(self, link: Connection) -> Iterator[tuple[float, Picture | Loss]]:
        decoder = _Decoder(link, self._given_fps, self._drop)
        start, pauses, on_time, sets_zero = None, 0.0, math.inf, False
        for shown, frame in decoder:
            if isinstance(frame, Loss):
                self._reached += 1 / self.fps
                yield from self._lose(frame)
                self._check_patience(frame.cause)
                continue
            if start is None:
                if self._live and not link.endless:
                    return  # It finished during the outage, and would be played from its start.
                if decoder.assumed and self._shown < 0:
                    self._say(
                        f"has no clock, so {DEFAULT_FPS:g} frames a second are assumed. "
                        "Give its rate with --fps"
                    )
                start, pauses = self._start_of(link), link.unstamped_pauses
                self.fps, self._live, sets_zero = decoder.fps, link.endless, self._zero == math.inf
            if link.unstamped_pauses > pauses and not decoder.by_arrival:
                start, pauses = start + link.unstamped_pauses - pauses, link.unstamped_pauses
                yield from self._lose(Loss("it paused"))
            shown += start
            if self._loss and shown < self._shown + 1.5 / self.fps:
                continue  # It is sent again, or leaves no room for the gap.
            if self._loss:
                self._say(f"the signal is back at {shown:.2f} s")
            self._shown, self._came = shown, link.latest.time
            self._loss, self._reached = None, shown + 1 / self.fps
            if sets_zero:  # Were each connection to move it, their errors would add up.
                self._zero = min(self._zero, self._came - shown)
            # Lateness counts from when no packet was overdue, so a source's own pauses add none.
            can_wait = not self._live and self._address.kind != "pipe"
            if link.waited or can_wait or on_time == math.inf:
                on_time = wall_time() - shown
            late = wall_time() - shown - on_time
            if late <= LATE + link.burst:
                yield shown, picture_of(frame, link.stream)
            else:
                decoder.skipping = late > VERY_LATE + link.burst
                self._drop()

    def _start_of(self, link: Connection) -> float:
        """Return the time of a connection's first frame, by the wall clock."""
        if self._shown < 0:
            return 0.0
        now = link.latest.time
        backlog = now - link.due(link.latest)
        if now - self._zero > self._shown and backlog < SILENCE + link.burst:
            return now - backlog - self._zero
        self._zero = math.inf  # The source outruns the wall clock, so add only the outage.
        return self._shown + max(now - self._came, 2 / self.fps)

    def _lose(self, loss: Loss) -> Iterator[tuple[float, Loss]]:
        earlier, self._loss = self._loss, loss if self._shown >= 0 else None
        if self._loss and not earlier:
            self._say(f"no signal from {self._shown:.2f} s ({loss.cause})")
            yield self._shown + 1 / self.fps, loss
        elif earlier and "--trust" in loss.cause and loss != earlier:  # Waiting will not mend it.
            self._say(loss.cause)

    def _check_patience(self, cause: str) -> None:
        if self._address.may_drop and wall_time() - self._came >= self._give_up:
            raise LogcovError(f"{self.name}: no signal for {self._give_up:g} s ({cause})")

    def _drop(self) -> None:
        self.dropped += 1
        if wall_time() - self._noticed > _NOTICE_INTERVAL:
            self._noticed = wall_time()
            self._say(f"cannot keep up, so dropping frames ({self.dropped} so far)")


class _Decoder:
    """Gives a connection's sound frames, with times from 0, and a loss for each spoilt packet."""

    def __init__(self, link: Connection, fps: float | None, drop: Callable[[], None]) -> None:
        self._link, self._given_fps, self._drop = link, fps, drop
        self.fps = fps or DEFAULT_FPS
        self.assumed = self.by_arrival = False
        self.skipping = False
        """Set it to pass over the packets up to the next key frame."""

    def __iter__(self) -> Iterator[tuple[float, VideoFrame | Loss]]:
        link, clock, shown = self._link, None, 0.0
        for number, frame in self._frames():
            if isinstance(frame, Loss):
                pass
            elif clock is None:
                clock, first, came = self._clock(frame), number, link.latest.time
            elif self.by_arrival:
                shown = max(link.latest.time - came, shown + _CLOSEST_ARRIVALS)
            elif link.interval:
                shown = (number - first) / self.fps
            elif (stamped := clock.tick(frame)) is not None:
                shown = stamped
            else:
                continue
            yield shown, frame

    def _clock(self, first: VideoFrame) -> Clock:
        stream = self._link.stream
        clock = Clock(stream, self._given_fps)
        clock.tick(first)
        self.fps = clock.fps
        # A webcam's Motion JPEG has no clock, though FFmpeg may stamp it at 25 frames a second.
        jpeg = "jpeg" in stream.container.format.name
        if jpeg or self._given_fps or not clock.stamped:
            self._link.interval = 1 / self.fps
        if not self._given_fps:
            self.by_arrival = jpeg and self._link.endless
            stated = not jpeg and (clock.stamped or stream.codec_context.framerate)
            self.assumed = not (stated or self.by_arrival)
        return clock

    def _frames(self) -> Iterator[tuple[int, VideoFrame | Loss]]:
        """Number the frames, counting those that are lost."""
        decoder, number, spoilt = None, 0, True  # A stream is often joined between key frames.
        for count, packet in enumerate(self._link):
            decoder = self._link.stream.codec_context
            if packet.is_keyframe and (spoilt or self.skipping):
                number, spoilt, self.skipping = count, False, False
                decoder.flush_buffers()
            if self.skipping:
                self._drop()
                continue
            # Some HLS servers count packets afresh in each segment, which FFmpeg takes for a loss.
            spoilt |= packet.is_corrupt and not self._link.burst
            try:
                frames = [] if spoilt else decoder.decode(packet)
            except FFmpegError:
                frames, spoilt = [], True
            if spoilt := spoilt or any(frame.is_corrupt for frame in frames):
                yield number, Loss("a frame is damaged")
            else:
                yield from enumerate(frames, number)
                number += len(frames)
        if decoder and not spoilt:
            with suppress(FFmpegError):
                yield from enumerate((f for f in decoder.decode(None) if not f.is_corrupt), number)
