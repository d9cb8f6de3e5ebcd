"""The packets of one connection, to frames with times."""

from collections import deque
from collections.abc import Callable, Iterator

from av import VideoFrame

from logcov.video.frames import Loss
from logcov.video.live.connection import Connection
from logcov.video.packets.clock import Clock, has_stamps
from logcov.video.packets.recovery import Decoder

_CLOSEST_ARRIVALS = 1 / 60  # a judgement: webcams are no faster, so closer frames were held up
_REMEMBERED_KEYS = 32  # more than a decoder holds back: 16 reordered frames and 8 threads


class Receiver:
    """Iterating gives frames with times from 0, and a loss for each packet until one is sound."""

    clock: Clock
    """Set before the first frame."""

    def __init__(self, link: Connection, fps: float | None, drop: Callable[[], None]) -> None:
        self._link, self._given_fps, self._drop = link, fps, drop
        self.assumed = self.by_arrival = False
        self.skipping = False
        """Set it to pass over the packets up to the next key frame."""

    def __iter__(self) -> Iterator[tuple[float, VideoFrame | Loss]]:
        link, first, shown = self._link, None, 0.0
        for number, frame in self._numbered():
            if isinstance(frame, Loss):
                pass
            elif first is None:
                first, came = number, link.latest.time
                self._start_clock(frame)
            elif self.by_arrival:
                shown = max(link.latest.time - came, shown + _CLOSEST_ARRIVALS)
            elif link.interval:
                shown = (number - first) / self.clock.fps
            elif (stamped := self.clock.tick(frame)) is not None:
                shown = stamped
            else:
                continue
            yield shown, frame

    def _start_clock(self, first: VideoFrame) -> None:
        link = self._link
        self.clock = Clock(link.stream, self._given_fps)
        self.clock.tick(first)
        # A webcam's Motion JPEG has no clock, though FFmpeg may stamp it at 25 frames a second.
        clockless = "jpeg" in link.stream.container.format.name and not self._given_fps
        self.by_arrival = clockless and link.endless
        self.assumed = (clockless or self.clock.assumed) and not self.by_arrival
        if self._given_fps or not self.clock.stamped:
            link.interval = 1 / self.clock.fps

    def _numbered(self) -> Iterator[tuple[int, VideoFrame | Loss]]:
        """Number the frames. Each key frame's packet tells how many have been lost before it."""
        keys: deque[tuple[int | None, int]] = deque(maxlen=_REMEMBERED_KEYS)
        decoder, number = None, -1
        loss: Loss | None = Loss("it has no key frame")
        for count, packet in enumerate(self._link):
            decoder = decoder or Decoder(self._link.stream)
            if packet.is_keyframe:
                if not has_stamps(self._link.stream):
                    packet.pts = count  # to know its frame by
                keys.append((packet.pts, count))
                self.skipping = False
            if self.skipping:
                self._drop()
                continue
            if self._link.burst:  # Some HLS servers count packets afresh in each segment.
                packet.is_corrupt = False
            for frame in list(decoder.decode(packet)) or filter(None, [loss]):
                loss = frame if isinstance(frame, Loss) else None
                if isinstance(frame, VideoFrame):
                    known = frame.key_frame and frame.pts is not None
                    number = max(number + 1, dict(keys).get(frame.pts, 0) if known else 0)
                yield number, frame
        if decoder:
            yield from enumerate(decoder.decode(None), number + 1)
