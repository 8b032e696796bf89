import numpy as np
import pytest

import primcheck as pc
from primcheck import ops

X = np.array([-30, -1, 0, 2, 30], "float32")


@pytest.mark.parametrize(
    ("function", "arguments", "expected"),
    [
        (ops.relu6, (), [0, 0, 0, 2, 6]),
        (ops.leaky_relu, (), [-6, -0.2, 0, 2, 30]),
        (ops.leaky_relu, (2,), [-60, -2, 0, 2, 30]),
        (ops.elu, (2.0,), [-2, -1.264241, 0, 2, 30]),
        (ops.celu, (2.0,), [-2, -0.786939, 0, 2, 30]),
        (ops.silu, (), [0, -0.268941, 0, 1.761594, 30]),
        (ops.gelu, (), [0, -0.158655, 0, 1.954500, 30]),
        (ops.gelu, ("tanh",), [0, -0.158808, 0, 1.954598, 30]),
        (ops.softplus, (2, 3), [0, 0.063464, 0.346574, 2, 30]),
    ],
)
def test_values(function, arguments, expected):
    result = np.asarray(function(X, *arguments))
    assert result.dtype == "float32"
    np.testing.assert_allclose(result, expected, atol=2e-6)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
@pytest.mark.parametrize("function", [ops.relu, ops.silu, ops.gelu, ops.mish, ops.hardswish, ops.softplus])
def test_infinities_give_the_limits(function, dtype):
    np.testing.assert_array_equal(function(np.array([-np.inf, np.inf, np.nan], dtype)), [0, np.inf, np.nan])


def test_prelu_needs_a_weight_for_each_channel():
    report = pc.check(ops.prelu, pc.AbstractTensor((2, "c", 5), "float32"), pc.AbstractTensor((3,), "float32"))
    assert [report.accepts(c=c) for c in (1, 3, 4)] == [False, True, False]
