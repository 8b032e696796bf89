from itertools import permutations

import numpy as np
import pytest

import primcheck as pc
from primcheck import AbstractTensor, Tensor, ops

X = Tensor(np.ones((2, 3), "float32"))


def test_it_takes_one_sequence_or_several_tensors():
    stack = ops.Stack()
    assert stack((X, X)).shape == stack([X, X]).shape == stack(X, X).shape == (2, 2, 3)
    assert stack(X).shape == (1, 2, 3)


@pytest.mark.parametrize("axis", range(-3, 3))
def test_the_count_is_read_from_the_result_and_the_primitive_stays_as_it_was(axis):
    stack = ops.Stack(axis)
    assert [stack([X] * count).shape[axis] for count in (1, 4, 2)] == [1, 4, 2]
    assert stack == ops.Stack(axis)


@pytest.mark.parametrize(
    ("axis", "tensors", "code"),
    [
        (0, (), "arity"),
        (3, (X, X), "axis-out-of-range"),
        (-4, (X, X), "axis-out-of-range"),
        (0, (X, X.astype("float16")), "dtype-mismatch"),
        (0, (X, X.T), "dim-mismatch"),
        (0, (X, X[0]), "rank-mismatch"),
        (0, (X, 1.0), "argument-kind"),
        ([0], (X, X), "attribute-type"),
        (False, (X, X), "attribute-type"),
    ],
)
def test_refusals(axis, tensors, code):
    with pytest.raises(pc.CheckError) as raised:
        ops.stack(tensors, axis)
    assert raised.value.diagnostics[0].code == code


@pytest.mark.parametrize("shapes", list(permutations([(2, -1), (-1, 3), [-2]])))
def test_unknown_ranks_are_skipped_and_unknown_dims_merged(shapes):
    assert ops.Stack(1).infer([AbstractTensor(shape, "int8") for shape in shapes]).shape == (2, 3, 3)


def test_unstack_undoes_it():
    parts = ops.unstack(ops.stack((X, X + 1), axis=-1), axis=-1)
    assert [part.tolist() for part in parts] == [X.tolist(), (X + 1).tolist()]


def test_unstack_needs_to_be_told_a_symbolic_count():
    x = AbstractTensor(("n", 3), "float32")
    with pytest.raises(pc.CheckError) as raised:
        ops.Unstack().infer(x)
    assert "num=" in raised.value.diagnostics[0].help
    assert [part.shape for part in ops.Unstack(num=2).infer(x)] == [(3,), (3,)]
