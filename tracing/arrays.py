"""What a NumPy function gives in a trace, and how NumPy's calls get to the table in `numpy/`."""

from __future__ import annotations

import inspect
import operator
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import FrameType
from typing import Any

import numpy as np

from ..checks import CheckError
from ..eager import TensorMethods
from ..graph.pytree import map_leaves
from .bytecode import is_at_operator
from .source import asking_module, is_library
from .stopping import undecided

_ENTRIES: dict[object, tuple[Callable[..., Any], Callable[[Any], Any] | None]] = {}
# The ufunc behind each operator. A comparison is answered from the right by its mirror image.
_OPERATORS = {
    "add": np.add, "sub": np.subtract, "mul": np.multiply, "truediv": np.true_divide, "floordiv": np.floor_divide,
    "mod": np.remainder, "pow": np.power, "matmul": np.matmul, "and": np.bitwise_and, "or": np.bitwise_or,
    "xor": np.bitwise_xor, "lshift": np.left_shift, "rshift": np.right_shift,
}  # fmt: skip
_MIRRORED = {
    "gt": np.less, "ge": np.less_equal, "lt": np.greater, "le": np.greater_equal, "eq": np.equal, "ne": np.not_equal,
}  # fmt: skip
_REFLECTIONS = {function: f"__r{name}__" for name, function in _OPERATORS.items()} | {
    function: f"__{name}__" for name, function in _MIRRORED.items()
}
_METHODS = frozenset(
    {"sum", "prod", "mean", "var", "std", "max", "min", "all", "any", "argmax", "argmin", "cumsum", "argsort"}
    | {"squeeze", "swapaxes", "ravel", "repeat", "take", "clip", "round", "dot", "copy"}
)


def handles(*functions: object) -> Callable[..., Any]:
    """Enter the decorated function in the table. `first` converts its first argument."""

    def enter(entry: Callable[..., Any], first: Callable[[Any], Any] | None = None) -> Callable[..., Any]:
        _ENTRIES.update(dict.fromkeys(functions, (entry, first)))
        return entry

    return enter


def unsupported(what: str) -> CheckError:
    return undecided(f"there is no rule for {what} on a traced tensor", "compute it with `primcheck.ops`")


def call_ufunc(
    owner: Any, caller: FrameType, function: np.ufunc, method: str, args: Sequence[Any], options: Any
) -> Any:
    """NumPy also sends `array + x` this way. That is for `x` to answer by its own rules, as an eager `x` does."""
    if is_at_operator(caller) and function in _REFLECTIONS and args[-1] is owner:
        result = getattr(owner, _REFLECTIONS[function])(args[0])
        if result is not NotImplemented:
            return result
    return _ENTRIES[np.ufunc][0](function, method, *args, **options)


def call_function(function: Callable[..., Any], args: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
    name = f"`{function.__module__}.{function.__name__}`"
    if function not in _ENTRIES:
        raise unsupported(name)
    entry, first = _ENTRIES[function]
    try:
        bound = inspect.signature(entry).bind(*args, **keywords)
    except TypeError:
        raise unsupported(f"this form of {name}") from None
    head, *rest = bound.args
    result = entry(first(head) if first else head, *rest, **bound.kwargs)
    return map_leaves(lambda _, leaf: TracedArray(leaf) if isinstance(leaf, TensorMethods) else leaf, result, "")


def _of_tensor(function: Callable[..., Any]) -> Any:
    return lambda self: function(self.tensor)


class TracedArray(np.lib.mixins.NDArrayOperatorsMixin):
    """Stands for a NumPy array. Primitives take it as they take an array."""

    __slots__ = ("tensor",)

    def __init__(self, tensor: Any) -> None:
        self.tensor = tensor

    shape, ndim, size = (property(operator.attrgetter(f"tensor.{name}")) for name in ("shape", "ndim", "size"))
    __len__, __bool__, __index__ = _of_tensor(len), _of_tensor(bool), _of_tensor(operator.index)
    __int__, __float__ = _of_tensor(int), _of_tensor(float)
    item, tolist = _of_tensor(operator.methodcaller("item")), _of_tensor(operator.methodcaller("tolist"))

    @property
    def dtype(self) -> np.dtype[Any]:
        dtype: np.dtype[Any] = self.tensor.dtype.numpy
        return dtype

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        """For `isinstance` in the traced code, as with a traced tensor."""
        if is_library(asking_module(sys._getframe(1))):
            return type(self)
        return np.ndarray if self.ndim else self.dtype.type

    @property
    def T(self) -> TracedArray:  # noqa: N802
        return TracedArray(self.tensor.T)

    def astype(self, dtype: Any) -> TracedArray:
        return TracedArray(self.tensor.astype(np.dtype(dtype)).copy())

    def reshape(self, *shape: Any) -> TracedArray:
        return TracedArray(self.tensor.reshape(*shape))

    def transpose(self, *axes: Any) -> TracedArray:
        return TracedArray(self.tensor.transpose(*axes))

    def flatten(self) -> TracedArray:
        return TracedArray(self.tensor.copy().ravel())

    def __getitem__(self, key: Any) -> TracedArray:
        return TracedArray(self.tensor[_tensors_in(key)])

    def __setitem__(self, key: Any, value: Any) -> None:
        self.tensor[_tensors_in(key)] = _tensors_in(value)

    def __iter__(self) -> Iterator[TracedArray]:
        return map(TracedArray, self.tensor)

    def __getattr__(self, name: str) -> Any:
        if name in _METHODS:
            return lambda *args, **keywords: call_function(getattr(np, name), (self, *args), keywords)
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(f"an array has no attribute {name!r}")
        raise unsupported(f"`ndarray.{name}`")

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self.tensor, dtype)

    def __array_ufunc__(self, function: np.ufunc, method: str, *args: Any, **options: Any) -> Any:
        by_operator = sys._getframe(1).f_globals is vars(np.lib.mixins)
        if by_operator and isinstance(args[-1], TensorMethods) and function in _REFLECTIONS:
            return getattr(args[-1], _REFLECTIONS[function])(self)
        target = options.pop("out", (None,))[0]
        result = _ENTRIES[np.ufunc][0](function, method, *args, **options)
        if target is None or (by_operator and not (isinstance(target, TracedArray) and target.ndim)):
            return result
        if not isinstance(target, TracedArray) or not np.can_cast(result.dtype, target.dtype, "same_kind"):
            raise unsupported(f"this `out` of `numpy.{function.__name__}`")
        target.tensor.copy_(result.tensor)
        return target

    def __array_function__(self, function: Any, types: Any, args: Any, keywords: Any) -> Any:
        return call_function(function, args, keywords)

    def __repr__(self) -> str:
        return f"TracedArray({self.tensor.abstract})"


def _tensors_in(key: Any) -> Any:
    return map_leaves(lambda _, leaf: leaf.tensor if isinstance(leaf, TracedArray) else leaf, key, "")
