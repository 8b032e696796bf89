"""Views, which share their elements with a base, so that a write to either reaches the other."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from ...abstract import Dim
from ...eager.mutation import Read
from ..tensor import TracedTensor
from . import strides
from .memory import Dims


def tied(view: TracedTensor, x: TracedTensor, read: Read, argument: object) -> TracedTensor:
    """`view` is `read(x, argument)`."""
    view._untie()
    return x._viewed(view, read, argument, False)


def view_of(x: TracedTensor, read: Read, argument: Any, change: Callable[[Dims, Dims], Sequence[Dim]]) -> TracedTensor:
    """`read(x, argument)`, with the strides that `change` makes of the sizes and strides of `x`."""
    errors = x.type.recorder.error_count
    view = tied(read(x, argument).copy(), x, read, argument)
    return strides.restrided(view, x, change) if x.type.recorder.error_count == errors else strides.contiguous(view)


def alias(x: TracedTensor) -> TracedTensor:
    return strides.noted(tied(x.copy(), x, _whole, None), strides.memory_of(x))


def root_of(x: TracedTensor) -> TracedTensor:
    """The tensor that owns the memory of `x`."""
    owner: Any = x
    while hasattr(owner, "_base"):
        owner = owner._base[0]
    root: TracedTensor = owner
    return root


def _whole(x: TracedTensor, unused: None) -> TracedTensor:
    return x
