"""Works out the elements of small results by running the kernel."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import Any, TypeGuard

import numpy as np

from ...abstract import Abstract, AbstractTensor, Element
from ...abstract.values import element_limit
from ...checks import CheckError
from ...kernels import run_kernel
from ...kernels.registry import GENERIC
from ...primitives import Primitive, Result
from ...primitives.core.signature import parameters_for
from .rounding import agreed_part

_MAX_EXTENT = 1 << 31  # NumPy refuses even an empty array if its other sizes multiply to too much


def fold(primitive: Primitive, operands: Sequence[Abstract | None], result: Result) -> Result:
    """`result` with its elements, if it is small and the operands' are known well enough."""
    results = result if isinstance(result, tuple) else (result,)
    outputs = list(filter(_is_small, results))
    if len(outputs) < len(results) or not any(map(_lacks_elements, outputs)) or primitive.is_random:
        return result
    pool: list[Element] = []
    arrays = _arrays(primitive, operands, pool)
    if arrays is None:
        return result
    try:
        with np.errstate(all="ignore"):
            computed = run_kernel(primitive, arrays, GENERIC)
    except CheckError:  # no kernel, or a fault in the data that is the rules' to report
        return result

    def filled(output: AbstractTensor, array: np.ndarray) -> AbstractTensor:
        if pool:
            return output.holding(pool[i] for i in array.ravel().tolist())
        agreed = agreed_part(primitive, arrays, array)
        return output if agreed.is_bare else agreed

    folded = tuple(
        filled(output, array) if _lacks_elements(output) else output
        for output, array in zip(outputs, computed if isinstance(computed, tuple) else (computed,), strict=True)
    )
    return folded if isinstance(result, tuple) else folded[0]


def _lacks_elements(x: AbstractTensor) -> bool:
    """Whether folding could tell more of it. One result that is so is enough: the others may be empty."""
    return x.elements is None and 0 not in x.shape.dims


def _is_small(x: Abstract) -> TypeGuard[AbstractTensor]:
    if not isinstance(x, AbstractTensor) or (dims := x.shape.static) is None:
        return False
    count = prod(dims)
    return count <= element_limit(x.dtype) if count else prod(filter(None, dims)) <= _MAX_EXTENT


def _arrays(primitive: Primitive, operands: Sequence[Abstract | None], pool: list[Element]) -> list[Any] | None:
    """The kernel's operands. A moved one holds positions in `pool`, so its elements may be anything."""
    arrays: list[Any] = []
    for x, parameter in zip(operands, parameters_for(primitive.signature, len(operands)), strict=True):
        if x is None:
            arrays.append(None)
            continue
        if not _is_small(x) or (dims := x.shape.static) is None:
            return None
        count = prod(dims)
        if parameter.moved:
            if count and x.spans is not None:
                return None  # the rule has kept those bounds, which say more than unknown elements would
            arrays.append(np.arange(len(pool), len(pool) + count).reshape(dims))
            pool += x.elements or [None] * count
        elif (value := x.value) is not None:
            arrays.append(value)
        elif not count and element_limit(x.dtype):
            arrays.append(np.empty(dims, x.dtype.numpy))
        else:
            return None
    return arrays if not pool or any(item is not None for item in pool) else None
