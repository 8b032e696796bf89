"""The operators that a MindIR file names also work in an eager call and in a trace."""

import numpy as np
import pytest

import primcheck as pc
from primcheck.ops.operators import OPERATORS

X = np.arange(12, dtype=np.float32).reshape(3, 4)


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("Roll", (1, 1), np.roll(X, 1, 1)),
        ("Diagonal", (1,), np.diagonal(X, 1)),
        ("RepeatInterleaveInt", (2, 0), np.repeat(X, 2, 0)),
        ("FullLike", (7,), np.full_like(X, 7)),
        ("ConstantPadND", ((1, 0), 5), np.pad(X, ((0, 0), (1, 0)), constant_values=5)),
        ("MeanExt", (0, False, pc.float64), X.astype(float).mean(0)),
        ("InplaceFillScalar", (2,), np.full_like(X, 2)),
        ("LpNorm", (0, 1), np.float32([3, 4, 4])),
    ],
)
def test_an_operator_gives_numpys_result_eagerly_and_traced(name, arguments, expected):
    def function(x):
        return OPERATORS[name](x, *arguments)

    graph = pc.trace(function, pc.AbstractTensor(("rows", "columns"), "float32"))
    for result in (function(pc.Tensor(X)), pc.run(graph, [X])["output"]):
        np.testing.assert_array_equal(result.numpy(), expected, strict=True)
