"""From the SOURCE arguments to clips."""

from collections.abc import Sequence

from logcov.base.boxes import parse_crop
from logcov.base.clip import Clip
from logcov.cli.console import say


def clips_of(
    sources: Sequence[str], fps: float | None, crops: Sequence[str] | None = None
) -> list[Clip]:
    """Return a clip for each region of each source, in that order."""
    from logcov.video import rates_for

    regions = list(dict.fromkeys(map(parse_crop, crops or []))) or [None]
    rated = zip(sources, rates_for(sources, fps, say), strict=True)
    return [Clip(source, fps=rate, crop=region) for source, rate in rated for region in regions]
