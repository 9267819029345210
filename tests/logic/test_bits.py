import numpy as np
import pytest

from threshlogic.logic.bits import pack, unpack


@pytest.mark.parametrize("rows", [0, 1, 8, 21])
@pytest.mark.parametrize("signals", [1, 15, 16, 37])
def test_bit_r_of_a_column_is_row_r_in_any_memory_layout(rows, signals):
    bits = np.random.default_rng(0).integers(0, 2, (rows, signals), np.uint8)
    columns = [sum(bit << row for row, bit in enumerate(column)) for column in bits.T.tolist()]
    for array in (bits, bits.astype(bool), bits.astype(np.int64), np.asfortranarray(bits)):
        assert pack(array) == columns
    assert np.array_equal(unpack(columns, rows), bits)
