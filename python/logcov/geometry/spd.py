"""Functions of symmetric positive definite matrices.

Each takes (n, d, d) matrices, or one (d, d) matrix, and refuses by its index a matrix that is not
finite, symmetric and positive definite. Nothing here regularises.
"""

import numpy as np
from numpy.typing import ArrayLike

from logcov import _core
from logcov.base.threads import thread_count
from logcov.geometry.checks import Floats, as_matrices, checked_metric


def logm(C: ArrayLike, *, n_jobs: int | None = None) -> Floats:
    """Return V log(D) V' for each C = V D V', in the shape of `C`."""
    return _core.spd.logm(as_matrices(C), thread_count(n_jobs)).reshape(np.shape(C))


def expm(S: ArrayLike, *, n_jobs: int | None = None) -> Floats:
    """Return V exp(D) V' for each S = V D V', which may be any symmetric matrix."""
    return _core.spd.expm(as_matrices(S), thread_count(n_jobs)).reshape(np.shape(S))


def mean(C: ArrayLike, metric: str = "riemann", *, n_jobs: int | None = None) -> Floats:
    """Return the (d, d) matrix whose squared distances to the matrices have the least sum."""
    return _core.spd.mean(as_matrices(C), checked_metric(metric), thread_count(n_jobs))


def tangent(
    C: ArrayLike, reference: ArrayLike | None = None, *, n_jobs: int | None = None
) -> Floats:
    """Return log(R^-1/2 C R^-1/2) as (n, d (d + 1) / 2) vectors. R is `reference`, or the identity.

    A vector is the upper triangle, row after row, with the entries off the diagonal multiplied by
    sqrt(2). Its length is the affine-invariant distance from C to R.
    """
    return TangentSpace(reference)(C, n_jobs)


class TangentSpace:
    """`tangent` at one reference, for many calls. The reference costs more than a small batch."""

    def __init__(self, reference: ArrayLike | None = None) -> None:
        self._root = None
        if reference is not None:
            self._root = _core.spd.inverse_root(as_matrices(reference, "the reference"))

    def __call__(self, C: ArrayLike, n_jobs: int | None = None) -> Floats:
        vectors = _core.spd.tangent(as_matrices(C), self._root, thread_count(n_jobs))
        return vectors.reshape(*np.shape(C)[:-2], vectors.shape[1])


def distances(
    A: ArrayLike, B: ArrayLike | None = None, metric: str = "riemann", *, n_jobs: int | None = None
) -> Floats:
    """Return the (len(A), len(B)) distances. Without `B`, those within `A`.

    - "riemann" (eq. 3.2): the root of the summed squared logs of the generalized eigenvalues.
    - "logeuclid" (eq. 3.4): the Frobenius norm of log(A) - log(B).
    - "euclid": the Frobenius norm of A - B. The matrices may be singular.
    """
    first = as_matrices(A, "A")
    second = first if B is None else as_matrices(B, "B")
    return _core.spd.distances(first, second, checked_metric(metric), thread_count(n_jobs))
