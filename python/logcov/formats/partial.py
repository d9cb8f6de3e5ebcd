"""The bouts found so far, kept on disk so that even a kill does not lose them.

The name is logcov's choice, so a file that has it may be anybody's. None is ever overwritten, and
one is removed only if it is just as logcov left it. To tell, each write puts the checksum of the
contents into the fraction of a second of the file's modification time. Where a copy or a disk
loses that fraction, the file stays.
"""

import csv
import os
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count, takewhile
from pathlib import Path

from logcov.bouts.timeline import Bout, Timeline
from logcov.formats.results import bout_rows
from logcov.formats.table import cell_text, csv_line, csv_text

_SECOND, _TICK = 10**9, 100  # In nanoseconds. NTFS keeps times to 100 ns.


class PartialFile:
    """OUT.partial.csv for the first output or, if that is taken, OUT.partial-2.csv and so on."""

    def __init__(self, outputs: Sequence[Path], planned: Iterable[Timeline]) -> None:
        self._output, self._checksum = outputs[0], 0
        self._outputs = {path.resolve() for path in outputs}
        # The header comes before the bouts, so a row is made up for each timeline to come.
        made_up = [replace(t, bouts=[Bout(0, 1, "".join(map(str, t.classes)), 1)]) for t in planned]
        rows = bout_rows(made_up, self._output.parent)
        self._columns, self._videos = list(rows[0]), {cell_text(row["video"]) for row in rows}
        self._header = csv_text(rows).partition("\n")[0]
        self.path: Path | None = None
        """The file, once there is a bout."""

    def add(self, found: Timeline) -> None:
        rows = bout_rows([found], self._output.parent)
        text = "".join(f"{csv_line(map(row.get, self._columns))}\n" for row in rows)
        if not text:
            return
        if begins := self.path is None:
            text = f"{self._header}\n{text}"
        self.path = self.path or next(path for path in self._names() if not os.path.lexists(path))
        with self.path.open("xb" if begins else "ab") as file:
            file.write(content := text.encode(errors="backslashreplace"))
        self._checksum = zlib.crc32(content, self._checksum)
        stamp = int(time.time()) * _SECOND + _fraction(self._checksum)
        with suppress(OSError):  # Some network disks let nobody set a time.
            os.utime(self.path, ns=(stamp, stamp))

    def discard(self) -> None:
        """Once the result is whole, remove this run's file and earlier ones of its recordings."""
        for path in {*takewhile(os.path.lexists, self._names()), *filter(None, [self.path])}:
            if path.is_file() and not path.is_symlink() and self._is_superseded(path):
                path.unlink()
        self.path = None

    def _is_superseded(self, path: Path) -> bool:
        content = path.read_bytes()
        checksum = zlib.crc32(content)
        if path == self.path:
            return checksum == self._checksum
        if path.stat().st_mtime_ns % _SECOND != _fraction(checksum):
            return False
        _, *rows = csv.reader(content.decode().splitlines(keepends=True))
        return {row[0] for row in rows} <= self._videos

    def _names(self) -> Iterator[Path]:
        for number in count(1):
            path = self._output.with_suffix(f".partial{-number if number > 1 else ''}.csv")
            if path.resolve() not in self._outputs:
                yield path


def _fraction(checksum: int) -> int:
    return (1 + checksum % (_SECOND // _TICK - 1)) * _TICK  # Never 0, which coarse disks give.
