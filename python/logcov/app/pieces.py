"""A film as short pieces of WebM, each made when the page first asks for it."""

import io
import math
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from tempfile import mkdtemp
from threading import Event, Lock
from typing import Any

import msgspec
import numpy as np

from logcov import video
from logcov.app.views import Film
from logcov.base.errors import LogcovError
from logcov.base.times import Span
from logcov.report.copies import Shown, frames_of, write_piece
from logcov.report.pages import data_address
from logcov.video.frames import SAME_TIME

# Judgements. A piece is made in about a second at most, and an actor is still sharp when zoomed to.
FRAMES = 60
PLAIN_PIXELS, ZOOMED_PIXELS = 960 * 540, 1920 * 1080
_COARSE_PIXELS, _COARSE_STRIDE = 640 * 480, 4
_WORTH_READING_ON = 4  # Pieces. A run that is further behind is slower than a new one.


class Pieces:
    """Piece n shows the film from n * `seconds`, beginning with the frame that is on show then."""

    def __init__(self, film: Film, pixels: int, scratch: Path, stride: int = 1) -> None:
        self.film, self.seconds = film, round(stride * FRAMES / film.fps, 6)
        self._rate = film.fps / (stride - 0.5) if stride > 1 else math.inf
        self.count = math.ceil((film.duration - SAME_TIME) / self.seconds)
        self._pixels, self._folder = pixels, Path(mkdtemp(dir=scratch))
        self._locks: dict[int, Lock] = defaultdict(Lock)
        self._run: Iterator[int] = iter(())
        self._reached = -math.inf

    @cached_property
    def coarse(self) -> "Pieces":
        """Longer pieces of fewer frames and pixels, which are quick enough to make at 8×."""
        if not self.film.seekable:
            return self
        return Pieces(self.film, min(self._pixels, _COARSE_PIXELS), self._folder, _COARSE_STRIDE)

    def get(self, number: int) -> dict[str, Any]:
        file = self._folder / str(number)
        with self._locks[number if self.film.seekable else -1]:
            if self.film.seekable and not file.exists():
                next(self._made(number, number + 1))
            while not file.exists():
                # Such a film is decoded from its start, so playing goes on with the same run.
                if not 0 < number - self._reached <= _WORTH_READING_ON:
                    self._run = self._made(number, self.count)
                self._reached = -math.inf  # in case the run fails
                self._reached = next(self._run)
        return msgspec.json.decode(file.read_bytes(), type=dict[str, Any])

    def make_all(self, stop: Event) -> None:
        """Copy a film that cannot be sought, so that later jumps in it are quick."""
        for _ in () if self.film.seekable else self._made(0, self.count):
            if stop.is_set():
                return

    def span(self, number: int) -> Span:
        return number * self.seconds, min((number + 1) * self.seconds, self.film.duration)

    def _made(self, first: int, last: int) -> Iterator[int]:
        """Make the pieces in one pass, and yield the number of each."""
        frames = self._frames(self.span(first)[0], self.span(last - 1)[1])
        held: deque[Shown] = deque()
        for number in range(first, last):
            span, copy = self.span(number), io.BytesIO()
            piece = write_piece(copy, _during(span, frames, held), span, self._rate)
            piece["address"] = data_address(copy.getvalue(), "video/webm")
            # Another run may be making the same piece, and a reader must never see half of one.
            temporary = self._folder / f"{number} {id(held)}"
            temporary.write_bytes(msgspec.json.encode(piece))
            temporary.replace(self._folder / str(number))
            yield number

    def _frames(self, start: float, end: float) -> Iterator[Shown]:
        """Yield the frames from the one on show at `start`, which may have begun long before."""
        back = 2 / self.film.fps
        while True:
            frames = self._read(since := max(0.0, start - back), end)
            head = list(islice(frames, 1))
            if not since or (head and head[0][0] <= start + SAME_TIME):
                return chain(head, frames)
            back *= 8

    def _read(self, start: float, end: float) -> Iterator[Shown]:
        clip = replace(self.film.clip, start=start, end=end)
        try:
            yield from frames_of(clip, self.film.kind, self._pixels)
        except LogcovError:
            # A film that is cut, or shorter than it states, ends in black. One that is gone raises.
            video.probe(clip)


def _during(span: Span, frames: Iterator[Shown], held: deque[Shown]) -> Iterator[Shown]:
    """Yield the frames on show during `span`, or black. One that outlasts it is left in `held`."""
    shown = False
    for frame in chain([held.pop()] if held else [], frames):
        if frame[1] > span[0] + SAME_TIME and frame[0] < span[1] - SAME_TIME:
            shown = True
            yield frame
        if frame[1] > span[1] + SAME_TIME:
            held.append(frame)
            break
    if not shown:
        yield *span, np.zeros((2, 2), np.uint8)
