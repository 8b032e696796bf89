"""Python numbers as traced code sees them, where they depend on sizes or on data."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from numbers import Real
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ..abstract import (
    AbstractScalar,
    Cond,
    Dim,
    Expr,
    Predicate,
    SymbolKind,
    all_of,
    any_of,
    dim_text,
    dtypes,
    eq,
    ne,
    negate,
    on_inputs_only,
)
from ..checks import CheckError, CheckValueError, Diagnostic
from ..primitives import Primitive
from ..primitives.core.primitive import current_interpreter
from ..primitives.math import elementwise

if TYPE_CHECKING:
    from .recorder import Recorder
    from .tensor import TracedTensor


class UndecidedError(CheckValueError):
    """Traced code needs to know something that depends on the sizes or on the data."""

    is_lost = False  # whether inference has lost it, as it does after a fault


def undecided(message: str, remedy: str, about: Expr | Predicate | None = None, *, is_lost: bool = False) -> CheckError:
    error = UndecidedError([Diagnostic("undecided-branch", message, help=remedy)])
    error.is_lost = is_lost or (about is not None and any(each.kind is SymbolKind.UNKNOWN for each in about.symbols))
    if (note := getattr(current_interpreter.get(), "note_undecided", None)) is not None:
        note(error)
    return error


def _on_value(function: Callable[..., Any]) -> Any:
    """A method that has no symbolic form. It works on the plain number, if the facts leave only one."""

    def method(self: Traced, *others: Any) -> Any:
        if any(hasattr(other, "abstract") and hasattr(other, "shape") for other in others):
            return NotImplemented  # a tensor's own operator takes over
        return function(self.value(), *others)

    return method


def _on_values(function: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    """Such an operator and its reflection."""
    return _on_value(function), _on_value(lambda right, left: function(left, right))


class Traced:
    """Stands for a Python number or bool. Python's defaults would compare and hash it by identity, and so wrongly."""

    __slots__ = ("cache_key", "recorder")
    __array_ufunc__ = None  # so that a NumPy scalar on the left hands over to the reflected operator

    def __init__(self, recorder: Recorder) -> None:
        self.recorder, self.cache_key = recorder, object()

    def value(self) -> Any:
        """What it stands for. If that can vary, the trace ends as undecided."""
        raise NotImplementedError

    def __deepcopy__(self, memo: object) -> Self:
        return self

    __add__, __radd__ = _on_values(operator.add)
    __sub__, __rsub__ = _on_values(operator.sub)
    __mul__, __rmul__ = _on_values(operator.mul)
    __truediv__, __rtruediv__ = _on_values(operator.truediv)
    __floordiv__, __rfloordiv__ = _on_values(operator.floordiv)
    __mod__, __rmod__ = _on_values(operator.mod)
    __pow__, __rpow__ = _on_values(pow)
    __lshift__, __rlshift__ = _on_values(operator.lshift)
    __rshift__, __rrshift__ = _on_values(operator.rshift)
    __and__, __rand__ = _on_values(operator.and_)
    __or__, __ror__ = _on_values(operator.or_)
    __xor__, __rxor__ = _on_values(operator.xor)
    __lt__, __gt__ = _on_values(operator.lt)
    __le__, __ge__ = _on_values(operator.le)
    __eq__, __ne__, __hash__ = _on_value(operator.eq), _on_value(operator.ne), _on_value(hash)
    __int__ = __index__ = _on_value(int)
    __bool__, __float__ = _on_value(bool), _on_value(float)
    __neg__, __abs__ = _on_value(operator.neg), _on_value(abs)
    __round__, __trunc__ = _on_value(round), _on_value(math.trunc)


