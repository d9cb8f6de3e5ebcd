"""Video files, decoded a frame at a time."""

import re
from collections.abc import Generator, Iterator
from contextlib import ExitStack
from functools import partial
from heapq import heappop, heappush
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import TypeAlias, TypeVar, cast

import av
import numpy as np
from av import FFmpegError, VideoFrame

from logcov.video.files.apertures import margins_of
from logcov.video.files.spacing import Values
from logcov.video.files.stamps import read_stamps
from logcov.video.files.timetable import FileClock
from logcov.video.frames import SAME_TIME, Loss, Picture, Skipped, Timed
from logcov.video.packets.damage import (
    DamagedVideoError,
    Fault,
    VideoPacket,
    avi_length,
    checked_packets,
)
from logcov.video.packets.decoding import Decoding, open_file, picture_of, video_stream
from logcov.video.packets.h264 import is_disposable
from logcov.video.packets.recovery import Decoder
from logcov.video.thinning import SHORTEST_INTERVAL

Item: TypeAlias = VideoFrame | Skipped | Loss | Fault
Thing = TypeVar("Thing")

_TIMED = VideoFrame, Skipped
_INDEXED_FORMATS = ("mov", "matroska", "avi")
_RUN_PIXELS = 10_000_000  # on the lab recordings, quicker than 4 million and as quick as 20
_LONGEST_RUN = 32  # a judgement
_SHORTEST_SEEK = 2.0  # a judgement: a usual distance between key frames, in seconds


