"""`logcov search`."""

from dataclasses import replace
from typing import Annotated

from typer import Argument, Option

from logcov.base.boxes import parse_crop
from logcov.base.clip import Clip, as_clip
from logcov.base.errors import LogcovError
from logcov.cli.console import show_json, show_table
from logcov.cli.groups import grouped
from logcov.cli.indexing import Indexing
from logcov.cli.options import Json

Video = Annotated[str, Argument(metavar="VIDEO", help="The example's video. Give it before --in.")]
# An option takes one value, so the rest of `--in a b c` arrives as arguments.
More = Annotated[list[str] | None, Argument(metavar="--in SOURCE", hidden=True)]
Within = Annotated[
    list[str] | None,
    Option(
        "--in",
        metavar="SOURCE...",
        help="Recordings, folders or tables to search. Default: all of --index, or else VIDEO.",
    ),
]
Start = Annotated[float | None, Option(metavar="SECONDS", help="Where the example begins.")]
End = Annotated[float | None, Option(metavar="SECONDS", help="Where the example ends.")]
Actor = Annotated[str | None, Option(metavar="NAME", help="Whose action it is, among several.")]
Count = Annotated[int, Option(min=1, metavar="N", help="The number of stretches to list.")]

_COLUMNS = ("source", "actor", "start", "end", "distance")


@grouped
def search(
    video: Video,
    more: More = None,
    *,
    start: Start = None,
    end: End = None,
    actor: Actor = None,
    within: Within = None,
    count: Count = 10,
    json: Json = False,
    indexing: Indexing,
) -> None:
    """List the stretches that are most like an example, best first.

    A smaller distance is more alike, and 1 or more is unrelated.

    \b
    Examples:
      logcov search monday.mp4 --start 12 --end 14 --in videos/ --index videos.index
      logcov search monday.mp4 --start 95 --end 97 --index videos.index --json
      logcov search pair.mp4 --start 3 --end 4 --actors 2 --actor 1
    """
    if more and not within:
        raise LogcovError(f"{more[0]}: put --in before the recordings to search")
    query = as_clip(Clip(video, start, end, indexing.fps, parse_crop(indexing.crop), actor))
    is_kept = indexing.index is not None and indexing.index.exists()
    sources = [*(within or []), *(more or [])] or ([] if is_kept else [video])
    clips = indexing.clips(sources)
    index = indexing.indexed(clips)
    if indexing.actors or indexing.arenas:  # The example's actor is found as the others' were.
        is_there = any(clip.file == query.file for clip in clips)
        own = index if is_there else replace(indexing, index=None).indexed(indexing.clips([video]))
        query = own.recording(replace(query, crop=None)).clip(start, end) or query
    elif actor and not query.crop and index.recording(query).actor is None:
        raise LogcovError(f"{video}: to find {actor!r} in it, give --actors, --arenas or --tracks")
    rows = [{name: getattr(hit, name) for name in _COLUMNS} for hit in index.search(query, count)]
    if json:
        show_json(rows)
        return
    names = [name for name in _COLUMNS if name != "actor" or any(row[name] for row in rows)]
    cells = [[row[name] or "" for name in names[:-3]] for row in rows]
    numbers = [[f"{row[name]:.2f}" for name in names[-3:]] for row in rows]
    show_table([names, *(a + b for a, b in zip(cells, numbers, strict=True))], len(names) - 3)