def _arithmetic(primitive: Primitive, on_dims: Callable[[Any, Any], Any] | None = None) -> tuple[Any, Any]:
    """An operator and its reflection. `on_dims` is what it does to sizes, if that gives a size again."""

    def combine(number: Number, left: Any, right: Any) -> Any:
        left, right = (each.item() if isinstance(each, np.generic) else each for each in (left, right))
        if not isinstance(left, _OPERANDS) or not isinstance(right, _OPERANDS):
            return NotImplemented
        recorder = number.recorder
        if isinstance(primitive, _DIVISIONS):
            recorder.numbers.require_divisor(right)
        if on_dims is not None and isinstance(left, _INTEGERS) and isinstance(right, _INTEGERS):
            return recorder.numbers.size(on_dims(dim_of(left), dim_of(right)), primitive, left, right)
        is_integer = all(map(_is_integer, (left, right))) and not isinstance(primitive, elementwise.Div)
        if isinstance(primitive, elementwise.Pow):
            is_integer = is_integer and bool(right >= 0)  # only then does Python give an int
            if not isinstance(right, Number) and right < 0:
                recorder.numbers.require_divisor(left)
        dtype = dtypes.int64 if is_integer else dtypes.float64
        return Number(recorder, primitive(*(recorder.tensor(each, dtype) for each in (left, right))))

    return (lambda self, other: combine(self, self, other)), (lambda self, other: combine(self, other, self))


def _is_integer(number: Any) -> bool:
    return isinstance(number, int) or (isinstance(number, Number) and not number.abstract.dtype.is_float)


class Number(Traced):
    """A number that is known only when the graph runs. It can be computed with and passed to operators."""

    __slots__ = ("tensor",)

    def __init__(self, recorder: Recorder, tensor: TracedTensor | None) -> None:
        super().__init__(recorder)
        self.tensor = tensor  # the tensor has rank 0

    @property
    def abstract(self) -> AbstractScalar:
        assert self.tensor is not None
        if self.tensor.dtype is dtypes.bool_:
            return AbstractScalar(None, dtypes.bool_)
        return AbstractScalar(None, dtypes.float32 if self.tensor.dtype.is_float else dtypes.int64)

    __add__, __radd__ = _arithmetic(elementwise.Add(), operator.add)
    __sub__, __rsub__ = _arithmetic(elementwise.Sub(), operator.sub)
    __mul__, __rmul__ = _arithmetic(elementwise.Mul(), operator.mul)
    __floordiv__, __rfloordiv__ = _arithmetic(elementwise.FloorDiv(), operator.floordiv)
    __mod__, __rmod__ = _arithmetic(elementwise.FloorMod(), operator.mod)
    __truediv__, __rtruediv__ = _arithmetic(elementwise.Div())
    _power, __rpow__ = _arithmetic(elementwise.Pow())

    def __pow__(self, exponent: Any) -> Any:
        if type(exponent) is not int or exponent < 0 or (exponent == 0 and not _is_integer(self)):
            return self._power(exponent)
        result: Any = 1
        for _ in range(exponent):
            result = self * result
        return result

    def __neg__(self) -> Any:
        return self * -1

    def __pos__(self) -> Number:
        return self

    def __divmod__(self, other: Any) -> tuple[Any, Any]:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> tuple[Any, Any]:
        return other // self, other % self

    def __invert__(self) -> Any:
        return -1 - self

    def value(self) -> Any:
        remedy = "compute sizes with `//` and integers, and use `ops.where` to choose by a value"
        raise undecided("the code needs the value of a number that is known only when it runs", remedy)

    def __repr__(self) -> str:
        return f"<a traced {'int' if _is_integer(self) else 'float'}>"


def _comparison(on_numbers: Callable[[Any, Any], Any], on_dims: Callable[[Any, Any], Cond] | None = None) -> Any:
    relation = on_dims or on_numbers

    def compare(size: Size, other: Any) -> Any:
        if isinstance(other, np.ndarray | np.generic):
            return on_numbers(size.value(), other) if other.ndim else compare(size, other.item())
        if isinstance(other, _INTEGERS):
            return SizeTest.of(size.recorder, relation(size.dim, dim_of(other)))
        if not isinstance(other, Real):
            return NotImplemented
        if not math.isfinite(other):
            return on_numbers(0, other)
        # To a whole number, all that lies between two others is the same as halfway.
        return SizeTest.of(size.recorder, relation(2 * size.dim, math.floor(float(other)) + math.ceil(float(other))))

    return compare


