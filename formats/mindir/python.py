"""MindIR's operators on Python's own values: numbers, tuples, lists and exceptions."""

from __future__ import annotations

import operator as python
from collections.abc import Callable
from functools import reduce
from typing import Any

from ... import ops
from ...abstract import DType, dtypes
from ...ops.operators.table import MAX_TUPLE_LENGTH
from ...primitives.array.indexing import Gather
from ...primitives.array.layout import Reshape, ShapeOf, SizeOf
from ...primitives.array.slicing import ENDLESS, Slice
from ...primitives.math.casting import Convert
from .branches import truth
from .constants import to_dtype
from .staging import Choice, Closure, Raised, Role, Unreadable, Value, is_number
from .table import builder, operator

_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "ScalarAdd": python.add,
    "ScalarSub": python.sub,
    "ScalarMul": python.mul,
    "ScalarDiv": python.truediv,
    "ScalarFloorDiv": python.floordiv,
    "ScalarFloordiv": python.floordiv,
    "ScalarMod": python.mod,
    "ScalarEq": python.eq,
    "ScalarLt": python.lt,
    "ScalarLe": python.le,
    "ScalarGt": python.gt,
    "ScalarGe": python.ge,
    "bit_and": python.and_,
    "bit_or": python.or_,
}


def _on_numbers(function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    def entry(x: Any, y: Any) -> Any:
        if not all(isinstance(each, Value | int | float) for each in (x, y)):
            raise Unreadable("it is given something other than numbers")
        result = function(x, y)
        if isinstance(result, int) and result.bit_length() > 64:
            raise Unreadable("its result does not fit in 64 bits")
        return result

    return entry


for _name, _function in _ARITHMETIC.items():
    operator(_name)(_on_numbers(_function))


@operator("ScalarPow")
def power(x: Any, y: Any) -> Any:
    return ops.Pow()(x, y)


@operator("ScalarUsub")
def negative(x: Any) -> Any:
    return 0 - x


@operator("ScalarMax")
def larger(x: Any, y: Any) -> Any:
    return ops.Maximum()(x, y)


@operator("ScalarMin")
def smaller(x: Any, y: Any) -> Any:
    return ops.Minimum()(x, y)


@operator("ScalarBool")
def as_bool(x: Any) -> Any:
    return truth(builder(), x)


@operator("BoolNot", "bool_not")
def negation(x: Any) -> Any:
    flag = as_bool(x)
    return not flag if isinstance(flag, bool) else ops.LogicalNot()(flag)


@operator("bool_and")
def both(x: Any, y: Any) -> Any:
    x, y = as_bool(x), as_bool(y)
    return False if x is False or y is False else y if x is True else x if y is True else ops.LogicalAnd()(x, y)


@operator("bool_or")
def either(x: Any, y: Any) -> Any:
    return negation(both(negation(x), negation(y)))


@operator("is_")
def is_identical(x: Any, y: Any) -> Any:
    if isinstance(x, Value) and x.is_lost:
        raise Unreadable("its operand is unknown")
    if isinstance(x, Value) and is_number(x) and x.dtype is dtypes.bool_ and isinstance(y, bool):
        return x if y else negation(x)
    return x is y


@operator("is_not")
def is_distinct(x: Any, y: Any) -> Any:
    return negation(is_identical(x, y))


@operator("ScalarToTensor", "TupleToTensor", "ListToTensor")
def to_tensor(x: Any, dtype: DType | None = None) -> Value:
    if isinstance(dtype, Value):  # a dtype that is only known from a tensor
        raise Unreadable("its dtype is computed")
    return builder().tensor(x, dtype).playing(Role.TENSOR)


@operator("Cast")
def cast(x: Any, dtype: DType) -> Any:
    return Convert(dtype)(builder().tensor(x)).playing(Role.TENSOR)


@operator("TypeAs")
def cast_like(x: Any, other: Value) -> Any:
    return cast(x, other.dtype)


@operator("TensorToScalar")
def to_number(x: Value) -> Any:
    return Reshape()(x, ()).playing(Role.NUMBER)


@operator("ScalarCast")
def cast_number(x: Any, dtype: DType) -> Any:
    return Convert(dtype)(to_number(builder().tensor(x))).playing(Role.NUMBER)


@operator("TensorToTuple", "TensorToList")
def to_tuple(x: Value) -> Any:
    """The items of a vector: each on its own if their number is known."""
    count = x.abstract.shape.static
    return x.numbers() if count is not None and count[0] <= 64 else x.playing(Role.TUPLE)


@operator("Shape")
def shape(x: Value) -> Any:
    return to_tuple(ShapeOf()(x)) if x.abstract.rank is None else x.shape


@operator("Rank")
def rank(x: Value) -> Any:
    return length(shape(x))


@operator("Size")
def size(x: Value) -> Any:
    return SizeOf()(x).playing(Role.NUMBER)


@operator("DType")
def dtype_of(x: Value) -> DType:
    return x.dtype


@operator("DtypeToEnum")
def dtype_argument(subject: str, parameter: str, dtype: Any) -> DType | None:
    return None if dtype is None else to_dtype(dtype)


@operator("MakeTuple", "make_list", "MakeList", "RealMakeTuple")
def make_tuple(*items: Any) -> tuple[Any, ...]:
    return items


@operator("make_dict")
def make_dict(keys: tuple[Any, ...], values: tuple[Any, ...]) -> dict[Any, Any]:
    return dict(zip(keys, values, strict=True))


@operator("make_range")
def make_range(*bounds: Any) -> Any:
    return to_tuple(builder().tensor(ops.arange(*bounds)))


@operator("TupleGetItem", "list_getitem", "RealTupleGetItem", "dict_getitem")
def item(items: Any, index: Any) -> Any:
    if not isinstance(items, Value) and not isinstance(index, Value):
        return items[index]
    if isinstance(items, Value):
        if items.is_lost:
            return items
        return Gather()(items, index).playing(Role.NUMBER)
    if all(map(is_number, items)):
        return item(to_tensor(items), index)
    return Gather()(ops.stack(items), index)


@operator("SwitchLayer", "switch_layer")
def pick_function(index: Any, functions: tuple[Closure, ...]) -> Any:
    if not isinstance(index, Value):
        return functions[index]
    # Indexing checks the bounds, and counts a negative index from the end.
    position = Gather()(to_tensor(tuple(range(len(functions)))), index)
    chosen: Any = functions[-1]
    for number in reversed(range(len(functions) - 1)):
        chosen = Choice(position == number, functions[number], chosen)
    return chosen


@operator("tuple_setitem", "list_setitem")
def with_item(items: tuple[Any, ...], index: int, value: Any) -> tuple[Any, ...]:
    changed = list(items)
    changed[index] = value
    return tuple(changed)


@operator("sequence_len", "array_len")
def length(items: Any) -> Any:
    return items.shape[0] if isinstance(items, Value) else len(items)


@operator("SequenceSlice")
def part(items: Any, start: Any, stop: Any, step: Any) -> Any:
    if not any(isinstance(each, Value) for each in (items, start, stop, step)):
        return items[start:stop:step]
    stop = ENDLESS if isinstance(stop, int) and stop == dtypes.int32.limits[1] else stop
    return to_tuple(Slice()(to_tensor(items), (start,), (stop,), (0,), (step,)))


@operator("SequenceAdd")
def concatenation(first: Any, second: Any) -> Any:
    if isinstance(first, tuple) and isinstance(second, tuple):
        return _bounded(first + second)
    return to_tuple(ops.Concat()([to_tensor(first), to_tensor(second)]))


@operator("ListAppend")
def appended(items: Any, last: Any) -> Any:
    return concatenation(items, (last,))


@operator("SequenceMul")
def repetition(items: Any, count: Any) -> Any:
    if isinstance(items, tuple) and isinstance(count, int):
        return _bounded(items * min(count, MAX_TUPLE_LENGTH // max(len(items), 1) + 1))
    return to_tuple(ops.Tile()(to_tensor(items), (count,)))


def _bounded(items: tuple[Any, ...]) -> tuple[Any, ...]:
    if len(items) > MAX_TUPLE_LENGTH:
        raise Unreadable(f"a tuple has more than {MAX_TUPLE_LENGTH:,} items, which is the limit")
    return items


@operator("SequenceMax")
def largest(items: Any) -> Any:
    return to_number(ops.ReduceMax()(to_tensor(items)))


@operator("SequenceMin")
def smallest(items: Any) -> Any:
    return to_number(ops.ReduceMin()(to_tensor(items)))


@operator("shape_mul")
def product(items: Any) -> Any:
    return (
        to_number(ops.ReduceProd()(to_tensor(items, dtypes.int64 if items.dtype.is_integer else None)))
        if isinstance(items, Value)
        else reduce(python.mul, items, 1)
    )


@operator("InSequence")
def contains(value: Any, items: Any) -> Any:
    if isinstance(items, Value):
        return to_number(ops.ReduceAny()(items == value))
    return reduce(either, [each == value for each in items], False)


@operator("tuple_equal", "list_equal")
def are_equal(first: Any, second: Any) -> Any:
    first, second = (each.numbers() if isinstance(each, Value) else each for each in (first, second))
    return len(first) == len(second) and reduce(both, map(python.eq, first, second), True)


@operator("JoinedStr")
def text(*parts: Any) -> str:
    return "".join("?" if isinstance(each, Value) else str(each) for each in parts)[:300]


@operator("raise")
def raised(kind: str, *details: Any) -> Raised:
    return Raised(f"{kind}: {details[0]}".rstrip(".") if len(details) > 1 else str(kind))


@operator("Print", "TensorDump", "ScalarSummary", "TensorSummary", "HistogramSummary", "ImageSummary")
def logged(*values: Any) -> None:
    return None


@operator("Identity", "identity", "StopGradient", "Contiguous", "Clone", "TensorMove", "Copy", "mutable")
@operator("ScalarUadd", "ListToTuple", "TupleToList")
def unchanged(x: Any, *options: Any) -> Any:
    return x
