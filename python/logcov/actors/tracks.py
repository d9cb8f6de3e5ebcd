"""Who is where, through a whole recording."""

import csv
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logcov.actors.whereabouts import AWAY, LOST, SEEN, Doubt, State, Whereabouts, note_doubts
from logcov.base.clip import Crop
from logcov.base.errors import LogcovError
from logcov.base.files import StrPath, whole
from logcov.base.text import protect

COLUMNS = ("actor", "time", "x", "y", "width", "height", "heading", "state")

_BRIEF_GAP = 0.5
"""Seconds without a sample that a straight line may bridge. A judgement: shorter than an action."""
_SAME_TIME = 1e-3
"""Tables often round their times to milliseconds."""
_CHUNK = 4096
"""Frames handled at once, so that a long recording needs no second copy in memory."""


class Samples(NamedTuple):
    """One actor at increasing times, in the units of `Whereabouts`.

    Without `states`, it is seen wherever it has a box, and a NaN box is a missing sample.
    """

    times: ArrayLike
    boxes: ArrayLike
    headings: ArrayLike | None = None
    states: ArrayLike | None = None


class Tracks:
    """The box of each actor at each time. `logcov.track` and `logcov.read_tracks` make them."""

    def __init__(
        self, samples: Mapping[str, Samples], arenas: Mapping[str, Crop] | None = None
    ) -> None:
        if not samples:
            raise LogcovError("the tracks hold no actor")
        self._tracks = {name: _Track(name, each) for name, each in samples.items()}
        self.arenas = dict(arenas or {})
        """The box that each actor lives in, if it has one."""

    @staticmethod
    def of(
        actors: Sequence[str], seen: Whereabouts, arenas: Mapping[str, Crop] | None = None
    ) -> "Tracks":
        """Return the tracks that a tracker found. Only their start is read: they may be on disk."""
        columns = [np.moveaxis(each, 1, 0) for each in (seen.boxes, seen.headings, seen.states)]
        own: dict[str, Any] = {
            name: (seen.times, *rest) for name, *rest in zip(actors, *columns, strict=True)
        }
        starts = {name: Samples(*(each[:_CHUNK] for each in own[name])) for name in own}
        tracks = Tracks(starts, arenas)
        for name, track in tracks._tracks.items():
            track.times, track.boxes, track.headings, track.states = own[name]
        return tracks

    @property
    def actors(self) -> list[str]:
        return list(self._tracks)

    def times(self, actor: str) -> NDArray[np.float64]:
        """Return the times of an actor's own samples."""
        return self._track(actor).times

    def boxes(self, actor: str, times: ArrayLike) -> NDArray[np.float32]:
        """Return (len(times), 4) x, y, width and height, with NaN where the actor is absent."""
        return self.at(times, [actor]).boxes[:, 0]

    def at(self, times: ArrayLike, actors: Sequence[str] | None = None) -> Whereabouts:
        """Return where all actors, or these, are. One without a sample near a time is lost."""
        names = self.actors if actors is None else actors
        seen = Whereabouts.lost(np.asarray(times, np.float64).ravel(), len(names))
        for i, name in enumerate(names):
            if len(self.times(name)):
                found = self._track(name).at(seen.times)
                seen.boxes[:, i], seen.headings[:, i], seen.states[:, i] = found
        return seen

    @cached_property
    def doubts(self) -> list[Doubt]:
        """The stretches after which actors may have each other's names, in order."""
        doubts: list[Doubt] = []
        own = [track.times[track.states == State.DOUBTFUL] for track in self._tracks.values()]
        times = np.unique(np.concatenate(own))
        for first in range(0, len(times), _CHUNK):
            note_doubts(doubts, self.actors, self.at(times[first : first + _CHUNK]))
        return sorted(doubts)

    def save(self, path: StrPath) -> None:
        """Write a CSV table with a row for each actor and time. Headings are in degrees."""
        headed = any(np.isfinite(track.headings).any() for track in self._tracks.values())
        # Excel needs the byte-order mark to read a name that is not ASCII.
        encoding = "utf-8" if "".join(self._tracks).isascii() else "utf-8-sig"
        with whole(path) as temporary, temporary.open("w", encoding=encoding, newline="") as file:
            table = csv.writer(file)
            table.writerow(column for column in COLUMNS if headed or column != "heading")
            for name, track in self._tracks.items():
                table.writerows((protect(name), *row) for row in track.rows(headed))

    def _track(self, actor: str) -> "_Track":
        if actor not in self._tracks:
            known = ", ".join(map(repr, self._tracks))
            raise LogcovError(f"the tracks have no actor {actor!r}, only {known}")
        return self._tracks[actor]

    def __repr__(self) -> str:
        return f"<Tracks of {', '.join(map(repr, self._tracks))}>"


