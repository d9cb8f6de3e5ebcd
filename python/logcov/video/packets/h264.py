"""What is particular to H.264: frames that nothing is built on, and threads that miss damage."""

import re

from av import VideoCodecContext, VideoFrame, VideoStream

from logcov.video.packets.clock import goes_by_decoding
from logcov.video.packets.damage import VideoPacket

MOST_REORDERED = 16  # the most frames that H.264 and HEVC let a decoder hold back

# The headers of NAL units are those of H.264, 7.3.1.
_AFTER_START_CODE = re.compile(b"\0\0\1(.)", re.DOTALL)
_SLICE = 1
_HARMLESS = {_SLICE, 6, 9, 12}  # with nal_ref_idc 0: also SEI, a delimiter and filler


def is_disposable(packet: VideoPacket, extradata: bytes | None) -> bool:
    """One that looks spoilt is not, so that the decoder sees it and reports it."""
    data, place = bytes(packet), 0
    if extradata and len(extradata) > 4 and extradata[0] == 1:  # MP4's way: each has its length.
        size, headers = 1 + (extradata[4] & 3), set()
        while place + size < len(data):
            headers.add(data[place + size])
            place += size + int.from_bytes(data[place : place + size])
        if place != len(data):
            return False
    else:
        headers = set(b"".join(_AFTER_START_CODE.findall(data)))
    return _SLICE in headers and headers <= _HARMLESS and not packet.is_corrupt


def set_threads(stream: VideoStream, threads: int, may_wait: bool) -> None:
    """Give the decoder as many of the threads as cannot pass a spoilt frame for sound.

    A reordered frame is given out, with its flags, by the thread of a later one (`output_frame` in
    FFmpeg's h264dec.c). Its own thread may not have found the damage yet, unless it is held back
    for one more frame for each thread. Where times go by decoding, that would change them.
    """
    decoder = stream.codec_context
    if _reorders(decoder):
        waits = may_wait and not goes_by_decoding(stream)
        threads = max(min(threads, MOST_REORDERED - decoder.reorder_depth), 1) if waits else 1
        decoder.reorder_depth += threads if threads > 1 else 0
    decoder.thread_count, decoder.thread_type = threads, "FRAME"


def wait_for_threads(decoder: VideoCodecContext, latest: "VideoPacket | None") -> list[VideoFrame]:
    """Call this before a flush, which gives out all the frames that are held back at once.

    A thread takes a packet only when it has finished its last, so each is given one to ignore.
    """
    if latest is None or decoder.thread_count == 1 or not _reorders(decoder):
        return []
    decoder.skip_frame = "ALL"
    try:
        return [frame for _ in range(decoder.thread_count) for frame in decoder.decode(latest)]
    finally:
        decoder.skip_frame = "DEFAULT"


def _reorders(decoder: VideoCodecContext) -> bool:
    return decoder.name == "h264" and decoder.reorder_depth > 0
