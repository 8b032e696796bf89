"""The methods in which MindSpore's tensors differ from primcheck's. Here they take and give primcheck's.

Many have two overloads, one with NumPy's arguments and one with PyTorch's, and the results may differ too.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ... import mint, ops
from ...abstract import DType, dtypes
from ...abstract.dtypes import DTypeLike
from ...checks import make_error
from ...eager import Tensor, TensorMethods, functions
from ...eager.arguments import tensor
from ...eager.functions import Axes
from ...ops.narrowing import no_rule

# These are the functions of the same names, with the tensor first.
_AS_IN_OPS = """
    acos acosh addcdiv addcmul addmm amax amin aminmax asin asinh atan atan2 atanh baddbmm bitwise_and bitwise_or
    bitwise_xor bmm cosh count_nonzero cross cummax cummin cumprod det diag diagonal diff equal erfc expm1 fliplr flipud
    floor_divide fmod frac gather_elements gather_nd greater greater_equal hardshrink hypot index_fill inner isclose
    isinf lerp less less_equal log10 log2 logaddexp logcumsumexp logical_xor logit logsumexp masked_fill
    masked_select mm moveaxis multiply nan_to_num narrow negative not_equal outer remainder reverse rot90 scatter sinh
    subtract swapdims tan tensor_split true_divide trunc xlogy
