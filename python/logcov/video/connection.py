"""One connection to a camera, a URL or a pipe.

A thread opens it and reads its packets, because FFmpeg cannot be interrupted while it waits.
"""

from __future__ import annotations

import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, Full, Queue
from threading import Thread
from typing import Any, Literal

import av
from av import FFmpegError, Packet, VideoStream
from av.container import InputContainer

from logcov.base.errors import LogcovError
from logcov.video.decoding import OPEN_OPTIONS, video_stream

OPEN_TIMEOUT = 10.0
READ_TIMEOUT = 5.0
POLL = 0.05
_QUEUED_PACKETS = 48
_QUICK_START = {"analyzeduration": "500000"}  # microseconds; FFmpeg's own default is 5 s
_NETWORK_OPTIONS = {
    "protocol_whitelist": "http,https,httpproxy,tcp,tls,udp,rtp,rtmp,rtmps,srt,crypto",
    "rtsp_flags": "prefer_tcp",
}


@dataclass(frozen=True)
class Address:
    """What to give FFmpeg for a source."""

    kind: Literal["camera", "url", "pipe", "file"]
    location: str
    options: dict[str, str]
    format: str | None = None

    @classmethod
    def of(cls, source: str) -> Address:
        if source == "-":
            return cls("pipe", "pipe:0", OPEN_OPTIONS | {"protocol_whitelist": "pipe"})
        if re.match(r"[A-Za-z][A-Za-z0-9+]*://", source):
            return cls("url", source, _NETWORK_OPTIONS)
        path, system = Path(source), sys.platform
        if path.is_file() or path.is_fifo():
            return cls("file" if path.is_file() else "pipe", f"file:{source}", OPEN_OPTIONS)
        if system == "win32" and source.startswith("video="):
            return cls("camera", source, {}, "dshow")
        if system == "darwin" and source.isdecimal():
            return cls("camera", source, {"framerate": "30"}, "avfoundation")
        if system == "linux" and (source.isdecimal() or path.is_char_device()):
            device = f"/dev/video{source}" if source.isdecimal() else source
            return cls("camera", device, {}, "v4l2")
        raise LogcovError("no such camera, pipe or file")

    @property
    def may_drop(self) -> bool:
        """Whether silence or an end means a fault that may pass."""
        return self.kind in ("camera", "url")

    def open(self) -> InputContainer:
        return av.open(
            self.location,
            mode="r",
            format=self.format,
            options=self.options | _QUICK_START,
            timeout=(OPEN_TIMEOUT, READ_TIMEOUT) if self.may_drop else None,
            metadata_errors="replace",
        )


class Connection:
    """Iterating gives (arrival time, packet), until the input ends or `stopped()` is true."""

    stream: VideoStream
    """Set before the first packet."""

    def __init__(self, address: Address, threads: int, stopped: Callable[[], bool]) -> None:
        self._address, self._threads, self._stopped = address, threads, stopped
        self._queue: Queue[tuple[float, Packet[Any]] | None] = Queue(_QUEUED_PACKETS)
        self._closed = False
        self.endless = False
        """Whether it is a live source, and not a pipe or a file, which a URL may also name."""
        self.fault: str | None = None
        """Why the input ended, unless it was complete."""
        self.waited = True
        """Whether the latest packet had to be waited for, so that none is overdue."""
        Thread(target=self._run, daemon=True).start()

    def __iter__(self) -> Iterator[tuple[float, Packet[Any]]]:
        while not self._stopped():
            try:
                item = self._queue.get(timeout=POLL)
            except Empty:
                continue
            if item is None:
                return
            yield item
            self.waited = self._queue.empty()

    def close(self) -> None:
        self._closed = True

    def _run(self) -> None:
        try:
            with self._address.open() as container:
                try:
                    self._read(container)
                except FFmpegError as error:
                    self.fault = _cause(error)
                self._put(None)
                while not self._closed:  # The stream is in use until its last packet is decoded.
                    time.sleep(POLL)
        except (FFmpegError, LogcovError) as error:
            self.fault = _cause(error)
        finally:
            self._put(None)

    def _read(self, container: InputContainer) -> None:
        self.stream = video_stream(container, self._threads)
        self.endless = self._address.may_drop and (container.size or 0) <= 0
        for packet in container.demux(self.stream):
            if self._closed:
                return
            if packet.size:
                self._put((time.monotonic(), packet))
        self.fault = "the stream ended" if self.endless else None

    def _put(self, item: tuple[float, Packet[Any]] | None) -> None:
        while not self._closed:
            with suppress(Full):
                self._queue.put(item, timeout=POLL)
                return


def _cause(error: Exception) -> str:
    """Leave out the rest of FFmpeg's message, which quotes the URL with its password."""
    if isinstance(error, av.error.ExitError):
        return "no answer"
    return str(error.strerror if isinstance(error, FFmpegError) else error)
