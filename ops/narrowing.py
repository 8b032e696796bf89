"""Aids for the composites that put MindSpore's signatures on general primitives."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any, cast

import attrs
import numpy as np

from ..abstract import AbstractTensor, DType, dtypes, unknown_dtype
from ..checks import CheckAndConvert, Diagnostic, make_error
from ..checks.errors import NoRuleError
from ..eager import Tensor, TensorMethods
from ..primitives.array.layout import Identity
from ..primitives.core.instances import shared
from ..primitives.core.primitive import Composite, current_interpreter
from ..primitives.core.signature import Operand


class OneResult(Composite):
    """It gives one tensor, which the annotation of `infer_type` tells a type checker."""

    __slots__ = ()

    def infer_type(self, check: CheckAndConvert, *operands: Any, **unused: Any) -> DType:
        return unknown_dtype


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


def of_rank(subject: str, x: object, *ranks: int) -> Tensor:
    """`x`, which `subject` needs to be a tensor of one of these ranks."""
    tensor = as_tensor(subject, x)
    if tensor.ndim not in ranks:
        wanted = " or ".join(map(str, ranks))
        raise make_error("rank-mismatch", f"{subject} needs a tensor of rank {wanted}, but got {tensor.abstract}")
    return tensor


def of_dtype(subject: str, x: object, allowed: Collection[DType]) -> Tensor:
    """`x`, which `subject` needs to be a tensor of one of these dtypes."""
    tensor = as_tensor(subject, x)
    if tensor.dtype not in allowed and tensor.dtype is not unknown_dtype:
        wanted = " or ".join(sorted(map(str, allowed)))
        message = f"{subject} needs a tensor of {wanted}, but got {tensor.abstract}"
        raise make_error("unsupported-dtype", message, help="convert it with `.astype(...)`")
    return tensor


@attrs.frozen
class _Shaped(SameDType):
    """Its operand, which must have the given shape."""

    subject: str

    signature = (Operand("x"), Operand("shape", dtypes.INDICES, decides_shape=True, needs="the shape of its operand"))

    @property
    def name(self) -> str:
        return self.subject

    def require(self, check: CheckAndConvert, x: AbstractTensor, shape: AbstractTensor) -> None:
        check.shape(x, check.sizes(shape))

    def body(self, x: Any, shape: Any) -> Any:
        return Identity()(x)


def of_shape(subject: str, x: object, shape: Sequence[int | None]) -> Tensor:
    """`x`, which `subject` needs to have this shape. None stands for any size. A symbolic size gives a condition."""
    tensor = of_rank(subject, x, len(shape))
    sizes = tuple(own if size is None else size for own, size in zip(tensor.shape, shape, strict=True))
    return shared(_Shaped, subject)(tensor, sizes)


def no_rule(what: str, help: str | None = None) -> NoRuleError:
    """The error for what is not modelled. It ends a trace, and leaves the verdict undecided."""
    help = help or "write it with other operators, or check the parts of the model before and after it"
    error = NoRuleError([Diagnostic("unknown-operator", f"there is no rule for {what}", help=help)])
    if (note := getattr(current_interpreter.get(), "note_undecided", None)) is not None:
        note(error)  # in case the code catches it
    return error
