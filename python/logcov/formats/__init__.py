"""Annotations in and out. Each format is one file, and one entry in a table."""
