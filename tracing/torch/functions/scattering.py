"""Writing elements: all of them, or those that indices or a mask pick."""

from __future__ import annotations

from functools import partial
from typing import Any

from .... import ops
from ....abstract import dtypes, unknown_dtype
from ....checks import make_error
from ....eager.rearranging import axis_in
from ....eager.subscripts import subscript
from ....ops.narrowing import no_rule, of_dtype, of_rank, of_shape
from ....primitives.array.creation import Arange
from ....primitives.array.layout import Expand
from ....primitives.array.layout_adapters import BroadcastTo, Index
from ....primitives.array.scattering import Overwrite, Positions, ScatterElements
from ....primitives.core.instances import shared
from ...sizes import extreme
from ...tensor import TracedTensor
from .. import strides
from ..aliasing import store
from ..overlap import require_apart
from ..requiring import require
from ..strides import Layout
from ..table import stands_for
from .picking import LONG, along, at_least_1d, has_no_elements
from .subscripts import as_value, leaves_nothing, picked

_noted = partial(stands_for, layout=Layout.NOTED)
_contiguous = partial(stands_for, layout=Layout.CONTIGUOUS)
_REDUCTIONS = {"sum": "add", "prod": "mul", "mean": "mean", "amax": "max", "amin": "min"}
_REDUCTIONS |= {"max": "max", "min": "min"}
_OLD_REDUCTIONS = {None: "none", "add": "add", "multiply": "mul"}


def _of_same_dtype(subject: str, x: TracedTensor, source: TracedTensor) -> None:
    if len({x.dtype, source.dtype} - {unknown_dtype}) > 1:
        message = f"{subject} needs a source of {x.dtype}, but got {source.abstract}"
        raise make_error("dtype-mismatch", message, help="convert it with `.to(x.dtype)`")


def _single(subject: str, x: TracedTensor, value: Any) -> TracedTensor:
    if isinstance(value, TracedTensor):
        of_rank(subject, value, 0)
    return as_value(x, value)


def _choice(subject: str, choices: dict[Any, str], reduce: str | None) -> str:
    if reduce not in choices:
        wanted = ", ".join(repr(each) for each in choices if each)
        raise make_error("invalid-attribute", f"{subject} needs `reduce` to be one of {wanted}, but got {reduce!r}")
    return choices[reduce]


@_noted("Tensor.copy_")
def copy(input: TracedTensor, other: Any, non_blocking: bool = False) -> TracedTensor:
    require_apart(input, other)
    if other is not input:
        strides.require_writable(input)
        store(input, shared(Overwrite)(input, as_value(input, other)))
    return input


@_noted("fill_")
def fill_in_place(input: TracedTensor, value: Any) -> TracedTensor:
    """Since all its elements are equal, it may write to an expanded tensor."""
    store(input, shared(Overwrite)(input, _single("fill_", input, value)))
    return input


_noted("zero_")(partial(fill_in_place, value=0))
_noted("torch.fill")(lambda input, value: strides.like(fill_in_place(input.copy(), value), input))


@_noted("Tensor.fill_diagonal_")
def fill_diagonal(input: TracedTensor, fill_value: Any, wrap: bool = False) -> TracedTensor:
    if input.ndim < 2:
        raise make_error("rank-mismatch", f"fill_diagonal_ needs a rank of at least 2, but got {input.abstract}")
    if wrap:
        raise no_rule("`fill_diagonal_` with `wrap`")
    if input.ndim > 2:
        of_shape("fill_diagonal_", input, input.shape[:1] * input.ndim)
    steps = shared(Arange)(0, extreme(min, *input.shape[:2]), 1)
    positions = subscript(shared(Positions)(input), (steps,) * input.ndim)
    store(input, shared(Overwrite)(input, as_value(input, fill_value), positions))
    return input


def _combined(x: Any, axis: int, index: Any, updates: Any, reduction: str, include_self: bool = True) -> Any:
    def scattered(base: Any, values: Any, how: str) -> Any:
        return ScatterElements(axis, reduction=how)(base, index, values)

    if include_self:
        return scattered(x, updates, reduction)
    if reduction in ("max", "min"):
        return scattered(scattered(x, updates, "none"), updates, reduction)
    neutral = ops.ones_like(updates) if reduction == "mul" else ops.zeros_like(updates)
    result = scattered(scattered(x, neutral, "none"), updates, "mul" if reduction == "mul" else "add")
    if reduction != "mean":
        return result
    counts = scattered(ops.zeros_like(x), ops.ones_like(updates), "add").clamp(1)
    return result // counts if x.dtype.is_integer else result / counts


def _scatter(subject: str, input: TracedTensor, dim: int, index: TracedTensor, src: Any, *how: Any) -> Any:
    x, is_tensor = at_least_1d(input), isinstance(src, TracedTensor)
    axis = axis_in(dim, x.ndim)
    if is_tensor:
        _of_same_dtype(subject, input, src)
    if has_no_elements(index):
        return strides.contiguous(input.copy())
    picks = along(subject, x, axis, at_least_1d(of_rank(subject, index, *{x.ndim, input.ndim, x.ndim * (x.ndim > 1)})))
    if is_tensor:  # it may be larger than the index
        updates = ops.slice(of_rank(subject, at_least_1d(src), x.ndim), (0,) * x.ndim, picks.shape)
    else:
        updates = shared(BroadcastTo)(as_value(input, src), picks.shape)
    result = _combined(x, axis, picks, updates, *how)
    return result if input.ndim else result.reshape(())


