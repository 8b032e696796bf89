"""Python numbers as traced code sees them, where they depend on sizes or on data."""

from __future__ import annotations

import math
import operator
import sys
from collections.abc import Callable
from numbers import Real
from types import FrameType
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ..abstract import AbstractScalar, Cond, Dim, Expr, dim_text, dtypes, eq, maximum, minimum, ne
from ..checks import make_error
from ..primitives import Primitive
from ..primitives.array.assertion import Assert
from ..primitives.core.instances import shared
from ..primitives.core.primitive import current_interpreter
from ..primitives.math import elementwise, logic
from .arrays import call_ufunc
from .few_values import MAX_VALUES, bounds_if_few, is_clamped
from .source import asking_frame, asking_module, is_own, is_wording_an_error, reads_its_text
from .stopping import undecided

if TYPE_CHECKING:
    from .recorder import Recorder
    from .tensor import TracedTensor

_HUGE = 1 << 63
_WHOLE_DIVISIONS = (elementwise.FloorDiv, elementwise.FloorMod)
# The modules that do without their cache where a key cannot be hashed.
_CACHES_THAT_COPE = (shared.__module__, "einops.einops")
Formula = tuple[Any, ...]  # a function, and its arguments


def _is_tensor(value: object) -> bool:
    return hasattr(value, "abstract") and hasattr(value, "shape")


def _on_value(function: Callable[..., Any]) -> Any:
    """A method that has no symbolic form, and so works on the plain number."""

    def method(self: Number, *others: Any) -> Any:
        if any(map(_is_tensor, others)):
            return NotImplemented  # a tensor's own operator takes over
        return function(self.value(), *others)

    return method


