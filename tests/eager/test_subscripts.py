import random

import numpy as np
import pytest

import primcheck as pc
from primcheck import AbstractTensor, Tensor
from primcheck.eager.subscripts import subscript

A = np.arange(60).reshape(3, 4, 5)
ENTRIES = [
    *(0, -1, 2, 4, None, ..., slice(None), slice(1, None), slice(None, -1), slice(None, None, -2), slice(-9, 9, 3)),
    *(slice(-9, None, -1), [1, 0], [], np.array([[0], [-1]]), np.array([2, 1], "uint8")),
    *(np.array([True, False, True]), A[0] % 7 == 0),
]


def random_keys(count):
    chance = random.Random(0)
    return [tuple(chance.choices(ENTRIES, k=chance.randint(0, 4))) for _ in range(count)]


def test_random_indices_agree_with_numpy():
    for key in random_keys(700):
        try:
            expected = A[key]
        except IndexError:
            with pytest.raises(pc.CheckError):
                Tensor(A)[key]
            continue
        if np.size(expected) or not any(isinstance(entry, list) for entry in key):  # else NumPy skips some checks
            for result in (Tensor(A)[key], subscript(Tensor(A), key)):
                np.testing.assert_array_equal(result.numpy(), expected, str(key), strict=True)


@pytest.mark.parametrize(
    ("index", "shape"),
    [
        (lambda x: x[:, -1], ("n", 5)),
        (lambda x: x[:2, None, ..., ::2], ("min(n, 2)", 1, 4, 3)),
        (lambda x: x[x.shape[0] - 1, [0, 1], [2, 3]], (2,)),
        (lambda x: x[: x.shape[0] // 2], ("n // 2", 4, 5)),
    ],
)
def test_a_traced_index_has_a_symbolic_shape(index, shape):
    graph = pc.trace(index, AbstractTensor(("n", 4, 5), "int64"))
    assert [output.shape for output in pc.check(graph).outputs.values()] == [shape]
    assert [result.tolist() for result in pc.run(graph, [A]).values()] == [index(A).tolist()]


@pytest.mark.parametrize(
    ("key", "code"),
    [
        (3, "index-out-of-range"),
        ((0, 0, 0, slice(None)), "axis-out-of-range"),
        (slice(None, None, 0), "invalid-value"),
        (1.0, "unsupported-dtype"),
        ("a", "argument-kind"),
        (True, "argument-kind"),
        (np.array([True]), "dim-mismatch"),
    ],
)
def test_refusals(key, code):
    with pytest.raises(pc.CheckError) as raised:
        Tensor(A)[key]
    assert raised.value.diagnostics[0].code == code
