"""Kernels for sequence layers that carry a state."""

from __future__ import annotations

import numpy as np

from ...primitives.nn.linear_attention import CausalConvWithState, LinearAttention
from ..precision import widened
from ..registry import kernel


def _split_heads(x: np.ndarray, heads: int, *, repeated_to: int = 0) -> np.ndarray:
    """[batch, length, heads * width] as [length, batch, heads, width]."""
    split = widened(x).reshape(*x.shape[:2], heads, x.shape[2] // heads).swapaxes(0, 1)
    return split.repeat(repeated_to // heads, 2) if repeated_to > heads else split


@kernel(LinearAttention)
def linear_attention(
    op: LinearAttention,
    query: np.ndarray,
    key: np.ndarray,
    value: np.ndarray,
    past_state: np.ndarray | None,
    decay: np.ndarray | None,
    beta: np.ndarray | None,
) -> tuple[np.ndarray, ...]:
    heads = op.state_heads
    keys, values = _split_heads(key, op.kv_num_heads, repeated_to=heads), _split_heads(value, heads)
    length, batch, _, key_width = keys.shape
    queries = _split_heads(query, op.q_num_heads, repeated_to=heads) * (op.scale or key_width**-0.5)
    queries = queries.reshape(length, batch, heads, op.output_heads // heads, key_width)
    retained = None if decay is None else np.exp(_split_heads(decay, heads))[..., None]
    rates = None if beta is None else widened(beta).swapaxes(0, 1)[..., None, None]
    state = np.zeros((batch, heads, key_width, values.shape[3]), keys.dtype)
    if past_state is not None:
        state[...] = past_state
    state_dtype = (query if past_state is None else past_state).dtype
    history = np.empty((batch, length if op.every_state else 0, *state.shape[1:]), state_dtype)
    output = np.empty((batch, length, op.output_heads * values.shape[3]), query.dtype)
    for time in range(length):
        if retained is not None:
            state *= retained[time]
        written = values[time, :, :, None]
        if rates is not None:
            written = rates[time] * (written - keys[time, :, :, None] @ state)
        state += keys[time, ..., None] * written
        output[:, time] = (queries[time] @ state).reshape(batch, output.shape[2])
        if op.every_state:
            history[:, time] = state
    return output, state.astype(state_dtype, copy=False), *[history] * op.every_state


@kernel(CausalConvWithState)
def causal_conv(
    op: CausalConvWithState, x: np.ndarray, weight: np.ndarray, bias: np.ndarray | None, past_state: np.ndarray | None
) -> tuple[np.ndarray, ...]:
    length, taps = x.shape[2], weight.shape[2]
    if past_state is None:
        past_state = np.zeros((*x.shape[:2], (taps - 1) * op.dilation), x.dtype)
    samples = np.concatenate((past_state, x), 2)
    source, factors = widened(samples), widened(weight)
    result = np.zeros(x.shape, source.dtype)
    for tap in range(taps):
        start = tap * op.dilation
        result += factors[:, :, tap] * source[..., start : start + length]
    if bias is not None:
        result += widened(bias)[:, None]
    if op.activation != "none":
        result *= np.exp(-np.logaddexp(0, -result))  # the sigmoid, without overflow
    return result.astype(x.dtype, copy=False), samples[..., length:].copy()
