"""Primitive, Composite, and the one way to call them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, ClassVar, Protocol, Self, TypeAlias

import attrs

from ..abstract import Abstract, DType, Shape, as_dtype, unknown_dtype
from ..checks import CheckAndConvert
from .signature import Operand, Signature, Takes, Variadic

__all__ = [
    "Adapter",
    "Composite",
    "Interpreter",
    "Operand",
    "Primitive",
    "Result",
    "Takes",
    "Variadic",
    "dtype_of",
    "interpreting",
]

Result: TypeAlias = "Abstract | tuple[Abstract, ...]"


class Interpreter(Protocol):
    """Gives a call its meaning: run it, record it, or infer it."""

    def apply(self, primitive: Primitive, args: Sequence[Any], keywords: Mapping[str, Any]) -> Any: ...


current_interpreter: ContextVar[Interpreter | None] = ContextVar("primcheck.interpreter", default=None)


@contextmanager
def interpreting(interpreter: Interpreter) -> Iterator[None]:
    token = current_interpreter.set(interpreter)
    try:
        yield
    finally:
        current_interpreter.reset(token)


class Primitive:
    """An operator: attributes as frozen `attrs` fields, a signature, and rules.

    A rule gets one abstract value for each operand. One that reads the dims of a shape of unknown
    rank simply ends there, and its result has an unknown rank.
    """

    __slots__ = ("_eager_key",)  # what stands for it in the cache of eager calls; no part of its value
    signature: ClassVar[Signature] = ()
    is_random: ClassVar[bool] = False  # so that constant operands do not make a constant result
    default_interpreter: ClassVar[Interpreter]  # the eager one, which `primcheck.eager` sets

    @property
    def name(self) -> str:
        return type(self).__name__

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return (current_interpreter.get() or self.default_interpreter).apply(self, args, keywords)

    def infer(self, *args: Any, **keywords: Any) -> Any:
        """The abstract result of a call on abstract or concrete arguments; a tuple if there are several."""
        from .application import infer_call  # it needs this module's classes

        return infer_call(self, args, keywords)

    def clone(self, **changes: Any) -> Self:
        """An equal primitive, or one with some attributes changed. Primitives hold no state to share."""
        return attrs.evolve(self, **changes) if attrs.has(type(self)) else type(self)(**changes)  # type: ignore[misc]

    def infer_type(self, check: CheckAndConvert, *operands: Any, **unused: Any) -> DType | tuple[DType, ...]:
        """The dtype of each result, by default the first operand's. This also tells how many results there are."""
        dtype: DType = operands[0].dtype
        return dtype

    def infer_shape(self, check: CheckAndConvert, *operands: Any, **unused: Any) -> Shape | tuple[Shape, ...]:
        """The shape of each result."""
        raise NotImplementedError(f"{self.name} has no infer_shape")

    def infer_value(self, check: CheckAndConvert, result: Any, *operands: Any, **unused: Any) -> Result | None:
        """`result` with what is known of its elements. Constants fold through the kernel without this."""
        return None

    def infer_result(self, check: CheckAndConvert, *operands: Any, **unused: Any) -> Result | None:
        """The whole result, in place of the three rules above, for one that is not a tensor."""
        return None


class Composite(Primitive):
    """A primitive that is a narrower way to call others. Its `body` is both its rule and its kernel."""

    __slots__ = ()

    def require(self, check: CheckAndConvert, *operands: Any, **unused: Any) -> None:
        """What it asks of its operands beyond what the body's primitives do."""

    def body(self, *operands: Any, **unused: Any) -> Any:
        """Calls other primitives, without promotion.

        The operands are abstract tensors or arrays, so read only their `.shape` and `.ndim`, and
        `dtype_of(x)`. Numbers, dims, tuples of them and NumPy arrays may be passed as constants.
        """
        raise NotImplementedError(f"{self.name} has no body")

    def infer_type(self, check: CheckAndConvert, *operands: Any, **unused: Any) -> DType | tuple[DType, ...]:
        """Asked only when the body cannot finish, as on an unknown rank."""
        return unknown_dtype


class Adapter(Primitive):
    """Another way to call a general primitive, where the way depends on the values of some operands.

    Unlike a composite it has rules, which usually ask those of the general primitive. Its `body` is
    only its kernel, so it gets arrays, and may read the elements of those that decide the shape.
    The others it should only pass to primitives, so that a repeated call can skip the body.
    """

    __slots__ = ()

    def body(self, *operands: Any, **unused: Any) -> Any:
        raise NotImplementedError(f"{self.name} has no body")


def dtype_of(operand: Any) -> DType:
    """The dtype of an operand of a composite's body."""
    return as_dtype(operand.dtype)
