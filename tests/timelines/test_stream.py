import gc
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from av import VideoFrame

from logcov import NO_SIGNAL, Bout, Clip, LogcovError
from logcov.timelines import Stream, timeline
from timelines.drawn import EDGES, LABELS, assert_follows_script, assert_gapless, recording, trained

DAY = 24 * 3600


def pushed(stream, frames, start=None):
    bouts = []
    for index, frame in enumerate(frames):
        bouts += stream.push(frame, None if start is None else start + index / 25)
    return bouts


@pytest.mark.parametrize(("masks", "fps"), [(False, 25), (True, 25), (False, 29.97)])
def test_a_stream_gives_the_bouts_of_the_file(masks, fps):
    model, frames = trained(masks), recording(masks, fps=fps)
    stream = Stream(model, fps)
    assert pushed(stream, frames) + stream.close() == timeline(model, Clip(frames, fps=fps)).bouts


@pytest.mark.parametrize(("masks", "noise"), [(False, 1.5), (False, 0), (True, 0)])
def test_nothing_is_more_than_one_and_a_half_seconds_late(masks, noise):
    stream = Stream(trained(masks))
    assert stream.current is None
    for index, frame in enumerate(recording(masks, noise=noise)):
        now = (index + 1) / 25
        for bout in stream.push(frame):
            assert now - bout.end <= 1.5
        part = np.searchsorted(EDGES, now - 1e-9) - 1
        if now - EDGES[part] >= 1.5:
            assert (stream.current.label, stream.current.end) == (LABELS[part], pytest.approx(now))
    assert [bout.label for bout in stream.close()] == LABELS[-1:]
    assert stream.current is None


def test_times_are_the_caller_s():
    stream = Stream(trained(True))
    assert_follows_script(pushed(stream, recording(True), 1.8e9) + stream.close(), 1.8e9)


@pytest.mark.parametrize("later", [DAY, 3e9])
def test_a_jump_in_time_is_no_signal_and_changes_nothing_else(later):
    stream = Stream(trained())
    bouts = pushed(stream, recording(), 0) + pushed(stream, recording(), later) + stream.close()
    before, gap, after = bouts[:4], bouts[4], bouts[5:]
    assert_follows_script(before)
    assert gap == Bout(before[-1].end, later, NO_SIGNAL, 1)
    assert after == [
        replace(bout, start=pytest.approx(bout.start + later, abs=1e-5), end=other.end)
        for bout, other in zip(before, after, strict=True)
    ]


def test_stray_frames_in_a_gap_belong_to_it():
    stream, frames = Stream(trained(True)), recording(True)
    bouts = pushed(stream, frames[:50], 0) + pushed(stream, frames[:2], 10)
    assert stream.current == Bout(2, 10.08, NO_SIGNAL, 1)
    bouts += pushed(stream, frames[:50], 20) + stream.close(30)
    assert [(bout.start, bout.label) for bout in bouts] == [
        (0, "jump"),
        (2, NO_SIGNAL),
        (20, "jump"),
        (22, NO_SIGNAL),
    ]
    assert_gapless(bouts, 0, 30)


def test_a_loss_is_marked_however_short():
    stream, frames = Stream(trained(True)), recording(True)[:50]
    bouts = pushed(stream, frames, 0) + stream.lose_signal()
    with pytest.raises(LogcovError, match="times must increase"):
        stream.push(frames[0], 1.98)
    bouts += pushed(stream, frames, 2.1) + stream.close()
    assert [bout.label for bout in bouts] == ["jump", NO_SIGNAL, "jump"]
    assert_gapless(bouts, 0, 4.1)


def test_decoded_frames_need_no_conversion():
    stream = Stream(trained())
    assert_follows_script(
        pushed(stream, map(VideoFrame.from_ndarray, recording())) + stream.close()
    )


def test_the_caller_may_reuse_the_frame_s_memory():
    stream, frames = Stream(trained(True)), recording(True).view(np.uint8)
    buffer, bouts = np.empty_like(frames[0]), []
    for frame in frames:
        buffer[:] = frame
        bouts += stream.push(buffer)
    assert_follows_script(bouts + stream.close())


def test_memory_is_flat():
    stream, held = Stream(trained(True), n_jobs=1), []
    tracemalloc.start()
    for _ in range(5):
        pushed(stream, recording(True))
        gc.collect()  # It also empties Python's lists of free objects.
        held.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert held[-1] - held[1] < 4000


def test_a_refused_frame_leaves_the_stream_as_it_was():
    stream, frames = Stream(trained()), recording()
    bouts = pushed(stream, frames[:60])
    for frame, time, cause in [
        (frames[60], 1.0, "times must increase"),
        (frames[60], float("nan"), "must be in seconds"),
        (frames[60, 0, :, 0], None, "the stream"),
        (np.full((120, 160), np.nan), None, "NaN"),
    ]:
        with pytest.raises(LogcovError, match=cause):
            stream.push(frame, time)
    assert_follows_script(bouts + pushed(stream, frames[60:]) + stream.close())


@pytest.mark.parametrize("masks", [False, True])
def test_the_wrong_kind_of_frames_is_refused(masks):
    with pytest.raises(LogcovError, match="but the model is for"):
        pushed(Stream(trained(masks)), recording(not masks))


def test_misuse_is_refused():
    for fps in (0, float("nan"), None):
        with pytest.raises(LogcovError, match="fps"):
            Stream(trained(), fps)
    stream = Stream(trained())
    assert stream.close() == stream.close() == []
    with pytest.raises(LogcovError, match="closed"):
        stream.push(recording()[0])


@pytest.mark.parametrize("count", [120, 121])
def test_large_fast_frames_are_thinned_as_a_file_s_are(count):
    frames = recording(fps=60)[:count].repeat(3, axis=1).repeat(3, axis=2)
    stream, whole = Stream(trained(), 60), timeline(trained(), Clip(frames, fps=60))
    assert pushed(stream, frames) + stream.close() == whole.bouts
    assert whole.fps == pytest.approx(60)
