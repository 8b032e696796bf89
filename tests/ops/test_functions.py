"""The lower-case functions that do more than call a primitive."""

import numpy as np
import pytest

import primcheck as pc
from primcheck import AbstractTensor, Tensor, ops

A = np.arange(-6, 6, dtype="float32").reshape(3, 4)


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (lambda x: ops.div(x, 4, rounding_mode="trunc"), np.trunc(A / 4)),
        (lambda x: ops.div(x, 4, rounding_mode="floor"), A // 4),
        (lambda x: ops.clamp(x, -1, 2), A.clip(-1, 2)),
        (lambda x: ops.round(x / 8, 1), np.round(A / 8, 1)),
        (lambda x: ops.cast(x, "int8"), A.astype("int8")),
        (lambda x: ops.flatten(ops.unsqueeze(x, 1)), A),
        (lambda x: ops.squeeze(ops.expand_dims(x, 0)), A),
        (lambda x: ops.broadcast_to(x[0], x.shape), np.broadcast_to(A[0], A.shape)),
        (lambda x: ops.BroadcastTo(x.shape)(x[0]), np.broadcast_to(A[0], A.shape)),
        (lambda x: ops.reshape(x, (ops.size(x),)), A.ravel()),
        (lambda x: ops.cat(ops.split(x, 3, axis=1)[::-1], 1), np.roll(A, 1, 1)),
        (lambda x: ops.chunk(x, 2, 1)[1], A[:, 2:]),
        (lambda x: ops.flip(x, (0,)), A[::-1]),
        (lambda x: ops.strided_slice(x, (0, 0, 1), (0, 0, 0), (1, 1, 1), 0, 0, 2, 1, 4), A[None, ..., 1]),
        (lambda x: ops.full_like(x, 7), np.full_like(A, 7)),
        (lambda x: ops.full((x.shape[0],), 2), np.full(3, 2)),
        (lambda x: ops.zeros_like(x, dtype="int8"), np.zeros(A.shape, "int8")),
        (lambda x: ops.ones(x.shape[0]), np.ones(3, "float32")),
        (lambda x: ops.eye(x.shape[0]), np.eye(3, dtype="float32")),
        (lambda x: ops.arange(x.shape[0]), np.arange(3)),
        (lambda x: ops.arange(0, 0.3, 0.1), np.array([0, 0.1, 0.2], "float32")),
        (lambda x: ops.linspace(0, 1, x.shape[0]), np.array([0, 0.5, 1], "float32")),
        (lambda x: ops.one_hot(ops.arange(x.shape[0]), 3), np.eye(3, dtype="int64")),
        (lambda x: ops.tril(x, -1), np.tril(A, -1)),
    ],
)
def test_eager_and_traced_results_are_numpys(call, expected):
    for _ in range(3):
        np.testing.assert_array_equal(call(Tensor(A)).numpy(), expected, strict=True)
    (result,) = pc.run(pc.trace(call, AbstractTensor(("n", 4), "float32")), [A]).values()
    np.testing.assert_array_equal(result.numpy(), expected, strict=True)


def test_measures_are_python_values():
    assert (ops.Shape()(A), ops.Rank()(A), ops.Size()(A)) == ((3, 4), 2, 12)
    assert str(ops.Size().infer(AbstractTensor(("n", 4), "int8")).value) == "4 * n"


def test_a_new_tensor_shares_nothing_with_the_next():
    for _ in range(3):
        zeros = ops.zeros((2,)).numpy()
        assert zeros.tolist() == [0, 0]
        zeros += 1


@pytest.mark.parametrize(
    ("call", "code"),
    [
        (lambda: ops.Range(maxlen=3)(0, 9, 1), "invalid-value"),
        (lambda: ops.unsorted_segment_sum(A, Tensor([0, 1, 2]), 2), "index-out-of-range"),
        (lambda: ops.slice(A, (0, 3), (1, 2)), "index-out-of-range"),
        (lambda: ops.broadcast_to(A, (3, 1)), "broadcast-mismatch"),
        (lambda: ops.div(A, A, rounding_mode="up"), "invalid-attribute"),
        (lambda: ops.split(A, 0), "invalid-value"),
        (lambda: ops.shape(2.0), "argument-kind"),
    ],
)
def test_refusals(call, code):
    with pytest.raises(pc.CheckError) as raised:
        call()
    assert raised.value.diagnostics[0].code == code
