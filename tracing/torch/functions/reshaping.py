"""The same elements in the same order: in another shape, or in memory of their own."""

from __future__ import annotations

from functools import partial
from math import prod
from typing import Any

import torch

from ....abstract import Dim, DType, any_of
from ....checks import make_error
from ....eager.rearranging import axis_in
from ....ops.narrowing import no_rule
from ....primitives.array.layout import Reshape, Squeeze, Unsqueeze
from ....primitives.core.instances import shared
from ...sizes import Number, is_integer
from ...source import compares_identities
from ...tensor import TracedTensor
from .. import memory, merging, ordering, strides
from ..aliasing import alias, tied, tied_where, view_of
from ..memory import CONTIGUOUS, Case, Dims
from ..requiring import doubt_unless, holds, require, require_that, size_for
from ..strides import Layout
from ..table import stands_for

_view = partial(stands_for, layout=Layout.VIEW)
_RESHAPE = shared(Reshape)
_NEEDS = "axes that follow each other in memory, in order to merge them (use `reshape`, or call `contiguous` first)"
_UNKNOWN = "the strides of its input are not known"


def listed(subject: str, items: tuple[Any, ...], named: Any = None) -> tuple[Any, ...]:
    """Integers that come as one sequence, one by one, or by keyword."""
    given = named if named is not None else items[0] if items and isinstance(items[0], tuple | list) else items
    if any(isinstance(each, float | Number) and not is_integer(each) for each in given):
        raise make_error("argument-kind", f"{subject} needs integers, but got a float", help="divide with `//`")
    return tuple(each.item() if isinstance(each, TracedTensor) else each for each in given)


def _reshaped(x: TracedTensor, shape: tuple[Any, ...], *, may_copy: bool) -> TracedTensor:
    recorder = x.type.recorder
    errors = recorder.error_count
    result: TracedTensor = _RESHAPE(x, shape)
    if strides.memory_of(x) is CONTIGUOUS:
        return strides.contiguous(tied(result, x, _RESHAPE, shape))
    old, new = strides.laid(x), strides.dims_of(result)
    if old is None or new is None or recorder.error_count > errors or 0 in old.dims:
        return strides.contiguous(result)
    found = merging.reshaped(recorder.scope.facts, old, new)
    if may_copy:
        is_view = found.is_view if found.is_known is True else None
        return strides.noted(tied_where(is_view, result, x, _RESHAPE, shape), found.as_either)
    require_that("view", x, any_of(found.is_view, memory.is_empty(old.dims)), _NEEDS)
    if not errors:  # the result of a refused call has no strides
        doubt_unless("view", x, found.is_known, _UNKNOWN)
    return strides.noted(tied(result, x, _RESHAPE, shape), found.as_view)


@_view("Tensor.view")
def view(input: TracedTensor, *sizes: Any, size: Any = None, dtype: DType | None = None) -> TracedTensor:
    if dtype is not None or (sizes and isinstance(sizes[0], DType)):
        if (dtype or sizes[0]) is not input.dtype:
            raise no_rule("`view` as another dtype")
        return alias(input)
    return _reshaped(input, listed("view", sizes, size), may_copy=False)


@_view("Tensor.view_as")
def view_as(input: TracedTensor, other: TracedTensor) -> TracedTensor:
    return _reshaped(input, tuple(other.shape), may_copy=False)


@_view("reshape")
def reshape(input: TracedTensor, *sizes: Any, shape: Any = None) -> TracedTensor:
    return _reshaped(input, listed("reshape", sizes, shape), may_copy=True)


@_view("Tensor.reshape_as")
def reshape_as(input: TracedTensor, other: TracedTensor) -> TracedTensor:
    return reshape(input, tuple(other.shape))


@_view("flatten")
def flatten(input: TracedTensor, start_dim: int = 0, end_dim: int = -1) -> TracedTensor:
    shape = tuple(input.shape) or (1,)
    first, last = axis_in(start_dim, len(shape)), axis_in(end_dim, len(shape))
    if first > last:
        raise make_error("invalid-value", f"flatten needs `start_dim` up to `end_dim`, but got {first} and {last}")
    if first == last and input.ndim:
        return input
    return reshape(input, (*shape[:first], prod(shape[first : last + 1]), *shape[last + 1 :]))


@_view("ravel")
def ravel(input: TracedTensor) -> TracedTensor:
    return reshape(contiguous(input), -1)


@_view("unflatten")
def unflatten(input: TracedTensor, dim: int, sizes: Any) -> TracedTensor:
    axis, shape, parts = axis_in(dim, input.ndim), input.shape, list(listed("unflatten", (sizes,)))
    if not parts:
        raise make_error("invalid-value", "unflatten needs at least one size")
    free = [index for index, part in enumerate(parts) if type(part) is int and part == -1]
    rest = prod(part for index, part in enumerate(parts) if index not in free[:1])
    formula = "m >= 1 and n % max(m, 1) == 0" if free else "n == m"
    errors = input.type.recorder.error_count
    require(
        "unflatten",
        input,
        formula,
        f"sizes that make up {{0}}, the size on axis {axis}",
        "element-count",
        n=shape[axis],
        m=rest,
    )
    if input.type.recorder.error_count > errors:
        return input.type.recorder.refused("unflatten", ())  # type: ignore[no-any-return]
    if free:
        parts[free[0]] = shape[axis] // rest
    return view(input, (*shape[:axis], *parts, *shape[axis + 1 :]))


