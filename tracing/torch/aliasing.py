"""Views, which share their elements with a base, so that a write to either reaches the other."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Sequence
from typing import Any

from ...abstract import Cond, Dim
from ...eager.mutation import Read
from ...ops.narrowing import no_rule
from ..tensor import TracedTensor
from . import strides
from .memory import Dims
from .requiring import holds
from .sharing import require_own_memory


def _whole(x: TracedTensor, unused: None) -> TracedTensor:
    return x


def tied(view: TracedTensor, x: TracedTensor, read: Read, argument: object) -> TracedTensor:
    """`view` is `read(x, argument)`."""
    view._untie()
    return x._viewed(view, read, argument, False)


def tied_where(
    is_view: Cond | None, result: TracedTensor, x: TracedTensor, read: Read = _whole, argument: object = None
) -> TracedTensor:
    """For a view at some sizes that is a copy at others. `is_view` is None if they are not known.

    Which it is matters only after a write, so `store` decides it then.
    Floats are not worth a branch, and count as a copy.
    """
    if is_view is True:
        return tied(result, x, read, argument)
    if is_view is not False and not x.dtype.is_float:
        x.type.recorder.open_ties.append((weakref.ref(result), x, is_view, read, argument))
    return result


def require_one_object(target: TracedTensor) -> None:
    """Before the shape of a tensor is changed in place, which every name for that object would see."""
    if target.name in target.type.recorder.maybe_same:
        raise no_rule("a change of shape in place, to a tensor that `contiguous` gives back at some sizes", "clone it")


def _settle(target: TracedTensor) -> None:
    """Before a write, decide each open tie that it could pass through."""
    ties = target.type.recorder.open_ties
    for index, (reference, x, is_view, read, argument) in enumerate(ties):
        if (view := reference()) is not None and any(each.owner is target.owner for each in (view, x)):
            del ties[index]
            if is_view is None:
                raise no_rule("a write to what may be a view or a copy", "clone it first")
            if holds(x, is_view):
                tied(view, x, read, argument)
            _settle(target)
            return


def view_of(x: TracedTensor, read: Read, argument: Any, change: Callable[[Dims, Dims], Sequence[Dim]]) -> TracedTensor:
    """`read(x, argument)`, with the strides that `change` makes of the sizes and strides of `x`."""
    errors = x.type.recorder.error_count
    view = tied(read(x, argument).copy(), x, read, argument)
    return strides.restrided(view, x, change) if x.type.recorder.error_count == errors else strides.contiguous(view)


def alias(x: TracedTensor) -> TracedTensor:
    return strides.noted(tied(x.copy(), x, _whole, None), strides.memory_of(x))


def store(target: TracedTensor, value: TracedTensor) -> None:
    """Write elements of the same shape and dtype to `target`, and so to all that shares its memory."""
    _settle(target)
    require_own_memory(target)
    target.replace(value)
