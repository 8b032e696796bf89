"""How each traced tensor lies in memory, which decides whether `view` takes it and whether it can be written to.

An entry declares the `Layout` of its results. One that declares `NOTED` calls `contiguous`, `in_order`, `like` or
`in_format` on each new result.
"""

from __future__ import annotations

import enum
from collections.abc import Callable, Sequence
from typing import Any

import torch

from ...abstract import Dim, all_of, negate
from ...checks import make_error
from ...primitives.array.layout_adapters import BroadcastTo
from ..tensor import TracedTensor
from . import memory, ordering
from .memory import CONTIGUOUS, UNKNOWN, Case, Dims, Laid, Memory
from .requiring import doubt_unless, require_that


class Layout(enum.Enum):
    """That of a function's results."""

    CONTIGUOUS = enum.auto()
    LIKE_OPERANDS = enum.auto()  # dense, with the axes in the order that the operands have, as in elementwise functions
    MEMORY_FORMAT = enum.auto()  # channels last if the operands are, and otherwise contiguous, as in a convolution
    PLAIN = enum.auto()  # contiguous if the operands are, and otherwise unknown
    VIEW = enum.auto()  # the entry notes the strides. Its in-place form changes the shape and writes no element
    NOTED = enum.auto()  # the entry notes the strides, or gives an operand back
    NONE = enum.auto()  # the function gives no tensor
    UNKNOWN = enum.auto()


def dims_of(x: TracedTensor) -> Dims | None:
    """None if its rank is unknown."""
    shape = getattr(x.abstract, "shape", None)
    return None if shape is None or shape.rank is None else shape.dims


def memory_of(x: TracedTensor) -> Memory:
    return getattr(x, "memory", UNKNOWN)


def laid(x: TracedTensor) -> Laid | None:
    return None if (dims := dims_of(x)) is None else Laid(dims, memory_of(x))


def noted(x: TracedTensor, cases: Memory) -> TracedTensor:
    x.memory = cases
    return x


def contiguous(x: TracedTensor) -> TracedTensor:
    return noted(x, CONTIGUOUS)


def in_order(x: TracedTensor, order: Sequence[int]) -> TracedTensor:
    """`x` is dense, with its axes in this order from the outermost: `(0, 2, 3, 1)` is channels last."""
    dims = dims_of(x)
    return noted(x, UNKNOWN if dims is None else memory.in_order(dims, tuple(order)))


def like(x: TracedTensor, *operands: TracedTensor) -> TracedTensor:
    """`x` lies as the result of an elementwise function of these operands does."""
    if all(memory_of(each) is CONTIGUOUS for each in operands):
        return contiguous(x)
    return _following(ordering.elementwise, x, operands)


def plain(x: TracedTensor, *operands: TracedTensor) -> TracedTensor:
    """`x` is contiguous if the operands are. Otherwise its layout depends on the kernel."""
    return noted(x, CONTIGUOUS if all(memory_of(each) is CONTIGUOUS for each in operands) else UNKNOWN)


def like_images(x: TracedTensor, *operands: TracedTensor) -> TracedTensor:
    """`x` is channels last if one of the operands is, and otherwise contiguous."""
    if all(memory_of(each) is CONTIGUOUS for each in operands):
        return contiguous(x)
    return _following(ordering.suggested, x, operands)


def or_contiguous(x: TracedTensor) -> TracedTensor:
    """`x` lies as it has been noted to, or is contiguous, by the kernel. A `view` must then work for both."""
    found = laid(x)
    return x if found is None else noted(x, memory.either(found, Laid(found.dims, CONTIGUOUS)))


def is_in_order(x: TracedTensor) -> bool:
    """Whether each axis is known to lie outside the next, with or without gaps."""
    return memory_of(like(x.copy(), x)) is CONTIGUOUS


def _following(rule: Callable[..., Memory], x: TracedTensor, operands: Sequence[TracedTensor]) -> TracedTensor:
    dims, given = dims_of(x), tuple(map(laid, operands))
    return noted(x, UNKNOWN if dims is None or None in given else rule(x.type.recorder.scope.facts, dims, given))


