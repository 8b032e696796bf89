"""A test that a model makes of its own inputs."""

from __future__ import annotations

import attrs

from ...abstract import AbstractTensor, Expr, Shape, dtypes, ne
from ...checks import At, CheckAndConvert
from ..core.primitive import Primitive
from ..core.signature import Operand


@attrs.frozen
class Assert(Primitive):
    """Gives its one-element condition back, and fails with `message` if that is false."""

    message: str = ""

    signature = (Operand("condition", dtypes.BOOL, decides_shape=True),)

    def infer_shape(self, check: CheckAndConvert, condition: AbstractTensor) -> Shape:
        check.single(condition)
        needs = "inputs for which the model does not raise {}", self.message
        if condition.elements and isinstance(holds := condition.elements[0], int | Expr):
            check.require(ne(holds, 0), "invalid-value", *needs, at=[At(condition, 0, "element")])
        else:
            check.skip(*needs, on=[condition])
        return condition.shape
