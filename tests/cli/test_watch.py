import json
import os
import signal
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from threading import Thread

import numpy as np
import pytest

import logcov
from logcov import NO_SIGNAL, Bout
from logcov.learning import model_file
from timelines.drawn import EDGES, LABELS, assert_follows_script, assert_gapless, recording, trained
from timelines.server import camera, encoded

pytestmark = pytest.mark.usefixtures("steady_clock")
STEADY = f"""
import sys
sys.path.append({str(Path(__file__).parents[1])!r})
from logcov.cli import main
from timelines import clock
clock.install()
main(sys.argv[1:])
"""


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("watch") / "model.logcov"
    model_file.save(trained(), path)
    return path


@pytest.fixture(scope="module")
def footage():
    return encoded(recording())


def bouts_in(text):
    rows = [json.loads(line) for line in text.splitlines()]
    return [Bout(row["start"], row["end"], row["label"], row["confidence"]) for row in rows]


def start(*arguments, **options):
    command = [sys.executable, "-c", STEADY, "watch", *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)


def test_a_pipe_gives_the_bouts_of_the_file(run, model, footage, tmp_path):
    with start(model, "-", stdin=subprocess.PIPE) as process:
        out, err = process.communicate(footage)
    assert (process.returncode, err) == (0, b"")
    assert_follows_script(bouts_in(out))
    (tmp_path / "same.ts").write_bytes(footage)
    rows = json.loads(run("timeline", model, tmp_path / "same.ts", "--json").out)
    for line, row in zip(out.splitlines(), rows, strict=True):
        assert json.loads(line).items() >= (row | {"video": "-", "name": "-"}).items()


def test_a_start_is_printed_while_the_action_goes_on(model):
    before = datetime.now(UTC)
    first, options = encoded(recording()[:145]), ("--onsets", "--name", "cage 3")
    with camera([first, 60]) as url, start(model, url, *options, bufsize=0) as process:
        lines = [json.loads(process.stdout.readline())]
        while lines[-1]["label"] != "wave-left":
            lines.append(json.loads(process.stdout.readline()))
        process.terminate()
        rest = [json.loads(line) for line in process.communicate()[0].splitlines()]
    assert (lines[-1]["event"], lines[-1]["end"], lines[-1]["name"]) == ("start", None, "cage 3")
    assert lines[-1]["start"] == pytest.approx(EDGES[2], abs=0.35)
    for event in "start", "end":
        assert [line["label"] for line in lines + rest if line["event"] == event] == LABELS[:3]
    time, began = (datetime.fromisoformat(lines[-1][key]) for key in ("time", "began"))
    assert before < time < datetime.now(UTC)
    assert 0.3 < (time - began).total_seconds() < 1.5  # by the video's clock


def test_a_loss_is_told_at_once_and_starts_are_no_rows(run, model, footage, tmp_path):
    with camera([footage], 503) as url:
        out = run("watch", model, url, "--onsets", "--give-up", 0.3).out
    *_, began, ended = lines = [json.loads(line) for line in out.splitlines()]
    assert (began["event"], began["label"], began["start"]) == ("start", NO_SIGNAL, ended["start"])
    (tmp_path / "lines.jsonl").write_text(out)
    (timeline,) = logcov.read_timelines(tmp_path / "lines.jsonl")
    assert [bout.label for bout in timeline.bouts] == [*LABELS, NO_SIGNAL]
    assert len(lines) == 2 * len(timeline.bouts)


def test_a_named_pipe_and_a_crop(run, model, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    two_views = encoded(np.concatenate([recording()[::-1], recording()], axis=2))
    Thread(target=pipe.write_bytes, args=(two_views,), daemon=True).start()
    assert_follows_script(bouts_in(run("watch", model, pipe, "--crop", "160,0,160,120").out))


def test_a_dropped_stream_is_reconnected_and_the_gap_marked(run, model, footage):
    with camera([footage], 503, [footage]) as url:
        result = run("watch", model, url, "--give-up", 3)
    bouts = bouts_in(result.out)
    assert [bout.label for bout in bouts] == [*LABELS, NO_SIGNAL] * 2
    assert_follows_script(bouts[:4])
    assert_follows_script(bouts[5:9], bouts[4].end)
    assert_gapless(bouts, 0, bouts[-1].end)
    assert result.status == 1
    assert "the signal is back" in result.err
    assert "no signal for 3 s" in result.err
    assert "hunter2" not in result.out + result.err


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_writes_the_open_bout(model, footage, ending):
    with camera([footage, 60]) as url, start(model, url, bufsize=0) as process:
        ended = b"".join(process.stdout.readline() for _ in LABELS[:-1])
        process.send_signal(ending)
        out, err = process.communicate()
    bouts = bouts_in(ended + out)
    assert (process.returncode, err) == (0, b"")
    assert [bout.label for bout in bouts] == LABELS
    assert EDGES[-2] + 0.5 < bouts[-1].end <= EDGES[-1]


@pytest.mark.parametrize("answer", [401, 404, [b"<html>not video</html>"]])
def test_a_first_failure_ends_it_without_the_password(model, answer):
    with camera(answer) as url, start(model, url) as process:
        out, err = process.communicate()
    assert (process.returncode, out) == (1, b"")
    (message,) = err.decode().splitlines()
    assert message.startswith("error: http://admin:***@127.0.0.1")
    assert "hunter2" not in message


def test_misplaced_arguments_do_not_show_the_password(run, model):
    with camera() as url:
        for arguments in [(url, model), (model, "0", url), (model, url.replace("http", "htp"))]:
            result = run("watch", *arguments)
            assert result.status != 0
            assert "hunter2" not in result.out + result.err


def test_a_missing_source_is_named(run, model, tmp_path):
    result = run("watch", model, tmp_path / "absent")
    assert result.status == 1
    assert "absent: no such camera, pipe or file" in result.err
