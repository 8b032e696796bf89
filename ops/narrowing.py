"""A base for the composites that put MindSpore's signatures on general primitives."""

from __future__ import annotations

from typing import Any

import attrs

from ..abstract import DType
from ..checks import CheckAndConvert
from ..primitives.base import Composite


@attrs.frozen
class SameDType(Composite):
    """Its result has the dtype of its first operand, even where an unknown rank ends its body."""

    def infer_type(self, check: CheckAndConvert, *operands: Any, **unused: Any) -> DType:
        dtype: DType = operands[0].dtype
        return dtype
