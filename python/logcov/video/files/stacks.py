"""TIFF stacks: a frame on each page, in one file or in several that follow one another."""

import logging
import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from logcov.base.errors import LogcovError
from logcov.video.frames import DEFAULT_FPS, Loss, Picture, check_size
from logcov.video.packets.damage import DamagedVideoError

TIFF_SUFFIXES = frozenset({".tif", ".tiff", ".btf"})
_BUILT_IN = (1, 8, 32946)  # none and Deflate. For the rest, tifffile needs a large extra package
_BATCH_BYTES = 32 << 20  # a judgement: OpenCV walks from the first page at each call
_SECONDS = {
    "s": 1,
    "sec": 1,
    "ms": 1e-3,
    "msec": 1e-3,
    "µs": 1e-6,
    "us": 1e-6,
    "min": 60,
    "h": 3600,
}
_ERRORS = (ValueError, IndexError, KeyError, TypeError, RuntimeError, struct.error, zlib.error)

logging.getLogger("tifffile").addHandler(logging.NullHandler())  # damage is reported from here


def is_stack(path: Path) -> bool:
    """Return whether a file is a TIFF with several frames, or the cut start of one."""
    with _peek(path) as stack:
        return stack is not None and stack.several


def is_measurement(path: Path) -> bool:
    """Return whether a file is a TIFF of signed or 32-bit values, which FFmpeg does not read."""
    with _peek(path) as stack:
        return stack is not None and stack.measured


@contextmanager
def _peek(path: Path) -> Iterator["_Stack | None"]:
    try:
        stack = _Stack(path) if path.suffix.lower() in TIFF_SUFFIXES else None
    except LogcovError:
        stack = None
    yield stack
    if stack:
        stack.close()


class StackReader:
    """Frames at a fixed rate, which the first file may state."""

    seekable = True

    def __init__(self, paths: list[Path], fps: float | None) -> None:
        self._parts: list[tuple[Path, int, bool]] = []
        self.own_fps: float | None = None
        for path in paths:
            with closing(_Stack(path)) as stack:
                self._parts.append((path, stack.count(), stack.is_cut()))
                self.own_fps = self.own_fps or stack.rate()
        self._fps = fps or self.own_fps or DEFAULT_FPS
        self.duration = self.end = sum(count for _, count, _ in self._parts) / self._fps
        first = next((each for _, each in self.pictures(0) if isinstance(each, Picture)), None)
        if first is None:
            raise DamagedVideoError("none of its pages can be decoded", 0.0)
        self.first = first

    def frame_times(self) -> NDArray[np.float64]:
        return np.arange(round(self.end * self._fps)) / self._fps

    def pictures(self, start: float) -> Iterator[tuple[float, Picture | Loss]]:
        wanted, before = int(min(start, self.end) * self._fps), 0
        for path, count, cut in self._parts:
            if wanted < before + count:
                with closing(_Stack(path)) as stack:
                    for index in range(max(wanted - before, 0), count):
                        picture = stack.picture(index)
                        if cut and isinstance(picture, Loss):
                            count = index
                            break
                        yield (before + index) / self._fps, picture
            before += count
            if cut:
                reached = max(before - 1, 0) / self._fps
                raise DamagedVideoError(f"{path.name} ends before its pages do", reached)

    def close(self) -> None:
        """A file is open only while its pages are read."""


