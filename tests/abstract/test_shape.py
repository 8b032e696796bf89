import numpy as np
import pytest

import primcheck as pc
from primcheck import AbstractTensor, Shape
from primcheck.abstract import as_dtype, dtypes


def test_every_spelling_of_a_dim():
    assert Shape(("batch", "2 * n", 3, None, -1, np.int64(4))).to_vector() == [-1, -1, 3, -1, -1, 4]
    assert Shape(None).to_vector() == Shape([-2]).to_vector() == [-2]


def test_two_unknowns_are_not_equal():
    first, second = Shape((None, None))
    assert first != second


@pytest.mark.parametrize("dims", [(-3,), (2, -2), (1.5,), (True,), "batch", [1] * 65, ("a b",)])
def test_bad_dims_are_refused(dims):
    with pytest.raises((TypeError, ValueError)):
        Shape(dims)


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda s: s.set(1, 7), ("n", 7, 4)),
        (lambda s: s.set(4, 2), ("n", 3, 4, 1, 2)),
        (lambda s: s.set(3, 1), ("n", 3, 4, 1)),
        (lambda s: s.set(3, 1, grow_for_one=False), ("n", 3, 4)),
        (lambda s: s.with_rank(2), ("n", 3)),
        (lambda s: s.with_rank(4), ("n", 3, 4, 1)),
        (lambda s: s.increment(0, 2), ("n + 2", 3, 4)),
        (lambda s: s.collapse(2), ("3 * n", 4)),
        (lambda s: s.collapse(2, 1), ("n", 12)),
        (lambda s: s.collapse_from(0), ("12 * n",)),
        (lambda s: s.remove(-1), ("n", 3)),
        (lambda s: s.insert(-1, 5), ("n", 3, 4, 5)),
        (lambda s: Shape((s.z, s.y, s.x, s.size)), (4, 3, "n", "12 * n")),
    ],
)
def test_changes_give_new_shapes(change, expected):
    shape = Shape(("n", 3, 4))
    assert change(shape) == expected
    assert shape == ("n", 3, 4)


@pytest.mark.parametrize(
    "use", [lambda s: s[2], lambda s: s.z, lambda s: s.remove(-3), lambda s: s.collapse(3), lambda s: s.set(64, 2)]
)
def test_a_bad_index_raises(use):
    with pytest.raises(IndexError):
        use(Shape((2, 3)))


def test_increment_guards_against_overflow():
    with pytest.raises(OverflowError):
        Shape((2**63 - 1,)).increment(0)


def test_a_shape_is_immutable():
    with pytest.raises(AttributeError):
        Shape((2,))._dims = (3,)


@pytest.mark.parametrize("dtype", [each for each in dtypes.all_dtypes() if each is not pc.string])
def test_dtypes_have_numpys_names(dtype):
    assert str(dtype) == dtype.numpy.name
    assert as_dtype(dtype.numpy) is dtype


def test_small_constants_keep_their_elements_and_large_ones_their_bounds():
    assert AbstractTensor.of(np.array([[1, 2]])).elements == (1, 2)
    assert AbstractTensor.of(np.arange(2, 1002, 2)).spans == ((2, 1000, True, 2, None),)
