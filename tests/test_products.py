import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from logcov import LogcovError
from logcov.geometry.products import rowwise_product


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("length", [0, 1, 7, 8, 45, 171])
def test_a_row_gets_the_right_product_and_the_same_bits_in_any_batch(length, dtype, vector_path):
    random = np.random.default_rng(length)
    rows, table = (random.normal(size=(count, length)).astype(dtype) for count in (53, 11))
    rows[5] = np.nan
    together = rowwise_product(rows, table)
    assert together.dtype == dtype
    assert_allclose(together, rows.astype(float) @ table.T, atol=200 * np.finfo(dtype).eps)
    assert_array_equal([rowwise_product(row[None], table)[0] for row in rows], together)
    assert_array_equal(rowwise_product(rows[::-2], np.asfortranarray(table)), together[::-2])


def test_empty_tables_are_multiplied_and_unequal_lengths_refused():
    assert rowwise_product(np.ones((0, 3)), np.ones((2, 3))).shape == (0, 2)
    assert rowwise_product(np.ones((2, 3)), np.ones((0, 3))).shape == (2, 0)
    with pytest.raises(LogcovError, match="one length"):
        rowwise_product(np.ones((2, 3)), np.ones((3, 2)))
