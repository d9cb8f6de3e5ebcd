"""Segments to vectors, with no labels."""
