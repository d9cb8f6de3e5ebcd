"""Telling a cut or damaged file from a short one.

FFmpeg's demuxers end quietly at a cut and step over damage, so the signs have to be sought.
"""

import math
from collections.abc import Callable, Iterator
from itertools import dropwhile
from operator import attrgetter
from typing import BinaryIO, TypeAlias, cast

import av
from av import FFmpegError, Packet, VideoStream
from av.container import InputContainer

from logcov.base.errors import LogcovError
from logcov.video.packets import containers
from logcov.video.packets.clock import has_stamps

VideoPacket: TypeAlias = "Packet[VideoStream]"
Packets: TypeAlias = "Iterator[VideoPacket | None]"
"""None stands for a hole."""

_AVI_HEADER = 8  # a chunk's name and length
_INCOMPLETE = "a frame is incomplete"


class DamagedVideoError(LogcovError):
    """A source that could be read only up to `reached` seconds."""

    def __init__(self, cause: str, reached: float, name: str = "") -> None:
        super().__init__(cause, reached, name)  # all three, so that it survives pickling
        self.cause, self.reached, self.name = cause, reached, name

    def __str__(self) -> str:
        return f"{self.name}: cut or damaged after {self.reached:.2f} s: {self.cause}"


class Fault(Exception):
    """A cut, or damage that cannot be got past, not yet placed in time."""


def checked_packets(file: BinaryIO, stream: VideoStream) -> Iterator[VideoPacket]:
    """Yield the stream's packets, and raise a Fault at a cut.

    A hole mostly starts inside the packet before it, so that one is marked as corrupt.
    Where the file has no display times, `pts` is made the packet's place in the file.
    """
    name, stamped = stream.container.format.name, has_stamps(stream)
    check = _CHECKS.get(name.split(",")[0])
    held, fault = None, None
    try:
        for number, packet in enumerate(check(file, stream) if check else _demux(stream)):
            if packet is None:
                if held is not None:
                    held.is_corrupt = True
                continue
            if name == "avi" or not stamped:
                packet.pts = packet.dts = packet.dts if stamped else number
            if held is not None:
                yield held
            elif stamped:
                packet.is_keyframe |= _opens_the_index(packet, stream)
            held = packet
    except FFmpegError as error:
        fault = Fault(f"the rest cannot be read ({error.strerror})")
    except Fault as found:
        fault = found
    if held is not None:
        yield held
    if fault:
        raise Fault(str(fault))
    _require(held is None or not held.is_corrupt, _INCOMPLETE)


def _opens_the_index(packet: VideoPacket, stream: VideoStream) -> bool:
    """FFmpeg tells a key frame by its content, and so would take a spoilt start for a late one."""
    entries = stream.index_entries[:1]
    return any(each.is_keyframe and each.timestamp in (packet.dts, packet.pts) for each in entries)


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


def _timed(file: BinaryIO, stream: VideoStream, slack: float = 0.5) -> Iterator[VideoPacket]:
    """The stated duration is that of the longest stream, which may be the sound.

    The slack is a judgement: the seconds by which writers misstate it.
    """
    reached = last = 0.0
    ticks = [float(each.time_base or 0) for each in stream.container.streams]
    for packet in _demux(stream, all_streams=True):
        index = packet.stream_index
        if packet.pts is not None:
            reached = max(reached, (packet.pts + (packet.duration or 0)) * ticks[index])
        if index == stream.index:
            if packet.pts is not None and (time := packet.pts * ticks[index]) > last:
                slack, last = max(slack, 1.5 * (time - last) if last else 0), time
            yield packet
    stated = (cast(InputContainer, stream.container).duration or 0) / av.time_base
    _require(reached + slack >= stated, f"its stated duration is {stated:.2f} s")


def _mp4(file: BinaryIO, stream: VideoStream) -> Iterator[VideoPacket]:
    boxes = {name: end for name, _, end in containers.mp4_boxes(file)}
    size = containers.file_size(file)
    yield from _timed(file, stream) if b"moof" in boxes else _demux(stream)
    _require(all(boxes.get(name, 0) <= size for name in (b"mdat", b"moof", b"moov")))
    _require(all(entry.pos + entry.size <= size for entry in stream.index_entries[-1:]))


def _avi(file: BinaryIO, stream: VideoStream) -> Packets:
    """An AVI's frames are timed by counting, so after a hole only the index has their times."""
    stated, index = avi_length(file, stream), stream.index_entries
    packet, end, missing = None, 0, 0
    for packet in _demux(stream):
        position, stamp = packet.pos or 0, (packet.dts or 0) + missing
        if position > end + _AVI_HEADER + 1:  # sound, or a hole
            place = index.search_timestamp(stamp + 1, backward=False, any_frame=True)
            if place >= 0 and position > index[place].pos:
                while place + 1 < len(index) and position > index[place + 1].pos:
                    place += 1
                missing, stamp = missing + index[place].timestamp - stamp, index[place].timestamp
                packet.is_keyframe = index[place].is_keyframe
                yield None
        packet.dts, end = stamp, position + packet.size
        yield packet
    if packet is not None:
        seconds = stated * float(stream.time_base or 0)
        reached = (packet.dts or 0) + max(packet.duration or 1, 1)
        _require(reached >= stated, f"its stated duration is {seconds:.2f} s")
    _require(containers.avi_chunks(file).get(b"movi", 0) <= containers.file_size(file))


def _matroska(file: BinaryIO, stream: VideoStream) -> Packets:
    walk = containers.MatroskaWalk(file)
    # Matroska gives a stream no duration: if it has one, FFmpeg guessed it from the bit rate.
    for packet in _demux(stream) if stream.duration else _timed(file, stream, slack=0.1):
        if not walk.reaches(packet.pos or 0):
            walk.rejoin(packet.pos or 0)
            yield None
        yield packet
    _require(walk.end <= containers.file_size(file) and walk.reaches(walk.end))


def _mpegts(file: BinaryIO, stream: VideoStream) -> Packets:
    """A capture may start anywhere, so it counts from its first key frame."""
    walk = None
    for packet in dropwhile(lambda packet: not packet.is_keyframe, _demux(stream)):
        if walk and not walk.reaches(packet.pos or 0):
            walk = None
            yield None
        if walk is None and packet.pos is not None:
            walk = containers.TransportWalk(file, stream.id, packet.pos)
        packet.is_corrupt = False  # FFmpeg says so also where two recordings were joined
        yield packet
    _require(walk is None or walk.reaches(math.inf))


def _gif(file: BinaryIO, stream: VideoStream) -> Iterator[VideoPacket]:
    """FFmpeg joins whatever follows a broken block to the frame before it."""
    marks = containers.gif_marks(file)
    for packet in _demux(stream):
        mark = next(marks, None)
        if mark == b";":
            return
        _require(mark is not None, _INCOMPLETE)
        yield packet
    _require(b";" in marks)


def _ogg(file: BinaryIO, stream: VideoStream) -> Iterator[VideoPacket]:
    yield from _demux(stream)
    _require(containers.ogg_has_last_page(file))


def _y4m(file: BinaryIO, stream: VideoStream) -> Iterator[VideoPacket]:
    end = 0
    for packet in _demux(stream):
        end = (packet.pos or 0) + packet.size
        yield packet
    _require(end >= containers.file_size(file), "its last frame is incomplete")


_CHECKS: dict[str, Callable[[BinaryIO, VideoStream], Packets]] = {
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
