"""What a mixture of experts counts and multiplies its tokens with."""

from __future__ import annotations

from typing import Any

from .... import ops
from ....abstract import dtypes
from ....ops.narrowing import no_rule, of_dtype, of_shape
from .. import strides
from ..requiring import require
from ..strides import Layout
from ..table import stands_for

_ALIGNMENT = 16  # bytes, of each row of an operand
_GROUPED = {dtypes.float32, dtypes.float16, dtypes.bfloat16}


@stands_for("histc", layout=Layout.CONTIGUOUS)
def histc(input: Any, bins: Any = 100, min: Any = 0, max: Any = 0) -> Any:
    if not min < max:
        raise no_rule("`histc` that takes its range from the data")
    x: Any = of_dtype("histc", input, dtypes.FLOATS).reshape(-1)
    require("histc", x, "bins >= 1", "at least 1 bin", bins=bins)
    places = ops.minimum(((x.double() - min) * bins / (max - min)).floor(), bins - 1)
    hits = (ops.arange(bins).double()[:, None] == places) & (x <= max)
    return hits.sum(-1).astype(x.dtype)


@stands_for("torch._grouped_mm")
def grouped_mm(input: Any, mat2: Any, offs: Any = None, bias: Any = None, out_dtype: Any = None) -> Any:
    """Each row times the matrix of its group. `offs` holds the end of each group."""
    if offs is None or bias is not None or out_dtype is not None or (input.ndim, mat2.ndim) != (2, 3):
        raise no_rule("this form of `grouped_mm`")
    x, ends = of_dtype("grouped_mm", input, _GROUPED), of_dtype("grouped_mm", offs, {dtypes.int32})
    matrices = of_shape("grouped_mm", of_dtype("grouped_mm", mat2, {x.dtype}), (None, x.shape[1], None))
    ends = of_shape("grouped_mm", ends, mat2.shape[:1])
    for operand in (input, mat2):
        laid = strides.laid(operand)
        steps = laid.cases[0].strides if laid and len(laid.cases) == 1 else None
        if steps is None or any(type(step) is not int for step in steps[-2:]) or steps[-2:].count(1) != 1:
            raise no_rule("`grouped_mm` on a tensor with these strides")
        size = steps[-1] * steps[-2] * x.dtype.bits // 8
        require("grouped_mm", operand, f"n % {_ALIGNMENT} == 0", f"rows of a multiple of {_ALIGNMENT} bytes", n=size)
    groups = (ops.arange(x.shape[0])[:, None] >= ends[:-1].long()).sum(-1)
    mask = (groups == ops.arange(mat2.shape[0])[:, None]).astype(x.dtype)
    result: Any = (x @ matrices * mask[:, :, None]).sum(0)
    width = mat2.shape[2]
    is_aligned = type(width) is int and width * x.dtype.bits // 8 % _ALIGNMENT == 0  # or else its rows are padded
    return strides.contiguous(result) if is_aligned else result
