"""Folders of numbered pictures."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from logcov.base.errors import LogcovError
from logcov.video.files.numbering import frame_numbers, in_order, named_times
from logcov.video.files.spacing import Values, even_bursts, places
from logcov.video.files.stacks import TIFF_SUFFIXES, StackReader, is_measurement, is_stack
from logcov.video.files.videos import VideoReader
from logcov.video.frames import DEFAULT_FPS, Loss, Picture
from logcov.video.packets.damage import DamagedVideoError
from logcov.video.packets.decoding import Decoding

PICTURE_SUFFIXES = TIFF_SUFFIXES | {
    *(".png", ".jpg", ".jpeg", ".bmp", ".webp", ".pgm", ".ppm", ".pbm", ".pnm")
}
# What MMAction2's build_rawframes.py puts beside the frames.
_FLOW = re.compile(r"(flow_)?[xy]_\d+", re.IGNORECASE)
_WIDEST_STRIDE = 10  # a judgement: numbers that go up by more may as well be milliseconds


def frame_files(folder: Path) -> list[Path]:
    """Return a folder's frames in the order of their numbers: 2.png comes before 10.PNG.

    Hidden files, other kinds of file, pictures of optical flow, and a picture with no number
    among numbered ones, such as background.png, are passed over.
    """
    pictures = [
        path
        for path in folder.iterdir()
        if path.suffix.lower() in PICTURE_SUFFIXES and not path.name.startswith(".")
    ]
    numbered = [path for path in pictures if re.search(r"\d", path.stem)]
    frames = [path for path in numbered if not _FLOW.fullmatch(path.stem)]
    return in_order(frames or numbered or pictures)


def load_picture(path: Path) -> Picture:
    if is_measurement(path):
        return StackReader([path], fps=None).first
    with closing(VideoReader(path, None, Decoding())) as reader:
        return reader.first


def folder_reader(folder: Path, fps: float | None) -> "FolderReader | StackReader":
    files = frame_files(folder)
    if not files:
        raise LogcovError("the folder holds no frames (PNG, JPEG, BMP, TIFF, WebP or PNM)")
    tiffs = [path for path in files if path.suffix.lower() in TIFF_SUFFIXES]
    if not (tiffs and is_stack(max(tiffs, key=lambda path: path.stat().st_size))):
        return FolderReader(files, fps)
    return StackReader(_whole_series(tiffs), fps)


def _whole_series(files: list[Path]) -> list[Path]:
    """Nothing tells how long a missing stack was, so all later times would be wrong."""
    if named_times(files) is None:
        for gap in np.flatnonzero(np.diff(places(frame_numbers(files))) > 1):
            one, other = files[gap : gap + 2]
            raise LogcovError(f"a stack is missing between {one.name} and {other.name}")
    # Recorders number only the files that follow the first: run.tif, run_1.tif, run_2.tif.
    bare = re.sub(r"[\W_]*X?\d+\)?(?=\D*$)", "", files[0].stem) + files[0].suffix
    first = files[0].parent / bare
    return [first, *files] if first not in files and first.is_file() and is_stack(first) else files


class FolderReader:
    """One frame from each file, at the time that its name or its number gives it."""

    seekable = True

    def __init__(self, files: list[Path], fps: float | None) -> None:
        self._files = files
        times = named_times(files)
        self.own_fps = None if times is None else 1 / float(np.median(np.diff(times)))
        self.stride = 1
        """Every so many of a video's frames are taken to have been saved, if no rate is known."""
        if times is not None and not fps:
            times = times if (even := even_bursts(times)) is None else even
            self.end = float(times[-1] + np.median(np.diff(times)))
        else:
            numbers = frame_numbers(files) if times is None else np.arange(float(len(files)))
            place = places(numbers)
            if not fps and 1 < (stride := round(numbers[-1] / max(place[-1], 1))) <= _WIDEST_STRIDE:
                self.stride = stride
            rate = fps or DEFAULT_FPS / self.stride
            times, self.end = place / rate, float(place[-1] + 1) / rate
        self._times, self.duration = times.tolist(), self.end
        loss = None
        for self._first_index, path in enumerate(files):
            if isinstance(first := _load(path), Picture):
                self.first = first
                return
            loss = loss or first
        raise DamagedVideoError(loss.cause if loss else "it has no frames", 0.0)

    def pictures(self, start: float) -> Iterator[tuple[float, Picture | Loss]]:
        for index in range(max(bisect_right(self._times, start) - 1, 0), len(self._files)):
            picture = self.first if index == self._first_index else _load(self._files[index])
            yield self._times[index], picture

    def frame_times(self) -> Values:
        return np.array(self._times)

    def close(self) -> None:
        """Nothing stays open between frames."""


def _load(path: Path) -> Picture | Loss:
    try:
        return load_picture(path)
    except LogcovError as error:
        return Loss(
            f"{path.name}: {error.cause if isinstance(error, DamagedVideoError) else error}"
        )
