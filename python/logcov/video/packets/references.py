"""Whether anything is built on an H.264 packet, by its NAL units' headers (H.264, 7.3.1)."""

import re

from logcov.video.packets.damage import VideoPacket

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
