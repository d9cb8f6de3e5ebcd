"""Ctrl-C ends calls that would otherwise run for many minutes, and leaves no thread at work."""

import os
import subprocess
import sys

import pytest

SCRIPT = """
import os, signal, threading, time
import numpy as np
import logcov

signal.signal(signal.SIGINT, signal.default_int_handler)
random = np.random.default_rng(0)
noise = random.integers(0, 256, (240, 320), np.uint8)

def endless(frame):
    # Each frame is the last one moved by a pixel, with no memory of its own.
    wide = np.tile(frame, 2).ravel()
    wide = np.resize(wide, wide.size + 4_000_000)
    strides = 1, 2 * frame.shape[1], 1
    return np.lib.stride_tricks.as_strided(wide, (4_000_000, *frame.shape), strides)

roots = random.normal(size=(20_000, 13, 16))
matrices = roots @ roots.swapaxes(1, 2)
vectors = random.normal(size=(20_000, 300))
masks, footage = endless(noise > 250), endless(noise)
calls = {
    "masks": lambda: logcov.describe(masks),
    "flow": lambda: logcov.describe(footage),
    "batch": lambda: logcov.describe_many([footage, footage[1:], footage[2:]], n_jobs=3),
    "idle caller": lambda: logcov.describe_many([footage[:12], footage], n_jobs=2),
    "fit": lambda: logcov.Recognizer().fit([masks, masks[1:]], ["a", "b"]),
    "distances": lambda: logcov.spd.distances(matrices, matrices[:5000]),
    "solve": lambda: logcov.sparse.solve(vectors[:2000], vectors[2000:], 0),
}

def interrupt(busy_since):
    # By the work done: after a stall, the call might not have begun.
    while time.process_time() < busy_since + 0.4:
        time.sleep(0.01)
    os.kill(os.getpid(), signal.SIGINT)

for name in logcov.__all__:
    getattr(logcov, name)
# An import that is interrupted can spoil its module, so the late ones are done first.
logcov.describe(masks[:12])
logcov.describe_many([footage[:12], footage[1:12]], n_jobs=2)
for name, call in calls.items():
    timer = threading.Thread(target=interrupt, args=[time.process_time()])
    try:
        timer.start()
        call()
    except KeyboardInterrupt:
        for thread in set(threading.enumerate()) - {threading.current_thread()}:
            thread.join()
        print(name, flush=True)
"""


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_ctrl_c_stops_long_calls():
    run = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, timeout=120)
    stopped = ["masks", "flow", "batch", "idle caller", "fit", "distances", "solve"]
    assert run.stdout.decode().splitlines() == stopped, run.stderr.decode()
