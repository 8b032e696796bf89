"""Cutting a tensor apart, where its shape decides the number of results."""

from __future__ import annotations

from typing import Any

import attrs

from ...abstract import AbstractTensor, DType, eq, unknown_dtype
from ...checks import AbortRule, At, CheckAndConvert, at_least, is_int
from ..core.primitive import Composite
from ..core.signature import Operand
from .joining import Split
from .layout import Squeeze


@attrs.frozen
class Unstack(Composite):
    """The slices along `axis`, without that axis. Where its size is symbolic, `num` says how many there are."""

    axis: int = attrs.field(default=0, validator=is_int)
    num: int | None = attrs.field(default=None, validator=attrs.validators.optional([is_int, at_least(0)]))

    signature = (Operand("x"),)

    def infer_type(self, check: CheckAndConvert, x: AbstractTensor) -> DType | tuple[DType, ...]:
        return unknown_dtype if self.num is None else (x.dtype,) * self.num

    def require(self, check: CheckAndConvert, x: AbstractTensor) -> None:
        axis = check.axis("axis", self.axis, rank=x.ndim, of=x)
        size, at = x.shape[axis], [At(x, axis)]
        if self.num is None and not isinstance(size, int):
            message = f"{check.subject} makes one result for each of {size} slices, and that number is not fixed"
            check.report("undecided-branch", message, at, help="give their number, as in `Unstack(axis, num=3)`")
            raise AbortRule
        needs = "size {} on axis {}", self.num, axis
        if not check.require(self.num is None or eq(size, self.num), "dim-mismatch", *needs, got=size, at=at):
            raise AbortRule

    def body(self, x: Any) -> Any:
        count = x.shape[self.axis] if self.num is None else self.num
        parts = Split(self.axis, count)(x) if count else ()
        return tuple(Squeeze()(part, (self.axis,)) for part in parts)
