"""Primitives, the one way to call them, and how their rules are applied.

Unknown ranks and failures are handled here, so that few rules need code for them.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, ClassVar, Protocol, Self, TypeAlias, TypeVar, overload

import attrs

from ...abstract import (
    ANY_RANK,
    UNKNOWN,
    Abstract,
    AbstractMap,
    AbstractOptional,
    AbstractSequence,
    AbstractTensor,
    DType,
    RankLimitError,
    Shape,
    UnknownRankError,
    UsuallyTensor,
    abstract_of,
    as_dtype,
    map_dims,
    unknown_dtype,
)
from ...checks import AbortRule, At, CheckAndConvert, error_from
from .conversion import convert
from .literals import LITERALS, abstract_literal, literal_dtype
from .signature import Operand, Signature, bind, parameters_for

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


class _Tensor(Protocol):
    """An eager tensor, or one of a front end's."""

    def expand_dims(self, axis: int) -> Self: ...


class _OneShape(Protocol):
    def infer_shape(self, *operands: Any, **unused: Any) -> Shape: ...


class _OneDType(Protocol):
    def infer_type(self, *operands: Any, **unused: Any) -> DType: ...


class _Shapes(Protocol):
    def infer_shape(self, *operands: Any, **unused: Any) -> tuple[Shape, ...]: ...


class _DTypes(Protocol):
    def infer_type(self, *operands: Any, **unused: Any) -> tuple[DType, ...]: ...


X = TypeVar("X", bound=_Tensor)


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

    def draws(self, *operands: Any) -> bool:
        """Whether a call on these abstract operands may draw random numbers, which makes its results data."""
        return self.is_random

    # A call gives tensors of the kind that it gets, and the annotations of the rules tell whether it gives several.
    @overload
    def __call__(self: _OneShape, first: X | Sequence[X], /, *args: object, **keywords: object) -> X: ...
    @overload
    def __call__(self: _OneDType, first: X | Sequence[X], /, *args: object, **keywords: object) -> X: ...
    @overload
    def __call__(self: _Shapes, first: X | Sequence[X], /, *args: object, **keywords: object) -> tuple[X, ...]: ...
    @overload
    def __call__(self: _DTypes, first: X | Sequence[X], /, *args: object, **keywords: object) -> tuple[X, ...]: ...
    @overload
    def __call__(self, /, *args: object, **keywords: object) -> Any: ...
    def __call__(self: Any, /, *args: Any, **keywords: Any) -> Any:
        return (current_interpreter.get() or self.default_interpreter).apply(self, args, keywords)

    def infer(self, *args: object, **keywords: object) -> UsuallyTensor:
        """The abstract result of a call on abstract or concrete arguments; a tuple if there are several."""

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


T = TypeVar("T")
Operands: TypeAlias = "Sequence[Abstract | None]"
# Adds the elements that the kernel can work out to a result. This layer cannot reach the kernels itself.
Fold: TypeAlias = "Callable[[Primitive, Operands, Result], Result]"

_KIND_NAMES = {
    AbstractTensor: "a tensor",
    AbstractSequence: "a sequence",
    AbstractOptional: "an optional",
    AbstractMap: "a map",
}