"""
METHODS: dict[str, Callable[..., Any]] = {name: getattr(ops, name) for name in _AS_IN_OPS.split()}
METHODS |= {"add": mint.add, "sub": mint.sub, "div": ops.div, "divide": ops.div, "matmul": ops.matmul}
METHODS |= {"pow": mint.pow}
METHODS |= {"t": mint.t, "nonzero": mint.nonzero, "clone": mint.clone, "allclose": mint.allclose}
METHODS |= {"absolute": ops.abs, "ndimension": ops.rank, "nelement": ops.size}

# The keywords that primcheck's methods take, and MindSpore's do not.
REFUSED_KEYWORDS = dict.fromkeys(("all", "any", "mean", "prod"), "keepdims") | {"softmax": "dim", "squeeze": "dim"}


def _plus(x: Tensor, other: Any) -> Tensor:
    other = tensor(other) if isinstance(other, list) else other
    return mint.add(x, other) if x.dtype is dtypes.bool_ else x + other


OPERATORS: dict[str, Callable[..., Any]] = {
    "__add__": _plus,
    "__matmul__": ops.matmul,
    "__rmatmul__": lambda x, other: ops.matmul(other, x),
}


def _method(function: Callable[..., Any]) -> Callable[..., Any]:
    METHODS[function.__name__.removeprefix("_")] = function
    return function


def _extreme(how: str) -> Callable[..., Any]:
    def extreme(x: Tensor, *args: Any, **keywords: Any) -> Any:
        """One axis, given by position or as `dim`, also gives the positions."""
        is_numpys = keywords.keys() - {"dim", "keepdim"} or (args and not isinstance(args[0], int))
        return (as_in_numpy if is_numpys else getattr(mint, how))(x, *args, **keywords)

    def as_in_numpy(x: Tensor, axis: Any = None, keepdims: bool = False, *, return_indices: bool = False) -> Any:
        if axis is None:
            return getattr(x, how)()
        if return_indices:
            return getattr(ops, how)(x, axis, keepdims)
        return getattr(x, how)(axis, keepdims)

    return extreme


def _spread(how: str) -> Callable[..., Any]:
    def spread(x: Tensor, *args: Any, **keywords: Any) -> Any:
        """NumPy's arguments divide by the count, and PyTorch's by one less."""
        is_numpys = not keywords.keys() & {"dim", "correction", "keepdim"}
        return (as_in_numpy if is_numpys else getattr(mint, how))(x, *args, **keywords)

    def as_in_numpy(x: Tensor, axis: Axes = None, ddof: int = 0, keepdims: bool = False) -> Any:
        return getattr(x, how)(axis, ddof=ddof, keepdims=keepdims)

    return spread


METHODS |= {"max": _extreme("max"), "min": _extreme("min"), "var": _spread("var"), "std": _spread("std")}


@_method
def _sum(x: Tensor, axis: Axes = None, second: Any = None, keepdims: bool = False, **keywords: Any) -> Tensor:
    """The second argument is `keepdim` or `dtype`."""
    if "dim" in keywords and keepdims:
        raise make_error("arity", "sum takes `keepdims` with `axis`, or `keepdim` with `dim`")
    if second is not None:
        keywords["keepdim" if isinstance(second, bool) else "dtype"] = second
    return x.sum(axis, keepdims=keepdims, **keywords)


@_method
def _mean(x: Tensor, *args: Any, **keywords: Any) -> Any:
    """That of integers keeps their dtype."""
    x = functions.converted(x, keywords.pop("dtype", None))
    return functions.converted(x.mean(*args, **keywords), x.dtype if x.dtype.is_integer else None)


@_method
def _softmax(x: Tensor, axis: int, dtype: DTypeLike | None = None) -> Tensor:
    return ops.softmax(x, axis, dtype=dtype)


@_method
def _flip(x: Tensor, dims: Any) -> Tensor:
    if not isinstance(dims, tuple | list):
        raise make_error("argument-kind", f"flip needs a tuple or a list of axes, but got {dims!r}")
    return x.flip(dims)


@_method
def _index_select(x: Tensor, axis: int | None = None, index: Any = None, *, dim: int | None = None) -> Tensor:
    along: Any = dim if axis is None else axis
    return x.index_select(along, index)


@_method
def _take(x: Tensor, indices: Tensor, axis: int | None = None) -> Tensor:
    return mint.take(x, indices) if axis is None else ops.gather(x, indices, axis)


@_method
def _argmin(x: Tensor, *args: Any, **keywords: Any) -> Tensor:
    return x.argmin(*args, **keywords).int()


@_method
def _cumsum(x: Tensor, axis: int | None = None, dtype: DTypeLike | None = None, *, dim: int | None = None) -> Any:
    return functions.converted(x, dtype).cumsum(axis, dim=dim)


@_method
def _norm(x: Tensor, *args: Any, **keywords: Any) -> Tensor:
    return ops.norm(x, *args, **keywords)


@_method
def _transpose(x: Tensor, *axes: Any, **keywords: int) -> Tensor:
    """Two ints are the axes to exchange."""
    if keywords or (len(axes) == 2 and all(isinstance(axis, int) for axis in axes)):
        return _exchanged(x, *axes, **keywords)
    return x.transpose(*axes)


def _exchanged(x: Tensor, dim0: int, dim1: int) -> Tensor:
    return x.swapaxes(dim0, dim1)


@_method
def _view(x: Tensor, *shape: Any) -> Tensor:
    if shape and isinstance(shape[0], DType):
        raise no_rule("`Tensor.view` as another dtype")
    return x.reshape(*shape)


@_method
def _flatten(x: Tensor, *args: Any, **keywords: Any) -> Tensor:
    order = keywords.pop("order", "C")
    if args and isinstance(args[0], str):
        order, args = args[0], args[1:]
    if order != "C":
        raise no_rule(f"`Tensor.flatten` in the order {order!r}")
    return x.flatten(*args, **keywords)


@_method
def _gather(x: Tensor, *args: Any, **keywords: Any) -> Any:
    """An axis first picks elements, and indices first pick slices."""
    picks_elements = "dim" in keywords or (args and isinstance(args[0], int))
    gather: Callable[..., Any] = mint.gather if picks_elements else ops.gather
    return gather(x, *args, **keywords)


@_method
def _repeat(x: Tensor, *repeats: Any) -> Tensor:
    """As `tile`, but with a count for each axis."""
    counts = tuple(repeats[0]) if len(repeats) == 1 and isinstance(repeats[0], tuple | list) else repeats
    if len(counts) < x.ndim:
        raise make_error("rank-mismatch", f"repeat needs a count for each of {x.ndim} axes, but got {len(counts)}")
    return x.tile(counts)


@_method
def _astype(x: Tensor, dtype: Any, copy: bool = True) -> Tensor:
    return x.astype({float: dtypes.float64, int: dtypes.int64}.get(dtype, dtype))


@_method
def _type(x: Tensor, dtype: DTypeLike) -> Tensor:
    return x.astype(dtype)


@_method
def _to(x: Tensor, dtype: Any) -> Tensor:
    if isinstance(dtype, str):
        raise no_rule("`Tensor.to` with a device")
    return x.astype(dtype.dtype if isinstance(dtype, TensorMethods) else dtype)


@_method
def _short(x: Tensor) -> Tensor:
    return x.astype(dtypes.int16)


@_method
def _bfloat16(x: Tensor) -> Tensor:
    return x.astype(dtypes.bfloat16)


@_method
def _is_floating_point(x: Tensor) -> bool:
    return x.dtype.is_float


@_method
def _new_full(x: Tensor, size: Any, fill_value: Any, *, dtype: DTypeLike | None = None) -> Tensor:
    return ops.full(size, fill_value, dtype=dtype or x.dtype)