def order_of(memory_format: torch.memory_format, x: TracedTensor) -> tuple[int, ...] | None:
    """That of the axes of `x` in this format. None if the format is for another rank."""
    if memory_format is torch.contiguous_format:
        return tuple(range(x.ndim))
    rank = 4 if memory_format is torch.channels_last else 5
    return ordering.channels_last(rank) if x.ndim == rank else None


def in_format(x: TracedTensor, memory_format: torch.memory_format | None, source: TracedTensor) -> TracedTensor:
    """For a `memory_format` argument. None, like `torch.preserve_format`, follows `source`."""
    if memory_format is None or memory_format is torch.preserve_format:
        return like(x, source)
    if memory_format is torch.contiguous_format:
        return contiguous(x)
    if (order := order_of(memory_format, x)) is None:
        rank = 4 if memory_format is torch.channels_last else 5
        raise make_error("rank-mismatch", f"{memory_format} needs a tensor of rank {rank}, but got {x.abstract}")
    return in_order(x, order)


def suggesting(x: TracedTensor, memory_format: torch.memory_format) -> TracedTensor:
    """For `to`, which keeps a tensor that merely looks as if it had the format, as a transposed matrix does."""
    old, is_plain = laid(x), memory_format is torch.contiguous_format
    if old is None or (is_plain and (old.memory is CONTIGUOUS or len(old.dims) not in (4, 5))):
        return x
    result = in_format(x.copy(), memory_format, x)
    cases = ordering.converted(x.type.recorder.scope.facts, old, not is_plain)
    return x if cases == old.memory else noted(result, cases)


def restrided(view: TracedTensor, x: TracedTensor, change: Callable[[Dims, Dims], Sequence[Dim]]) -> TracedTensor:
    """`change` takes the sizes and the strides of `x`, and gives the strides of its view."""
    old, new = dims_of(x), dims_of(view)
    if old is None or new is None:
        return noted(view, UNKNOWN)
    cases = [
        case if case.strides is None else case._replace(strides=tuple(change(old, case.strides)))
        for case in Laid(old, memory_of(x)).cases
    ]
    return noted(view, memory.settled(new, cases))


def note_input(x: TracedTensor) -> None:
    """An input is taken to be contiguous."""
    contiguous(x)


def note_weight(x: TracedTensor, strides: Sequence[int]) -> None:
    noted(x, memory.settled(x.shape, [Case(True, tuple(strides))]))


def note_results(layout: Layout, results: Sequence[TracedTensor], operands: Sequence[TracedTensor]) -> None:
    """For the new tensors that an entry has given. One whose strides the entry has noted keeps those."""
    for x in results:
        if layout is not Layout.VIEW:
            x._untie()  # the entry's last step may have been a view, as a `reshape` is
        if hasattr(x, "memory"):
            continue
        if layout is Layout.CONTIGUOUS:
            contiguous(x)
        elif layout is Layout.LIKE_OPERANDS:
            like(x, *operands)
        elif layout is Layout.PLAIN:
            plain(x, *operands)
        elif layout is Layout.MEMORY_FORMAT:
            like_images(x, *operands)


def require_writable(x: TracedTensor) -> None:
    """PyTorch refuses to write to a tensor of which several elements share one place."""
    if memory_of(x) is not CONTIGUOUS and (found := laid(x)) is not None:
        needs = "a tensor whose elements do not share memory, as those of an expanded one do (clone it first)"
        require_that("a write in place", x, memory.is_writable(found), needs)
        if _may_be_expanded(x):
            is_known = all_of(*(negate(case.when) for case in found.cases if case.strides is None))
            doubt_unless("a write in place", x, is_known, "it is not known whether its elements share memory")


def _may_be_expanded(x: Any) -> bool:
    base = getattr(x, "_base", None)
    return base is not None and (isinstance(base[1], BroadcastTo) or _may_be_expanded(base[0]))
