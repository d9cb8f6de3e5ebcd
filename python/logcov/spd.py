"""Functions of symmetric positive definite matrices."""

from logcov.geometry.spd import distances, expm, logm, mean, tangent

__all__ = ["distances", "expm", "logm", "mean", "tangent"]
