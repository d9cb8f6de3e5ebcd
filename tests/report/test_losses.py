"""The page's copy and the preview go on past spoilt frames, on the timeline's clock."""

import base64
import io
import re

import av
import numpy as np
import pytest

from logcov import Clip, Settings, report, video
from logcov.bouts.recording import timeline
from logcov.demo import draw_clip
from logcov.report.views import views

pytestmark = pytest.mark.filterwarnings("ignore:.*nothing could be seen")
PLACES = [range(5), range(20, 30), range(45, 50)]


def spoilt(path, lost):
    """Two seconds of walking, in which the frames `lost` cannot be decoded."""
    with av.open(path, "w") as container:
        stream = container.add_stream("mjpeg", 25, width=160, height=120, pix_fmt="yuvj420p")
        for number, picture in enumerate(draw_clip("walk", seconds=2)):
            layout = "rgb24" if picture.ndim == 3 else "gray"
            for packet in stream.encode(av.VideoFrame.from_ndarray(picture, layout)):
                if number in lost:
                    packet.update(b"\x55" * packet.size)
                container.mux(packet)
    return path


@pytest.mark.parametrize("lost", PLACES)
def test_the_pages_copy_is_black_just_where_the_signal_is_lost(model, lost, tmp_path):
    source, page = spoilt(tmp_path / "a.avi", lost), tmp_path / "page.html"
    found = timeline(model, source, n_jobs=1)
    (gap,) = [bout for bout in found.bouts if bout.label == "(no signal)"]
    assert (gap.start, gap.end) == pytest.approx((lost.start / 25, lost.stop / 25), abs=0.041)
    report.write_timelines([(source, found)], model, page, n_jobs=1)
    (copy,) = re.findall(r"data:video/webm;base64,([^<]+)", page.read_text())
    with av.open(io.BytesIO(base64.b64decode(copy))) as container:
        frames = [(f.time, f.to_ndarray(format="gray").mean() < 20) for f in container.decode()]
    assert frames[-1][0] == pytest.approx(2)
    for time in np.arange(0.02, 2, 0.04):
        black = [dark for start, dark in frames if start <= time][-1]
        assert black == (gap.start <= time < gap.end), time


@pytest.mark.parametrize("lost", PLACES)
def test_the_preview_shows_the_loss_and_no_flow_across_it(lost, tmp_path):
    source = spoilt(tmp_path / "a.avi", lost)
    shown = list(views(Clip(source), Settings(), None, 1))
    assert [0, *(view.end for view in shown)] == pytest.approx([*(view.time for view in shown), 2])
    (gap,) = [view for view in shown if view.lost]
    assert (gap.time, gap.end) == pytest.approx((lost.start / 25, lost.stop / 25), abs=0.041)
    assert not any(view.selected.any() for view in shown if view.end == pytest.approx(gap.time))
    report.write_preview(source, tmp_path / "seen.mp4", n_jobs=1)
    assert video.probe(tmp_path / "seen.mp4").duration == pytest.approx(2, abs=0.01)
