"""A clock for live sources that leaves out the stalls of the machine that runs the tests.

A feed rightly drops frames, or gives up, when seconds go by. Here they go by only while somebody
looks at the clock, as a feed that waits and a camera that pauses both do many times a second.
"""

import time
from threading import Lock

from logcov.video.live import connection, feed
from logcov.video.live.tunnel import POLL

LONGEST_STEP = 2 * POLL


class Clock:
    def __init__(self):
        self._lock, self._now, self._looked = Lock(), 0.0, time.monotonic()

    def __call__(self):
        with self._lock:
            before, self._looked = self._looked, time.monotonic()
            self._now += min(self._looked - before, LONGEST_STEP)
            return self._now


now = Clock()


def install(assign=setattr):
    for module in connection, feed:
        assign(module, "wall_time", now)
