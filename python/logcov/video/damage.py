"""Telling a cut or damaged file from a short one.

FFmpeg's demuxers end quietly at a cut and step over damage, so the signs have to be sought.
"""

import math
from collections.abc import Callable, Iterator
from itertools import dropwhile
from operator import attrgetter
from typing import BinaryIO, TypeAlias, cast

import av
from av import Packet, VideoStream
from av.container import InputContainer

from logcov.base.errors import LogcovError
from logcov.video import containers

VideoPacket: TypeAlias = "Packet[VideoStream]"

_AVI_HEADER = 8


class DamagedVideoError(LogcovError):
    """A source that could be read only up to `reached` seconds."""

    def __init__(self, cause: str, reached: float, name: str = "") -> None:
        super().__init__(cause, reached, name)  # all three, so that it survives pickling
        self.cause, self.reached, self.name = cause, reached, name

    def __str__(self) -> str:
        return f"{self.name}: cut or damaged after {self.reached:.2f} s: {self.cause}"


class Fault(Exception):
    """A sign of damage, not yet placed in time."""


def checked_packets(file: BinaryIO, stream: VideoStream) -> Iterator[VideoPacket]:
    """Yield the stream's packets, and raise a Fault at the first sign of a cut or of damage."""
    return _CHECKS.get(stream.container.format.name.split(",")[0], _plain)(file, stream)


def avi_length(file: BinaryIO, stream: VideoStream) -> int:
    """Return an AVI's length in ticks. Its index outranks its header, which is often wrong."""
    chunks = containers.avi_chunks(file)
    if b"idx1" in chunks and len(stream.index_entries):
        return stream.index_entries[-1].timestamp + 1
    return stream.frames if b"movi" in chunks else 0


def _require(whole: bool, cause: str = "the file ends before its data does") -> None:
    if not whole:
        raise Fault(cause)


def _demux(stream: VideoStream, all_streams: bool = False) -> Iterator[VideoPacket]:
    container = cast(InputContainer, stream.container)
    packets = container.demux() if all_streams else container.demux(stream)
    # An empty packet would tell the decoder that the stream is over.
    return cast("Iterator[VideoPacket]", filter(attrgetter("size"), packets))


def _plain(file: BinaryIO, stream: VideoStream) -> Iterator[VideoPacket]:
    for packet in _demux(stream):
        if packet.is_corrupt:
            raise Fault("a frame is incomplete")
        yield packet


def _timed(file: BinaryIO, stream: VideoStream, slack: float = 0.5) -> Iterator[VideoPacket]:
    """The stated duration is that of the longest stream, which may be the sound."""
    reached = last = 0.0
    ticks = [float(each.time_base or 0) for each in stream.container.streams]
    for packet in _demux(stream, all_streams=True):
        index = packet.stream_index
        if packet.pts is not None:
            reached = max(reached, (packet.pts + (packet.duration or 0)) * ticks[index])
        if index == stream.index:
            _require(not packet.is_corrupt, "a frame is incomplete")
            if packet.pts is not None and (time := packet.pts * ticks[index]) > last:
                slack, last = max(slack, 1.5 * (time - last) if last else 0), time
            yield packet
    stated = (cast(InputContainer, stream.container).duration or 0) / av.time_base
    _require(reached + slack >= stated, f"its stated duration is {stated:.2f} s")


def _mp4(file: BinaryIO, stream: VideoStream) -> Iterator[VideoPacket]:
    boxes, size = containers.mp4_boxes(file), containers.file_size(file)
    yield from (_timed if b"moof" in boxes else _plain)(file, stream)
    _require(all(boxes.get(name, 0) <= size for name in (b"mdat", b"moof", b"moov")))
    _require(all(entry.pos + entry.size <= size for entry in stream.index_entries[-1:]))


def _avi(file: BinaryIO, stream: VideoStream) -> Iterator[VideoPacket]:
    """An AVI's frames are timed by counting, so one that is lost would shift all the rest."""
    stated, index = avi_length(file, stream), stream.index_entries
    packet, end = None, 0
    for packet in _plain(file, stream):
        position = packet.pos or 0
        if position > end + _AVI_HEADER + 1 and packet.dts is not None:  # sound, or a hole
            following = index.search_timestamp(packet.dts + 1, backward=False, any_frame=True)
            _require(following < 0 or position <= index[following].pos, "frames are missing")
        end = position + packet.size
        yield packet
    if packet is not None and packet.dts is not None:
        seconds = float(stated * (stream.time_base or 0))
        reached = packet.dts + max(packet.duration or 1, 1)
        _require(reached >= stated, f"its stated duration is {seconds:.2f} s")
    _require(containers.avi_chunks(file).get(b"movi", 0) <= containers.file_size(file))


def _matroska(file: BinaryIO, stream: VideoStream) -> Iterator[VideoPacket]:
    walk = containers.MatroskaWalk(file)
    # Matroska gives a stream no duration: if it has one, FFmpeg guessed it from the bit rate.
    for packet in _plain(file, stream) if stream.duration else _timed(file, stream, slack=0.1):
        _require(walk.reaches(packet.pos or 0), "part of the file is unreadable")
        yield packet
    _require(walk.end <= containers.file_size(file) and walk.reaches(walk.end))


def _mpegts(file: BinaryIO, stream: VideoStream) -> Iterator[VideoPacket]:
    """A capture may start anywhere, so it counts from its first key frame."""
    walk = None
    for packet in dropwhile(lambda packet: not packet.is_keyframe, _demux(stream)):
        walk = walk or containers.TransportWalk(file, stream.id, packet.pos or 0)
        _require(walk.reaches(packet.pos or 0), "packets are missing")
        yield packet
    _require(walk is None or walk.reaches(math.inf))


def _gif(file: BinaryIO, stream: VideoStream) -> Iterator[VideoPacket]:
    """FFmpeg joins whatever follows a broken block to the frame before it."""
    marks = containers.gif_marks(file)
    for packet in _plain(file, stream):
        mark = next(marks, None)
        if mark == b";":
            return
        _require(mark is not None, "a frame is incomplete")
        yield packet
    _require(b";" in marks)


def _ogg(file: BinaryIO, stream: VideoStream) -> Iterator[VideoPacket]:
    yield from _plain(file, stream)
    _require(containers.ogg_has_last_page(file))


def _y4m(file: BinaryIO, stream: VideoStream) -> Iterator[VideoPacket]:
    end = 0
    for packet in _plain(file, stream):
        end = (packet.pos or 0) + packet.size
        yield packet
    _require(end >= containers.file_size(file), "its last frame is incomplete")


_CHECKS: dict[str, Callable[[BinaryIO, VideoStream], Iterator[VideoPacket]]] = {
    "mov": _mp4,
    "avi": _avi,
    "matroska": _matroska,
    "mpegts": _mpegts,
    "gif": _gif,
    "ogg": _ogg,
    "yuv4mpegpipe": _y4m,
    "flv": _timed,
    "asf": _timed,
}
