"""What `discover` and `search` share: from their options to an Index."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from logcov.base.boxes import parse_crop
from logcov.base.errors import LogcovError
from logcov.base.files import refuse_overwriting
from logcov.cli.cast import Cast
from logcov.cli.console import say
from logcov.cli.groups import Describing, Running
from logcov.cli.options import Fps

if TYPE_CHECKING:
    from logcov.base.clip import Clip
    from logcov.discovery.index import Index

IndexFile = Annotated[
    Path | None,
    Option(
        "--index",
        metavar="FILE",
        help="Keep the described recordings here, and use what it already holds.",
    ),
]


@dataclass(frozen=True)
class Indexing(Running, Describing, Cast):
    fps: Fps = None
    index: IndexFile = None

    def clips(self, sources: Sequence[str], outputs: Sequence[Path | None] = ()) -> "list[Clip]":
        """Find the recordings, and check that no output would overwrite an input."""
        from logcov.datasets.recordings import files_behind, find_recordings

        crops = [crop] if (crop := parse_crop(self.crop)) else []
        clips = find_recordings(sources, fps=self.fps, crops=crops, note=say)
        inputs = [self.background, *self.files, *sources, *files_behind(clips)]
        refuse_overwriting([*outputs, self.index], inputs)
        return clips

    def indexed(self, clips: "Sequence[Clip]") -> "Index":
        """With no clips, return all that the index file holds."""
        from logcov.discovery.index import Index

        if not clips:
            if self.index is None:
                raise LogcovError("give the recordings, or an --index that holds them")
            if Indexing(index=self.index, n_jobs=self.n_jobs) != self:
                raise LogcovError(f"{self.index}: to describe in another way, give the recordings")
            return Index.load(self.index, self.n_jobs)
        chosen = {name: asdict(self)[name] for name in asdict(Describing()) if name != "crop"}
        chosen |= self.keywords(len({clip.file for clip in clips}))
        with self.describing() as running:
            return Index(clips, keep=self.index, **chosen, **running)
