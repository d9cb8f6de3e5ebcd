"""Folders of numbered pictures."""

import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from pathlib import Path

from logcov.base.errors import LogcovError
from logcov.video.damage import DamagedVideoError
from logcov.video.decoding import VideoReader
from logcov.video.frames import Picture

PICTURE_SUFFIXES = frozenset(
    {".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".pgm", ".ppm", ".pbm", ".pnm"}
)


def frame_files(folder: Path) -> list[Path]:
    """Return a folder's frames in the order of their numbers: 2.png comes before 10.PNG.

    Hidden files, other kinds of file, and a picture with no number among numbered ones, such as
    background.png, are passed over.
    """
    pictures = [
        path
        for path in folder.iterdir()
        if path.suffix.lower() in PICTURE_SUFFIXES and not path.name.startswith(".")
    ]
    numbered = [path for path in pictures if re.search(r"\d", path.stem)]
    files = sorted(numbered or pictures, key=lambda path: (_place(path), path.name))
    # Named by their times, 1.04 comes before 1.2. But 1.1 beside 1.10 is a take and its frames.
    decimals = [re.fullmatch(r"\D*(\d+\.\d+)\D*", path.stem) for path in files]
    timed = {float(found[1]): path for found, path in zip(decimals, files, strict=True) if found}
    return [timed[time] for time in sorted(timed)] if len(timed) == len(files) else files


def load_picture(path: Path) -> Picture:
    with closing(VideoReader(path, fps=None, threads=1)) as reader:
        return reader.first


class FolderReader:
    """Frames at a fixed rate, one from each file."""

    seekable = True

    def __init__(self, folder: Path, fps: float) -> None:
        self._files, self._fps = frame_files(folder), fps
        if not self._files:
            raise LogcovError("the folder holds no frames (PNG, JPEG, BMP, TIFF, WebP or PNM)")
        _check_numbering(self._files)
        self.first = self._load(0)
        self.duration = self.end = len(self._files) / fps

    def pictures(self, start: float) -> Iterator[tuple[float, Picture]]:
        for index in range(int(min(start, self.end) * self._fps), len(self._files)):
            yield index / self._fps, self._load(index) if index else self.first

    def close(self) -> None:
        """Nothing stays open between frames."""

    def _load(self, index: int) -> Picture:
        try:
            return load_picture(self._files[index])
        except LogcovError as error:
            cause = error.cause if isinstance(error, DamagedVideoError) else error
            name = self._files[index].name
            if index == 0 and name.lower().endswith((".tif", ".tiff")):
                cause = f"{cause}. If it is a 32-bit TIFF, convert it to 16 bits"
            raise DamagedVideoError(f"{name}: {cause}", index / self._fps) from None


def _check_numbering(files: list[Path]) -> None:
    """Frames are timed by counting, so one too many or too few shifts all the rest."""
    steps = []
    for (one, ours), (other, theirs) in pairwise((path, _place(path)) for path in files):
        if ours == theirs:
            raise LogcovError(f"{one.name} and {other.name} have the same frame number")
        if len(ours) == 1:  # no file has a number
            continue
        if ours[0] != theirs[0]:
            raise LogcovError(
                f"{one.name} and {other.name} belong to two series: give each its own folder"
            )
        if ours[:-2] == theirs[:-2] and "." not in one.stem:
            steps.append((int(theirs[-2]) - int(ours[-2]), one, other))
    gaps = [(one, other) for step, one, other in steps if step > 1]
    if gaps and len(gaps) < len(steps) / 4:  # else only every so many frames were kept
        one, other = gaps[0]
        warnings.warn(
            f"{one.parent}: frames are missing between {one.name} and {other.name}, "
            "so later times come out too early",
            stacklevel=2,
        )


def _place(path: Path) -> list[str | int]:
    parts = re.split(r"(\d+)", path.stem.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]
