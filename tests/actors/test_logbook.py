"""Found tracks leave the memory, and read back as they were."""

import pickle
import tracemalloc

import numpy as np

from logcov import Tracks
from logcov.actors.logbook import Logbook
from logcov.actors.whereabouts import SEEN, Whereabouts

ACTORS, FRAMES = 10, 5000


def block(number):
    frames = np.arange(FRAMES) + number * FRAMES
    boxes = np.ones((FRAMES, ACTORS, 4), np.float32)
    boxes[..., 0], boxes[..., 1] = frames[:, None], np.arange(ACTORS)
    return Whereabouts(frames / 25, boxes, None, np.full((FRAMES, ACTORS), SEEN, np.uint8))


def test_long_tracks_take_little_memory():
    book = Logbook(ACTORS)
    tracemalloc.start()
    for number in range(40):  # 36 MB
        book.add(block(number))
    tracks = Tracks.of(list("abcdefghij"), book.read())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    del book
    assert peak < 12e6
    assert tracks.boxes("c", [0, 7000.02]).round(1).tolist() == [[0, 2, 1, 1], [175000.5, 2, 1, 1]]
    assert pickle.loads(pickle.dumps(tracks)).boxes("j", [7000]).tolist() == [[175000, 9, 1, 1]]
