"""Ordering elements, searching among them, and counting them."""

from __future__ import annotations

from functools import partial
from typing import Any

from .... import ops
from ....abstract import dtypes
from ....checks import make_error
from ....eager import functions
from ....eager.rearranging import axis_in
from ....ops.narrowing import no_rule, of_rank, of_shape
from ....primitives.array.sorting import Unique
from ....primitives.core.instances import shared
from ....primitives.math.elementwise import Clip
from ...sizes import extreme
from ...tensor import TracedTensor
from ..promotion import INTEGERS, ORDERED, REALS, accepted, cast, number_of, promoted
from ..requiring import require
from ..strides import Layout
from ..table import stands_for
from .joining import cat, contiguous_if, require_counts
from .reductions import require_elements, with_an_axis

_contiguous = partial(stands_for, layout=Layout.CONTIGUOUS)


@_contiguous("topk")
def topk(input: Any, k: Any, dim: int = -1, largest: bool = True, sorted: bool = True) -> Any:
    x, count = accepted("topk", input, REALS), number_of(k)
    if x.abstract.rank == 0:
        require("topk", x, "k >= 0 and k <= 1", "a `k` of 0 or 1 for a tensor of rank 0", k=count)
        count = 1
    return with_an_axis(lambda x: functions.ranked(x, count, dim, bool(largest), dtypes.int64), x)


@stands_for("sort", layout=Layout.LIKE_OPERANDS)
def sort(input: Any, dim: int = -1, descending: bool = False, *, stable: bool | None = None) -> Any:
    x = accepted("sort", input, ORDERED)
    return with_an_axis(lambda x: functions.ranked(x, None, dim, bool(descending), dtypes.int64), x)


stands_for("argsort", layout=Layout.LIKE_OPERANDS)(lambda *args, **keywords: sort(*args, **keywords)[1])
stands_for("msort", layout=Layout.LIKE_OPERANDS)(lambda input: sort(input, 0)[0])


@_contiguous("kthvalue")
def kthvalue(input: Any, k: Any, dim: int = -1, keepdim: bool = False) -> Any:
    def pick(x: Any) -> Any:
        needs = "a `k` from 1 to {1}, not {0}"
        require("kthvalue", x, "k >= 1 and k <= n", needs, k=place, n=x.shape[axis_in(dim, x.ndim)])
        return tuple(each.gather((place - 1,) if keepdim else place - 1, dim) for each in sort(x, dim))

    place = number_of(k)
    return with_an_axis(pick, accepted("kthvalue", input, REALS))


