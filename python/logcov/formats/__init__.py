"""Annotations in and out. Each format is one file, and one entry in `catalogue.FORMATS`."""

from logcov.formats.annotation import Annotation
from logcov.formats.catalogue import plan, read, write, write_annotations
from logcov.formats.results import bout_rows, name_from, summary_rows
from logcov.formats.table import csv_text
from logcov.formats.workbook import workbook_bytes

__all__ = [
    "Annotation",
    "bout_rows",
    "csv_text",
    "name_from",
    "plan",
    "read",
    "summary_rows",
    "workbook_bytes",
    "write",
    "write_annotations",
]