class Size(Number):
    """An integer that is an expression in symbolic sizes. Comparing it gives a bool wherever the facts decide."""

    __slots__ = ("dim", "recipe")

    def __init__(self, recorder: Recorder, dim: Expr, recipe: tuple[Any, ...]) -> None:
        super().__init__(recorder, None)
        self.dim = dim
        # A function and its arguments. They become nodes, and give `tensor`, once an operator takes this size.
        self.recipe = recipe

    @property
    def abstract(self) -> AbstractScalar:
        return AbstractScalar(self.dim, dtypes.int64)

    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)
    __eq__, __ne__ = _comparison(operator.eq, eq), _comparison(operator.ne, ne)
    __hash__ = Traced.__hash__

    def __bool__(self) -> bool:
        return bool(self != 0)

    def value(self) -> int:
        value = self.recorder.scope.facts.constant(self.dim)
        if value is None:
            remedy = (
                "pass the size to an operator as it is, or compute with it (`n ** 0.5` for `math.sqrt(n)`); "
                "where Python needs the number, as `range` does, give the input a fixed size there"
            )
            raise undecided(f"the code needs the size `{self}` as a plain number, but it can vary", remedy, self.dim)
        return value

    def __abs__(self) -> Any:
        return self if self >= 0 else -self

    def __repr__(self) -> str:
        return dim_text(self.dim)


class SizeTest(Traced):
    """A comparison of sizes that could go either way. It can be combined with `&`, `|` and `~`, but not branched on."""

    __slots__ = ("cond",)

    def __init__(self, recorder: Recorder, cond: Predicate) -> None:
        super().__init__(recorder)
        self.cond = cond

    @property
    def abstract(self) -> AbstractScalar:
        return AbstractScalar(self.value(), dtypes.bool_)

    @staticmethod
    def of(recorder: Recorder, cond: Cond) -> bool | SizeTest:
        if isinstance(cond, bool):
            return cond
        answer = recorder.scope.facts.decide(cond)
        return SizeTest(recorder, cond) if answer is None else answer

    def __and__(self, other: bool | SizeTest) -> bool | SizeTest:
        return SizeTest.of(self.recorder, all_of(self.cond, _cond_of(other)))

    def __or__(self, other: bool | SizeTest) -> bool | SizeTest:
        return SizeTest.of(self.recorder, any_of(self.cond, _cond_of(other)))

    __rand__, __ror__ = __and__, __or__

    def __invert__(self) -> bool | SizeTest:
        return SizeTest.of(self.recorder, negate(self.cond))

    def value(self) -> bool:
        answer = self.recorder.scope.facts.decide(self.cond)
        if answer is not None:
            return answer
        if not on_inputs_only(self.cond):
            remedy = "compute both cases, and choose between them with `ops.where`"
            raise undecided("the code branches on a size that is known only when it runs", remedy, self.cond)
        remedy = (
            f"settle it with `assume=['{self.cond}']` or `assume=['{negate(self.cond)}']`, "
            "fix the size, or compute both cases without branching"
        )
        raise undecided(f"the code branches on `{self.cond}`, which is true for some sizes and not for others", remedy)

    def __repr__(self) -> str:
        return str(self.cond)


_INTEGERS = (int, Size)
_OPERANDS = (int, float, Number)
_DIVISIONS = (elementwise.Div, elementwise.FloorDiv, elementwise.FloorMod)


def _cond_of(test: bool | SizeTest) -> Cond:
    return test.cond if isinstance(test, SizeTest) else bool(test)


def dim_of(integer: int | Size) -> Dim:
    return integer.dim if isinstance(integer, Size) else int(integer)
