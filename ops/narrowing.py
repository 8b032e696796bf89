"""Aids for the composites that put MindSpore's signatures on general primitives."""

from __future__ import annotations

from typing import Any, cast

import attrs
import numpy as np

from ..abstract import AbstractTensor, DType, unknown_dtype
from ..checks import CheckAndConvert, make_error
from ..eager import Tensor, TensorMethods
from ..primitives.core.primitive import Composite


@attrs.frozen
class SameDType(Composite):
    """Its result has the dtype of its first operand, even where an unknown rank ends its body."""

    def infer_type(self, check: CheckAndConvert, *operands: Any, **unused: Any) -> DType:
        dtype: DType = operands[0].dtype
        return dtype


def lowered(mode: Any) -> Any:
    """A converter for a mode whose letter case does not matter."""
    return mode.lower() if isinstance(mode, str) else mode


def scalar(value: int, dtype: DType) -> Any:
    """A constant for a composite's body, whose dtype may be unknown after a fault."""
    return AbstractTensor((), dtype) if dtype is unknown_dtype else np.array(value).astype(dtype.numpy)


def as_tensor(subject: str, x: object) -> Tensor:
    """The argument of a function that reads a shape or calls a method. A front end's tensor passes for a Tensor."""
    if isinstance(x, np.ndarray):
        return Tensor(x)
    if not isinstance(x, TensorMethods):
        raise make_error("argument-kind", f"{subject} needs a tensor, but got {type(x).__name__}")
    return cast(Tensor, x)
