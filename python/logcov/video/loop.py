"""The one decoding loop: the frames of an open source, to the stretches that hold them."""

from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import TypeAlias

from logcov.base.errors import LogcovError
from logcov.base.threads import give_up_if
from logcov.video.blocks import Gap, Gatherer
from logcov.video.files.videos import VideoReader
from logcov.video.frames import SAME_TIME, Frames, Loss, Picture, Pictures, Pixels, Skipped
from logcov.video.packets.damage import DamagedVideoError
from logcov.video.preparing import Preparer

Blocks: TypeAlias = Generator[tuple[int, Frames | Gap]]

_BLOCKS_AHEAD = 3  # a judgement
_SKIPPED_GAP = 30.0
"""Seconds between stretches beyond which seeking beats decoding. A judgement: key frames are
seldom more than ten seconds apart."""


def hand_out(reader: Pictures, stretches: list[Gatherer], stop: Event) -> Blocks:
    """Hand each frame to the stretches that hold it. Each region of it is prepared once."""
    waiting = sorted(stretches, key=lambda stretch: -stretch.start)
    thinned = all(each.pace and each.start == waiting[0].start for each in waiting)
    active: list[Gatherer] = []
    time = 0.0
    try:
        while waiting:
            sought, lost = waiting[-1], None
            for time, picture in _to_the_end(reader, sought.start, thinned):
                give_up_if(stop)
                now, ended = time + SAME_TIME, False
                prepared: dict[Preparer, Pixels] = {}
                seen = picture is not None and not isinstance(picture, Loss)
                while waiting and waiting[-1].start <= (now if picture else time - SAME_TIME):
                    active.append(waiting.pop())
                for stretch in active:
                    if lost:
                        yield from stretch.gap(*lost, time)
                    if not seen or now >= stretch.end:
                        ended = True
                        yield from stretch.flush(time)
                    elif isinstance(picture, Picture) and (
                        stretch.pace is None or stretch.pace.takes(time)
                    ):
                        if stretch.full:
                            yield from stretch.flush(time)
                        stretch.add(time, picture, prepared)
                    else:
                        stretch.passed += 1
                lost = (picture.cause, time) if isinstance(picture, Loss) else None
                if ended:
                    active = [stretch for stretch in active if now < stretch.end]
                if not active and (not waiting or _worth_seeking(reader, waiting[-1], sought, now)):
                    break
            else:
                for stretch in waiting:
                    check_start(stretch.start, reader.end)
    except DamagedVideoError:
        for stretch in active:
            yield from stretch.flush(time + SAME_TIME)
        raise


def _to_the_end(
    reader: Pictures, start: float, thinned: bool
) -> Iterator[tuple[float, Picture | Loss | Skipped | None]]:
    if thinned and isinstance(reader, VideoReader):
        yield from reader.frames(start, thinned)
    else:
        yield from reader.pictures(start)
    yield reader.end, None


def read_ahead(blocks: Blocks, stop: Event) -> Blocks:
    """Make the blocks on another thread, so that reading goes on while they are described."""
    with ThreadPoolExecutor(1) as pool:
        try:
            coming = deque(pool.submit(next, blocks, None) for _ in range(_BLOCKS_AHEAD))
            while block := coming.popleft().result():
                coming.append(pool.submit(next, blocks, None))
                yield block
        finally:
            stop.set()


def _worth_seeking(reader: Pictures, following: Gatherer, sought: Gatherer, now: float) -> bool:
    return reader.seekable and following is not sought and following.start > now + _SKIPPED_GAP


def check_start(start: float, source_end: float) -> None:
    if start > source_end - SAME_TIME:
        raise LogcovError(
            f"the stretch starts at {start:g} s, but the source ends at {source_end:g} s"
        )