class _Track:
    """One actor's checked samples."""

    def __init__(self, name: str, samples: Samples) -> None:
        times, boxes = np.asarray(samples.times, np.float64), np.asarray(samples.boxes, np.float32)
        headings = _column(samples.headings, np.float32(np.nan), times.shape)
        states = _column(samples.states, np.uint8(SEEN), times.shape)
        if not isinstance(name, str) or not name:
            raise LogcovError(f"an actor is named by text, not {name!r}")
        if boxes.shape != (*times.shape, 4) or not headings.shape == states.shape == (times.size,):
            raise LogcovError(f"the track of {name!r} needs one box of four numbers for each time")
        if not np.isfinite(times).all() or (np.diff(times) <= 0).any():
            raise LogcovError(f"the times of {name!r} do not increase")
        if (boxes[:, 2:] <= 0).any():
            raise LogcovError(f"a box of {name!r} has no width or no height")
        # Measured before the missing samples go: many gaps do not make a gap usual.
        self.step = float(np.median(np.diff(times))) if len(times) > 1 else 0.0
        known = np.isfinite(boxes).all(axis=1) | (states >= AWAY)
        kept = slice(None) if known.all() else known
        self.times, self.boxes = times[kept], boxes[kept]
        self.headings, self.states = headings[kept], states[kept]

    def at(
        self, times: NDArray[np.float64]
    ) -> tuple[NDArray[np.float32], NDArray[np.float32], NDArray[np.uint8]]:
        """A sample lasts as long as a frame does, and two near ones are joined by a line."""
        following = np.searchsorted(self.times, times + _SAME_TIME, "right")
        before, after = np.maximum(following - 1, 0), np.minimum(following, len(self.times) - 1)
        since, gap = times - self.times[before], self.times[after] - self.times[before]
        # Half a step more allows for an uneven frame rate.
        bridged = (gap > 0) & (gap <= max(_BRIEF_GAP, self.step / 2) + self.step)
        held = (following > 0) & (since <= max(self.step - _SAME_TIME, _SAME_TIME))
        states = np.where(bridged | held, self.states[before], np.uint8(LOST))
        joined = bridged & (self.states[after] < AWAY) & (since > _SAME_TIME)
        after = np.where(joined, after, before)
        share = np.divide(since, gap, out=np.zeros_like(since), where=joined).astype(np.float32)
        boxes = self.boxes[before] + share[:, None] * (self.boxes[after] - self.boxes[before])
        turn = (self.headings[after] - self.headings[before] + np.pi) % (2 * np.pi) - np.pi
        headings = self.headings[before] + share * turn
        boxes[states >= AWAY] = headings[states >= AWAY] = np.nan
        return boxes, headings, states

    def rows(self, headed: bool) -> Iterator[tuple[object, ...]]:
        names = [state.name.lower() for state in State]
        for first in range(0, len(self.times), _CHUNK):
            part = slice(first, first + _CHUNK)
            numbers = np.column_stack([self.boxes[part], np.degrees(self.headings[part])])
            numbers = numbers[:, : 4 + headed].astype(float).round(2)
            cells = np.where(np.isnan(numbers), None, numbers).tolist()  # type: ignore[call-overload]
            times, states = self.times[part].round(6).tolist(), self.states[part].tolist()
            for time, row, state in zip(times, cells, states, strict=True):
                yield time, *row, names[state]


def _column(given: ArrayLike | None, default: np.generic, shape: tuple[int, ...]) -> NDArray[Any]:
    """A column that was not given takes no memory."""
    return np.broadcast_to(default, shape) if given is None else np.asarray(given, default.dtype)
