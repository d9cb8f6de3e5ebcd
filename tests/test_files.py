import errno
import os
import subprocess
import sys

import pytest

from logcov import LogcovError
from logcov.base.files import locked, refuse_overwriting, whole


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "out.mp4"
    path.write_text("old")
    return path


def test_the_file_changes_only_at_the_end_and_keeps_its_mode(old):
    old.chmod(0o640)
    with whole(old) as temporary:
        temporary.write_text("new")
        assert (old.read_text(), temporary.suffix) == ("old", ".mp4")
    assert (old.read_text(), old.stat().st_mode & 0o777) == ("new", 0o640)
    assert list(old.parent.iterdir()) == [old]


def test_a_full_disk_leaves_the_old_file_and_no_litter(old):
    with pytest.raises(LogcovError, match=r"out\.mp4.*No space"), whole(old) as temporary:
        temporary.write_text("ne")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert old.read_text() == "old"
    assert list(old.parent.iterdir()) == [old]


def test_sudden_death_leaves_the_old_file(old):
    script = (
        "import os, sys; from logcov.base.files import whole\n"
        "with whole(sys.argv[1]) as path: path.write_text('ne'); os._exit(9)"
    )
    assert subprocess.run([sys.executable, "-c", script, old]).returncode == 9
    assert old.read_text() == "old"


def test_a_link_is_written_through(old):
    link = old.with_name("link")
    link.symlink_to(old)
    with whole(link) as temporary:
        temporary.write_text("new")
    assert link.is_symlink() and old.read_text() == "new"


def test_every_name_of_an_input_is_refused(old, tmp_path):
    (tmp_path / "soft").symlink_to(old)
    (tmp_path / "hard").hardlink_to(old)
    (tmp_path / "sub").mkdir()
    for name in ("out.mp4", "soft", "hard", "sub/../out.mp4"):
        with pytest.raises(LogcovError, match="overwrite an input"):
            refuse_overwriting([tmp_path / name], [None, str(old)])
    with pytest.raises(LogcovError, match="overwrite an input"):
        refuse_overwriting([old], [tmp_path])
    refuse_overwriting([tmp_path / "new", None], [old, tmp_path, "missing"])


def test_impossible_outputs_are_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for outputs, cause in [
        ([tmp_path], "is a folder"),
        ([tmp_path / "pipe"], "not a regular file"),
        ([tmp_path / "no" / "file"], "does not exist"),
        ([tmp_path / "a", tmp_path / "a"], "two outputs"),
    ]:
        with pytest.raises(LogcovError, match=cause):
            refuse_overwriting(outputs, [])


@pytest.mark.skipif(sys.platform == "win32", reason="an open file cannot be deleted there")
def test_a_lock_on_a_file_that_its_last_holder_deleted_is_taken_again(tmp_path, monkeypatch):
    import fcntl

    flock, lock = fcntl.flock, tmp_path / ".model.lock"

    def after_the_holder_left(descriptor, operation):
        monkeypatch.setattr(fcntl, "flock", flock)
        lock.unlink()
        flock(descriptor, operation)

    lock.touch()
    monkeypatch.setattr(fcntl, "flock", after_the_holder_left)
    with locked(tmp_path / "model"):
        assert lock.exists()
    assert list(tmp_path.iterdir()) == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs flock")
def test_a_disk_without_locks_can_still_be_written(tmp_path, monkeypatch):
    def unsupported(*_):
        raise OSError(errno.ENOSYS, os.strerror(errno.ENOSYS))

    monkeypatch.setattr("fcntl.flock", unsupported)
    with locked(tmp_path / "model"):
        (tmp_path / "model").touch()
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