class VideoReader:
    """A local file, opened as far as its first good frame."""

    def __init__(self, path: Path, fps: float | None, decoding: Decoding) -> None:
        self.path, self._fps, self.decoding = path, fps, decoding
        self.end = 0.0
        self._open()

    def pictures(self, start: float) -> Iterator[tuple[float, Picture | Loss]]:
        return cast("Iterator[tuple[float, Picture | Loss]]", self.frames(start, thinned=False))

    def frames(self, start: float, thinned: bool) -> Iterator[Timed]:
        """Yield the pictures. If `thinned`, any that a Pace from `start` leaves may be Skipped."""
        found = self._go_to(start)
        clock, manner = self._clock, self.first[1:]
        if thinned and self._foresight and not self._in_fields():
            self._foresight.pace = clock.pace(start - SAME_TIME)
        last, loss, began = self._first_frame, None, bool(found)
        if found:
            last = found
            yield clock.time, Picture(found, *manner)
        items = _in_runs(self._items, _RUN_PIXELS // (last.width * last.height))
        for item, following in pairwise(chain([] if found else self._head, items, [None])):
            if isinstance(item, Fault):
                raise DamagedVideoError(str(item), clock.time)
            if item is None or isinstance(item, Loss):
                loss = loss or item
                if loss and self._threaded:
                    break
                continue
            if isinstance(following, _TIMED):
                clock.look_ahead(item, following)
            if isinstance(item, Skipped):
                if not loss and (time := clock.tick(item)) is not None:
                    yield time, item
                continue
            before = clock.time
            if (time := clock.resume(item) if loss else clock.tick(item)) is None:
                continue
            if loss:
                yield min(before + clock.interval, (before + time) / 2) if began else 0.0, loss
            last, loss, began = item, None, True
            yield time, Picture(item, *manner)
        if self._threaded and (loss or self._owed):
            # Threads lose the sound frames that they held back, and at the end PyAV swallows their
            # errors. So a damaged file is read on by one thread, with the same result for all.
            self._reopen_alone()
            rest = self.pictures(clock.time)
            yield from (item for item in rest if item[0] > clock.time + SAME_TIME)
        elif loss:
            yield clock.time + clock.interval, loss
            self.end = clock.end_after_loss(self._highest)
        else:
            self.end = clock.end(last, self._packet)

    def frame_times(self) -> Values:
        times = self._clock.frame_times()
        return np.array([time for time, _ in self.pictures(0)]) if times is None else times

    def entries(self) -> Values:
        """Return the frames' times, or none unless a seek finds each frame at the same time."""
        times = self._clock.frame_times() if self.seekable and self._clock.is_steady() else None
        return np.zeros(0) if times is None else times

    def close(self) -> None:
        self._resources.close()

    @property
    def duration(self) -> float | None:
        stream, container = self._stream, self._container
        if self._fps or not self._clock.stamped:
            return self._clock.duration
        ticks = (
            avi_length(self._file, stream) if container.format.name == "avi" else stream.duration
        )
        if ticks and stream.time_base:
            return float(ticks * stream.time_base)
        if not container.duration:
            return None
        # Matroska and FLV state when the longest stream ends. A tag may say when this one does.
        end, start = container.duration / av.time_base, self._first_frame.time or 0.0
        if tag := re.fullmatch(r"(\d+):(\d+):(\d+\.?\d*)", stream.metadata.get("DURATION", "")):
            end = min(end, 3600 * float(tag[1]) + 60 * float(tag[2]) + float(tag[3])) or end
        return end - start if end > start else end

    @property
    def own_fps(self) -> float | None:
        return self._clock.own_fps

    @property
    def _threaded(self) -> bool:
        return self._stream.codec_context.thread_count > 1

    def _reopen_alone(self) -> None:
        self.close()
        self.decoding = self.decoding._replace(threads=1)
        self._open()

    def _in_fields(self) -> bool:
        """Whether a packet may be half of a frame, so that the video only seems to be fast."""
        stated = self._stream.codec_context.framerate
        return self._first_frame.interlaced_frame or 0 < (stated or 0) < 1 / SHORTEST_INTERVAL

    def _open(self) -> None:
        with ExitStack() as resources:
            self._file = resources.enter_context(self.path.open("rb"))
            self._container = resources.enter_context(open_file(self.path))
            self._stream = video_stream(self._container, self.decoding)
            stamps = partial(read_stamps, self.path, self.path.stat().st_mtime_ns)
            self._clock = FileClock(self._stream, self._fps, stamps)
            self._first_key: int | None = None
            self._highest = 0
            self._items = self._decode()
            # The generator refers back to this reader: left open, it would keep the decoder alive.
            resources.callback(lambda: self._items.close())
            loss = None
            while isinstance(frame := next(self._items, None), Loss):
                loss = loss or frame
            if self._threaded and (loss or not isinstance(frame, VideoFrame)):
                self._resources = resources.pop_all()
                self._reopen_alone()
                return
            if not isinstance(frame, VideoFrame):
                raise DamagedVideoError(loss.cause if loss else str(frame or "it has no frames"), 0)
            margins = margins_of(self._file, self._stream, frame)
            self._resources = resources.pop_all()
        self._clock.begin(frame, self._first_key if loss else None)
        self._head: list[VideoFrame | Loss] = [loss, frame] if loss else [frame]
        self._first_frame, self._at_start = frame, True
        self.first = picture_of(frame, self._stream)._replace(margins=margins)
        indexed = self._container.format.name.startswith(_INDEXED_FORMATS)
        self.seekable = indexed and self._clock.stamped

    def _decode(self) -> Generator[Item, None, None]:
        """Yield what follows the container's position. A Fault comes last, if the file is cut."""
        decoder, faults = Decoder(self._stream), list[Fault]()
        self._foresight = foresight = self._clock.foresight()
        self._owed, wanted = False, None  # whether the latest packet's frame has yet to come
        context, skipped = self._stream.codec_context, list[Skipped]()
        most = 2 * _RUN_PIXELS // max(context.width * context.height, 1)
        for packet in chain(_in_runs(self._packets(faults), most), [None]):
            if packet is not None:
                self._packet, self._highest = packet, max(self._highest, packet.pts or 0)
                spare = foresight and not packet.is_discard and foresight.spares(packet.pts)
                if spare and is_disposable(packet, context.extradata):
                    heappush(skipped, Skipped(packet.pts or 0))
                    continue
                self._owed, wanted = True, packet.pts
            for item in decoder.decode(packet):
                if isinstance(item, VideoFrame):
                    self._owed = self._owed and item.pts != wanted
                    while skipped and skipped[0].pts < (item.pts or 0):
                        yield heappop(skipped)
                yield item
        yield from faults or ([] if self._owed else sorted(skipped))

    def _packets(self, faults: list[Fault]) -> Iterator[VideoPacket]:
        try:
            for packet in checked_packets(self._file, self._stream):
                if self._first_key is None and packet.is_keyframe:
                    # An MP4 may begin with frames that it says are not to be shown.
                    self._first_key = self._stream.start_time if packet.is_discard else packet.pts
                yield packet
        except Fault as fault:
            faults.append(fault.with_traceback(None))

    def _go_to(self, start: float) -> VideoFrame | None:
        """Return a key frame at or before `start`, with the clock set to it, or else rewind."""
        at_start, self._at_start = self._at_start, False
        if self.seekable and start > _SHORTEST_SEEK:
            at_start = False
            # Indexes go by decoding time, so the first try may land on a frame shown too late.
            for target in (start, start - _SHORTEST_SEEK):
                frame = self._seek(target)
                if frame and (time := self._clock.time_of(frame)) and time <= start:
                    self._clock.enter(frame, time)
                    return frame
        if not at_start:
            self.close()
            self._open()
            self._at_start = False
        return None

    def _seek(self, target: float) -> VideoFrame | None:
        self._items.close()
        try:
            self._container.seek(self._clock.stamp_at(target), stream=self._stream)
        except FFmpegError:
            return None  # decoding from the start will tell whether the file is at fault
        self._items = self._decode()
        frame = next(self._items, None)
        return frame if isinstance(frame, VideoFrame) and frame.key_frame else None


def _in_runs(items: Iterator[Thing], most: int) -> Iterator[Thing]:
    """Make several items at a time, or the decoder and Python evict each other's code.

    The runs grow, so that a look at the first frames decodes few more.
    """
    size = 1
    while run := list(islice(items, size)):
        yield from run
        size = max(1, min(2 * size, most, _LONGEST_RUN))
