"""Views that reorder the axes, or repeat along them."""

from __future__ import annotations

from functools import partial
from typing import Any

from ....checks import make_error, to_ints
from ....eager.rearranging import axis_in
from ....ops.narrowing import of_rank
from ....primitives.array.layout import Expand
from ....primitives.array.layout_adapters import BroadcastTo, Transpose
from ....primitives.core.instances import shared
from ...tensor import TracedTensor
from .. import memory, strides
from ..aliasing import alias, tied, view_of
from ..strides import Layout
from ..table import stands_for
from .reshaping import listed

_view = partial(stands_for, layout=Layout.VIEW)


@_view("permute")
def permute(input: TracedTensor, *axes: Any, dims: Any = None) -> TracedTensor:
    order = listed("permute", axes, dims)
    return view_of(input, shared(Transpose), order, lambda _, old: [old[axis] for axis in order])


@_view("transpose", "swapdims")
def transpose(input: TracedTensor, dim0: int, dim1: int) -> TracedTensor:
    order = list(range(input.ndim))
    first, second = axis_in(dim0, len(order) or 1), axis_in(dim1, len(order) or 1)
    if first == second:
        return alias(input)
    order[first], order[second] = second, first
    return permute(input, order)


_view("swapaxes")(lambda input, axis0, axis1: transpose(input, axis0, axis1))


@_view("Tensor.T")
def reversed_axes(input: TracedTensor) -> TracedTensor:
    return permute(input, tuple(reversed(range(input.ndim))))


@_view("t")
def t(input: TracedTensor) -> TracedTensor:
    of_rank("t", input, 0, 1, 2)
    return reversed_axes(input)


@_view("Tensor.mT")
def transposed_matrices(input: TracedTensor) -> TracedTensor:
    return transpose(input, -2, -1) if input.ndim else alias(input)


@_view("movedim", "moveaxis")
def movedim(input: TracedTensor, source: Any, destination: Any) -> TracedTensor:
    moved, places = ([axis_in(axis, input.ndim or 1) for axis in to_ints(each)] for each in (source, destination))
    if not len(moved) == len(places) == len(set(moved)) == len(set(places)):
        message = f"movedim needs as many distinct sources as destinations, but got {source} and {destination}"
        raise make_error("invalid-value", message)
    sources, others = dict(zip(places, moved, strict=True)), (axis for axis in range(input.ndim) if axis not in moved)
    return permute(input, [sources[place] if place in sources else next(others) for place in range(input.ndim)])


@_view("Tensor.expand", "broadcast_to")
def expand(input: TracedTensor, *sizes: Any, size: Any = None, implicit: bool = False) -> TracedTensor:
    shape, recorder = listed("expand", sizes, size), input.type.recorder
    errors = recorder.error_count
    result = tied(shared(BroadcastTo)(input, shape), input, shared(BroadcastTo), shape)
    old, new = strides.laid(input), strides.dims_of(result)
    if old is None or new is None or recorder.error_count > errors:
        return strides.contiguous(result)
    return strides.noted(result, memory.expanded(recorder.scope.facts, old, new))


@_view("Tensor.expand_as")
def expand_as(input: TracedTensor, other: TracedTensor) -> TracedTensor:
    return expand(input, tuple(other.shape))


@_view("broadcast_tensors")
def broadcast_tensors(*tensors: TracedTensor) -> tuple[TracedTensor, ...]:
    if not tensors:
        return ()
    whole = tensors[0]
    for x in tensors[1:]:
        whole = shared(Expand)(whole, tuple(x.shape))
    return tuple(expand_as(x, whole) for x in tensors)
