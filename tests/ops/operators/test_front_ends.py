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
        ("EmbeddingLookup", (pc.Tensor([0, 2, 4]), 1), np.stack([0 * X[0], X[1], 0 * X[0]])),
    ],
)
def test_an_operator_gives_numpys_result_eagerly_and_traced(name, arguments, expected):
    def function(x):
        return OPERATORS[name](x, *arguments)

    graph = pc.trace(function, pc.AbstractTensor(("rows", "columns"), "float32"))
    for result in (function(pc.Tensor(X)), pc.run(graph, [X])["output"]):
        np.testing.assert_array_equal(result.numpy(), expected, strict=True)


@pytest.mark.parametrize(
    ("function", "accepted", "refused"),
    [
        (lambda x, y: OPERATORS["ExpandAs"](x, y), {"n": 1, "m": 3}, {"n": 3, "m": 1}),
        (lambda x, y: OPERATORS["LayerNormExt"](x, (4,), y)[0], {"n": 4, "m": 4}, {"n": 3, "m": 3}),
    ],
)
def test_a_shape_that_an_operator_is_given_binds_its_input(function, accepted, refused):
    report = pc.check(function, pc.AbstractTensor(("n",), "float32"), pc.AbstractTensor(("m",), "float32"))
    assert report.accepts(**accepted)
    assert not report.accepts(**refused)
