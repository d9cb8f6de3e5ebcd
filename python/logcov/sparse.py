"""Sparse linear approximation by the homotopy method."""

from logcov.geometry.sparse import Solution, solve

__all__ = ["Solution", "solve"]
