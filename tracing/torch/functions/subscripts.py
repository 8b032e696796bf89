"""`x[key]` and `x[key] = value`. Unlike in NumPy, integers select first, and only then do the tensors pick."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from .... import ops
from ....abstract import Dim, dtypes, unknown_dtype
from ....checks import make_error
from ....eager.subscripts import subscript
from ....ops.narrowing import no_rule
from ....primitives.array.scattering import Overwrite, Positions
from ....primitives.core.instances import shared
from ...sizes import Number, Size, dim_of, is_integer
from ...tensor import TracedTensor
from .. import strides
from ..aliasing import alias, store, view_of
from ..memory import CONTIGUOUS, Dims
from ..overlap import require_apart
from ..requiring import require
from ..strides import Layout
from ..table import stands_for

_WHOLE = slice(None)
_MASKS = (dtypes.bool_, dtypes.uint8)
_LONGEST_LIST_AS_TUPLE = 31


class Key(NamedTuple):
    basic: tuple[Any, ...]  # integers, slices and None, which give a view
    picks: tuple[Any, ...]  # tensors and whole slices, for that view. Empty if there is no tensor


def parsed(x: TracedTensor, key: Any) -> Key:
    if isinstance(key, list) and len(key) <= _LONGEST_LIST_AS_TUPLE and any(map(_is_no_number, key)):
        key = tuple(key)
    entries = [_entry(x, each) for each in (key if isinstance(key, tuple) else (key,))]
    used = sum(map(_axes_of, entries))
    if used > x.ndim:
        raise make_error("rank-mismatch", f"an index of {used} axes is too long for {x.abstract}")
    if sum(entry is ... for entry in entries) > 1:
        raise no_rule("an index with more than one `...`")
    basic: list[Any] = []
    picks: list[Any] = []
    for entry in entries:
        if entry is ...:
            basic += [_WHOLE] * (x.ndim - used)
            picks += [_WHOLE] * (x.ndim - used)
        elif isinstance(entry, TracedTensor):
            basic += [_WHOLE] * _axes_of(entry) or [None]
            picks.append(entry if entry.ndim else entry.reshape(1))
        else:
            basic.append(entry)
            picks += [_WHOLE] * (entry is None or isinstance(entry, slice))
    return Key(tuple(basic), tuple(picks) if any(each is not _WHOLE for each in picks) else ())


def leaves_nothing(x: TracedTensor, picks: Sequence[Any]) -> bool:
    """Whether an axis that no tensor picks from is empty. PyTorch then reads no index."""
    sizes = iter(strides.dims_of(x) or ())
    kept: list[Dim] = []
    for entry in picks:
        covered = list(islice(sizes, _axes_of(entry)))
        if not isinstance(entry, TracedTensor):
            kept += covered
    return 0 in (*kept, *sizes)


def picked(x: TracedTensor, picks: tuple[Any, ...]) -> TracedTensor:
    """`x[picks]`. Indices that are not read count as zeros, since they still need an axis that is not empty."""
    if leaves_nothing(x, picks):
        picks = tuple(each if each is _WHOLE or each.dtype in _MASKS else ops.zeros_like(each) for each in picks)
    result: TracedTensor = subscript(x, picks)
    return result


def _is_no_number(entry: Any) -> bool:
    return entry is None or entry is ... or isinstance(entry, TracedTensor | slice | list | tuple | np.ndarray)


def _axes_of(entry: Any) -> int:
    if isinstance(entry, TracedTensor):
        return entry.ndim if entry.dtype is dtypes.bool_ else 1
    return entry is not None and entry is not ...


def _entry(x: TracedTensor, entry: Any) -> Any:
    if entry is None or entry is ... or type(entry) is int:
        return entry
    if isinstance(entry, slice):
        start, stop, step = (each if each is None else _integer(each) for each in (entry.start, entry.stop, entry.step))
        if isinstance(step, int) and step < 1:
            raise make_error("invalid-value", f"a slice needs a step of at least 1, but got {step}", "use `flip`")
        if isinstance(step, Number):
            require("a slice", x, "step >= 1", "a step of at least 1", step=step)
        return slice(start, stop, step)
    if isinstance(entry, bool | list | tuple | range | np.ndarray):
        items = list(entry) if isinstance(entry, range) else entry
        is_list = isinstance(items, list | tuple)
        entry = x.type.recorder.tensor(items, dtypes.int64 if is_list and not items else None)
        if is_list and entry.dtype.is_float:
            entry = entry.astype(dtypes.int64)
    if not isinstance(entry, TracedTensor):
        return _integer(entry)
    if entry.dtype in _MASKS:
        return entry.astype(dtypes.bool_) if entry.dtype is dtypes.uint8 else entry.copy()
    if entry.dtype.is_integer and not entry.ndim:
        return entry.item()
    if entry.dtype not in dtypes.INDICES and entry.dtype is not unknown_dtype:
        message = f"an index needs to be int64, int32 or bool, but got {entry.abstract}"
        raise make_error("unsupported-dtype", message, help="convert it with `.long()`")
    return entry


def _integer(value: Any) -> Any:
    number = value.item() if isinstance(value, TracedTensor) else value
    if not is_integer(number):
        raise make_error("argument-kind", f"an index needs integers, but got {value!r}", help="divide with `//`")
    return number


def basic_view(x: TracedTensor, basic: tuple[Any, ...]) -> TracedTensor:
    if all(type(each) is slice and each.start is each.stop is each.step is None for each in basic):
        return alias(x)

    def change(sizes: Dims, old: Dims) -> list[Dim]:
        new: list[Dim] = []
        axis = 0
        for entry in basic:
            if entry is None:
                new.append(sizes[axis] * old[axis] if axis < len(old) else 1)
                continue
            if isinstance(entry, slice):
                new.append(old[axis] if entry.step is None else old[axis] * dim_of(entry.step))
            axis += 1
        return [*new, *old[axis:]]

    if any(isinstance(each, slice) and not isinstance(each.step, int | Size | None) for each in basic):
        raise no_rule("a slice whose step depends on data")
    return view_of(x, subscript, basic, change)


@stands_for("Tensor.__getitem__", layout=Layout.VIEW)
def get_item(input: TracedTensor, key: Any) -> TracedTensor:
    basic, picks = parsed(input, key)
    view = basic_view(input, basic)
    if not picks:
        return view
    result = picked(view, picks)
    # The result follows the order of the axes of both the source and the indices.
    indices = [each for each in picks if each is not _WHOLE and each.dtype is not dtypes.bool_]
    is_plain = all(strides.memory_of(each) is CONTIGUOUS or each.ndim < 2 for each in indices)
    return strides.contiguous(result) if is_plain and strides.is_in_order(view) else result


def as_value(x: TracedTensor, value: Any) -> TracedTensor:
    """A number or a tensor, in the dtype of `x`."""
    if not isinstance(value, TracedTensor):
        if not isinstance(value, int | float | complex | Number):
            raise make_error("argument-kind", f"a {type(value).__name__} cannot be written to a tensor")
        is_whole = is_integer(value)
        natural = dtypes.int64 if is_whole else dtypes.complex128 if isinstance(value, complex) else dtypes.float64
        value = x.type.recorder.tensor(value, natural)
    tensor: TracedTensor = value
    return tensor if x.dtype in (tensor.dtype, unknown_dtype) else tensor.astype(x.dtype)


@stands_for("Tensor.__setitem__", layout=Layout.NOTED)
def set_item(input: TracedTensor, key: Any, value: Any) -> None:
    basic, picks = parsed(input, key)
    view = basic_view(input, basic)
    is_tensor = isinstance(value, TracedTensor)
    if picks and is_tensor and len({value.dtype, input.dtype} - {unknown_dtype}) > 1:
        message = f"an assignment by a tensor of indices needs a value of {input.dtype}, but got {value.abstract}"
        raise make_error("dtype-mismatch", message, help="convert it with `.to(x.dtype)`")
    if not picks and is_tensor and strides.dims_of(value):
        strides.require_writable(view)
    require_apart(view, value)
    positions = picked(shared(Positions)(view), picks) if picks else None
    store(view, shared(Overwrite, True)(view, as_value(input, value), positions))
