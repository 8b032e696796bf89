"""Recurrent layers and their cells."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

from .... import ops
from ....ops.narrowing import no_rule, of_rank, of_shape
from ....primitives.core.instances import shared
from ....primitives.nn.recurrent import Activation, Recurrent
from ...tensor import TracedTensor
from ..demands import only_floats
from ..requiring import require
from ..strides import Layout, in_order
from ..table import stands_for

_KINDS: dict[str, dict[str, Any]] = {
    "lstm": {"cell": "lstm", "gate_order": "ifco"},
    "gru": {"cell": "gru", "gate_order": "rzh", "linear_before_reset": True},
    "rnn_tanh": {"cell": "rnn"},
    "rnn_relu": {"cell": "rnn", "activations": (Activation("relu"),)},
}


def _primitive(kind: str, is_reversed: bool) -> Recurrent:
    return Recurrent(**_KINDS[kind], direction="reverse" if is_reversed else "forward")


def _sweep(kind: str, x: Any, states: Sequence[Any], weights: Sequence[Any], is_reversed: bool = False) -> list[Any]:
    """One direction of one layer, with states of [1, batch, width]. Gives the steps' outputs, then the last states."""
    w, r, *biases = weights
    bias = ops.cat(biases).expand_dims(0) if biases else None
    outputs, *last = shared(_primitive, kind, is_reversed)(x, w.expand_dims(0), r.expand_dims(0), bias, None, *states)
    return [outputs.squeeze(1), *last]


def _projected_sweep(kind: str, x: Any, states: Sequence[Any], weights: Sequence[Any], is_reversed: bool) -> list[Any]:
    """The projection joins the recurrent weights. The first state, already projected, is fed with the first step."""
    (w, r, *biases, projection), (first, cell) = weights, states
    steps, batch = x.shape[:2]
    is_first = (ops.arange(steps) == (steps - 1 if is_reversed else 0)).reshape((steps, 1, 1))
    fed = ops.cat([x, ops.where(is_first, of_shape(kind, first, (1, batch, r.shape[1])), 0.0)], 2)
    joined = [ops.cat([w, r], 1), r @ projection, *biases]
    outputs, last, cell = _sweep(kind, fed, (None, cell), joined, is_reversed)
    return [outputs @ projection.T, last @ projection.T, cell]


def layers(
    kind: str,
    input: Any,
    hx: Any,
    params: Any,
    has_biases: Any,
    num_layers: int,
    dropout: float,
    train: bool,
    bidirectional: bool,
    batch_first: bool,
) -> Any:
    if not isinstance(has_biases, bool):  # the other overload has the sizes of the batches before the states
        raise no_rule(f"`{kind}` of a packed sequence")
    only_floats(kind, input)
    x: Any = of_rank(kind, input, 3).swapaxes(0, 1) if batch_first else of_rank(kind, input, 3)
    require(kind, input, "steps >= 1", "at least 1 step", steps=x.shape[0])
    directions = 1 + bidirectional
    count = num_layers * directions
    states = [of_shape(kind, each, (count, None, None)) for each in (hx if kind == "lstm" else [hx])]
    each = len(params) // count
    sweep = _projected_sweep if each % 2 else _sweep
    finals = []
    for layer in range(num_layers):
        if layer and train:
            x = ops.dropout(x, dropout)
        outputs = []
        for index in range(layer * directions, (layer + 1) * directions):
            first, weights = [state[index : index + 1] for state in states], params[index * each : (index + 1) * each]
            output, *last = sweep(kind, x, first, weights, index % directions == 1)
            outputs.append(output)
            finals.append(last)
        x = ops.cat(outputs, 2)
    output = in_order(x.swapaxes(0, 1), (1, 0, 2)) if batch_first else x  # the steps stay outermost in memory
    return output, *map(ops.cat, zip(*finals, strict=True))


def cell(kind: str, input: TracedTensor, hx: Any, w_ih: Any, w_hh: Any, b_ih: Any = None, b_hh: Any = None) -> Any:
    name = f"{kind}_cell"
    if (b_ih is None) != (b_hh is None):
        raise no_rule(f"`{name}` with one bias")
    only_floats(name, input)
    states = [of_rank(name, each, 2).expand_dims(0) for each in (hx if kind == "lstm" else [hx])]
    weights = [w_ih, w_hh] if b_ih is None else [w_ih, w_hh, b_ih, b_hh]
    last = [each.squeeze(0) for each in _sweep(kind, of_rank(name, input, 2).expand_dims(0), states, weights)[1:]]
    return tuple(last) if kind == "lstm" else last[0]


for _kind in _KINDS:
    stands_for(f"torch.{_kind}", layout=Layout.CONTIGUOUS)(partial(layers, _kind))
    stands_for(f"torch.{_kind}_cell", layout=Layout.CONTIGUOUS)(partial(cell, _kind))