class _Stack:
    def __init__(self, path: Path) -> None:
        import tifffile  # late, for start-up time

        try:
            self._tiff = tiff = tifffile.TiffFile(path)
            self._first = first = tiff.pages.first
            self._imagej = tiff.imagej_metadata or {}
        except _ERRORS as error:
            raise LogcovError(f"{path.name} is no TIFF, or is cut or damaged ({error})") from None
        self._path, self._batch = path, dict[int, NDArray[Any]]()
        self.measured = first.bitspersample > 16 or first.sampleformat != 1
        self.close = tiff.close

    @property
    def several(self) -> bool:
        try:
            return self._stated() > 1 or not self._tiff.pages[1].is_reduced  # type: ignore[union-attr]
        except _ERRORS:
            return self.is_cut()

    def count(self) -> int:
        """Return the number of frames, and refuse pages that are not a series in time."""
        check_size(self._first.imagewidth, self._first.imagelength)
        sizes = [self._imagej.get(axis, 1) for axis in ("channels", "slices", "frames")]
        if ome := self._ome():
            colours = self._first.samplesperpixel
            sizes = [int(ome["SizeC"]) // colours, int(ome["SizeZ"]), int(ome["SizeT"])]
        elif shape := self._shape():
            sizes = shape[: len(shape) - len(self._first.shape)]
        if sum(size > 1 for size in sizes) > 1:
            raise LogcovError(
                f"{self._path.name} has several channels or slices for each time: "
                "save one channel, or a projection, as a stack of its own"
            )
        return self._stated() if self._is_one_block() else len(self._tiff.pages)

    def is_cut(self) -> bool:
        pages, handle = self._tiff.pages, self._tiff.filehandle
        if self._is_one_block():
            return self._first.dataoffsets[0] + self._stated() * self._first.nbytes > handle.size
        try:
            last = pages[len(pages) - 1]
            handle.seek(pages.next_page_offset or 0)
            following = handle.read(self._tiff.tiff.offsetsize)
            end = max(map(sum, zip(last.dataoffsets, last.databytecounts, strict=True)))
        except _ERRORS:
            return True
        return following != bytes(self._tiff.tiff.offsetsize) or end > handle.size

    def rate(self) -> float | None:
        """Return the frames a second that ImageJ or OME states. ImageJ's `fps` is for playback."""
        ome = self._ome()
        interval = ome.get("TimeIncrement") or self._imagej.get("finterval")
        unit = ome.get("TimeIncrementUnit") or self._imagej.get("tunit", "s")
        try:
            seconds = float(interval or 0) * _SECONDS.get(unit, 0)
        except ValueError:
            return None
        return 1 / seconds if 0 < seconds < np.inf else None

    def picture(self, index: int) -> Picture | Loss:
        first = self._first
        try:
            if self._is_one_block():
                self._tiff.filehandle.seek(first.dataoffsets[0] + index * first.nbytes)
                kind = np.dtype(first.dtype).newbyteorder(self._tiff.byteorder)
                values = self._tiff.filehandle.read_array(kind, first.size).reshape(first.shape)
            elif first.compression in _BUILT_IN and first.predictor < 3:
                page = self._tiff.pages[index]
                if page.shape != first.shape:
                    return Loss(f"page {index + 1} has another size")
                values = page.asarray(maxworkers=1)
            else:
                return Picture(self._by_opencv(index), first.compression == 7, any_range=True)
        except _ERRORS:
            return Loss(f"page {index + 1} of {self._path.name} cannot be decoded")
        if first.axes.startswith("S"):
            values = np.moveaxis(values, 0, -1)
        if values.shape[2:] == (2,):  # grey and alpha
            values = values[..., [0, 0, 0, 1]]
        return Picture(np.ascontiguousarray(values), any_range=True)

    def _by_opencv(self, index: int) -> NDArray[Any]:
        import cv2  # late, for start-up time

        if index not in self._batch:
            count = 1 + _BATCH_BYTES // self._first.nbytes
            _, pages = cv2.imreadmulti(str(self._path), index, count, flags=cv2.IMREAD_UNCHANGED)
            self._batch = dict(enumerate(pages, index))
        values = self._batch[index]
        return values.take([2, 1, 0, 3][: values.shape[2]], axis=2) if values.ndim == 3 else values

    def _is_one_block(self) -> bool:
        """Past 4 GB, ImageJ lists only the first page, and the others' pixels follow it."""
        return self._stated() > len(self._tiff.pages) == 1 and self._first.is_final

    def _stated(self) -> int:
        return int(self._imagej.get("images", 1))

    def _shape(self) -> list[int]:
        """That of the array which tifffile itself saved, if it did."""
        shape = re.search(r"shape\W+([\d, ]+)", self._first.shaped_description or "")
        return [int(size) for size in re.findall(r"\d+", shape[1])] if shape else []

    def _ome(self) -> dict[str, str]:
        from defusedxml import ElementTree  # late, for start-up time

        try:
            pixels = ElementTree.fromstring(self._tiff.ome_metadata or "").find(".//{*}Pixels")
        except (ElementTree.ParseError, ValueError):  # the second for entities
            return {}
        return {} if pixels is None else pixels.attrib
