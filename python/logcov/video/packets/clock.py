"""Timestamps to strictly increasing seconds."""

from av import VideoFrame, VideoStream
from av.format import Flags

from logcov.video.frames import DEFAULT_FPS, Skipped

FASTEST_CREDIBLE_FPS = 500  # a judgement: above it, a header states its clock's tick, not a rate
RESTART_SECONDS = 0.5  # a judgement: further back than a camera's stamps ever stumble


def has_stamps(stream: VideoStream) -> bool:
    """Return whether the timestamps come from the source, rather than from FFmpeg's counting."""
    container = stream.container.format
    bare = Flags.no_timestamps in Flags(container.flags) or "_pipe" in container.name
    undelayed = container.name == "gif" and not stream.duration
    made_up = container.name in ("mpjpeg", "ser", "image2")
    return bool(stream.time_base) and not (bare or undelayed or made_up)


def goes_by_decoding(stream: VideoStream) -> bool:
    """AVI stores no display times, and FFmpeg's guesses at them come out of order."""
    return stream.container.format.name == "avi" or not has_stamps(stream)


class Clock:
    """Times the frames of a stream from its first one, in the order in which they are shown.

    With `fps`, or with no timestamps, the frames are counted.
    """

    def __init__(self, stream: VideoStream, fps: float | None) -> None:
        self.stamped = has_stamps(stream)
        # A bare stream may still state its rate.
        rate = float((stream.guessed_rate if self.stamped else stream.codec_context.framerate) or 0)
        credible = 0 < rate <= FASTEST_CREDIBLE_FPS
        self.fps = fps or (rate if credible else DEFAULT_FPS)
        self._stated_fps = rate if credible else None
        self.assumed = not (fps or credible or self.stamped)
        """Whether nothing at all gives the rate."""
        self.time = 0.0
        """That of the latest frame."""
        self.interval = 1 / self.fps
        self._counts = bool(fps) or not self.stamped
        self._by_decoding_time = goes_by_decoding(stream)
        tick = stream.time_base or 1
        self._numerator, self._denominator = tick.numerator, tick.denominator
        self._origin: int | None = None
        self._shift = 0.0
        self._number = -1
        self._running = False

    def tick(self, frame: VideoFrame | Skipped) -> float | None:
        """Return the frame's time, or None if an earlier frame has taken it."""
        stamp = self._stamp(frame)
        self._number += 1
        if self._number == 0:
            self._origin = stamp
            return 0.0
        if self._counts:
            time = self._number / self.fps
        elif stamp is None or self._origin is None or (stamp == self._origin and not self._running):
            time = self.time + self.interval if self._running else self._number / self.fps
        else:
            self._running = True
            time = self._seconds(stamp - self._origin) + self._shift
            if time < self.time - RESTART_SECONDS:  # recordings joined end to end
                self._shift += self.time + self.interval - time
                time = self.time + self.interval
        return self._advance(time)

    def _advance(self, time: float) -> float | None:
        if time <= self.time:
            return None
        self.interval, self.time = time - self.time, time
        return time

    def _stamp(self, frame: VideoFrame | Skipped) -> int | None:
        return frame.dts if self._by_decoding_time else frame.pts

    def _seconds(self, ticks: int) -> float:
        return ticks * self._numerator / self._denominator  # whole numbers until the division
