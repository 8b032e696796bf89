import pytest

from primcheck import AbstractSequence, AbstractTensor, float32
from primcheck.abstract import UNKNOWN, AbstractOptional, maximum, symbol
from primcheck.abstract.lattice import join

LOST = symbol("lost")


def floats(*shape):
    return AbstractTensor(shape, float32)


def items(*tensors):
    return AbstractSequence(float32, len(tensors), tensors)


@pytest.mark.parametrize(
    ("a", "b", "joined"),
    [
        (floats("n", 3), floats("n", 4), floats("n", "lost")),
        (floats(3), floats(3, 1), AbstractTensor(None, float32)),
        (AbstractTensor.vector([1, 2]), AbstractTensor.vector([1, 3]), AbstractTensor.vector([1, None])),
        (items(floats(2, 3)), items(floats(2, 4)), AbstractSequence(float32, 1, common=(2, None))),
        (items(), items(floats(2)), AbstractSequence(float32, LOST, common=(2,))),
        (AbstractOptional(floats(2), False), floats(2), AbstractOptional(floats(2))),
        (floats(2), items(floats(2)), UNKNOWN),
    ],
)
def test_a_join_keeps_what_is_true_of_both(a, b, joined):
    assert join(a, b, lambda: LOST) == joined == join(b, a, lambda: LOST)


def test_the_caller_says_how_two_sizes_merge():
    assert join(floats("n", 3), floats("m", 3), lambda: LOST, maximum) == floats("max(n, m)", 3)
