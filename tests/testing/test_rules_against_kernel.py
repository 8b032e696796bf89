"""`check_rules` must fail rules that are right only for sizes that are numbers."""

import attrs
import numpy as np
import pytest

import primcheck as pc
from primcheck.abstract import all_of, eq, select
from primcheck.testing import check_rules

# The pairs of sizes that a rule compares.
COMPARISONS = {
    "two axes": lambda shape: [(shape[0], shape[1])],
    "the outer axes": lambda shape: [(shape[0], shape[2])],
    "every axis": lambda shape: [(shape[0], shape[1]), (shape[1], shape[2])],
    "an axis with 1": lambda shape: [(shape[1], 1)],
    "an axis with 0": lambda shape: [(shape[2], 0)],
    "two axes with 1": lambda shape: [(shape[0], 1), (shape[1], 1)],
}


@attrs.frozen
class Flag(pc.Primitive):
    """Two elements if the compared sizes are equal, and else one."""

    compared: str

    signature = (pc.Operand("x"),)

    def is_equal(self, shape):
        return all(a == b for a, b in COMPARISONS[self.compared](shape))

    def infer_shape(self, check, x):
        pairs = COMPARISONS[self.compared](check.rank(x, 3))
        return pc.Shape([select(all_of(*(eq(a, b) for a, b in pairs)), 2, 1)])


@attrs.frozen
class FlagByStructure(Flag):
    def infer_shape(self, check, x):
        shape = check.rank(x, 3)
        return pc.Shape([2 if self.is_equal(shape) else 1]) if x.is_settled else pc.Shape([check.unknown_size()])


@attrs.frozen
class RefusalByStructure(Flag):
    def infer_shape(self, check, x):
        check.require(not self.is_equal(check.rank(x, 3)), "dim-mismatch", "sizes that differ")
        return pc.Shape([1])


@pc.kernel(Flag)
def flag(op, x):
    return np.zeros(2 if op.is_equal(x.shape) else 1, x.dtype)


@pytest.mark.parametrize("compared", COMPARISONS)
@pytest.mark.parametrize("shape", [(2, 3, 4), (3, 3, 3), (6, 7, 6)])
def test_a_shape_that_rests_on_comparing_dims_by_structure_fails(shape, compared):
    check_rules(Flag(compared), np.ones(shape, np.float32))
    with pytest.raises(AssertionError, match="but the kernel made"):
        check_rules(FlagByStructure(compared), np.ones(shape, np.float32))


@pytest.mark.parametrize("compared", COMPARISONS)
def test_a_requirement_that_rests_on_it_fails(compared):
    with pytest.raises(AssertionError, match="accept what the concrete rules refuse"):
        check_rules(RefusalByStructure(compared), np.ones((3, 4, 6), np.float32))
