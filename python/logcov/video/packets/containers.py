"""The outlines of container files: just enough to see whether one is whole."""

import math
import os
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np

Part = tuple[bytes, int, int]
"""A name, and where its content starts and says that it ends."""

# The names of Matroska's elements are those of RFC 9559.
_SEGMENT, _CLUSTER = 0x18538067, 0x1F43B675
_IN_CLUSTER = frozenset({0xE7, 0xA3, 0xA0, 0xA7, 0xAB, 0xAF, 0x5854, 0xEC, 0xBF})
_CLUSTER_REACH = 1 << 20  # a judgement: the most bytes of sound before a cluster's first frame


def file_size(file: BinaryIO) -> int:
    return os.fstat(file.fileno()).st_size


def mp4_boxes(file: BinaryIO, start: int = 0, end: float = math.inf) -> Iterator[Part]:
    """Yield the boxes in a part of an MP4 or MOV file."""
    while start < end and len(header := read_at(file, start, 16)) >= 8:
        length, skip = int.from_bytes(header[:4]), 8
        if length == 1:
            length, skip = int.from_bytes(header[8:]), 16
        if length < 8 or not header[4:8].replace(b" ", b"").isalnum():
            return  # open-ended, or a maker's trailer
        yield header[4:8], start + skip, start + length
        start += length


def avi_chunks(file: BinaryIO) -> dict[bytes, int]:
    """Return where the last top-level chunk or list of each type says that it ends."""
    ends, offset = {}, 0
    while len(header := read_at(file, offset, 12)) >= 8 and header[:4].isalnum():
        name, length = header[:4], int.from_bytes(header[4:8], "little")
        if name == b"RIFF":
            offset += 12
        elif length == 0xFFFFFFFF:  # written to a pipe
            break
        else:
            ends[header[8:] if name == b"LIST" else name] = offset + 8 + length
            offset += 8 + length + length % 2
    return ends


def gif_marks(file: BinaryIO) -> Iterator[bytes]:
    """Yield "," for each whole picture of a GIF and ";" for its end, up to the first break."""
    offset = 0
    while True:
        offset += read_at(file, offset, 1) == b"\0"  # some writers end a block twice
        block = read_at(file, offset, 11)
        mark = block[:1]
        if mark not in (b"G", b",", b"!") or len(block) < 11:
            break
        length, flags = {b"G": (13, block[10]), b",": (11, block[9]), b"!": (2, 0)}[mark]
        offset += length + (6 << (flags & 7) if flags & 0x80 else 0)  # and a colour table
        pieces: list[int] = []
        while mark != b"G" and pieces[-1:] != [0]:
            if not (count := read_at(file, offset, 1)):
                return
            pieces.append(count[0])
            offset += 1 + count[0]
        if mark == b",":
            # Writers cut a picture into pieces of one length. After a loss, the walk takes pixels
            # for lengths until it falls into step again, inside a later picture.
            if any(len(set(pieces[i : i + 4])) == 4 for i in range(len(pieces) - 5)):
                return
            yield mark
    if mark == b";":
        yield mark


def ogg_has_last_page(file: BinaryIO) -> bool:
    tail = read_at(file, max(0, file_size(file) - 65536), 65536)
    page = tail[tail.rfind(b"OggS") :]
    if len(page) < 27:
        return False
    return bool(page[5] & 4) and len(page) >= 27 + page[26] + sum(page[27 : 27 + page[26]])


class TransportWalk:
    """Follows the numbering of one stream's MPEG-TS packets.

    FFmpeg notices a break too, but its parsers often lose the mark that it leaves.
    """

    def __init__(self, file: BinaryIO, pid: int, position: int) -> None:
        self._file, self._pid = file, pid
        head = read_at(file, position, 1024)
        # Packets have 188 bytes and start with 0x47. Some files put 4 more before, or 16 after.
        layouts = (0, 188), (4, 192), (0, 192), (0, 204)
        fitting = (each for each in layouts if set(head[each[0] :: each[1]]) == {0x47})
        lead, self._stride = next(fitting, layouts[0])
        self._offset, self._number, self._first_break = position + lead, -1, math.inf

    def reaches(self, position: float) -> bool:
        """Walk on to `position`, and return whether no packet is missing up to there."""
        while self._offset <= position and self._first_break == math.inf:
            chunk = read_at(self._file, self._offset, 4096 * self._stride)
            if not chunk:
                break
            self._check(chunk)
        return self._first_break == math.inf or position < self._first_break

    def _check(self, chunk: bytes) -> None:
        count = (len(chunk) + self._stride - 188) // self._stride
        heads = np.ndarray((count, 6), np.uint8, chunk, 0, (self._stride, 1)).astype(int)
        sync, high, low, control, extension, flags = heads.T
        ours = np.flatnonzero(((high & 0x1F) << 8 | low == self._pid) & (control & 0x10 > 0))
        numbers = np.append(self._number, control[ours] & 15)
        skipped = (np.diff(numbers) % 16 > 1) & (numbers[:-1] >= 0)
        # Recordings joined end to end start their numbering anew, at a key frame.
        joins = (control & 0x20 > 0) & (extension > 0) & (flags & 0xC0 > 0)
        breaks = [*np.flatnonzero(sync != 0x47)[:1], *ours[skipped & ~joins[ours]][:1]]
        if len(chunk) > count * self._stride:
            breaks.append(count)
        if breaks:
            self._first_break = self._offset + int(min(breaks)) * self._stride
        self._offset, self._number = self._offset + count * self._stride, numbers[-1]


class MatroskaWalk:
    """Follows the chain of a Matroska file's elements, each of which states its length."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._offset, self._begun = file, 0, False
        self.end = file_size(file)

    def reaches(self, position: int) -> bool:
        """Walk on to `position`, and return whether the chain is unbroken that far."""
        while self._offset < min(position, self.end):
            element = matroska_element(self._file, self._offset)
            if element is None or (element[0] < 1 << 24 and element[0] not in _IN_CLUSTER):
                return False
            name, self._offset, end = element
            if end is None:
                continue
            if name == _SEGMENT:
                self.end = end
            elif name != _CLUSTER or (not self._begun and end <= position):  # sought past it
                self._offset = end
        self._begun = True
        return self._offset <= self.end

    def rejoin(self, position: int) -> None:
        """Go on after a break, from the cluster that FFmpeg found for the frame at `position`."""
        start = max(self._offset + 1, position - _CLUSTER_REACH)
        found = read_at(self._file, start, max(position - start, 0)).rfind(_CLUSTER.to_bytes(4))
        self._offset = start + found if found >= 0 else self.end


def matroska_element(file: BinaryIO, offset: int) -> tuple[int, int, int | None] | None:
    """Return an element's name, where its content starts and, if it says, where that ends."""
    header = read_at(file, offset, 12)
    if not header or header[0] < 0x10:
        return None
    split = 9 - header[0].bit_length()
    if len(header) <= split or header[split] == 0:
        return None
    width = 9 - header[split].bit_length()
    unknown, start = (1 << 7 * width) - 1, offset + split + width
    length = int.from_bytes(header[split : split + width]) & unknown
    return int.from_bytes(header[:split]), start, None if length == unknown else start + length


def read_at(file: BinaryIO, offset: int, count: int) -> bytes:
    file.seek(min(offset, 1 << 40))
    return file.read(count)
