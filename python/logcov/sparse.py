"""Sparse linear approximation by an active-set method."""

from logcov.geometry.sparse import Solution, solve

__all__ = ["Solution", "solve"]
