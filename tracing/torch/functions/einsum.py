"""`einsum`. PyTorch takes it a pair of operands at a time, which shows in the dtype and the layout of its result."""

from __future__ import annotations

from typing import Any

from .... import ops
from ....abstract import all_of, any_of, dtypes, eq, negate, unknown_dtype
from ....ops.narrowing import no_rule
from ....primitives.math.contraction import ELLIPSIS, parse_equation
from .. import memory, strides
from ..promotion import INTEGERS, cast, promoted
from ..strides import Layout
from ..table import stands_for


@stands_for("einsum", layout=Layout.NOTED)
def einsum(equation: Any, *operands: Any) -> Any:
    if not isinstance(equation, str):
        raise no_rule("`einsum` with lists of axes", "write an equation")
    given = list(operands[0] if len(operands) == 1 and isinstance(operands[0], tuple | list) else operands)
    terms, output = parse_equation(equation)
    tensors = _in_its_dtype(terms, output, given)
    if ELLIPSIS in "".join(terms) and ELLIPSIS not in output:  # PyTorch sums over those axes
        result = ops.einsum(f"{','.join(terms)}->{output}{ELLIPSIS}".replace(ELLIPSIS, "..."), *tensors)
        summed = tuple(range(len(output), result.ndim))
        return result.sum(summed, dtype=result.dtype) if summed else result
    errors = given[0].type.recorder.error_count if given else 0
    product: Any = ops.einsum(equation, *tensors)
    if product.type.recorder.error_count > errors:
        return strides.contiguous(product)
    return strides.noted(product, _memory(terms, output, given, product))


def _in_its_dtype(terms: tuple[str, ...], output: str, tensors: list[Any]) -> list[Any]:
    """A product alone promotes, a sum alone widens integers, and a product of matrices needs one dtype."""
    found = {x.dtype for x in tensors}
    is_plain = len(found) < 2 and not found & (INTEGERS - {dtypes.int64} | dtypes.BOOL)
    if is_plain or unknown_dtype in found or len(terms) != len(tensors):
        return tensors
    summed = set("".join(terms)) - set(output)
    if not summed and found != dtypes.BOOL:
        return promoted("einsum", *tensors)
    if summed and len(tensors) == 1 and ELLIPSIS not in summed:
        return [cast(tensors[0], dtypes.int64)]
    if summed and len(tensors) == 2 and ELLIPSIS not in summed and all(summed <= set(term) for term in terms):
        sizes = [size for term, x in zip(terms, tensors, strict=True) for size in _sizes_at(summed, term, x)]
        if all(size != 1 for size in sizes):  # an axis of size 1 is dropped, and not summed
            return tensors
    raise no_rule(f"this `einsum` of {' and '.join(sorted(map(str, found)))}", "give it floats of one dtype")


def _sizes_at(labels: set[str], term: str, x: Any) -> list[Any]:
    return [size for label, size in zip(_spelled(term, x), x.shape, strict=False) if label in labels]


def _spelled(term: str, x: Any) -> str:
    """With a digit for each axis that the ellipsis stands for, counted from the last."""
    return term.replace(ELLIPSIS, "".join(chr(ord("0") + n) for n in reversed(range(x.ndim - len(term) + 1))))


def _memory(terms: tuple[str, ...], output: str, tensors: list[Any], result: Any) -> memory.Memory:
    """A product of matrices lies in memory as batch, rows and columns, whatever order the equation asks for."""
    shapes = [strides.dims_of(x) for x in (*tensors, result)]
    if len(tensors) != 2 or None in shapes:
        return memory.UNKNOWN
    left, right, kept = (
        {label: dim for label, dim in zip(_spelled(term, x), dims or (), strict=True) if dim != 1}
        for term, x, dims in zip((*terms, output), (*tensors, result), shapes, strict=True)
    )
    labels, dims = _spelled(output, result), shapes[-1] or ()
    batch = [label for label in kept if label in left and label in right]
    rows, columns = ([label for label in kept if label not in other] for other in (right, left))
    if rows and columns and labels.index(columns[-1]) < labels.index(rows[0]):
        rows, columns = columns, rows
    order = [labels.index(label) for label in (*batch, *rows, *columns)]
    ones = [axis for axis in range(len(dims)) if axis not in order]
    is_summed = any_of(*(all_of(left[n] > 1, right[n] > 1) for n in left if n in right and n not in labels))
    when = all_of(is_summed, *(eq(left[label], right[label]) for label in batch))
    if len(rows) > 1 or len(columns) > 1:  # which side is the rows can turn on an axis of size 1
        first, last = (sorted(map(labels.index, side)) for side in (rows, columns))
        if first and last and first[-1] > last[0] and last[-1] > first[0]:
            when = all_of(when, *(dims[axis] > 1 for axis in (*first, *last)))
    when = memory.decided(memory.filled(result.type.recorder.scope.facts, dims), when)
    laid = memory.dense(dims, (*ones, *order))
    if memory.has_strides(dims, laid, memory.dense(dims)) is True:
        laid = memory.dense(dims)
    trust = memory.Ones.OPEN if ones else memory.Ones.EXACT
    return memory.settled(dims, [memory.Case(when, laid, trust), memory.Case(negate(when), None)])
