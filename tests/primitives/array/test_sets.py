import numpy as np
import pytest

import primcheck as pc
from primcheck import AbstractTensor, Tensor, ops

INDICES, VALUES = AbstractTensor(("n", 3), "int64"), AbstractTensor(("n",), "int32")


def set_size(indices, shape, **attributes):
    return ops.SetSize(**attributes)(Tensor(indices), Tensor(range(len(indices)), "int32"), Tensor(shape))


def test_it_counts_distinct_values():
    rng = np.random.default_rng(0)
    dense, is_present = rng.integers(0, 3, (3, 4, 6)), rng.random((3, 4, 6)) < 0.5
    sizes = ops.SetSize()(np.argwhere(is_present), dense[is_present], np.array(dense.shape))
    assert sizes.dtype is pc.int32
    assert sizes.tolist() == [[len(set(dense[i, j][is_present[i, j]])) for j in range(4)] for i in range(3)]


@pytest.mark.parametrize(
    ("indices", "code"),
    [
        ([[1, 0], [0, 2]], "invalid-value"),
        ([[1, 0], [1, 0]], "invalid-value"),
        ([[0, 0], [1, 3]], "index-out-of-range"),
    ],
)
def test_order_repeats_and_bounds_are_validated_on_request(indices, code):
    with pytest.raises(pc.CheckError) as raised:
        set_size(indices, [2, 3])
    assert raised.value.diagnostics[0].code == code
    assert set_size(indices, [2, 3], validate_indices=False).sum().item() == 2


@pytest.mark.parametrize("row", [2, -1])
def test_an_index_must_name_a_set_even_unvalidated(row):
    with pytest.raises(IndexError):
        set_size([[row, 0]], [2, 3], validate_indices=False)


def test_the_value_of_set_shape_decides_the_shape():
    assert [set_size([[0, 0]], [rows, 3]).shape for rows in (2, 5, 2, 5)] == [(2,), (5,), (2,), (5,)]
    assert ops.SetSize().infer(INDICES, VALUES, Tensor([4, 5, 6])).shape == (4, 5)


def test_an_unknown_value_gives_dims_that_wait_on_data():
    result = ops.SetSize(max_length=1000).infer(INDICES, VALUES, AbstractTensor((None,), "int64"))
    assert result.shape.to_vector() == [-1, -1]
    assert result.waits_on_data


def test_unknown_ranks_give_an_unknown_rank():
    anything = AbstractTensor(None, "int64")
    assert ops.SetSize().infer(anything, anything, anything) == AbstractTensor(None, "int32")


def test_max_length_is_a_bound_and_not_the_size():
    assert set_size([[0, 0]], [3, 4], max_length=1000).shape == (3,)
    with pytest.raises(ValueError, match="invalid-value"):
        set_size([[0, 0]], [3, 4], max_length=2)
