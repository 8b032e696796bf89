"""Kernels for attention, rotary embeddings and caches."""

from __future__ import annotations

import numpy as np

from ...primitives.nn.attention import Attention, RotaryEmbedding, TensorScatter
from ..index_bounds import require_between
from ..precision import widened
from ..registry import kernel


def by_head(x: np.ndarray, heads: int | None) -> np.ndarray:
    """A view of `x` as [batch, heads, length, width]."""
    if x.ndim == 4 or heads is None:
        return x
    return x.reshape(*x.shape[:2], heads, x.shape[2] // heads).swapaxes(1, 2)


def joined_heads(x: np.ndarray) -> np.ndarray:
    """[batch, heads, length, width] as [batch, length, heads * width]."""
    batch, heads, length, width = x.shape
    return x.swapaxes(1, 2).reshape(batch, length, heads * width)


def product_by_group(a: np.ndarray, shared: np.ndarray) -> np.ndarray:
    """`a @ shared` for each head, where adjacent heads of `a` use one of `shared`, which is not copied."""
    batch, heads, length, width = a.shape
    groups = shared.shape[1]
    stacked = widened(a).reshape(batch, groups, heads // groups * length, width)
    product: np.ndarray = stacked @ widened(shared)
    return product.reshape(batch, heads, length, shared.shape[3])


def scaled_scores(query: np.ndarray, key: np.ndarray, scale: float | None) -> np.ndarray:
    factor = max(query.shape[3], 1) ** -0.5 if scale is None else scale
    return product_by_group(widened(query) * factor, key.swapaxes(2, 3))


@kernel(Attention)
def attention(
    op: Attention,
    query: np.ndarray,
    key: np.ndarray,
    value: np.ndarray,
    mask: np.ndarray | None,
    past_key: np.ndarray | None,
    past_value: np.ndarray | None,
    key_lengths: np.ndarray | None,
) -> tuple[np.ndarray, ...]:
    queries, keys, values = (
        by_head(query, op.q_num_heads),
        by_head(key, op.kv_num_heads),
        by_head(value, op.kv_num_heads),
    )
    if past_key is not None and past_value is not None:
        keys, values = np.concatenate((past_key, keys), 2), np.concatenate((past_value, values), 2)
    if key_lengths is not None:
        require_between(op, "key_lengths", key_lengths, 0, keys.shape[2], "invalid-value")
    shown: list[np.ndarray] = []

    def reach(stage: str) -> None:
        if op.scores == stage:
            shown.append(scores.astype(query.dtype))

    scores = scaled_scores(queries, keys, op.scale)
    reach("product")
    if op.softcap > 0:
        scores = op.softcap * np.tanh(scores / op.softcap)
    reach("capped")
    if mask is not None:
        _apply_mask(op, scores, mask)
    _hide_by_position(op, scores, None if past_key is None else past_key.shape[2], key_lengths)
    reach("masked")
    scores = _probabilities(scores if op.softmax_dtype is None else widened(scores.astype(op.softmax_dtype.numpy)))
    reach("probabilities")
    output = product_by_group(scores, values).astype(query.dtype, copy=False)
    return joined_heads(output) if query.ndim == 3 else output, keys, values, *shown


def _apply_mask(op: Attention, scores: np.ndarray, mask: np.ndarray) -> None:
    if op.short_mask and mask.ndim:
        scores[..., mask.shape[-1] :] = -np.inf
        scores = scores[..., : mask.shape[-1]]
    if mask.dtype == bool:
        np.copyto(scores, -np.inf, where=~mask)
    else:
        scores += mask.astype(scores.dtype, copy=False)


def _hide_by_position(op: Attention, scores: np.ndarray, past: int | None, key_lengths: np.ndarray | None) -> None:
    """Hide padding, the future, and what lies outside the window."""
    length, total = scores.shape[2:]
    keys = np.arange(total)
    positions = np.arange(length)[:, None] + (past or 0)
    if key_lengths is not None:
        ends = key_lengths.reshape(-1, 1, 1, 1)
        np.copyto(scores, -np.inf, where=keys >= ends)
        if past is None:  # the queries are the last of the keys in use
            positions = positions + ends - length
    ahead = 0 if op.causal else op.right_window
    if ahead is not None:
        np.copyto(scores, -np.inf, where=keys - positions > ahead)
    if op.left_window is not None:
        np.copyto(scores, -np.inf, where=positions - keys > op.left_window)


def _probabilities(scores: np.ndarray) -> np.ndarray:
    """Softmax in place, except that a row with every key hidden is 0."""
    peaks = scores.max(-1, keepdims=True, initial=-np.inf)
    is_hidden = peaks == -np.inf
    scores -= np.where(is_hidden, 0, peaks)
    np.exp(scores, out=scores)
    scores /= np.where(is_hidden, 1, scores.sum(-1, keepdims=True))
    return scores


@kernel(RotaryEmbedding)
def rotary_embedding(
    op: RotaryEmbedding, x: np.ndarray, cos: np.ndarray, sin: np.ndarray, positions: np.ndarray | None
) -> np.ndarray:
    if positions is not None:
        require_between(op, "positions", positions, 0, len(cos) - 1)
        cos, sin = cos[positions], sin[positions]
    cos, sin, pairs = widened(cos)[:, None], widened(sin)[:, None], cos.shape[-1]
    if op.interleaved:
        first, second = np.s_[..., 0 : 2 * pairs : 2], np.s_[..., 1 : 2 * pairs : 2]
    else:
        first, second = np.s_[..., 0:pairs:1], np.s_[..., pairs : 2 * pairs : 1]
    result = x.copy()
    source, target = by_head(widened(x), op.num_heads), by_head(result, op.num_heads)
    target[first] = source[first] * cos - source[second] * sin
    target[second] = source[first] * sin + source[second] * cos
    return result


@kernel(TensorScatter)
def tensor_scatter(op: TensorScatter, cache: np.ndarray, update: np.ndarray, starts: np.ndarray | None) -> np.ndarray:
    capacity, length = cache.shape[op.axis], update.shape[op.axis]
    if starts is None:
        starts = np.zeros(len(cache), np.int64)
    if not op.circular:
        require_between(op, "starts", starts, 0, capacity - length)
    slots = (starts[:, None] + np.arange(length)) % max(capacity, 1)
    result = cache.copy()
    result.swapaxes(1, op.axis)[np.arange(len(cache))[:, None], slots] = update.swapaxes(1, op.axis)
    return result
