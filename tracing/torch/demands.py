"""What PyTorch's layers ask of their tensors beyond what the general primitives do, and how they spell sizes."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

import attrs

from ...abstract import AbstractTensor, dtypes, unknown_dtype
from ...checks import CheckAndConvert, make_error
from ...ops.narrowing import SameDType, no_rule
from ...primitives.array.layout import Identity
from ...primitives.core.instances import shared
from ...primitives.core.signature import Operand
from ..tensor import TracedTensor
from .promotion import number_of
from .strides import memory_of, noted, plain

_SIZES = Operand("sizes", dtypes.INDICES, decides_shape=True, needs="sizes that fit")


def demands(rule: Callable[..., None]) -> Callable[..., TracedTensor]:
    """Makes `rule(check, *tensors, **options)` a function of a subject, the tensors and the options, in order.

    It gives its first tensor, which has lost its shape if the rule could not finish. A parameter `sizes` takes a tuple.
    """
    parameters = list(inspect.signature(rule).parameters.values())[1:]
    tensors = [each.name for each in parameters if each.kind is not each.KEYWORD_ONLY]
    keywords = [each.name for each in parameters[len(tensors) :]]

    @attrs.frozen
    class Demanding(SameDType):
        subject: str
        options: tuple[Any, ...]

        signature = tuple(_SIZES if name == "sizes" else Operand(name, optional=True) for name in tensors)

        @property
        def name(self) -> str:
            return self.subject

        def require(self, check: CheckAndConvert, *operands: AbstractTensor | None) -> None:
            rule(check, *operands, **dict(zip(keywords, self.options, strict=True)))

        def body(self, first: Any, *others: Any) -> Any:
            return Identity()(first)

    def call(subject: str, first: TracedTensor, *others: Any) -> TracedTensor:
        count = len(tensors) - 1
        return noted(shared(Demanding, subject, others[count:])(first, *others[:count]), memory_of(first))

    return call


@demands
def same_dtype(check: CheckAndConvert, x: AbstractTensor, y: AbstractTensor) -> None:
    check.same_dtype((x, y))


def is_refused(demand: Callable[..., TracedTensor], subject: str, x: TracedTensor, *others: Any) -> bool:
    """Makes the demand. If it is a fault, an entry can give the result's shape by steps that do not repeat it."""
    before = x.type.recorder.error_count
    demand(subject, x, *others)
    return x.type.recorder.error_count > before


def per_axis(subject: str, name: str, value: Any, count: int) -> tuple[Any, ...]:
    """One number for all axes, or one for each."""
    values = tuple(map(number_of, value if isinstance(value, tuple | list) else (value,)))
    if len(values) not in (1, count):
        raise make_error("invalid-attribute", f"{subject} needs `{name}` to have 1 or {count} values, but got {value}")
    return values * (count // len(values))


def is_empty(x: TracedTensor) -> bool:
    """Whether a size is a plain 0, with which many functions return before they check anything."""
    return isinstance(x.shape, tuple) and any(type(size) is int and size == 0 for size in x.shape)


def only_floats(subject: str, *tensors: TracedTensor) -> None:
    """For a function of which some of PyTorch's kernels take other dtypes. A mix with floats is left to be refused."""
    if not any(x.dtype in dtypes.FLOATS or x.dtype is unknown_dtype for x in tensors):
        raise no_rule(f"`{subject}` on {tensors[0].dtype}")


def on_batch(x: TracedTensor, rank: int, call: Callable[[Any], Any], *weights: TracedTensor) -> Any:
    """`call` takes a batch of this rank, whose first axis `x` may lack."""
    if not isinstance(x.shape, tuple) or x.ndim != rank - 1:
        return call(x)
    result = call(x.expand_dims(0))
    if isinstance(result, tuple):
        return tuple(plain(each.squeeze(0), x, *weights) for each in result)
    return plain(result.squeeze(0), x, *weights)
