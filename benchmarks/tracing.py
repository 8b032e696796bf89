"""Tracing and checking a transformer with symbolic sizes, beside jax.eval_shape."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from measuring import Row, best_of, compared

import primcheck as pc
from primcheck import ops

LAYERS, WIDTH, HEADS = 48, 256, 8


def transformer(sqrt: Any, softmax: Any, gelu: Any) -> Callable[..., Any]:
    """A new function each time, so that JAX cannot answer from the trace of the last one."""

    def norm(x: Any, layer: dict[str, Any]) -> Any:
        centred = x - x.mean(-1, keepdims=True)
        return centred / sqrt((centred * centred).mean(-1, keepdims=True) + 1e-5) * layer["gain"] + layer["bias"]

    def forward(x: Any, layers: list[dict[str, Any]]) -> Any:
        for layer in layers:
            batch, seq, _ = x.shape
            h = norm(x, layer)
            q, k, v = ((h @ layer[name]).reshape(batch, seq, HEADS, -1).transpose(0, 2, 1, 3) for name in "qkv")
            mixed = softmax(q @ k.transpose(0, 1, 3, 2) * 0.17, -1) @ v
            x = x + mixed.transpose(0, 2, 1, 3).reshape(batch, seq, WIDTH) @ layer["out"]
            x = x + gelu(norm(x, layer) @ layer["up"]) @ layer["down"]
        return x

    return forward


def arguments(spec: Callable[[tuple[Any, ...], str], Any], batch: Any, seq: Any) -> tuple[Any, Any]:
    shapes = {"gain": (WIDTH,), "bias": (WIDTH,), "up": (WIDTH, 4 * WIDTH), "down": (4 * WIDTH, WIDTH)}
    shapes |= dict.fromkeys(("q", "k", "v", "out"), (WIDTH, WIDTH))
    layers = [{name: spec(shape, "float32") for name, shape in shapes.items()} for _ in range(LAYERS)]
    return spec((batch, seq, WIDTH), "float32"), layers


def symbolic_transformer() -> Iterator[Row]:
    import jax

    ours = arguments(pc.AbstractTensor, "batch", "seq")
    theirs = arguments(jax.ShapeDtypeStruct, *jax.export.symbolic_shape("batch, seq"))
    times = best_of(
        9,
        lambda: pc.check(transformer(ops.sqrt, ops.softmax, ops.gelu), *ours),
        lambda: jax.eval_shape(transformer(jax.numpy.sqrt, jax.nn.softmax, jax.nn.gelu), *theirs),
    )
    yield compared(f"trace and check a {LAYERS}-layer transformer", times[0], "jax.eval_shape", times[1])
