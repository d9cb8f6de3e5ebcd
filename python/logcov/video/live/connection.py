"""One connection to a camera, a URL or a pipe.

A thread opens it and reads its packets, because FFmpeg cannot be interrupted while it waits.
"""

from __future__ import annotations

import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from http.client import HTTPException
from itertools import islice
from queue import Empty, Full, Queue
from threading import Thread
from typing import Any, NamedTuple

from av import FFmpegError, Packet, VideoStream
from av.stream import Discard

from logcov.base.errors import LogcovError
from logcov.video.live.address import TIMEOUT, Address
from logcov.video.live.tunnel import POLL, cause_of
from logcov.video.live.web import Web
from logcov.video.packets.decoding import Decoding, video_stream

# These four are judgements.
SILENCE = 5.0
"""Seconds without a packet after which the source counts as lost."""
PAUSE = 1.0
"""A shorter wait for a packet is taken for the network's jitter."""
_QUEUED_PACKETS = 48
_MOST_AHEAD = 2000


def wall_time() -> float:
    """Return seconds that, unlike `time.monotonic`, go on while the computer sleeps."""
    if sys.platform == "win32":
        return time.monotonic()
    return time.clock_gettime(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))


class Arrival(NamedTuple):
    packet: Packet[Any]
    time: float
    wait: float


class Connection:
    """Iterating gives packets, until the input ends or falls silent, or `stopped()` is true."""

    stream: VideoStream
    """Set before the first packet."""
    latest: Arrival

    def __init__(self, address: Address, decoding: Decoding, stopped: Callable[[], bool]) -> None:
        self._address, self._decoding, self._stopped = address, decoding, stopped
        self._queue: Queue[Arrival | None] = Queue(_QUEUED_PACKETS)
        self._ahead: deque[Arrival | None] = deque()
        self._web: Web | None = None
        self._closed = False
        self._heard = wall_time() + 2 * TIMEOUT  # Opening takes several answers.
        self.fault: str | None = None
        """Why the input ended, unless it was complete."""
        self.waited = True
        """Whether the latest packet had to be waited for, so that none is overdue."""
        self.interval: float | None = None
        """Set it to the time between frames, if their timestamps mean nothing."""
        self.unstamped_pauses = 0.0
        """The seconds for which the source has stopped, and its timestamps with it."""
        Thread(target=self._run, daemon=True).start()

    @property
    def endless(self) -> bool:
        """Whether it is a live source, and not a pipe or a file, which a URL may also name."""
        return self._web.endless if self._web else self._address.may_drop

    @property
    def burst(self) -> float:
        """The seconds for which a sound source may be silent. RFC 8216, 6.2.1, gives the 1.5."""
        return 1.5 * self._web.burst if self._web else 0.0

    def __iter__(self) -> Iterator[Packet[Any]]:
        previous = None
        while not self._stopped():
            if not self._ahead and not self._fetch():
                if self._address.may_drop and wall_time() - self._heard > SILENCE + self.burst:
                    return self._fail("no answer")
                continue
            if (arrival := self._ahead.popleft()) is None:
                return
            self.latest = arrival
            if previous and self.endless and arrival.wait > PAUSE + self.burst:
                pause = self.due(previous) - previous.time
                # The last few packets that FFmpeg hands over are old, however late they come.
                if pause > PAUSE + self.burst and None not in islice(self._ahead, 3):
                    self.unstamped_pauses += pause
            yield arrival.packet
            previous, self.waited = arrival, not self._ahead and self._queue.empty()

    def due(self, since: Arrival) -> float:
        """Return when a packet would have come with no delay, to judge by those that follow it.

        After a wait, a source may send in a rush what it has kept back, so this looks ahead.
        """
        until = wall_time() + PAUSE
        while wall_time() < until and None not in self._ahead and len(self._ahead) < _MOST_AHEAD:
            self._fetch()
        times, elapsed = [], 0.0
        for arrival in filter(None, (self.latest, *self._ahead)):
            before, after = since.packet.dts, arrival.packet.dts
            if self.interval or before is None or after is None:
                elapsed += self.interval or 0.0
            else:
                elapsed += max(0.0, (after - before) * float(self.stream.time_base or 0))
            times.append(arrival.time - elapsed)
            since = arrival
        return min(times)

    def close(self) -> None:
        self._closed = True
        if self._web:
            self._web.end()

    def _fetch(self) -> bool:
        with suppress(Empty):
            self._ahead.append(self._queue.get(timeout=POLL))
            return True
        return False

    def _fail(self, cause: str) -> None:
        self.fault = self.fault or cause

    def _run(self) -> None:
        with ExitStack() as resources:
            try:
                self._read(resources)
            except (FFmpegError, OSError, ValueError, HTTPException, LogcovError) as error:
                self._fail(cause_of(error))
            finally:
                self._put(None)
            while not self._closed:  # The stream is in use until its last packet is decoded.
                time.sleep(POLL)

    def _read(self, resources: ExitStack) -> None:
        container = self._address.open(
            resources, self._fail, lambda web: setattr(self, "_web", web)
        )
        self.stream = video_stream(resources.enter_context(container), self._decoding, live=True)
        for other in container.streams:  # or HLS would fetch every variant
            other.discard = Discard.default if other is self.stream else Discard.all
        for packet in container.demux(self.stream):
            if self._closed:
                return
            if packet.size:
                self._put(Arrival(packet, wall_time(), wall_time() - self._heard))
                self._heard = wall_time()
        if self.endless:
            self._fail("the stream ended")

    def _put(self, item: Arrival | None) -> None:
        while not self._closed:
            with suppress(Full):
                self._queue.put(item, timeout=POLL)
                return
