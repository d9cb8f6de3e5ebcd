"""What a whole list of frame times or numbers says about the camera's own pace."""

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]

# These are judgements. A frame is in a burst if it comes sooner than a camera at 120 frames a
# second would send it, or, in a file that has such bursts, only a little later.
BURST_STEP = 0.008
_LONGEST_BURST_STEP = 0.012
_LONGEST_STALL = 5.0  # seconds from burst to burst. Beyond it, a fast camera was paused
_SQUEEZE = 3  # a burst is at least this many times denser than the camera's pace
_REGULAR = 1.5  # the factor within which two intervals are the same pace


def places(numbers: Values) -> Values:
    """Return each frame's place in a series that has a usual step, and gaps of several steps."""
    steps = np.diff(numbers)
    if not (steps > 0).any():
        return np.arange(float(len(numbers)))
    usual = np.quantile(steps[steps > 0], 0.5, method="lower")
    usual = steps[(steps > usual / _REGULAR) & (steps < usual * _REGULAR)].mean()  # 33, 33, 34
    return np.append(0.0, np.maximum(np.rint(steps / usual), 1).cumsum())


def even_bursts(times: Values) -> Values | None:
    """Return the times at which frames that were stamped in bursts were taken, from 0.

    A network camera's frames are often stamped on arrival, several at once. Return None if the
    times do not look so, since a rate may also truly vary.
    """
    steps = np.diff(times)
    close = steps < _LONGEST_BURST_STEP
    if close.all() or not close.any() or np.median(steps[close]) >= BURST_STEP:
        return None
    # A burst has the time of its first frame or of its last: take the steadier reading.
    readings = [_spread(times), -_spread(-times[::-1])[::-1]]
    even = min(readings, key=lambda each: round(float(np.abs(np.diff(each, 2)).sum()), 3))
    return None if np.array_equal(even, times) else even - even[0]


def _spread(times: Values) -> Values:
    """Spread each burst over the time up to the next one."""
    first = np.flatnonzero(np.diff(times, prepend=-np.inf) >= _LONGEST_BURST_STEP)
    sizes, spans = np.diff(first, append=len(times)), np.diff(times[first])
    intervals = spans / sizes[:-1]
    pace = np.median(intervals.repeat(sizes[:-1]))
    intervals = np.append(intervals, pace)
    squeezed = np.median(np.delete(np.diff(times), first[1:] - 1)) * _SQUEEZE < pace
    regular = (intervals > pace / _REGULAR) & (intervals < pace * _REGULAR)
    mostly_bursts = sizes[sizes > 1].sum() > 0.8 * len(times)
    steady = regular.repeat(sizes).mean() > 0.8
    if not squeezed or np.median(spans) > _LONGEST_STALL or not (mostly_bursts or steady):
        return times
    intervals[intervals > _SQUEEZE * pace] = pace  # the camera was off for the rest of that span
    later = np.arange(len(times)) - first.repeat(sizes)
    spread = times[first].repeat(sizes) + later * intervals.repeat(sizes)
    return np.where((regular | mostly_bursts).repeat(sizes), spread, times)
