"""The timelines of many recordings, in a run that may be interrupted and begun again."""

import filecmp
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from logcov import video
from logcov.actors.tracks import Tracks
from logcov.actors.zones import Zones
from logcov.base.clip import Clip, source_name
from logcov.base.errors import LogcovError
from logcov.base.labels import NO_SIGNAL
from logcov.bouts.recording import Found, actor_timelines, timelines
from logcov.bouts.timeline import SLACK, Bout, Timeline
from logcov.bouts.zoning import check_in_view, split_by_zone
from logcov.estimators.finished import Finished
from logcov.formats.partial import PartialFile
from logcov.learning.model import Model


@dataclass(frozen=True)
class Method:
    """All that a recording's timelines depend on, besides the recording."""

    model: Model
    cast: Mapping[str, Any]
    """The `actors`, `arenas` or `tracks` of the clips that have no tracks of their own."""
    zones: Zones | None
    min_bout: float

    def cast_of(self, clip: Clip) -> Mapping[str, Any]:
        return {"tracks": clip.tracks} if clip.tracks else self.cast

    def timelines(self, clips: list[Clip], n_jobs: int | None, progress: Found) -> list[Timeline]:
        """Return the timelines of one clip's actors, or of several clips with no actors."""
        if self.zones:
            check_in_view(self.zones, clips[0])
        how: dict[str, Any] = {"min_bout": self.min_bout, "n_jobs": n_jobs, "progress": progress}
        if not (cast := self.cast_of(clips[0])) or (clips[0].tracks and clips[0].actor):
            found = timelines(self.model, clips, **how)
        else:
            how["tracked"] = bool(self.zones)
            found = actor_timelines(self.model, replace(clips[0], tracks=None), **cast, **how)
        if not self.zones:
            return found
        tracks = [self._tracks(clip, found[0], n_jobs) for clip in clips]
        if cast.get("arenas"):  # A correction must see the whole arena, as the timeline did.
            found = [replace(each, tracks=None) for each in found]
        pairs = zip(found, tracks * (len(found) // len(tracks)), strict=True)
        return [split_by_zone(each, own, self.zones) for each, own in pairs]

    def _tracks(self, clip: Clip, found: Timeline, n_jobs: int | None) -> Tracks:
        """A lone actor is described without tracks, but zones need them."""
        from logcov.actors.track_files import read_tracks
        from logcov.actors.tracking import track

        if found.tracks is None:
            return track(clip, 1, crop=self.model.settings.crop, n_jobs=n_jobs)
        return found.tracks if isinstance(found.tracks, Tracks) else read_tracks(found.tracks, clip)


class Study:
    """Call `score` for each of `recordings`. With `outputs`, the work is kept beside the first."""

    def __init__(
        self, method: Method, clips: Sequence[Clip], outputs: Sequence[Path], n_jobs: int | None
    ) -> None:
        self._method, self._outputs, self._n_jobs = method, outputs, n_jobs
        together = defaultdict[object, list[Clip]](list)
        for clip in clips:
            together[clip if method.cast_of(clip) else (clip.source, clip.fps)].append(clip)
        followed = Counter((c.file, c.crop) for c in clips if "actors" in method.cast_of(c))
        if method.cast.get("actors") != 1 and (cut := [v for v, n in followed.items() if n > 1]):
            raise LogcovError(
                f"{cut[0][0]}: its actors would be numbered anew in each of its stretches. Run "
                "`logcov track` on all of it, and name the tracks in a column `tracks`"
            )
        self.recordings = list(together.values())
        """The clips that come from one decode."""
        self.done: list[tuple[Clip, Timeline]] = []
        """Each timeline so far, after the clip that shows its actor."""
        self._finished = Finished(outputs[0]) if outputs else None
        self._partial = PartialFile(outputs, map(self._planned, clips)) if outputs else None

    def score(self, clips: list[Clip], progress: Callable[[float, float | None], None]) -> None:
        """`progress` is given the seconds done, and those to do."""
        start, duration = clips[0].start or 0, video.probe(clips[0]).duration
        end = clips[0].end or duration

        def report(bouts: Timeline, reached: float) -> None:
            if self._partial:
                self._partial.add(bouts)
            progress(reached - start, end and end - start)

        found = self._kept(clips, partial(self._method.timelines, clips, self._n_jobs, report))
        for clip, each in zip(clips * (len(found) // len(clips)), found, strict=True):
            crop = each.crop if "arenas" in self._method.cast_of(clip) else clip.crop
            shown = replace(clip, crop=crop, actor=each.actor, tracks=each.tracks)
            # Its table then states the stretch, which outlasts a row that is deleted by hand.
            part = replace(each, start=each.span[0], length=each.span[1])
            self.done.append((shown, part if clip.start or clip.end else each))

    def remarks(self) -> Iterator[str]:
        """Say what was taken from an earlier run, and what this one has left on disk."""
        if self._finished and self._finished.reused:
            yield f"Recordings kept from an earlier run: {self._finished.reused}"
        if any(each.tracks for _, each in self.done) and "actors" in self._method.cast:
            yield (
                f"The tracks are in {self._tracks_folder}. Keep it with the bouts"
                if self._outputs
                else "The tracks were not saved. To learn from these bouts, give -o"
            )
        if self._partial and self._partial.path:
            yield f"The bouts found so far are in {self._partial.path}"

    def discard(self) -> None:
        """Remove what was kept against an interruption, once the outputs are whole."""
        if self._partial and self._finished:
            self._partial.discard()
            self._finished.discard()

    @property
    def _tracks_folder(self) -> Path:
        return self._outputs[0].with_suffix(".tracks")

    def _kept(self, clips: list[Clip], answer: Callable[[], list[Timeline]]) -> list[Timeline]:
        if not self._finished or not self._partial:
            return answer()
        method, name, reused = self._method, source_name(clips[0]), self._finished.reused
        question = vars(method) | {"model": method.model.checksum}, [vars(c) for c in clips]
        files = filter(None, [name, method.cast_of(clips[0]).get("tracks")])
        found = self._finished.get(
            question, files, lambda: with_saved_tracks(answer(), self._tracks_folder)
        )
        for each in found if self._finished.reused > reused else []:
            self._partial.add(each)
        return found

    def _planned(self, clip: Clip) -> Timeline:
        """Return a timeline with every column that the clip's own will need."""
        model, cast = self._method.model, self._method.cast_of(clip)
        crop = clip.crop or model.settings.crop or ((0, 0, 1, 1) if "arenas" in cast else None)
        actor, tracks = "1" if cast else clip.actor, cast.get("tracks")
        return Timeline(
            source_name(clip), [], None, crop, actor, clip.fps, model.classes, tracks=tracks
        )


def without_gaps(found: list[Timeline]) -> list[Timeline]:
    """Call the time between two stretches of a view (no signal), so that no share counts it."""
    views, filled = defaultdict[object, list[int]](list), list(found)
    for index, each in enumerate(found):
        views[each.source, each.crop, each.actor].append(index)
    for own in views.values():
        for before, after in pairwise(sorted(own, key=lambda index: found[index].span)):
            gap = Bout(found[before].span[1], found[after].span[0], NO_SIGNAL, 1.0)
            if gap.duration > SLACK:
                bouts = [*found[before].bouts, gap]
                filled[before] = replace(found[before], bouts=bouts, length=gap.end)
    return filled


def with_saved_tracks(found: list[Timeline], folder: Path) -> list[Timeline]:
    """Save the tracks that were found in one recording, so that a table can name them.

    No file with other contents is overwritten.
    """
    if not isinstance(tracks := found[0].tracks, Tracks):
        return found
    stem = Path(found[0].source).stem
    folder.mkdir(exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=folder) as scratch:
        tracks.save(new := Path(scratch, "tracks.csv"))
        paths = (folder / f"{stem}{-n if n > 1 else ''}.csv" for n in count(1))
        path = next(p for p in paths if not p.exists() or filecmp.cmp(p, new, shallow=False))
        if not path.exists():
            new.rename(path)
    return [replace(each, tracks=str(path)) for each in found]
