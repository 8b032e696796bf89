"""Losses that compare elements, and the distances that some of them rest on."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from .... import ops
from ....abstract import AbstractTensor, dtypes
from ....checks import AbortRule, CheckAndConvert, make_error
from ....eager.rearranging import axis_in
from ....ops.narrowing import no_rule, of_rank
from ....primitives.nn.activation import Softplus
from ....primitives.propagation.float_ranges import require_shares
from ..demands import demands, only_floats
from ..promotion import accepted, cast, promoted
from ..strides import Layout
from ..table import stands_for

REDUCTIONS = ("none", "mean", "sum")  # in the order of PyTorch's codes for them
_loss = partial(stands_for, layout=Layout.PLAIN)


def reduced(loss: Any, reduction: int | str) -> Any:
    how = REDUCTIONS[reduction] if isinstance(reduction, int) else reduction
    if how not in REDUCTIONS:
        raise make_error("invalid-attribute", f"a loss needs `reduction` to be none, mean or sum, but got {how!r}")
    return loss if how == "none" else loss.mean() if how == "mean" else loss.sum()


def _floats(subject: str, *tensors: Any) -> list[Any]:
    only_floats(subject, *tensors)
    return promoted(subject, *tensors, allowed=dtypes.FLOATS)


def _huber(gap: Any, delta: float) -> Any:
    return ops.where(gap < delta, gap * gap / 2, (gap - delta / 2) * delta)


def _by_gap(name: str, loss: Callable[..., Any], input: Any, target: Any, reduction: int = 1, *options: float) -> Any:
    if options and options[0] <= 0:
        raise make_error("invalid-attribute", f"{name} needs a positive threshold, but got {options[0]}")
    x, y = _floats(name, input, target)
    result = reduced(loss(abs(x - y), *options), reduction)
    return cast(result, accepted(name, input, dtypes.FLOATS).dtype) if name == "huber_loss" else result


_BY_GAP: dict[str, Callable[..., Any]] = {
    "l1_loss": lambda gap: gap,
    "mse_loss": lambda gap: gap * gap,
    "huber_loss": _huber,
    "smooth_l1_loss": lambda gap, beta: _huber(gap, beta) / beta,
}
for _name, _formula in _BY_GAP.items():
    _loss(f"nn.{_name}")(partial(_by_gap, _name, _formula))


@demands
def _weighed(
    check: CheckAndConvert, input: AbstractTensor, weight: AbstractTensor | None, pos_weight: AbstractTensor | None
) -> None:
    for factor in (weight, pos_weight):
        if factor is not None:
            check.broadcast_to(factor, input.shape)
    if check.failed:
        raise AbortRule


@demands
def _shares(check: CheckAndConvert, input: AbstractTensor, target: AbstractTensor) -> None:
    check.dtype(input, dtypes.FLOATS)
    check.same_dtype((input, target))
    if check.failed:
        raise AbortRule
    require_shares(check, input, "probabilities in [0, 1]")
    require_shares(check, target, "targets in [0, 1]")


def _times(loss: Any, factor: Any) -> Any:
    return loss if factor is None else loss * factor.astype(loss.dtype)


@_loss("nn.binary_cross_entropy")
def binary_cross_entropy(input: Any, target: Any, weight: Any, reduction: int) -> Any:
    """The Python function has compared the shapes."""
    x: Any = _weighed("binary_cross_entropy", _shares("binary_cross_entropy", input, target), weight, None)
    hit, miss = (ops.maximum(ops.log(each), -100.0) for each in (x, 1 - x))
    return reduced(_times((target - 1) * miss - target * hit, weight), reduction)


@_loss("torch.binary_cross_entropy_with_logits")
def binary_cross_entropy_with_logits(input: Any, target: Any, weight: Any, pos_weight: Any, reduction: int) -> Any:
    """It is computed in place of the target, whose dtype the result has."""
    name = "binary_cross_entropy_with_logits"
    y = accepted(name, target, dtypes.FLOATS)
    x: Any = _weighed(name, accepted(name, input, dtypes.FLOATS), weight, pos_weight)
    x = cast(x, y.dtype)
    return reduced(_times((1 - y) * Softplus()(x) + _times(y * Softplus()(-x), pos_weight), weight), reduction)


@_loss("torch.kl_div")
def kl_div(input: Any, target: Any, reduction: int = 1, *, log_target: bool = False) -> Any:
    x, y = promoted("kl_div", *(accepted("kl_div", each, dtypes.FLOATS) for each in (input, target)))
    return reduced(y.exp() * (y - x) if log_target else ops.where(y == 0, y, y * y.log()) - y * x, reduction)


@_loss("torch.poisson_nll_loss")
def poisson_nll_loss(input: Any, target: Any, log_input: bool, full: bool, eps: float, reduction: int) -> Any:
    only_floats("poisson_nll_loss", input)
    x, y = _floats("poisson_nll_loss", input, target)
    loss = x.exp() - y * x if log_input else x - y * (x + eps).log()
    if full:
        loss = loss + ops.where(y > 1, y * y.log() - y + (y * (2 * math.pi)).log() / 2, 0.0)
    return reduced(loss, reduction)


@_loss("nn.soft_margin_loss")
def soft_margin_loss(input: Any, target: Any, reduction: int = 1) -> Any:
    only_floats("soft_margin_loss", input)
    x: Any = _weighed("soft_margin_loss", input, target, None)
    return reduced(Softplus()(_times(-x, target)), reduction)


@_loss("torch.margin_ranking_loss")
def margin_ranking_loss(input1: Any, input2: Any, target: Any, margin: float = 0.0, reduction: int = 1) -> Any:
    first, second, sign = _floats("margin_ranking_loss", input1, input2, target)
    return reduced(ops.relu((second - first) * sign + margin), reduction)


@_loss("torch.hinge_embedding_loss")
def hinge_embedding_loss(input: Any, target: Any, margin: float = 1.0, reduction: int = 1) -> Any:
    only_floats("hinge_embedding_loss", input)
    apart = ops.where(target != 1, ops.relu(margin - input), 0.0)
    return reduced(apart + ops.where(target != -1, input, 0.0), reduction)


@_loss("torch.cosine_similarity")
def cosine_similarity(x1: Any, x2: Any, dim: int = 1, eps: float = 1e-8) -> Any:
    a, b = promoted("cosine_similarity", x1, x2, allowed=dtypes.FLOATS)
    products = a * b
    if not products.ndim:
        raise no_rule("`cosine_similarity` of two numbers")
    axis = axis_in(dim, products.ndim)
    first, second = (ops.maximum(ops.vector_norm(each.broadcast_to(products.shape), 2, axis), eps) for each in (a, b))
    return products.sum(axis) / first / second


@_loss("torch.pairwise_distance")
def pairwise_distance(x1: Any, x2: Any, p: float = 2.0, eps: float = 1e-6, keepdim: bool = False) -> Any:
    a, b = _floats("pairwise_distance", x1, x2)
    gaps = a - b + eps
    return ops.vector_norm(gaps, p, -1, keepdim) if gaps.ndim else abs(gaps)


@_loss("torch.cosine_embedding_loss")
def cosine_embedding_loss(input1: Any, input2: Any, target: Any, margin: float = 0.0, reduction: int = 1) -> Any:
    name = "cosine_embedding_loss"
    rank = of_rank(name, target, 0, 1).ndim + 1
    first, second = _floats(name, of_rank(name, input1, rank), of_rank(name, input2, rank))
    cosine = cosine_similarity(first, second, -1)
    loss = ops.where(target == 1, 1 - cosine, 0.0) + ops.where(target == -1, ops.relu(cosine - margin), 0.0)
    return reduced(loss, reduction)


@_loss("torch.triplet_margin_loss")
def triplet_margin_loss(
    anchor: Any, positive: Any, negative: Any, margin: float, p: float, eps: float, swap: bool, reduction: int
) -> Any:
    positive, negative = (of_rank("triplet_margin_loss", each, anchor.ndim) for each in (positive, negative))
    near, far = (pairwise_distance(anchor, each, p, eps) for each in (positive, negative))
    if swap:
        far = ops.minimum(far, pairwise_distance(positive, negative, p, eps))
    return reduced(ops.relu(near - far + margin), reduction)
