"""Random tensors."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from math import prod
from typing import Any

import numpy as np

from .... import ops
from ....abstract import AbstractTensor, DType, all_of, dtypes
from ....abstract.dtypes import FLOATS
from ....checks import At, CheckAndConvert, make_error
from ....ops.narrowing import of_rank
from ....primitives.core.instances import shared
from ....primitives.math.elementwise import Clip
from ....primitives.math.random import Random
from ....primitives.propagation.float_ranges import require_floats
from ...tensor import TracedTensor
from ..demands import demands
from ..kinds import default_float
from ..promotion import INEXACT, ORDERED, REALS, WHOLE, accepted, cast, number_of
from ..requiring import require
from ..strides import Layout
from ..table import ENTRIES, Entry, resolved, stands_for
from .creation import enter_factory, shape_from, shape_like
from .joining import contiguous_if

_factory = partial(stands_for, layout=Layout.CONTIGUOUS)


def _drawn(distribution: str, shape: Any, dtype: DType) -> Any:
    draws = shared(Random, distribution, (0.0, 1.0), dtype if dtype in FLOATS else dtypes.float32)(shape)
    return accepted(f"a {distribution} draw", cast(draws, dtype), INEXACT)


enter_factory("rand", partial(_drawn, "uniform"))
enter_factory("randn", partial(_drawn, "normal"))


def _integers(shape: Any, dtype: DType, low: Any, high: Any) -> Any:
    low, high = number_of(low), number_of(high)
    draws = _drawn("uniform", shape, dtypes.float64)
    require("randint", draws, "low < high", "`low` to be below `high`, not {0} and {1}", low=low, high=high)
    if dtype in WHOLE and dtype is not dtypes.int64:
        fits = f"low >= {dtype.limits[0]} and high <= {dtype.limits[1] + 1}"
        require("randint", draws, fits, f"bounds that {dtype} holds", low=low, high=high)
    offsets = cast(draws * cast(high - low, dtypes.float64), dtypes.int64)
    bounded = Clip()(offsets + low, low, high - 1)  # which tells a check the range of the draws
    return accepted("randint", cast(bounded, dtype), ORDERED)


@_factory("randint")
def randint(*args: Any, low: Any = 0, high: Any = None, size: Any = None, dtype: DType | None = None) -> Any:
    *bounds, shape = [*args, *(each for each in (high, size) if each is not None)]
    return _integers(shape_from(shape), dtype or dtypes.int64, *[low, *bounds][-2:])


@stands_for("randint_like", layout=Layout.LIKE_OPERANDS)
def randint_like(input: TracedTensor, *args: Any, low: Any = 0, high: Any = None, dtype: DType | None = None) -> Any:
    bounds = [low, *args] if high is None else [low, *args, high]
    return _integers(shape_like(input), dtype or input.dtype, *bounds[-2:])


@_factory("randperm")
def randperm(n: Any, *, dtype: DType | None = None) -> Any:
    return accepted("randperm", ops.randperm(number_of(n), dtype=dtype or dtypes.int64), REALS)


def _require_parameter(subject: str, value: Any, is_valid: Callable[[Any], Any], needs: str) -> None:
    if not is_valid(value):
        raise make_error("invalid-value", f"{subject} needs {needs}, but got {value}")


@demands
def _require_probabilities(check: CheckAndConvert, p: AbstractTensor) -> None:
    require_floats(check, p, lambda top, bottom: all_of(top >= 0, top <= bottom), "probabilities from 0 to 1")


@demands
def _require_deviations(check: CheckAndConvert, std: AbstractTensor) -> None:
    require_floats(check, std, lambda top, bottom: top >= 0, "a `std` of 0 or more")


@stands_for("torch.normal", layout=Layout.NOTED)
def normal(mean: Any = 0.0, std: Any = 1.0, size: Any = None, *, dtype: DType | None = None) -> Any:
    if type(std) is TracedTensor:
        _require_deviations("normal", std)
    else:
        _require_parameter("normal", std, lambda std: std >= 0, "a `std` of 0 or more")
    tensors = [each for each in (mean, std) if type(each) is TracedTensor]
    dtype = dtype or (tensors[0].dtype if size is None else default_float())
    centre, spread = cast(mean, dtype), cast(std, dtype)
    draws = _drawn("normal", shape_like(centre + spread) if size is None else shape_from(size), dtype)
    return contiguous_if(draws * cast(spread, draws.dtype) + cast(centre, draws.dtype), *tensors)


def _coins(input: TracedTensor, p: Any = 0.5) -> Any:
    if type(p) is TracedTensor:
        p = _require_probabilities("bernoulli", accepted("bernoulli", p, FLOATS))
    else:
        _require_parameter("bernoulli", p, lambda p: 0 <= p <= 1, "a `p` from 0 to 1")
    coins = _drawn("uniform", shape_like(input), dtypes.float32) < cast(p, dtypes.float32)
    return accepted("bernoulli", cast(coins, input.dtype), ORDERED)


def _fill(name: str) -> Callable[[Callable[..., Any]], Any]:
    """Enter a method that has only an in-place form."""

    def enter(function: Callable[..., Any]) -> Any:
        entry = Entry(name, function, Layout.UNKNOWN, name, is_in_place=True)
        ENTRIES.update(dict.fromkeys(resolved(f"Tensor.{name}"), entry))
        return function

    return enter


_fill("bernoulli_")(_coins)


@_factory("bernoulli")
def bernoulli(input: TracedTensor, p: Any = None) -> Any:
    return _coins(input, input if p is None else p)


@_fill("normal_")
def fill_normal(input: TracedTensor, mean: Any = 0.0, std: Any = 1.0) -> Any:
    _require_parameter("normal_", std, lambda std: std >= 0, "a `std` of 0 or more")
    return _drawn("normal", shape_like(input), input.dtype) * std + mean


@_fill("uniform_")
def fill_uniform(input: TracedTensor, low: Any = 0.0, to: Any = 1.0, **keywords: Any) -> Any:
    low = keywords.get("from", low)
    _require_parameter("uniform_", to, lambda to: to >= low, f"`to` to be at least {low}")
    return _drawn("uniform", shape_like(input), input.dtype) * (to - low) + low


@_fill("exponential_")
def fill_exponential(input: TracedTensor, lambd: Any = 1.0) -> Any:
    _require_parameter("exponential_", lambd, lambda rate: rate > 0, "a `lambd` above 0")
    return -ops.log1p(-fill_uniform(accepted("exponential_", input, FLOATS))) / lambd


@_fill("log_normal_")
def fill_log_normal(input: TracedTensor, mean: Any = 1.0, std: Any = 2.0) -> Any:
    _require_parameter("log_normal_", std, lambda std: std > 0, "a `std` above 0")
    return ops.exp(fill_normal(accepted("log_normal_", input, FLOATS), mean, std))


@_fill("random_")
def fill_integers(input: TracedTensor, low: Any = None, to: Any = None) -> Any:
    if low is None and to is None:  # the range is the dtype's, which a check need not be told
        count = min(input.dtype.limits[1], 1 << 62) + 1 if input.dtype in WHOLE else 256
        draws = ops.floor(_drawn("uniform", shape_like(input), dtypes.float64) * float(count))
        return accepted("random_", cast(draws, input.dtype), ORDERED)
    if to is None:
        low, to = 0, low
    return _integers(shape_like(input), input.dtype, low or 0, to)


@demands
def _require_weights(check: CheckAndConvert, weights: AbstractTensor) -> None:
    """Weights that are all positive will do. Where some may be 0, only the elements tell."""
    needs = "weights of 0 or more, and in each row one above 0"
    if weights.rank is not None and 0 in weights.shape.dims:
        return
    if (known := weights.value) is not None:
        is_valid = np.isfinite(known).all() and (known >= 0).all() and (known > 0).any(-1).all()
        check.require(bool(is_valid), "invalid-value", needs, at=[At(weights)])
    elif weights.extent is None or not check.proves(weights.extent.low.numerator > 0):
        check.skip(needs, on=[weights])


@_factory("multinomial")
def multinomial(input: TracedTensor, num_samples: Any, replacement: bool = False) -> Any:
    weights, count = accepted("multinomial", of_rank("multinomial", input, 1, 2), FLOATS), number_of(num_samples)
    require("multinomial", weights, "k >= 1", "at least one sample, not {0}", k=count)
    require(
        "multinomial", weights, "n >= 1 or rows == 0", "a class", n=weights.shape[-1], rows=prod(weights.shape[:-1])
    )
    _require_weights("multinomial", weights)
    if not replacement:
        return cast(ops.multinomial(weights, count, False), dtypes.int64)
    noise = _drawn("uniform", (*weights.shape[:-1], count, weights.shape[-1]), dtypes.float32)
    return ops.argmax(weights[..., None, :] / -ops.log(noise), -1)
