"""Attention with several heads."""

from __future__ import annotations

import math

from .. import ops
from ..abstract import DType, dtypes
from ..eager import Tensor
from ..ops.narrowing import of_dtype, of_rank, of_shape
from .arguments import count, require
from .cell import Cell
from .linear import Dense
from .parameter import parameter
from .precision import operand

__all__ = ["MultiheadAttention"]

_NAME = "MultiheadAttention"


class MultiheadAttention(Cell):
    """Takes [steps, batch, features], or that with `batch_first` or without a batch. Gives the output and the weights.

    A bool mask is true where attention is barred; a float one is added to the scores.
    """

    def __init__(
        self,
        embed_dim: int,
        num_heads: int,
        dropout: float = 0.0,
        has_bias: bool = True,
        add_bias_kv: bool = False,
        add_zero_attn: bool = False,
        kdim: int | None = None,
        vdim: int | None = None,
        batch_first: bool = False,
        dtype: DType = dtypes.float32,
    ) -> None:
        super().__init__()
        self.embed_dim, self.num_heads = count(self, "embed_dim", embed_dim), count(self, "num_heads", num_heads)
        require(self, embed_dim % num_heads == 0, f"an `embed_dim` that {num_heads} heads share", embed_dim)
        self.head_dim, self.kdim, self.vdim = embed_dim // num_heads, kdim or embed_dim, vdim or embed_dim
        self.dropout, self.add_zero_attn, self.batch_first = dropout, add_zero_attn, batch_first
        is_packed = self.kdim == self.vdim == embed_dim
        self.in_proj_weight = parameter("xavier_uniform", (3 * embed_dim, embed_dim), dtype) if is_packed else None
        self.q_proj_weight, self.k_proj_weight, self.v_proj_weight = (
            None if is_packed else parameter("xavier_uniform", (embed_dim, features), dtype)
            for features in (embed_dim, self.kdim, self.vdim)
        )
        self.in_proj_bias = parameter("zeros", (3 * embed_dim,), dtype) if has_bias else None
        self.bias_k, self.bias_v = (
            parameter("xavier_normal", (1, 1, embed_dim), dtype) if add_bias_kv else None for _ in "kv"
        )
        self.out_proj = Dense(embed_dim, embed_dim, has_bias=has_bias, dtype=dtype)

    def construct(
        self,
        query: Tensor,
        key: Tensor,
        value: Tensor,
        key_padding_mask: Tensor | None = None,
        need_weights: bool = True,
        attn_mask: Tensor | None = None,
        average_attn_weights: bool = True,
    ) -> tuple[Tensor, ...]:
        rank = of_rank(_NAME, query, 2, 3).ndim
        query, key, value = (self._batch_first(of_rank(_NAME, each, rank)) for each in (query, key, value))
        batch, steps, _ = query.shape
        key = of_shape(_NAME, key, (batch, None, None))
        keys = key.shape[1]
        value = of_shape(_NAME, value, (batch, keys, None))

        q, k, v = self._projected(query, key, value)
        scores = self._heads(q) @ self._heads(self._extended(k, self.bias_k)).swapaxes(2, 3) / math.sqrt(self.head_dim)
        if attn_mask is not None and of_rank(_NAME, attn_mask, 2, 3).ndim == 2:
            scores = self._masked(scores, of_shape(_NAME, attn_mask, (steps, keys)))
        elif attn_mask is not None:
            mask = of_shape(_NAME, attn_mask, (batch * self.num_heads, steps, keys))
            scores = self._masked(scores, mask.reshape(batch, self.num_heads, steps, keys))
        if key_padding_mask is not None:
            mask = of_shape(_NAME, key_padding_mask, (batch, keys)[3 - rank :])
            scores = self._masked(scores, mask[..., None, None, :])

        weights = ops.dropout(scores.softmax(-1), self.dropout, self.training)
        mixed = weights @ self._heads(self._extended(v, self.bias_v))
        output = self.out_proj(mixed.swapaxes(1, 2).reshape(batch, steps, self.embed_dim))
        weights = weights.mean(1) if average_attn_weights else weights
        if rank == 2:
            output, weights = output[0], weights[0]
        elif not self.batch_first:
            output = output.swapaxes(0, 1)
        return (output, weights) if need_weights else (output,)

    def _batch_first(self, x: Tensor) -> Tensor:
        if x.ndim == 2:
            return x[None]
        return x if self.batch_first else x.swapaxes(0, 1)

    def _projected(self, *inputs: Tensor) -> list[Tensor]:
        separate = map(operand, (self.q_proj_weight, self.k_proj_weight, self.v_proj_weight))
        weights = separate if self.in_proj_weight is None else operand(self.in_proj_weight).chunk(3)
        biases = (None,) * 3 if self.in_proj_bias is None else operand(self.in_proj_bias).chunk(3)
        return [ops.dense(x, weight, bias) for x, weight, bias in zip(inputs, weights, biases, strict=True)]

    def _extended(self, x: Tensor, bias: Tensor | None) -> Tensor:
        """Keys or values, with the learned one and the one of zeros after them."""
        if bias is not None:
            x = ops.concat([x, operand(bias).broadcast_to(x.shape[0], 1, self.embed_dim)], 1)
        return ops.pad(x, (0, 0, 0, 1)) if self.add_zero_attn else x

    def _heads(self, x: Tensor) -> Tensor:
        return x.reshape(*x.shape[:2], self.num_heads, self.head_dim).swapaxes(1, 2)

    def _masked(self, scores: Tensor, mask: Tensor) -> Tensor:
        """The keys that the layer adds are never masked."""
        mask = of_dtype(_NAME, mask, dtypes.FLOATS | dtypes.BOOL)
        if added := (self.bias_k is not None) + self.add_zero_attn:
            mask = ops.concat([mask, mask.new_zeros((*mask.shape[:-1], added))], -1)
        return scores + mask if mask.dtype.is_float else scores.masked_fill(mask, -math.inf)