@_contiguous("median")
def median(input: Any, dim: int | None = None, keepdim: bool = False) -> Any:
    x = accepted("median", input, REALS)
    if dim is not None:
        require_elements("median", x, dim)
        return with_an_axis(lambda x: ops.median(x, dim, keepdim), x)
    # The median of no elements is NaN.
    ordered = ops.cat([sort(x.reshape(x.size))[0], cast(float("nan"), x.dtype).reshape(1)])
    return ordered.gather(extreme(max, x.size - 1, 0) // 2, 0)


def _running_extreme(how: str, input: Any, dim: int) -> Any:
    x = accepted(f"cum{how}", input, ORDERED)
    wide = cast(x, dtypes.uint8) if x.dtype is dtypes.bool_ else x
    values, positions = with_an_axis(lambda x: getattr(ops, f"cum{how}")(x, dim), wide)
    return cast(values, x.dtype), cast(positions, dtypes.int64)


_contiguous("cummax")(partial(_running_extreme, "max"))
_contiguous("cummin")(partial(_running_extreme, "min"))


@stands_for("diff", layout=Layout.NOTED)
def diff(input: Any, n: int = 1, dim: int = -1, prepend: Any = None, append: Any = None) -> Any:
    if n < 0:
        raise make_error("invalid-attribute", f"diff needs an `n` of 0 or more, but got {n}")
    parts: list[Any] = [of_rank("diff", each, input.ndim) for each in (prepend, input, append) if each is not None]
    return contiguous_if(ops.diff(cat(parts, dim) if n else input, n, dim), *parts)  # type: ignore[arg-type]


@_contiguous("unique")
def unique(
    input: Any, sorted: bool = True, return_inverse: bool = False, return_counts: bool = False, dim: int | None = None
) -> Any:
    if dim is not None and input.size == 0:
        raise no_rule("`unique` along an axis of an empty tensor")
    values, _, inverse, counts = shared(Unique, dim)(accepted("unique", input, ORDERED))
    extras = [inverse.reshape(input.shape) if dim is None else inverse] if return_inverse else []
    if return_counts:
        extras.append(counts)
    return (values, *extras) if extras else values


@_contiguous("unique_consecutive")
def unique_consecutive(
    input: Any, return_inverse: bool = False, return_counts: bool = False, dim: int | None = None
) -> Any:
    if dim is not None and (input.ndim != 1 or axis_in(dim, 1)):
        raise no_rule("`unique_consecutive` of slices")
    x = accepted("unique_consecutive", input, ORDERED).reshape(input.size)
    positions = ops.arange(x.size)
    is_first = (x != x.gather(ops.maximum(positions - 1, 0), 0)) | (positions == 0)
    runs = ops.cumsum(cast(is_first, dtypes.int64), 0) - 1
    _, starts, _, counts = shared(Unique)(runs)
    extras = [
        each for each, is_wanted in ((runs.reshape(input.shape), return_inverse), (counts, return_counts)) if is_wanted
    ]
    values = x.gather(Clip()(starts, 0, x.size - 1), 0)
    return (values, *extras) if extras else values


@_contiguous("mode")
def mode(input: Any, dim: int = -1, keepdim: bool = False) -> Any:
    """The least of the most frequent elements, and its last position."""

    def pick(x: Any) -> Any:
        values, positions = sort(x.movedim(dim, -1))
        counts = (values[..., None] == values[..., None, :]).sum(-1)
        last = ops.argmax(counts, -1, True) + ops.amax(counts, -1, True) - 1
        place = Clip()(last, 0, counts.shape[-1] - 1)
        found = [ops.gather_elements(each, -1, place).movedim(-1, dim) for each in (values, positions)]
        return tuple(found if keepdim else (each.squeeze(dim) for each in found))

    require_elements("mode", input, dim)
    return with_an_axis(pick, accepted("mode", input, ORDERED))


@stands_for("quantile")
def quantile(
    input: Any, q: Any, dim: int | None = None, keepdim: bool = False, *, interpolation: str = "linear"
) -> Any:
    if type(q) is TracedTensor or interpolation != "linear":
        raise no_rule("`quantile` with a tensor for `q`, or another interpolation than the linear one")
    if not 0 <= q <= 1:
        raise make_error("invalid-value", f"quantile needs a `q` from 0 to 1, but got {q}")
    require_elements("quantile", input, None)
    x = accepted("quantile", input, frozenset({dtypes.float32, dtypes.float64}))
    axis = 0 if dim is None else axis_in(dim, x.ndim or 1)
    ordered = sort(x.reshape(x.size) if dim is None or not x.ndim else x, axis)[0]
    last = ordered.shape[axis] - 1
    place = cast(last, dtypes.float64) * cast(q, dtypes.float64)
    below, above = (Clip()(cast(rounded(place), dtypes.int64), 0, last) for rounded in (ops.floor, ops.ceil))
    result = ops.lerp(ordered.gather(below, axis), ordered.gather(above, axis), cast(ops.frac(place), x.dtype))
    kept = [1 if dim is None or each == axis else size for each, size in enumerate(x.shape)]
    return result.reshape(kept) if keepdim else result


@_contiguous("bincount")
def bincount(input: Any, weights: Any = None, minlength: Any = 0) -> Any:
    x, least = of_rank("bincount", input, 1), number_of(minlength)
    if x.dtype not in INTEGERS and x.shape[0] == 0:
        raise no_rule(f"`bincount` of an empty tensor of {x.dtype}")
    x = cast(accepted("bincount", x, INTEGERS), dtypes.int64)
    require("bincount", x, "n >= 0", "a `minlength` of 0 or more", n=least)
    require_counts("bincount", x)
    length = ops.amax(ops.cat([x + 1, cast(least, dtypes.int64).reshape(1)]))
    hits = ops.arange(length)[:, None] == x
    if weights is None:
        return hits.sum(-1)
    if x.shape[0] == 0:
        raise no_rule("`bincount` with weights of an empty tensor")
    dtype = dtypes.float32 if weights.dtype is dtypes.float32 else dtypes.float64
    return cast(hits, dtype) @ cast(of_shape("bincount", weights, x.shape), dtype)


@_contiguous("searchsorted")
def searchsorted(
    sorted_sequence: Any, input: Any, *, out_int32: bool = False, right: bool = False, side: str | None = None
) -> Any:
    if side not in (None, "left", "right") or (side == "left" and right):
        raise make_error("invalid-attribute", f"searchsorted cannot take side={side!r} with right={right}")
    rows, sought = promoted("searchsorted", sorted_sequence, input, allowed=REALS)
    return ops.searchsorted(rows, sought, out_int32=out_int32, right=right or side == "right")


@_contiguous("bucketize")
def bucketize(input: Any, boundaries: TracedTensor, *, out_int32: bool = False, right: bool = False) -> Any:
    return searchsorted(of_rank("bucketize", boundaries, 1), input, out_int32=out_int32, right=right)
