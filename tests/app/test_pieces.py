"""The pieces of video hold, at each time, the frame that logcov means."""

import base64
import io
from bisect import bisect_right

import av
import numpy as np
import pytest

from logcov import Clip
from logcov.app.pieces import Pieces
from logcov.app.views import Film
from numbered import number_in, numbered, write_numbered

STEADY = np.arange(200) / 25
UNEVEN = np.cumsum([0, *([0.02, 0.05, 0.033] * 30), 7, *([0.04] * 100)])  # with one long pause


def shown(pieces, time):
    piece = pieces.get(int(time / pieces.seconds))
    with av.open(io.BytesIO(base64.b64decode(piece["address"].partition(",")[2]))) as container:
        frames = list(container.decode())
    assert [round(1000 * frame.time) for frame in frames] == piece["stamps"]
    place = bisect_right(piece["times"], time) - 1
    return number_in(frames[place].to_ndarray(format="gray")[8]), piece["times"][place]


@pytest.mark.parametrize(
    ("name", "times"), [("a.mkv", UNEVEN), ("a.mp4", UNEVEN), ("a.ts", STEADY)]
)
def test_any_order_of_pieces_shows_the_right_frames(name, times, tmp_path):
    write_numbered(tmp_path / name, times)
    pieces = Pieces(Film.of(Clip(tmp_path / name)), 10_000, tmp_path)
    for time in np.array([0.7, 0, 0.99, 0.31, 0.5, 0.6]) * times[-1] + 0.001:
        number = bisect_right(times, time) - 1
        assert shown(pieces, time) == (number, pytest.approx(times[number], abs=1e-4))


@pytest.mark.parametrize("fps", [0.1, 4000])
def test_no_frame_is_dropped_at_any_rate(fps, tmp_path):
    np.save(path := tmp_path / "a.npy", np.stack([numbered(n) for n in range(130)]))
    pieces = Pieces(Film.of(Clip(path, fps=fps)), 10_000, tmp_path)
    numbers = [0, 59, 60, 61, 129]
    assert [shown(pieces, (n + 0.5) / fps)[0] for n in numbers] == numbers
