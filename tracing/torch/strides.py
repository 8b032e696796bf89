"""How each traced tensor lies in memory, which decides whether `view` takes it and whether it can be written to."""

from __future__ import annotations

import enum
from collections.abc import Sequence

from ..tensor import TracedTensor


class Layout(enum.Enum):
    """That of a function's results."""

    CONTIGUOUS = enum.auto()
    LIKE_OPERANDS = enum.auto()  # dense, with the axes in the order that the operands have, as in elementwise functions
    MEMORY_FORMAT = enum.auto()  # channels last if the operands are, and otherwise contiguous, as in a convolution
    VIEW = enum.auto()  # the entry notes the strides. Its in-place form changes the shape and writes no element
    NOTED = enum.auto()  # the entry notes the strides, or gives an operand back
    NONE = enum.auto()  # the function gives no tensor
    UNKNOWN = enum.auto()


def note_input(x: TracedTensor) -> None:
    """An input is taken to be contiguous."""


def note_weight(x: TracedTensor, strides: Sequence[int]) -> None:
    pass


def note_results(layout: Layout, results: Sequence[TracedTensor], operands: Sequence[TracedTensor]) -> None:
    """For the new tensors that an entry has given. One whose strides the entry has noted keeps those."""


def require_writable(x: TracedTensor) -> None:
    """PyTorch refuses to write to a tensor of which several elements share one place."""
