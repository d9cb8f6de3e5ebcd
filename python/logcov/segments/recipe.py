"""Everything that it takes to turn a source into segments."""

from collections.abc import Sequence
from dataclasses import dataclass
from threading import Event

import numpy as np
from numpy.typing import NDArray

from logcov import video
from logcov.base.clip import Clip, Crop
from logcov.base.errors import LogcovError
from logcov.segments.descriptor import Descriptor, Kind
from logcov.segments.parallel import give_up_if
from logcov.segments.segments import Segments
from logcov.segments.settings import Settings
from logcov.segments.stream import SegmentStream, reading


@dataclass(frozen=True, eq=False)
class Recipe:
    """A descriptor, with the region of the view and the whole picture of the empty scene."""

    descriptor: Descriptor
    crop: Crop | None = None
    background: NDArray[np.uint8] | None = None

    @classmethod
    def of(cls, settings: Settings, descriptor: Descriptor) -> "Recipe":
        picture = settings.background
        if picture is not None:
            picture = np.array(video.read_picture(picture, reading(descriptor)[0]))
        return cls(descriptor, settings.crop, picture)

    def stream(self, n_jobs: int | None = None, clip: Clip | None = None) -> SegmentStream:
        """Return a stream for live frames, or for those of `clip`, whose own crop wins."""
        return SegmentStream(self.descriptor, self.empty_scene(clip), n_jobs, clip)

    def empty_scene(self, clip: Clip | None) -> NDArray[np.uint8] | None:
        """Return the background, cropped and shrunk as the frames of `clip` are."""
        if self.background is None:
            return None
        mode, max_pixels = reading(self.descriptor)
        crop = (clip.crop if clip else None) or self.crop
        return video.read_picture(self.background, mode, crop=crop, max_pixels=max_pixels)

    def describe(self, clip: Clip, n_jobs: int | None, stop: Event | None = None) -> Segments:
        """Describe one clip. Once `stop` is set, give up at the next frame."""
        stream = self.stream(n_jobs, clip)
        for frames in video.read(
            clip, stream.mode, crop=self.crop, max_pixels=stream.max_pixels, n_jobs=n_jobs
        ):
            give_up_if(stop)
            stream.feed(frames)
        return _finish(stream)

    def describe_stretches(
        self, clips: Sequence[Clip], n_jobs: int | None, stop: Event | None = None
    ) -> list[Segments | LogcovError]:
        """Describe clips of one file, decoding it once. An error stands in for each failure."""
        try:
            if len(clips) == 1:
                return [self.describe(clips[0], n_jobs, stop)]
            return self._describe_together(clips, n_jobs, stop)
        except LogcovError as error:
            return [error] * len(clips)

    def _describe_together(
        self, clips: Sequence[Clip], n_jobs: int | None, stop: Event | None
    ) -> list[Segments | LogcovError]:
        under_way: dict[int, SegmentStream] = {}
        results: dict[int, Segments | LogcovError] = {}

        def begin(index: int) -> SegmentStream:
            if index not in under_way:
                under_way[index] = self.stream(n_jobs, clips[index])
            return under_way[index]

        def finish(index: int) -> None:
            try:
                results[index] = _finish(begin(index))
            except LogcovError as error:
                results[index] = error
            under_way.pop(index, None)

        mode, max_pixels = reading(self.descriptor)
        for index, frames in video.read_stretches(
            clips, mode, crop=self.crop, max_pixels=max_pixels, n_jobs=n_jobs
        ):
            give_up_if(stop)
            # A recording may have thousands of stretches, and each open one holds frames.
            for other in [i for i in under_way if (clips[i].end or np.inf) < frames.times[0]]:
                finish(other)
            begin(index).feed(frames)
        for index in range(len(clips)):
            if index not in results:
                finish(index)
        return [results[index] for index in range(len(clips))]


def kind_of(clip: Clip) -> Kind | None:
    """Tell masks from footage by the pixels. Blank frames could be either."""
    masks = video.holds_masks(clip)
    return None if masks is None else "masks" if masks else "footage"


def _finish(stream: SegmentStream) -> Segments:
    segments = stream.close()
    if len(segments) == 0:
        stream.refuse_if_short()
    return segments
