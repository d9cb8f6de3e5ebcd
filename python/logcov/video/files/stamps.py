"""The timestamps of a video file's frames, read without decoding them."""

from array import array
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path

import numpy as np

from logcov.video.files.spacing import Values, places
from logcov.video.packets.clock import RESTART_SECONDS
from logcov.video.packets.damage import Fault, checked_packets
from logcov.video.packets.decoding import Decoding, open_file, video_stream


@lru_cache(maxsize=8)
def read_stamps(path: Path, version: int, count: int | None) -> Values:
    """Return the stamps of a file's first packets, or of all, with stand-ins for those it lost."""
    found, whole = array("d"), True
    with path.open("rb") as file, open_file(path) as container, suppress(Fault):
        stream, shift, previous = video_stream(container, Decoding()), 0, None
        tick = float(stream.time_base or 1)
        for packet in islice(checked_packets(file, stream), count):
            whole = whole and packet.pts is not None and not packet.is_corrupt
            if packet.pts is not None and not packet.is_discard:
                if packet.dts is not None:
                    if previous is not None and (previous - packet.dts) * tick > RESTART_SECONDS:
                        shift += previous + (packet.duration or 1) - packet.dts  # files joined
                    previous = packet.dts
                found.append(packet.pts + shift)
    stamps = np.sort(found)
    if whole or len(stamps) < 2:
        return stamps
    known = places(stamps)
    if known[-1] > 2 * len(known):  # one wild stamp must not fill the memory
        return stamps
    return np.asarray(np.interp(np.arange(known[-1] + 1), known, stamps))