@_contiguous("scatter")
def scatter(
    input: TracedTensor, dim: int, index: TracedTensor, src: Any = None, *, value: Any = None, reduce: str | None = None
) -> Any:
    reduction = _choice("scatter", _OLD_REDUCTIONS, reduce)
    return _scatter("scatter", input, dim, index, value if src is None else src, reduction)


@_contiguous("scatter_add")
def scatter_add(input: TracedTensor, dim: int, index: TracedTensor, src: TracedTensor) -> Any:
    return _scatter("scatter_add", input, dim, index, src, "add")


@_contiguous("scatter_reduce")
def scatter_reduce(
    input: TracedTensor, dim: int, index: TracedTensor, src: TracedTensor, reduce: str, *, include_self: bool = True
) -> Any:
    reduction = _choice("scatter_reduce", _REDUCTIONS, reduce)
    return _scatter("scatter_reduce", input, dim, index, src, reduction, include_self)


def _is_unread(x: TracedTensor, axis: int, index: TracedTensor) -> bool:
    return leaves_nothing(x, (*[slice(None)] * axis, index))


def _slices(subject: str, input: TracedTensor, dim: int, index: TracedTensor, source: Any, *how: Any) -> Any:
    """The slices of `source` along an axis go to those of `input` that the vector `index` names."""
    if not input.ndim or not source.ndim:
        raise no_rule(f"`{subject}` of a scalar")
    axis = axis_in(dim, input.ndim)
    _of_same_dtype(subject, input, source)
    picks = at_least_1d(of_rank(subject, index, 0, 1))
    # index_add returns early for any empty tensor but a vector.
    is_unread = _is_unread(input, axis, index) or (subject == "index_add" and input.ndim > 1 and has_no_elements(input))
    errors = input.type.recorder.error_count
    picks = of_dtype(subject, picks, dtypes.INDICES) if is_unread else along(subject, input, axis, picks)
    shape = (*input.shape[:axis], picks.shape[0], *input.shape[axis + 1 :])
    of_shape(subject, source, shape)
    if is_unread or input.type.recorder.error_count > errors:
        return input.copy()
    column = picks.reshape(shape[axis], *[1] * (input.ndim - axis - 1))
    return _combined(input, axis, shared(BroadcastTo)(column, shape), source, *how)


@_contiguous("index_add")
def index_add(input: TracedTensor, dim: int, index: TracedTensor, source: TracedTensor, *, alpha: Any = 1) -> Any:
    is_plain = type(alpha) is int and alpha == 1
    return _slices("index_add", input, dim, index, source if is_plain else source * as_value(source, alpha), "add")


@_contiguous("index_copy")
def index_copy(input: TracedTensor, dim: int, index: TracedTensor, source: TracedTensor) -> Any:
    of_dtype("index_copy", index, LONG)
    return _slices("index_copy", input, dim, index, source, "none")


@_noted("index_fill")
def index_fill(input: TracedTensor, dim: int, index: TracedTensor, value: Any) -> Any:
    of_rank("index_fill", of_dtype("index_fill", index, LONG), 0, 1)
    axis = axis_in(dim, input.ndim or 1)
    filling = _single("index_fill", input, value)
    if _is_unread(input, axis, index):
        return strides.like(input.copy(), input)
    positions = shared(Index, axis)(at_least_1d(shared(Positions)(input)), index)
    return strides.like(shared(Overwrite)(input, filling, positions), input)


@_noted("index_put")
def index_put(input: Any, indices: Any, values: TracedTensor, accumulate: bool = False) -> Any:
    _of_same_dtype("index_put", input, values)
    if not indices:
        raise make_error("arity", "index_put needs at least one index")
    for index in indices:
        of_dtype("index_put", index, {*dtypes.INDICES, dtypes.bool_})
    positions: Any = picked(shared(Positions)(input), tuple(indices))
    if accumulate:
        count = positions.size
        updates = shared(BroadcastTo)(values, positions.shape).reshape(count)
        flat: Any = ops.tensor_scatter_elements(input.reshape(input.size), positions.reshape(count), updates, 0, "add")
        return strides.like(flat.reshape(input.shape).copy(), input)
    return strides.like(shared(Overwrite)(input, shared(BroadcastTo)(values, positions.shape), positions), input)


@_contiguous("masked_scatter")
def masked_scatter(input: TracedTensor, mask: TracedTensor, source: Any) -> Any:
    """The first elements of `source` go, in their order, to where the mask holds."""
    _of_same_dtype("masked_scatter", input, source)
    x: Any = shared(Expand)(input, tuple(of_dtype("masked_scatter", mask, dtypes.BOOL).shape))
    positions = subscript(shared(Positions)(at_least_1d(x)), at_least_1d(shared(BroadcastTo)(mask, x.shape)))
    count = positions.shape[0]
    needs = "a source that has an element for each of the {0} that the mask picks"
    require("masked_scatter", source, "picked <= given", needs, "element-count", picked=count, given=source.size)
    padded = ops.cat([source.reshape(source.size), x.reshape(x.size)])  # so that the slice has the count's size
    return shared(Overwrite)(x, padded[:count], positions)
