"""The options that say who is in the view."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from logcov.base.errors import LogcovError

Actors = Annotated[
    str | None,
    Option("--actors", metavar="N|auto", help="Follow this many actors, or count them first."),
]
Arenas = Annotated[
    str | None,
    Option(
        "--arenas",
        metavar="ROWSxCOLUMNS|FILE",
        help="One actor in each cell of a grid within --crop, or in each box of a table.",
    ),
]
TracksFile = Annotated[
    Path | None,
    Option(
        "--tracks", metavar="FILE", help="Tracks from `logcov track`, SLEAP, DeepLabCut or MOT."
    ),
]


@dataclass(frozen=True)
class Cast:
    actors: Actors = None
    arenas: Arenas = None
    tracks: TracksFile = None

    def __bool__(self) -> bool:
        return self != Cast()

    @property
    def files(self) -> list[object]:
        """What no output may overwrite."""
        return [self.arenas, self.tracks]

    def keywords(self, recordings: int = 1) -> dict[str, Any]:
        """Return the checked `actors`, `arenas` or `tracks`, for so many recordings, or nothing."""
        if sum(each is not None for each in (self.actors, self.arenas, self.tracks)) > 1:
            raise LogcovError("give only one of --actors, --arenas and --tracks")
        if self.actors is not None:
            return {"actors": _number(self.actors.strip().lower())}
        if self.arenas is not None:
            return {"arenas": _arenas(self.arenas)}
        if self.tracks is not None and recordings > 1:
            raise LogcovError(
                f"{self.tracks}: tracks belong to one recording, but {recordings} are given. "
                "Name each one's tracks in a table, with the columns video and tracks"
            )
        return {} if self.tracks is None else {"tracks": str(self.tracks)}


def _number(text: str) -> int | str:
    from logcov.actors.tracking.tracker import number_of

    return number_of(int(text) if text.isdecimal() and len(text) < 10 else text, {}) or "auto"


def _arenas(text: str) -> Any:
    from logcov.actors.arenas import is_grid
    from logcov.actors.regions import read_arenas

    if is_grid(text):
        return text
    if not Path(text).exists():
        raise LogcovError(f"--arenas {text}: is neither a grid, such as 10x2, nor a file")
    return read_arenas(Path(text))
