"""Which results are views of their first operand. Only the estimate needs this; a run looks at the arrays."""

from __future__ import annotations

import enum

from ...abstract import AbstractTensor
from ...primitives import Primitive


class Layout(enum.Enum):
    NEW = enum.auto()
    CONTIGUOUS_VIEW = enum.auto()
    STRIDED_VIEW = enum.auto()


def layout_of(primitive: Primitive, x: AbstractTensor, result: AbstractTensor, is_contiguous: bool) -> Layout:
    return Layout.NEW