def _on_values(function: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    """Such an operator and its reflection."""
    return _on_value(function), _on_value(lambda right, left: function(left, right))


def _plain(operand: Any) -> Any:
    is_scalar = isinstance(operand, np.generic) or (isinstance(operand, np.ndarray) and not operand.ndim)
    return operand.item() if is_scalar else operand


def _is_numpys(operand: Any) -> bool:
    return operand.is_numpys if isinstance(operand, Number) else isinstance(operand, np.generic)


def _is_huge(operand: object) -> bool:
    """Whether it is an int that no node can hold."""
    return isinstance(operand, int) and not -_HUGE <= operand < _HUGE


def _wraps_around(operand: object) -> bool:
    """Whether it is a NumPy integer of another dtype than a size has. The result keeps that, and may wrap around."""
    return isinstance(operand, np.unsignedinteger | np.int8 | np.int16 | np.int32)


def _arithmetic(primitive: Primitive, function: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    """An operator and its reflection."""
    keeps_integers = not isinstance(primitive, elementwise.Div | elementwise.Pow)
    divides = isinstance(primitive, (elementwise.Div, *_WHOLE_DIVISIONS))

    def combine(number: Number, left: Any, right: Any) -> Any:
        if _wraps_around(left) or _wraps_around(right):
            return function(_value_of(left), _value_of(right))
        is_numpys = _is_numpys(left) or _is_numpys(right)
        recorder = number.recorder
        if divides and isinstance(right, Size) and is_clamped(recorder.scope.facts, right.dim):
            right = right.value()
        left, right = (each.settled() if isinstance(each, Size) else each for each in (left, right))
        if isinstance(left, Real) and isinstance(right, Real):
            return function(left, right)
        left, right = _plain(left), _plain(right)
        if not isinstance(left, _OPERANDS) or not isinstance(right, _OPERANDS):
            return NotImplemented
        if _is_huge(left) or _is_huge(right):
            return function(_value_of(left), _value_of(right))
        if divides and not is_numpys:
            recorder.numbers.require_divisor(right)
        elif isinstance(primitive, _WHOLE_DIVISIONS) and is_integer(left) and is_integer(right) and not right:
            return np.int64(0)  # NumPy only warns of a division by 0
        if keeps_integers and isinstance(left, _INTEGERS) and isinstance(right, _INTEGERS):
            return recorder.numbers.size(function(dim_of(left), dim_of(right)), primitive, left, right)
        is_whole = is_integer(left) and is_integer(right) and not isinstance(primitive, elementwise.Div)
        if isinstance(primitive, elementwise.Pow):
            is_whole = is_whole and bool(right >= 0)  # only then does Python give an int
            if not is_numpys and not isinstance(right, Number) and right < 0:
                recorder.numbers.require_divisor(left)
        dtype = dtypes.int64 if is_whole else dtypes.float64
        result = primitive(*(recorder.tensor(each, dtype) for each in (left, right)))
        number = Number(recorder, result, (function, left, right))
        number.is_numpys = is_numpys and not is_whole
        return number

    return (lambda self, other: combine(self, self, other)), (lambda self, other: combine(self, other, self))


def _comparison(primitive: Primitive, function: Callable[[Any, Any], Any], on_dims: Any = None) -> Any:
    """It gives a real bool. Where that could be either, the function is run again for the other."""
    relation: Callable[[Dim, Dim], Cond] = on_dims or function

    def compare(number: Number, other: Any) -> Any:
        other, recorder = _plain(other), number.recorder
        if _is_huge(other):
            return function(number.value(), other)
        if isinstance(number, Size) and isinstance(other, _INTEGERS):
            left, right = number, other
        elif not isinstance(other, Real | Number):
            return NotImplemented
        elif not isinstance(number, Size) or isinstance(other, Number) or _HUGE / 2 <= abs(float(other)) < math.inf:
            if number.is_fixed and (not isinstance(other, Number) or other.is_fixed):
                return function(number.value(), _value_of(other))
            dtype = dtypes.int64 if is_integer(number) and is_integer(other) else dtypes.float64
            return bool(primitive(recorder.tensor(number, dtype), recorder.tensor(other, dtype)))
        elif not math.isfinite(other):
            return function(0, other)
        else:  # to a whole number, all that lies between two others is the same as halfway
            left, right = 2 * number, math.floor(float(other)) + math.ceil(float(other))
        return recorder.decisions.on_sizes(
            relation(dim_of(left), dim_of(right)),
            lambda: primitive(recorder.tensor(left, dtypes.int64), recorder.tensor(right, dtypes.int64)),
        )

    return compare


def _rounding(primitive: Primitive, function: Callable[[Any], int]) -> Any:
    def to_integer(number: Number) -> Any:
        if is_integer(number):
            return number + 0  # which makes an int of a bool
        x = number.recorder.tensor(number, dtypes.float64)
        result = primitive(x).astype(dtypes.int64).item()
        if type(result) is Number:
            Assert("an error for a float that is not finite")(logic.IsFinite()(x))
            result.formula = function, number
        return result

    return to_integer


class Number:
    """A number that is known only when the graph runs. It can be computed with and passed to operators."""

    __slots__ = ("cache_key", "formula", "is_numpys", "recorder", "tensor")

    def __init__(self, recorder: Recorder, tensor: TracedTensor | None, formula: Formula | None = None) -> None:
        self.recorder, self.cache_key = recorder, object()
        self.tensor = tensor  # the tensor has rank 0
        self.formula = formula  # how Python computes it from other numbers
        self.is_numpys = False  # whether it stands for a float of NumPy, which keeps its width in a tensor

    @property
    def abstract(self) -> AbstractScalar:
        assert self.tensor is not None
        if self.tensor.dtype is dtypes.bool_:
            return AbstractScalar(None, dtypes.bool_)
        return AbstractScalar(None, dtypes.float32 if self.tensor.dtype.is_float else dtypes.int64)

    @property
    def python_type(self) -> type:
        dtype = self.abstract.dtype
        return bool if dtype is dtypes.bool_ else float if dtype.is_float else int

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """`isinstance(n, int)` is true in the traced code, as in a real call, and false in ours."""
        frame = asking_frame(sys._getframe(1))
        if is_own(frame.f_globals.get("__name__")):
            return type(self)
        return self.recorder.numbers.apparent_class(np.float64 if self.is_numpys else self.python_type, frame)

    @property
    def is_fixed(self) -> bool:
        """Whether the facts leave it one value."""
        return self.formula is not None and all(each.is_fixed for each in self.formula if isinstance(each, Number))

    def value(self) -> Any:
        """What it stands for in this run. If that can be too many things, the run ends as undecided."""
        if self.formula is None:
            remedy = "pass it to an operator as it is, or compare it"
            raise undecided("the code needs the value of a number that is known only when it runs", remedy)
        function, *args = self.formula
        return function(*map(_value_of, args))

    __add__, __radd__ = _arithmetic(elementwise.Add(), operator.add)
    __sub__, __rsub__ = _arithmetic(elementwise.Sub(), operator.sub)
    __mul__, __rmul__ = _arithmetic(elementwise.Mul(), operator.mul)
    __floordiv__, __rfloordiv__ = _arithmetic(elementwise.FloorDiv(), operator.floordiv)
    __mod__, __rmod__ = _arithmetic(elementwise.FloorMod(), operator.mod)
    __truediv__, __rtruediv__ = _arithmetic(elementwise.Div(), operator.truediv)
    _power, __rpow__ = _arithmetic(elementwise.Pow(), operator.pow)
    __lt__, __le__ = _comparison(logic.Less(), operator.lt), _comparison(logic.LessEqual(), operator.le)
    __gt__, __ge__ = _comparison(logic.Greater(), operator.gt), _comparison(logic.GreaterEqual(), operator.ge)
    __eq__, __ne__ = _comparison(logic.Equal(), operator.eq, eq), _comparison(logic.NotEqual(), operator.ne, ne)
    __floor__, __ceil__ = _rounding(elementwise.Floor(), math.floor), _rounding(elementwise.Ceil(), math.ceil)
    __trunc__, _nearest = _rounding(elementwise.Trunc(), math.trunc), _rounding(elementwise.Round(), round)
    _shifted_left, __rlshift__ = _on_values(operator.lshift)
    _shifted_right, __rrshift__ = _on_values(operator.rshift)
    _masked = _on_value(operator.and_)
    __or__, __ror__ = _on_values(operator.or_)
    __xor__, __rxor__ = _on_values(operator.xor)
    __int__, __index__, __float__ = _on_value(int), _on_value(operator.index), _on_value(float)
    bit_length = _on_value(int.bit_length)

    def __hash__(self) -> int:
        """Python's default would go by identity, so that a lookup would miss where a real one hits."""
        if asking_module(sys._getframe(1)) in _CACHES_THAT_COPE and not self.is_fixed:
            raise TypeError(f"the size `{self}` can vary, so it is no key")
        return hash(self.value())

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __pow__(self, exponent: Any, modulus: Any = None) -> Any:
        if modulus is not None:
            return pow(self.value(), _value_of(exponent), _value_of(modulus))
        if type(exponent) is not int or exponent < 0 or (exponent == 0 and not is_integer(self)):
            return self._power(exponent)
        result: Any = 1
        for _ in range(exponent):
            result = self * result
        return result

    def __neg__(self) -> Any:
        return self * -1

    def __pos__(self) -> Number:
        return self

    def __abs__(self) -> Any:
        return extreme(max, self, -self) if is_integer(self) else self._through(elementwise.Abs(), abs)

    def __divmod__(self, other: Any) -> tuple[Any, Any]:
        return self // other, self % other

    def __rdivmod__(self, other: Any) -> tuple[Any, Any]:
        return other // self, other % self

    def __invert__(self) -> Any:
        return -1 - self

    def __lshift__(self, count: Any) -> Any:
        return self * (1 << count) if type(count) is int and is_integer(self) else self._shifted_left(count)

    def __rshift__(self, count: Any) -> Any:
        return self // (1 << count) if type(count) is int and is_integer(self) else self._shifted_right(count)

    def __and__(self, mask: Any) -> Any:
        takes_low_bits = type(mask) is int and mask >= 0 and not mask & (mask + 1)
        return self % (mask + 1) if takes_low_bits and is_integer(self) else self._masked(mask)

    __rand__ = __and__

    def __round__(self, digits: int | None = None) -> Any:
        return self._nearest() if digits is None else round(self.value(), digits)

    def is_integer(self) -> bool:
        return bool(self == math.floor(self))

    def as_float(self) -> Number:
        return Number(self.recorder, self.recorder.tensor(self, dtypes.float64), (float, self))

    def item(self) -> Self:
        """What NumPy computes from sizes stands for one of its scalars, which have this method and the next."""
        return self

    def astype(self, dtype: type | str | np.dtype) -> Any:
        if (kind := np.dtype(dtype)) == np.int64:
            return math.trunc(self)
        return self.as_float() if kind == np.float64 else kind.type(self.value())

    def sqrt(self) -> Number:
        self.recorder.numbers.require(self, operator.ge, ValueError("math domain error"))
        return self._through(elementwise.Sqrt(), math.sqrt)

    def log(self) -> Number:
        self.recorder.numbers.require(self, operator.gt, ValueError("math domain error"))
        return self._through(elementwise.Log(), math.log)

    def _through(self, primitive: Primitive, function: Callable[[Any], Any]) -> Number:
        return Number(self.recorder, primitive(self.recorder.tensor(self, dtypes.float64)), (function, self))

    def __array_ufunc__(self, function: np.ufunc, method: str, *args: Any, **options: Any) -> Any:
        return call_ufunc(self, sys._getframe(1), function, method, args, options)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __copy__(self) -> Self:
        return self

    numerator, denominator = property(lambda self: self + 0), 1
    real, imag, conjugate = numerator, 0, __pos__

    def __format__(self, spec: str) -> str:
        return self._text(sys._getframe(1), spec)

    def __repr__(self) -> str:
        return self._text(sys._getframe(1))

    def _text(self, caller: FrameType, spec: str = "") -> str:
        """A message makes do with a description. Code that may act on the text gets that of the value."""
        if current_interpreter.get() is self.recorder and (self.is_fixed or reads_its_text(caller)):
            return format(self.value(), spec)
        return self._description()

    def _description(self) -> str:
        return f"<a traced {self.python_type.__name__}>"


class Size(Number):
    """An integer that is an expression in symbolic sizes."""

    __slots__ = ("_value", "dim", "recipe")

    def __init__(self, recorder: Recorder, dim: Expr, recipe: Formula) -> None:
        super().__init__(recorder, None)
        self.dim = dim
        self._value: int | None = None
        self.recipe = recipe  # it becomes nodes, and gives `tensor`, once an operator takes this size

    @property
    def abstract(self) -> AbstractScalar:
        return AbstractScalar(self.dim, dtypes.int64)

    @property
    def is_fixed(self) -> bool:
        return self._value is not None or self.recorder.scope.facts.constant(self.dim) is not None

    def value(self) -> int:
        if self._value is None:
            self._value = self._choose_value()
        return self._value

    def settled(self) -> int | Size:
        """The plain number, if this run has chosen one."""
        return self if self._value is None else self._value

    def require_at_least(self, low: int, subject: str) -> None:
        """For an attribute, whose validator cannot tell."""
        if not self.recorder.scope.facts.proves(self.dim >= low):
            error = make_error("invalid-attribute", f"{subject} must be at least {low}")
            self.recorder.numbers.require(self - low, operator.ge, error, f"an error for {subject} below {low}")

    def _choose_value(self) -> int:
        """Halving its range by tests gives each of its values a run, and keeps the branches shallow."""
        facts = self.recorder.scope.facts
        if (value := facts.constant(self.dim)) is not None:
            return value
        bounds = bounds_if_few(facts, self.dim)
        # The wording of an error is not worth a run for each value.
        if bounds is None or (self.recorder.decisions.taken and is_wording_an_error()):
            remedy = (
                "pass the size to an operator as it is; where Python needs the number, as `range` does, "
                f"fix the size, or give it a range of at most {MAX_VALUES} values"
            )
            raise undecided(f"the code needs the size `{self}` as a plain number, but it can vary", remedy, self.dim)
        least, greatest = bounds
        while least < greatest:
            middle = (least + greatest) // 2
            least, greatest = (least, middle) if self <= middle else (middle + 1, greatest)
        return least

    def _description(self) -> str:
        return dim_text(self.dim)


_INTEGERS = (int, Size)
_OPERANDS = (int, float, Number)


def is_integer(number: Any) -> bool:
    return isinstance(number, int | np.integer) or (isinstance(number, Number) and not number.abstract.dtype.is_float)


def extreme(choose: Callable[..., Any], a: Any, b: Any) -> Any:
    """The `min` or the `max` of two integers, without a branch."""
    a, b = _plain(a), _plain(b)
    recorder = next((each.recorder for each in (a, b) if isinstance(each, Number)), None)
    if recorder is None or _is_huge(a) or _is_huge(b):
        return choose(a, b)
    primitive, on_dims = (elementwise.Maximum(), maximum) if choose is max else (elementwise.Minimum(), minimum)
    if isinstance(a, _INTEGERS) and isinstance(b, _INTEGERS):
        return recorder.numbers.size(recorder.scope.facts.simplify(on_dims(dim_of(a), dim_of(b))), primitive, a, b)
    return Number(recorder, primitive(*(recorder.tensor(each, dtypes.int64) for each in (a, b))), (choose, a, b))


def _value_of(number: Any) -> Any:
    return number.value() if isinstance(number, Number) else number


def dim_of(integer: int | Size) -> Dim:
    return integer.dim if isinstance(integer, Size) else int(integer)