@_view("squeeze")
def squeeze(input: TracedTensor, *dims: Any, dim: Any = None) -> TracedTensor:
    """The rank of the result depends on which sizes are 1, so each that may be is a branch."""
    named = listed("squeeze", dims if dim is None else (dim,)) if dims or dim is not None else range(input.ndim)
    axes = [axis_in(axis, max(input.ndim, 1)) for axis in named]
    if len(set(axes)) < len(axes):
        raise make_error("invalid-value", f"squeeze needs distinct axes, but got {named}")
    ones = tuple(axis for axis in axes if input.ndim and input.shape[axis] == 1)
    if not ones:
        return alias(input)
    return view_of(input, shared(Squeeze), ones, lambda _, old: [s for axis, s in enumerate(old) if axis not in ones])


@_view("unsqueeze")
def unsqueeze(input: TracedTensor, dim: int) -> TracedTensor:
    def change(sizes: Dims, old: Dims) -> list[Dim]:
        axis = axis_in(dim, len(old) + 1)
        return [*old[:axis], sizes[axis] * old[axis] if axis < len(old) else 1, *old[axis:]]

    return view_of(input, shared(Unsqueeze), (dim,), change)


def _at_least(*new_axes: tuple[int, ...]) -> Any:
    """For each rank that is too low, the axes to add."""

    def raised(x: Any) -> Any:
        if isinstance(x, tuple | list):
            return tuple(map(raised, x))
        for axis in new_axes[x.ndim] if x.ndim < len(new_axes) else ():
            x = unsqueeze(x, axis)
        return x

    return lambda *tensors: raised(tensors[0] if len(tensors) == 1 else tensors)


_view("atleast_1d")(_at_least((0,)))
_view("atleast_2d")(_at_least((0, 0), (0,)))
_view("atleast_3d")(_at_least((0, 0, 0), (0, 2), (2,)))
_view("detach", "Tensor.data")(alias)


@stands_for("clone", layout=Layout.NOTED)
def clone(input: TracedTensor, *, memory_format: Any = None) -> TracedTensor:
    return strides.in_format(input.copy(), memory_format, input)


stands_for("Tensor.__deepcopy__", layout=Layout.NOTED)(lambda input, memo: clone(input))


@_view("Tensor.contiguous")
def contiguous(input: TracedTensor, *, memory_format: Any = torch.contiguous_format) -> TracedTensor:
    if memory_format is torch.contiguous_format and strides.memory_of(input) is CONTIGUOUS:
        return input
    if memory_format is torch.preserve_format:
        raise no_rule("`contiguous` with `torch.preserve_format`")
    result, old = clone(input, memory_format=memory_format), strides.laid(input)
    if old is None:
        return result
    facts = input.type.recorder.scope.facts
    order = strides.order_of(memory_format, input) or ()
    if (is_dense := memory.is_dense(facts, old, order)) is True:
        return input
    is_empty = memory_format is torch.contiguous_format and memory.is_empty(old.dims)
    is_same = None if is_dense is None else any_of(is_dense, is_empty)
    if is_same is not False:
        if is_same is not None and compares_identities() and holds(input, is_same):
            return input
        input.type.recorder.maybe_same.update((input.name, result.name))
    return strides.noted(tied_where(is_dense, result, input), ordering.made_dense(facts, old, order))


@stands_for("Tensor.is_contiguous", layout=Layout.NONE)
def is_contiguous(input: TracedTensor, memory_format: Any = torch.contiguous_format) -> bool:
    is_plain = memory_format in (torch.contiguous_format, torch.preserve_format)
    order, old = strides.order_of(torch.contiguous_format if is_plain else memory_format, input), strides.laid(input)
    if order is None or old is None:
        return False
    if (cond := memory.is_dense(input.type.recorder.scope.facts, old, order)) is None:
        raise no_rule("`is_contiguous` of a tensor whose strides are not known", "call `.contiguous()` first")
    return holds(input, any_of(cond, is_plain and memory.is_empty(old.dims)))


def known_case(subject: str, x: TracedTensor) -> Case:
    """The one that holds in this run."""
    old = strides.laid(x)
    cases = memory.UNKNOWN if old is None else old.cases
    case = next((each for each in cases[:-1] if holds(x, each.when)), cases[-1])
    if case.strides is None:
        raise no_rule(f"`{subject}` of a tensor whose strides are not known", "call `.contiguous()` first")
    return case


@stands_for("Tensor.stride", layout=Layout.NONE)
def stride(input: TracedTensor, dim: int | None = None) -> Any:
    found = tuple(size_for(input, each) for each in known_case("stride", input).strides or ())
    return found if dim is None else found[axis_in(dim, len(found))]
