import numpy as np
import pytest

import primcheck as pc
from primcheck import AbstractTensor, Tensor, ops


def test_distinct_symbols_broadcast_if_they_are_equal_or_one():
    report = pc.check(ops.add, AbstractTensor(("n",), "int8"), AbstractTensor(("m",), "int8"))
    assert [report.accepts(n=n, m=m) for n, m in ((3, 3), (3, 1), (1, 3), (3, 2))] == [True, True, True, False]


@pytest.mark.parametrize(
    ("primitive", "expected"),
    [(ops.RealDiv(), [3, -3]), (ops.FloorDiv(), [3, -4]), (ops.Mod(), [1, -1]), (ops.FloorMod(), [1, 1])],
)
def test_integer_division_rounds_as_named_and_refuses_zero(primitive, expected):
    assert primitive(Tensor([7, -7]), 2).tolist() == expected
    with pytest.raises(ValueError, match="divisor"):
        primitive(Tensor([7, -7]), Tensor([1, 0]))
    assert primitive(np.zeros(0, "int64"), 0).shape == (0,)


def test_a_truncated_multiple_of_a_size_stays_symbolic():
    def upscaled(x):
        return ops.zeros(ops.trunc(ops.TensorShape()(x) * 1.5).long())

    (output,) = pc.check(upscaled, AbstractTensor(("n",), "int8")).outputs.values()
    assert output.shape == ("3 * n // 2",)


def test_xlogy_is_zero_where_x_is():
    assert ops.xlogy(Tensor([0.0, 2.0]), Tensor([0.0, 1.0])).tolist() == [0, 0]


def test_a_wrong_dtype_is_told_how_to_convert():
    with pytest.raises(TypeError) as raised:
        ops.exp(Tensor([1]))
    assert "astype" in raised.value.diagnostics[0].help
