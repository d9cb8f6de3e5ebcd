"""Folders and tables to labelled clips. docs/tables.md describes what is read."""

from logcov.datasets.reading import Dataset, read_dataset
from logcov.datasets.tables import read_table

__all__ = ["Dataset", "read_dataset", "read_table"]
