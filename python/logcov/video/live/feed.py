"""Frames from a camera, a URL or a pipe: reconnected when they stop, and never far behind."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

from logcov.base.clip import source_name
from logcov.base.errors import LogcovError
from logcov.base.threads import thread_count
from logcov.video.frames import DEFAULT_FPS, Loss, Picture
from logcov.video.live.address import Address
from logcov.video.live.connection import SILENCE, Connection, wall_time
from logcov.video.live.receiver import Receiver
from logcov.video.live.tunnel import POLL
from logcov.video.packets.decoding import Decoding, picture_of
from logcov.video.sources import naming

# These are all judgements, in seconds.
LATE = 1.0
"""A frame this far behind the source is decoded, but dropped."""
VERY_LATE = 3.0
"""Then decoding alone is too slow, and packets are dropped up to the next key frame."""
RETRY_DELAYS = (0.25, 0.5, 1.0, 2.0)
_NOTICE_INTERVAL = 10.0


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
        self._given_fps, self._decoding = fps, Decoding(thread_count(n_jobs))
        self._give_up = math.inf if give_up is None else give_up
        self._stopped = self._live = False
        self._shown, self._came = -math.inf, 0.0  # the latest frame's time and arrival
        self._zero = math.inf  # the wall time of the first frame
        self._loss: Loss | None = None
        self._noticed = -math.inf
        self._reached = 0.0
        self.fps = fps or DEFAULT_FPS
        self.dropped = 0

    def roughen(self) -> None:
        """Before iterating, allow the shortcut that is described in `Decoding`."""
        self._decoding = self._decoding._replace(rough=True)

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
            with closing(Connection(self._address, self._decoding, lambda: self._stopped)) as link:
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
        receiver = Receiver(link, self._given_fps, self._drop)
        start, pauses, on_time, sets_zero = None, 0.0, math.inf, False
        for shown, frame in receiver:
            if isinstance(frame, Loss):
                self._reached += 1 / self.fps
                yield from self._lose(frame)
                self._check_patience(frame.cause)
                continue
            if start is None:
                if self._live and not link.endless:
                    return  # It finished during the outage, and would be played from its start.
                if receiver.assumed and self._shown < 0:
                    self._say(
                        f"has no clock, so {DEFAULT_FPS:g} frames a second are assumed. "
                        "Give its rate with --fps"
                    )
                start, pauses = self._start_of(link), link.unstamped_pauses
                self.fps, self._live, sets_zero = (
                    receiver.clock.fps,
                    link.endless,
                    self._zero == math.inf,
                )
            if link.unstamped_pauses > pauses and not receiver.by_arrival:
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
                receiver.skipping = late > VERY_LATE + link.burst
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
