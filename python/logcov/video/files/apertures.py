"""The edges that a file says are not to be shown: a MOV's clean aperture, and Matroska's crop.

FFmpeg reads both, but leaves them to the player, and PyAV does not pass them on.
"""

import struct
from collections.abc import Callable, Iterator
from typing import BinaryIO

from av import VideoFrame, VideoStream

from logcov.video.frames import Margins
from logcov.video.packets.containers import Part, file_size, matroska_element, mp4_boxes, read_at

_NONE = (0, 0, 0, 0)
_TO_SAMPLE_ENTRIES = (b"mdia", b"minf", b"stbl", b"stsd")
_BEFORE_ENTRIES, _ENTRY_FIELDS = 8, 78  # the bytes of fixed fields, in ISO/IEC 14496-12
_TO_TRACKS = (b"\x18\x53\x80\x67", b"\x16\x54\xae\x6b", b"\xae")  # Segment, Tracks, TrackEntry
_VIDEO, _CLUSTER = b"\xe0", b"\x1f\x43\xb6\x75"
_PIXEL_CROPS = (b"\x54\xcc", b"\x54\xbb", b"\x54\xdd", b"\x54\xaa")  # left, top, right, bottom


def margins_of(file: BinaryIO, stream: VideoStream, frame: VideoFrame) -> Margins:
    """Return the stream's margins. Those that make no sense are passed over, as players do."""
    name = stream.container.format.name
    if name.startswith("mov"):
        left, top, right, bottom = _clean_aperture(file, stream.index, frame.width, frame.height)
    elif name.startswith("matroska"):
        left, top, right, bottom = _pixel_crop(file, stream.index)
    else:
        return _NONE
    fits = left + right < frame.width and top + bottom < frame.height
    return (left, top, right, bottom) if fits and min(left, top, right, bottom) >= 0 else _NONE


def _clean_aperture(file: BinaryIO, track: int, width: int, height: int) -> Margins:
    tracks = _find(file, mp4_boxes, [(0, file_size(file))], b"moov", b"trak")
    tables = _find(file, mp4_boxes, tracks[track : track + 1], *_TO_SAMPLE_ENTRIES)
    entries = [
        (start + _ENTRY_FIELDS, end)
        for table, table_end in tables
        for _, start, end in mp4_boxes(file, table + _BEFORE_ENTRIES, table_end)
    ]
    for start, _ in _find(file, mp4_boxes, entries[:1], b"clap"):
        # Four fractions: the size, and how far its centre is from the picture's.
        numbers = struct.unpack(">8i", read_at(file, start, 32).ljust(32, b"\0"))
        if all(numbers[1::2]):
            across, down, x, y = (numbers[i] / numbers[i + 1] for i in range(0, 8, 2))
            left, top = int((width - across) / 2 + x), int((height - down) / 2 + y)
            return left, top, width - left - round(across), height - top - round(down)
    return _NONE


def _pixel_crop(file: BinaryIO, track: int) -> Margins:
    tracks = _find(file, _elements, [(0, file_size(file))], *_TO_TRACKS)
    values = {
        name: int.from_bytes(read_at(file, start, min(end - start, 8)))
        for video in _find(file, _elements, tracks[track : track + 1], _VIDEO)
        for name, start, end in _elements(file, *video)
    }
    left, top, right, bottom = (values.get(name, 0) for name in _PIXEL_CROPS)
    return left, top, right, bottom


def _elements(file: BinaryIO, start: int, end: int) -> Iterator[Part]:
    """Yield the elements in a part of a Matroska file, up to the first frames."""
    while start < end and (element := matroska_element(file, start)):
        name, start = element[0].to_bytes(4).lstrip(b"\0"), element[2] or end
        if name == _CLUSTER:
            return
        yield name, element[1], start


def _find(
    file: BinaryIO,
    parts: Callable[[BinaryIO, int, int], Iterator[Part]],
    spans: list[tuple[int, int]],
    *path: bytes,
) -> list[tuple[int, int]]:
    """Return where the content lies of each part that a path of names leads to."""
    for wanted in path:
        spans = [(a, b) for span in spans for name, a, b in parts(file, *span) if name == wanted]
    return spans
