"""Python numbers as traced code sees them, where they depend on sizes or on data."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn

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
    return error


def _arithmetic(primitive: Primitive, on_dims: Callable[[Any, Any], Any] | None = None) -> tuple[Any, Any]:
    """An operator and its reflection. `on_dims` is what it does to sizes, if that gives a size again."""

    def combine(number: Number, left: Any, right: Any) -> Any:
        left, right = (each.item() if isinstance(each, np.generic) else each for each in (left, right))
        if not isinstance(left, _OPERANDS) or not isinstance(right, _OPERANDS):
            return NotImplemented
        recorder = number.recorder
        if on_dims is not None and isinstance(left, _INTEGERS) and isinstance(right, _INTEGERS):
            return recorder.numbers.size(on_dims(dim_of(left), dim_of(right)), primitive, left, right)
        is_integer = on_dims is not None and all(map(_is_integer, (left, right)))
        dtype = dtypes.int64 if is_integer else dtypes.float64
        return Number(recorder, primitive(*(recorder.tensor(each, dtype) for each in (left, right))))

    return (lambda self, other: combine(self, self, other)), (lambda self, other: combine(self, other, self))


def _is_integer(number: Any) -> bool:
    return isinstance(number, int) or (isinstance(number, Number) and number.abstract.dtype.is_integer)


class Number:
    """A number that is known only when the graph runs. It can be computed with and passed to operators."""

    __slots__ = ("recorder", "tensor")
    __array_ufunc__ = None  # so that a NumPy scalar on the left hands over to the reflected operator

    def __init__(self, recorder: Recorder, tensor: TracedTensor | None) -> None:
        self.recorder, self.tensor = recorder, tensor  # the tensor has rank 0

    @property
    def abstract(self) -> AbstractScalar:
        assert self.tensor is not None
        return AbstractScalar(None, dtypes.float32 if self.tensor.dtype.is_float else dtypes.int64)

    __add__, __radd__ = _arithmetic(elementwise.Add(), operator.add)
    __sub__, __rsub__ = _arithmetic(elementwise.Sub(), operator.sub)
    __mul__, __rmul__ = _arithmetic(elementwise.Mul(), operator.mul)
    __floordiv__, __rfloordiv__ = _arithmetic(elementwise.FloorDiv(), operator.floordiv)
    __mod__, __rmod__ = _arithmetic(elementwise.FloorMod(), operator.mod)
    __truediv__, __rtruediv__ = _arithmetic(elementwise.Div())
    _power, __rpow__ = _arithmetic(elementwise.Pow())

    def __pow__(self, exponent: Any) -> Any:
        if type(exponent) is not int or exponent < 0:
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

    def _unknown(self, *unused: object) -> NoReturn:
        remedy = "compute sizes with `//` and integers, and use `ops.where` to choose by a value"
        raise undecided("the code needs the value of a number that is known only when it runs", remedy)

    __bool__ = __int__ = __index__ = __float__ = __lt__ = __le__ = __gt__ = __ge__ = __eq__ = _unknown
    __hash__ = object.__hash__

    def __repr__(self) -> str:
        return f"<a traced {'int' if _is_integer(self) else 'float'}>"


def _comparison(on_dims: Callable[[Any, Any], Cond]) -> Any:
    def compare(size: Size, other: Any) -> Any:
        if isinstance(other, np.integer) or (isinstance(other, float) and other.is_integer()):
            other = int(other)
        if not isinstance(other, _INTEGERS):
            return NotImplemented
        return SizeTest.of(size.recorder, on_dims(size.dim, dim_of(other)))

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
    __eq__, __ne__ = _comparison(eq), _comparison(ne)
    __hash__ = object.__hash__

    def __bool__(self) -> bool:  # type: ignore[override]
        return bool(self != 0)

    def __index__(self) -> int:  # type: ignore[override]
        value = self.recorder.scope.facts.constant(self.dim)
        if value is None:
            remedy = (
                "pass the size to an operator as it is, or compute with it (`n ** 0.5` for `math.sqrt(n)`); "
                "where Python needs the number, as `range` does, give the input a fixed size there"
            )
            raise undecided(f"the code needs the size `{self}` as a plain number, but it can vary", remedy, self.dim)
        return value

    __int__ = __index__  # type: ignore[assignment]

    def __float__(self) -> float:  # type: ignore[override]
        return float(self.__index__())

    def __abs__(self) -> Any:
        return self if self >= 0 else -self

    def __repr__(self) -> str:
        return dim_text(self.dim)


class SizeTest:
    """A comparison of sizes that could go either way. It can be combined with `&`, `|` and `~`, but not branched on."""

    __slots__ = ("cond", "recorder")

    def __init__(self, recorder: Recorder, cond: Predicate) -> None:
        self.recorder, self.cond = recorder, cond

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

    def __bool__(self) -> bool:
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


def _cond_of(test: bool | SizeTest) -> Cond:
    return test.cond if isinstance(test, SizeTest) else bool(test)


def dim_of(integer: int | Size) -> Dim:
    return integer.dim if isinstance(integer, Size) else int(integer)
