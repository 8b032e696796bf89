"""Views that read a tensor's memory anew: by other strides, or as real or complex numbers."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from .... import ops
from ....abstract import Dim, all_of, any_of, dtypes, eq, implies, product, total
from ....checks import make_error
from ....ops.narrowing import no_rule, of_dtype, of_shape
from ....primitives.array.creation import Arange
from ....primitives.array.layout_adapters import Index
from ....primitives.array.scattering import Overwrite
from ....primitives.core.instances import shared
from ...sizes import dim_of, extreme
from ...tensor import TracedTensor
from .. import memory, strides
from ..aliasing import tied, view_of
from ..memory import Case, Dims
from ..requiring import doubt_unless, require, require_that, size_for
from ..strides import Layout
from ..table import stands_for
from .reshaping import known_case, listed

_view = partial(stands_for, layout=Layout.VIEW)
_PARTS = {dtypes.complex64: dtypes.float32, dtypes.complex128: dtypes.float64}
_WHOLES = {part: whole for whole, part in _PARTS.items()}


def _fills_its_memory(x: TracedTensor) -> bool:
    """Whether it has each element of its base once, and so starts where the memory does."""
    ours, whole = strides.laid(x), strides.dims_of(x.owner)
    if ours is None or whole is None or memory.is_writable(ours) is not True:
        return False
    facts = x.type.recorder.scope.facts
    counts = [facts.without_exact_divisions(product(dims)) for dims in (ours.dims, whole)]
    return facts.proves(eq(*counts))


def _places(sizes: Any, steps: Any, start: Any = 0) -> Any:
    """That of each element in memory."""
    places = ops.zeros((), dtypes.int64) + start
    for size, step in zip(sizes, steps, strict=True):
        places = places.unsqueeze(-1) + shared(Arange)(0, size, 1) * step
    return places


def _restrided(x: TracedTensor, argument: tuple[Any, ...]) -> Any:
    old, *new = argument
    flat = shared(Overwrite)(x.reshape(x.size), x, _places(x.shape, old))
    return shared(Index, 0)(flat, _places(*new) % extreme(max, x.size, 1))  # the caller has required the bounds


@_view("as_strided")
def as_strided(input: TracedTensor, size: Any, stride: Any, storage_offset: Any = None) -> TracedTensor:
    sizes, steps, start = listed("as_strided", (size,)), listed("as_strided", (stride,)), storage_offset or 0
    if len(sizes) != len(steps):
        message = f"as_strided needs a stride for each of {len(sizes)} sizes, but got {len(steps)}"
        raise make_error("rank-mismatch", message)
    old = tuple(size_for(input, each) for each in known_case("as_strided", input).strides or ())
    if not _fills_its_memory(input):
        raise no_rule("`as_strided` of a part of a tensor", "clone it first")
    for each in (*sizes, *steps, start):
        require("as_strided", input, "n >= 0", "no size, stride or offset below 0", n=each)
    dims, new = tuple(map(dim_of, sizes)), tuple(map(dim_of, steps))
    last = dim_of(start) + total((dim - 1) * step for dim, step in zip(dims, new, strict=True))
    room = input.type.recorder.scope.facts.without_exact_divisions(dim_of(input.size) - last)
    require_that("as_strided", input, any_of(room >= 1, memory.is_empty(dims)), "a view that lies within its input")
    argument = old, sizes, steps, start
    result = tied(_restrided(input, argument), input, _restrided, argument)
    return strides.noted(result, memory.settled(dims, [Case(True, new)]))


def _reading(subject: str, convert: Callable[[Any], Any]) -> Callable[[TracedTensor, None], Any]:
    """A write to a view gets to its base by the positions of whole elements, which these views cut across."""

    def read(x: TracedTensor, unused: None) -> Any:
        if x.dtype is dtypes.int64:
            raise no_rule(f"a write to the result of `{subject}`", "clone it first")
        return convert(x)

    return read


def _real(x: Any) -> Any:
    return x.astype(_PARTS[x.dtype])


def _imaginary(x: Any) -> Any:
    return _real(x * np.array(-1j, x.dtype.numpy))


def _doubled(sizes: Dims, old: Dims) -> list[Dim]:
    return [2 * stride for stride in old]


@_view("real")
def real(input: TracedTensor) -> TracedTensor:
    return view_of(input, _reading("real", _real), None, _doubled) if input.dtype in _PARTS else input


@_view("imag")
def imag(input: TracedTensor) -> TracedTensor:
    of_dtype("imag", input, _PARTS)
    return view_of(input, _reading("imag", _imaginary), None, _doubled)


@_view("view_as_real")
def view_as_real(input: TracedTensor) -> TracedTensor:
    of_dtype("view_as_real", input, _PARTS)
    read = _reading("view_as_real", lambda x: ops.stack([_real(x), _imaginary(x)], -1))
    return view_of(input, read, None, lambda sizes, old: [*_doubled(sizes, old), 1])


def _complex(x: Any) -> Any:
    pairs = x.astype(_WHOLES[x.dtype])
    return pairs[..., 0] + pairs[..., -1] * np.array(1j, pairs.dtype.numpy)


@_view("view_as_complex")
def view_as_complex(input: TracedTensor) -> TracedTensor:
    if input.dtype is dtypes.float16:
        raise no_rule("`view_as_complex` of float16")
    of_dtype("view_as_complex", input, _WHOLES)
    of_shape("view_as_complex", input, (*input.shape[:-1], 2))
    if (old := strides.laid(input)) is not None and old.memory is not memory.CONTIGUOUS:
        for when, steps, _ in old.cases:
            is_known = steps is not None and _fills_its_memory(input)
            doubt_unless(
                "view_as_complex", input, implies(when, is_known), "the place of its input in memory is not known"
            )
            if steps is not None:
                are_even = (
                    any_of(eq(step % 2, 0), eq(dim, 1)) for dim, step in zip(old.dims[:-1], steps, strict=False)
                )
                needs = "pairs that lie side by side in memory (call `contiguous` first)"
                require_that("view_as_complex", input, implies(when, all_of(eq(steps[-1], 1), *are_even)), needs)
    read = _reading("view_as_complex", _complex)
    return view_of(input, read, None, lambda sizes, old: [stride // 2 for stride in old[:-1]])
