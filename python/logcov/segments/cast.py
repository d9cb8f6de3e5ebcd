"""A source, and the keywords that choose its actors, to one Clip for each actor."""

from dataclasses import dataclass, replace
from os import PathLike, fspath
from typing import Any

from logcov import video
from logcov.actors.arenas import Arenas, arena_boxes
from logcov.actors.locator import Locator
from logcov.actors.tracks import Tracks
from logcov.base.clip import Clip, as_clip
from logcov.base.errors import LogcovError
from logcov.segments.settings import Settings
from logcov.video.sources import naming


@dataclass(frozen=True)
class Cast:
    """Who is described. An arena is a crop with a name, and any other actor is followed."""

    clips: list[Clip]
    given: Any = None
    """The tracks as the user gave them."""
    watcher: Clip | None = None
    """A region whose `tracks` are to see its frames, though it is not described."""

    @property
    def tracks(self) -> Any:
        """What finds the actors again: the given tracks, or after the reading those found."""
        locator = (self.watcher or self.clips[0]).tracks
        return self.given or (locator and locator.found())


def cast_of(
    source: object,
    settings: Settings,
    masks: bool = False,
    actors: int | str | None = None,
    arenas: Arenas | None = None,
    tracks: Any = None,
    n_jobs: int | None = None,
    *,
    tracked: bool = False,
    live_view: tuple[int, int] | None = None,
) -> Cast:
    """With no keyword, the source has one actor. A stream gives its width and height.

    Arenas are described without tracks, so their actors are followed only if `tracked`.
    """
    clip = as_clip(Clip(source, tracks=tracks))  # type: ignore[arg-type]
    if clip.tracks is not None:
        if actors is not None or arenas is not None:
            raise LogcovError("tracks say who is where, so give no actors or arenas with them")
        locator = Locator(TrackFiles().read(clip, live_view is not None))
        names = locator.actors if clip.actor is None else [clip.actor]
        return Cast([replace(clip, actor=name, tracks=locator) for name in names], clip.tracks)
    if actors is None and arenas is None:
        return Cast([clip])
    from logcov.actors.tracking import Tracker, tracker, tracker_for  # Late: it is slow to import.

    view = live_view or ((size := video.probe(clip)).width, size.height)
    with naming(clip):
        boxes = {} if arenas is None else arena_boxes(arenas, view, clip.crop)
        tracker.number_of("auto" if actors is None else actors, boxes)
        clip = clip if boxes else settings.framed(clip, view)
    clips = [replace(clip, crop=box, actor=name) for name, box in boxes.items()]
    if boxes and not tracked:
        return Cast(clips)
    if live_view:
        finder = Tracker.live(view, actors, arenas, clip.crop)
    else:
        finder = tracker_for(clip, actors or "auto", arenas=arenas, n_jobs=n_jobs, masks=masks)
    clip = replace(clip, tracks=Locator(finder, keep=not live_view))
    if boxes:
        return Cast(clips, watcher=clip)
    return Cast([replace(clip, actor=name) for name in finder.actors])


class TrackFiles:
    """Reads each file of tracks once for each recording, however many clips name it."""

    def __init__(self) -> None:
        self._known: dict[object, Tracks | LogcovError] = {}

    def read(self, clip: Clip, live: bool = False) -> Tracks:
        if not isinstance(clip.tracks, str | PathLike):
            return clip.tracks  # type: ignore[no-any-return]
        from logcov.actors.track_files import read_tracks  # Late: few runs need it.

        key = fspath(clip.tracks), clip.file or id(clip.source), clip.fps
        if key not in self._known:
            try:
                self._known[key] = read_tracks(clip.tracks, None if live else clip)
            except LogcovError as error:
                self._known[key] = error
        if isinstance(found := self._known[key], LogcovError):
            raise found
        return found

    def resolved(self, clip: Clip) -> Clip:
        """Return the clip with its tracks read, and with an actor that they hold."""
        if clip.tracks is None:
            return clip
        tracks = self.read(clip)
        actor = tracks.actors[0] if clip.actor is None and len(tracks.actors) == 1 else clip.actor
        if actor not in tracks.actors:
            wanted = "say which with `actor`" if actor is None else f"none is {actor!r}"
            names = ", ".join(map(repr, tracks.actors))
            raise LogcovError(f"{clip.place}: the tracks hold the actors {names}: {wanted}")
        return replace(clip, actor=actor, tracks=tracks)
