"""Timing a file's frames, which may be entered anywhere and may have losses."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from av import VideoFrame, VideoStream

from logcov.video.files.spacing import BURST_STEP, Values, even_bursts
from logcov.video.frames import Skipped
from logcov.video.packets.clock import FASTEST_CREDIBLE_FPS, Clock
from logcov.video.packets.damage import VideoPacket
from logcov.video.thinning import SHORTEST_INTERVAL, Foresight, Pace

_SAMPLE = 32  # a judgement: enough packets to show whether a file is stamped in bursts


class FileClock(Clock):
    """A Clock that may look up the stamps of all the frames, without decoding them.

    It does so only to tell a counted frame's number, and to even out bursts.
    `read_stamps(count)` gives those of the first `count` packets, or of all, in order.
    """

    def __init__(
        self, stream: VideoStream, fps: float | None, read_stamps: Callable[[int | None], Values]
    ) -> None:
        super().__init__(stream, fps)
        self._read_stamps, self._stream = read_stamps, stream
        self._in_mp4 = stream.container.format.name.startswith("mov")
        rate = float(stream.average_rate or 0)
        fast = 0 < rate <= FASTEST_CREDIBLE_FPS and 0.5 / rate < BURST_STEP
        self._close = (0.5 / rate if fast else BURST_STEP) / self._seconds(1)  # in ticks
        self._may_burst = not (self._counts or self._by_decoding_time)
        self._even: Values | None = None
        self._first = 0  # the `pts` that stands for 0 s
        self._delay = 0  # ticks for which the decoder holds a frame, where times go by decoding

    def begin(self, frame: VideoFrame, first: int | None) -> None:
        """Take the first good frame, and the `pts` of an earlier one that was spoilt, if any."""
        stamp, own = self._stamp(frame), frame.pts or 0
        self._first = own if first is None else first
        self._delay = 0 if stamp is None else stamp - own
        if first is not None and self._by_decoding_time:  # a later key frame may be shown later yet
            step = (frame.duration or 1) if self.stamped else 1
            self._delay = self._stream.codec_context.reorder_depth * step
        self._origin = self._first + self._delay

    @cached_property
    def _ticks(self) -> Values:
        stamps = self._read_stamps(None)
        return stamps[stamps >= self._first] - self._first

    @property
    def duration(self) -> float | None:
        """The length of stamped frames that are counted all the same."""
        return len(self._ticks) / self.fps if self.stamped and self._counts else None

    @property
    def own_fps(self) -> float | None:
        """The rate by the file itself."""
        doubted = self.stamped and (self._counts or not self._stated_fps)
        if doubted and len(self._ticks) and self._ticks[-1]:
            return (len(self._ticks) - 1) / self._seconds(int(self._ticks[-1]))
        return self._stated_fps

    def frame_times(self) -> Values | None:
        """Return the times that `tick` would give to all the frames, if their stamps tell."""
        if not self.stamped or len(self._ticks) < 2:
            return None
        if self._counts:
            return np.arange(len(self._ticks)) / self.fps
        reordered = self._by_decoding_time and self._stream.codec_context.reorder_depth
        if reordered and np.ptp(np.diff(self._ticks)):
            return None
        if self._may_burst:
            self._notice(np.diff(self._ticks).min(initial=np.inf))
        return self._ticks * self._seconds(1) if self._even is None else self._even

    def is_steady(self) -> bool:
        """Return whether no frames come in a burst, anywhere in the file."""
        close = self._may_burst and np.diff(self._ticks).min(initial=np.inf) < self._close
        return self._even is None and not close

    def foresight(self) -> Foresight | None:
        """Return one for the next packets, if they are of fast H.264 whose stamps are its times."""
        fast = self.fps * SHORTEST_INTERVAL > 1 and self._stream.codec_context.name == "h264"
        return Foresight(self._close) if fast and self._may_burst else None

    def pace(self, start: float) -> Pace:
        """Return a pace in ticks that begins at `start` seconds."""
        return Pace(self._first + start / self._seconds(1), SHORTEST_INTERVAL / self._seconds(1))

    def look_ahead(self, frame: VideoFrame | Skipped, following: VideoFrame | Skipped) -> None:
        """Notice a burst before its first frame is timed."""
        if self._may_burst and frame.pts is not None and following.pts is not None:
            self._notice(following.pts - frame.pts)

    def tick(self, frame: VideoFrame | Skipped) -> float | None:
        if self._even is None or self._number < 0:
            return super().tick(frame)
        self._number = max(self._number + 1, self._number_at(self._since_first(frame)))
        return self._advance(float(self._even[min(self._number, len(self._even) - 1)]))

    def resume(self, frame: VideoFrame) -> float | None:
        """Return the time of the first frame after a loss, as `tick` does."""
        interval = self.interval
        if self._by_decoding_time and frame.dts is None and frame.pts is not None:
            frame.dts = frame.pts + self._delay
        if self._counts and frame.pts is not None:
            self._number = max(self._number, self._number_at(self._since_first(frame)) - 1)
        self._number = max(self._number, 0)
        time = self.tick(frame)
        self.interval = interval
        return time

    def stamp_at(self, time: float) -> int:
        """Return the timestamp to seek to."""
        if self._may_burst:
            self._notice(np.diff(self._read_stamps(_SAMPLE)).min(initial=np.inf))
        if self._even is not None:
            number = float(np.searchsorted(self._even, time, "right") - 1)
        elif self._counts:
            number = time * self.fps
        else:
            return self._first + int(min(time / self._seconds(1), 2**60))
        return self._first + int(self._ticks[int(np.clip(number, 0, len(self._ticks) - 1))])

    def time_of(self, frame: VideoFrame) -> float | None:
        """Return the time of a frame found by seeking, if its stamp tells it."""
        if self._stamp(frame) is None:
            return None
        ticks = self._since_first(frame)
        if self._counts or self._even is not None:
            number = self._number_at(ticks)
            if np.count_nonzero(self._ticks[number : number + 2] == ticks) != 1:
                return None
        return self._time_at(ticks)

    def enter(self, frame: VideoFrame, time: float) -> None:
        """Go on from a frame found by seeking."""
        self.time, self._running, self._number = time, True, 1
        if self._counts or self._even is not None:
            self._number = self._number_at(self._since_first(frame))

    def end(self, frame: VideoFrame, packet: VideoPacket) -> float:
        """Return when the last frame stops being shown, given it and the last packet."""
        if self._counts:
            return (self._number + 1) / self.fps
        ticks = frame.duration
        if self._in_mp4 and packet.dts is not None and len(self._stream.index_entries):
            # An MP4 lists durations in the order of decoding. Its last entry is the last frame's,
            # though B-frames put another frame there, and is what remains of the track's length.
            rest = (
                (self._stream.duration or 0) - packet.dts + self._stream.index_entries[0].timestamp
            )
            ticks = packet.duration or 0
            ticks = rest if 0 < rest < ticks else ticks
        stated = self._running and not self._by_decoding_time and self._even is None
        return self.time + (self._seconds(ticks) if ticks and stated else self.interval)

    def end_after_loss(self, last: int) -> float:
        """Return the end of a file whose last frames are spoilt, given the highest `pts`."""
        return max(self._time_at(last - self._first), self.time + self.interval) + self.interval

    def _notice(self, step: float) -> None:
        if 0 <= step < self._close:
            self._may_burst = False
            self._even = even_bursts(self._ticks * self._seconds(1))
            self._number = min(self._number, 0)  # from here on, it goes by the stamps

    def _since_first(self, frame: VideoFrame | Skipped) -> int:
        stamp = self._stamp(frame)
        return 0 if stamp is None else stamp - self._delay - self._first

    def _number_at(self, ticks: int) -> int:
        return int(np.searchsorted(self._ticks, ticks)) if self.stamped else ticks

    def _time_at(self, ticks: int) -> float:
        if self._even is not None:
            return float(self._even[min(self._number_at(ticks), len(self._even) - 1)])
        if self._counts:
            return self._number_at(ticks) / self.fps
        return self._seconds(ticks) + self._shift
