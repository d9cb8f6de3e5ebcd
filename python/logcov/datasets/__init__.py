"""Folders and tables to labelled clips. docs/tables.md describes what is read."""

from logcov.datasets.reading import Dataset, read_dataset, read_table
from logcov.formats import Annotation as Row

__all__ = ["Dataset", "Row", "read_dataset", "read_table"]
