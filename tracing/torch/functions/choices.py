"""Elementwise choices: by a mask, or between limits."""

from __future__ import annotations

from functools import partial
from typing import Any

from .... import ops
from ....abstract import dtypes
from ....abstract.dtypes import BOOL
from ....checks import make_error
from ....ops.narrowing import of_rank
from ....primitives.math import elementwise, logic
from ...tensor import TracedTensor
from ..demands import same_dtype
from ..promotion import (
    ORDERED,
    REALS,
    accepted,
    as_scalar,
    cast,
    fitted,
    result_type,
)
from ..strides import Layout
from ..table import stands_for

_elementwise = partial(stands_for, layout=Layout.LIKE_OPERANDS)
_WHERE, _CLIP = logic.Where(), elementwise.Clip()


@_elementwise("clamp", "clip")
def clamp(input: TracedTensor, min: Any = None, max: Any = None) -> Any:
    limits = [(choose, each) for choose, each in ((ops.maximum, min), (ops.minimum, max)) if each is not None]
    if not limits:
        raise make_error("arity", "clamp needs `min` or `max`")
    dtype = result_type(input, *(limit for _, limit in limits))
    is_one_tensor = len(limits) == 1 and type(limits[0][1]) is TracedTensor
    x = accepted("clamp", cast(input, dtype), ORDERED if is_one_tensor else REALS)
    if len(limits) == 2 and all(type(each) is not TracedTensor or each.ndim == 0 for each in (min, max)):
        return _CLIP(x, fitted("clamp", min, x.dtype), fitted("clamp", max, x.dtype))
    for choose, limit in limits:
        x = choose(x, fitted("clamp", limit, x.dtype))
    return x


_elementwise("clamp_min")(lambda input, min: clamp(input, min))
_elementwise("clamp_max")(lambda input, max: clamp(input, None, max))


@_elementwise("torch.where")
def where(condition: Any, input: Any = None, other: Any = None) -> Any:
    if input is None and other is None:
        return ops.nonzero(ops.atleast_1d(condition)).unbind(1)
    mask = cast(condition, dtypes.bool_) if condition.dtype is dtypes.uint8 else accepted("where", condition, BOOL)
    dtype = result_type(input, other)
    return _WHERE(mask, as_scalar("where", input, dtype), as_scalar("where", other, dtype))


_elementwise("Tensor.where")(lambda input, condition, other: where(condition, input, other))


@stands_for("masked_fill", layout=Layout.CONTIGUOUS)
def masked_fill(input: TracedTensor, mask: TracedTensor, value: Any) -> Any:
    if type(value) is TracedTensor:
        value = of_rank("masked_fill", value, 0)
        value = value if (known := value.abstract.value) is None else known.item()
    return _WHERE(accepted("masked_fill", mask, BOOL), fitted("masked_fill", value, input.dtype), input)


@_elementwise("heaviside")
def heaviside(input: Any, values: Any) -> Any:
    x = accepted("heaviside", same_dtype("heaviside", input, values), ORDERED)
    return _WHERE(x == 0, cast(values, x.dtype), cast(x > 0, x.dtype))
