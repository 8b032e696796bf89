"""Writes are held against NumPy's, eagerly and through a traced graph."""

import copy
import pickle
import random

import numpy as np
import pytest

import primcheck as pc
from primcheck import AbstractTensor, Tensor, nn, ops

A = np.arange(60).reshape(3, 4, 5)
FREE = AbstractTensor(("n", "m", 5), "int64")
ENTRIES = [
    *(0, -1, 2, 4, None, ..., slice(None), slice(1, None), slice(None, -1), slice(None, None, -2)),
    *([1, 0], np.array([[0], [-1]]), np.array([True, False, True]), A[0] % 7 == 0),
]


def results(function):
    """Of an eager call and of the traced graph."""
    yield function(Tensor(A)).numpy()
    yield pc.run(pc.trace(function, FREE), [A], verify=True)["output"].numpy()


def test_random_assignments_agree_with_numpy():
    chance = random.Random(0)
    for _ in range(150):
        key, expected = tuple(chance.choices(ENTRIES, k=chance.randint(0, 3))), A.copy()

        def assigned(x):
            x[key] = value  # noqa: B023
            return x

        try:
            shape = expected[key].shape
        except IndexError:
            value = 0
            with pytest.raises(pc.CheckError):
                assigned(Tensor(A))
            continue
        shape = shape[chance.randint(0, len(shape)) :]
        value = chance.choice([-7, 2.5, -np.arange(np.prod(shape), dtype=np.float32).reshape(shape)])
        for result in results(assigned):
            np.testing.assert_array_equal(result, assigned(expected), str(key), strict=True)


def through_a_view(x):
    x[1][2:, 0] = -1
    return x


def seen_by_earlier_views(x):
    row, column = x[1], x[:, 2]
    corner = row[2]
    column[1:] = -3
    return corner


def through_other_layouts(x):
    flat = x.reshape(-1)
    x.T[1, 2] = -1
    x[1].reshape(2, -1)[1] = -2
    x.swapaxes(0, 1).reshape(-1)[3] = -3
    x[None].squeeze(0)[2, 2] = -4
    return flat


def not_through_a_copy(x):
    x[[0, 1]][0] = -1
    (x + 0)[0] = -2
    x.copy()[0] = -3
    copy.deepcopy(x)[0] = -4
    return x


def augmented(x):
    x[:, ::2] *= 2
    x[1:] = x[:-1]
    x[x > 40] = 0
    x[...] = x[None] + 1
    x[0, 0, 0, ...] = x[1, 1, 1:2]
    return x


@pytest.mark.parametrize(
    "function", [through_a_view, through_other_layouts, seen_by_earlier_views, not_through_a_copy, augmented]
)
def test_views_share_writes_as_in_numpy(function):
    for result in results(function):
        np.testing.assert_array_equal(result, function(A.copy()), strict=True)


def test_in_place_methods_change_the_tensor_and_its_base():
    def function(x):
        assert x.add_(1).mul_(x[0]) is x
        x[0].zero_()
        x[1].clamp_(max=50).masked_fill_(x[2] > 900, 7)
        return x

    expected = (A + 1) * (A[0] + 1)
    expected[0], expected[1] = 0, np.where(expected[2] > 900, 7, np.minimum(expected[1], 50))
    for result in results(function):
        np.testing.assert_array_equal(result, expected, strict=True)


def test_no_array_is_written_to_and_augmented_assignment_makes_a_new_tensor():
    array = np.zeros(3, np.float32)
    x = same = Tensor(array)
    x[0] = 5
    x += 1
    assert (array.tolist(), same.tolist(), x.tolist()) == ([0, 0, 0], [5, 0, 0], [6, 1, 1])
    assert pickle.loads(pickle.dumps(same[:2])).tolist() == [5, 0]


@pytest.mark.parametrize(
    ("write", "code"),
    [
        (lambda x: x[0].add_(x), "rank-mismatch"),
        (lambda x: x[..., :1].add_(x), "broadcast-mismatch"),
        (lambda x: x.__setitem__((..., slice(2)), x), "broadcast-mismatch"),
        (lambda x: x.__setitem__((..., 5), 0), "index-out-of-range"),
        (lambda x: x.__setitem__(0, "a"), "argument-kind"),
    ],
)
def test_refusals(write, code):
    with pytest.raises(pc.CheckError) as raised:
        write(Tensor(A))
    assert raised.value.diagnostics[0].code == code
    assert [error.code for error in pc.check(write, FREE).errors] == [code]


def test_an_assignment_sets_conditions():
    def function(x):
        canvas = ops.zeros((x.shape[0], 12))
        canvas[:, : x.shape[1]] = x
        canvas[2] = 1.0
        return canvas

    report = pc.check(function, AbstractTensor(("n", "m"), "float32"))
    assert sorted(map(str, report.conditions)) == ["m <= 12", "n >= 3"]


def test_a_trace_follows_writes_to_an_eager_tensor_and_then_undoes_them():
    shape, buffer = Tensor([1, 1]), Tensor(np.zeros((2, 5), np.int64))
    first_row = buffer[0]

    def function(x):
        shape[0] = x.shape[0]
        buffer[:] = x[0, 0]
        return ops.zeros((shape[0].item(), shape.tolist()[1])), first_row

    graph = pc.trace(function, FREE)
    assert pc.check(graph).outputs["output.0"].shape == ("n", 1)
    assert pc.run(graph, [A])["output.1"].tolist() == A[0, 0].tolist()
    assert (type(shape), shape.tolist(), first_row.tolist()) == (Tensor, [1, 1], [0] * 5)


@pytest.mark.parametrize("symbol", ["+", "-", "*", "//", "%", "**", "&", "|", "^", "<<", ">>", "@"])
def test_an_augmented_assignment_to_an_array_writes_into_it(symbol):
    array, expected, other = np.full((2, 2), 7), np.full((2, 2), 7), np.array([[1, 2], [3, 4]])
    names = {"a": array, "b": expected, "tensor": pc.Tensor(other), "other": other}
    exec(f"plain = a {symbol} tensor; a {symbol}= tensor; b {symbol}= other", names)
    assert names["a"] is array and array.tolist() == expected.tolist()
    assert isinstance(names["plain"], pc.Tensor) and names["plain"].tolist() == expected.tolist()


def test_views_follow_a_parameter_that_is_given_data_of_its_shape():
    weight = nn.Parameter(np.zeros((2, 2), np.float32))
    flat = weight.reshape(4)
    weight.set_data(np.ones((2, 2), np.float32))
    assert flat.tolist() == [1] * 4
    weight.add_(1)
    assert flat.tolist() == [2] * 4
    weight.set_data(np.zeros(3, np.float32))
    flat.add_(1)
    assert (flat.tolist(), weight.tolist()) == ([3] * 4, [0] * 3)
