"""A matrix product for scoring. BLAS starts threads, and rounds a row differently in each batch."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from logcov import _core


def rowwise_product(rows: NDArray[Any], table: NDArray[Any]) -> NDArray[Any]:
    """Return `rows @ table.T`, on one thread. A row's result never depends on the other rows.

    A float32 table gives single precision, and any other double. The table is copied unless it is
    C-contiguous.
    """
    single = table.dtype == np.float32
    return (_core.spd.float_products if single else _core.spd.double_products)(rows, table)
