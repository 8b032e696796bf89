"""Scaled dot-product attention."""

from __future__ import annotations

from typing import Any

import torch

from .... import ops
from ....abstract import AbstractTensor, dtypes
from ....checks import AbortRule, At, CheckAndConvert
from ....ops.narrowing import no_rule
from ....primitives.core.instances import shared
from ....primitives.math.linalg import MatMul
from ....primitives.nn.attention import Attention
from ...sizes import Number
from ...tensor import TracedTensor
from .. import strides
from ..demands import demands, is_empty, is_refused
from ..strides import Layout
from ..table import stands_for


class _Fused(Attention):
    name = "scaled_dot_product_attention"

    def infer_type(self, check: CheckAndConvert, *operands: AbstractTensor | None) -> Any:
        query, key, value, mask = operands[:4]
        assert query is not None
        if mask is not None:
            check.dtype(mask, {dtypes.bool_, dtypes.float32, query.dtype})
        return (check.same_dtype((query, key, value)),) * 3


def _fused(scale: float | None, causal: bool) -> Attention:
    return _Fused(scale=scale, causal=causal)


@demands
def _operands(
    check: CheckAndConvert,
    query: AbstractTensor,
    key: AbstractTensor,
    value: AbstractTensor,
    attn_mask: AbstractTensor | None,
    *,
    grouped: bool,
) -> None:
    check.dtype(query, dtypes.FLOATS)
    check.same_dtype((query, key, value))
    if attn_mask is not None:
        check.dtype(attn_mask, {dtypes.bool_, dtypes.float32, query.dtype})
    for x in (query, key, value):
        check.min_rank(x, 2 + grouped)
    for x in (key, value) if grouped else ():
        check.divide("the number of query heads", query.shape[-3], x.shape[-3], at=[At(query, query.ndim - 3)])
    if check.failed:
        raise AbortRule


@demands
def _masked(check: CheckAndConvert, scores: AbstractTensor, attn_mask: AbstractTensor) -> None:
    check.broadcast_to(attn_mask, scores.shape)


def _needs_no_broadcast(query: Any, key: Any, value: Any, grouped: bool) -> bool:
    if not all(x.ndim == 4 for x in (query, key, value)):
        return False
    q, k, v = (x.abstract.shape.dims for x in (query, key, value))
    return bool(k[:2] == v[:2] and q[0] == k[0] and (grouped or q[1] == k[1]))


@stands_for("torch._nested_tensor_from_mask_left_aligned", layout=Layout.NONE)
def suits_nesting(input: TracedTensor, mask: TracedTensor) -> bool:
    """`nn.TransformerEncoder` asks this before its fused path. Its ordinary path asks as much of the mask."""
    return False


def _laid_out(result: Any, query: Any, key: Any, value: Any, mask: Any, is_plain: bool) -> Any:
    """The fused kernel of the CPU lays its result out like the query. The general one gives a contiguous tensor."""
    operands = [strides.laid(x) for x in (query, key, value)]
    rows_are_dense = all(x and all(case.strides and case.strides[-1] == 1 for case in x.cases) for x in operands)
    is_fused = is_plain and rows_are_dense and torch.backends.cuda.flash_sdp_enabled()
    is_fused = is_fused and (mask is None or mask.ndim in (2, 4)) and strides.dims_of(result) == strides.dims_of(query)
    strides.like(result, query)
    return result if is_fused else strides.or_contiguous(result)


@stands_for("nn.scaled_dot_product_attention", layout=Layout.NOTED)
def attend(
    query: TracedTensor,
    key: TracedTensor,
    value: TracedTensor,
    attn_mask: TracedTensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Any:
    name = _Fused.name
    if any(map(is_empty, (query, key, value))):
        raise no_rule(f"`{name}` of an empty tensor")
    if attn_mask is not None and (is_causal or attn_mask.ndim < 2):
        raise no_rule(f"`{name}` with a mask of rank 0 or 1 or beside `is_causal`, which only some kernels take")
    if not dropout_p and not isinstance(scale, Number) and _needs_no_broadcast(query, key, value, enable_gqa):
        result: Any = shared(_fused, scale, is_causal)(query, key, value, attn_mask)[0]
        return _laid_out(result, query, key, value, attn_mask, True)
    given = query, key, value, attn_mask
    query = _operands(name, query, key, value, attn_mask, enable_gqa)
    width = query.shape[-1]
    if enable_gqa:
        key, value = (x.repeat_interleave(query.shape[-3] // x.shape[-3], -3) for x in (key, value))
    scores: Any = shared(MatMul, False, True)(query, key)
    scores = scores / ops.full((), width, dtype=query.dtype).sqrt() if scale is None else scores * scale
    mask: Any = ops.ones(scores.shape[-2:], dtypes.bool_).tril() if is_causal else attn_mask
    if mask is not None and not is_refused(_masked, name, scores, mask):
        is_flags = mask.dtype is dtypes.bool_
        scores = ops.where(mask, scores, float("-inf")) if is_flags else scores + mask.astype(scores.dtype)
    shares = ops.where((scores == float("-inf")).all(-1, True), 0.0, scores.softmax(-1))
    result = MatMul()(ops.dropout(shares, dropout_p), value)
    return strides.contiguous(result) if dropout_p or result.ndim != 4 else _laid_out(result, *given, False)
