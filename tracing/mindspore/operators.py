"""The operator classes of `mindspore.ops`, and its functions that `primcheck.ops` lacks."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self

from ... import ops
from ...abstract import DType, dtypes
from ...eager import Tensor, TensorMethods
from ...eager.arguments import tensor
from ...nn.layout import interpolate, pad
from ...ops.narrowing import of_dtype, of_shape
from ...primitives import Primitive
from .tensor import call, compute, for_caller


class Operator:
    """An instance is built from attributes, and then called on tensors."""

    _build: ClassVar[Callable[..., Any]]

    def __init__(self, *args: Any, **keywords: Any) -> None:
        self.name = type(self).__name__
        self._function = call(f"ops.{self.name}", type(self)._build, *args, **keywords)

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return for_caller(compute(f"ops.{self.name}", self._function, *args, **keywords), args, keywords)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(f"'{type(self).__name__}' object has no attribute {name!r}")
        return getattr(self._function, name)

    def shard(self, *args: object, **keywords: object) -> Self:
        """Where and how often it is computed has no bearing on its result."""
        return self

    set_device = recompute = set_stage = shard


def operator_class(name: str, build: Callable[..., Any]) -> type:
    return type(name, (Operator,), {"_build": build, "__module__": __name__, "__doc__": build.__doc__})


def operator_of(primitive: Primitive) -> Operator:
    operator = object.__new__(Operator)
    operator.name, operator._function = primitive.name, primitive
    return operator


def _assign(variable: Tensor, value: Any) -> Tensor:
    if isinstance(value, TensorMethods) and value.ndim:
        value = of_shape("assign", value, variable.shape)
    return variable.copy_(value)


def _assign_add(variable: Tensor, value: Any) -> Tensor:
    return _assign(variable, variable + value)


def _assign_sub(variable: Tensor, value: Any) -> Tensor:
    return _assign(variable, variable - value)


def _depend(value: Any, expr: object) -> Any:
    return value


def _dtype(x: Tensor) -> DType:
    return x.dtype


def _scalar_to_tensor(input_x: float, dtype: DType = dtypes.float32) -> Tensor:
    return tensor(input_x, dtype)


def _tuple_to_array(input_x: Sequence[float]) -> Tensor:
    return tensor(input_x, dtypes.int32 if isinstance(input_x[0], int) else dtypes.float32)


def _arange(start: Any = 0, end: Any = None, step: Any = 1, *, dtype: DType | None = None) -> Tensor:
    """Unlike Python's `range`, it needs a step that leads towards the end."""
    bounds = (0, start, step) if end is None else (start, end, step)
    ops.range(*bounds)
    return ops.arange(*bounds, dtype=dtype)


def _full(size: Any, fill_value: Any, *, dtype: DType | None = None) -> Tensor:
    """int64 by default, whatever the value is."""
    return ops.full(size, fill_value, dtype=dtype or dtypes.int64)


def _top_k(input_x: Tensor, k: int, sorted: bool = True) -> Any:
    return ops.TopK(sorted)(input_x, k)


def _clip_by_global_norm(x: Sequence[Tensor], clip_norm: float = 1.0) -> tuple[Tensor, ...]:
    norm = ops.addn([each.square().sum() for each in x]).sqrt()
    scale = clip_norm / ops.maximum(norm, clip_norm)
    return tuple(each * scale for each in x)


def _clip_by_value(x: Any, clip_value_min: Any = None, clip_value_max: Any = None) -> Any:
    if isinstance(x, tuple | list):
        return type(x)(ops.clip_by_value(each, clip_value_min, clip_value_max) for each in x)
    return ops.clip_by_value(x, clip_value_min, clip_value_max)


def _lp_norm(axis: Any = None, p: int = 2, keep_dims: bool = False, epsilon: float = 1e-12) -> Callable[..., Any]:
    floats = dtypes.float16, dtypes.float32
    return lambda x: ops.maximum(ops.vector_norm(of_dtype("LpNorm", x, floats), p, axis, keep_dims), epsilon)


def _meshgrid(indexing: str = "xy") -> Callable[..., Any]:
    return lambda inputs: ops.meshgrid(*inputs, indexing=indexing)


def _roll(shifts: Any, dims: Any = None) -> Callable[..., Any]:
    return lambda x: ops.roll(x, shifts, dims)


def _without_attributes(function: Callable[..., Any]) -> Callable[[], Callable[..., Any]]:
    return lambda: function


def _seeded(function: Callable[..., Any]) -> Callable[..., Callable[..., Any]]:
    return lambda seed=0, seed2=0: function


class Map:
    """Calls a function on the corresponding items of sequences."""

    _is_deep = False

    def __init__(self, ops: Callable[..., Any] | None = None, reverse: bool = False) -> None:
        self._function = ops

    def __call__(self, *args: Any) -> Any:
        function, *trees = args if self._function is None else (self._function, *args)
        return self._mapped(function, trees, True)

    def _mapped(self, function: Callable[..., Any], trees: Sequence[Any], descends: bool) -> Any:
        if not descends or not isinstance(trees[0], tuple | list):
            return function(*trees)
        return tuple(self._mapped(function, items, self._is_deep) for items in zip(*trees, strict=True))


class HyperMap(Map):
    """As `Map`, at any depth."""

    _is_deep = True


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "arange": _arange,
    "assign": _assign,
    "assign_add": _assign_add,
    "assign_sub": _assign_sub,
    "clip_by_global_norm": _clip_by_global_norm,
    "clip_by_value": _clip_by_value,
    "depend": _depend,
    "dtype": _dtype,
    "full": _full,
    "interpolate": interpolate,
    "pad": pad,
    "scalar_to_tensor": _scalar_to_tensor,
    "top_k": _top_k,
    "tuple_to_array": _tuple_to_array,
    "reduce_max": ops.ReduceMax(),
    "reduce_mean": ops.ReduceMean(),
    "reduce_min": ops.ReduceMin(),
    "reduce_sum": ops.ReduceSum(),
    "tensor_add": ops.add,
    "tensor_div": ops.RealDiv(),
    "tensor_mul": ops.mul,
    "tensor_pow": ops.pow,
    "tensor_sub": ops.sub,
}
# Each takes an operator's attributes, and gives the function that it then is.
BUILDERS: dict[str, Callable[..., Any]] = {
    "Assign": _without_attributes(_assign),
    "AssignAdd": _without_attributes(_assign_add),
    "AssignSub": _without_attributes(_assign_sub),
    "DType": _without_attributes(_dtype),
    "Depend": _without_attributes(_depend),
    "FastGeLU": _without_attributes(ops.fast_gelu),
    "LpNorm": _lp_norm,
    "Meshgrid": _meshgrid,
    "Roll": _roll,
    "ScalarToTensor": _without_attributes(_scalar_to_tensor),
    "StandardNormal": _seeded(ops.standard_normal),
    "StopGradient": _without_attributes(ops.stop_gradient),
    "TupleToArray": _without_attributes(_tuple_to_array),
    "UniformReal": _seeded(ops.rand),
}
# These call a model's own functions, so their arguments stay proxies.
HIGHER_ORDER: dict[str, object] = {"HyperMap": HyperMap, "Map": Map, "partial": functools.partial}
