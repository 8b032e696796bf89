"""Views of some of a tensor's elements."""

from __future__ import annotations

from functools import partial
from itertools import accumulate, pairwise
from typing import Any

from .... import ops
from ....abstract import Dim, any_of, eq
from ....checks import make_error
from ....eager.rearranging import axis_in
from ....ops.narrowing import no_rule
from ....primitives.array.creation import Arange
from ....primitives.array.joining import Split
from ....primitives.array.layout_adapters import Index
from ....primitives.array.slicing import ENDLESS, Slice
from ....primitives.core.instances import shared
from ...sizes import Size, dim_of, extreme
from ...tensor import TracedTensor
from .. import strides
from ..aliasing import tied, view_of
from ..memory import Dims
from ..requiring import holds, require
from ..strides import Layout
from ..table import stands_for
from .reshaping import listed

_view = partial(stands_for, layout=Layout.VIEW)
Parts = tuple[TracedTensor, ...]


def _cut(x: TracedTensor, bounds: tuple[int, Any, Any]) -> Any:
    axis, start, stop = bounds
    return shared(Slice)(x, (start,), (stop,), (axis,))


def _same_strides(sizes: Dims, old: Dims) -> Dims:
    return old


@_view("select")
def select(input: TracedTensor, dim: int, index: Any) -> TracedTensor:
    axis = axis_in(dim, input.ndim)
    (position,) = listed("select", (index,))
    return view_of(input, shared(Index, axis), position, lambda _, old: old[:axis] + old[axis + 1 :])


@_view("narrow")
def narrow(input: TracedTensor, dim: int, start: Any, length: Any) -> TracedTensor:
    axis = axis_in(dim, input.ndim)
    size, (start, length) = input.shape[axis], listed("narrow", (start, length))
    first = start + size if start < 0 else start
    needs = f"a part that lies within axis {axis}, of size {{0}}"
    formula = "first >= 0 and length >= 0 and first + length <= size"
    require("narrow", input, formula, needs, "index-out-of-range", size=size, first=first, length=length)
    return view_of(input, _cut, (axis, first, first + length), _same_strides)


@_view("split_with_sizes")
def split_with_sizes(input: TracedTensor, split_sizes: Any, dim: int = 0) -> Parts:
    sizes = listed("split", (split_sizes,))
    if not sizes:
        require("split", input, "n == 0", "sizes that add up to {0}", n=input.shape[axis_in(dim, input.ndim)])
        return ()
    parts = shared(Split, dim, len(sizes))(input, sizes)
    return tuple(
        strides.restrided(tied(part, input, _cut, (dim, *bounds)), input, _same_strides)
        for part, bounds in zip(parts, pairwise(accumulate(sizes, initial=0)), strict=True)
    )


@_view("split")
def split(input: TracedTensor, split_size: Any = None, dim: int = 0, *, split_size_or_sections: Any = None) -> Parts:
    size = split_size_or_sections if split_size is None else split_size
    if isinstance(size, tuple | list):
        return split_with_sizes(input, size, dim)
    length, (size,) = input.shape[axis_in(dim, input.ndim)], listed("split", (size,))
    require("split", input, "size >= 1 or (size == 0 and n == 0)", "a size of at least 1", size=size, n=length)
    count = 1
    if isinstance(size, Size):  # the number of parts is small, though it may have no bound that is known
        while size >= 1 and length > count * size:
            count += 1
    elif size >= 1:
        count = int(extreme(max, -(-length // size), 1))
    return _all_but_the_last(input, dim, size, count)


def _all_but_the_last(x: TracedTensor, dim: int, size: Any, count: int) -> Parts:
    return split_with_sizes(x, [*[size] * (count - 1), x.shape[dim] - size * (count - 1)], dim)


@_view("chunk", "unsafe_chunk")
def chunk(input: TracedTensor, chunks: Any, dim: int = 0) -> Parts:
    """It branches only where a short axis may give fewer parts."""
    length, count = input.shape[axis_in(dim, input.ndim)], int(chunks)
    if count < 1:
        raise make_error("invalid-value", f"chunk needs at least 1 part, but got {count}")
    if input.type.recorder.scope.facts.proves(eq(dim_of(length) % count, 0)):
        return split_with_sizes(input, [length // count] * count, dim)
    size = (length + count - 1) // count
    while not holds(input, any_of(dim_of(length) > (count - 1) * dim_of(size), eq(dim_of(length), 0))):
        count -= 1
    return _all_but_the_last(input, dim, size, count)


@_view("tensor_split")
def tensor_split(input: TracedTensor, indices_or_sections: Any = None, dim: int = 0, **named: Any) -> Parts:
    given = next(iter(named.values())) if indices_or_sections is None else indices_or_sections
    axis = axis_in(dim, input.ndim)
    if isinstance(given, TracedTensor):
        given = given.tolist()
    if not isinstance(given, tuple | list):
        if (count := int(given)) < 1:
            raise make_error("invalid-value", f"tensor_split needs at least 1 part, but got {count}")
        return split_with_sizes(input, [(input.shape[axis] + count - 1 - part) // count for part in range(count)], dim)
    edges = pairwise((0, *listed("tensor_split", (given,)), ENDLESS))
    return tuple(view_of(input, _cut, (axis, *bounds), _same_strides) for bounds in edges)


@_view("unbind")
def unbind(input: TracedTensor, dim: int = 0) -> Parts:
    return tuple(select(input, dim, index) for index in range(input.shape[axis_in(dim, input.ndim)]))


def _windows(x: TracedTensor, window: tuple[int, Any, Any]) -> Any:
    axis, size, step = window
    starts = shared(Arange)(0, extreme(max, (x.shape[axis] - size) // step + 1, 0), 1) * step
    picked = shared(Index, axis)(x, starts.unsqueeze(1) + shared(Arange)(0, size, 1))
    return picked.movedim(axis + 1, -1)


@_view("Tensor.unfold")
def unfold(input: TracedTensor, dimension: int, size: Any, step: Any) -> TracedTensor:
    if not input.ndim:
        raise no_rule("`unfold` of a scalar")
    axis, recorder = axis_in(dimension, input.ndim), input.type.recorder
    errors = recorder.error_count
    needs = f"a step of at least 1, and a window that fits axis {axis}, of size {{0}}"
    formula = "step >= 1 and size >= 0 and size <= n"
    require("unfold", input, formula, needs, "window-too-large", n=input.shape[axis], size=size, step=step)
    if recorder.error_count > errors:
        return recorder.refused("unfold", ())  # type: ignore[no-any-return]

    def change(sizes: Dims, old: Dims) -> list[Dim]:
        return [*old[:axis], old[axis] * dim_of(step), *old[axis + 1 :], old[axis]]

    return view_of(input, _windows, (axis, size, step), change)


@_view("diagonal")
def diagonal(input: TracedTensor, offset: int = 0, dim1: int = 0, dim2: int = 1) -> TracedTensor:
    axes = axis_in(dim1, input.ndim), axis_in(dim2, input.ndim)
    if axes[0] == axes[1]:
        raise make_error("invalid-value", f"diagonal needs two distinct axes, but got {dim1} and {dim2}")

    def change(sizes: Dims, old: Dims) -> list[Dim]:
        return [*(stride for axis, stride in enumerate(old) if axis not in axes), old[axes[0]] + old[axes[1]]]

    return view_of(input, lambda x, args: ops.diagonal(x, *args), (offset, *axes), change)