class Rules:
    """The interpreter that infers. Findings go to `check`."""

    def __init__(self, check: CheckAndConvert, fold: Fold | None = None) -> None:
        self.check, self.fold = check, fold

    def apply(self, primitive: Primitive, args: Sequence[Any], keywords: Mapping[str, Any]) -> Result:
        """A call from a composite's body."""
        bound = bind(self.check.subject, primitive.signature, args, keywords)
        operands = [
            abstract_literal(arg, literal_dtype(primitive.signature, bound, index))
            if isinstance(arg, LITERALS)
            else None if arg is None else abstract_of(arg)
            for index, arg in enumerate(bound)
        ]  # fmt: skip
        return self.infer(primitive, operands)

    def infer(self, primitive: Primitive, operands: Operands) -> Result:
        # In a composite's body, one call's check of an operand says nothing of what the next call needs.
        earlier = len(self.check.accounted)
        bound = list(zip(operands, parameters_for(primitive.signature, len(operands)), strict=True))
        result = self._infer(primitive, operands) if self._kinds_fit(bound) else UNKNOWN
        accounted = self.check.accounted[earlier:]
        for x, parameter in bound:
            if (parameter.bounded or parameter.decides_shape) and isinstance(x, AbstractTensor):
                self._skip_if_forgotten(x, parameter, accounted)
        return result

    def _skip_if_forgotten(self, x: AbstractTensor, parameter: Operand, accounted: Sequence[Abstract]) -> None:
        """What the signature says of an operand's elements is on record, whatever the rule forgot."""
        is_open = parameter.bounded or not (parameter.any_value or x.is_known)
        if is_open and id(x) not in map(id, accounted):
            self.check.skip("{}", parameter.needs or f"valid values in `{parameter.name}`", on=[x], vaguely=True)

    def _infer(self, primitive: Primitive, operands: Operands) -> Result:
        check, has_rules = self.check, not isinstance(primitive, Composite)
        args = (check, *operands)
        result: Result | None
        if has_rules:
            result = self._attempt(primitive.infer_result, args)
        else:
            result = self._attempt(self._run_body, (primitive, operands))
        if result is not None:
            return result
        dtypes = self._attempt(primitive.infer_type, args)
        if dtypes is None:
            return UNKNOWN
        shapes: Any = self._attempt(primitive.infer_shape, args) if has_rules else None
        if isinstance(dtypes, DType):
            result = AbstractTensor(ANY_RANK if shapes is None else shapes, dtypes)
        else:
            pairs = zip([ANY_RANK] * len(dtypes) if shapes is None else shapes, dtypes, strict=True)
            result = tuple(AbstractTensor(shape, dtype) for shape, dtype in pairs)
        if shapes is None or check.failed:
            return result
        result = self._attempt(primitive.infer_value, (check, result, *operands), quietly=True) or result
        return self.fold(primitive, operands, result) if self.fold else result

    def _run_body(self, composite: Composite, operands: Operands) -> Result:
        composite.require(self.check, *operands)
        with interpreting(self):
            result: Result = composite.body(*operands)
        return result

    def _attempt(self, rule: Callable[..., T], args: tuple[Any, ...], *, quietly: bool = False) -> T | None:
        """What the rule returns, or None if it cannot go on."""
        try:
            return rule(*args)
        except AbortRule:
            if not quietly:
                self.check.cannot_check("its rule could not finish")
        except UnknownRankError:
            if not quietly:
                self.check.cannot_check("an input has an unknown rank")
        except RankLimitError as error:
            self.check.report("rank-mismatch", f"{self.check.subject} cannot make its result: {error}")
        except (ArithmeticError, LookupError, ValueError, TypeError):
            # After a refuted requirement a rule may be working with nonsense; the fault is already on record.
            if not (self.check.failed or self.check.has_waived):
                raise
        return None

    def _kinds_fit(self, bound: Sequence[tuple[Abstract | None, Operand]]) -> bool:
        for operand, parameter in bound:
            kind = parameter.kind
            if operand is None or isinstance(operand, kind):
                continue
            if operand == UNKNOWN:
                self.check.cannot_check("an input is unknown")
            else:
                wanted = " or ".join(
                    _KIND_NAMES.get(k, k.__name__) for k in (kind if isinstance(kind, tuple) else (kind,))
                )
                needs = "{} to be {}", self.check.name_of(operand), wanted
                self.check.require(False, "argument-kind", *needs, got=operand, at=[At(operand)])
            return False
        return True


def infer_call(primitive: Primitive, args: Sequence[Any], keywords: Mapping[str, Any]) -> Result:
    """Convert, check and infer one call on its own, raising CheckError if it is refused."""
    check = CheckAndConvert(subject=primitive.name)
    operands = convert(check, primitive.signature, bind(primitive.name, primitive.signature, args, keywords))
    result = Rules(check).infer(primitive, operands)
    if check.failed:
        raise error_from(check.diagnostics)
    if isinstance(result, tuple):
        return tuple(map_dims(each, check.simplify) for each in result)
    return map_dims(result, check.simplify)
