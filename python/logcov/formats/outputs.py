"""Old names, until the command line has moved to `logcov.formats`."""

from logcov.bouts.timeline import Bout, Timeline
from logcov.formats import bout_rows, csv_line, plan, summary_rows, write
from logcov.formats.results import COLUMNS, Row

__all__ = ["COLUMNS", "bout_row", "bout_rows", "csv_line", "plan", "summary_rows", "write"]


def bout_row(video: str, bout: Bout) -> Row:
    return bout_rows([Timeline(video, [bout])])[0]
